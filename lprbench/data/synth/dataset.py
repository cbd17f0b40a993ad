"""Synthetic images as a dataset that holds labels and draws its pixels on demand."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from lprbench.data.records import Dataset, Sample, Split
from lprbench.data.synth.generator import Generator
from lprbench.data.synth.spec import SynthSpec


def synthetic_dataset(
    spec: SynthSpec, counts: dict[Split, int], name: str = "synthetic"
) -> Dataset:
    """`counts` are images, so for sequences they are frames."""
    regions = ", ".join(dict.fromkeys(spec.regions))
    note = f"Synthetic {spec.kind} ({regions}; seed {spec.seed}), not photographs."
    samples = [sample for sample, _ in draw_samples(spec, counts)]
    return Dataset(name, "synthetic", samples, notes=[note])


def draw_samples(spec: SynthSpec, counts: dict[Split, int]) -> Iterator[tuple[Sample, np.ndarray]]:
    for split, count in counts.items():
        generator = Generator(spec, split)
        for index in range(count):
            image, plates = generator.render(index)
            name, source = (
                f"{split}/synth-{split}-{index:07}.png",
                partial(_pixels, generator, index),
            )
            yield Sample(name, source, plates, split, generator.track(index)), image


def _pixels(generator: Generator, index: int) -> np.ndarray:
    return generator.render(index)[0]
