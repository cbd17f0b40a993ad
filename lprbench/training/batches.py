"""Batches as a plain function of the seed and the step.

A resumed run therefore sees what an unbroken one would, with any number of loader processes.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import torch

from lprbench.device.pipeline.preprocess import Preprocessor
from lprbench.models.contract import InputSpec
from lprbench.training.examples import Example

_TURNS_A_ROUND = 1000


class Source(Protocol):
    weight: float

    def draw(self, seed: int, number: int) -> Example:
        """The source's `number`-th example of a run, ready for pre-processing."""


@dataclass
class Batch:
    images: torch.Tensor
    texts: list[str]
    boxes: list[np.ndarray]
    """For each image, (n, 4) in input pixels."""


class Rota:
    """Sources take evenly spread turns, in proportion to their weights."""

    def __init__(self, weights: Sequence[float]) -> None:
        self._turns = [max(1, round(_TURNS_A_ROUND * each / sum(weights))) for each in weights]
        self._round = sorted(
            ((turn + 0.5) / turns, source, turn)
            for source, turns in enumerate(self._turns)
            for turn in range(turns)
        )

    def __getitem__(self, position: int) -> tuple[int, int]:
        """Whose turn it is, and how many turns that source has had."""
        rounds, place = divmod(position, len(self._round))
        _, source, turn = self._round[place]
        return source, rounds * self._turns[source] + turn


class Batches(torch.utils.data.Dataset[Batch]):
    """`places` are this process's positions within each batch of `size`."""

    def __init__(
        self, sources: Sequence[Source], spec: InputSpec, seed: int, size: int, places: range
    ) -> None:
        self._sources, self._seed, self._size, self._places = sources, seed, size, places
        self._rota = Rota([source.weight for source in sources])
        self._preprocess = Preprocessor(spec.model_dump(mode="json"))

    def __getitem__(self, step: int) -> Batch:
        images, texts, boxes = [], [], []
        for place in self._places:
            source, number = self._rota[step * self._size + place]
            example = self._sources[source].draw(self._seed, number)
            pixels, at = self._preprocess(example.image)
            images.append(pixels)
            texts.append(example.text)
            boxes.append(example.boxes * ((at.scale_x, at.scale_y) * 2) + (at.left, at.top) * 2)
        return Batch(torch.from_numpy(np.concatenate(images)), texts, boxes)
