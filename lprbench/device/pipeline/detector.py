"""One detector that was exported at one or more input shapes."""

from typing import Any, Dict, List, Optional, Sequence, Tuple

import cv2
import numpy as np

from ..parts import open_part
from .boxes import share_inside
from .stage import Stage

_SHRINK = 3
_GREY = (114, 114, 114)
# A box that lies this much within a large plate is a piece of it.
_PIECE_SHARE = 0.5


class Detector:
    """Gives rows of x1, y1, x2, y2, score.

    A detector boxes only pieces of a plate that is larger than those it learnt from. So a box
    wider than `max_plate_px` of the input leads to a second look, at a third of the scale.
    """

    def __init__(
        self,
        parts: Sequence[Dict[str, Any]],
        folder: str,
        threads: int,
        max_plate_px: Optional[int] = None,
    ) -> None:
        self._parts, self._folder, self._threads = parts, folder, threads
        self._max_plate_px = max_plate_px
        self._opened: Dict[int, Stage] = {}

    @property
    def stages(self) -> List[Stage]:
        """Those opened so far. A camera needs only one, and each costs memory."""
        return list(self._opened.values())

    def open_for(self, image: np.ndarray) -> Tuple[Stage, float]:
        """The shape that shows the image largest, of those the smallest, and its scale."""
        height, width = image.shape[:2]
        specs = (part["contract"]["input"] for part in self._parts)
        scale, _, best = max(
            (min(at["width"] / width, at["height"] / height), -at["width"] * at["height"], index)
            for index, at in enumerate(specs)
        )
        if best not in self._opened:
            self._opened[best] = open_part(self._parts[best], self._folder, self._threads)
        return self._opened[best], scale

    def __call__(self, image: np.ndarray) -> np.ndarray:
        stage, scale = self.open_for(image)
        boxes = stage(image)
        limit = (self._max_plate_px or np.inf) / scale
        if not (boxes[:, 2] - boxes[:, 0] > limit).any():
            return boxes
        distant = _from_afar(stage, image, scale)
        large = distant[distant[:, 2] - distant[:, 0] > limit]
        pieces = (share_inside(boxes, large) > _PIECE_SHARE).any(axis=1)
        return np.vstack([large, boxes[~pieces]])


def _from_afar(stage: Stage, image: np.ndarray, scale: float) -> np.ndarray:
    sides = np.array(image.shape[1::-1])
    width, height = np.ceil(sides * scale / _SHRINK).astype(int).tolist()
    small = cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA)
    across, down = (_SHRINK - 1) * width, (_SHRINK - 1) * height
    boxes = stage(cv2.copyMakeBorder(small, 0, down, 0, across, cv2.BORDER_CONSTANT, value=_GREY))
    boxes[:, :4] = np.minimum(boxes[:, :4] / ((width, height) * 2), 1) * np.tile(sides, 2)
    return boxes
