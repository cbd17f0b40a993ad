"""Writing synthetic images and their annotations.csv to a folder, whole or not at all."""

import csv
import math
import re
import tempfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import cv2

from lprbench.data.records import Plate, Sample, Split
from lprbench.data.synth.dataset import draw_samples
from lprbench.data.synth.generator import Generator
from lprbench.data.synth.spec import SynthSpec
from lprbench.errors import InputError, choices_hint
from lprbench.files import refuse_overwrite

_ANNOTATIONS = "annotations.csv"
_HEADER = "image_path,plate_text,x1,y1,x2,y2,corners,character_boxes,track,split\n"
_WEIGHTS: dict[Split, int] = {"train": 8, "val": 1, "test": 1}
_OWN_PATH = re.compile(r"(train|val|test)(/synth-\1-\d+\.png)?")


def share_out(count: int, splits: Sequence[str], unit: int) -> dict[Split, int]:
    """Divide images among the named splits, or all, in whole sequences of `unit` frames."""
    for name in splits:
        if name not in _WEIGHTS:
            raise InputError(f"Unknown split '{name}'. {choices_hint(name, _WEIGHTS)}")
    chosen = [split for split in _WEIGHTS if not splits or split in splits]
    total, counts = sum(_WEIGHTS[split] for split in chosen), {}
    # Test plates come first, so that even the smallest set can be scored.
    for split in reversed(chosen):
        counts[split] = math.ceil(count * _WEIGHTS[split] / total / unit) * unit
        counts[split] = min(counts[split], count)
        count, total = count - counts[split], total - _WEIGHTS[split]
    return {split: counts[split] for split in chosen if counts[split]}


def write_folder(
    spec: SynthSpec,
    counts: dict[Split, int],
    folder: Path,
    force: bool,
    on_image: Callable[[], None],
) -> int:
    """Returns the number of plates written."""
    _check_replaceable(folder, force)
    # Unusable fonts are refused here, before anything is made on disk.
    Generator(spec, "test")
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=folder) as scratch:
        plates = _write(spec, counts, Path(scratch), on_image)
        # The labels leave first and arrive last, so they never describe other images.
        for name in (_ANNOTATIONS, *_WEIGHTS):
            if (folder / name).exists():
                (folder / name).rename(Path(scratch, f"old-{name}"))
        for name in (*counts, _ANNOTATIONS):
            Path(scratch, name).rename(folder / name)
    return plates


def _check_replaceable(folder: Path, force: bool) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Give --out a new folder.")
    # Hidden files beside the set, such as a file manager's, are left where they are.
    for path in (path for top in folder.glob("[!.]*") for path in (top, *top.rglob("*"))):
        if not _is_own(folder, path):
            raise InputError(
                f"{folder} holds {path.relative_to(folder)}, which is not part of a synthetic "
                "set and is never replaced. Give --out a new folder."
            )
    if not force:
        refuse_overwrite(*(folder / name for name in (_ANNOTATIONS, *_WEIGHTS)))


def _is_own(folder: Path, path: Path) -> bool:
    if path == folder / _ANNOTATIONS:
        with path.open("rb") as file:
            return file.readline() == _HEADER.encode() and b"/synth-" in file.readline()
    return bool(_OWN_PATH.fullmatch(path.relative_to(folder).as_posix()))


def _write(
    spec: SynthSpec, counts: dict[Split, int], folder: Path, on_image: Callable[[], None]
) -> int:
    plates = 0
    for split in counts:
        (folder / split).mkdir()
    with (folder / _ANNOTATIONS).open("w", encoding="utf-8", newline="") as file:
        file.write(_HEADER)
        table = csv.writer(file, lineterminator="\n")
        for sample, image in draw_samples(spec, counts):
            _, encoded = cv2.imencode(".png", cv2.cvtColor(image, cv2.COLOR_RGB2BGR))
            (folder / sample.name).write_bytes(encoded.tobytes())
            table.writerows(_row(sample, plate) for plate in sample.plates)
            plates += len(sample.plates)
            on_image()
    return plates


def _row(sample: Sample, plate: Plate) -> tuple[object, ...]:
    box = plate.box or (None,) * 4
    shapes = _spaced(plate.corners or ()), _spaced(plate.character_boxes or ())
    return sample.name, plate.text, *box, *shapes, sample.track, sample.split


def _spaced(groups: Iterable[tuple[float, ...]]) -> str:
    return " ".join([str(number) for group in groups for number in group])
