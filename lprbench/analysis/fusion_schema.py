"""The file that `lprbench fuse` writes, format version 1."""

import math
from collections.abc import Iterable
from typing import Literal

from lprbench.analysis.pool import Member
from lprbench.results.record import Record, Role, ScoredSplit
from lprbench.results.schema import PlatformRecord

Ranking = Literal["accuracy", "speed"]
Curve = Literal["accuracy", "speed", "frontier"]


class Rates(Record):
    recognition_rate: float
    """The unweighted mean over the datasets' test plates."""
    recognition_rate_intra: float | None
    recognition_rate_cross: float | None
    recognition_rate_by_dataset: dict[str, float]
    selection_rate: float
    """The same mean over the plates that choices are made on."""


class RatedMember(Rates, Member):
    fps: float | None


class Ensemble(Rates):
    ranking: Curve
    strategy: str
    models: list[str]
    """In the ranking's order; on the frontier, best first."""
    latency_ms: float | None
    """The sum of the members' means."""
    fps: float | None


def best_of(ensembles: Iterable[Ensemble]) -> Ensemble:
    """By the selection plates. Among equals, Paper F's best strategy is preferred."""
    return min(
        ensembles,
        key=lambda each: (
            -each.selection_rate,
            each.latency_ms or math.inf,
            len(each.models),
            each.strategy != "mv-hc",
        ),
    )


class TestedDataset(Record):
    name: str
    n: int
    role: Role | None


class Selection(Record):
    """The plates that the accuracy ranking and the best ensemble were chosen on."""

    split: ScoredSplit
    datasets: list[str]
    n: int


class Fusion(Record):
    format_version: Literal[1] = 1
    platform: PlatformRecord | None
    folded: bool
    datasets: list[TestedDataset]
    chosen_on: Selection
    members: list[RatedMember]
    """Best first."""
    left_out: dict[str, str]
    notes: list[str]
    best: Ensemble
    ensembles: list[Ensemble]

    @property
    def rankings(self) -> list[Ranking]:
        return list(dict.fromkeys(e.ranking for e in self.ensembles if e.ranking != "frontier"))

    @property
    def strategies(self) -> list[str]:
        return list(dict.fromkeys(ensemble.strategy for ensemble in self.ensembles))

    @property
    def featured_strategy(self) -> str:
        """For the views that have room for one strategy. Paper F's Table 6 shows `mv-hc`."""
        return "mv-hc" if "mv-hc" in self.strategies else self.strategies[0]

    def prefixes(self, ranking: Ranking, strategy: str) -> list[Ensemble]:
        return [e for e in self.ensembles if (e.ranking, e.strategy) == (ranking, strategy)]
