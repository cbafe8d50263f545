"""Step 4: plays the `tune` split to both stages, and writes what they made of it to `heard.npz`.

The real recordings are played many times over, by other speakers in other rooms.
"""

from argparse import Namespace
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import torch
from bank import Bank, unpack, with_pauses
from decoder import Decoder
from embedding import MEMORY, STEP, Embedding
from encoder import FRAMES, WINDOW, Encoder
from networks import CONTEXT
from options import WORDS, arguments
from pool import at_once
from rooms import Rooms
from sound import RATE, Samples
from speakers import Speakers
from torch import Tensor
from torch.nn.functional import normalize, pad
from train import start, trained

# As in `detector.rs`.
DELAY_STEPS, REST_STEPS, RISE = 2, 7, 1.0
# How often the first stage may fire in an hour of constant speech, and hush a reply.
CHECKS, HUSHES = 600, 8
ROW_LENGTH = 20 * RATE


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--hours", type=float, default=6, help="of real recordings")
    parser.add_argument("--speakers", type=int, default=1, help="made from each voice")
    options = parser.parse_args()
    start(options)
    spoken, sounds = unpack(options.work, "tune-speech"), unpack(options.work, "tune-sound")
    rooms, ears = Rooms(Bank(spoken), Bank(sounds)), Ears(options)

    speech = _streams(Bank(with_pauses(spoken)), rooms, options.hours / 6)
    scores = torch.cat([ears.first(sound)[0] for sound in speech]).cpu().numpy()
    checks, hushes = (_thresholds(scores, rate) for rate in (CHECKS, HUSHES))

    for sound in _streams(Bank(with_pauses(spoken + sounds)), rooms, options.hours):
        ears.hear(sound, checks, [{"kind": "other"}] * len(sound))
    takes = Bank(unpack(options.work, "tune-takes"))
    voices = sorted({take["voice"] for take in takes.facts})
    whose = torch.tensor([voices.index(take["voice"]) for take in takes.facts])
    ends = torch.tensor([take["end"] for take in takes.facts])
    for number in range(options.speakers):
        drawn = Speakers.draw(len(voices))
        for some in torch.arange(len(ends)).split(at_once()):
            speakers = Speakers(drawn.speed[whose[some]], drawn.formants[whose[some]])
            anchors, at = (
                takes.starts[some] + ends[some],
                22 * STEP + torch.randint_like(some, STEP),
            )
            span = (-ends[some], takes.stops[some] - anchors)
            said = speakers.say(takes, anchors, span, at, 31 * STEP)
            for condition, sound in rooms.conditions(said).items():
                known = {"condition": condition, "speaker": number}
                ears.hear(sound, checks, [takes.facts[each] | known for each in some.tolist()])
    np.savez_compressed(
        options.work / "heard.npz",
        allow_pickle=False,
        checks=checks,
        hushes=hushes,
        row_hours=ROW_LENGTH / RATE / 3600,
        **ears.columns(),
    )


class Ears:
    """Both stages for all words, as Niles runs them."""

    def __init__(self, options: Namespace) -> None:
        self._embedding, self._encoder = Embedding(options.work), Encoder(options.work)
        self._decoder, self._networks = Decoder(options.work), trained(options)
        self._scenes: list[dict] = []
        self._firings: dict[str, list[np.ndarray]] = defaultdict(list)

    def first(self, sound: Tensor) -> tuple[Tensor, Tensor]:
        """The scores and traits at the end of each step."""
        after_silence = pad(sound, ((MEMORY + CONTEXT - 2) * STEP, 0))
        return self._networks["first"](self._embedding(after_silence))

    def hear(self, sound: Tensor, thresholds: list[float], facts: list[dict]) -> None:
        """Notes each row's `facts` and firings. A take is heard for its own word alone."""
        scores, traits = self.first(sound)
        padded = pad(sound, (WINDOW, 0))
        for word, threshold in enumerate(thresholds):
            found = [
                (row, step)
                for row, own in enumerate(scores[:, word].cpu().numpy())
                if facts[row].get("word", WORDS[word]) == WORDS[word]
                for step in firings(own, threshold)
            ]
            for some in torch.tensor(found).split(at_once()) if found else []:
                rows, steps = some.T
                ends = (steps[:, None] + 1) * STEP
                frames = self._encoder(padded[rows[:, None], ends + torch.arange(WINDOW)])
                latest = (steps[:, None] - torch.arange(DELAY_STEPS + 1)).clamp(min=0)
                first, back = scores[rows[:, None], word, latest].max(1)
                columns = {
                    "scene": rows + len(self._scenes),
                    "listener": torch.full_like(rows, word),
                    "first": first,
                    "second": self._networks["second"](frames[:, :FRAMES].mT)[:, word],
                    "written": self._decoder(frames, self._encoder.counts, word),
                    "traits": normalize(traits[rows, :, steps - back]).half(),
                }
                for name, column in columns.items():
                    self._firings[name].append(column.cpu().numpy())
        self._scenes += facts

    def columns(self) -> dict[str, np.ndarray]:
        """A column for each fact of the scenes, and for each of the firings."""
        names = ("kind", "word", "said", "voice", "speaker", "condition")
        scenes = {name: np.array([str(s.get(name, "")) for s in self._scenes]) for name in names}
        return scenes | {name: np.concatenate(parts) for name, parts in self._firings.items()}


def firings(scores: Samples, threshold: float) -> list[int]:
    """The steps at whose end the detector fires."""
    steps, free_from = [], 0
    for step in np.flatnonzero(scores >= threshold):
        if step >= free_from:
            while any(rises := scores[step + 1 :][:DELAY_STEPS] > scores[step] + RISE):
                step += rises.argmax() + 1
            steps.append(int(step + DELAY_STEPS))
            free_from = step + REST_STEPS + 1
    return [step for step in steps if step < len(scores)]


def _streams(bank: Bank, rooms: Rooms, hours: float) -> Iterator[Tensor]:
    total = max(round(hours * 3600 * RATE / ROW_LENGTH), 1)
    for count in map(len, torch.arange(total).split(at_once() // 4)):
        at = torch.zeros(count).long()
        span = (at, at + 2 * ROW_LENGTH)
        sound = Speakers.draw(count).say(bank, bank.anywhere(count), span, at, ROW_LENGTH)
        yield rooms.anywhere(sound)


def _thresholds(scores: Samples, per_hour: float) -> list[float]:
    """For each word, the lowest threshold at which it fires no more often."""
    allowed = per_hour * len(scores) * ROW_LENGTH / RATE / 3600
    found = []
    for word in range(len(WORDS)):
        stream, threshold = scores[:, word].ravel(), 6.0
        while threshold > -12 and len(firings(stream, threshold - 0.25)) <= allowed:
            threshold -= 0.25
        found.append(threshold)
    return found


if __name__ == "__main__":
    main()
