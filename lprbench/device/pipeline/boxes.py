"""Decoders for outputs with one column a candidate box: plates, or the characters of one."""

import math
from typing import Any, Dict, List, Sequence, Tuple

import numpy as np

from .preprocess import Placement
from .sequences import Reading
from .text import normalise

# A plate draws about ten candidates. The limit bounds the time that a flood of them takes.
MAX_CANDIDATES = 1000
# Centres further apart across the text than this share of a character's height are in two rows.
_ROW_GAP = 0.55


def iou_matrix(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Intersection over union of every row of `a` with every row of `b` (x1, y1, x2, y2, ...)."""
    a, b = np.asarray(a, np.float64), np.asarray(b, np.float64)
    if not len(a) or not len(b):
        return np.zeros((len(a), len(b)))
    intersection = _intersections(a, b)
    union = _areas(a)[:, None] + _areas(b) - intersection
    return intersection / np.where(union > 0, union, 1)


def share_inside(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """How much of every box of `a`, which all have an area, lies within every box of `b`."""
    return _intersections(a, b) / _areas(a)[:, None]


def _intersections(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    sides = np.minimum(a[:, None, 2:4], b[:, 2:4]) - np.maximum(a[:, None, :2], b[:, :2])
    return np.maximum(sides[..., 0], 0) * np.maximum(sides[..., 1], 0)


def _areas(boxes: np.ndarray) -> np.ndarray:
    return np.maximum(boxes[:, 2:4] - boxes[:, :2], 0).prod(axis=1)


def pair_up(likeness: np.ndarray, least: float) -> List[Tuple[int, int]]:
    """Rows with columns, each at most once: the likest pair first, and none below `least`."""
    rows, columns = np.nonzero(likeness >= least)
    order = np.argsort(-likeness[rows, columns], kind="mergesort")
    pairs: Dict[int, int] = {}
    taken = set()
    for row, column in zip(rows[order].tolist(), columns[order].tolist()):
        if row not in pairs and column not in taken:
            pairs[row] = column
            taken.add(column)
    return list(pairs.items())


def crop_box(image: np.ndarray, box: Sequence[float]) -> np.ndarray:
    """A view of every pixel that the box touches. It is empty if the box lies outside."""
    x1, y1, x2, y2 = (max(0.0, value) for value in box)
    return image[math.floor(y1) : math.ceil(y2), math.floor(x1) : math.ceil(x2)]


def suppress(boxes: np.ndarray, scores: np.ndarray, iou_threshold: float) -> List[int]:
    """Greedy non-maximum suppression over all classes: the indices kept, best first."""
    order = np.argsort(-scores, kind="mergesort")[:MAX_CANDIDATES]
    overlapping = iou_matrix(boxes[order], boxes[order]) > iou_threshold
    suppressed = np.zeros(len(order), bool)
    kept = []
    for rank, index in enumerate(order.tolist()):
        if not suppressed[rank]:
            kept.append(index)
            suppressed |= overlapping[rank]
    return kept


def reading_order(boxes: np.ndarray) -> List[int]:
    """The indices of character boxes as they are read: top row first, each from the left."""
    if len(boxes) < 2:
        return list(range(len(boxes)))
    x, y = (boxes[:, 0] + boxes[:, 2]) / 2, (boxes[:, 1] + boxes[:, 3]) / 2
    level = y - _tilt(x, y) * x
    downwards = np.argsort(level, kind="mergesort")
    gaps = np.diff(level[downwards])
    split = int(gaps.argmax()) + 1
    two_rows = gaps.max() > _ROW_GAP * np.median(boxes[:, 3] - boxes[:, 1])
    rows = [downwards[:split], downwards[split:]] if two_rows else [downwards]
    return [index for row in rows for index in _along_row(row.tolist(), boxes, x, y)]


def _tilt(x: np.ndarray, y: np.ndarray) -> float:
    """The median slope from each character to the nearest one beside it, not above or below."""
    across, down = x - x[:, None], y - y[:, None]
    distance = np.where(np.abs(across) > np.abs(down), np.hypot(across, down), np.inf)
    own = np.flatnonzero(np.isfinite(distance).any(axis=1))
    nearest = distance[own].argmin(axis=1)
    return float(np.median(down[own, nearest] / across[own, nearest])) if len(own) else 0.0


def _along_row(row: List[int], boxes: np.ndarray, x: np.ndarray, y: np.ndarray) -> List[int]:
    row = sorted(row, key=x.__getitem__)
    # Some one-row plates stack two small characters, such as a Korean region: the upper is first.
    for place in range(len(row) - 1):
        first, second = row[place], row[place + 1]
        if x[second] < boxes[first, 2] and y[second] < boxes[first, 1]:
            row[place], row[place + 1] = second, first
    return row


class _BoxDecoder:
    def __init__(self, spec: Dict[str, Any]) -> None:
        self._score_threshold = spec["score_threshold"]
        self._iou_threshold = spec["iou_threshold"]
        self._takes_logits = spec["output"] == "logits"
        self._box_scale = np.array(spec["box_scale"])

    def _detect(
        self, output: np.ndarray, placement: Placement
    ) -> Tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Boxes in image pixels, with their scores and classes, best first."""
        scores = output[0, 4:].max(axis=0)
        if self._takes_logits:
            scores = 0.5 + 0.5 * np.tanh(scores / 2)  # a sigmoid that cannot overflow
        passing = np.flatnonzero(scores > self._score_threshold)
        columns, scores = output[0][:, passing].T.astype(np.float64), scores[passing]
        centres, halves = columns[:, :2] * self._box_scale, columns[:, 2:4] * self._box_scale / 2
        boxes = _in_image(np.hstack([centres - halves, centres + halves]), placement)
        # A box that lies wholly in the padding has no area left.
        visible = np.flatnonzero(_areas(boxes) > 0)
        kept = visible[suppress(boxes[visible], scores[visible], self._iou_threshold)]
        return boxes[kept], scores[kept], columns[kept, 4:].argmax(axis=1)


def _in_image(boxes: np.ndarray, placement: Placement) -> np.ndarray:
    origin = [placement.left, placement.top] * 2
    scale = [placement.scale_x, placement.scale_y] * 2
    limit = [placement.image_width, placement.image_height] * 2
    return np.clip((boxes - origin) / scale, 0, limit)


class PlateBoxDecoder(_BoxDecoder):
    """Rows of x1, y1, x2, y2, score. Every class counts as a plate."""

    def __call__(self, output: np.ndarray, placement: Placement) -> np.ndarray:
        boxes, scores, _ = self._detect(output, placement)
        return np.column_stack([boxes, scores])


class CharacterBoxDecoder(_BoxDecoder):
    """The confidence is the product of the kept boxes' scores."""

    def __init__(self, spec: Dict[str, Any]) -> None:
        super().__init__(spec)
        self._alphabet = list(spec["alphabet"])

    def __call__(self, output: np.ndarray, placement: Placement) -> Reading:
        if output.ndim != 3 or output.shape[1] != 4 + len(self._alphabet):
            raise ValueError(
                "the output has shape {}, but a box and the alphabet make {} rows: "
                "check the model's alphabet".format(output.shape, 4 + len(self._alphabet))
            )
        boxes, scores, classes = self._detect(output, placement)
        text = normalise("".join([self._alphabet[classes[i]] for i in reading_order(boxes)]))
        return Reading(text, float(scores.prod(dtype=np.float64)) if text else 0.0)
