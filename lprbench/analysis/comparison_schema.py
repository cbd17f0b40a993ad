"""What `lprbench compare` finds, format version 1. Every change is against the first result."""

from typing import Literal

from lprbench.analysis.published import PublishedTable
from lprbench.results.record import Record
from lprbench.results.schema import PlatformRecord, TimingMethod

Obstacle = Literal["data", "weights", "timing", "sensor"]
"""What differs between two entries, so that a change says nothing of the device or runtime."""
Verdict = Literal["same", "within noise", "better", "worse", "untested", "not comparable"]


class ComparedResult(Record):
    name: str
    platform: PlatformRecord
    created: str | None
    complete: bool
    redacted: bool
    timing: TimingMethod | None
    gpus: list[str]
    threads: list[int]
    runtimes: list[str]
    """Each with its version, where the result has one."""


class Difference(Record):
    """A condition of a run, such as its threads, that is not the first result's."""

    result: str
    condition: str
    first: str | None
    value: str | None
    entries: list[str] = []
    """Those that it concerns. Empty where it holds for the whole result."""


class Measure(Record):
    figure: str
    unit: str
    dataset: str | None = None
    """None for a figure that takes no dataset, and for the unweighted mean over `mean_of`."""
    mean_of: int | None = None
    value: float
    interval: tuple[float, float] | None = None
    first: float | None = None
    """The first result's value, where it measures the same thing."""
    ratio: float | None = None
    """`value` over `first`, for all but rates."""
    difference: float | None = None
    """`value` less `first`, for rates."""
    change_interval: tuple[float, float] | None = None
    """95%, of the ratio or the difference. None where there is no test of noise."""
    verdict: Verdict | None = None
    obstacles: tuple[Obstacle, ...] = ()


class ChangedPlates(Record):
    """The test plates of one dataset that were not read as in the first result, as columns."""

    dataset: str
    n: int
    plates: list[int]
    """Their places among the dataset's test plates, from 0."""
    gains: list[int]
    """1 for a plate now read right, -1 for one now read wrong, 0 for one wrong in another way."""
    images: list[str] | None = None
    """This and the texts are None where either result is redacted. No gain is then 0."""
    truths: list[str] | None = None
    first_texts: list[str] | None = None
    texts: list[str] | None = None


class Side(Record):
    """One result's entry."""

    result: str
    runtime: str
    precision: str
    status: str
    reason: str | None
    trained: bool
    arithmetic: str | None
    threads: int | None
    flags: list[str]
    """Why its speed is in doubt."""
    compared: bool
    """Whether this and an entry of the first result both ran, and were set against each other."""
    measures: list[Measure]
    unmeasured: list[Measure] = []
    """What the first result's entry has and this one lacks."""
    changed_plates: list[ChangedPlates] = []

    @property
    def how(self) -> str:
        return f"{self.runtime} {self.precision}"

    def measures_of(self, figure: str) -> list[Measure]:
        return [measure for measure in self.measures if measure.figure == figure]


class Row(Record):
    label: str
    model: str
    task: str
    sides: list[Side]
    absent_from: list[str]


class Finding(Record):
    outcome: Literal["failed", "refused", "warned"]
    result: str
    message: str


class Gating(Record):
    gates: list[str]
    outcome: Literal["passed", "failed", "refused"]
    judged: int
    """The number of figures that were held against a gate."""
    findings: list[Finding]


class Comparison(Record):
    format_version: Literal[1] = 1
    results: list[ComparedResult]
    comparable: bool
    differences: list[Difference]
    rows: list[Row]
    """One for each label, task, runtime and precision that any result has."""
    fastest: list[Row]
    """One for each label and task, with each result's fastest entry."""
    notes: list[str]
    gating: Gating | None = None
    published: list[PublishedTable] = []
    """The papers' figures. They take no part in any ratio or gate."""
