"""How many plates every subset of the members reads right, without holding a single vote.

A subset is a number with bit `i` set for member `i`. Give each member the value 2^members for its
vote, plus a power of two for its place in the tie-break. Then the truth beats a rival text, or a
rival character, exactly if the values of its voters in the subset add up to more. So each such
duel is one linear sum over all subsets, and a plate is right if all its duels are won.
"""

from functools import cache

import numpy as np

from lprbench.analysis.outcomes import Ballots

MAX_EXHAUSTIVE = 16
"""Subsets fit 16 bits, and sums of values are exact in FP32."""

# So that the arrays stay in the processor's cache, and a count fits a byte.
_DUELS_AT_ONCE = 128
_LOW_BITS = 10


@cache
def membership(members: int) -> np.ndarray:
    """Ones and zeros, with a row a subset and a column a member."""
    return bits_of(np.arange(1 << members), members)


def bits_of(subsets: np.ndarray, members: int) -> np.ndarray:
    return (subsets[:, None] >> np.arange(members) & 1).astype(np.int8)


def subset_of(chosen: np.ndarray) -> np.ndarray:
    """From booleans with a row a member."""
    return (1 << np.arange(len(chosen))) @ chosen


def count_right(ballots: Ballots, strategy: str) -> np.ndarray:
    members = len(ballots.texts)
    unanimous = ballots.right.all(axis=0)
    counts = np.full(1 << members, unanimous.sum())
    counts[0] = 0
    plates, supporters, rivals = _duels(ballots, np.flatnonzero(~unanimous), strategy)
    duels = (bits_of(supporters, members) - bits_of(rivals, members)).astype(np.float32)
    duels *= _values(ballots.confidences, strategy)[plates]
    duels_of_plate = np.bincount(plates)[plates]
    for size in np.unique(duels_of_plate):
        counts += _count_all_won(duels[duels_of_plate == size].reshape(-1, size, members))
    return counts


def _values(confidences: np.ndarray, strategy: str) -> np.ndarray:
    """With a row a plate."""
    priority = np.zeros_like(confidences) if strategy.endswith("-bm") else confidences
    places = np.argsort(np.argsort(-priority.T, kind="stable"))
    members = len(confidences)
    return (0 if strategy == "hc" else 2.0**members) + 2.0 ** (members - 1 - places)


def _duels(ballots: Ballots, plates: np.ndarray, strategy: str) -> tuple[np.ndarray, ...]:
    """In the plates' order: each duel's plate, the truth's supporters and the rival's."""
    plates, truths, choices = _contests(ballots, plates, strategy)
    voting = (ballots.texts != "")[:, plates]
    supporters = subset_of(voting & (choices == truths))
    wrong = voting & (choices != truths)
    # Without any rival, the truth still needs a voter: it has one duel against nobody.
    keys = [(plates << 32 | supporters << 16)[~ballots.wrong.any(axis=0)[plates]]]
    for choice, is_wrong in zip(choices, wrong, strict=True):
        at = np.flatnonzero(is_wrong)
        rivals = subset_of(wrong[:, at] & ((choices[:, at] == choice[at]) | (strategy == "hc")))
        keys.append(plates[at] << 32 | supporters[at] << 16 | rivals)
    unique = np.unique(np.concatenate(keys))
    unique = unique[~np.isin(unique >> 32, plates[supporters == 0])]
    return unique >> 32, unique >> 16 & 0xFFFF, unique & 0xFFFF


def _contests(ballots: Ballots, plates: np.ndarray, strategy: str) -> tuple[np.ndarray, ...]:
    """Each plate, or each position up to its end mark: the plate, the truth and the choices."""
    truths, texts = ballots.truths[plates], ballots.texts[:, plates]
    if not strategy.startswith("mvcp"):
        return plates, truths, texts
    width = texts.itemsize // 4 + 1
    table = np.vstack([truths, texts]).astype(f"U{width}", order="C")
    characters = table.view(np.uint32).reshape(*table.shape, width)
    at, positions = np.nonzero(np.arange(width) <= np.char.str_len(truths)[:, None])
    return plates[at], characters[0, at, positions], characters[1:, at, positions]


@np.errstate()  # which restores the buffer's size
def _count_all_won(duels: np.ndarray) -> np.ndarray:
    """`duels` is indexed by plate, duel and member."""
    # numpy would copy broadcast rows shorter than its buffer, which doubles the time.
    np.setbufsize(256)
    plates, size, members = duels.shape
    # A sum is that of the subset's low bits plus that of its high bits, so two small products do.
    low = min(members, _LOW_BITS)
    lows, highs = (membership(bits).T.astype(np.float32) for bits in (low, members - low))
    counts = np.zeros((highs.shape[1], lows.shape[1]), int)
    step = max(1, _DUELS_AT_ONCE // size)
    for start in range(0, plates, step):
        some = duels[start : start + step].reshape(-1, members)
        low_sums, high_sums = some[:, :low] @ lows, some[:, low:] @ highs
        won = low_sums[:, None, :] > -high_sums[:, :, None]
        right = won.reshape(-1, size, *counts.shape).all(axis=1)
        counts += right.view(np.uint8).sum(axis=0, dtype=np.uint8)
    return counts.ravel()
