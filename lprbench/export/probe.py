"""The plates that artefacts are checked and calibrated on."""

import hashlib
import itertools
import random
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from lprbench.data.images import UnreadableImage, crop_plate, read_image
from lprbench.data.records import Dataset, Plate, Sample, Split
from lprbench.data.synth.spec import Region, SynthSpec
from lprbench.errors import InputError
from lprbench.export.errors import ExportError
from lprbench.models.architecture import LATIN
from lprbench.models.contract import Task
from lprbench.models.model import Model

_PARITY_IMAGES: dict[Task, int] = {"ocr": 16, "detection": 4}
_CALIBRATION_IMAGES: dict[Task, int] = {"ocr": 512, "detection": 48}
_SCRIPTS: dict[str, Region] = {"[가-힣]": "kr", "[\u4e00-\u9fff]": "cn"}
_LATIN_REGIONS: tuple[Region, ...] = ("eu", "us", "br", "mercosur")


@dataclass(frozen=True)
class Probe:
    source: str
    images: list[np.ndarray]
    real: bool
    labels: list[tuple[Plate, ...]] = field(default_factory=list)
    """For each image: the plate that it is a crop of, or the boxed plates of a scene."""


class ExportPlates:
    """One model's. They are drawn or read only when needed, so a cached export stays quick."""

    def __init__(
        self, model: Model, datasets: Sequence[Dataset] = (), calibration: Sequence[Dataset] = ()
    ) -> None:
        """Of the `calibration` sets, the test splits are never used."""
        self._task = model.contract.task
        self._datasets, self._calibration_sets = datasets, calibration
        # Untrained weights have no accuracy to judge, so a few images to set ranges will do.
        self._count = _CALIBRATION_IMAGES[self._task] // (1 if model.trained else 8)
        alphabet = "".join(model.contract.decoder.alphabet)
        regions = tuple(each for script, each in _SCRIPTS.items() if re.search(script, alphabet))
        self._regions = regions if regions and not set(LATIN) <= set(alphabet) else _LATIN_REGIONS

    @property
    def probe(self) -> Probe:
        count = _PARITY_IMAGES[self._task]
        with suppress(ExportError):
            return self._probe_of_datasets or _drawn(self._task, self._regions, count)
        # Without a typeface for the model's script. Any plates show whether two graphs agree.
        return _drawn(self._task, _LATIN_REGIONS, count)

    @property
    def probe_is_real(self) -> bool:
        return bool(self._probe_of_datasets and self._probe_of_datasets.real)

    @cached_property
    def calibration(self) -> Probe:
        source = ", ".join(sorted({name for name, _ in self._candidates}))
        probe = _read(source, self._task, (sample for _, sample in self._candidates), self._count)
        return probe if probe.images else _drawn(self._task, self._regions, self._count)

    @cached_property
    def calibration_sha256(self) -> str:
        digest = hashlib.sha256(f"{self._regions} {self._count}".encode())
        for name, sample in self._candidates:
            digest.update(repr((name, sample.plates)).encode())
            with suppress(OSError, UnreadableImage):
                stored = sample.source
                digest.update(stored().tobytes() if callable(stored) else Path(stored).read_bytes())
        return digest.hexdigest()

    @cached_property
    def _probe_of_datasets(self) -> Probe | None:
        for dataset in sorted(self._datasets, key=lambda each: each.layout == "synthetic"):
            count = _PARITY_IMAGES[self._task]
            # With some to spare for unreadable images.
            chosen = _choose([dataset], self._task, ("val", "train", "test"), 4 * count)
            samples = (sample for _, sample in chosen)
            probe = _read(dataset.name, self._task, samples, count, dataset.layout != "synthetic")
            if probe.images:
                return probe
        return None

    @cached_property
    def _candidates(self) -> list[tuple[str, Sample]]:
        # Validation plates first: a model that has learnt a plate reads it at any precision.
        return _choose(self._calibration_sets, self._task, ("val", "train"), self._count)


def _choose(
    datasets: Sequence[Dataset], task: Task, splits: Sequence[Split], count: int
) -> list[tuple[str, Sample]]:
    """A seeded sample, split by split, with where each is from. The first files may be one car."""
    chosen: list[tuple[str, Sample]] = []
    for split in splits:
        pool = [
            (f"{dataset.name}/{split}" if dataset.has_splits else dataset.name, sample)
            for dataset in datasets
            for sample in dataset.split(split)
            if labels_for(task, sample)
        ]
        chosen += random.Random(0).sample(pool, min(len(pool), count - len(chosen)))
    return chosen


@cache
def _drawn(task: Task, regions: tuple[Region, ...], count: int) -> Probe:
    from lprbench.data.synth.dataset import synthetic_dataset

    spec = SynthSpec(kind="crops" if task == "ocr" else "scenes", regions=regions)
    try:
        samples = synthetic_dataset(spec, {"val": count}).samples
    except InputError:
        raise ExportError(
            "there is no typeface to draw plates in its script. Install Noto Sans CJK, or give "
            "--calibrate real plates"
        ) from None
    return _read("synthetic", task, samples, count, real=False)


def _read(
    source: str, task: Task, samples: Iterable[Sample], count: int, real: bool = True
) -> Probe:
    pairs = list(itertools.islice(_inputs(task, samples), count))
    return Probe(source, [image for image, _ in pairs], real, [labels for _, labels in pairs])


def labels_for(task: Task, sample: Sample) -> tuple[Plate, ...]:
    if task == "ocr":
        return tuple(plate for plate in sample.plates if plate.text)[:1]
    return tuple(plate for plate in sample.plates if plate.box)


def _inputs(
    task: Task, samples: Iterable[Sample]
) -> Iterator[tuple[np.ndarray, tuple[Plate, ...]]]:
    for sample in samples:
        # Unreadable images are reported where a dataset is scored; any others will do here.
        with suppress(UnreadableImage):
            if labels := labels_for(task, sample):
                image = read_image(sample)
                # A copy, since a view would keep its whole scene in memory.
                yield crop_plate(image, labels[0]).copy() if task == "ocr" else image, labels
