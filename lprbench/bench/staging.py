"""Turns datasets into the image files that workers read: encoded once, named by their hash."""

import hashlib
import itertools
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Protocol, TypeVar

import cv2
import numpy as np

from lprbench.data.images import UnreadableImage, crop_plate, read_image
from lprbench.data.records import Box, Dataset, Plate, Sample
from lprbench.data.splits import group_ids
from lprbench.device.images import decode_image
from lprbench.device.measure.system import usable_cores
from lprbench.errors import InputError
from lprbench.files import seal
from lprbench.models.contract import Task
from lprbench.results.record import ScoredSplit
from lprbench.results.schema import DatasetRecord, PlateColumns, SkippedRecord

SCORED_SPLITS: tuple[ScoredSplit, ...] = ("test", "val")
_SAMPLES_IN_FLIGHT = 256
_UNSCORED: dict[Task, str] = {
    "ocr": "It has no plate texts, so readers are not scored on it.",
    "detection": "It has no plate boxes, so detectors are not scored on it.",
}


Item = TypeVar("Item")
Staged = TypeVar("Staged")


class Cropper(Protocol):
    label: str

    def __call__(self, image: np.ndarray, plates: Sequence[Plate]) -> list[Plate | None]: ...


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

    def add_scene(self, image: np.ndarray, sample: Sample) -> str:
        return self.add(image, Path(sample.source) if isinstance(sample.source, str) else None)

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
class StagedSweep:
    kind: str
    pixels: float
    files: list[str]
    truths: list[str]


@dataclass
class StagedDataset:
    record: DatasetRecord
    splits: dict[ScoredSplit, StagedSplit]
    frames: list[str] = field(default_factory=list)
    """The test images as pipelines get them."""
    sweeps: list[StagedSweep] = field(default_factory=list)


@dataclass
class _StagedSample:
    sample: Sample
    crops: list[tuple[str | None, str]] = field(default_factory=list)
    """A file, or None where the detector missed the plate, and its true text."""
    scene: str | None = None
    problems: list[str] = field(default_factory=list)


def stage_dataset(
    dataset: Dataset,
    tasks: Collection[Task],
    store: ImageStore,
    advance: Callable[[int], None],
    cropper: Cropper | None = None,
) -> StagedDataset:
    record = DatasetRecord(
        name=dataset.name,
        layout=dataset.layout,
        sha256="",
        skipped=[SkippedRecord(name=each.name, reason=each.reason) for each in dataset.skipped],
        notes=list(dataset.notes),
    )
    splits = {
        split: _stage_split(dataset.split(split), split, tasks, store, record, advance, cropper)
        for split in SCORED_SPLITS
    }
    unreadable = record.skipped[len(dataset.skipped) :]
    if unreadable and not any(splits["test"].files.values()):
        raise InputError(
            f"{dataset.name}: no test image can be used ({unreadable[0].name}: "
            f"{unreadable[0].reason}). Replace the images, or copy the folder again."
        )
    if not dataset.clip_texts:
        record.notes += [_UNSCORED[t] for t in sorted(tasks) if not splits["test"].files[t]]
    truths = {split: plates.truths for split, plates in record.plates.items()}
    record.sha256 = seal((splits, truths))
    tested = splits["test"]
    labels = {"ocr": truths.get("test"), "detection": tested.boxes}
    record.sha256_by_task = {task: seal((tested.files[task], labels[task])) for task in tasks}
    if cropper and any(p.box and p.text for sample in dataset.samples for p in sample.plates):
        record.cropped_by = cropper.label
        missed = len(record.plates["test"].missed) if "test" in record.plates else 0
        record.notes.append(
            f"Readers get the crops of {cropper.label}. It missed {missed:,} test plates, "
            "which count as wrong."
        )
    return StagedDataset(record, splits)


def _stage_split(
    samples: list[Sample],
    split: ScoredSplit,
    tasks: Collection[Task],
    store: ImageStore,
    record: DatasetRecord,
    advance: Callable[[int], None],
    cropper: Cropper | None,
) -> StagedSplit:
    has_boxes = any(plate.box for sample in samples for plate in sample.plates)
    wanted = {task for task in tasks if task == "ocr" or has_boxes}
    staged = StagedSplit()
    names: list[str] = []
    truths, identities, missed = [], [], []
    stage = partial(_stage_sample, tasks=wanted, store=store, cropper=cropper)
    for each in in_parallel(stage, samples, advance):
        sample = each.sample
        record.skipped += [SkippedRecord(name=sample.name, reason=why) for why in each.problems]
        for file, text in each.crops:
            if file:
                staged.files["ocr"].append(file)
            else:
                missed.append(len(names))
            names.append(sample.name)
            truths.append(text)
            identities.append((sample.track, text))
        if each.scene:
            staged.files["detection"].append(each.scene)
            staged.boxes.append([plate.box for plate in sample.plates if plate.box])
    if truths:
        groups = group_ids(identities)
        record.plates[split] = PlateColumns(
            images=names, truths=truths, groups=groups, missed=missed
        )
    if staged.boxes:
        record.scenes[split] = len(staged.boxes)
    return staged


def _stage_sample(
    sample: Sample, tasks: Collection[Task], store: ImageStore, cropper: Cropper | None
) -> _StagedSample:
    staged = _StagedSample(sample)
    readable = [(plate, plate.text) for plate in sample.plates if plate.text and "ocr" in tasks]
    if not readable and "detection" not in tasks:
        return staged
    try:
        image = read_image(sample)
    except UnreadableImage as error:
        staged.problems.append(error.reason)
        return staged
    boxed = [plate for plate in sample.plates if plate.box]
    cut = (
        dict(zip(boxed, cropper(image, boxed), strict=True))
        if cropper and readable and boxed
        else {}
    )
    for plate, text in readable:
        try:
            found = cut.get(plate, plate)
            staged.crops.append((store.add(crop_plate(image, found)) if found else None, text))
        except UnreadableImage as error:
            staged.problems.append(error.reason)
    if "detection" in tasks and all(plate.box for plate in sample.plates):
        staged.scene = store.add_scene(image, sample)
    elif "detection" in tasks:
        staged.problems.append("a plate has no box, so detectors are not scored on this image")
    return staged


def in_parallel(
    stage: Callable[[Item], Staged], samples: list[Item], advance: Callable[[int], None]
) -> Iterator[Staged]:
    remaining = iter(samples)
    with ThreadPoolExecutor(min(usable_cores(), 8)) as pool:
        while chunk := list(itertools.islice(remaining, _SAMPLES_IN_FLIGHT)):
            yield from pool.map(stage, chunk)
            advance(len(chunk))
