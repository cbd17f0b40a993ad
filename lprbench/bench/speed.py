"""An entry's speed, memory and conditions, from one process after another."""

from statistics import fmean, stdev

import numpy as np
from scipy.special import stdtrit

from lprbench.bench.link import Message
from lprbench.results.conditions import Conditions, flags_for
from lprbench.results.schema import Entry, Latency, Soak

_MODEL_SHARES = ("pre", "infer", "post")
_MAX_SPREAD = 0.1
_MAX_SLOWING = 0.05


def add_process(entry: Entry, message: Message) -> None:
    before = entry.latency_ms
    earlier = len(before.process_means) if before else 0

    def averaged(mean: float | None, value: float | None) -> float | None:
        if mean is None or value is None:
            return value
        return (mean * earlier + value) / (earlier + 1)

    totals = np.sum(list(message["shares_ms"].values()), axis=0)
    entry.latency_samples_ms = [*entry.latency_samples_ms, *totals.round(4).tolist()]
    means = [*(before.process_means if before else ()), float(totals.mean())]
    known = dict(before) | before.stages if before else {}
    shares = {
        name: averaged(known.get(name), fmean(samples))
        for name, samples in message["shares_ms"].items()
    }
    p50, p90, p99 = np.percentile(entry.latency_samples_ms, [50, 90, 99])
    entry.latency_ms = Latency(
        mean=fmean(means),
        p50=p50,
        p90=p90,
        p99=p99,
        interval=_interval(means),
        process_means=means,
        process_calls=[*(before.process_calls if before else ()), len(totals)],
        network=averaged(before.network if before else None, message["network_ms"]),
        stages=shares if entry.task == "pipeline" else {},
        **{name: shares.get(name) for name in _MODEL_SHARES},
    )
    entry.fps = 1000 / entry.latency_ms.mean
    for name, value in message["means"].items():
        setattr(entry, name, averaged(getattr(entry, name), value))
    for name, value in message["peaks"].items():
        known_peaks = [each for each in (getattr(entry, name), value) if each is not None]
        setattr(entry, name, max(known_peaks, default=None))
    _add_flags(entry, Conditions(**message["conditions"]), message["steady"], means)


def add_soak(entry: Entry, soak: Soak) -> None:
    entry.soak = soak
    entry.flags = entry.flags | (flags_for(soak.conditions) if soak.conditions else {})
    if entry.fps and soak.fps < (1 - _MAX_SLOWING) * entry.fps:
        slowing = f"After {soak.seconds:.0f} s of work it is {1 - soak.fps / entry.fps:.0%} slower."
        entry.flags = entry.flags | {"slows": f"{slowing} Plan with the sustained figure."}


def _interval(means: list[float]) -> tuple[float, float] | None:
    """Student's, over processes: the calls of one process share its luck."""
    if len(means) < 2:
        return None
    margin = float(stdtrit(len(means) - 1, 0.975)) * stdev(means) / len(means) ** 0.5
    return max(0.0, fmean(means) - margin), fmean(means) + margin


def _add_flags(entry: Entry, conditions: Conditions, steady: bool, means: list[float]) -> None:
    entry.conditions = max(filter(None, [conditions, entry.conditions]), key=_severity)
    # These two follow the figures so far, so a later process may clear them.
    flags = {name: text for name, text in entry.flags.items() if name not in ("busy", "unsteady")}
    flags |= flags_for(conditions)
    if not steady:
        flags["cold"] = "It was still speeding up when warm-up ended. Raise the suite's warmup_s."
    if entry.timed_on_a_busy_machine:
        flags["busy"] = (
            f"It waited for a free core {entry.core_wait_share:.0%} of the time, so its speed is "
            "too low. Stop other programs or lower --threads, and run again."
        )
    if len(means) > 1 and stdev(means) > _MAX_SPREAD * fmean(means):
        flags["unsteady"] = (
            f"Its processes took from {min(means):.3g} to {max(means):.3g} ms. Stop other "
            "programs, or raise the suite's processes and measure_s."
        )
    entry.flags = flags


def _severity(conditions: Conditions) -> tuple[int, float]:
    return len(flags_for(conditions)), conditions.temperature_c or 0
