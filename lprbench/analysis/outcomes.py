"""Which plates each of many ensembles reads right."""

import copy
from collections.abc import Iterator, Sequence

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
    for block, ballots in in_blocks(plates, folded):
        for index, voters in enumerate(groups):
            right[index, :, block] = ballots.read_right(voters, strategies)
    return right


def in_blocks(plates: PlateSet, folded: bool) -> Iterator[tuple[slice, "Ballots"]]:
    for start in range(0, len(plates.truths), _BLOCK_PLATES):
        block = slice(start, start + _BLOCK_PLATES)
        rows = [row[block] for row in (plates.truths, *plates.texts)]
        table = np.array([list(map(fold, row)) for row in rows] if folded else rows)
        confidences = np.array([row[block] for row in plates.confidences])
        yield block, Ballots(table[0], table[1:], confidences)


class Ballots:
    """Arrays with a row a member and a column a plate."""

    def __init__(self, truths: np.ndarray, texts: np.ndarray, confidences: np.ndarray) -> None:
        self.truths, self.texts, self.confidences = truths, texts, confidences
        self.right = texts == truths
        self.wrong = ~self.right & (texts != "")

    def with_confidences(self, confidences: np.ndarray) -> "Ballots":
        changed = copy.copy(self)
        changed.confidences = confidences
        return changed

    def read_right(self, voters: Voters, strategies: Sequence[str]) -> np.ndarray:
        """Holds a vote only on the plates where counting right and wrong voters leaves doubt."""
        rows = np.array(voters)
        right_votes, wrong_votes = self.right[rows].sum(axis=0), self.wrong[rows].sum(axis=0)
        outcomes = np.empty((len(strategies), len(self.truths)), bool)
        for outcome, strategy in zip(outcomes, strategies, strict=True):
            # Under `hc` one wrong voter can win. The other rules yield to an outright majority.
            outcome[:] = right_votes > wrong_votes
            doubtful = wrong_votes > 0 if strategy == "hc" else ~outcome
            if not strategy.startswith("mvcp"):
                # Only a vote by position can give a text that no member read.
                doubtful &= right_votes > 0
            columns = np.flatnonzero(doubtful)
            cells = np.ix_(rows, columns)
            fused = vote_many(self.texts[cells], self.confidences[cells], strategy)
            outcome[columns] = fused == self.truths[columns]
        return outcomes
