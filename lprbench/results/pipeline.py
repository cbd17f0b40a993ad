"""What a whole pipeline found, and its figures."""

from lprbench.results.record import Record


class PipelineAccuracy(Record):
    n: int
    recognition_rate: float


class Sightings(Record):
    """Every plate in every frame, as columns."""


class FrameLabels(Record):
    """The labels of the frames that pipelines ran on, as columns."""
