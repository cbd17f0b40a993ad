"""Links a sequence's boxes into tracks by their overlap, and carries them between detections."""

import itertools
from typing import Any, Dict, Iterator, List, Sequence, Union

import numpy as np

from .boxes import iou_matrix, pair_up
from .following import Follower
from .sequences import Reading
from .temporal_vote import NOTHING, TrackVote, WindowVote, likeness

_MIN_IOU = 0.2
# Two unlike readings of at least this confidence are two plates.
_BELIEVED = 0.5


class Track:
    def __init__(
        self, frame: np.ndarray, box: Sequence[float], settings: Dict[str, Any], ids: Iterator[int]
    ) -> None:
        self._settings, self._ids = settings, ids
        self._follower = Follower(frame, box)
        self.visible = True
        self.frames_since_detection = 0
        self.reading = NOTHING
        self._confidence_at_detection = 0.0
        self._is_fresh = self._was_lost = False
        self._begin()

    def _begin(self) -> None:
        self._id, self._readings, self._known = next(self._ids), 0, NOTHING
        window = self._settings["window"]
        self._vote: Union[WindowVote, TrackVote] = WindowVote(window) if window else TrackVote()

    @property
    def box(self) -> List[float]:
        return self._follower.box

    @property
    def needs_reading(self) -> bool:
        """Between detections, neither a sure plate is read nor a box that never gave a text."""
        is_sure = (
            self._readings >= self._settings["min_readings"]
            and self.reading.confidence >= self._settings["sure_confidence"]
        )
        return self.visible and self._readings > 0 and not is_sure

    @property
    def confidence_fell(self) -> bool:
        share = self._settings["redetect_below"]
        before = self._confidence_at_detection
        return self.visible and before >= _BELIEVED and self.reading.confidence < share * before

    def carry(self, frame: np.ndarray) -> bool:
        """Move on to the next frame. True if that loses a plate that was being read."""
        self.frames_since_detection += 1
        self._is_fresh = False
        was_visible = self.visible
        self.visible = was_visible and self._follower.follow(frame)
        return was_visible and not self.visible and bool(self.reading.text)

    def place(self, frame: np.ndarray, box: Sequence[float]) -> None:
        self._follower.place(frame, box)
        self._was_lost = self._was_lost or not self.visible
        self.visible, self.frames_since_detection = True, 0

    def pass_over(self) -> None:
        """The detector did not find it, so asking again at once would not help."""
        self._confidence_at_detection = 0.0
        self.visible = self.visible and self.reading.confidence >= _BELIEVED

    def note(self, reading: Reading) -> None:
        is_plate = reading.confidence >= self._settings["min_confidence"]
        self.reading, self._is_fresh = reading if is_plate else NOTHING, True
        if not self.frames_since_detection:
            self._confidence_at_detection = reading.confidence

    def vote(self, width: int, height: int) -> Dict[str, Any]:
        """Count this frame's reading, and give the frame's row."""
        if self.reading.text:
            self._recognise()
        self._readings += self._is_fresh and bool(self.reading.text)
        self._vote.add(self.reading)
        # Until a lost track is read again, its box may lie on another car.
        voted = NOTHING if self._was_lost else self._vote.result()
        limits = (width, height) * 2
        return {
            "track": self._id,
            "box": [round(min(max(at, 0.0), limit), 1) for at, limit in zip(self.box, limits)],
            "detected": not self.frames_since_detection,
            "read": self._is_fresh,
            "raw_text": self.reading.text,
            "raw_confidence": round(self.reading.confidence, 4),
            "text": voted.text,
            "confidence": round(voted.confidence, 4),
        }

    def _recognise(self) -> None:
        """After a cut, or at a gate, the next plate stands where the last one stood."""
        known, reading = self._known, self.reading
        is_evidence = self._was_lost or min(known.confidence, reading.confidence) >= _BELIEVED
        if known.text and is_evidence and not likeness(known.text, reading.text):
            self._begin()
        if reading.confidence >= min(self._known.confidence, _BELIEVED):
            self._known = reading
        self._was_lost = False


class Tracker:
    def __init__(self, settings: Dict[str, Any]) -> None:
        self._settings = settings
        self._ids = itertools.count()
        self._frames_to_detection = 0
        self.tracks: List[Track] = []

    def carry(self, frame: np.ndarray) -> bool:
        """Move every track on to the next frame. True if the detector is needed there."""
        lost = [track.carry(frame) for track in self.tracks]
        self._frames_to_detection -= 1
        return self._frames_to_detection <= 0 or any(lost)

    def place(self, frame: np.ndarray, boxes: np.ndarray) -> None:
        """Give each detected box to the track that it overlaps most, or to a new one."""
        self._frames_to_detection = self._settings["detect_every"]
        overlap = iou_matrix(boxes, np.array([track.box for track in self.tracks]))
        owners = dict(pair_up(overlap, _MIN_IOU))
        for index, box in enumerate(boxes.tolist()):
            if index in owners:
                self.tracks[owners[index]].place(frame, box)
            else:
                self.tracks.append(Track(frame, box, self._settings, self._ids))
        for track in self.tracks:
            if track.frames_since_detection:
                track.pass_over()
        patience = self._settings["keep_frames"]
        self.tracks = [each for each in self.tracks if each.frames_since_detection <= patience]
