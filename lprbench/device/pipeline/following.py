"""Finds a detected plate again in later frames, by its looks, at a hundredth of the cost."""

from typing import List, Sequence, Tuple

import cv2
import numpy as np

# The plate is compared at this size in cells, whatever its size in the frame.
_SIZE = np.array([40, 12])
# The cells of bodywork that are compared too, and how many cells further it is looked for.
_SURROUND = np.array([4, 4])
_REACH = np.array([16, 16])
_MIN_CORRELATION = 0.6


class Follower:
    def __init__(self, frame: np.ndarray, box: Sequence[float]) -> None:
        self._velocity = np.zeros(2)
        self.place(frame, box)

    @property
    def box(self) -> List[float]:
        return np.hstack([self._centre - self._size / 2, self._centre + self._size / 2]).tolist()

    def place(self, frame: np.ndarray, box: Sequence[float]) -> None:
        """The looks come only from detections, so small errors do not add up between them."""
        start, end = np.array(box[:2]), np.array(box[2:4])
        self._centre, self._size = (start + end) / 2, end - start
        self._looks = self._view(frame, self._centre, _SURROUND)

    def follow(self, frame: np.ndarray) -> bool:
        """Move the box to the plate. False, and the box stays, if nothing near looks like it."""
        expected = self._centre + self._velocity
        area = self._view(frame, expected, _SURROUND + _REACH)
        likeness = cv2.matchTemplate(area, self._looks, cv2.TM_CCOEFF_NORMED)
        _, best, _, (x, y) = cv2.minMaxLoc(likeness)
        peak = np.array([_peak(likeness[y], x), _peak(likeness[:, x], y)])
        centre = expected + (peak - _REACH) * self._size / _SIZE
        inside = (centre >= 0).all() and (centre < frame.shape[1::-1]).all()
        if best < _MIN_CORRELATION or not inside:
            return False
        self._velocity, self._centre = centre - self._centre, centre
        return True

    def _view(self, frame: np.ndarray, centre: np.ndarray, border: np.ndarray) -> np.ndarray:
        """Grey cells around `centre`. Each is the mean of four samples, against aliasing."""
        cells: Tuple[int, int] = tuple((_SIZE + 2 * border).tolist())
        step = self._size / _SIZE / 2
        origin = centre - step * (np.array(cells) - 0.5) - 0.5
        samples = cv2.warpAffine(
            frame,
            np.array([[step[0], 0, origin[0]], [0, step[1], origin[1]]]),
            (2 * cells[0], 2 * cells[1]),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )
        grey = cv2.cvtColor(samples, cv2.COLOR_RGB2GRAY)
        return cv2.resize(grey, cells, interpolation=cv2.INTER_AREA)


def _peak(values: np.ndarray, index: int) -> float:
    """Where a parabola through the highest value and its neighbours has its top."""
    if not 0 < index < len(values) - 1:
        return index
    before, top, after = values[index - 1 : index + 2].tolist()
    bend = before - 2 * top + after
    return index + (before - after) / (2 * bend) if bend < 0 else index
