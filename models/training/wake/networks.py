"""The small networks that are trained. They read batch by channels by time."""

import torch
from embedding import SIZE
from encoder import FRAMES
from layers import WIDTH
from options import WORDS
from torch import Tensor, nn

# The embeddings that the first stage reads. `detector.rs` has the same number.
CONTEXT = 14
TRAITS = 64
# The oldest embeddings, which tell of what came before the word, have no part in its traits.
BEFORE = 6


class Standardise(nn.Module):
    """Scales the input by the statistics of the first batch."""

    mean: Tensor
    spread: Tensor

    def __init__(self, channels: int, shift: float) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(channels, 1))
        self.register_buffer("spread", torch.zeros(channels, 1))
        self.shift = shift

    def forward(self, values: Tensor) -> Tensor:
        if not self.training:
            return (values - self.mean) / self.spread
        if not self.spread.any():
            self.spread[:, 0], self.mean[:, 0] = torch.std_mean(values, (0, 2))
        # People lie a little apart from all synthetic voices, in no known direction.
        return (values - self.mean) / self.spread + self.shift * torch.randn_like(values[..., :1])


class First(nn.Module):
    """For each run of `CONTEXT` embeddings: each word's log-odds of ending there, and traits.

    Traits point the same way when the same person says the same thing, in whatever room.
    """

    def __init__(self) -> None:
        super().__init__()
        self.scores = nn.Sequential(
            Standardise(SIZE, 0.25),
            *_layer(nn.Conv1d(SIZE, 64, 1), 0.1),
            *_layer(nn.Conv1d(64, 192, CONTEXT), 0.15),
            *_layer(nn.Conv1d(192, 96, 1), 0.1),
            nn.Conv1d(96, len(WORDS), 1),
        )
        self.traits = nn.Sequential(
            Standardise(SIZE, 0),
            *_layer(nn.Conv1d(SIZE, 64, 1), 0),
            *_layer(nn.Conv1d(64, 192, CONTEXT - BEFORE), 0),
            nn.Conv1d(192, TRAITS, 1),
        )

    def forward(self, embeddings: Tensor) -> tuple[Tensor, Tensor]:
        return self.scores(embeddings), self.traits(embeddings[..., BEFORE:])


class Second(nn.Module):
    """From Whisper's frames to each word's log-odds of having just been called."""

    def __init__(self) -> None:
        super().__init__()
        self.narrow = nn.Sequential(
            Standardise(WIDTH, 0.3),
            nn.Dropout1d(0.1),
            *_layer(nn.Conv1d(WIDTH, 96, 1), 0.1),
            *_layer(nn.Conv1d(96, 96, 4, stride=2, padding=1), 0.1),
        )
        self.blocks = nn.ModuleList(
            nn.Sequential(*_layer(nn.Conv1d(96, 96, 5, dilation=gap, padding=2 * gap), 0.1))
            for gap in (1, 2, 4)
        )
        self.scores = nn.Conv1d(96, len(WORDS), 1)

    def forward(self, frames: Tensor) -> Tensor:
        values = self.narrow(frames)
        for block in self.blocks:
            values = values + block(values)
        # The word lies in the later second.
        return self.scores(values[..., FRAMES // 4 :]).amax(2)


def _layer(convolution: nn.Conv1d, dropped: float) -> list[nn.Module]:
    return [convolution, nn.ReLU(), nn.Dropout(dropped)]
