"""Labelling the points of a chart so that no label hides another, a point or a line."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes

# Lengths are in typographic points.
_MARKER_RADIUS = 4
_PADDING = 1.2
_GAPS = np.array([4, 8, 13, 19, 26, 34, 44, 56, 70, 90, 115, 145])
_ANGLES = np.linspace(0, 2 * np.pi, 24, endpoint=False) + np.pi / 2
_LINE_SAMPLES = 40


@dataclass(frozen=True)
class Label:
    text: str
    point: tuple[float, float]
    colour: str


def place_labels(axes: Axes, labels: Sequence[Label], font_size: float) -> None:
    """Give each label in turn the nearest free place. The axes' size and limits must be final."""
    pixels_per_point = axes.figure.dpi / 72

    def in_points(data: object) -> np.ndarray:
        return axes.transData.transform(np.asarray(data)) / pixels_per_point

    frame = axes.bbox.get_points() / pixels_per_point
    anchors = in_points([label.point for label in labels])
    taken = [(anchor, np.full(2, _MARKER_RADIUS)) for anchor in anchors]
    curves = [in_points(line.get_xydata()) for line in axes.lines if line.get_linestyle() != "None"]
    strokes = (_along(curve[:-1], curve[1:]).reshape(-1, 2) for curve in curves)
    ink = np.concatenate([np.empty((0, 2)), *strokes])

    for label, anchor in zip(labels, anchors, strict=True):
        text = axes.annotate(
            label.text,
            label.point,
            xytext=(0, 0),
            textcoords="offset points",
            ha="center",
            va="center",
            color=label.colour,
            fontsize=font_size,
        )
        half = np.array(text.get_window_extent().size) / pixels_per_point / 2 + _PADDING
        gaps, centres = _candidates(anchor, half)
        edges = np.clip(anchor, centres - half, centres + half)
        leaders = _along(np.broadcast_to(anchor, edges.shape), edges)
        others, other_halves = map(np.array, zip(*taken, strict=True))
        written = slice(len(anchors), None)
        outside = ((centres - half < frame[0]) | (centres + half > frame[1])).any(axis=1)
        # A label that lies as near to another point as to its own needs a line to its own.
        misleading = _nearer_to_another(anchor, anchors, centres, half)
        cost = (
            gaps
            + 12 * misleading * (gaps == _GAPS[0])
            + 1e4 * (outside | _within(centres, others, other_halves + half))
            + 60 * _within(centres, ink, half)
            + 60 * _within(leaders, others[written], other_halves[written]).any(axis=1)
        )
        best = cost.argmin()
        text.xyann = tuple(centres[best] - anchor)
        taken.append((centres[best], half))
        if gaps[best] > _GAPS[0] or misleading[best]:
            ends = axes.transData.inverted().transform(leaders[best, [0, -1]] * pixels_per_point)
            axes.plot(*ends.T, color=label.colour, linewidth=0.5, alpha=0.6, zorder=1)
            ink = np.concatenate([ink, leaders[best]])


def _candidates(anchor: np.ndarray, half: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Centres for a box on rings around the anchor, each with the gap that it leaves."""
    directions = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], axis=1)
    touching = directions / np.abs(directions).max(axis=1, keepdims=True)
    offsets = touching * (half + _GAPS[:, None, None] + 0.5)
    return np.repeat(_GAPS, len(_ANGLES)), anchor + offsets.reshape(-1, 2)


def _nearer_to_another(
    anchor: np.ndarray, anchors: np.ndarray, centres: np.ndarray, half: np.ndarray
) -> np.ndarray:
    def distances(points: np.ndarray) -> np.ndarray:
        return np.linalg.norm(np.maximum(np.abs(centres[:, None] - points) - half, 0), axis=-1)

    others = anchors[(anchors != anchor).any(axis=1)]
    return (distances(others) < distances(anchor[None]) + _MARKER_RADIUS).any(axis=1)


def _along(starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Points along each segment."""
    return np.linspace(starts, ends, _LINE_SAMPLES, axis=1)


def _within(points: np.ndarray, centres: np.ndarray, halves: np.ndarray) -> np.ndarray:
    """Whether each point lies in any of the boxes."""
    across = np.abs(points[..., 0, None] - centres[:, 0]) < halves[..., 0]
    upright = np.abs(points[..., 1, None] - centres[:, 1]) < halves[..., 1]
    return (across & upright).any(axis=-1)
