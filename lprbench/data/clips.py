"""A clip's frames as samples' sources. Read in order, each is decoded once and none is kept."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np

from lprbench.data.images import UnreadableImage
from lprbench.data.video import UnreadableVideo, Video

MAX_FRAMES = 1_000_000

# Threads that read neighbouring frames ask for them a little out of order.
_KEPT_FRAMES = 8
# Twice the threads that may each read a clip. One that was closed would be decoded from its start.
_OPEN_CLIPS = 16
_opening = threading.Lock()


@dataclass(frozen=True, eq=False)
class _Clip:
    file: str
    name: str
    frames: int


def frame_sources(file: str, name: str) -> tuple[list[Callable[[], np.ndarray]], str | None]:
    """A function for each frame, and `Video.shortfall`. No frame is decoded yet."""
    video = Video(file, name, decode=False)
    while video.skip_frame():
        if video.frames_read > MAX_FRAMES:
            raise UnreadableVideo(name, f"is over the limit of {MAX_FRAMES:,} frames")
    if not video.frames_read:
        raise UnreadableVideo(name, "has no frames")
    clip = _Clip(file, name, video.frames_read)
    return [partial(_frame, clip, index) for index in range(clip.frames)], video.shortfall


def _frame(clip: _Clip, index: int) -> np.ndarray:
    with _opening:
        cursor = _cursor(clip)
    with cursor.lock:
        frame = cursor.frame(index)
    if frame is None:
        raise UnreadableImage(f"Frame {index} of {clip.name}", "cannot be decoded")
    return frame


class _Cursor:
    """Seeking is inexact in many formats, so it only goes forwards, or starts again."""

    def __init__(self, clip: _Clip) -> None:
        self.lock = threading.Lock()
        self._clip = clip
        self._video: Video | None = None
        self._passed: dict[int, np.ndarray | None] = {}

    def frame(self, index: int) -> np.ndarray | None:
        if index in self._passed:
            return self._passed.pop(index)
        video = self._video
        if video is None or index < video.frames_read:
            video = Video(self._clip.file, self._clip.name)
        # The decoder and its buffers go with the last frame.
        self._video = video if index + 1 < self._clip.frames else None
        while (at := video.frames_read) < index:
            if at < index - _KEPT_FRAMES:
                video.skip_frame()
            else:
                self._passed[at] = video.next_frame()
            if video.frames_read == at:
                return None
        while len(self._passed) > _KEPT_FRAMES:
            del self._passed[next(iter(self._passed))]
        return video.next_frame()


_cursor = lru_cache(maxsize=_OPEN_CLIPS)(_Cursor)
