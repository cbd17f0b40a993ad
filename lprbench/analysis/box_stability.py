"""Paper K's Table 9 in numbers: how far boxes jitter and drift, and the CER at each level."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from statistics import fmean
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from lprbench.analysis.error_schema import LEVELS, Level, LevelFigures, Stability
from lprbench.data.jitter import Kind, jitter_and_drift, stretches
from lprbench.results.pipeline import FrameLabels, Sightings

LIMITS_PX: dict[Kind, tuple[float, float]] = {"jitter": (2, 5), "drift": (5, 15)}
"""Stable is below the first, and severe above the second."""


class _Frame(NamedTuple):
    truth: str
    sighting: int
    jitter: float
    drift: float
    height: float


def level_of(jitter: float, drift: float) -> Level:
    """The worse of the two decides."""
    if jitter > LIMITS_PX["jitter"][1] or drift > LIMITS_PX["drift"][1]:
        return "severe"
    is_stable = jitter < LIMITS_PX["jitter"][0] and drift < LIMITS_PX["drift"][0]
    return "stable" if is_stable else "moderate"


def box_stability(
    labels: FrameLabels,
    sightings: Sightings,
    matches: Sequence[int | None],
    form: Callable[[str], str],
) -> Stability:
    """Offsets are from the labelled boxes, so a plate's own motion counts for nothing."""
    found, true = _centres(sightings.boxes), _centres(labels.boxes)
    heights = [y2 - y1 for _, y1, _, y2 in labels.boxes]
    frames, unmeasured = [], 0
    for truth, run in _runs(labels, matches):
        if len(run) == 1:
            unmeasured += 1
            continue
        for stretch in stretches(run):
            plates, seen = map(list, zip(*stretch, strict=True))
            # Boxes have one decimal, and rounding errors must not decide a level at its limit.
            jitter, drift = (round(v, 6) for v in jitter_and_drift(found[seen] - true[plates]))
            frames += [_Frame(truth, at, jitter, drift, heights[plate]) for plate, at in stretch]
    by_level: dict[Level, list[_Frame]] = {level: [] for level in LEVELS}
    for frame in frames:
        by_level[level_of(frame.jitter, frame.drift)].append(frame)
    return Stability(
        **dict(_figures(frames, sightings, form)),
        levels={level: _figures(each, sightings, form) for level, each in by_level.items()},
        missed=sum(map(bool, labels.truths)) - len(frames) - unmeasured,
        unmeasured=unmeasured,
    )


def _centres(boxes: Sequence[Sequence[float]]) -> np.ndarray:
    return np.reshape(boxes, (-1, 2, 2)).mean(axis=1)


def _runs(
    labels: FrameLabels, matches: Sequence[int | None]
) -> Iterator[tuple[str, list[tuple[int, int]]]]:
    """A plate's text, with its labels and their sightings in frames that follow each other."""
    found = defaultdict(list)
    for plate, (frame, truth) in enumerate(zip(labels.frames, labels.truths, strict=True)):
        if truth and (sighting := matches[plate]) is not None:
            found[labels.sequences[frame], truth].append((plate, sighting))
    for (_, truth), pairs in found.items():
        for _, run in groupby(enumerate(pairs), lambda each: labels.frames[each[1][0]] - each[0]):
            yield truth, [pair for _, pair in run]


def _figures(
    frames: list[_Frame], sightings: Sightings, form: Callable[[str], str]
) -> LevelFigures:
    def cer(among: list[_Frame], texts: list[str]) -> float | None:
        edits = sum(Levenshtein.distance(form(f.truth), form(texts[f.sighting])) for f in among)
        return edits / sum(len(frame.truth) for frame in among) if among else None

    # A text that was kept from an earlier frame says nothing about this frame's box.
    fresh = [frame for frame in frames if sightings.read[frame.sighting]]
    return LevelFigures(
        frames=len(frames),
        jitter_px=fmean(frame.jitter for frame in frames) if frames else None,
        drift_px=fmean(frame.drift for frame in frames) if frames else None,
        height_px=fmean(frame.height for frame in frames) if frames else None,
        readings=len(fresh),
        cer=cer(fresh, sightings.raw_texts),
        cer_voted=cer(frames, sightings.texts),
    )
