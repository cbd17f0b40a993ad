"""One plate, cut out as a labeller or a detector would."""

import math
from random import Random

import numpy as np

from lprbench.data.records import Plate
from lprbench.data.synth import bodywork, camera, geometry
from lprbench.data.synth.lettering import FlatPlate
from lprbench.data.synth.spec import Framing

_DISTANCES = (350, 1500)
_LARGEST_SCALE = 0.85
# How far each side may lie outside the plate, in plate heights: sideways, then up and down.
_MARGINS = {
    "tight": ((-0.2, 0.2), (-0.1, 0.14)),
    "loose": ((-0.1, 0.8), (0.0, 0.65)),
    "tilted": ((-0.1, 0.5), (-0.1, 0.3)),
}


def draw_crop(rng: Random, plate: FlatPlate, framing: Framing) -> tuple[np.ndarray, Plate]:
    view, detail = geometry.viewpoint(rng, plate, framing == "tilted", rng.uniform(*_DISTANCES))
    smallest = camera.MIN_DETAIL / detail
    scale = rng.uniform(smallest, max(smallest, _LARGEST_SCALE))
    corners = geometry.outlines(view, plate) * scale
    left, top, right, bottom = _window(rng, corners, framing, min(plate.image.shape[0], 56) * scale)
    homography = geometry.placement(scale, -left, -top) @ view
    size = right - left, bottom - top

    height, width = plate.image.shape[:2]
    seen = geometry.project(np.linalg.inv(homography), [(0, 0, *size)])[0]
    x1, y1, x2, y2 = geometry.bounds(seen).tolist()
    x, y = max(0, math.ceil(-x1)), max(0, math.ceil(-y1))
    colour = bodywork.body_colour(rng)
    flat = bodywork.panel(rng, x + max(width, int(x2)) + 1, y + max(height, int(y2)) + 1, colour)
    bodywork.mount(rng, flat, plate.image, x, y)

    image = geometry.warp(flat, homography @ geometry.placement(1, -x, -y), size, scale)
    image = camera.photograph(rng, rng, image, detail * scale)
    return image, geometry.label(plate.text, corners - (left, top), boxed=False)


def _window(
    rng: Random, corners: np.ndarray, framing: Framing, unit: float
) -> tuple[int, int, int, int]:
    """The crop, which may cut the plate's rim but never a character."""
    sideways, upright = _MARGINS[framing]
    left, top, right, bottom = geometry.bounds(corners[0]).tolist()
    x1, y1, x2, y2 = geometry.bounds(corners[1:].reshape(-1, 2)).tolist()
    return (
        math.floor(min(x1 - 1, left - unit * rng.uniform(*sideways))),
        math.floor(min(y1 - 1, top - unit * rng.uniform(*upright))),
        math.ceil(max(x2 + 1, right + unit * rng.uniform(*sideways))),
        math.ceil(max(y2 + 1, bottom + unit * rng.uniform(*upright))),
    )
