"""From an RGB image to a network's input. Training and inference both go through here."""

import math
from typing import Any, Dict, NamedTuple, Tuple

import cv2
import numpy as np

_INTERPOLATIONS = {
    "linear": cv2.INTER_LINEAR,
    "cubic": cv2.INTER_CUBIC,
    "area": cv2.INTER_AREA,
    "nearest": cv2.INTER_NEAREST,
}
_CONVERSIONS = {"gray": cv2.COLOR_RGB2GRAY, "bgr": cv2.COLOR_RGB2BGR}
# Added to an image's deviation, so that the noise of a flat image is not blown up.
_NOISE_LEVELS = 4


class Placement(NamedTuple):
    """Where an image lies in the input: input x = image x * scale_x + left."""

    scale_x: float
    scale_y: float
    left: int
    top: int
    image_width: int
    image_height: int


class Preprocessor:
    def __init__(self, spec: Dict[str, Any]) -> None:
        self._height, self._width = spec["height"], spec["width"]
        self._resize = spec["resize"]
        self._interpolation = _INTERPOLATIONS[spec["interpolation"]]
        self._conversion = _CONVERSIONS.get(spec["color"])
        self._standardises = spec["standardise"]
        self._channels_first = spec["layout"] == "nchw"
        self._dtype = np.dtype(spec["dtype"])
        channels = 1 if spec["color"] == "gray" else 3
        raw = self._dtype == np.uint8
        mean = np.broadcast_to(0.0 if raw else spec["mean"], (channels,))
        std = np.broadcast_to(1.0 if raw else spec["std"], (channels,))
        # One table look-up a pixel converts and normalises at once.
        levels = (np.arange(256).reshape(256, 1, 1) - mean) / std
        self._levels = np.ascontiguousarray(levels[:, 0].T, self._dtype)
        self._padding = ((spec["pad_value"] - mean) / std).astype(self._dtype)

    def __call__(self, image: np.ndarray) -> Tuple[np.ndarray, Placement]:
        """A batch of one, and where the image lies in it."""
        image_height, image_width = image.shape[:2]
        width, height, left, top = self._fit(image_width, image_height)
        if self._conversion is not None:
            image = cv2.cvtColor(image, self._conversion)
        resized = cv2.resize(image, (width, height), interpolation=self._interpolation)
        shape = (len(self._padding), self._height, self._width)
        batch = np.empty(shape if self._channels_first else shape[1:] + shape[:1], self._dtype)
        # Plane by plane, straight into place: transposing a frame of floats costs more.
        planes = batch if self._channels_first else batch.transpose(2, 0, 1)
        if (width, height) != (self._width, self._height):
            planes[:] = self._padding[:, None, None]
        inside = planes[:, top : top + height, left : left + width]
        if self._standardises:
            inside[:] = _standardise(resized).reshape(height, width, -1).transpose(2, 0, 1)
        else:
            for target, plane, levels in zip(inside, cv2.split(resized), self._levels):
                target[:] = cv2.LUT(plane, levels)
        placement = Placement(
            width / image_width, height / image_height, left, top, image_width, image_height
        )
        return batch[None], placement

    def _fit(self, image_width: int, image_height: int) -> Tuple[int, int, int, int]:
        if self._resize == "stretch":
            return self._width, self._height, 0, 0
        if self._resize == "pad":
            width = math.ceil(image_width * self._height / image_height)
            return min(width, self._width), self._height, 0, 0
        scale = min(self._width / image_width, self._height / image_height)
        width, height = max(1, round(image_width * scale)), max(1, round(image_height * scale))
        return width, height, (self._width - width) // 2, (self._height - height) // 2


def _standardise(image: np.ndarray) -> np.ndarray:
    mean, deviation = (each.item() for each in cv2.meanStdDev(image.reshape(-1, 1)))
    return (image.astype(np.float32) - mean) / (deviation + _NOISE_LEVELS)
