"""The records that every dataset layout is read into."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

Split = Literal["train", "val", "test"]
Box = tuple[float, float, float, float]
"""x1, y1, x2, y2 in pixels."""
Point = tuple[float, float]


@dataclass(frozen=True, slots=True)
class Plate:
    text: str | None = None
    """Normalised by `device.pipeline.text.normalise`; None where only the box is labelled."""
    box: Box | None = None
    """None where the image is already a crop of the plate."""
    corners: tuple[Point, ...] | None = None
    """Top left, top right, bottom right, bottom left."""
    character_boxes: tuple[Box, ...] | None = None
    """One for each character of `text`, in the image's pixels."""


@dataclass(frozen=True, slots=True)
class Sample:
    name: str
    """Unique in its dataset and free of private paths: the path below the dataset's folder."""
    source: str | Callable[[], np.ndarray]
    """An image file, or a function that gives RGB pixels. Read it with `images.read_image`."""
    plates: tuple[Plate, ...]
    split: Split = "test"
    """A set without splits is all test plates."""
    track: str | None = None
    """Shared by the frames of one vehicle or video."""


@dataclass(frozen=True, slots=True)
class Skipped:
    """A sample that could not be used. The reason names no private path."""

    name: str
    reason: str


@dataclass
class Dataset:
    name: str
    layout: str
    samples: list[Sample]
    skipped: list[Skipped] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What a reader of the figures must know, such as how a missing split was made."""
    has_splits: bool = True
    """False where the source names none, and all samples count as test plates by default."""
    tests_on_validation: bool = False
    """True where the source has no test split, and its validation split stands in."""
    clip_texts: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """For each track that is a clip without boxes, its plates. Its frames have no `plates`."""

    def split(self, split: Split) -> list[Sample]:
        return [sample for sample in self.samples if sample.split == split]


def fingerprint(samples: Iterable[Sample]) -> str:
    """Identifies labelled images by file name and labels, wherever their folder is kept."""
    lines = sorted(
        repr((sample.name.rpartition("/")[2], [(p.text, p.box) for p in sample.plates]))
        for sample in samples
    )
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()
