"""A folder that the user names for calibrating INT8."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from lprbench.data.datasets import load_dataset
from lprbench.data.records import Dataset
from lprbench.errors import InputError


def load_calibration(path: Path, scored: Sequence[Dataset] = ()) -> Dataset:
    """Its training and validation plates, or all of a folder that has no splits."""
    dataset = load_dataset(path, None, None)
    if not dataset.has_splits:
        dataset.samples = [replace(sample, split="val") for sample in dataset.samples]
    usable = [sample for sample in dataset.samples if sample.split != "test"]
    if not usable:
        raise InputError(
            f"--calibrate {path} holds only test plates. Give it training or validation plates."
        )
    # By name and labels, so that a copy of the folder is known too.
    known = {(Path(sample.name).name, sample.plates) for sample in usable}
    for other in scored:
        if any((Path(each.name).name, each.plates) in known for each in other.split("test")):
            raise InputError(
                f"--calibrate {path} holds test plates of '{other.name}', which would flatter "
                "INT8. Give it other plates, or leave it out."
            )
    return dataset
