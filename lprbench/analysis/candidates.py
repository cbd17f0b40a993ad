"""The ensembles that a search weighs, as arrays with a row for each."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import partial

import numpy as np

from lprbench.analysis.costs import predict_joules, predict_ms
from lprbench.analysis.early_exit import runs_in_every_subset
from lprbench.analysis.lineup import Lineup
from lprbench.analysis.outcomes import Voters
from lprbench.analysis.pareto import frontier
from lprbench.analysis.replay import Replay
from lprbench.analysis.subsets import count_right, membership
from lprbench.device.pipeline.further_votes import FURTHER_STRATEGIES
from lprbench.device.pipeline.poll import BY_CHARACTER

PREFERENCE = ("mv-hc", "mv-bm", "mvcp-hc", "mvcp-bm", "hc", *FURTHER_STRATEGIES)
"""Among equals. Paper F's best strategy comes first."""
_NO_GATE = -1


@dataclass(frozen=True)
class Design:
    voters: Voters
    strategy: str
    gate: int | None = None
    """The member of a cascade that runs first, and answers alone from `threshold` up."""
    threshold: float | None = None

    def order(self, lineup: Lineup) -> list[int]:
        members = (member for member in lineup.fastest_first if member in self.voters)
        return sorted(members, key=lambda member: member != self.gate)


@dataclass(frozen=True)
class Candidates:
    """The last three have a column a device."""

    subsets: np.ndarray
    strategies: np.ndarray
    gates: np.ndarray
    thresholds: np.ndarray
    rates: np.ndarray
    latencies: np.ndarray
    joules: np.ndarray

    def design(self, row: int) -> Design:
        subset, strategy = int(self.subsets[row]), PREFERENCE[self.strategies[row]]
        voters = tuple(bit for bit in range(subset.bit_length()) if subset >> bit & 1)
        if self.gates[row] == _NO_GATE:
            return Design(voters, strategy)
        return Design(voters, strategy, int(self.gates[row]), float(self.thresholds[row]))

    @property
    def tie_breaks(self) -> list[np.ndarray]:
        """Fewer members, no cascade or a more careful one, and the preferred strategy."""
        return [np.bitwise_count(self.subsets), -self.thresholds, self.strategies]

    def frontier(self, costs: np.ndarray, among: np.ndarray | None = None) -> np.ndarray:
        """Rows, by the least accurate device."""
        rows = np.arange(len(costs)) if among is None else np.flatnonzero(among)
        keys = (key[rows] for key in (costs, self.rates.min(axis=1), *self.tie_breaks))
        return rows[frontier(*keys)]


def joined(parts: Sequence[Candidates]) -> Candidates:
    columns = ([getattr(part, field.name) for part in parts] for field in fields(Candidates))
    return Candidates(*map(np.concatenate, columns))


def every_subset(lineups: Sequence[Lineup], strategies: Sequence[str]) -> Candidates:
    members = len(lineups[0].members)
    subsets = np.arange(1, 1 << members)
    shares = [_shares_in_every_subset(lineup) for lineup in lineups]
    return joined(
        [
            _candidates(
                lineups,
                subsets,
                Design((), strategy),
                [each.mean_rate(partial(_count_right, strategy))[1:] for each in lineups],
                [
                    (membership(members) if strategy == "hc" else s[strategy in BY_CHARACTER])[1:]
                    for s in shares
                ],
            )
            for strategy in strategies
        ]
    )


def variants(lineups: Sequence[Lineup], design: Design, thresholds: Sequence[float]) -> Candidates:
    """The ensemble itself, and its cascades behind each of its members at each threshold."""
    subset = sum(1 << voter for voter in design.voters)
    rights = [
        {r: r.right(design.voters, design.strategy) for r in each.replays} for each in lineups
    ]
    parts = []
    for gate in (None, *design.voters):
        gated = Design(design.voters, design.strategy, gate)
        levels = [np.inf] if gate is None else thresholds
        rates, shares = zip(
            *(outcomes(e, gated, levels, right) for e, right in zip(lineups, rights, strict=True)),
            strict=True,
        )
        parts.append(
            _candidates(lineups, np.full(len(levels), subset), gated, rates, shares, levels)
        )
    return joined(parts)


def outcomes(
    lineup: Lineup, design: Design, thresholds: Sequence[float], voted: dict[Replay, np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    """For each threshold, the rate and each member's share of the plates."""
    order = design.order(lineup)
    runs, counts = np.zeros((len(thresholds), len(lineup.members))), {}
    for replay in lineup.replays:
        sure, ran = replay.sure(order[0], thresholds), replay.ran(order, design.strategy)
        counts[replay] = np.count_nonzero(sure & replay.alone[order[0]] | ~sure & voted[replay], 1)
        runs[:, order[0]] += ran[0].sum()
        runs[:, order[1:]] += (~sure).astype(np.float32) @ ran[1:].T.astype(np.float32)
    return lineup.mean_rate(counts.__getitem__), lineup.share(runs)


def _candidates(
    lineups: Sequence[Lineup],
    subsets: np.ndarray,
    design: Design,
    rates: Sequence[np.ndarray],
    shares: Sequence[np.ndarray],
    thresholds: Sequence[float] = (np.inf,),
) -> Candidates:
    on_each = [(lineup.members, share) for lineup, share in zip(lineups, shares, strict=True)]
    return Candidates(
        subsets,
        np.full(len(subsets), PREFERENCE.index(design.strategy), np.int8),
        np.full(len(subsets), _NO_GATE if design.gate is None else design.gate, np.int8),
        np.broadcast_to(thresholds, len(subsets)),
        np.column_stack(rates),
        np.column_stack([predict_ms(*each) for each in on_each]),
        np.column_stack([predict_joules(*each) for each in on_each]),
    )


def _count_right(strategy: str, replay: Replay) -> np.ndarray:
    return np.sum([count_right(block, strategy) for block in replay.blocks], axis=0)


def _shares_in_every_subset(lineup: Lineup) -> dict[bool, np.ndarray]:
    agree = np.concatenate([replay.agree[:, :, replay.found] for replay in lineup.replays], axis=2)
    runs = runs_in_every_subset(agree, lineup.fastest_first)
    return {by_character: lineup.share(table) for by_character, table in runs.items()}
