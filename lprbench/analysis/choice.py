"""The search itself. It sees only the plates that choices are made on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from statistics import fmean

import numpy as np

from lprbench.analysis.candidates import Candidates, Design, every_subset, joined, variants
from lprbench.analysis.leanings import Detectors, detector_options, leanings_for
from lprbench.analysis.limits import Standing
from lprbench.analysis.lineup import RATE_DIGITS, Leaning, Lineup, line_up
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
    leanings = leanings_for(pools, question)
    detectors = detector_options(pools, leanings)
    fields = (_field(lineups, detectors, question) for lineups in _lineups(pools, leanings))
    usual = next(fields)
    standings = (
        Standing(question, field.lineups, field.candidates, each)
        for field in chain([usual], fields)
        for each in detectors
    )
    (_, row), standing = min(((each.best(), each) for each in standings), key=lambda e: e[0][0])
    return Choice(usual, standing, row)


def _lineups(pools: Sequence[Pool], leanings: Sequence[Leaning]) -> Iterator[list[Lineup]]:
    """Leanings often take the same entries, which are searched once."""
    seen = set()
    for leaning in dict.fromkeys(leanings):
        lineups = line_up(pools, leaning)
        if (rows := tuple(tuple(lineup.rows) for lineup in lineups)) not in seen:
            seen.add(rows)
            yield lineups


def _field(lineups: list[Lineup], detectors: list[Detectors], question: Question) -> Field:
    plain = every_subset(lineups, [question.strategy] if question.strategy else STRATEGIES)
    trials = [] if question.strategy else _try_further_votes(lineups)
    seeds = _promising(lineups, plain, detectors, question)
    groups = [*(seed.voters for seed in seeds), *_top_models(lineups[0])]
    seeds += [Design(voters, t.strategy) for t in trials if t.kept for voters in groups]
    derived = [
        variants(lineups, seed, THRESHOLDS) for seed in dict.fromkeys(seeds) if len(seed.voters) > 1
    ]
    return Field(lineups, plain, joined([plain, *derived]), trials)


def _promising(
    lineups: list[Lineup], plain: Candidates, detectors: list[Detectors], question: Question
) -> list[Design]:
    """Those to make cascades of: the frontier, also within limits, and each size's best."""
    slowest, sizes = plain.latencies.max(axis=1), np.bitwise_count(plain.subsets)
    rows = [plain.frontier(slowest), plain.frontier(sizes)]
    if question.max_joules:
        rows.append(plain.frontier(plain.joules.max(axis=1)))
    if question.max_memory_bytes or question.max_size_bytes:
        standings = (Standing(question, lineups, plain, each) for each in detectors)
        rows += [plain.frontier(slowest, each.has_room) for each in standings]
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
