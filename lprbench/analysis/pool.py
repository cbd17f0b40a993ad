"""What fusion works on, whichever file it came from: members and their readings of plates."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from lprbench.results.record import Record, Role, ScoredSplit
from lprbench.results.schema import Entry, PlatformRecord


class Member(Record):
    """One set of weights, and the entry that it votes through where it came from a result."""

    name: str
    model: str | None = None
    runtime: str | None = None
    precision: str | None = None
    weights_sha256: str | None = None
    latency_ms: float | None = None
    timed_on_a_busy_machine: bool = False
    flags: list[str] = []
    threads: int | None = None
    input_shape: list[int] | None = None
    pre_ms: float | None = None
    """The share of its latency that goes to pre-processing."""
    post_ms: float | None = None
    model_memory_bytes: int | None = None
    runtime_memory_bytes: int | None = None
    joules: float | None = None
    size_bytes: int | None = None

    @property
    def memory_bytes(self) -> int | None:
        """Alone in its process."""
        if self.model_memory_bytes is None or self.runtime_memory_bytes is None:
            return None
        return self.model_memory_bytes + self.runtime_memory_bytes

    def entry_among(self, entries: Iterable[Entry]) -> Entry:
        task = "detection" if isinstance(self, Detector) else "ocr"
        key = self.name, task, self.runtime, self.precision
        return next(entry for entry in entries if entry.key == key)


class Detector(Member):
    """Its recalls are at IoU 0.5, and None if it cut the crops, whose rates then hold them."""

    recall: float | None = None
    selection_recall: float | None = None
    chosen_on: ScoredSplit | None = None


@dataclass(frozen=True)
class PlateSet:
    """One split of one dataset. Texts are normalised; readings have a row for each member."""

    dataset: str
    split: ScoredSplit
    role: Role | None
    truths: list[str]
    texts: list[list[str]]
    confidences: list[list[float]]
    groups: list[int] | None = None
    """Equal for the plates of one track or identity. None where only the truths tell."""
    missed: frozenset[int] = frozenset()
    """The plates that the detector did not find, on which no reader ran."""
    sha256: str | None = None

    @property
    def identities(self) -> list[int]:
        """The groups, numbered from 0."""
        numbers: dict[object, int] = {}
        return [numbers.setdefault(key, len(numbers)) for key in self.groups or self.truths]

    def read_by(self, rows: Iterable[int]) -> Self:
        kept = [(self.texts[row], self.confidences[row]) for row in rows]
        return replace(self, texts=[t for t, _ in kept], confidences=[c for _, c in kept])

    def take(self, plates: Sequence[int]) -> Self:
        return replace(
            self,
            truths=[self.truths[plate] for plate in plates],
            texts=[[row[plate] for plate in plates] for row in self.texts],
            confidences=[[row[plate] for plate in plates] for row in self.confidences],
            groups=self.groups and [self.groups[plate] for plate in plates],
            missed=frozenset(at for at, plate in enumerate(plates) if plate in self.missed),
        )


@dataclass(frozen=True)
class Pool:
    """For a search, a model may be there once for each of its entries."""

    members: list[Member]
    plate_sets: list[PlateSet]
    platform: PlatformRecord | None = None
    left_out: dict[str, str] = field(default_factory=dict)
    """The OCR models that cannot join, each with the reason."""
    notes: list[str] = field(default_factory=list)
    redacted: bool = False
    detectors: list[Detector] = field(default_factory=list)

    def of(self, rows: Sequence[int]) -> Self:
        return replace(
            self,
            members=[self.members[row] for row in rows],
            plate_sets=[plates.read_by(rows) for plates in self.plate_sets],
        )
