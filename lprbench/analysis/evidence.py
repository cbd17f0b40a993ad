"""How a choice fares on plates that took no part in it, against the best single model."""

import math
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np

from lprbench.analysis.candidates import Design
from lprbench.analysis.choice import Choice, choose
from lprbench.analysis.comparison_noise import PairedChange, rate_margin
from lprbench.analysis.pool import PlateSet, Pool
from lprbench.analysis.rating import selection_sets
from lprbench.analysis.replay import Replay
from lprbench.analysis.search_schema import Evidence, Question
from lprbench.results.scoring import rate_interval

FOLDS = 5
_MIN_GROUPS = 2 * FOLDS


def read_right(replay: Replay, design: Design) -> np.ndarray:
    voted = replay.right(design.voters, design.strategy)
    if design.gate is None or design.threshold is None:
        return voted
    return np.where(
        replay.sure(design.gate, [design.threshold])[0], replay.alone[design.gate], voted
    )


def gather_evidence(pools: Sequence[Pool], choice: Choice, question: Question) -> list[Evidence]:
    """For each device. They all hold the same plates."""
    tests = [[plates for plates in pool.plate_sets if plates.split == "test"] for pool in pools]
    right = [[_both(choice, device, p) for p in sets] for device, sets in enumerate(tests)]
    selection = selection_sets(pools[0].plate_sets)
    used = [at for at, plates in enumerate(tests[0]) if any(plates is s for s in selection)]
    folds = _folds([tests[0][at] for at in used])
    for fold in range(FOLDS if folds else 0):
        # Entries, ranking, calibration, subset and threshold are all chosen anew.
        others = [
            replace(pool, plate_sets=_taken([sets[at] for at in used], [f != fold for f in folds]))
            for pool, sets in zip(pools, tests, strict=True)
        ]
        blind = choose(others, question)
        for device, sets in enumerate(tests):
            for at, numbers in zip(used, folds, strict=True):
                for held_out in _taken([sets[at]], [numbers == fold]):
                    right[device][at][:, numbers == fold] = _both(blind, device, held_out)
    return [
        _evidence(sets, outcomes, lineup.members[0].name, bool(used), bool(folds))
        for sets, outcomes, lineup in zip(tests, right, choice.field.lineups, strict=True)
    ]


def _both(choice: Choice, device: int, plates: PlateSet) -> np.ndarray:
    """Where the chosen ensemble is right, and where the best single model is."""
    ensemble = read_right(choice.standing.lineups[device].replay(plates), choice.design)
    texts = plates.texts[choice.field.lineups[device].ranked[0]]
    return np.array([ensemble, [a == b for a, b in zip(texts, plates.truths, strict=True)]])


def _folds(plate_sets: Sequence[PlateSet]) -> list[np.ndarray]:
    """Each plate's fold, the same for a whole group. Nothing where the groups are too few."""
    rng, dealt, folds = np.random.default_rng(0), 0, []
    for plates in plate_sets:
        groups = np.array(plates.identities)
        folds.append((rng.permutation(groups.max() + 1)[groups] + dealt) % FOLDS)
        dealt += groups.max() + 1
    return folds if dealt >= _MIN_GROUPS else []


def _taken(plate_sets: Sequence[PlateSet], masks: Sequence[np.ndarray]) -> list[PlateSet]:
    pairs = zip(plate_sets, masks, strict=True)
    return [plates.take(np.flatnonzero(mask).tolist()) for plates, mask in pairs if mask.any()]


def _evidence(
    tests: list[PlateSet], right: list[np.ndarray], best_model: str, on_tests: bool, in_folds: bool
) -> Evidence:
    rate, alone = (fmean(both[row].mean() for both in right) for row in (0, 1))
    changes, intervals = [], []
    for plates, (ensemble, single) in zip(tests, right, strict=True):
        steps = np.bincount(plates.identities, ensemble.astype(int) - single) / len(single)
        changes.append(PairedChange(steps[steps != 0].tolist(), len(steps)))
        intervals.append((ensemble.mean(), rate_interval(ensemble, plates.identities)))
    gain, margin = rate - alone, rate_margin(changes)
    return Evidence(
        method=("cross-validation" if in_folds else None) if on_tests else "validation",
        recognition_rate=rate,
        interval=_interval_of_mean(rate, intervals),
        best_model=best_model,
        best_model_rate=alone,
        gain=gain,
        gain_interval=None if margin is None else (gain - margin, gain + margin),
    )


def _interval_of_mean(
    mean: float, datasets: list[tuple[float, tuple[float, float] | None]]
) -> tuple[float, float] | None:
    """The datasets are independent, so the reaches of their intervals add in squares."""
    reaches = [(rate - ends[0], ends[1] - rate) for rate, ends in datasets if ends]
    if len(reaches) < len(datasets):
        return None
    below, above = (math.hypot(*side) / len(datasets) for side in zip(*reaches, strict=True))
    return mean - below, mean + above
