"""What the two pretrained networks made of the scenes, kept because it is most of the work."""

from pathlib import Path

import torch
from draws import chance, gain, pick, uniform
from embedding import MEMORY, STEP, Embedding
from encoder import FRAMES, WINDOW, Encoder
from networks import CONTEXT
from scenes import Labels, Scenes
from sound import RATE
from torch import Tensor, nn
from torch.nn.functional import pad

# The steps of the real recordings that count as hard.
HARD = 6000
# The scores in a stretch of them.
POSITIONS = 4


def at_once() -> int:
    """Sounds in a batch. A processor is quickest with what fits its cache, a GPU with far more."""
    return 384 if torch.cuda.is_available() else 4


class Pool:
    def __init__(self, work: Path, scenes: int) -> None:
        self._scenes, self._embedding, self._encoder = Scenes(work), Embedding(work), Encoder(work)
        self._at_once, most = at_once(), 100_000 if torch.cuda.is_available() else 20_000
        self._size = -(-min(scenes // 2, most) // self._at_once) * self._at_once
        # Pairs by two by the rest: embeddings, Whisper's frames, and each of the labels.
        self._columns: list[Tensor] = []
        self._made = 0
        self._real = self._embed_real()
        self._hard = torch.arange(self._real.shape[1] - CONTEXT)

    def grow_to(self, scenes: int) -> None:
        """Makes scenes until there have been so many. When it is full, the oldest go."""
        while 2 * self._made < scenes:
            sound, labels = self._scenes.draw(self._at_once, self._hard * STEP - STEP)
            # The second stage hears up to the moment at which the first would fire.
            fired = labels.ends + (uniform(len(sound), 0.08, 0.5) * RATE).long()
            windows = sound.gather(1, fired[:, None] - WINDOW + torch.arange(WINDOW))
            frames = self._encoder(windows)[:, :FRAMES].mT
            made = [self._embedding(sound).half(), frames.half(), *labels]
            if not self._columns:
                self._columns = [each.new_empty(self._size, 2, *each.shape[1:]) for each in made]
            for column, each in zip(self._columns, made, strict=True):
                pairs = each.unflatten(0, (2, -1)).transpose(0, 1)
                column[self._made % self._size :][: self._at_once] = pairs
            self._made += self._at_once

    def twins(self, pairs: int) -> tuple[Tensor, Labels]:
        """Embeddings of scenes, in two halves that pair up."""
        rows = torch.randperm(min(self._made, self._size))[:pairs]
        embeddings, _, *labels = self._columns
        halves = [each[rows].transpose(0, 1).flatten(0, 1) for each in (embeddings, *labels)]
        return halves[0].float(), Labels(*halves[1:])

    def frames(self, count: int) -> tuple[Tensor, Labels]:
        """Whisper's frames of scenes."""
        rows = torch.randint(2 * min(self._made, self._size), (count,))
        frames, *labels = (column.flatten(0, 1)[rows] for column in self._columns[1:])
        return frames.float(), Labels(*labels)

    def real(self, count: int) -> Tensor:
        """Embeddings of stretches of the real recordings, most of them hard."""
        stretches = self._real.unfold(1, CONTEXT + POSITIONS - 1, 1)
        anywhere = torch.randint(stretches.shape[1], (count,))
        steps = torch.where(chance(count, 0.6), pick(self._hard, count) - 1, anywhere)
        return stretches[:, steps.clamp(0, stretches.shape[1] - 1)].transpose(0, 1)

    @torch.no_grad()
    def search(self, scores: nn.Module) -> None:
        """Finds the steps of the real recordings that `scores` takes most for each word."""
        padded = pad(self._real, (0, -(self._real.shape[1] - CONTEXT + 1) % 2000))
        pieces = padded.unfold(1, 2000 + CONTEXT - 1, 2000).unbind(1)
        found = torch.cat([scores.eval()(piece[None])[0] for piece in pieces], 1)
        found = found[:, : self._real.shape[1] - CONTEXT]
        self._hard = found.topk(min(HARD, found.shape[1]) // len(found)).indices.flatten()
        scores.train()

    def _embed_real(self) -> Tensor:
        """Embeddings by time. The context that begins with one ends with the step of its number."""
        length, overlap = 60 * STEP, (MEMORY - 1) * STEP
        samples = pad(self._scenes.real.samples, (overlap + CONTEXT * STEP, 0))
        groups = samples.unfold(0, length + overlap, length).split(self._at_once)
        rows = [self._embedding(each.float() * gain(len(each), -45, -18)) for each in groups]
        return torch.cat(rows).transpose(0, 1).flatten(1)
