"""Turns datasets into the image files that workers read: encoded once, named by their hash."""

import hashlib
import itertools
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np

from lprbench.data.images import UnreadableImage, crop_plate, read_image
from lprbench.data.records import Box, Dataset, Sample
from lprbench.data.splits import group_ids
from lprbench.device.measure.system import usable_cores
from lprbench.device.worker import decode_image
from lprbench.errors import InputError
from lprbench.models.contract import Task
from lprbench.results.record import ScoredSplit
from lprbench.results.schema import DatasetRecord, PlateColumns, SkippedRecord

SCORED_SPLITS: tuple[ScoredSplit, ...] = ("test", "val")
_SAMPLES_IN_FLIGHT = 256
_UNSCORED: dict[Task, str] = {
    "ocr": "It has no plate texts, so readers are not scored on it.",
    "detection": "It has no plate boxes, so detectors are not scored on it.",
}


class ImageStore:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def add(self, image: np.ndarray, original: Path | None = None) -> str:
        """Store the pixels without loss, and give the file's name."""
        digest = hashlib.sha256(repr(image.shape).encode())
        digest.update(np.ascontiguousarray(image).data)
        name = digest.hexdigest()[:32]
        (self.folder / name).write_bytes(_encode(image, original))
        return name

    def add_list(self, names: Iterable[str]) -> str:
        content = "".join(f"{name}\n" for name in names).encode()
        name = hashlib.sha256(content).hexdigest()[:32] + ".txt"
        (self.folder / name).write_bytes(content)
        return name


def _encode(image: np.ndarray, original: Path | None) -> bytes:
    # A scene's own JPEG is a tenth the size of a PNG, and serves if it decodes to the same pixels.
    if original and original.suffix.lower() in (".jpg", ".jpeg"):
        encoded = np.fromfile(original, np.uint8)
        with suppress(ValueError):
            if np.array_equal(decode_image(encoded), image):
                return encoded.tobytes()
    return cv2.imencode(".png", cv2.cvtColor(image, cv2.COLOR_RGB2BGR))[1].tobytes()


@dataclass
class StagedSplit:
    files: dict[Task, list[str]] = field(default_factory=lambda: {"ocr": [], "detection": []})
    boxes: list[list[Box]] = field(default_factory=list)
    """The labels of each file in `files["detection"]`."""


@dataclass
class StagedDataset:
    record: DatasetRecord
    splits: dict[ScoredSplit, StagedSplit]


@dataclass
class _StagedSample:
    sample: Sample
    crops: list[tuple[str, str]] = field(default_factory=list)
    """A file and its true text."""
    scene: str | None = None
    problems: list[str] = field(default_factory=list)


def stage_dataset(
    dataset: Dataset, tasks: Collection[Task], store: ImageStore, advance: Callable[[int], None]
) -> StagedDataset:
    record = DatasetRecord(
        name=dataset.name,
        layout=dataset.layout,
        sha256="",
        skipped=[SkippedRecord(name=each.name, reason=each.reason) for each in dataset.skipped],
        notes=list(dataset.notes),
    )
    splits = {
        split: _stage_split(dataset.split(split), split, tasks, store, record, advance)
        for split in SCORED_SPLITS
    }
    unreadable = record.skipped[len(dataset.skipped) :]
    if unreadable and not any(splits["test"].files.values()):
        raise InputError(
            f"{dataset.name}: no test image can be used ({unreadable[0].name}: "
            f"{unreadable[0].reason}). Replace the images, or copy the folder again."
        )
    record.notes += [_UNSCORED[task] for task in sorted(tasks) if not splits["test"].files[task]]
    scored = (splits, {split: plates.truths for split, plates in record.plates.items()})
    record.sha256 = hashlib.sha256(repr(scored).encode()).hexdigest()
    return StagedDataset(record, splits)


def _stage_split(
    samples: list[Sample],
    split: ScoredSplit,
    tasks: Collection[Task],
    store: ImageStore,
    record: DatasetRecord,
    advance: Callable[[int], None],
) -> StagedSplit:
    has_boxes = any(plate.box for sample in samples for plate in sample.plates)
    wanted = {task for task in tasks if task == "ocr" or has_boxes}
    staged = StagedSplit()
    names, truths, identities = [], [], []
    for each in _in_parallel(lambda sample: _stage_sample(sample, wanted, store), samples, advance):
        sample = each.sample
        record.skipped += [SkippedRecord(name=sample.name, reason=why) for why in each.problems]
        for file, text in each.crops:
            staged.files["ocr"].append(file)
            names.append(sample.name)
            truths.append(text)
            identities.append((sample.track, text))
        if each.scene:
            staged.files["detection"].append(each.scene)
            staged.boxes.append([plate.box for plate in sample.plates if plate.box])
    if truths:
        groups = group_ids(identities)
        record.plates[split] = PlateColumns(images=names, truths=truths, groups=groups)
    if staged.boxes:
        record.scenes[split] = len(staged.boxes)
    return staged


def _stage_sample(sample: Sample, tasks: Collection[Task], store: ImageStore) -> _StagedSample:
    staged = _StagedSample(sample)
    readable = [(plate, plate.text) for plate in sample.plates if plate.text and "ocr" in tasks]
    if not readable and "detection" not in tasks:
        return staged
    try:
        image = read_image(sample)
    except UnreadableImage as error:
        staged.problems.append(error.reason)
        return staged
    for plate, text in readable:
        try:
            staged.crops.append((store.add(crop_plate(image, plate)), text))
        except UnreadableImage as error:
            staged.problems.append(error.reason)
    if "detection" in tasks and all(plate.box for plate in sample.plates):
        original = Path(sample.source) if isinstance(sample.source, str) else None
        staged.scene = store.add(image, original)
    elif "detection" in tasks:
        staged.problems.append("a plate has no box, so detectors are not scored on this image")
    return staged


def _in_parallel(
    stage: Callable[[Sample], _StagedSample], samples: list[Sample], advance: Callable[[int], None]
) -> Iterator[_StagedSample]:
    remaining = iter(samples)
    with ThreadPoolExecutor(min(usable_cores(), 8)) as pool:
        while chunk := list(itertools.islice(remaining, _SAMPLES_IN_FLIGHT)):
            yield from pool.map(stage, chunk)
            advance(len(chunk))
