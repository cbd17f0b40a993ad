"""The part of a vehicle right around its plate: paint, grille, trim and the plate's holder."""

from random import Random

import cv2
import numpy as np

from lprbench.data.synth import ornaments, paint, textures
from lprbench.data.synth.paint import BLACK, WHITE, Colour, any_colour, mix


def body_colour(rng: Random) -> Colour:
    level = rng.choice((20, 35, 60, 110, 160, 200, 230))
    return mix((level, level, level), any_colour(rng, 0, 210), rng.choice((0.05, 0.1, 0.1, 0.8)))


def panel(rng: Random, width: int, height: int, colour: Colour) -> np.ndarray:
    """Paint with creases, perhaps slats, and reflections."""
    rows = [mix(colour, rng.choice((BLACK, BLACK, WHITE)), rng.random() ** 2) for _ in range(6)]
    column = cv2.resize(np.array(rows, np.uint8)[:, None], (1, height))
    for _ in range(rng.randint(0, 3)):
        top = rng.randrange(height)
        column[top : top + rng.randint(1, 12)] = rng.choice((10, 25, 60, 200))
    if rng.random() < 0.2:
        top, pitch = rng.randrange(height), rng.randint(5, 12)
        for offset in range(pitch // 2):
            column[top + offset : top + 60 : pitch] = 12
    image = cv2.repeat(column, 1, width)
    texture = textures.clutter() if rng.random() < 0.4 else textures.clouds()
    paint.overlay(image, textures.patch(rng, texture, width, height), rng.uniform(0.05, 0.35))
    return image


def mount(rng: Random, image: np.ndarray, plate: np.ndarray, left: int, top: int) -> None:
    """Fix the plate with its top left corner at a point inside the image."""
    right, bottom = left + plate.shape[1], top + plate.shape[0]
    if rng.random() < 0.65:
        rim, lip = rng.randint(1, 5), rng.choice((0, 0, 7, 9))
        colour = BLACK if rng.random() < 0.8 else (175, 178, 182)
        corner = right + rim - 1, bottom + rim + lip - 1
        cv2.rectangle(image, (left - rim, top - rim), corner, colour, cv2.FILLED)
        strip = image[bottom + 1 : bottom + lip, left + 8 : right - 8]
        if len(strip) > 3:
            ink = WHITE if colour == BLACK else BLACK
            paint.write(strip, rng.choice(ornaments.DEALERS), ink, rng.choice((0, 3)))
    image[top:bottom, left:right] = plate
