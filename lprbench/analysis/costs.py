"""What ensembles cost, from what their members cost alone. An unknown figure gives NaN.

`shares` has a row an ensemble and a column a member: the share of plates on which it runs.
"""

from collections.abc import Sequence

import numpy as np

from lprbench.analysis.pool import Detector, Member
from lprbench.analysis.subsets import membership

_LATENCY_DIGITS = 9


def predict_ms(members: Sequence[Member], shares: np.ndarray) -> np.ndarray:
    """Members with one input shape are taken to share its pre-processing."""
    pre = np.array([member.pre_ms or 0 if member.input_shape else 0 for member in members])
    total = shares @ (_column(members, "latency_ms") - pre)
    for shape in dict.fromkeys(tuple(member.input_shape or ()) for member in members):
        sharing = [tuple(member.input_shape or ()) == shape for member in members]
        total += (shares[:, sharing] * pre[sharing]).max(axis=1)
    turns = shares.sum(axis=1)
    return (total + np.where(turns > 1, turns * _turn_ms(members), 0)).round(_LATENCY_DIGITS)


def _turn_ms(members: Sequence[Member]) -> float:
    """What a member's turn adds: the vote, and caches that others have cooled.

    It was measured to be about the quickest pre- and post-processing, which scales with the device.
    """
    return min((member.pre_ms or 0) + (member.post_ms or 0) for member in members)


def summed_ms(members: Sequence[Member]) -> np.ndarray:
    """Paper F's latency, for every subset."""
    return _total(members, "latency_ms", membership(len(members))).round(_LATENCY_DIGITS)


def predict_joules(members: Sequence[Member], shares: np.ndarray) -> np.ndarray:
    return _total(members, "joules", shares)


def memory_bytes(members: Sequence[Member], detector: Detector | None) -> np.ndarray:
    """For every subset: each runtime once, and each model's share."""
    parts, present = _with(members, detector)
    total = _total(parts, "model_memory_bytes", present)
    bare = _column(parts, "runtime_memory_bytes")
    for runtime in dict.fromkeys(part.runtime for part in parts):
        on_it = [part.runtime == runtime for part in parts]
        total += np.where(present[:, on_it], bare[on_it], 0).max(axis=1)
    return total


def size_bytes(members: Sequence[Member], detector: Detector | None) -> np.ndarray:
    """For every subset."""
    parts, present = _with(members, detector)
    return _total(parts, "size_bytes", present)


def _with(members: Sequence[Member], detector: Detector | None) -> tuple[list[Member], np.ndarray]:
    present = membership(len(members))
    if detector is None:
        return list(members), present
    return [*members, detector], np.pad(present, [(0, 0), (0, 1)], constant_values=1)


def _total(members: Sequence[Member], key: str, shares: np.ndarray) -> np.ndarray:
    values = _column(members, key)
    unknown = shares[:, np.isnan(values)].any(axis=1)
    return np.where(unknown, np.nan, shares @ np.nan_to_num(values))


def _column(members: Sequence[Member], key: str) -> np.ndarray:
    return np.array([getattr(member, key) for member in members], float)
