"""Pictures made once from fixed seeds, of which each image borrows a random piece."""

from functools import cache
from random import Random

import cv2
import numpy as np

from lprbench.data.synth.paint import any_colour, mix

_SIDE = 512
_LARGEST_PATCH = 448


def patch(rng: Random, texture: np.ndarray, width: int, height: int) -> np.ndarray:
    """A piece of the given size, or else the largest that still leaves a choice."""
    width, height = min(width, _LARGEST_PATCH), min(height, _LARGEST_PATCH)
    left, top = int(rng.random() * (_SIDE - width)), int(rng.random() * (_SIDE - height))
    return texture[top : top + height, left : left + width]


@cache
def grain() -> np.ndarray:
    """Sensor noise about 128, with a deviation of 32."""
    # Unlike numpy's Generator, RandomState gives the same numbers in every release.
    noise = np.random.RandomState(0)
    levels = noise.normal(128, 29, (_SIDE, _SIDE, 1)) + noise.normal(0, 13, (_SIDE, _SIDE, 3))
    return levels.clip(0, 255).astype(np.uint8)


@cache
def clouds() -> np.ndarray:
    """Smooth, nearly grey blotches about 128, for dirt, reflections and uneven light."""
    total = np.full((_SIDE, _SIDE, 3), 128, np.float32)
    for cells, weight in ((8, 1.0), (20, 0.6), (56, 0.3), (160, 0.15)):
        octave = grain()[-cells:, -cells:].astype(np.float32) - 128
        total += weight * cv2.resize(octave, (_SIDE, _SIDE), interpolation=cv2.INTER_CUBIC)
    return total.clip(0, 255).astype(np.uint8)


@cache
def clutter() -> np.ndarray:
    """Overlapping shapes of all sizes, whose edges have the statistics of a photograph."""
    rng = Random(0)
    image = clouds().copy()
    for _ in range(2500):
        x, y = rng.randrange(_SIDE), rng.randrange(_SIDE)
        reach = min(60, 3 / (rng.random() + 1e-3) ** 0.7)
        axes = int(reach * rng.uniform(0.2, 2)) + 1, int(reach * rng.uniform(0.2, 1.5)) + 1
        level = rng.randrange(256)
        colour = mix((level, level, level), any_colour(rng), rng.random() ** 2 * 0.8)
        if rng.random() < 0.5:
            cv2.rectangle(image, (x, y), (x + axes[0], y + axes[1]), colour, cv2.FILLED)
        else:
            cv2.ellipse(image, (x, y), axes, rng.randrange(180), 0, 360, colour, cv2.FILLED)
    return cv2.addWeighted(cv2.blur(image, (2, 2)), 0.8, clouds(), 0.5, -40)


@cache
def silhouettes() -> list[np.ndarray]:
    """Stars, shields and ragged outlines, which stand for coats of arms, maps and animals."""
    rng = Random(0)
    shapes = [np.array([(0, 0), (31, 0), (31, 20), (16, 31), (0, 20)])] * 16
    for number in range(48):
        count = rng.randrange(5, 10) * 2
        radii = [16 - 9 * (i % 2 if number < 10 else rng.random()) for i in range(count)]
        angles = np.arange(count) * 2 * np.pi / count
        shapes.append(16 + np.stack([np.sin(angles) * radii, -np.cos(angles) * radii], axis=1))
    return [
        cv2.fillPoly(np.zeros((32, 32), np.uint8), [shape.astype(np.int32)], (255,), cv2.LINE_AA)
        for shape in shapes
    ]
