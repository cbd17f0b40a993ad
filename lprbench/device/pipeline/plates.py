"""The whole pipeline, from a frame to its plates: detect, track, crop, read and vote."""

import time
from typing import Any, Dict, List

import numpy as np

from .boxes import crop_box
from .detector import Detector
from .ensemble import Ensemble
from .stage import Stage
from .temporal_vote import NOTHING
from .tracks import Track, Tracker

STAGES = ("detect", "track", "crop", "read", "vote")


class Pipeline:
    """Takes a sequence's RGB frames in order. A still image is a sequence of one."""

    def __init__(self, recipe: Dict[str, Any], folder: str, threads: int) -> None:
        self._settings = recipe["tracking"]
        self.ensemble = Ensemble(recipe, folder, threads)
        self.detector = Detector(
            recipe["detectors"], folder, threads, self._settings["max_plate_px"]
        )
        self.start_sequence()

    @property
    def stages(self) -> List[Stage]:
        """Every model that is open. A detector's shape opens with the first frame that needs it."""
        return self.detector.stages + self.ensemble.stages

    def start_sequence(self) -> None:
        self._tracker = Tracker(self._settings)
        self.laps = dict.fromkeys(STAGES, 0.0)

    def __call__(self, frame: np.ndarray) -> List[Dict[str, Any]]:
        """A row for each box. One with an empty `text` reports no plate.

        `laps` then holds the seconds that each stage took. Opening a model is in none of them.
        """
        self.detector.open_for(frame)
        tracker = self._tracker
        self.laps, self._lap_began = dict.fromkeys(STAGES, 0.0), time.perf_counter()
        needs_detection = tracker.carry(frame)
        self._lap("track")
        if not needs_detection:
            self._read(frame, [track for track in tracker.tracks if track.needs_reading])
        if needs_detection or any(track.confidence_fell for track in tracker.tracks):
            boxes = self.detector(frame)
            self._lap("detect")
            tracker.place(frame, boxes)
            self._lap("track")
            self._read(frame, [track for track in tracker.tracks if track.visible])
        height, width = frame.shape[:2]
        rows = [track.vote(width, height) for track in tracker.tracks if track.visible]
        self._lap("vote")
        return rows

    def _read(self, frame: np.ndarray, tracks: List[Track]) -> None:
        for track in tracks:
            crop = crop_box(frame, track.box)
            self._lap("crop")
            track.note(self.ensemble(crop) if crop.size else NOTHING)
            self._lap("read")

    def _lap(self, stage: str) -> None:
        now = time.perf_counter()
        self.laps[stage] += now - self._lap_began
        self._lap_began = now
