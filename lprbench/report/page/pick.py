"""Something that could be deployed, with its figures."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isnan
from typing import Literal

from lprbench.analysis.comparison_figures import doubts_on
from lprbench.analysis.costs import memory_bytes
from lprbench.analysis.pool import Detector
from lprbench.analysis.result_pool import member_of
from lprbench.analysis.search_schema import Plan
from lprbench.results.schema import Entry

Basis = Literal["validation", "cross-validation", "test", "no choice"]
"""What a pick was chosen on. Only `test` flatters its rate."""


@dataclass(frozen=True)
class Pick:
    readers: Sequence[Entry]
    """In running order. One entry may also be a measured ensemble or pipeline."""
    detector: Entry | None
    selection_rate: float
    rate: float
    latency_ms: float
    basis: Basis
    datasets: Sequence[str]
    plan: Plan | None = None
    estimated: bool = False
    """Whether the rates are a detector's recall times the readers' rates on labelled crops."""

    @property
    def parts(self) -> list[Entry]:
        return [*filter(None, [self.detector]), *self.readers]

    @property
    def predicted(self) -> bool:
        return len(self.parts) > 1

    @property
    def speed_in_doubt(self) -> bool:
        return any(map(doubts_on, self.parts))

    @property
    def memory_bytes(self) -> float | None:
        if not self.predicted:
            return self.parts[0].peak_memory_bytes
        detector = Detector(**dict(member_of(self.detector))) if self.detector else None
        total = float(memory_bytes(list(map(member_of, self.readers)), detector)[-1])
        return None if isnan(total) else total
