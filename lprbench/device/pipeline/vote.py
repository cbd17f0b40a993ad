"""Paper F's five ways to turn several members' readings of a plate into one text.

Members always come best first. `max` and `argmax` take the first of equals, so every tie that a
rule leaves open goes to the better member. `vote` is for one plate, on which numpy's overhead
would dwarf the count. A property test holds `vote_many` equal to it.
"""

from itertools import takewhile, zip_longest
from typing import List, Sequence

import numpy as np

STRATEGIES = ("hc", "mv-bm", "mv-hc", "mvcp-bm", "mvcp-hc")

# numpy pads the shorter texts of an array with this code point, which makes it the end mark.
_END = 0


def vote(texts: Sequence[str], confidences: Sequence[float], strategy: str) -> str:
    """One plate's fused text, from normalised texts. An empty text abstains."""
    _check(strategy)
    cast = [text for text in texts if text]
    if strategy.endswith("hc"):
        cast = most_confident_first(texts, confidences)
    if not cast:
        return ""
    if strategy.startswith("mvcp"):
        return "".join(takewhile(bool, map(most_voted, zip_longest(*cast, fillvalue=""))))
    return cast[0] if strategy == "hc" else most_voted(cast)


def most_confident_first(texts: Sequence[str], confidences: Sequence[float]) -> List[str]:
    """The texts of the members that did not abstain."""
    return [text for text, _ in sorted(zip(texts, confidences), key=lambda each: -each[1]) if text]


def most_voted(choices: Sequence[str]) -> str:
    return max(choices, key=choices.count)


def vote_many(texts: np.ndarray, confidences: np.ndarray, strategy: str) -> np.ndarray:
    """Each plate's fused text, from arrays with a row a member and a column a plate."""
    _check(strategy)
    voting = texts != ""
    priority = np.zeros_like(confidences) if strategy.endswith("-bm") else confidences
    if strategy.startswith("mvcp"):
        return _vote_by_position(texts, voting, priority)
    candidates = voting if strategy == "hc" else _with_most_votes(texts, voting)
    return _choice_of_foremost(texts, candidates, priority)


def _check(strategy: str) -> None:
    if strategy not in STRATEGIES:
        raise ValueError("unknown strategy: {}".format(strategy))


def _vote_by_position(texts: np.ndarray, voting: np.ndarray, priority: np.ndarray) -> np.ndarray:
    members, plates = texts.shape
    width = texts.itemsize // 4
    characters = np.ascontiguousarray(texts).view(np.uint32).reshape(members, plates, width)
    fused = np.full((plates, width), _END, np.uint32)
    unfinished = np.arange(plates)
    for position in range(width):
        choices = characters[:, :, position].take(unfinished, axis=1)
        candidates = _with_most_votes(choices, voting.take(unfinished, axis=1))
        winners = _choice_of_foremost(choices, candidates, priority.take(unfinished, axis=1))
        fused[unfinished, position] = winners
        unfinished = unfinished[winners != _END]
        if not unfinished.size:
            break
    return fused.view(texts.dtype).reshape(plates)


def _with_most_votes(choices: np.ndarray, voting: np.ndarray) -> np.ndarray:
    """Which members voted for a choice that no other choice outvotes."""
    votes = voting.astype(np.uint16)
    for member in range(1, len(choices)):
        agreeing = (choices[:member] == choices[member]) & voting[:member] & voting[member]
        votes[:member] += agreeing
        votes[member] += agreeing.sum(axis=0, dtype=np.uint16)
    return voting & (votes == votes.max(axis=0))


def _choice_of_foremost(
    choices: np.ndarray, candidates: np.ndarray, priority: np.ndarray
) -> np.ndarray:
    # Where all abstain this is the first member's choice, which is empty like the others.
    foremost = np.where(candidates, priority, -np.inf).argmax(axis=0)
    return choices[foremost, np.arange(choices.shape[1])]
