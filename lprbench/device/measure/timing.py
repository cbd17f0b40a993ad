"""Batch-1 latency, from a decoded image in host memory to text or boxes in host memory."""

import itertools
import time
from typing import Callable, Dict, Iterator, List, Sequence

import numpy as np

from ..pipeline.stage import Stage

MAX_ITERATIONS = 10000
_MIN_WARMUP_ITERATIONS = 3


def time_stage(
    stage: Stage,
    images: Sequence[np.ndarray],
    method: Dict[str, float],
    between_calls: Callable[[], None],
    clock: Callable[[], float] = time.perf_counter,
) -> Dict[str, List[float]]:
    """Raw samples, in ms, of the `pre`, `infer` and `post` shares. Warm-up is discarded."""
    frames = itertools.cycle(images)

    def repeat(seconds: float, at_least: float) -> Iterator[List[float]]:
        deadline = clock() + seconds
        for done, image in enumerate(itertools.islice(frames, MAX_ITERATIONS), start=1):
            started = clock()
            batch, placement = stage.preprocess(image)
            prepared = clock()
            output = stage.infer(batch)
            inferred = clock()
            stage.decode(output, placement)
            finished = clock()
            yield [prepared - started, inferred - prepared, finished - inferred]
            between_calls()
            if finished >= deadline and done >= at_least:
                return

    list(repeat(method["warmup_s"], _MIN_WARMUP_ITERATIONS))
    shares = np.array(list(repeat(method["measure_s"], method["min_iterations"]))) * 1000
    return dict(zip(("pre", "infer", "post"), shares.T.tolist()))
