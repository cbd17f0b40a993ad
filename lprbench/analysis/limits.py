"""How candidates, each behind one detector or none, stand against a question's limits."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lprbench.analysis.candidates import Candidates
from lprbench.analysis.costs import memory_bytes, size_bytes
from lprbench.analysis.leanings import Detectors
from lprbench.analysis.lineup import Lineup
from lprbench.analysis.pool import Pool
from lprbench.analysis.search_schema import Question
from lprbench.errors import InputError

_NEEDS = {
    "max_memory_bytes": ("--max-memory", "memory_bytes", "its share of the memory"),
    "max_joules": ("--max-energy", "joules", "its energy, which takes a power sensor"),
    "max_size_bytes": ("--max-size", "size_bytes", "its size"),
}
# A figure that equals its limit must not miss it by a rounding error.
_SLACK = 1e-9


def check_figures(pool: Pool, question: Question) -> None:
    for part in (*pool.members, *pool.detectors):
        name = " ".join(filter(None, [part.name, part.runtime, part.precision]))
        if part.latency_ms is None:
            raise InputError(
                f"A search weighs speed, and there is no latency for {name}. Add latency_ms."
            )
        for limit, (option, key, figure) in _NEEDS.items():
            if getattr(question, limit) is not None and getattr(part, key) is None:
                raise InputError(
                    f"{name} lacks {figure}, so {option} cannot be held. "
                    "Measure it with 'lprbench run', or leave that limit out."
                )


@dataclass(frozen=True)
class Standing:
    """Arrays have a row a candidate and a column a device."""

    question: Question
    lineups: Sequence[Lineup]
    candidates: Candidates
    detectors: Detectors

    @cached_property
    def rates(self) -> np.ndarray:
        recalls = [each and each.selection_recall for each in self.detectors]
        return self.candidates.rates * [1 if recall is None else recall for recall in recalls]

    @cached_property
    def latencies(self) -> np.ndarray:
        return self._a_frame(self.candidates.latencies, "latency_ms")

    @cached_property
    def joules(self) -> np.ndarray:
        return self._a_frame(self.candidates.joules, "joules")

    @cached_property
    def memory(self) -> np.ndarray:
        on_each = zip(self.lineups, self.detectors, strict=True)
        table = np.column_stack([memory_bytes(each.members, d) for each, d in on_each])
        return table[self.candidates.subsets]

    @cached_property
    def size(self) -> np.ndarray:
        on_each = zip(self.lineups, self.detectors, strict=True)
        table = np.column_stack([size_bytes(each.members, d) for each, d in on_each])
        return table[self.candidates.subsets]

    @cached_property
    def misses(self) -> dict[str, np.ndarray]:
        """For each limit that was set, by what share of itself it is missed, or 0."""
        question, ratios = self.question, {}
        if question.min_fps:
            ratios["min_fps"] = self.latencies * question.min_fps / 1000
        if question.min_accuracy:
            ratios["min_accuracy"] = 2 - self.rates / question.min_accuracy
        if question.max_memory_bytes:
            ratios["max_memory_bytes"] = self.memory / question.max_memory_bytes
        if question.max_joules:
            ratios["max_joules"] = self.joules / question.max_joules
        if question.max_size_bytes:
            ratios["max_size_bytes"] = self.size / question.max_size_bytes
        return {key: np.where(r > 1 + _SLACK, r - 1, 0) for key, r in ratios.items()}

    @property
    def has_room(self) -> np.ndarray:
        """Whether each keeps the limits that running its members less often would not help."""
        keys = self.misses.keys() & {"max_memory_bytes", "max_size_bytes"}
        return self._worst([self.misses[key] for key in keys]) == 0

    def best(self) -> tuple[tuple[float, ...], int]:
        """The best row, or the nearest, with a key by which to compare it with others' best."""
        aims = [-self.rates.min(axis=1), self.latencies.max(axis=1)]
        keys = [
            self._worst(list(self.misses.values())),
            *(aims[::-1] if self.question.seeks_speed else aims),
            *self.candidates.tie_breaks,
        ]
        rows = np.arange(len(self.rates))
        for key in keys:
            rows = rows[key[rows] == key[rows].min()]
        return tuple(float(key[rows[0]]) for key in keys), int(rows[0])

    def _worst(self, misses: list[np.ndarray]) -> np.ndarray:
        return np.hstack([np.zeros((len(self.rates), 1)), *misses]).max(axis=1)

    def _a_frame(self, a_plate: np.ndarray, key: str) -> np.ndarray:
        if not any(self.detectors):
            return a_plate
        once = np.array([getattr(detector, key) for detector in self.detectors], float)
        return once + self.question.plates_per_frame * a_plate
