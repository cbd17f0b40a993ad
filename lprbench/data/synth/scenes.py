"""Whole pictures: vehicles on a street, standing still or driving through a sequence."""

import math
from dataclasses import dataclass
from random import Random

import cv2
import numpy as np

from lprbench.data.records import Plate
from lprbench.data.synth import camera, geometry
from lprbench.data.synth.lettering import FlatPlate
from lprbench.data.synth.vehicles import Vehicle, draw_vehicle

_DISTANCES = (1500, 4000)
_WIDEST_PLATE = 0.4
"""As a share of the picture's width, unless legibility needs more."""


@dataclass(frozen=True, slots=True)
class Subject:
    """A vehicle as the camera sees it, not yet given a size or a place."""

    plate: FlatPlate
    vehicle: Vehicle
    view: geometry.View

    @classmethod
    def around(cls, rng: Random, plate: FlatPlate, tilted: bool) -> "Subject":
        view = geometry.viewpoint(rng, plate, tilted, rng.uniform(*_DISTANCES))
        return cls(plate, draw_vehicle(rng, plate.image), view)


Pose = tuple[float, float, float]
"""A scale, and the x and y of the plate's centre."""


def choose_pose(rng: Random, subject: Subject, street: np.ndarray, nearness: float) -> Pose:
    """Somewhere that shows the whole plate. A nearness of 0 is as far as it can be read."""
    height, width = street.shape[:2]
    x1, y1, x2, y2 = geometry.bounds(geometry.outlines(subject.view.homography, subject.plate)[0])
    smallest = camera.MIN_DETAIL / subject.view.detail
    largest = max(smallest, _WIDEST_PLATE * min(width / (x2 - x1), height / (y2 - y1)))
    scale = smallest * (largest / smallest) ** nearness
    top, bottom = 1 - y1 * scale, height - 1 - y2 * scale
    x = rng.uniform(1 - x1 * scale, width - 1 - x2 * scale)
    return scale, x, top + (bottom - top) * rng.triangular(0.15, 1, 0.55 + 0.2 * nearness)


def compose(
    rng: Random, light: Random, street: np.ndarray, placed: list[tuple[Subject, Pose]]
) -> tuple[np.ndarray, tuple[Plate, ...]]:
    """Draw from far to near, leaving out any vehicle that would hide a plate."""
    image, detail = street.copy(), math.inf
    plates: list[Plate] = []
    for subject, pose in sorted(placed, key=lambda each: each[1][0]):
        homography = geometry.placement(*pose) @ subject.view.homography
        vehicle = subject.vehicle
        whole = homography @ geometry.placement(1, -vehicle.plate_left, -vehicle.plate_top)
        extent = geometry.bounds(geometry.project(whole, [(0, 0, *vehicle.image.shape[1::-1])])[0])
        left, top, right, bottom = extent.clip(0, image.shape[1::-1] * 2).astype(int).tolist()
        if any(
            x1 < right and left < x2 and y1 < bottom and top < y2
            for x1, y1, x2, y2 in (plate.box for plate in plates if plate.box)
        ):
            continue
        whole = geometry.placement(1, -left, -top) @ whole
        size = right - left, bottom - top
        _paste(image[top:bottom, left:right], geometry.warp(vehicle.image, whole, size, pose[0]))
        corners = geometry.outlines(homography, subject.plate)
        plates.append(geometry.label(subject.plate.text, corners, boxed=True))
        detail = min(detail, subject.view.detail * pose[0])
    return camera.photograph(rng, light, image, min(detail, 30)), tuple(plates)


def _paste(image: np.ndarray, rgba: np.ndarray) -> None:
    opacity = rgba[..., 3].astype(np.float32) / 255
    image[:] = cv2.blendLinear(cv2.cvtColor(rgba, cv2.COLOR_RGBA2RGB), image, opacity, 1 - opacity)
