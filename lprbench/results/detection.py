"""The figures for plate detectors."""

from collections.abc import Sequence

import numpy as np

from lprbench.device.pipeline.boxes import iou_matrix
from lprbench.results.schema import DetectionAccuracy, MatchRates


def score_boxes(
    truths: Sequence[np.ndarray], detections: Sequence[np.ndarray]
) -> DetectionAccuracy:
    """For each image: labelled x1, y1, x2, y2 rows, and detected ones with a score appended."""
    labelled = [np.reshape(boxes, (-1, 4)) for boxes in truths]
    unordered = (np.reshape(boxes, (-1, 5)) for boxes in detections)
    found = [boxes[np.argsort(-boxes[:, 4], kind="stable")] for boxes in unordered]
    overlaps = [
        iou_matrix(boxes[:, :4], labels) for boxes, labels in zip(found, labelled, strict=True)
    ]
    by_score = np.argsort(-np.concatenate(found)[:, 4], kind="stable")
    plates = sum(map(len, labelled))

    def rates(threshold: float) -> MatchRates:
        hits = np.concatenate([_match(overlap, threshold) for overlap in overlaps])
        return _rates(hits[by_score], plates)

    return DetectionAccuracy(n=plates, images=len(labelled), iou_50=rates(0.5), iou_70=rates(0.7))


def _match(overlap: np.ndarray, threshold: float) -> np.ndarray:
    """Surest first, each detection takes the free label that it overlaps most."""
    hits = np.zeros(len(overlap), bool)
    free = np.ones(overlap.shape[1], bool)
    for index in np.flatnonzero((overlap >= threshold).any(axis=1)):
        candidates = overlap[index] * free
        best = candidates.argmax()
        if candidates[best] >= threshold:
            hits[index], free[best] = True, False
    return hits


def _rates(hits: np.ndarray, plates: int) -> MatchRates:
    precisions = np.cumsum(hits) / np.arange(1, len(hits) + 1)
    best_from_here_on = np.maximum.accumulate(precisions[::-1])[::-1]
    return MatchRates(
        precision=hits.mean() if len(hits) else None,
        recall=hits.sum() / plates,
        f1=2 * hits.sum() / (len(hits) + plates),
        ap=best_from_here_on[hits].sum() / plates,
    )
