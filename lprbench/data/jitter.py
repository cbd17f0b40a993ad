"""What jitter and drift are, and copies of a dataset whose boxes have a known amount of either."""

import math
import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, TypeVar

import numpy as np

from lprbench.data.records import Box, Dataset, Plate
from lprbench.data.sequences import pipeline_sequences
from lprbench.errors import InputError

Kind = Literal["jitter", "drift"]
Item = TypeVar("Item")

# Paper K's levels change at 2 and 5 pixels of jitter, and at 5 and 15 of drift.
SWEEP: tuple[tuple[Kind, float], ...] = (
    ("jitter", 1.0),
    ("jitter", 2.0),
    ("jitter", 5.0),
    ("jitter", 8.0),
    ("drift", 5.0),
    ("drift", 10.0),
    ("drift", 15.0),
    ("drift", 20.0),
)
# Over a whole track, a slow drift would pass for jitter.
STRETCH_FRAMES = 5
SIZE_NOTE_START = "The median labelled box is"


def stretches(frames: Sequence[Item]) -> list[Sequence[Item]]:
    """Successive frames in fives. The last stretch also takes those that are left over."""
    starts = range(0, max(len(frames) - STRETCH_FRAMES + 1, 1), STRETCH_FRAMES)
    return [frames[a:b] for a, b in zip(starts, [*starts[1:], len(frames)], strict=True)]


def jitter_and_drift(offsets: np.ndarray) -> tuple[float, float]:
    """Of one stretch, from the x and y by which each box's centre misses its label's.

    Drift is the length of the mean offset, and jitter the root mean square distance from it.
    """
    return math.sqrt(offsets.var(axis=0).sum()), math.hypot(*offsets.mean(axis=0))


def can_be_jittered(dataset: Dataset) -> bool:
    """Every test plate that readers are scored on must have a box, and there must be one."""
    plates = _scored_plates(dataset)
    return bool(plates) and all(plate.box for plate in plates)


def jittered(dataset: Dataset, kind: Kind, pixels: float) -> Dataset:
    """The test split, in its order, with every box that has a text moved but not resized.

    All levels of one kind move a box the same way, so that a curve shows the distance alone.
    """
    if not can_be_jittered(dataset):
        raise InputError(
            f"{kind.capitalize()} cannot be added to {dataset.name}: its test plates need a text "
            "and a box each. Use whole scenes, not crops."
        )
    offsets: dict[tuple[str, int], np.ndarray] = {}
    for key, places in _series(dataset, kind).items():
        rng = random.Random(repr(key))
        moves = _jitter(places, rng) if kind == "jitter" else [_direction(rng)] * len(places)
        offsets.update(zip(places, pixels * np.array(moves), strict=True))
    samples = [
        replace(
            sample,
            plates=tuple(
                _moved(plate, offsets.get((sample.name, at)))
                for at, plate in enumerate(sample.plates)
            ),
        )
        for sample in dataset.split("test")
    ]
    name = f"{dataset.name} ({kind} {pixels:g} px)"
    return replace(dataset, name=name, samples=samples, notes=[*dataset.notes, box_note(dataset)])


def box_note(dataset: Dataset) -> str:
    """A pixel is more of a small plate, so whoever reads a sweep must know the plates' size."""
    return size_note([plate.box for plate in _scored_plates(dataset) if plate.box])


def size_note(boxes: Sequence[Box]) -> str:
    corners = np.array(boxes)
    width, height = np.median(corners[:, 2:] - corners[:, :2], axis=0)
    return f"{SIZE_NOTE_START} {width:.0f} x {height:.0f} px."


def _scored_plates(dataset: Dataset) -> list[Plate]:
    return [plate for sample in dataset.split("test") for plate in sample.plates if plate.text]


def _series(dataset: Dataset, kind: Kind) -> dict[object, list[tuple[str, int]]]:
    """Each plate's boxes through its track, as an image's name and a place among its plates."""
    series: dict[object, list[tuple[str, int]]] = defaultdict(list)
    for frames in pipeline_sequences(dataset):
        # One image cannot jitter, so still images stand in for each other's frames.
        pooled = len(frames) == 1 and kind == "jitter"
        for sample in frames:
            for at, plate in enumerate(sample.plates):
                if plate.text:
                    key = None if pooled else (frames[0].name, plate.text)
                    series[key].append((sample.name, at))
    return series


def _jitter(places: Sequence[object], rng: random.Random) -> list[np.ndarray]:
    """Normal offsets, made to have a jitter of exactly 1 and no drift in every stretch."""
    if len(places) == 1:
        return [_direction(rng)]
    moves: list[np.ndarray] = []
    for stretch in stretches(places):
        drawn = np.array([(rng.gauss(0, 1), rng.gauss(0, 1)) for _ in stretch])
        moves += list((drawn - drawn.mean(axis=0)) / jitter_and_drift(drawn)[0])
    return moves


def _direction(rng: random.Random) -> np.ndarray:
    angle = rng.uniform(0, math.tau)
    return np.array([math.cos(angle), math.sin(angle)])


def _moved(plate: Plate, offset: np.ndarray | None) -> Plate:
    if offset is None or plate.box is None:
        return plate
    (x1, y1, x2, y2), (across, down) = plate.box, offset.tolist()
    return replace(plate, box=(x1 + across, y1 + down, x2 + across, y2 + down))
