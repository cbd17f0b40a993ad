"""Tells which of a suite's expected datasets each given folder is."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from lprbench.bench.study_settings import ExpectedDataset
from lprbench.bench.suite import DatasetSource, Suite
from lprbench.data.records import Dataset, Plate, fingerprint
from lprbench.errors import InputError
from lprbench.files import seal
from lprbench.training.missing_splits import cut_missing_splits


@dataclass(frozen=True)
class FoundDataset:
    expected: ExpectedDataset
    source: DatasetSource
    """With the expected name, so that it loads again with the same splits."""
    dataset: Dataset

    @property
    def trains(self) -> bool:
        return self.expected.role == "intra"

    @cached_property
    def training_plates(self) -> list[Plate]:
        return [plate for sample in self.dataset.split("train") for plate in sample.plates]

    @cached_property
    def learnt_sha256(self) -> str:
        """Of what decides the weights. Sizes stand in for pixels, which take minutes to read."""
        splits = [self.dataset.split("train"), self.dataset.split("val")]
        files = [s.source for split in splits for s in split if isinstance(s.source, str)]
        characters = sorted(plate.character_boxes or () for plate in self.training_plates)
        facts = (list(map(fingerprint, splits)), sum(map(os.path.getsize, files)), characters)
        return seal(facts)


def find_datasets(suite: Suite) -> list[FoundDataset]:
    """In the suite's order, whatever the order in which they were given."""
    found: dict[str, FoundDataset] = {}
    for source in suite.datasets:
        each = _identify(_with_given_name(source), suite)
        if (other := found.setdefault(each.expected.name, each)) is not each:
            raise InputError(
                f"{other.source.path} and {each.source.path} are both {each.expected.name}. "
                "Give the one folder that holds all of it, or name each as --dataset NAME=PATH."
            )
    return [found[each.name] for each in suite.expects if each.name in found]


def _with_given_name(source: DatasetSource) -> DatasetSource:
    name, _, path = str(source.path).partition("=")
    if source.path and path and "/" not in name and not source.path.exists():
        return source.model_copy(update={"name": name, "path": Path(path).expanduser()})
    return source


def _identify(source: DatasetSource, suite: Suite) -> FoundDataset:
    if source.path is None:
        raise InputError(
            f"The suite '{suite.name}' takes only folders. Write the synthetic plates to one "
            "with 'lprbench data synth'."
        )
    dataset = source.load()
    if source.name:
        fitting = [each for each in suite.expects if _is_called(each, source.name)]
    else:
        fitting = [each for each in suite.expects if _fits(each, dataset)]
    if len(fitting) != 1:
        given = f"'{source.name}'" if source.name else source.path
        doubt = "could be " + " or ".join(each.name for each in fitting) if fitting else "is none"
        raise InputError(
            f"Of the datasets of the suite '{suite.name}', {given} {doubt}. Say which it is with "
            f"--dataset NAME={source.path}, where NAME is one of: {names_of(suite.expects)}."
        )
    (expected,) = fitting
    share = (source.test_share or expected.test_share) if expected.role == "intra" else None
    if share:
        cut_missing_splits(dataset, share)
        if not (dataset.split("train") and dataset.split("val") and dataset.split("test")):
            raise InputError(
                f"{source.path} cannot give {expected.name} training, validation and test plates, "
                "and test plates are never trained on. Give the folder of the whole dataset."
            )
    source = source.model_copy(update={"name": expected.name, "test_share": share})
    return FoundDataset(expected, source, dataset)


def names_of(datasets: Sequence[ExpectedDataset]) -> str:
    return ", ".join(each.name for each in datasets)


def _is_called(expected: ExpectedDataset, name: str) -> bool:
    return _bare(name) in map(_bare, (expected.name, *expected.folders))


def _fits(expected: ExpectedDataset, dataset: Dataset) -> bool:
    names = map(_bare, (expected.name, *expected.folders))
    return expected.layout == dataset.layout or any(name in _bare(dataset.name) for name in names)


def _bare(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()
