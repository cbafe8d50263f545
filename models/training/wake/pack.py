"""Step 2: packs all that training reads into `pack` in the work folder, about 200 MB.

Takes and real recordings pass through the same codec, so that it tells nothing about either.
"""

import json
import shutil
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path

import av
import numpy as np
import sources
from options import arguments
from recordings import SOURCES
from safetensors.numpy import load_file
from sound import LEVEL, RATE, Clip, level
from synthesize import Job, jobs

BITS_PER_SECOND = 20_000


def main() -> None:
    options = arguments(__doc__).parse_args()
    folder = options.work / "pack"
    folder.mkdir(exist_ok=True)
    for name in ("melspectrogram.onnx", "embedding_model.onnx"):
        shutil.copy(sources.embedding_models(options.work) / name, folder)
    shutil.copy(sources.whisper_file("tokenizer.json"), folder)
    for half in ("encoder", "decoder"):
        _pack_whisper(folder / f"{half}.npz")
    for source in SOURCES:
        if source.split != "test":
            _pack(folder / source.name, ((clip, {}) for clip in source.clips(options.work)))
    planned = sorted((job for job in jobs(options) if job.split != "test"), key=_name)
    for name, group in groupby(planned, _name):
        _pack(folder / name, map(take, group))


def take(job: Job) -> Clip:
    """A take at a level of 1, and what there is to know about it."""
    with np.load(job.path) as saved:
        samples, end, voice = saved["samples"], int(saved["end"]), str(saved["voice"])
    facts = {"word": job.word, "kind": job.kind, "engine": job.engine.__name__, "voice": voice}
    facts |= {"before": job.line.before, "said": job.line.word}
    return samples / level(samples[:end]), {**facts, "end": end}


def _name(job: Job) -> str:
    return f"{job.split}-takes-{job.word.replace(' ', '_')}"


def _pack(stem: Path, clips: Iterable[Clip]) -> None:
    """Writes the clips end to end, and then a list of them, unless that is there."""
    listing = Path(f"{stem}.json")
    if listing.exists():
        return
    listed = []
    with av.open(f"{stem}.opus", "w") as file:
        quick = {"compression_level": "1"}
        stream = file.add_stream("libopus", RATE, quick, layout="mono", bit_rate=BITS_PER_SECOND)
        for samples, facts in clips:
            scaled = (samples * LEVEL).clip(-1, 1).astype(np.float32)
            frame = av.AudioFrame.from_ndarray(scaled[None], "flt", "mono")
            frame.sample_rate = RATE
            file.mux(stream.encode(frame))
            listed.append({"length": len(samples), **facts})
        file.mux(stream.encode(None))
    listing.write_text(json.dumps(listed))
    print(f"{stem.name}: {sum(clip['length'] for clip in listed) / RATE / 3600:.2f} h", flush=True)


def _pack_whisper(path: Path) -> None:
    """The half that `path` is named for, with each matrix rounded to eight bits."""
    if path.exists():
        return
    tensors = {}
    for name, tensor in load_file(sources.whisper_file("model.safetensors")).items():
        if (short := name.removeprefix(f"model.{path.stem}.")) == name:
            continue
        if tensor.ndim == 1 or "positions" in name:
            tensors[short] = tensor.astype(np.float16)
        else:
            scale = np.abs(tensor).max(tuple(range(1, tensor.ndim)), keepdims=True) / 127
            tensors[short] = np.round(tensor / scale).astype(np.int8)
            tensors[f"{short}.scale"] = scale
    np.savez_compressed(path, allow_pickle=False, **tensors)


if __name__ == "__main__":
    main()
