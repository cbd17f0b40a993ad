"""What an ensemble would have done on stored readings, plate by plate."""

from collections.abc import Sequence

import numpy as np

from lprbench.analysis.calibration import calibrate_many
from lprbench.analysis.early_exit import members_run
from lprbench.analysis.outcomes import Voters, in_blocks
from lprbench.analysis.pool import PlateSet
from lprbench.deploy.fusion_rule import Scaling
from lprbench.device.pipeline.further_votes import WEIGHT_STEPS, aligned_vote
from lprbench.device.pipeline.poll import BY_CHARACTER


class Replay:
    """Arrays have a row a member and a column a plate."""

    def __init__(self, plates: PlateSet, calibration: Sequence[Scaling]) -> None:
        self.plates = plates
        self._places, self.blocks = zip(*in_blocks(plates, folded=False), strict=True)
        self.alone = np.hstack([block.right for block in self.blocks])
        self.agree = np.concatenate([_agreement(block.texts) for block in self.blocks], axis=2)
        self._voting = np.diagonal(self.agree).T.copy()
        self._chances = np.array(
            [
                calibrate_many(np.array(confidences), scaling)
                for confidences, scaling in zip(plates.confidences, calibration, strict=True)
            ]
        )
        self._weights = self._voting * np.round(self._chances * WEIGHT_STEPS) / WEIGHT_STEPS
        self.found = np.ones(len(plates.truths), bool)
        self.found[list(plates.missed)] = False

    def right(self, voters: Voters, strategy: str) -> np.ndarray:
        if strategy == "weighted":
            return self._right_by_weight(list(voters))
        if strategy == "aligned":
            return self._right_aligned(voters)
        blocks = self.blocks
        if strategy == "calibrated":
            strategy = "mv-hc"
            blocks = tuple(
                block.with_confidences(self._chances[:, place])
                for place, block in zip(self._places, blocks, strict=True)
            )
        return np.hstack([block.read_right(voters, [strategy])[0] for block in blocks])

    def ran(self, order: Sequence[int], strategy: str) -> np.ndarray:
        """With exact early exit, and a row for each member of `order`."""
        if strategy == "hc":
            return np.tile(self.found, (len(order), 1))
        weights = self._weights if strategy == "weighted" else self._voting.view(np.int8)
        return members_run(self.agree, order, weights, strategy in BY_CHARACTER) & self.found

    def sure(self, member: int, thresholds: Sequence[float]) -> np.ndarray:
        """Where the member would answer alone, with a row a threshold."""
        return self._voting[member] & (self._chances[member] >= np.array(thresholds)[:, None])

    def _right_by_weight(self, voters: list[int]) -> np.ndarray:
        totals = sum(self.agree[voters, voter] * self._weights[voter] for voter in voters)
        winners = np.where(self._voting[voters], totals, -1).argmax(axis=0)
        return self.alone[voters][winners, np.arange(len(winners))]

    def _right_aligned(self, voters: Voters) -> np.ndarray:
        rows, right = list(voters), self.right(voters, "mv-hc")
        largest = self.agree[np.ix_(rows, rows)].sum(axis=0, dtype=np.int8).max(axis=0)
        # A text with an outright majority wins every place, as it wins under `mv-hc`.
        for plate in np.flatnonzero(2 * largest <= self._voting[rows].sum(axis=0)).tolist():
            texts = [self.plates.texts[row][plate] for row in rows]
            confidences = [self.plates.confidences[row][plate] for row in rows]
            right[plate] = aligned_vote(texts, confidences) == self.plates.truths[plate]
        return right


def _agreement(texts: np.ndarray) -> np.ndarray:
    return (texts[:, None] == texts) & (texts != "")
