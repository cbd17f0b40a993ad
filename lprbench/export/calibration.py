"""The plates that INT8 may be calibrated on."""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import replace
from pathlib import Path

from lprbench.data.datasets import load_dataset
from lprbench.data.records import Dataset, Sample
from lprbench.errors import InputError
from lprbench.export.probe import labels_for
from lprbench.models.contract import Task


def without_test_plates(datasets: Sequence[Dataset], scored: Sequence[Dataset]) -> list[Dataset]:
    """Their training and validation samples, less any that show a test plate of `scored`."""
    tested = {mark for each in scored for sample in each.split("test") for mark in _marks(sample)}
    return [
        replace(
            each,
            samples=[s for s in each.samples if s.split != "test" and tested.isdisjoint(_marks(s))],
        )
        for each in datasets
    ]


def _marks(sample: Sample) -> list[Hashable]:
    """A text tells other pictures of the same car. Without one, a name and boxes tell a copy."""
    texts: list[Hashable] = [plate.text for plate in sample.plates if plate.text]
    return texts or [(sample.name.rpartition("/")[2], sample.plates)]


def load_calibration(path: Path, scored: Sequence[Dataset], tasks: Collection[Task]) -> Dataset:
    """A folder that the user names. With no splits, or only a validation one, all of it serves."""
    dataset = load_dataset(path, None, None)
    only_validation = dataset.tests_on_validation and not dataset.split("train")
    if only_validation or not dataset.has_splits:
        dataset.samples = [replace(sample, split="val") for sample in dataset.samples]
    (dataset,) = without_test_plates([dataset], scored)
    if not dataset.samples:
        raise InputError(
            f"--calibrate {path} holds only test plates, which would flatter INT8. "
            "Give it other plates, or leave it out."
        )
    if not any(labels_for(task, sample) for sample in dataset.samples for task in tasks):
        needed = "plate texts" if "ocr" in tasks else "plate boxes"
        raise InputError(f"--calibrate {path} has no {needed}. Give it a folder that has.")
    return dataset
