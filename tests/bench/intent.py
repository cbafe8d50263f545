#!/usr/bin/env python3
"""Times a typed Tier 0 turn beside Home Assistant's matcher, and in a house of 2,000 devices.

    pip install hassil==3.13.1 home-assistant-intents==2026.12.1
    cargo build --release && tests/bench/intent.py [--niles PATH]

The time of Niles is the turn's own, as `niles try` reports it: understanding, acting and wording
the reply. That of hassil ends at the match. Both are warm, have the same names, and take turns.
A sentence's time is its median over the rounds. It fails if Niles is not 10 times as fast, or if
any sentence takes 2 ms in the large house.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import product
from pathlib import Path

from matcher import Matcher

LEAST_RATIO = 10
MOST_MS = 2.0
ROUNDS = 9
HEARD_IN = "Kitchen"

ROOMS = ["Kitchen", "Study", "Bedroom", "Hall", "Library"]
WINGS = "Ash Birch Cedar Elm Fir Hazel Holly Larch Lime Maple Oak Pine Plane Poplar Rowan Spruce"
WINGS += " Walnut Willow Yew"
LIGHT = "on = true, brightness = 50"
# What each room has: its name, kind, class and state.
THINGS = [
    *((name, "light", "", LIGHT) for name in ("Ceiling Light", "Floor Lamp", "Desk Lamp")),
    *((f"Spot {number}", "light", "", LIGHT) for number in (1, 2, 3)),
    *((name, "switch", "", "on = false") for name in ("Charger", "Diffuser", "Socket")),
    ("Fan", "fan", "", "on = false, speed = 30"),
    ("Blind", "cover", "blind", "position = 50"),
    ("Window", "cover", "window", "position = 0"),
    ("Door", "lock", "", "locked = true"),
    ("Thermostat", "climate", "", "on = true, target = 19, current = 18"),
    ("Speaker", "media", "speaker", "on = true, playing = true, volume = 40, track = 3"),
    *(
        (name, "sensor", name.lower(), "value = 20")
        for name in ("Temperature", "Humidity", "Battery", "Power", "Illuminance")
    ),
]

COMMANDS = [
    "turn on the study desk lamp",
    "turn off the lights",
    "turn off the bedroom lights",
    "switch the hall fan on",
    "set the library floor lamp to 30%",
    "set the study lights to red",
    "open the bedroom blind",
    "close the blinds in the study",
    "lock the hall door",
    "set the temperature to 21 degrees",
    "what is the temperature in the study",
    "pause",
    "next track",
    "set the volume to 20 percent",
    "set a timer for 10 minutes",
    "cancel the timer",
    "what time is it",
    "is the study desk lamp on",
    "are any lights on in the hall",
    "turn on the first floor lights",
]
MISSES = [
    "how tall is the tallest tree in the world",
    "turn on the lava lamp",
    "turn on the study desk lamp when I get home",
    "I was thinking that we might go to the coast at the weekend if the weather holds",
    "set the scene for a story about a lighthouse and a storm",
]
HARD = [
    "Niles, could you trun off the libary floor lamb please",
    "turn off the study lights and close the hall blind and set the bedroom fan to 50%",
    "turn off the lights in the study, the hall and the library except the study desk lamp",
    "turn on the willow desk lamp",
    "which lights are on",
    "turn off all the lights",
    "turn off all the lights except the hall",
    "turn on the temperature and everything and spot 1 and ash hall and the study fan up",
    "turn on the study lamp, no, the hall fan, sorry, the libary floor lamb",
    "turn on " + "the lamp, no, " * 14 + "the fan",
    "turn on " + "the lamp and " * 14 + "the fan",
    "set " + "spot 1 to " * 14 + "50",
    "play " + "music in the hall on " * 9,
    ("turn on the study lamp and " * 80)[:2000],
    ("twenty one " * 200)[:2000],
    "x" * 2000,
    "é💡" * 1000,
]


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--niles", default="target/release/niles", help="the binary")
    binary = parser.parse_args().niles
    with tempfile.TemporaryDirectory() as folder:
        small = write_house(Path(folder, "small.toml"), [])
        large = write_house(Path(folder, "large.toml"), WINGS.split())
        ratio, slowest = beside_hassil(binary, small), in_large_house(binary, large)
    return 0 if ratio >= LEAST_RATIO and slowest < MOST_MS else 1


def beside_hassil(binary: str, house: Path) -> float:
    """Prints both sides' times, and returns how many times as fast Niles is on commands."""
    matcher = Matcher()

    def hassil(text: str) -> float:
        start = time.perf_counter()
        matcher.match(text, house, HEARD_IN)
        return (time.perf_counter() - start) * 1000

    matched = sum(matcher.match(text, house, HEARD_IN) for text in COMMANDS)
    print(f"{len(ROOMS) * len(THINGS)} devices; hassil matches {matched} of {len(COMMANDS)}")
    ratios = []
    with niles(binary, house) as turn:
        for name, sentences in (("commands", COMMANDS), ("misses", MISSES)):
            ours, theirs = (statistics.median(side) for side in measure(sentences, turn, hassil))
            ratios.append(theirs / ours)
            print(f"  {name:10}Niles {ours:.3f} ms, hassil {theirs:.2f} ms: {ratios[-1]:.0f} times")
    return ratios[0]


def in_large_house(binary: str, house: Path) -> float:
    """Prints the times of each group of sentences, and returns the slowest of all."""
    print(f"{house.read_text().count('[[devices]]')} devices")
    slowest = 0.0
    with niles(binary, house) as turn:
        for name, sentences in (("commands", COMMANDS), ("misses", MISSES), ("hard", HARD)):
            (times,) = measure(sentences, turn)
            worst, text = max(zip(times, sentences, strict=True))
            median = statistics.median(times)
            print(f"  {name:10}median {median:.3f} ms, slowest {worst:.3f} ms: {text[:50]}")
            slowest = max(slowest, worst)
    return slowest


def measure(sentences: list[str], *sides: Callable[[str], float]) -> list[list[float]]:
    """For each side, each sentence's median time."""
    rounds = [[[side(text) for side in sides] for text in sentences] for _ in range(ROUNDS)]
    return [
        [statistics.median(times[at][side] for times in rounds) for at in range(len(sentences))]
        for side in range(len(sides))
    ]


@contextmanager
def niles(binary: str, house: Path) -> Iterator[Callable[[str], float]]:
    """A function that gives the milliseconds of one turn."""
    command = [binary, "try", "--house", str(house), "--max-tier", "0"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as run:

        def turn(text: str) -> float:
            assert run.stdin and run.stdout
            print(json.dumps({"text": text, "room": HEARD_IN}), file=run.stdin, flush=True)
            result = json.loads(run.stdout.readline())
            if text in COMMANDS and result["tier"] != 0:
                raise SystemExit(f"Tier 0 missed {text!r}")
            return float(result["ms"]["total"])

        yield turn


def write_house(path: Path, wings: list[str]) -> Path:
    """A house with every room once, and once more in each of `wings`."""
    lines = ['name = "Benchmark"']
    for wing, plain in product(["", *wings], ROOMS):
        room, floor = f"{wing} {plain}".strip(), f"{wing or 'First'} Floor"
        lines.append(f'[[rooms]]\nname = "{room}"\nfloor = "{floor}"')
        for name, kind, sort, state in THINGS:
            lines.append(
                f'[[devices]]\nid = "{room} {name}"\nname = "{room} {name}"\nkind = "{kind}"\n'
                f'room = "{room}"\nstate = {{ {state} }}' + (f'\nclass = "{sort}"' if sort else "")
            )
    path.write_text("\n".join(lines))
    return path


if __name__ == "__main__":
    sys.exit(main())
