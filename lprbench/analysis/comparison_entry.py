"""One entry's figures, in the form in which they are compared."""

from dataclasses import dataclass
from functools import cached_property
from math import fsum
from typing import NamedTuple

from lprbench.analysis.comparison_figures import FIGURES, RATE, doubts_on, scores_of
from lprbench.analysis.comparison_plates import ReadPlates
from lprbench.results.schema import Entry, PlateColumns, Result

Interval = tuple[float, float]


class Value(NamedTuple):
    value: float
    interval: Interval | None = None
    datasets: tuple[str, ...] = ()
    """Those that it was scored on: several for a mean, and none for a figure that is no rate."""


@dataclass(frozen=True)
class NamedResult:
    name: str
    result: Result

    @cached_property
    def entries(self) -> list["ComparedEntry"]:
        return [ComparedEntry(self, entry) for entry in self.result.entries]

    @cached_property
    def test_plates(self) -> dict[str, tuple[PlateColumns, int]]:
        """Each dataset's plates, and the number of their groups."""
        tested = ((each.name, each.plates.get("test")) for each in self.result.datasets)
        return {name: (plates, len(set(plates.groups))) for name, plates in tested if plates}


@dataclass(frozen=True, eq=False)
class ComparedEntry:
    owner: NamedResult
    entry: Entry

    @property
    def ran(self) -> bool:
        return self.entry.status == "ok"

    @property
    def flags(self) -> list[str]:
        return doubts_on(self.entry)

    @cached_property
    def values(self) -> dict[tuple[str, str | None], Value]:
        """By figure and dataset. The mean over several datasets comes under None."""
        if not self.ran:
            return {}
        entry, scores = self.entry, scores_of(self.entry)
        values: dict[tuple[str, str | None], Value] = {}
        for name, figure in FIGURES.items():
            if figure.unit != RATE:
                if (value := figure.read(entry)) is not None:
                    values[name, None] = Value(value, self._speed_interval(name))
            elif entry.task in figure.tasks:
                rates = {dataset: figure.read(each) for dataset, each in scores.items()}
                if len(rates) > 1:
                    values[name, None] = Value(fsum(rates.values()) / len(rates), None, (*rates,))
                has_interval = name == "recognition_rate"
                for dataset, rate in rates.items():
                    interval = scores[dataset].recognition_rate_interval if has_interval else None
                    values[name, dataset] = Value(rate, interval, (dataset,))
        return values

    def read_plates(self, dataset: str) -> ReadPlates | None:
        readings = self.entry.readings.get(dataset, {}).get("test")
        if not readings or not readings.texts or dataset not in self.owner.test_plates:
            return None
        plates, groups = self.owner.test_plates[dataset]
        return ReadPlates(plates, groups, readings.texts, self.owner.result.redacted)

    def _speed_interval(self, figure: str) -> Interval | None:
        interval = self.entry.latency_ms.interval if self.entry.latency_ms else None
        if figure == "fps" and interval and min(interval) > 0:
            return 1000 / interval[1], 1000 / interval[0]
        return interval if figure == "latency" else None
