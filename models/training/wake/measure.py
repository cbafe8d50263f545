"""Step 6: plays the `test` split, which set no weight, to Niles's own code."""

import json
import subprocess
from argparse import Namespace
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
import torch
from bank import Bank, with_pauses
from options import WORDS, arguments
from pack import take
from recordings import SOURCES, Source
from rooms import Rooms
from sound import LEVEL, RATE, Clip, Samples
from synthesize import jobs

SENSITIVITIES = ("low", "normal", "high")
# What `choices` gives.
COLUMNS = (*SENSITIVITIES, "fitted")
# A voice is fitted with its first few calls, and a household has four voices.
EXAMPLES, HOUSEHOLD = 3, 4


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--survey", type=Path, required=True, help="the wake_survey example")
    parser.add_argument("--only", choices=["takes", "speech", "sound"])
    parser.add_argument("--takes-of", nargs="+", default=WORDS, help="the words to call and fit")
    options = parser.parse_args()
    torch.manual_seed(options.seed)
    survey = Survey(options)
    planned = (job for job in jobs(options) if job.split == "test")
    takes = [take(job) for job in planned if job.word in options.takes_of]
    real = [source for source in SOURCES if source.split == "test"]
    fits: dict[tuple[str, str], list[dict]] = defaultdict(list)
    for samples, facts in takes:
        fit = fits[facts["word"], facts["voice"]]
        facts["is_example"] = facts["kind"] == "call" and len(fit) < EXAMPLES
        if facts["is_example"]:
            fit += filter(None, [survey.ask("example", LEVEL * samples, facts["word"])])

    if options.only in (None, "takes"):
        rooms = Rooms(*(_sample(options, real, kind) for kind in ("speech", "sound")))
        for word in options.takes_of:
            _takes(survey, rooms, [clip for clip in takes if clip[1]["word"] == word], fits)
    chosen = []
    for word in WORDS:
        voices = [fit for (said, _), fit in fits.items() if said == word][:HOUSEHOLD]
        chosen += choices(word, [example for fit in voices for example in fit])
    for source in real:
        if options.only in (None, source.kind):
            _recordings(options, survey, source, chosen)


def choices(word: str, fit: list[dict]) -> list[dict]:
    plain = [{"word": word, "sensitivity": each, "fit": []} for each in SENSITIVITIES]
    return [*plain, {"word": word, "sensitivity": "normal", "fit": fit}]


class Survey:
    def __init__(self, options: Namespace) -> None:
        self._path = options.work / f"measured-{options.only or 'all'}.wav"
        pipe = subprocess.PIPE
        self._process = subprocess.Popen([options.survey], stdin=pipe, stdout=pipe, text=True)

    def ask(self, request: str, sound: Samples, about: object) -> Any:
        soundfile.write(self._path, sound.clip(-1, 1), RATE)
        assert self._process.stdin and self._process.stdout
        print(json.dumps({request: [str(self._path), about]}), file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline())


def _takes(survey: Survey, rooms: Rooms, takes: list[Clip], fits: dict) -> None:
    """Prints how many calls were missed, and how many other takes woke it."""
    wrong: dict[str, Counter] = defaultdict(Counter)
    delays: dict[str, list[float]] = defaultdict(list)
    for samples, facts in takes:
        lead, is_call = RATE + int(torch.randint(RATE // 2, ())), facts["kind"] == "call"
        chosen = choices(facts["word"], fits[facts["word"], facts["voice"]])
        padded = torch.tensor(np.pad(samples, (lead, RATE // 2)))[None]
        for condition, sound in rooms.conditions(padded).items():
            tallies = dict(zip(COLUMNS, survey.ask("hear", sound[0].numpy(), chosen), strict=True))
            errs = {name: bool(tally["wakes"]) != is_call for name, tally in tallies.items()}
            counts = wrong[f"{facts['kind']} {condition}"]
            counts.update({"all": 1, **{name: int(errs[name]) for name in SENSITIVITIES}})
            if not facts["is_example"]:
                counts.update(rest=1, unfitted=int(errs["normal"]), fitted=int(errs["fitted"]))
            if is_call and not errs["normal"]:
                counts.update(twice=int(len(tallies["normal"]["wakes"]) > 1))
                for event in ("hushes", "wakes"):
                    times = tallies["normal"][event] or tallies["normal"]["wakes"]
                    delays[event].append(times[0] - (lead + facts["end"]) / RATE)
    word = takes[0][1]["word"]
    for name, counts in wrong.items():
        print(f"{word}, {name}, wrong:", dict(counts))
    for event, seconds in delays.items():
        print(f"{word}: {event} after", np.percentile(seconds, [50, 95]).round(2), flush=True)


def _recordings(options: Namespace, survey: Survey, source: Source, chosen: list[dict]) -> None:
    """Prints the false wakes. The pauses between recordings are not counted as time."""
    clips, hours = source.clips(options.work), 0.0
    counts: list[Counter] = [Counter() for _ in chosen]
    while some := list(islice(clips, 100 if source.kind == "speech" else 1)):
        hours += sum(map(len, some)) / RATE / 3600
        sound = np.concatenate([clip for clip, _ in with_pauses([(clip, {}) for clip in some])])
        for count, tally in zip(counts, survey.ask("hear", LEVEL * sound, chosen), strict=True):
            count.update({event: len(times) for event, times in tally.items()})
    print(f"{source.package}, {hours:.2f} h of {source.kind}")
    for index, word in enumerate(WORDS):
        own = dict(zip(COLUMNS, counts[index * len(COLUMNS) :], strict=False))
        wakes = {name: count["wakes"] for name, count in own.items()}
        print(f"  {word}: wakes {wakes}; at normal", dict(own["normal"]), flush=True)


def _sample(options: Namespace, real: list[Source], kind: str) -> Bank:
    """Ten minutes of each source, to be noise."""
    short = (replace(source, hours=1 / 6) for source in real if source.kind == kind)
    return Bank([(clip, {}) for source in short for clip in source.clips(options.work)])


if __name__ == "__main__":
    main()
