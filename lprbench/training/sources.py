"""Where training examples come from: labelled images, or the generator of synthetic plates."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from lprbench.data.images import read_image
from lprbench.data.records import Plate, Sample
from lprbench.data.synth.generator import Generator
from lprbench.errors import InputError
from lprbench.training.augment import augment
from lprbench.training.examples import Example, plate_example, scene_example
from lprbench.training.recipe import Augmentation

SYNTHETIC = "synthetic"

Misfit = Callable[[str], str | None]
"""Why a model cannot learn a text, or None if it can."""

# Each seed reads its own stretch of the generator's endless stream.
_STRETCH = 1 << 40
_TRIES = 1000


@dataclass(frozen=True, slots=True)
class Item:
    """A plate of a labelled image, or the whole scene where `plate` is None."""

    sample: Sample
    plate: Plate | None
    held: Example | None = None
    """The example itself, while there is memory to keep it."""

    @property
    def text(self) -> str:
        return (self.plate and self.plate.text) or ""

    def lacks(self, need_character_boxes: bool) -> str | None:
        """The part of its label that is needed and missing."""
        if self.plate is None:
            return None if all(plate.box for plate in self.sample.plates) else "plate box"
        if not self.text:
            return "text"
        if need_character_boxes and not self.plate.character_boxes:
            return "character boxes, which this model learns from"
        return None

    def cut_from(self, image: np.ndarray) -> Example:
        if self.plate is None:
            return scene_example(image, self.sample.plates)
        return plate_example(image, self.plate)

    def example(self) -> Example:
        return self.held or self.cut_from(read_image(self.sample))


@dataclass
class LabelledSource:
    """Goes through its items in a new order each time, and augments them."""

    name: str
    weight: float
    items: list[Item]
    augmentation: Augmentation
    _order: tuple[tuple[int, int], np.ndarray] | None = field(default=None, init=False)

    def draw(self, seed: int, number: int) -> Example:
        lap, place = divmod(number, len(self.items))
        if self._order is None or self._order[0] != (seed, lap):
            self._order = (seed, lap), self._rng(seed, 0, lap).permutation(len(self.items))
        example = self.items[self._order[1][place]].example()
        return augment(example, self.augmentation, self._rng(seed, 1, number))

    def _rng(self, *key: int) -> np.random.Generator:
        return np.random.default_rng([*key, *self.name.encode()])


@dataclass
class SyntheticSource:
    """Never gives the same image twice. The generator does its own augmentation."""

    weight: float
    generator: Generator
    scenes: bool
    misfit: Misfit | None = None

    def draw(self, seed: int, number: int) -> Example:
        for attempt in range(_TRIES):
            example = self.render((seed * _TRIES + attempt) * _STRETCH + number)
            reason = self.misfit and self.misfit(example.text)
            if not reason:
                return example
        raise InputError(
            f"None of {_TRIES} synthetic plates in a row fits the model: '{example.text}' "
            f"{reason}. Choose other regions, or change the model's options."
        )

    def render(self, index: int) -> Example:
        image, plates = self.generator.render(index)
        if self.scenes:
            return scene_example(image, plates)
        return plate_example(image, plates[0]).cropped()
