"""Step 5: sets the thresholds by what `listen.py` heard, and writes the files that Niles embeds.

Other sound sets them, rather than the word itself: people say it less evenly than synthetic
voices do, so each threshold is as lenient as false wakes allow.
"""

import json
import zlib
from pathlib import Path

import numpy as np
from decoder import spellings
from embedding import SIZE
from encoder import FRAMES
from export import export
from layers import WIDTH
from networks import CONTEXT
from options import WORDS, arguments
from sound import Samples
from train import trained

# How much the first stage's score counts beside the second's.
FIRST_WEIGHT = 0.5
# What is added where Whisper is sure to write the word, and the log-probability that adds nothing.
WRITTEN_BONUS, UNWRITTEN = 10.0, -12.0
# The most that a household's examples add to the first stage's score.
BOOST = 6.0
# The examples of one voice, and of a whole household.
EXAMPLES, MAX_EXAMPLES = 3, 12
# The false wakes of a word that each sensitivity allows in an hour of what `listen.py` plays.
ALLOWANCES = {"low": 0.01, "normal": 0.05, "high": 0.75}
# The highest scores of other sound, from which rarer ones are foretold.
TAIL = 20


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--into", type=Path, required=True, help="the folder for Niles's files")
    options = parser.parse_args()
    networks = trained(options)
    export(networks["first"], (CONTEXT, SIZE), options.into / "first.onnx")
    export(networks["second"], (FRAMES, WIDTH), options.into / "second.onnx")
    saved = dict(np.load(options.work / "heard.npz"))
    heard = [Heard(saved, word) for word in WORDS]
    # One word's false wakes are few to go by, so its bars lean halfway to those of all the words.
    own = np.array([_bars(each) for each in heard])
    bars = [dict(zip(ALLOWANCES, row, strict=True)) for row in (own + own.mean(0)) / 2]
    random = np.random.default_rng(options.seed)
    calibration = {
        "network": zlib.crc32((options.into / "first.onnx").read_bytes()),
        "first_weight": FIRST_WEIGHT,
        "written_bonus": WRITTEN_BONUS,
        "unwritten": UNWRITTEN,
        "boost": BOOST,
        "words": [_thresholds(*each, random) for each in zip(heard, bars, strict=True)],
    }
    (options.into / "calibration.json").write_text(json.dumps(calibration, indent=2) + "\n")


class Heard:
    """The firings for one word."""

    def __init__(self, heard: dict[str, np.ndarray], word: str) -> None:
        self.word, self.facts, output = word, heard, WORDS.index(word)
        self.check, self.hush = float(heard["checks"][output]), float(heard["hushes"][output])
        own = heard["listener"] == output
        self.scenes, self.traits = heard["scene"][own], heard["traits"][own].astype(np.float32)
        bonus = WRITTEN_BONUS * np.maximum(1 - heard["written"] / UNWRITTEN, 0)
        self.scores = (heard["second"] + FIRST_WEIGHT * heard["first"] + bonus)[own]
        self.is_other = heard["kind"][self.scenes] == "other"
        self.hours = float((heard["kind"] == "other").sum() * heard["row_hours"])

    def takes(self, kind: str, condition: str) -> np.ndarray:
        """Which scenes hold such a take for this word."""
        facts = self.facts
        is_such = (facts["kind"] == kind) & (facts["condition"] == condition)
        return is_such & (facts["word"] == self.word)

    def best(self, kind: str, condition: str) -> Samples:
        """The best score in each of those scenes."""
        best = np.full(len(self.facts["kind"]), -np.inf, np.float32)
        np.maximum.at(best, self.scenes, self.scores)
        return best[self.takes(kind, condition)]


def _bars(heard: Heard) -> list[float]:
    """The score that other sound reaches at each allowed rate, if its tail falls exponentially."""
    *tail, floor = np.sort(heard.scores[heard.is_other])[::-1][: TAIL + 1]
    odds = TAIL / heard.hours / np.array(list(ALLOWANCES.values()))
    return list(floor + (np.mean(tail) - floor) * np.log(odds))


def _thresholds(heard: Heard, bars: dict[str, float], random: np.random.Generator) -> dict:
    found: dict = {"word": heard.word, "spellings": spellings(heard.word)}
    found |= {"check": heard.check, "hush": heard.hush}
    others = heard.scores[heard.is_other]
    for name, bar in bars.items():
        found[name] = least = round(float(bar), 2)
        print(f"{heard.word}, {name}: {least}, {(others >= least).sum()} in {heard.hours:.0f} h")
        for kind in ("call", "alike", "mention"):
            woke = (heard.best(kind, each) >= least for each in ("clean", "noise", "room"))
            print(f"  {kind}s that woke it:", *(f"{each.mean():.1%}" for each in woke))
    return found | _likenesses(heard, random)


def _likenesses(heard: Heard, random: np.random.Generator) -> dict[str, float]:
    """How like the examples other sound seldom is, and the same voice across a room mostly is."""
    who = np.char.add(heard.facts["voice"], heard.facts["speaker"])[heard.scenes]
    is_clean, is_far = (heard.takes("call", each)[heard.scenes] for each in ("clean", "room"))
    own, others = [], []
    for person in np.unique(who[is_clean]):
        examples = heard.traits[is_clean & (who == person)][:EXAMPLES]
        # The first few in the room are the same takes.
        own += list((heard.traits[is_far & (who == person)][EXAMPLES:] @ examples.T).max(1))
        household = random.choice(heard.traits[is_clean], MAX_EXAMPLES)
        others += list((heard.traits[heard.is_other] @ household.T).max(1))
    unlike = float(np.quantile(others, 0.8))
    return {"unlike": round(unlike, 2), "alike": round(max(float(np.median(own)), unlike + 0.1), 2)}


if __name__ == "__main__":
    main()
