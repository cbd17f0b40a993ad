"""How large a change chance alone could give, at 95%."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from scipy.special import stdtrit

from lprbench.results.schema import Latency

# With fewer, not even a change in every group is significant, so a test would pass anything.
MIN_GROUPS = 6
_NORMAL_975 = 1.959964


def speed_margin(first: Latency, other: Latency) -> float | None:
    """The factor by which the ratio of two means is uncertain: Welch's t on process means.

    Calls within a process share its memory layout, caches and clocks, so they are no measure of
    noise. A lone process is taken to vary as the other side's do; two lone ones give None.
    """
    counts = [max(len(each.process_means), 1) for each in (first, other)]
    spreads = [_relative_variance(each) for each in (first, other) if len(each.process_means) > 1]
    if not spreads:
        return None
    if len(spreads) == 1:
        variance, freedom = spreads[0] * (1 + 1 / max(counts)), max(counts) - 1.0
    else:
        shares = [spread / count for spread, count in zip(spreads, counts, strict=True)]
        variance = sum(shares)
        if not variance:
            return 1.0
        freedom = 1 / sum(
            (s / variance) ** 2 / (n - 1) for s, n in zip(shares, counts, strict=True)
        )
    return math.exp(stdtrit(freedom, 0.975) * math.sqrt(variance))


def _relative_variance(latency: Latency) -> float:
    means = latency.process_means
    centre = math.fsum(means) / len(means)
    return math.fsum((mean / centre - 1) ** 2 for mean in means) / (len(means) - 1)


@dataclass(frozen=True)
class PairedChange:
    """How the groups of one dataset fared. A group is a track or one plate's pictures."""

    steps: list[float]
    """What each group that changed added to the rate."""
    groups: int


def rate_margin(datasets: Sequence[PairedChange]) -> float | None:
    """Half the interval of the difference in the mean rate: McNemar's test on whole groups.

    If the two sides are alike, each group's step is as likely to be up as down, and their sum
    has the variance below. The continuity correction is one step of the usual size.
    """
    if sum(each.groups for each in datasets) < MIN_GROUPS:
        return None
    steps = [step / len(datasets) for each in datasets for step in each.steps]
    if not steps:
        # The rule of three, for what was never seen to happen.
        return 3 / len(datasets) / min(each.groups for each in datasets)
    variance = sum(step**2 for step in steps)
    return _NORMAL_975 * math.sqrt(variance) + variance / sum(map(abs, steps))
