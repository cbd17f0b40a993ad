"""The front or back of a car or van, drawn flat around its plate and at the plate's scale."""

from dataclasses import dataclass
from random import Random

import cv2
import numpy as np

from lprbench.data.records import Box
from lprbench.data.synth import bodywork, ornaments, paint, textures
from lprbench.data.synth.paint import BLACK, WHITE, Colour, mix, part

_BADGES = ("2.0 TDI", "Hybrid", "GT", "4x4", "Sport", "320 d", "V6", "Turbo", "1.6 16V", "LX")
_CHROME, _GLASS = (205, 208, 212), (25, 32, 38)
_AXLE = 0.86


@dataclass(frozen=True, slots=True)
class Vehicle:
    image: np.ndarray
    """RGBA, with a transparent edge."""
    plate_left: int
    plate_top: int


def draw_vehicle(rng: Random, plate: np.ndarray) -> Vehicle:
    width, van = rng.randint(660, 800), rng.random() < 0.2
    height = int(width * (rng.uniform(1, 1.15) if van else rng.uniform(0.74, 0.92)))
    colour, waist = bodywork.body_colour(rng), rng.uniform(0.32, 0.4)
    image = _paintwork(rng, width, height, colour)
    roof = rng.uniform(0.05, 0.1) if van else rng.uniform(0.15, 0.23)
    if van and rng.random() < 0.6:
        _advert(rng, part(image, (0.12, 0.08, 0.88, waist)), colour)
    else:
        _window(rng, image, roof, waist)
    front = rng.random() < 0.45
    _lamps(rng, image, waist + rng.uniform(0.05, 0.12), front)
    _trim(rng, image, waist, front)

    rows, columns = plate.shape[:2]
    left = (width - columns) // 2 + (rng.randint(-170, 170) if rng.random() < 0.1 else 0)
    top = int(rng.uniform((waist + 0.15) * height, (_AXLE - 0.03) * height - rows))
    around = image[top - rng.randint(8, 30) : top + rows + 16, left - 30 : left + columns + 30]
    recess = bodywork.panel(rng, around.shape[1], around.shape[0], colour)
    paint.overlay(around, recess, rng.random())
    bodywork.mount(rng, image, plate, left, top)

    paint.fill(part(image, (0, _AXLE, 1, 1)), (12, 12, 14))
    rgba = cv2.cvtColor(image, cv2.COLOR_RGB2RGBA)
    rgba[..., 3] = _silhouette(image, roof, waist)
    return Vehicle(rgba, left, top)


def _paintwork(rng: Random, width: int, height: int, colour: Colour) -> np.ndarray:
    """Drawn small and enlarged, which is quick and leaves it as smooth as paint."""
    small = paint.canvas(width // 4, height // 4, colour)
    shades = [mix(colour, rng.choice((BLACK, WHITE)), rng.random() * 0.5) for _ in range(14)]
    sides = [[mix(shade, BLACK, dark) for dark in (0.45, 0.05, 0, 0.05, 0.45)] for shade in shades]
    paint.overlay(small, np.array(sides, np.uint8), 0.9)
    reflection = textures.patch(rng, textures.clutter(), width // 6, height // 2)
    paint.overlay(small, reflection, rng.uniform(0.04, 0.25))
    return cv2.resize(small, (width, height))


def _polygon(image: np.ndarray, left_half: list[tuple[float, float]]) -> np.ndarray:
    points = left_half + [(1 - x, y) for x, y in reversed(left_half)]
    return (np.array(points) * image.shape[1::-1]).astype(np.int32)


def _silhouette(image: np.ndarray, roof: float, waist: float) -> np.ndarray:
    mask = np.zeros(image.shape[:2], np.uint8)
    shadow = [(0.04, _AXLE), (0.012, 0.95), (0.08, 0.985)]
    cv2.fillPoly(mask, [_polygon(image, shadow)], (190,))
    body = [(0.35, 0.012), (roof + 0.04, 0.025), (roof, 0.06), (0.07, waist - 0.05)]
    mirror = [(0.012, waist - 0.07), (0.012, waist - 0.02), (0.06, waist), (0.025, waist + 0.1)]
    wheel = [(0.02, 0.75), (0.045, _AXLE), (0.05, 0.96), (0.18, 0.96), (0.19, _AXLE + 0.02)]
    return cv2.fillPoly(mask, [_polygon(image, body + mirror + wheel)], (255,))


def _window(rng: Random, image: np.ndarray, roof: float, waist: float) -> None:
    corners = [
        (roof + 0.07, 0.065),
        (roof + 0.035, 0.1),
        (0.12, waist - 0.05),
        (0.17, waist - 0.02),
    ]
    tint = mix(_GLASS, (140, 165, 190), rng.random() ** 2)
    cv2.fillPoly(image, [_polygon(image, corners)], tint)
    cv2.polylines(image, [_polygon(image, corners)], True, BLACK, 6)
    pane = part(image, (roof + 0.05, 0.08, 0.95 - roof, waist - 0.04))
    paint.overlay(pane, textures.patch(rng, textures.clutter(), 160, 90), rng.uniform(0.05, 0.3))
    if rng.random() < 0.25:
        paint.write(part(pane, (0.1, 0.75, 0.9, 0.92)), rng.choice(ornaments.DEALERS), WHITE)


def _advert(rng: Random, image: np.ndarray, colour: Colour) -> None:
    ink = paint.any_colour(rng, 0, 140) if sum(colour) > 380 else WHITE
    for box in ((0, 0.1, 1, 0.42), (0.1, 0.6, 0.9, 0.8)):
        paint.write(part(image, box), rng.choice(ornaments.DEALERS), ink, rng.randrange(5))


def _lamps(rng: Random, image: np.ndarray, top: float, front: bool) -> None:
    box = 0.04, top, rng.uniform(0.14, 0.3), top + rng.uniform(0.06, 0.14)
    height, width = part(image, box).shape[:2]
    lamp = paint.canvas(width, height, _CHROME if front else (rng.randint(120, 250), 20, 25))
    paint.fill(part(lamp, (0, rng.uniform(0.5, 0.8), 1, 1)), rng.choice((_CHROME, (220, 130, 30))))
    paint.disc(part(lamp, (0.2, 0.1, 0.6, 0.8)), rng.choice((WHITE, (90, 80, 80), (255, 90, 70))))
    paint.overlay(
        lamp, textures.patch(rng, textures.clutter(), width, height), rng.uniform(0.1, 0.5)
    )
    mask = np.zeros((height, width), np.uint8)
    slant = int(height * rng.uniform(0, 0.6))
    shape = np.array(
        [(4, 0), (width - slant, slant), (width, height), (10, height), (0, height // 2)]
    )
    cv2.fillConvexPoly(mask, shape, (255,))
    cv2.polylines(lamp, [shape], True, BLACK, 3)
    for side in (image, image[:, ::-1]):
        np.copyto(part(side, box), lamp, where=mask[..., None] > 0)


def _trim(rng: Random, image: np.ndarray, waist: float, front: bool) -> None:
    seam = [(0.1, waist), (0.16, 0.64), (0.3, 0.66)]
    cv2.polylines(image, [_polygon(image, seam)], True, (40, 40, 42), 2)
    inset = rng.uniform(0.03, 0.3)
    _grille(rng, image, (inset, rng.uniform(0.72, 0.8), 1 - inset, _AXLE - 0.01))
    if front:
        _grille(rng, image, (0.3, waist + 0.08, 0.7, waist + rng.uniform(0.15, 0.3)))
    else:
        for left in rng.sample((0.14, 0.68), rng.randint(0, 2)):
            badge = part(image, (left, waist + 0.01, left + 0.18, waist + 0.045))
            paint.write(badge, rng.choice(_BADGES), _CHROME, rng.randrange(5))
    logo = part(image, (0.465, waist + 0.04, 0.535, waist + 0.11))
    paint.disc(logo, _CHROME, 4)
    paint.stamp(logo, rng.choice(textures.silhouettes()), _CHROME)


def _grille(rng: Random, image: np.ndarray, box: Box) -> None:
    grille, level, pitch = part(image, box), rng.randint(25, 190), rng.randint(9, 24)
    paint.fill(grille, (14, 14, 16))
    for slats in rng.sample((grille, grille.swapaxes(0, 1)), rng.randint(0, 2)):
        for offset in range(pitch // 3):
            slats[offset::pitch] = level
    paint.outline(grille, rng.choice((BLACK, _CHROME)), 1, 3)
