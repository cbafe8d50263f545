"""Whisper's encoder over two seconds, as `models/speech/src/whisper` computes it."""

from pathlib import Path

import numpy as np
import torch
from layers import IS_SHORT, LAYERS, Layers
from torch import Tensor
from torch.nn.functional import conv1d, gelu, pad

# The samples that the second stage hears, and the frames that they become.
WINDOW, FRAMES = 32_000, 100


class Encoder:
    def __init__(self, work: Path) -> None:
        self._layers = Layers(work, "encoder")
        self._bands = _bands()
        # A few frames stand for the padding to 30 seconds, and attention counts each many times.
        start, end = FRAMES + 1 + 16, 1500 - 16
        stride = (end - start) / 32
        samples = [start + int((index + 0.5) * stride) for index in range(32)]
        self._places = torch.tensor([*range(start), *samples, *range(end, 1500)])
        self.counts = torch.tensor([1] * start + [stride] * 32 + [1] * 16).log()

    def __call__(self, sound: Tensor) -> Tensor:
        """From batch by `WINDOW` to batch by time by width: `FRAMES`, and then the padding."""
        layers = self._layers
        sound = sound * (0.5 / sound.abs().amax(1, keepdim=True)).clamp(max=5000)
        frames = pad(sound, (200, 400)).unfold(1, 400, 160) * torch.hann_window(400)
        levels = (torch.fft.rfft(frames).abs().square() @ self._bands).clamp(min=1e-10).log10()
        levels = pad(levels.mT, (0, 2 * len(self._places) - levels.shape[1]), value=-10)
        levels = levels.maximum(levels.amax((1, 2), keepdim=True) - 8) / 4 + 1
        with torch.autocast(sound.device.type, torch.bfloat16, IS_SHORT):
            state = gelu(conv1d(levels, *layers.of("conv1"), padding=1))
            state = gelu(conv1d(state, *layers.of("conv2"), stride=2, padding=1)).mT
            state = state + layers.weights["embed_positions.weight"][self._places]
            for layer in (f"layers.{number}" for number in range(LAYERS)):
                state = layers.attend(state, f"{layer}.self_attn", self.counts[None])
                state = layers.perceive(state, layer)
            return layers.norm(state, "layer_norm").float()


def _bands() -> Tensor:
    """Bins by 80 triangles of unit area on Slaney's mel scale."""
    step = np.log(6.4) / 27
    mels = torch.linspace(0, 15 + np.log(8) / step, 82)
    edges = torch.where(mels < 15, mels * 200 / 3, 1000 * ((mels - 15) * step).exp())
    low, centre, high, hertz = edges[:-2], edges[1:-1], edges[2:], torch.arange(201)[:, None] * 40
    heights = torch.minimum((hertz - low) / (centre - low), (high - hertz) / (high - centre))
    return heights.relu() * 2 / (high - low)
