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
from lprbench.data.records import Dataset, Plate, Sample
from lprbench.data.synth.spec import Kind, Region, SynthSpec
from lprbench.models.code_version import code_sha256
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
        kind: Kind = "crops" if self._task == "ocr" else "scenes"
        self._synthetic = SynthSpec(kind=kind, regions=regions or _LATIN_REGIONS).model_dump_json()

    @property
    def probe(self) -> Probe:
        return self._probe_of_datasets or _drawn(self._synthetic, _PARITY_IMAGES[self._task])

    @property
    def probe_is_real(self) -> bool:
        return bool(self._probe_of_datasets and self._probe_of_datasets.real)

    @cached_property
    def calibration(self) -> Probe:
        source = ", ".join(sorted({name for name, _ in self._candidates}))
        probe = _read(source, self._task, (sample for _, sample in self._candidates), self._count)
        return probe if probe.images else _drawn(self._synthetic, self._count)

    @cached_property
    def calibration_sha256(self) -> str:
        digest = hashlib.sha256(f"{self._synthetic} {self._count}".encode())
        if not self._candidates:
            digest.update(code_sha256(("data/synth",)).encode())
        for name, sample in self._candidates:
            digest.update(repr((name, sample.plates)).encode())
            with suppress(OSError, UnreadableImage):
                stored = sample.source
                digest.update(stored().tobytes() if callable(stored) else Path(stored).read_bytes())
        return digest.hexdigest()

    @cached_property
    def _probe_of_datasets(self) -> Probe | None:
        for dataset in sorted(self._datasets, key=lambda each: each.layout == "synthetic"):
            real = dataset.layout != "synthetic"
            probe = _read(
                dataset.name, self._task, dataset.samples, _PARITY_IMAGES[self._task], real
            )
            if probe.images:
                return probe
        return None

    @cached_property
    def _candidates(self) -> list[tuple[str, Sample]]:
        """Validation plates first: a model that has learnt a plate reads it at any precision."""
        candidates: list[tuple[str, Sample]] = []
        for split in ("val", "train"):
            pool = [
                (f"{dataset.name}/{split}" if dataset.has_splits else dataset.name, sample)
                for dataset in self._calibration_sets
                for sample in dataset.samples
                if sample.split == split and _labels(self._task, sample)
            ]
            candidates += random.Random(0).sample(pool, min(len(pool), self._count))
        return candidates[: self._count]


@cache
def _drawn(spec_json: str, count: int) -> Probe:
    from lprbench.data.synth.dataset import synthetic_dataset

    spec = SynthSpec.model_validate_json(spec_json)
    task: Task = "ocr" if spec.kind == "crops" else "detection"
    return _read("synthetic", task, synthetic_dataset(spec, {"val": count}).samples, count, False)


def _read(
    source: str, task: Task, samples: Iterable[Sample], count: int, real: bool = True
) -> Probe:
    pairs = list(itertools.islice(_inputs(task, samples), count))
    return Probe(source, [image for image, _ in pairs], real, [labels for _, labels in pairs])


def _labels(task: Task, sample: Sample) -> tuple[Plate, ...]:
    if task == "ocr":
        return tuple(plate for plate in sample.plates if plate.text)[:1]
    return tuple(plate for plate in sample.plates if plate.box)


def _inputs(
    task: Task, samples: Iterable[Sample]
) -> Iterator[tuple[np.ndarray, tuple[Plate, ...]]]:
    for sample in samples:
        # Unreadable images are reported where a dataset is scored; any others will do here.
        with suppress(UnreadableImage):
            if labels := _labels(task, sample):
                image = read_image(sample)
                # A copy, since a view would keep its whole scene in memory.
                yield crop_plate(image, labels[0]).copy() if task == "ocr" else image, labels
