"""What plates carry besides their characters, and what a reader must learn to pass over."""

from random import Random

import cv2
import numpy as np

from lprbench.data.synth import paint, textures
from lprbench.data.synth.paint import BLACK, WHITE, YELLOW, Colour, any_colour, mix, part

DEALERS = (
    "www.autohaus-nord.example",
    "AUTO CENTRUM 0800 123 456",
    "Garage du Pont - 04 50 12 34",
    "CITY MOTORS",
    "Sales & Service since 1974",
    "AUTOSALON VEST",
    "Car Rental 24",
    "TRUCK & VAN CENTRE",
)
_STICKERS = ("JAN", "MAY", "SEP", "DEC", "OCT", "03", "09", "11", "12", "17", "24", "8", "6")


def emblem(rng: Random, image: np.ndarray, ink: Colour) -> None:
    """Seals one above the other, a coat of arms, or a silhouette."""
    kind = rng.random()
    if kind < 0.4:
        for box in ((0.12, 0.04, 0.88, 0.44), (0, 0.48, 1, 1)):
            seal = part(image, box)
            paint.disc(seal, any_colour(rng, 90, 230))
            paint.disc(part(seal, (0.3, 0.3, 0.8, 0.8)), any_colour(rng, 20, 200))
            if rng.random() < 0.5:
                paint.disc(seal, (110, 110, 110), 1)
        return
    margin = rng.uniform(0.08, 0.3)
    arms = part(image, (0, margin, 1, 1 - margin))
    colour = ink if kind > 0.85 else any_colour(rng, 20, 210)
    paint.stamp(arms, rng.choice(textures.silhouettes()), colour)
    paint.overlay(
        part(arms, (0.2, 0.2, 0.8, 0.7)), textures.patch(rng, textures.grain(), 3, 4), 0.5
    )


def country_band(rng: Random, image: np.ndarray, code: str, colour: Colour) -> None:
    paint.fill(image, mix(colour, any_colour(rng), 0.15))
    paint.disc(part(image, (0.2, 0.14, 0.85, 0.46)), mix(colour, YELLOW, rng.uniform(0.3, 0.8)), 1)
    paint.write(part(image, (0.12, 0.6, 0.92, 0.88)), code, BLACK if colour == YELLOW else WHITE)


def district_band(rng: Random, image: np.ndarray, colour: Colour) -> None:
    """The right-hand band of French, Italian and Portuguese plates: a logo over a number."""
    paint.fill(image, mix(colour, any_colour(rng), 0.15))
    logo = part(image, (0.12, 0.08, 0.9, 0.48))
    if rng.random() < 0.7:
        paint.fill(logo, any_colour(rng, 170))
    paint.stamp(logo, rng.choice(textures.silhouettes()), any_colour(rng))
    number = part(image, (0.1, 0.56, 0.92, 0.92))
    paint.write(number, f"{rng.randrange(1, 96):02}", BLACK if colour == YELLOW else WHITE)


def figure(rng: Random, image: np.ndarray, paper: Colour) -> None:
    """The mascot, landmark or round seal of an American plate."""
    colour = mix(paper, any_colour(rng, 0, 200), rng.uniform(0.5, 1))
    if rng.random() < 0.35:
        image = part(image, (0, 0.18, 1, 0.82))
        paint.disc(image, colour, rng.choice((1, 2, 3, cv2.FILLED)))
    else:
        paint.stamp(image, rng.choice(textures.silhouettes()[16:]), colour)
    for _ in range(2):
        left, top = rng.uniform(0.1, 0.4), rng.uniform(0.05, 0.5)
        piece = part(image, (left, top, left + 0.5, top + 0.45))
        paint.stamp(piece, rng.choice(textures.silhouettes()), any_colour(rng))


def sticker(rng: Random, image: np.ndarray) -> None:
    dark = rng.random() < 0.4
    paint.fill(image, any_colour(rng, 0, 170) if dark else any_colour(rng, 120, 255))
    paint.write(part(image, (0.1, 0.2, 0.9, 0.85)), rng.choice(_STICKERS), WHITE if dark else BLACK)


def screws(rng: Random, image: np.ndarray, inset: float, heights: tuple[float, ...]) -> None:
    height, width = image.shape[:2]
    level, radius = rng.randrange(20, 200), rng.choice((1, 2, 2, 3))
    for y in heights:
        for x in (inset, 1 - inset):
            cv2.circle(image, (int(x * width), int(y * height)), radius, (level,) * 3, cv2.FILLED)


def landscape(rng: Random, image: np.ndarray, paper: Colour) -> None:
    """A sky, a skyline or a faint picture, always near enough to `paper` to read ink on."""
    height, width = image.shape[:2]
    if rng.random() < 0.7:
        bands = [
            mix(paper, any_colour(rng, 40), rng.random() * most) for most in (0.9, 0.2, 0.3, 0.8)
        ]
        image[:] = paint.fitted(np.array(bands, np.uint8)[:, None], image)
    if rng.random() < 0.45:
        edge, level = rng.choice(((0, 0.22), (height, 0.75), (height, 0.5)))
        ridge = [
            (width * i // 12, int(height * (level + rng.uniform(-0.1, 0.1)))) for i in range(13)
        ]
        colour = mix(paper, any_colour(rng, 30), rng.uniform(0.2, 0.5))
        cv2.fillPoly(image, [np.array([(0, edge), *ridge, (width, edge)])], colour)
    if rng.random() < 0.3:
        left = rng.uniform(0, 0.6)
        colour = mix(paper, any_colour(rng, 30), rng.uniform(0.25, 0.55))
        shape = part(image, (left, 0.15, left + 0.38, 0.9))
        paint.stamp(shape, rng.choice(textures.silhouettes()), colour)
    if rng.random() < 0.3:
        picture = textures.patch(rng, textures.clutter(), width, height)
        paint.overlay(image, picture, rng.uniform(0.08, 0.25))
