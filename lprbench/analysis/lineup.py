"""Who takes part in a search: each model through one entry, best first, and at most sixteen."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import eq
from statistics import fmean
from typing import Literal

import numpy as np

from lprbench.analysis.calibration import fit_scaling
from lprbench.analysis.pareto import frontier
from lprbench.analysis.pool import Member, PlateSet, Pool
from lprbench.analysis.replay import Replay
from lprbench.analysis.subsets import MAX_EXHAUSTIVE
from lprbench.deploy.fusion_rule import Scaling

MAX_ENTRY_LOSS = 0.005
"""How far below its model's most accurate entry a cheaper one may be."""
RATE_DIGITS = 12
"""Rates are rounded, so that equal ones tie and are not ordered by the error of their sums."""

Cost = Literal["latency_ms", "memory_bytes", "joules", "size_bytes"]


@dataclass(frozen=True)
class Leaning:
    """Towards the cheapest entry that loses no more than this, on that runtime if there is one."""

    cost: Cost = "latency_ms"
    max_loss: float = MAX_ENTRY_LOSS
    runtime: str | None = None

    def pick(self, entries: Sequence[Member], rates: Sequence[float]) -> dict[str, int]:
        """Each model's row."""
        rows_of = defaultdict(list)
        for row, entry in enumerate(entries):
            rows_of[entry.name].append(row)
        costs = [(getattr(entry, self.cost), entry.latency_ms) for entry in entries]
        picks = {}
        for name, rows in rows_of.items():
            rows = [row for row in rows if entries[row].runtime == self.runtime] or rows
            best = max(rates[row] for row in rows)
            close = (row for row in rows if round(best - rates[row], RATE_DIGITS) <= self.max_loss)
            picks[name] = min(close, key=costs.__getitem__)
        return picks


@dataclass(frozen=True)
class Lineup:
    """On one device. The pool's plate sets are those to choose on."""

    pool: Pool
    ranked: list[int]
    """Each model's row in the pool, best first."""
    rows: list[int]
    """Those of them that are searched."""

    @cached_property
    def members(self) -> list[Member]:
        return [self.pool.members[row] for row in self.rows]

    @cached_property
    def fastest_first(self) -> list[int]:
        return np.argsort(latencies(self.members), kind="stable").tolist()

    @cached_property
    def calibration(self) -> list[Scaling]:
        return [_scaling(self.pool.plate_sets, row) for row in self.rows]

    @cached_property
    def replays(self) -> list[Replay]:
        return [self.replay(plates) for plates in self.pool.plate_sets]

    def replay(self, plates: PlateSet) -> Replay:
        return Replay(plates.read_by(self.rows), self.calibration)

    def mean_rate(self, count_right: Callable[[Replay], np.ndarray]) -> np.ndarray:
        rates = sum(count_right(replay) / len(replay.found) for replay in self.replays)
        return np.round(rates / len(self.replays), RATE_DIGITS)

    def share(self, runs: np.ndarray) -> np.ndarray:
        """From a number of plates to their share of those that were read."""
        return runs / max(1, sum(replay.found.sum() for replay in self.replays))


def line_up(pools: Sequence[Pool], leaning: Leaning) -> list[Lineup]:
    """The same models in the same order on each device."""
    rates = [[_rate(pool.plate_sets, row) for row in range(len(pool.members))] for pool in pools]
    picks = [leaning.pick(p.members, r) for p, r in zip(pools, rates, strict=True)]
    standing = {
        name: (
            -round(fmean(r[pick[name]] for r, pick in zip(rates, picks, strict=True)), RATE_DIGITS),
            max(latencies([p.members[pick[name]] for p, pick in zip(pools, picks, strict=True)])),
            name,
        )
        for name in picks[0]
    }
    names = sorted(standing, key=standing.__getitem__)
    searched = _shortlist(*np.array([standing[name][:2] for name in names]).T)
    return [
        Lineup(pool, [pick[name] for name in names], [pick[names[place]] for place in searched])
        for pool, pick in zip(pools, picks, strict=True)
    ]


def latencies(members: Sequence[Member]) -> np.ndarray:
    return np.array([member.latency_ms for member in members], float)


def _shortlist(negated_rates: np.ndarray, times: np.ndarray) -> list[int]:
    """Half the places go first to the models that no other beats in both speed and accuracy."""
    unbeaten = frontier(times, -negated_rates)[: MAX_EXHAUSTIVE // 2].tolist()
    return sorted(list(dict.fromkeys([*unbeaten, *range(len(times))]))[:MAX_EXHAUSTIVE])


def _rate(plate_sets: Sequence[PlateSet], row: int) -> float:
    rates = (sum(map(eq, p.texts[row], p.truths)) / len(p.truths) for p in plate_sets)
    return round(fmean(rates), RATE_DIGITS)


def _scaling(plate_sets: Sequence[PlateSet], row: int) -> Scaling:
    cast = [
        (confidence, text == truth)
        for plates in plate_sets
        for text, confidence, truth in zip(
            plates.texts[row], plates.confidences[row], plates.truths, strict=True
        )
        if text
    ]
    confidences, right = np.array(cast).reshape(-1, 2).T
    return fit_scaling(confidences, right > 0)
