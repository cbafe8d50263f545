"""Real speech, music and noises from Debian's packages. A package's voices are in one split."""

import io
import re
import struct
import subprocess
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soundfile
import sources
from sound import RATE, Samples, level, loud_span, resample

# The rate of the two games whose sound is bare bytes.
BYTE_RATE = 11_025

Reader = Callable[[Path], Iterator[Samples]]


@dataclass(frozen=True)
class Source:
    split: str
    # `speech` or `sound`.
    kind: str
    package: str
    read: Reader
    hours: float = 3

    @property
    def name(self) -> str:
        return f"{self.split}-{self.kind}-{self.package}"

    def clips(self, work: Path) -> Iterator[Samples]:
        """Each recording at a level of 1, without the silence around it."""
        left = self.hours * 3600 * RATE
        for clip in self.read(sources.debian(work, self.package)):
            if left <= 0:
                return
            if len(clip) > RATE // 4 and clip.any():
                start, stop = loud_span(clip)
                left -= stop - start
                yield clip[start:stop] / level(clip)


def _files(wanted: str = "", but: str = "^$", seconds: int = 3600) -> Reader:
    """The first `seconds` of each sound file whose path matches `wanted` and not `but`."""

    def read(folder: Path) -> Iterator[Samples]:
        for path in sorted(folder.rglob("*")):
            name = str(path.relative_to(folder))
            is_sound = path.suffix in (".wav", ".ogg", ".opus") and not path.is_symlink()
            if is_sound and re.search(wanted, name) and not re.search(but, name):
                yield _decode(path.read_bytes(), seconds)

    return read


def _amazon_queen(folder: Path) -> Iterator[Samples]:
    archive = next(folder.rglob("queen.1c")).read_bytes()
    (count,) = struct.unpack_from(">H", archive, 13)
    for name, _, start, size in struct.iter_unpack(">12sBII", archive[15 : 15 + 21 * count]):
        if b".SB" in name:
            yield _decode(archive[start : start + size], 60)


def _drascula(folder: Path) -> Iterator[Samples]:
    return (_from_bytes(path.read_bytes()[32:-32]) for path in sorted(folder.rglob("en/*.ALS")))


def _steel_sky(folder: Path) -> Iterator[Samples]:
    """Its lines are the files numbered from 50,000, each packed after a header of 22 bytes."""
    index, disk = (next(folder.rglob(name)).read_bytes() for name in ("sky.dnr", "sky.dsk"))
    with TemporaryDirectory() as scratch:
        packed, plain = Path(scratch, "packed"), Path(scratch, "plain")
        for number, place, size in struct.iter_unpack("<H3s3s", index[4:]):
            start, length = (int.from_bytes(field, "little") for field in (place, size))
            start = (start & 0x7FFFFF) << 4 if start >> 23 else start
            if 50_000 <= number < 60_000 and length >> 22 == 0:
                packed.write_bytes(disk[start + 22 : start + length])
                subprocess.run(["ancient", "decompress", packed, plain], check=True)
                yield _from_bytes(plain.read_bytes())


def _ufo(folder: Path) -> Iterator[Samples]:
    with zipfile.ZipFile(next(folder.rglob("0snd.pk3"))) as archive:
        for name in sorted(archive.namelist()):
            if name.endswith((".wav", ".ogg")):
                yield _decode(archive.read(name), 60)


def _decode(data: bytes, seconds: int) -> Samples:
    with soundfile.SoundFile(io.BytesIO(data)) as file:
        samples = file.read(min(file.frames, seconds * file.samplerate), "float32", True)[:, 0]
        return resample(samples, file.samplerate) if len(samples) else samples


def _from_bytes(data: bytes) -> Samples:
    return resample(np.frombuffer(data, np.uint8).astype(np.float32) / 128 - 1, BYTE_RATE)


# The levels of Fish Fillets in which someone says "computer".
_COMPUTER = "/(briefcase|computer|crabshow|ending|floppy|hardware|share|warcraft)/"

SOURCES = [
    *(
        Source("train", "speech", f"asterisk-core-sounds-{language}-wav", _files(but="silence"))
        for language in ("en", "es", "it", "ru")
    ),
    Source("train", "speech", "fillets-ng-data-nl", _files(but=_COMPUTER), 1.1),
    Source("train", "speech", "fillets-ng-data-cs", _files(), 1),
    Source("train", "speech", "flight-of-the-amazon-queen", _amazon_queen),
    Source("train", "speech", "ktuberling-data", _files(but="opus$")),
    Source("train", "sound", "asterisk-moh-opsound-wav", _files(seconds=100)),
    Source("train", "sound", "fillets-ng-data", _files(seconds=45)),
    Source("train", "sound", "hedgewars-data", _files(but="voices", seconds=45)),
    Source("train", "sound", "tuxpaint-stamps-default", _files(but="_desc|symbols", seconds=20)),
    Source("tune", "speech", "drascula", _drascula),
    Source("tune", "speech", "hedgewars-data", _files("voices")),
    Source("tune", "speech", "klettres-data", _files(), 0.25),
    Source("tune", "speech", "asterisk-core-sounds-fr-wav", _files(but="silence")),
    Source("tune", "sound", "colobot-common-sounds", _files(seconds=30)),
    Source("tune", "sound", "drascula-music", _files(seconds=20)),
    Source("test", "speech", "beneath-a-steel-sky", _steel_sky),
    Source("test", "speech", "festvox-ru", _files()),
    Source("test", "speech", "tuxpaint-stamps-default", _files("_desc", but="computer"), 2.6),
    Source("test", "sound", "wesnoth-1.16-music", _files()),
    Source("test", "sound", "singularity-music", _files()),
    Source("test", "sound", "warzone2100-music", _files(), 1.2),
    Source("test", "sound", "ufoai-sound", _ufo),
]
