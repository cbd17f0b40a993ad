"""The search itself. It sees only the plates that choices are made on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from lprbench.analysis.candidates import Candidates, Design, every_subset, joined, variants
from lprbench.analysis.limits import Standing
from lprbench.analysis.lineup import RATE_DIGITS, Lineup, line_up
from lprbench.analysis.outcomes import Voters
from lprbench.analysis.pool import Pool
from lprbench.analysis.search_schema import Question, VoteTrial
from lprbench.device.pipeline.further_votes import FURTHER_STRATEGIES
from lprbench.device.pipeline.vote import STRATEGIES

THRESHOLDS = (0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.92, 0.94, 0.96, 0.98, 0.99, 0.995)
_SMALLEST_TRIAL = 3


@dataclass(frozen=True)
class Field:
    """All that was weighed for one choice of entries."""

    lineups: list[Lineup]
    plain: Candidates
    """Every subset under Paper F's strategies."""
    candidates: Candidates
    further_votes: list[VoteTrial]


@dataclass(frozen=True)
class Choice:
    field: Field
    """With each model on its best entry, which the winner need not be from."""
    standing: Standing
    row: int

    @property
    def design(self) -> Design:
        return self.standing.candidates.design(self.row)


def choose(pools: Sequence[Pool], question: Question) -> Choice:
    """One ensemble for all the pools, each of which is a device."""
    field = _field(line_up(pools, None), question)
    best = None
    for each in (field, *(_field(lineups, question) for lineups in _frugal(pools, question))):
        for standing in _standings(each.lineups, each.candidates, question):
            key, row = standing.best()
            if best is None or key < best[0]:
                best = key, standing, row
    assert best is not None
    return Choice(field, *best[1:])


def _frugal(pools: Sequence[Pool], question: Question) -> Iterator[list[Lineup]]:
    """Every runtime takes memory, so under that limit all members are also tried on each one."""
    runtimes = sorted({member.runtime or "" for pool in pools for member in pool.members})
    if question.max_memory_bytes and len(runtimes) > 1:
        yield from (line_up(pools, runtime) for runtime in runtimes)


def _standings(
    lineups: list[Lineup], candidates: Candidates, question: Question
) -> Iterator[Standing]:
    detectors: Sequence[int | None] = range(len(lineups[0].detectors))
    return (Standing(question, lineups, candidates, each) for each in detectors or [None])


def _field(lineups: list[Lineup], question: Question) -> Field:
    plain = every_subset(lineups, [question.strategy] if question.strategy else STRATEGIES)
    trials = [] if question.strategy else _try_further_votes(lineups)
    seeds = _promising(lineups, plain, question)
    groups = [*(seed.voters for seed in seeds), *_top_models(lineups[0])]
    seeds += [Design(voters, t.strategy) for t in trials if t.kept for voters in groups]
    derived = [
        variants(lineups, seed, THRESHOLDS) for seed in dict.fromkeys(seeds) if len(seed.voters) > 1
    ]
    return Field(lineups, plain, joined([plain, *derived]), trials)


def _promising(lineups: list[Lineup], plain: Candidates, question: Question) -> list[Design]:
    """Those to make cascades of: the frontier, also within limits, and each size's best."""
    slowest, sizes = plain.latencies.max(axis=1), np.bitwise_count(plain.subsets)
    rows = [plain.frontier(slowest), plain.frontier(sizes)]
    if question.max_joules:
        rows.append(plain.frontier(plain.joules.max(axis=1)))
    if question.max_memory_bytes or question.max_size_bytes:
        rows += [plain.frontier(slowest, s.has_room) for s in _standings(lineups, plain, question)]
    return [plain.design(row) for row in np.unique(np.concatenate(rows))]


def _try_further_votes(lineups: list[Lineup]) -> list[VoteTrial]:
    """On the top models by accuracy, which unlike the frontier were not picked to suit a rule."""
    groups = _top_models(lineups[0])
    if not groups:
        return []

    def rate(strategy: str) -> float:
        return fmean(_rate(each, voters, strategy) for each in lineups for voters in groups)

    # Stand-ins replace a text position by position, so shifted ones no longer match.
    redacted = any(lineup.pool.redacted for lineup in lineups)
    baseline = rate("mv-hc")
    return [
        VoteTrial(strategy=strategy, gain=round(rate(strategy) - baseline, RATE_DIGITS))
        for strategy in FURTHER_STRATEGIES
        if not (redacted and strategy == "aligned")
    ]


def _top_models(lineup: Lineup) -> list[Voters]:
    return [tuple(range(size)) for size in range(_SMALLEST_TRIAL, len(lineup.members) + 1)]


def _rate(lineup: Lineup, voters: Voters, strategy: str) -> float:
    return float(lineup.mean_rate(lambda each: each.right(voters, strategy).sum()))
