"""How likely Whisper is to write a wake word, as `whisper/spotting.rs` computes it."""

from pathlib import Path

import torch
from layers import IS_SHORT, LAYERS, Layers
from options import WORDS
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.functional import linear

# The start of a text that has no timestamps.
_START = (50_257, 50_362)
# The oldest frames may hold the end of other talk. `check.rs` has the same number.
_SKIPPED = 30


def spellings(word: str) -> list[str]:
    """The ways in which Whisper may begin a text with `word`."""
    name = word.split()[-1].title()
    greeted = [f" {greeting} {name}" for greeting in ("Hey", "Hey,", "hey")]
    return greeted if " " in word else [f" {name}", f" {word}", *greeted[:2], f" Okay, {name}"]


class Decoder:
    def __init__(self, work: Path) -> None:
        self._layers = Layers(work, "decoder")
        tokenizer = Tokenizer.from_file(str(work / "pack/tokenizer.json"))
        self._texts = [
            [(*_START, *tokenizer.encode(text, add_special_tokens=False).ids) for text in texts]
            for texts in map(spellings, WORDS)
        ]

    def __call__(self, frames: Tensor, counts: Tensor, word: int) -> Tensor:
        """For each row of the encoder's `frames`, the log-probability that it begins with `word`.

        `counts` is added to the attention that each frame gets.
        """
        texts, layers = self._texts[word], self._layers
        # The spellings share their beginnings, and are all run at once as a tree.
        nodes = sorted({text[:length] for text in texts for length in range(1, len(text))})
        sees = torch.tensor([[node[: len(other)] == other for other in nodes] for node in nodes])
        tokens = layers.weights["embed_tokens.weight"]
        places = layers.weights["embed_positions.weight"][[len(node) - 1 for node in nodes]]
        state = (tokens[[node[-1] for node in nodes]] + places).expand(len(frames), -1, -1)
        frames, counts = frames[:, _SKIPPED:], counts[_SKIPPED:]
        with torch.autocast(frames.device.type, torch.bfloat16, IS_SHORT):
            for layer in (f"layers.{number}" for number in range(LAYERS)):
                state = layers.attend(state, f"{layer}.self_attn", sees)
                state = layers.attend(state, f"{layer}.encoder_attn", counts[None], frames)
                state = layers.perceive(state, layer)
            logits = linear(layers.norm(state, "layer_norm"), tokens)
        scores = logits.float().log_softmax(2)

        def score(text: tuple[int, ...]) -> Tensor:
            before = [nodes.index(text[:place]) for place in range(len(_START), len(text))]
            return scores[:, before, text[len(_START) :]].sum(1)

        return torch.stack([score(text) for text in texts]).logsumexp(0)
