"""Energy a call, measured in a phase of its own, since sampling would disturb the timing."""

import threading
import time
from typing import Any, Callable, Dict, List, Optional, Sequence, Tuple

from .meters import Meter, gpu_meter, jetson_meter, pi_meter, rapl_meter

_MIN_CALLS = 3
_MIN_SAMPLES = 5
_MAX_PLAUSIBLE_WATTS = 5000


def find_meter(uses_gpu: bool) -> Optional[Meter]:
    """A sensor that can be read, and that covers the processor which does the work."""
    for make in (jetson_meter, gpu_meter) if uses_gpu else (jetson_meter, pi_meter, rapl_meter):
        meter = make()
        if meter and meter.read() is not None:
            return meter
    return None


def measure_energy(
    meter: Meter, call: Callable[[], Any], seconds: float
) -> Optional[Dict[str, Any]]:
    """The fields of an `Energy` record, or None if the sensor failed.

    A sensor that lags gets that long to settle, and a window of at least twice as long.
    """
    settled = time.perf_counter() + meter.lag_s
    while time.perf_counter() < settled:
        call()
    samples: List[Tuple[float, Optional[float]]] = []
    stop = threading.Event()

    def keep_sampling() -> None:
        while not stop.is_set():
            reading = meter.read()
            samples.append((time.perf_counter(), reading))
            stop.wait(meter.interval_s)

    sampler = threading.Thread(target=keep_sampling, daemon=True)
    calls, started = 0, time.perf_counter()
    deadline = started + max(seconds, 2 * meter.lag_s)
    sampler.start()
    try:
        while (
            calls < _MIN_CALLS
            or time.perf_counter() < deadline
            or (len(samples) < _MIN_SAMPLES and sampler.is_alive())
        ):
            call()
            calls += 1
        # A reading still under way may be of an idle machine.
        elapsed, under_load = time.perf_counter() - started, samples[:]
    finally:
        stop.set()
        sampler.join()
    watts = mean_watts(under_load, meter.counts_energy)
    if watts is None:
        return None
    return {
        "source": meter.source,
        "covers": meter.covers,
        "watts": watts,
        "joules": watts * elapsed / calls,
        "seconds": elapsed,
        "calls": calls,
    }


def mean_watts(samples: Sequence[Tuple[float, Optional[float]]], counted: bool) -> Optional[float]:
    """From times and readings, which are joules if `counted`. None unless most could be read."""
    good = [(at, reading) for at, reading in samples if reading is not None]
    if len(good) <= max(1, len(samples) / 2):
        return None
    steps = [
        (end - start, after - before if counted else (before + after) / 2 * (end - start))
        for (start, before), (end, after) in zip(good, good[1:])
    ]
    seconds, joules = map(sum, zip(*steps))
    # A counter that stands still or jumps, as in some virtual machines, measures nothing.
    if any(used < 0 for _, used in steps) or not 0 < joules < _MAX_PLAUSIBLE_WATTS * seconds:
        return None
    return joules / seconds
