"""Which plates each of many ensembles reads right."""

from collections.abc import Sequence

import numpy as np

from lprbench.analysis.pool import PlateSet
from lprbench.device.pipeline.text import fold
from lprbench.device.pipeline.vote import vote_many

Voters = tuple[int, ...]
"""Rows of a plate set, best member first."""

# Bounds the memory of fixed-width text arrays, and the reach of one overlong text.
_BLOCK_PLATES = 8192


def read_right(
    plates: PlateSet, groups: Sequence[Voters], strategies: Sequence[str], folded: bool
) -> np.ndarray:
    """Booleans indexed by group of voters, strategy and plate."""
    right = np.empty((len(groups), len(strategies), len(plates.truths)), bool)
    for start in range(0, len(plates.truths), _BLOCK_PLATES):
        block = slice(start, start + _BLOCK_PLATES)
        rows = [row[block] for row in (plates.truths, *plates.texts)]
        table = np.array([list(map(fold, row)) for row in rows] if folded else rows)
        confidences = np.array([row[block] for row in plates.confidences])
        ballots = _Ballots(table[0], table[1:], confidences)
        for index, voters in enumerate(groups):
            right[index, :, block] = ballots.read_right(voters, strategies)
    return right


class _Ballots:
    def __init__(self, truths: np.ndarray, texts: np.ndarray, confidences: np.ndarray) -> None:
        self._truths, self._texts, self._confidences = truths, texts, confidences
        self._right = texts == truths
        self._wrong = ~self._right & (texts != "")

    def read_right(self, voters: Voters, strategies: Sequence[str]) -> np.ndarray:
        """Holds a vote only on the plates where counting right and wrong voters leaves doubt."""
        rows = np.array(voters)
        right_votes, wrong_votes = self._right[rows].sum(axis=0), self._wrong[rows].sum(axis=0)
        outcomes = np.empty((len(strategies), len(self._truths)), bool)
        for outcome, strategy in zip(outcomes, strategies, strict=True):
            # Under `hc` one wrong voter can win. The other rules yield to an outright majority.
            outcome[:] = right_votes > wrong_votes
            doubtful = wrong_votes > 0 if strategy == "hc" else ~outcome
            if not strategy.startswith("mvcp"):
                # Only a vote by position can give a text that no member read.
                doubtful &= right_votes > 0
            columns = np.flatnonzero(doubtful)
            cells = np.ix_(rows, columns)
            fused = vote_many(self._texts[cells], self._confidences[cells], strategy)
            outcome[columns] = fused == self._truths[columns]
        return outcomes
