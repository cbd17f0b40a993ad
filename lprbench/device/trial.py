"""One process's measurements of one subject."""

import itertools
import platform
import sys
import time
from typing import Any, Callable, Dict, Iterator, List, Optional, Sequence

import cv2
import numpy as np

from .images import listed_images
from .measure.conditions import Watch
from .measure.gpu_memory import gpu_memory_bytes
from .measure.memory import MemoryGauge
from .measure.power import find_meter, measure_energy
from .measure.system import available_memory_bytes, seconds_waited_for_a_core
from .measure.timing import Timer
from .subjects import Subject

Job = Dict[str, Any]

_SAMPLE_BYTES = 192 << 20
_NETWORK_INPUTS = 4
_RUNTIMES = ("onnxruntime", "openvino", "tensorrt", "torch", "ai_edge_litert", "tflite_runtime")


class Trial:
    def __init__(
        self, job: Job, opener: Callable[[Job], Subject], keep_alive: Callable[[], None]
    ) -> None:
        self._job, self._keep_alive = job, keep_alive
        self._uses_gpu = job["uses_gpu"]
        self._sample = _load_sample(job["timing_list"])
        self._images = [image for image in self._sample if image is not None]
        # What an ensemble or a pipeline costs depends on the image, so each must count equally.
        self._pass = len(self._images) if "recipe" in job else 1
        self._gauge = MemoryGauge(held_bytes=sum(image.nbytes for image in self._images[1:]))
        self._available_before = available_memory_bytes()
        started = time.perf_counter()
        self.subject = opener(job)
        self.subject.prepare_for(self._images)
        opened = time.perf_counter()
        self.subject.answer(self._images[0])
        self._start_up_ms = {
            "load_ms": 1000 * (opened - started),
            "first_call_ms": 1000 * (time.perf_counter() - opened),
        }
        keep_alive()

    def measure(self) -> Dict[str, Any]:
        method = self._job["timing"]
        steady = Timer(self._calls(self._keep_alive)).warm_up(method["warmup_s"])
        watch = Watch(self._uses_gpu)
        timer = Timer(self._calls(watch.sample, self._keep_alive))
        started, waited_before = time.perf_counter(), seconds_waited_for_a_core()
        samples = timer.repeat(method["measure_s"], method["min_iterations"], self._pass)
        elapsed, waited = time.perf_counter() - started, seconds_waited_for_a_core()
        memory = self._gauge.read()
        wait_share = None
        if waited is not None and waited_before is not None:
            # Several models have a pool of threads each, and their waits add up.
            wait_share = min(1, max(0, waited - waited_before) / elapsed / self._job["threads"])
        conditions = watch.finish()
        peaks = dict(memory, **self._gpu_memory()) if self._uses_gpu else memory
        return {
            "network_ms": self._network_ms(),
            "shares_ms": dict(zip(self.subject.shares, (1000 * np.array(samples)).T.tolist())),
            "versions": _versions(),
            "steady": steady,
            "conditions": conditions,
            "means": dict(self._start_up_ms, core_wait_share=wait_share),
            "peaks": peaks,
        }

    def soak(self, seconds: float) -> Dict[str, Any]:
        watch = Watch(self._uses_gpu)
        figures = Timer(self._calls(watch.sample, self._keep_alive)).soak(seconds)
        return {"soak": dict(figures, conditions=watch.finish()), "versions": _versions()}

    def energy(self) -> Optional[Dict[str, Any]]:
        seconds = self._job["timing"]["energy_s"]
        meter = find_meter(self._uses_gpu) if seconds else None
        if meter is None:
            return None
        calls = self._calls(self._keep_alive)
        energy = measure_energy(meter, lambda: list(itertools.islice(calls, self._pass)), seconds)
        if energy:
            energy.update(joules=energy["joules"] / self._pass, calls=energy["calls"] * self._pass)
        return energy

    def describe(self) -> Dict[str, Any]:
        facts = self.subject.describe(self._images[0])
        facts["versions"] = dict(_versions(), **facts["versions"])
        return dict({"threads": self._job["threads"]}, **facts)

    def _network_ms(self) -> Optional[float]:
        """In whole calls, pre- and post-processing push the runtime out of the CPU's caches."""
        calls, method = (
            self.subject.network_calls(self._images[:_NETWORK_INPUTS]),
            self._job["timing"],
        )
        if calls is None:
            return None
        self._keep_alive()
        samples = Timer(calls).repeat(method["measure_s"] / 4, 2)
        return 1000 * float(np.mean(samples))

    def _gpu_memory(self) -> Dict[str, Optional[int]]:
        """A Jetson's GPU takes the machine's own memory, and the resident size misses some."""
        before, now = self._available_before, available_memory_bytes()
        fall = max(0, before - now) if before and now else None
        return {"gpu_memory_bytes": gpu_memory_bytes(), "available_memory_fall_bytes": fall}

    def _calls(self, *between: Callable[[], None]) -> Iterator[Sequence[float]]:
        def outside_the_clock() -> None:
            for chore in between:
                chore()

        images = self.subject.follow(itertools.cycle(self._sample), outside_the_clock)
        return map(self.subject.timed, images)


def _versions() -> Dict[str, str]:
    modules = {name: sys.modules[name] for name in _RUNTIMES if name in sys.modules}
    versions = {name.replace("_", "-"): str(each.__version__) for name, each in modules.items()}
    python = platform.python_version()
    return dict(versions, python=python, numpy=np.__version__, opencv=cv2.__version__)


def _load_sample(listing: str) -> List[Optional[np.ndarray]]:
    sample: List[Optional[np.ndarray]] = []
    size = 0
    for image in listed_images(listing):
        if size > _SAMPLE_BYTES:
            # A sequence that is cut short is mostly its costly start.
            starts = [at for at, each in enumerate(sample) if each is None]
            return sample[: starts[-1]] if image is not None and starts[1:] else sample
        sample.append(image)
        size += 0 if image is None else image.nbytes
    return sample
