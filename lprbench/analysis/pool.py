"""What fusion works on, whichever file it came from: members and their readings of plates."""

from dataclasses import dataclass, field

from lprbench.results.record import Record, Role, ScoredSplit
from lprbench.results.schema import PlatformRecord


class Member(Record):
    """One set of weights, and the entry that it votes through where it came from a result."""

    name: str
    model: str | None = None
    runtime: str | None = None
    precision: str | None = None
    weights_sha256: str | None = None
    latency_ms: float | None = None
    timed_on_a_busy_machine: bool = False


@dataclass(frozen=True)
class PlateSet:
    """One split of one dataset. Texts are normalised; readings have a row for each member."""

    dataset: str
    split: ScoredSplit
    role: Role | None
    truths: list[str]
    texts: list[list[str]]
    confidences: list[list[float]]


@dataclass(frozen=True)
class Pool:
    members: list[Member]
    plate_sets: list[PlateSet]
    platform: PlatformRecord | None = None
    left_out: dict[str, str] = field(default_factory=dict)
    """The OCR models that cannot join, each with the reason."""
    notes: list[str] = field(default_factory=list)
