"""What `lprbench errors` finds, format version 1. It holds plate texts, but no pixels."""

from typing import Literal, get_args

from lprbench.results.pipeline import Vote
from lprbench.results.record import Record, ScoredSplit
from lprbench.results.schema import SweepPoint

ErrorType = Literal[
    "hangul", "letter", "digit", "mixed", "length", "prefix", "collapse", "blank", "label"
]
ERROR_TYPES: tuple[ErrorType, ...] = get_args(ErrorType)
Level = Literal["stable", "moderate", "severe"]
LEVELS: tuple[Level, ...] = get_args(Level)


class Subject(Record):
    """The entry whose readings were analysed."""

    name: str
    runtime: str
    precision: str


class TypeCounts(Record):
    n: int
    """Plates that were read. Missed ones are not among them."""
    missed: int
    wrong: int
    types: dict[ErrorType, int]
    """Each wrong plate has one type."""


class Confusion(Record):
    truth: str
    """Empty where a character was added."""
    read: str
    """Empty where one was dropped."""
    count: int


class ReaderErrors(Subject, TypeCounts):
    confusions: list[Confusion]
    """The commonest first."""


class Misreading(Record):
    text: str
    models: list[str]
    aligned: list[tuple[str, str]]
    """The label's characters, each with what was read in its place. A gap is empty."""


class GalleryPlate(Record):
    index: int
    """Its place in the result's columns for this dataset and split."""
    image: str
    truth: str
    wrong: int
    """The models that did not read the label, out of `models`."""
    models: int
    readings: list[Misreading]
    """The commonest first. For a suspected label, only the text on which the models agree."""


class SweepCurve(Subject):
    points: list[SweepPoint]
    """Of both kinds, each from 0 pixels up."""


class LevelFigures(Record):
    frames: int
    jitter_px: float | None
    drift_px: float | None
    height_px: float | None
    """Of the labelled boxes. Like the two above, it is a mean over the frames."""
    readings: int
    """The frames in which the box was read afresh."""
    cer: float | None
    """Of those readings, before the vote."""
    cer_voted: float | None
    """Of the text that was reported in every frame."""


class Stability(LevelFigures):
    """Paper K's Table 9. Its own figures are over all three levels."""

    levels: dict[Level, LevelFigures]
    missed: int
    """Labelled plates on which no box lay."""
    unmeasured: int
    """Those with a box in neither the frame before nor the frame after."""


class TemporalFailures(Record):
    """Paper K's Table 10."""

    frames: int
    motion_known: bool
    """False for clips without boxes, where a plate at rest counts as frozen too."""
    frozen_by_detector: int
    frozen_by_tracker: int
    """Frames of a frozen region that the detector gave fewer than three times."""
    readings: int
    repeated_wrong: int
    """Fresh readings in a run of three or more that are the same and wrong."""
    longest_repeat: int | None


class PipelineErrors(Subject):
    by_vote: dict[Vote, TypeCounts]
    """On the frames of the result's `voting`. Still images have only `none`."""
    stability: Stability | None = None
    failures: TemporalFailures | None = None


class DatasetErrors(Record):
    name: str
    notes: list[str]
    box_note: str | None = None
    """The plates' size, against which to judge figures in pixels."""
    readers: list[ReaderErrors] = []
    confusions: list[Confusion] = []
    """Summed over the readers."""
    label_checkers: int = 0
    """The independent models that checked the labels. Under two, none can be suspected."""
    suspected_labels: list[GalleryPlate] = []
    worst: list[GalleryPlate] = []
    sweep: list[SweepCurve] = []
    pipelines: list[PipelineErrors] = []


class ErrorAnalysis(Record):
    format_version: Literal[1] = 1
    platform: str
    split: ScoredSplit
    folded: bool
    """Whether O counted as 0 and I as 1. Its texts are then folded too."""
    datasets: list[DatasetErrors]
    notes: list[str] = []
