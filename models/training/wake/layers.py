"""The layers that Whisper's encoder and decoder share."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import gelu, layer_norm, linear, scaled_dot_product_attention

WIDTH, LAYERS = 512, 6
_HEADS = 8
# Sixteen bits are quicker where the hardware has them, and eight times slower where it has not.
IS_SHORT = torch.cuda.is_available() or bool(torch.cpu.get_capabilities().get("avx512_bf16"))


class Layers:
    """The weights of the `encoder` or the `decoder`, and what each computes."""

    def __init__(self, work: Path, half: str) -> None:
        with np.load(work / f"pack/{half}.npz") as saved:
            tensors = {name: torch.tensor(saved[name]).float() for name in saved}
        self.weights = {
            name: (tensor * tensors[f"{name}.scale"]).to(
                torch.bfloat16 if IS_SHORT else torch.float
            )
            if f"{name}.scale" in tensors
            else tensor
            for name, tensor in tensors.items()
        }

    def attend(self, state: Tensor, name: str, mask: Tensor, to: Tensor | None = None) -> Tensor:
        """`state` with what it finds in itself, or else in `to`. `mask` is added to the scores."""
        normal = self.norm(state, f"{name}_layer_norm")
        memory = normal if to is None else to
        inputs = {"q": normal, "k": memory, "v": memory}
        parts = (linear(each, *self.of(f"{name}.{part}_proj")) for part, each in inputs.items())
        queries, keys, values = (part.unflatten(2, (_HEADS, -1)).transpose(1, 2) for part in parts)
        found = scaled_dot_product_attention(queries, keys, values, mask)
        return state + linear(found.transpose(1, 2).flatten(2), *self.of(f"{name}.out_proj"))

    def perceive(self, state: Tensor, layer: str) -> Tensor:
        hidden = linear(self.norm(state, f"{layer}.final_layer_norm"), *self.of(f"{layer}.fc1"))
        return state + linear(gelu(hidden), *self.of(f"{layer}.fc2"))

    def norm(self, state: Tensor, name: str) -> Tensor:
        return layer_norm(state, [WIDTH], *self.of(name))

    def of(self, name: str) -> tuple[Tensor, Tensor | None]:
        return self.weights[f"{name}.weight"], self.weights.get(f"{name}.bias")
