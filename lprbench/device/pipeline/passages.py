"""From a sequence's rows to its plates, each once, however often its track broke."""

from typing import Any, Dict, Iterable, List, NamedTuple, Tuple
from weakref import WeakSet

import numpy as np

from .boxes import iou_matrix
from .sequences import Reading
from .temporal_vote import TrackVote, likeness
from .text import fold

# Two tracks this sure of different texts of one length are two vehicles, as in a fleet.
# Readers trained with smoothed labels, as the shipped ones are, give a clear plate about 0.7.
_DISTINCT_CONFIDENCE = 0.6


class Passage(NamedTuple):
    """A plate's time in view. `box` is from `frame`, where it was read most surely."""

    text: str
    confidence: float
    box: Tuple[float, float, float, float]
    frame: int
    first_frame: int
    last_frame: int


class _Gathered:
    def __init__(self, frame: int) -> None:
        self.vote, self.readings = TrackVote(), 0
        self.first_frame = self.last_frame = frame
        self.surest: Tuple[float, int, Any] = (-1.0, frame, None)
        # Those read elsewhere in one frame. Weak, or a parked car would keep every passing one.
        self.beside: "WeakSet[_Gathered]" = WeakSet()

    def add(self, frame: int, row: Dict[str, Any]) -> None:
        self.vote.add(Reading(row["raw_text"], row["raw_confidence"]))
        self.readings += row["read"]
        self.last_frame = frame
        if row["raw_confidence"] > self.surest[0]:
            self.surest = (row["raw_confidence"], frame, tuple(row["box"]))

    def absorb(self, other: "_Gathered") -> None:
        self.vote.absorb(other.vote)
        self.readings += other.readings
        self.first_frame = min(self.first_frame, other.first_frame)
        self.last_frame = max(self.last_frame, other.last_frame)
        self.surest = max(self.surest, other.surest)
        for each in list(other.beside):
            self.beside.add(each)
            each.beside.add(self)


class PassageLog:
    """Holds only the tracks of the last `join_frames` frames, so memory stays flat."""

    def __init__(self, settings: Dict[str, Any]) -> None:
        self._settings = settings
        self._open: Dict[int, _Gathered] = {}
        self._frames = 0

    def add(self, rows: Iterable[Dict[str, Any]]) -> List[Passage]:
        """Take the next frame's rows, and give the passages that are over."""
        frame = self._frames
        self._frames += 1
        read = [row for row in rows if row["raw_text"]]
        tracks = [self._open.setdefault(row["track"], _Gathered(frame)) for row in read]
        for track, row in zip(tracks, read):
            track.add(frame, row)
        if len(read) > 1:
            boxes = np.array([row["box"] for row in read])
            for first, second in np.argwhere(iou_matrix(boxes, boxes) == 0).tolist():
                tracks[first].beside.add(tracks[second])
        return self._close(before=frame - self._settings["join_frames"])

    def finish(self) -> List[Passage]:
        return self._close(before=self._frames)

    def _close(self, before: int) -> List[Passage]:
        passages = []
        for track in sorted(self._open, key=lambda each: self._open[each].last_frame):
            if self._open[track].last_frame >= before:
                break
            ended = self._open.pop(track)
            if not self._join(ended) and self._is_a_plate(ended):
                text, confidence = ended.vote.result()
                _, frame, box = ended.surest
                span = (ended.first_frame, ended.last_frame)
                passages.append(Passage(text, round(confidence, 4), box, frame, *span))
        return passages

    def _join(self, ended: _Gathered) -> bool:
        """Hand its readings to the likest track that is still open, if there is one."""
        fits = [(self._fit(ended, other), track) for track, other in self._open.items()]
        fit, track = max(fits, default=(0.0, 0))
        if fit:
            self._open[track].absorb(ended)
        return bool(fit)

    def _fit(self, first: _Gathered, second: _Gathered) -> float:
        a, b = first.vote.result(), second.vote.result()
        are_distinct = (
            len(a.text) == len(b.text)
            and fold(a.text) != fold(b.text)
            and (min(a.confidence, b.confidence) >= _DISTINCT_CONFIDENCE or second in first.beside)
            and min(first.readings, second.readings) >= self._settings["min_readings"]
        )
        return 0.0 if are_distinct else likeness(a.text, b.text)

    def _is_a_plate(self, track: _Gathered) -> bool:
        return (
            track.readings >= min(self._settings["min_readings"], self._frames)
            and track.vote.result().confidence >= self._settings["min_track_confidence"]
        )
