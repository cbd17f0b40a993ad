"""One thing to learn from: a plate for a reader, or a whole scene for a detector."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from lprbench.data.images import crop_plate
from lprbench.data.records import Box, Plate, Sample

# Kept around a plate, as a share of its shorter side, so that loose crops show real surroundings.
_CONTEXT = 0.6


@dataclass(frozen=True, slots=True)
class Example:
    image: np.ndarray
    text: str
    """Empty for a scene."""
    boxes: np.ndarray
    """(n, 4) in the image's pixels: a scene's plates, or a plate's characters where labelled."""
    window: Box | None = None
    """The labelled plate within `image`; None where it is the whole image."""

    def cropped(self) -> "Example":
        """Without the surroundings: the pixels that `lprbench run` would give a model."""
        if self.window is None:
            return self
        return _cut(self, self.window)


def scene_example(image: np.ndarray, plates: Sequence[Plate]) -> Example:
    return Example(image, "", _as_rows([plate.box for plate in plates if plate.box]))


def plate_example(image: np.ndarray, plate: Plate) -> Example:
    example = Example(image, plate.text or "", _as_rows(plate.character_boxes or ()), plate.box)
    if plate.box is None:
        return example
    height, width = crop_plate(image, plate).shape[:2]
    reach = _CONTEXT * min(height, width)
    x1, y1, x2, y2 = plate.box
    left, top = max(0, math.floor(x1 - reach)), max(0, math.floor(y1 - reach))
    # A copy, or the crop would keep its whole scene in memory.
    context = image[top : math.ceil(y2 + reach), left : math.ceil(x2 + reach)].copy()
    window = (x1 - left, y1 - top, x2 - left, y2 - top)
    return Example(context, example.text, example.boxes - (left, top, left, top), window)


def with_scaled_boxes(sample: Sample, across: float, down: float) -> Sample:
    """Each plate's box grows or shrinks around its centre."""

    def scaled(x1: float, y1: float, x2: float, y2: float) -> Box:
        x, y = (1 - across) * (x2 - x1) / 2, (1 - down) * (y2 - y1) / 2
        return x1 + x, y1 + y, x2 - x, y2 - y

    plates = [replace(each, box=each.box and scaled(*each.box)) for each in sample.plates]
    return replace(sample, plates=tuple(plates))


def _cut(example: Example, box: Box) -> Example:
    left, top = max(0, math.floor(box[0])), max(0, math.floor(box[1]))
    pixels = crop_plate(example.image, Plate(box=box))
    return Example(pixels, example.text, example.boxes - (left, top, left, top))


def _as_rows(boxes: Sequence[Box]) -> np.ndarray:
    return np.array(boxes, np.float64).reshape(-1, 4)
