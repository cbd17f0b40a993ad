"""Drawing on RGB arrays in place. Positions are fractions of the array, so designs scale."""

from functools import cache
from random import Random

import cv2
import numpy as np
from PIL.ImageFont import FreeTypeFont

from lprbench.data.records import Box
from lprbench.data.synth.fonts import latin_fonts, matplotlib_font
from lprbench.data.synth.glyphs import ink_of, open_font

Colour = tuple[int, int, int]

WHITE, BLACK = (238, 238, 235), (22, 22, 25)
BLUE, NAVY, RED = (10, 70, 175), (20, 30, 95), (175, 25, 35)
YELLOW, GREEN = (240, 190, 25), (15, 95, 60)
_FANCY_FONTS = ("DejaVuSerif-Bold", "STIXGeneralBolIta", "DejaVuSans-Bold", "STIXGeneralBol")


def canvas(width: int, height: int, colour: Colour) -> np.ndarray:
    image = np.empty((height, width, 3), np.uint8)
    fill(image, colour)
    return image


def part(image: np.ndarray, box: Box) -> np.ndarray:
    """A view of at least one pixel. The box must start inside the image."""
    height, width = image.shape[:2]
    left, top = int(box[0] * width), int(box[1] * height)
    return image[
        top : max(top + 1, int(box[3] * height)), left : max(left + 1, int(box[2] * width))
    ]


def fill(image: np.ndarray, colour: Colour) -> None:
    cv2.rectangle(image, (0, 0), image.shape[1::-1], colour, cv2.FILLED)


def outline(image: np.ndarray, colour: Colour, inset: int, thickness: int) -> None:
    """A border with cut corners, which pass for round ones at a plate's size."""
    near, right, bottom = inset, image.shape[1] - 1 - inset, image.shape[0] - 1 - inset
    xs = near + 2, right - 2, right, right, right - 2, near + 2, near, near
    ys = near, near, near + 2, bottom - 2, bottom, bottom, bottom - 2, near + 2
    cv2.polylines(image, [np.array(list(zip(xs, ys, strict=True)))], True, colour, thickness)


def disc(image: np.ndarray, colour: Colour, thickness: int = cv2.FILLED) -> None:
    x, y = (image.shape[1] - 1) // 2, (image.shape[0] - 1) // 2
    cv2.ellipse(image, (x, y), (x, y), 0, 0, 360, colour, thickness)


def fitted(source: np.ndarray, image: np.ndarray) -> np.ndarray:
    return cv2.resize(source, image.shape[1::-1])


def stamp(image: np.ndarray, mask: np.ndarray, colour: Colour) -> None:
    """Paint through a mask that is stretched over the whole image."""
    cover = cv2.cvtColor(fitted(mask, image), cv2.COLOR_GRAY2RGB)
    paint = cv2.multiply(canvas(image.shape[1], image.shape[0], colour), cover, scale=1 / 255)
    cv2.add(cv2.multiply(image, cv2.bitwise_not(cover), scale=1 / 255), paint, dst=image)


def overlay(image: np.ndarray, picture: np.ndarray, opacity: float) -> None:
    cv2.addWeighted(image, 1 - opacity, fitted(picture, image), opacity, 0, dst=image)


def write(image: np.ndarray, words: str, colour: Colour, style: int = 0) -> None:
    """Centred print that is no part of the label. Styles 1 to 4 are wide or have serifs."""
    height, width = image.shape[:2]
    mask = _print_mask(words, style, 14 if height < 16 else 40)
    spare = max(0, width - round(1.2 * height * mask.shape[1] / mask.shape[0])) // 2
    stamp(image[:, spare : width - spare], mask, colour)


@cache
def _print_mask(words: str, style: int, size: int) -> np.ndarray:
    return ink_of(_print_font(style, size), words)


@cache
def _print_font(style: int, size: int) -> FreeTypeFont:
    return open_font(matplotlib_font(_FANCY_FONTS[style - 1]) if style else latin_fonts()[2], size)


def any_colour(rng: Random, darkest: int = 0, lightest: int = 255) -> Colour:
    span = lightest - darkest
    red, green, blue = (darkest + int(rng.random() * span) for _ in range(3))
    return red, green, blue


def mix(first: Colour, second: Colour, share: float) -> Colour:
    red, green, blue = (int(a + (b - a) * share) for a, b in zip(first, second, strict=True))
    return red, green, blue
