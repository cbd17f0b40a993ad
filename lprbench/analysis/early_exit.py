"""On which plates a member runs, when those that cannot change the answer are spared.

`device.pipeline.poll` decides that for one plate, and a property test holds both functions here
equal to it. `agree` is indexed by member, member and plate, and is False for an abstention.
"""

from collections.abc import Sequence

import numpy as np

from lprbench.analysis.subsets import membership, subset_of

_CELLS_AT_ONCE = 1 << 18


def members_run(
    agree: np.ndarray, order: Sequence[int], weights: np.ndarray, by_character: bool
) -> np.ndarray:
    """Booleans with a row for each member of `order`. An abstention must weigh 0."""
    leader, second, total = np.zeros((3, agree.shape[2]), weights.dtype)
    ran = np.ones((len(order), agree.shape[2]), bool)
    for done, member in enumerate(order[:-1], start=1):
        earlier = list(order[: done - 1])
        before = (weights[earlier] * agree[member, earlier]).sum(axis=0, dtype=weights.dtype)
        after = before + weights[member]
        second = np.where(before == leader, second, np.maximum(second, np.minimum(after, leader)))
        leader, total = np.maximum(leader, after), total + weights[member]
        ran[done] = leader - (total - leader if by_character else second) <= len(order) - done
    return ran


def runs_in_every_subset(agree: np.ndarray, order: Sequence[int]) -> dict[bool, np.ndarray]:
    """By whether the vote is by character: the number of plates, for each subset and member."""
    members, plates = len(order), agree.shape[2]
    subsets = np.arange(1 << members, dtype=np.uint16)
    # What has run when a member's turn comes never includes the last one.
    settled = _plates_led(agree, np.flatnonzero(subsets >> order[-1] & 1 == 0))
    runs = {kind: np.empty((1 << members, members), int) for kind in settled}
    earlier = 0
    for member in order:
        done = subsets & earlier
        remaining = np.bitwise_count(subsets - done)
        for kind, table in settled.items():
            runs[kind][:, member] = plates - table[remaining, done]
        earlier |= 1 << member
    return {kind: table * membership(members) for kind, table in runs.items()}


def _plates_led(agree: np.ndarray, subsets: np.ndarray) -> dict[bool, np.ndarray]:
    """On how many plates each subset's leading text is ahead by more than each margin."""
    members = len(agree)
    tables = {kind: np.zeros((members + 1, len(subsets)), int) for kind in (False, True)}
    # Each byte of a subset is counted apart, which numpy does much faster.
    low, high = subsets.astype(np.uint8), (subsets >> 8).astype(np.uint8)
    votes_of_byte = [
        np.bitwise_count(np.arange(256, dtype=np.uint8)[:, None] & b) for b in (low, high)
    ]
    step = max(1, min(255, _CELLS_AT_ONCE // len(subsets)))
    patterns, repeats = _patterns(agree)
    for repeat in np.unique(repeats):
        alike = patterns[repeats == repeat]
        for start in range(0, len(alike), step):
            block = alike[start : start + step]
            leader, second, total = np.zeros((3, len(block), len(subsets)), np.int8)
            for camp in block.T[block.any(axis=0)]:
                votes = (votes_of_byte[0][camp & 255] + votes_of_byte[1][camp >> 8]).view(np.int8)
                np.maximum(second, np.minimum(leader, votes), out=second)
                np.maximum(leader, votes, out=leader)
                total += votes
            for kind, lead in ((False, leader - second), (True, leader - (total - leader))):
                for margin in range(1, (members + 1) // 2):
                    ahead = (lead > margin).view(np.uint8).sum(axis=0, dtype=np.uint8)
                    tables[kind][margin] += repeat * ahead
    whole = {kind: np.zeros((members + 1, 1 << members), int) for kind in tables}
    for kind, table in tables.items():
        whole[kind][:, subsets] = table
    return whole


def _patterns(agree: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct ways in which the members split into camps, and on how many plates each."""
    camps = np.stack(
        [subset_of(row) * ~row[:member].any(axis=0) for member, row in enumerate(agree)]
    )
    patterns, repeats = np.unique(np.sort(camps.T), axis=0, return_counts=True)
    return patterns, repeats
