#!/usr/bin/env python3
"""Measures how many recorded calls `niles hear` misses, clean and in noise.

    pip install soundfile
    tests/bench/hearing_wake.py CALLS.jsonl NOISES.jsonl [--niles PATH]

A line of CALLS is {"audio": FILE, "word": WORD}, and a line of NOISES needs only `audio`. Files are
relative to their list, mono, and of one rate. Each call gets a noise drawn at random, at a level
set against the call's own without its pauses.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import soundfile
from hearing_voices import read_list


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("calls", type=Path, help="recordings of a wake word")
    parser.add_argument("noises", type=Path, help="recordings to mix under them")
    parser.add_argument("--snr", type=float, default=10, help="the call over the noise, in dB")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--niles", default="target/release/niles", help="the binary")
    arguments = parser.parse_args()

    calls, random = read_list(arguments.calls), np.random.default_rng(arguments.seed)
    noises = [soundfile.read(line["audio"])[0] for line in read_list(arguments.noises)]
    for word in sorted({call["word"] for call in calls}):
        clean = [call["audio"] for call in calls if call["word"] == word]
        with tempfile.TemporaryDirectory() as folder:
            noisy = [f"{folder}/{number}.wav" for number in range(len(clean))]
            for source, target in zip(clean, noisy, strict=True):
                samples, rate = soundfile.read(source)
                noise = np.resize(noises[random.integers(len(noises))], len(samples))
                gain = level(samples) / max(noise.std(), 1e-6) / 10 ** (arguments.snr / 20)
                mixed = samples + gain * noise
                soundfile.write(target, mixed / max(np.abs(mixed).max(), 1), rate)
            for name, files in (("clean", clean), (f"at {arguments.snr:g} dB", noisy)):
                output = subprocess.check_output([arguments.niles, "hear", "--word", word, *files])
                missed = sum(not json.loads(line)["wakes"] for line in output.splitlines())
                print(f"{word}, {name}: {missed} of {len(files)} missed, {missed / len(files):.1%}")


def level(samples: np.ndarray) -> float:
    """The root mean square of the stretches within 30 dB of the loudest."""
    powers = np.square(samples[: len(samples) // 160 * 160]).reshape(-1, 160).mean(1)
    return float(np.sqrt(powers[powers >= powers.max() / 1000].mean()))


if __name__ == "__main__":
    main()
