"""From the search's arrays to its records, with the rates of test plates."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from lprbench.analysis.candidates import Design, outcomes
from lprbench.analysis.choice import Choice
from lprbench.analysis.costs import predict_ms
from lprbench.analysis.evidence import gather_evidence, read_right
from lprbench.analysis.fusion_schema import Rates
from lprbench.analysis.limits import Standing
from lprbench.analysis.lineup import Lineup
from lprbench.analysis.pool import Pool
from lprbench.analysis.rating import Rater
from lprbench.analysis.search_schema import Answer, Evidence, Forecast, Plan, Question
from lprbench.deploy.fusion_rule import FusionRule


class Planner:
    """Describes the designs of one lineup. The pool has all the plates."""

    def __init__(self, pool: Pool, lineup: Lineup) -> None:
        self._lineup = lineup
        self._rater = Rater(pool.plate_sets, folded=False)
        self._replays = {key: lineup.replay(plates) for key, plates in self._rater.needed.items()}

    def rates(self, design: Design) -> Rates:
        counts = {key: int(read_right(each, design).sum()) for key, each in self._replays.items()}
        return self._rater.rates(counts)

    def plan(self, design: Design) -> Plan:
        lineup, members = self._lineup, self._lineup.members
        voted = {replay: replay.right(design.voters, design.strategy) for replay in lineup.replays}
        _, shares = outcomes(lineup, design, [design.threshold or np.inf], voted)
        latency = float(predict_ms(members, shares)[0])
        return Plan(
            strategy=design.strategy,
            models=[members[voter].name for voter in design.voters],
            run_shares={members[each].name: shares[0, each] for each in design.order(lineup)},
            alone_above=design.threshold,
            predicted_ms=latency,
            predicted_fps=1000 / latency,
            **dict(self.rates(design)),
        )


def rule_of(lineup: Lineup, design: Design, folded: bool) -> FusionRule:
    return FusionRule(
        strategy=design.strategy,
        order=tuple(map(design.voters.index, design.order(lineup))),
        calibration=tuple(lineup.calibration[voter] for voter in design.voters),
        alone_above=design.threshold,
        folded=folded,
        member_threads=max(lineup.members[voter].threads or 1 for voter in design.voters),
    )


def answers(pools: Sequence[Pool], choice: Choice, question: Question) -> list[Answer]:
    """One for each device."""
    evidence = gather_evidence(pools, choice, question)
    return [_answer(pool, at, choice, evidence[at]) for at, pool in enumerate(pools)]


def _answer(pool: Pool, device: int, choice: Choice, evidence: Evidence) -> Answer:
    standing, design, cell = choice.standing, choice.design, (choice.row, device)
    lineup, detector = standing.lineups[device], standing.detectors[device]
    recall = 1 if detector is None or detector.recall is None else detector.recall
    rate = evidence.recognition_rate
    return Answer(
        platform=pool.platform,
        unmet=[key for key, misses in standing.misses.items() if misses[cell]],
        plan=Planner(pool, lineup).plan(design),
        members=[lineup.members[voter] for voter in design.voters],
        rule=rule_of(lineup, design, standing.question.folded),
        readers=_forecast(replace(standing, detectors=[None] * len(standing.lineups)), cell, rate),
        detector=detector,
        frame=None if detector is None else _forecast(standing, cell, recall * rate),
        evidence=evidence,
        chosen_on_tests_of=[
            plates.sha256
            for plates in lineup.pool.plate_sets
            if plates.split == "test" and plates.sha256
        ],
    )


def _forecast(standing: Standing, cell: tuple[int, int], recognition_rate: float) -> Forecast:
    return Forecast(
        latency_ms=standing.latencies[cell],
        fps=1000 / standing.latencies[cell],
        memory_bytes=_known(standing.memory[cell]),
        joules=_known(standing.joules[cell]),
        size_bytes=_known(standing.size[cell]),
        selection_rate=standing.rates[cell],
        recognition_rate=recognition_rate,
    )


def _known(figure: float) -> Any:
    return None if math.isnan(figure) else float(figure)
