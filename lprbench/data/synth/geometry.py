"""Viewing a flat plate from an angle. Coordinates are pixel edges: a pixel spans x to x + 1."""

import math
from random import Random
from typing import NamedTuple

import cv2
import numpy as np

from lprbench.data.records import Plate
from lprbench.data.synth.lettering import FlatPlate


class View(NamedTuple):
    homography: np.ndarray
    """Puts the plate's centre at the origin."""
    detail: float
    """The plate's smallest character in pixels, once foreshortened."""


def viewpoint(rng: Random, plate: FlatPlate, tilted: bool, distance: float) -> View:
    """`distance` to the camera is in the flat plate's pixels."""
    height, width = plate.image.shape[:2]
    if tilted:
        roll, yaw = rng.choice((-1, 1)) * rng.uniform(0.06, 0.36), rng.uniform(-0.8, 0.8)
        shear = rng.uniform(-0.15, 0.15) + roll * rng.uniform(0, 1)
    else:
        roll, yaw = rng.triangular(-0.06, 0.06), rng.triangular(-0.55, 0.55)
        shear = rng.triangular(-0.16, 0.16)
    squeeze, depth = math.cos(yaw), math.sin(yaw) / distance
    cos, sin = math.cos(roll), math.sin(roll)
    view = np.array(
        [
            [cos * squeeze, cos * shear - sin, 0],
            [sin * squeeze, sin * shear + cos, 0],
            [depth, 0, 1],
        ]
    )
    at_far_edge = squeeze / (1 + abs(depth) * width / 2)
    return View(view @ placement(1, -width / 2, -height / 2), plate.detail * at_far_edge)


def placement(scale: float, x: float, y: float) -> np.ndarray:
    return np.array([[scale, 0, x], [0, scale, y], [0, 0, 1]], float)


def project(homography: np.ndarray, boxes: list) -> np.ndarray:
    """The corners of each box, clockwise from the top left, with the shape (boxes, 4, 2)."""
    corners = np.array(boxes, float)[:, [0, 1, 2, 1, 2, 3, 0, 3]]
    return cv2.perspectiveTransform(corners.reshape(-1, 1, 2), homography).reshape(-1, 4, 2)


def outlines(homography: np.ndarray, plate: FlatPlate) -> np.ndarray:
    """The corners of the plate and then of each character."""
    return project(homography, [(0, 0, *plate.image.shape[1::-1]), *plate.boxes])


def bounds(corners: np.ndarray) -> np.ndarray:
    return np.concatenate([corners.min(axis=-2), corners.max(axis=-2)], axis=-1)


def label(text: str, corners: np.ndarray, boxed: bool) -> Plate:
    """From `outlines` in the final image. Rounding lets the label survive a CSV unchanged."""
    corners = corners.round(2)
    box, *characters = map(tuple, bounds(corners).tolist())
    quadrilateral = tuple(map(tuple, corners[0].tolist()))
    return Plate(text, box if boxed else None, quadrilateral, tuple(characters))


def warp(
    image: np.ndarray, homography: np.ndarray, size: tuple[int, int], scale: float
) -> np.ndarray:
    # Bilinear sampling skips pixels, and so breaks thin strokes, below about half size.
    while scale < 0.55:
        image = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        homography, scale = homography @ placement(2, 0, 0), scale * 2
    by_centres = _TO_CENTRES @ homography @ _TO_EDGES
    return cv2.warpPerspective(image, by_centres, size, borderMode=cv2.BORDER_REPLICATE)


_TO_CENTRES, _TO_EDGES = placement(1, -0.5, -0.5), placement(1, 0.5, 0.5)
