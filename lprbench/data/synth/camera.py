"""Light, lens, sensor and compression. Each is bounded, so that the label stays readable."""

import math
from random import Random

import cv2
import numpy as np

from lprbench.data.synth import paint, textures

MIN_DETAIL = 9
"""No character is drawn smaller than this many pixels."""

_LUMA = np.array([[0.3, 0.59, 0.11]] * 3)
_IDENTITY = np.eye(3)
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


def photograph(rng: Random, light: Random, image: np.ndarray, detail: float) -> np.ndarray:
    """`detail` is the size in pixels of the smallest character that must survive.

    `light` decides what stays the same through a sequence, and `rng` what changes each frame.
    """
    if light.random() < 0.25:
        _cast_shadow(light, image)
    # Blur, noise and compression share one allowance: all at their worst, nothing is legible.
    blur = rng.random()
    if detail > 13 and light.random() < 0.2:
        image, blur = _bloom(light, image), 0.7 * blur
    image = _blur(rng, image, blur * detail)
    image, contrast = _expose(light, image)
    noise = contrast * rng.random() ** 2 * (1.2 - blur) * min(14, 0.6 * detail) / 32
    grain = paint.fitted(textures.patch(rng, textures.grain(), *image.shape[1::-1]), image)
    cv2.addWeighted(image, 1, grain, noise, -128 * noise, dst=image)
    if rng.random() < 0.3:
        lowest = min(85, max(25, round(75 - 2 * detail + 35 * (1 - contrast))))
        _, encoded = cv2.imencode(
            ".jpg", image, (cv2.IMWRITE_JPEG_QUALITY, rng.randint(lowest, 90))
        )
        image = cv2.imdecode(encoded, cv2.IMREAD_COLOR)  # type: ignore[assignment]
    return image


def _cast_shadow(rng: Random, image: np.ndarray) -> None:
    """The edge of a boot lid's shadow, or light that falls off across the picture."""
    height, width = image.shape[:2]
    darkest = int(255 * rng.uniform(0.45, 0.8))
    if rng.random() < 0.5:
        light = np.full_like(image, 255)
        left, right = (int(height * rng.uniform(0.1, 0.7)) for _ in range(2))
        cv2.fillConvexPoly(
            light, np.array([(0, 0), (width, 0), (width, right), (0, left)]), (darkest,) * 3
        )
    else:
        levels = [[(rng.randint(darkest, 255),) * 3 for _ in range(3)] for _ in range(2)]
        light = paint.fitted(np.array(levels, np.uint8), image)
    cv2.multiply(image, light, dst=image, scale=1 / 255)


def _bloom(rng: Random, image: np.ndarray) -> np.ndarray:
    """Glare spreads into the dark parts, so that dark strokes thin and bright ones swell."""
    share = rng.uniform(0.25, 0.55)
    return cv2.addWeighted(image, 1 - share, cv2.dilate(image, _CROSS), share, 0)


def _blur(rng: Random, image: np.ndarray, strength: float) -> np.ndarray:
    if rng.random() < 0.15:
        length = 2 * int(0.09 * strength) + 1
        return cv2.blur(image, (length, 1) if rng.random() < 0.7 else (1, length))
    sigma = 0.08 * strength
    if sigma < 0.2:
        # Phones and dashcams sharpen, which leaves a halo around each stroke.
        amount = rng.random()
        return cv2.addWeighted(image, 1 + amount, cv2.blur(image, (3, 3)), -amount, 0)
    if sigma < 0.4:
        return image
    kernel = cv2.getGaussianKernel(2 * math.ceil(1.6 * sigma) + 1, sigma, cv2.CV_32F)
    return cv2.sepFilter2D(image, -1, kernel, kernel)


def _expose(rng: Random, image: np.ndarray) -> tuple[np.ndarray, float]:
    """Exposure, haze, saturation and white balance as one matrix, and the contrast it leaves."""
    contrast = rng.uniform(0.7, 1.2) if rng.random() < 0.7 else rng.uniform(0.28, 0.7)
    haze = rng.random() ** 2 * max(20, 235 * (1 - contrast)) - 8 * contrast
    saturation = rng.uniform(0.5, 1.15) if rng.random() < 0.9 else 0
    cast = 0.3 if rng.random() < 0.15 else 0.06
    balance = np.array([[1 + rng.uniform(-cast, cast)] for _ in range(3)])
    matrix = np.empty((3, 4))
    matrix[:, :3] = contrast * (_LUMA + saturation * (_IDENTITY - _LUMA))
    matrix[:, 3] = haze
    return cv2.transform(image, matrix * balance), min(1, contrast)
