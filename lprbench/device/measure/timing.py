"""Batch-1 latency, from a decoded image in host memory to text or boxes in host memory."""

import itertools
import statistics
import time
from typing import Any, Callable, Dict, Iterator, List, Sequence

MAX_ITERATIONS = 10000
SOAK_WINDOWS = 20
_MIN_BLOCK_CALLS = 2
_MAX_BLOCKS = 20
# Warm-up goes on while each block of calls is faster than this share of the one before.
_STILL_SPEEDING_UP = 0.97

Clock = Callable[[], float]


class Timer:
    """`calls` makes one call at each step, and gives the seconds of each of its shares."""

    def __init__(self, calls: Iterator[Sequence[float]], clock: Clock = time.perf_counter) -> None:
        self._calls, self._clock = calls, clock

    def warm_up(self, seconds: float) -> bool:
        """For at least that long, and until the speed is steady. False if it never was."""
        before = float("inf")
        for _ in range(_MAX_BLOCKS):
            block = statistics.median(map(sum, self.repeat(seconds / 2, _MIN_BLOCK_CALLS)))
            if block >= _STILL_SPEEDING_UP * before:
                return True
            before = block
        return False

    def repeat(self, seconds: float, at_least: int, multiple_of: int = 1) -> List[Sequence[float]]:
        deadline, samples = self._clock() + seconds, []
        for done, shares in enumerate(self._calls, start=1):
            samples.append(shares)
            enough = done >= at_least and (done >= MAX_ITERATIONS or self._clock() >= deadline)
            if enough and done % multiple_of == 0:
                break
        return samples

    def soak(self, seconds: float) -> Dict[str, Any]:
        """The FPS of each window. Only sums are kept, so memory stays flat."""
        started, fps, last_quarter = self._clock(), [], [0, 0.0]
        for window in range(1, SOAK_WINDOWS + 1):
            deadline, busy = started + seconds * window / SOAK_WINDOWS, 0.0
            for count in itertools.count(1):  # noqa: B007
                busy += sum(next(self._calls))
                if self._clock() >= deadline:
                    break
            fps.append(count / busy)
            if window > SOAK_WINDOWS * 3 / 4:
                last_quarter = [last_quarter[0] + count, last_quarter[1] + busy]
        return {
            "seconds": self._clock() - started,
            "fps": last_quarter[0] / last_quarter[1],
            "fps_by_window": fps,
        }
