"""Synthetic images as a dataset that holds labels and draws its pixels on demand."""

from functools import partial

import numpy as np

from lprbench.data.records import Dataset, Sample, Split
from lprbench.data.synth.generator import Generator
from lprbench.data.synth.spec import SynthSpec


def synthetic_dataset(
    spec: SynthSpec, counts: dict[Split, int], name: str = "synthetic"
) -> Dataset:
    """`counts` are images, so for sequences they are frames."""
    samples = []
    for split, count in counts.items():
        generator = Generator(spec, split)
        for index in range(count):
            _, plates = generator.render(index)
            source = partial(_pixels, generator, index)
            samples.append(
                Sample(image_name(split, index), source, plates, split, generator.track(index))
            )
    note = f"Synthetic {spec.kind} ({', '.join(dict.fromkeys(spec.regions))}; seed {spec.seed}), not photographs."
    return Dataset(name, "synthetic", samples, notes=[note])


def image_name(split: Split, index: int) -> str:
    return f"{split}/{split}-{index:07}.png"


def _pixels(generator: Generator, index: int) -> np.ndarray:
    return generator.render(index)[0]
