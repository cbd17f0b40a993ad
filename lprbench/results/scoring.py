"""The figures for readers. Every text here is already normalised."""

from collections.abc import Mapping, Sequence
from statistics import fmean

import numpy as np
from rapidfuzz.distance import Hamming, Levenshtein
from rapidfuzz.process import cpdist

from lprbench.device.pipeline.text import fold
from lprbench.results.schema import MeanRates, OcrAccuracy

_RESAMPLES = 2000
_TAIL = 0.025


def score_texts(
    truths: Sequence[str], texts: Sequence[str], groups: Sequence[int] | None = None
) -> OcrAccuracy:
    """`groups` ties together the plates of one track or identity, and gives the interval."""
    edits = cpdist(truths, texts, scorer=Levenshtein.distance)
    agreeing = cpdist(truths, texts, scorer=Hamming.similarity)
    pairs = list(zip(truths, texts, strict=True))
    right = edits == 0
    return OcrAccuracy(
        n=len(pairs),
        recognition_rate=right.mean(),
        recognition_rate_folded=fmean(fold(truth) == fold(text) for truth, text in pairs),
        recognition_rate_interval=None if groups is None else rate_interval(right, groups),
        character_accuracy=agreeing.sum() / sum(max(map(len, pair)) for pair in pairs),
        cer=edits.sum() / sum(map(len, truths)),
        edit_distance=edits.mean(),
    )


def rate_interval(right: np.ndarray, groups: Sequence[int]) -> tuple[float, float] | None:
    """A 95% bootstrap interval that resamples whole groups."""
    _, group_of = np.unique(groups, return_inverse=True)
    tallies = np.stack([np.bincount(group_of, right), np.bincount(group_of)], axis=1)
    count = len(tallies)
    # Resampling cannot vary a perfect or a null score, so those take the exact binomial bound.
    if right.all():
        return _TAIL ** (1 / count), 1.0
    if not right.any():
        return 0.0, 1 - _TAIL ** (1 / count)
    # Groups with equal tallies are interchangeable, so the cost does not grow with their number.
    kinds, frequencies = np.unique(tallies, axis=0, return_counts=True)
    draws = np.random.default_rng(0).multinomial(count, frequencies / count, _RESAMPLES)
    hits, totals = (draws @ kinds).T
    low, high = np.quantile(hits / totals, [_TAIL, 1 - _TAIL])
    # One track resamples only to itself, which would pass for certainty.
    return (float(low), float(high)) if low < high else None


def mean_rates(accuracy: Mapping[str, OcrAccuracy]) -> MeanRates:
    def mean_of(role: str) -> float | None:
        rates = [each.recognition_rate for each in accuracy.values() if each.role == role]
        return fmean(rates) if rates else None

    return MeanRates(
        all=fmean(each.recognition_rate for each in accuracy.values()),
        intra=mean_of("intra"),
        cross=mean_of("cross"),
    )
