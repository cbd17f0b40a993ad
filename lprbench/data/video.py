"""Video files to RGB frames, one at a time."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from lprbench.data.folder import VIDEO_SUFFIXES
from lprbench.data.images import MAX_PIXELS, UnreadableImage

# Some containers give only a duration, which their sound may outlast the picture in.
_SLACK_S, _SLACK_SHARE = 0.25, 0.05
_USUAL_FPS = 25.0
_PACKETS_ONLY = (cv2.CAP_PROP_FORMAT, -1)

# FFmpeg would print a line for each damaged block. `Video.shortfall` says what matters.
os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")


class UnreadableVideo(UnreadableImage):
    subject = "the video"


class Video:
    """Read once, from the start. Frames come upright, as a player shows them."""

    def __init__(self, file: str | Path, name: str, threads: int = 1, decode: bool = True) -> None:
        """Without `decode` it can only skip frames, which counts them quickly."""
        if not os.path.isfile(file):
            raise UnreadableVideo(name, "is not a file")
        settings = [cv2.CAP_PROP_N_THREADS, threads] if decode else list(_PACKETS_ONLY)
        level = cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
        self._capture = cv2.VideoCapture(ffmpeg_path(file), cv2.CAP_FFMPEG, settings)
        cv2.utils.logging.setLogLevel(level)
        get = self._capture.get
        if not self._capture.isOpened():
            raise UnreadableVideo(name, "is damaged, or not a video that FFmpeg can open")
        if get(cv2.CAP_PROP_FRAME_WIDTH) * get(cv2.CAP_PROP_FRAME_HEIGHT) > MAX_PIXELS:
            raise UnreadableVideo(name, f"has frames over {MAX_PIXELS // 10**6} megapixels")
        self.fps = get(cv2.CAP_PROP_FPS) if get(cv2.CAP_PROP_FPS) > 0 else _USUAL_FPS
        self.announced_frames = max(0, int(get(cv2.CAP_PROP_FRAME_COUNT)))
        self.frames_read = 0
        self._reached_s = 0.0

    def __iter__(self) -> Iterator[np.ndarray]:
        while (frame := self.next_frame()) is not None:
            yield frame

    def next_frame(self) -> np.ndarray | None:
        frame = self._capture.retrieve()[1] if self.skip_frame() else None
        return None if frame is None else cv2.cvtColor(frame, cv2.COLOR_BGR2RGB)

    def skip_frame(self) -> bool:
        if not self._capture.grab():
            return False
        self.frames_read += 1
        self._reached_s = max(self._reached_s, self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000)
        return True

    @property
    def shortfall(self) -> str | None:
        """Once it is read to its end: a phrase, if that came before its header said it would."""
        # With a varying frame rate there are fewer frames, but they last as long.
        reached = max(self.frames_read, self._reached_s * self.fps + 1)
        slack = min(_SLACK_S * self.fps, _SLACK_SHARE * self.announced_frames)
        if self.announced_frames - reached <= slack:
            return None
        return (
            f"is cut short or damaged: it ends after {self.frames_read:,} of its "
            f"{self.announced_frames:,} frames"
        )


def ffmpeg_path(file: str | Path) -> Any:
    """Absolute, so that no name is taken for a protocol. A str that is not UTF-8 crashes OpenCV."""
    path = os.path.abspath(file)
    return path if path.isprintable() else os.fsencode(path)


def is_video(file: str | Path) -> bool:
    return str(file).rpartition(".")[2].lower() in VIDEO_SUFFIXES
