"""Reads plates with a recipe. It runs the pipeline that `lprbench run` times."""

import copy
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from lprbench.config import validate
from lprbench.data.video import UnreadableVideo, Video
from lprbench.deploy.recipe import load_recipe, recipe_folder
from lprbench.deploy.tracking import Tracking
from lprbench.device.pipeline.passages import Passage, PassageLog
from lprbench.device.pipeline.plates import Pipeline
from lprbench.device.pipeline.sequences import Reading
from lprbench.device.runtimes import Unsupported
from lprbench.errors import InputError


class Plate(NamedTuple):
    text: str
    confidence: float
    box: tuple[float, float, float, float]
    """x1, y1, x2, y2 in pixels."""


class VideoReading(NamedTuple):
    plates: list[Passage]
    """Each plate once, in the order of appearing."""
    frames: int
    fps: float
    """Of the video, not of the reading."""
    problem: str | None
    """Says so if the video ended early. `plates` then holds those of the frames before."""


FrameObserver = Callable[[np.ndarray, list[Plate]], None]


class Reader:
    """Images are RGB uint8 arrays of height x width x 3. It serves one thread at a time."""

    def __init__(
        self,
        recipe: str | Path | None = None,
        threads: int = 1,
        tracking: Mapping[str, Any] | None = None,
    ) -> None:
        """`recipe` is a folder from `lprbench fuse --save`. `tracking` overrides its settings."""
        if threads < 1:
            raise InputError(f"A Reader cannot run on {threads} threads. Give 1 or more.")
        self._folder, self._threads = recipe_folder(recipe), threads
        self.recipe = load_recipe(self._folder)
        settings = self.recipe.tracking.model_dump() | dict(tracking or {})
        self.recipe.tracking = validate(settings, Tracking, "tracking")
        try:
            # Absolute, since the detector opens later, and the working folder may have changed.
            folder = str(self._folder.resolve())
            self._pipeline = Pipeline(self.recipe.model_dump(mode="json"), folder, threads)
        except Unsupported as error:
            raise self._cannot_run(error) from None

    def read(self, image: np.ndarray) -> list[Plate]:
        """Every plate of a scene, the surest first."""
        plates = _plates(self._step(self._new_sequence(), _checked(image)))
        return sorted(plates, key=lambda plate: -plate.confidence)

    def read_crop(self, crop: np.ndarray) -> Reading:
        """The text of an image that shows just a plate. Judge it by its confidence."""
        return self._pipeline.ensemble(_checked(crop))

    def read_frames(
        self, frames: Iterable[np.ndarray], on_frame: FrameObserver | None = None
    ) -> Iterator[Passage]:
        """Each plate of a camera's frames once, a little after it has left the picture.

        `on_frame` is given each frame with the plates in view, as they have been voted so far.
        """
        pipeline, log = self._new_sequence(), PassageLog(self.recipe.tracking.model_dump())
        for frame in map(_checked, frames):
            rows = self._step(pipeline, frame)
            if on_frame:
                on_frame(frame, _plates(rows))
            yield from log.add(rows)
        yield from log.finish()

    def read_video(self, path: str | Path, on_frame: FrameObserver | None = None) -> VideoReading:
        video = Video(path, str(path), self._threads)
        plates = sorted(self.read_frames(video, on_frame), key=lambda plate: plate.first_frame)
        if not video.frames_read:
            raise UnreadableVideo(str(path), "has no frame that can be decoded")
        problem = video.shortfall and f"{path} {video.shortfall}"
        return VideoReading(plates, video.frames_read, video.fps, problem)

    def _new_sequence(self) -> Pipeline:
        if not self.recipe.detectors:
            raise InputError(
                f"{self._folder} has no detector, so it cannot find plates in a scene. "
                "Give it crops (--crop, or read_crop), or save the recipe with a detector."
            )
        # The models are shared and the tracks are not, so several cameras can take turns.
        pipeline = copy.copy(self._pipeline)
        pipeline.start_sequence()
        return pipeline

    def _step(self, pipeline: Pipeline, frame: np.ndarray) -> list[dict[str, Any]]:
        try:
            return pipeline(frame)
        except Unsupported as error:
            raise self._cannot_run(error) from None

    def _cannot_run(self, error: Unsupported) -> InputError:
        return InputError(f"The recipe {self._folder} cannot run here: {error}.")


def _plates(rows: list[dict[str, Any]]) -> list[Plate]:
    return [Plate(row["text"], row["confidence"], tuple(row["box"])) for row in rows if row["text"]]


def _checked(image: np.ndarray) -> np.ndarray:
    pixels = np.asarray(image)
    if pixels.dtype != np.uint8 or pixels.ndim != 3 or pixels.shape[2] != 3 or not pixels.size:
        raise InputError(
            f"The image is {pixels.dtype} of shape {pixels.shape}. "
            "Give RGB pixels as a uint8 array of height x width x 3."
        )
    return np.ascontiguousarray(pixels)
