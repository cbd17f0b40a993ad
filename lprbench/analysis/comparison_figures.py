"""The figures that are compared and can be gated: one line each."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from lprbench.analysis.comparison_schema import Obstacle
from lprbench.results.schema import Entry

RATE = "fraction"

_READERS = ("ocr", "ensemble")
_TIMED: tuple[Obstacle, ...] = ("data", "weights", "timing")


@dataclass(frozen=True)
class Figure:
    unit: str
    higher_is_better: bool
    read: Callable[[Any], Any]
    """From an entry or, for a rate, from its scores on one dataset. None if not measured."""
    spoilt_by: tuple[Obstacle, ...] = ("weights",)
    tasks: tuple[str, ...] = ()
    """For a rate, the tasks whose scores have it."""


def _rate(read: Callable[[Any], float], *tasks: str, higher_is_better: bool = True) -> Figure:
    return Figure(RATE, higher_is_better, read, tasks=tasks)


FIGURES = {
    "fps": Figure("1/s", True, lambda e: e.fps, _TIMED),
    "latency": Figure("ms", False, lambda e: e.latency_ms and e.latency_ms.mean, _TIMED),
    "latency_p99": Figure("ms", False, lambda e: e.latency_ms and e.latency_ms.p99, _TIMED),
    "memory": Figure("bytes", False, lambda e: e.peak_memory_bytes),
    "model_memory": Figure("bytes", False, lambda e: e.model_memory_bytes),
    "gpu_memory": Figure("bytes", False, lambda e: e.gpu_memory_bytes),
    "size": Figure("bytes", False, lambda e: e.size_bytes),
    "energy": Figure("joules", False, lambda e: e.energy and e.energy.joules, (*_TIMED, "sensor")),
    "recognition_rate": _rate(lambda s: s.recognition_rate, *_READERS, "pipeline"),
    "recognition_rate_folded": _rate(lambda s: s.recognition_rate_folded, *_READERS, "pipeline"),
    "character_accuracy": _rate(lambda s: s.character_accuracy, *_READERS),
    "cer": _rate(lambda s: s.cer, *_READERS, higher_is_better=False),
    "f1": _rate(lambda s: s.iou_50.f1, "detection"),
    "f1_iou_70": _rate(lambda s: s.iou_70.f1, "detection"),
    "ap": _rate(lambda s: s.iou_50.ap, "detection"),
}


def scores_of(entry: Entry) -> dict[str, Any]:
    """Its scores on each dataset's test plates. Untrained weights have none."""
    by_task = {"detection": entry.detection, "pipeline": entry.pipeline}
    return dict(by_task.get(entry.task, entry.accuracy) or {}) if entry.trained else {}


def doubts_on(entry: Entry) -> list[str]:
    """Why its speed is in doubt."""
    return list(dict.fromkeys([*entry.flags, *["busy"] * entry.timed_on_a_busy_machine]))
