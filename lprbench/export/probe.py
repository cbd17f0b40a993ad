"""The plates that an artefact is checked on."""

import itertools
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from lprbench.data.images import UnreadableImage, crop_plate, read_image
from lprbench.data.records import Dataset, Sample
from lprbench.data.synth.dataset import synthetic_dataset
from lprbench.data.synth.spec import SynthSpec
from lprbench.models.contract import Task

_IMAGES: dict[Task, int] = {"ocr": 16, "detection": 4}


@dataclass(frozen=True)
class Probe:
    source: str
    images: list[np.ndarray]
    real: bool


def make_probe(task: Task, datasets: Sequence[Dataset] = ()) -> Probe:
    """Crops or scenes of the first dataset that has any, real ones first; else synthetic ones."""
    for dataset in sorted(datasets, key=lambda each: each.layout == "synthetic"):
        images = list(itertools.islice(_inputs(task, dataset.samples), _IMAGES[task]))
        if images:
            return Probe(dataset.name, images, real=dataset.layout != "synthetic")
    spec = SynthSpec(kind="crops" if task == "ocr" else "scenes")
    samples = synthetic_dataset(spec, {"val": _IMAGES[task]}).samples
    return Probe("synthetic", list(_inputs(task, samples)), real=False)


def _inputs(task: Task, samples: Sequence[Sample]) -> Iterator[np.ndarray]:
    for sample in samples:
        # Unreadable images are reported where a dataset is scored; any others will do here.
        with suppress(UnreadableImage):
            if task == "ocr" and sample.plates:
                yield crop_plate(read_image(sample), sample.plates[0])
            elif task == "detection" and any(plate.box for plate in sample.plates):
                yield read_image(sample)
