"""The options that no other beats in both cost and accuracy."""

import numpy as np


def frontier(costs: np.ndarray, rates: np.ndarray, *tie_breaks: np.ndarray) -> np.ndarray:
    """Their indices, cheapest first. Of equals, the lowest tie-breaks win, and then the first."""
    # Only the cheapest of each rate can be on it, which leaves few to sort.
    levels, level = np.unique(rates, return_inverse=True)
    cheapest = np.full(len(levels), np.inf)
    np.minimum.at(cheapest, level, costs)
    few = np.flatnonzero(costs == cheapest[level])
    order = few[np.lexsort([key[few] for key in (*reversed(tie_breaks), -rates, costs)])]
    best_before = np.maximum.accumulate(np.concatenate([[-np.inf], rates[order]]))[:-1]
    return order[rates[order] > best_before]
