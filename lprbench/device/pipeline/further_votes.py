"""Three votes beyond Paper F's. Members come best first, and an empty text abstains."""

import math
from functools import lru_cache
from typing import Dict, Sequence

from .vote import most_confident_first, most_voted, vote

FURTHER_STRATEGIES = ("calibrated", "weighted", "aligned")
MAX_CONFIDENCE = 1 - 1e-6
"""Confidences are kept this far from 0 and 1, where the log-odds are infinite."""
WEIGHT_STEPS = 1024
"""Weights are multiples of one over this, so that their sums are exact in any order."""


def calibrate(confidence: float, slope: float, intercept: float) -> float:
    """Platt scaling: from a member's own confidence to the chance that it is right."""
    kept = min(max(confidence, 1 - MAX_CONFIDENCE), MAX_CONFIDENCE)
    return 0.5 + 0.5 * math.tanh((slope * math.log(kept / (1 - kept)) + intercept) / 2)


def weight_of(chance: float) -> float:
    return round(chance * WEIGHT_STEPS) / WEIGHT_STEPS


def weighted_vote(texts: Sequence[str], chances: Sequence[float]) -> str:
    """The text whose voters' calibrated confidences add up to most."""
    totals: Dict[str, float] = {}
    for text, chance in zip(texts, chances):
        totals[text] = totals.get(text, 0.0) + weight_of(chance)
    return max(filter(None, texts), key=totals.__getitem__, default="")


def aligned_vote(texts: Sequence[str], confidences: Sequence[float]) -> str:
    """A vote by character that a dropped or added character does not throw out of step."""
    pivot = vote(texts, confidences, "mv-hc")
    cast = most_confident_first(texts, confidences)
    return "".join(map(most_voted, zip(*(_align(text, pivot) for text in cast))))


# Members repeat each other's texts, and a search votes on one plate many times.
@lru_cache(maxsize=8192)
def _align(text: str, pivot: str) -> Sequence[str]:
    """What the text has before the pivot's first character, in its place, after it, and so on."""
    edits = [list(range(len(pivot) + 1))]
    for row, character in enumerate(text, start=1):
        above, line = edits[-1], [row]
        for column, other in enumerate(pivot):
            swapped = above[column] + (character != other)
            line.append(min(swapped, above[column + 1] + 1, line[-1] + 1))
        edits.append(line)
    slots = [""] * (2 * len(pivot) + 1)
    row, column = len(text), len(pivot)
    while row:
        here, character = edits[row][column], text[row - 1]
        if column and here == edits[row - 1][column - 1] + (character != pivot[column - 1]):
            slots[2 * column - 1] = character
            row, column = row - 1, column - 1
        elif here == edits[row - 1][column] + 1:
            slots[2 * column] = character + slots[2 * column]
            row -= 1
        else:
            column -= 1
    return slots
