"""A plan's images, staged once for every board."""

from collections.abc import Collection
from dataclasses import dataclass

from lprbench.bench.detector_crops import open_cropper
from lprbench.bench.observer import Observer
from lprbench.bench.plan import Plan
from lprbench.bench.planned_datasets import PlannedDataset
from lprbench.bench.sequences import SEQUENCE_START, stage_sequences, timing_frames
from lprbench.bench.staging import (
    SCORED_SPLITS,
    ImageStore,
    StagedDataset,
    StagedSweep,
    stage_dataset,
)
from lprbench.data.jitter import SWEEP, box_note, can_be_jittered, jittered
from lprbench.data.records import Dataset
from lprbench.models.contract import Task
from lprbench.results.record import ScoredSplit

# What a recipe costs depends on the plate, so it takes more of them to give a fair mean.
_TIMING_IMAGES = {"ocr": 64, "detection": 64, "ensemble": 1000}
_MODELS_OF: dict[str, Task] = {"ocr": "ocr", "ensemble": "ocr", "detection": "detection"}


@dataclass(frozen=True)
class Stock:
    store: ImageStore
    datasets: list[tuple[PlannedDataset, StagedDataset]]

    def timing_files(self, task: str) -> list[str]:
        """Spread evenly over the test images, and the same for every entry of a task."""
        files = [file for _, each in self.datasets for file in files_of(each, "test", task)]
        if task == "pipeline":
            return timing_frames(files)
        count = min(len(files), _TIMING_IMAGES[task])
        # In an order of which every start is spread too, since a slow entry gets no further.
        order = sorted(range(count), key=lambda index: f"{index:b}"[::-1])
        return [files[index * len(files) // count] for index in order]


def files_of(staged: StagedDataset, split: ScoredSplit, task: str) -> list[str]:
    if task == "pipeline":
        return staged.frames if split == "test" else []
    return staged.splits[split].files[_MODELS_OF[task]]


def count_images(files: list[str]) -> int:
    return len(files) - files.count(SEQUENCE_START)


def stock_up(
    plan: Plan, tasks: Collection[str], store: ImageStore, observer: Observer, detect: bool = True
) -> Stock:
    needs = {_MODELS_OF[task] for task in tasks if task in _MODELS_OF}
    cropper = open_cropper(plan) if detect and "ocr" in needs else None
    datasets = []
    for planned in plan.datasets:
        dataset = planned.dataset
        images = sum(sample.split in SCORED_SPLITS for sample in dataset.samples)
        frames = len(dataset.split("test")) if "pipeline" in tasks else 0
        observer.begin(f"Preparing {dataset.name}", images + frames)
        staged = stage_dataset(dataset, needs, store, observer.advance, cropper)
        staged.record.test_fingerprint = planned.fingerprints["test"]
        if staged.record.cropped_by and _detector_has_seen(plan, planned):
            staged.record.notes.append("That detector has learnt these scenes, which flatters all.")
        if frames:
            stage_sequences(dataset, staged, store, observer.advance)
        if plan.suite.sweep and "ocr" in needs:
            _stage_sweep(dataset, staged, store, observer)
        observer.dataset_ready(staged.record)
        datasets.append((planned, staged))
    return Stock(store, datasets)


def _detector_has_seen(plan: Plan, planned: PlannedDataset) -> bool:
    provenance = plan.models[plan.detector or ""].provenance
    return provenance is not None and planned.was_seen_by(provenance)


def _stage_sweep(
    dataset: Dataset, staged: StagedDataset, store: ImageStore, observer: Observer
) -> None:
    if not can_be_jittered(dataset):
        staged.record.notes.append("A sweep needs a box for every plate text, so it has none.")
        return
    staged.record.notes.append(box_note(dataset))
    images = len(SWEEP) * len(dataset.split("test"))
    observer.begin(f"Displacing the boxes of {dataset.name}", images)
    for kind, pixels in SWEEP:
        level = stage_dataset(jittered(dataset, kind, pixels), {"ocr"}, store, observer.advance)
        files, truths = level.splits["test"].files["ocr"], level.record.plates["test"].truths
        staged.sweeps.append(StagedSweep(kind, pixels, files, truths))
