"""The images of a job: files named in lists, where an empty line starts a new sequence."""

import os
from typing import Iterator, Optional

import cv2
import numpy as np

from .control.agent import IMAGES


def listed_images(listing: str) -> Iterator[Optional[np.ndarray]]:
    """Decoded one at a time, with None where a sequence starts."""
    with open(os.path.join(IMAGES, listing), encoding="ascii") as names:
        for name in map(str.strip, names):
            yield load_image(os.path.join(IMAGES, name)) if name else None


def load_image(path: str) -> np.ndarray:
    return decode_image(np.fromfile(path, np.uint8))


def decode_image(encoded: np.ndarray) -> np.ndarray:
    image = cv2.imdecode(encoded, cv2.IMREAD_COLOR)
    if image is None:
        raise ValueError("OpenCV cannot decode an image")
    return cv2.cvtColor(image, cv2.COLOR_BGR2RGB)
