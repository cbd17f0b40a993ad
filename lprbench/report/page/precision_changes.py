"""Each entry of a lower precision, set against the same model in FP32 on the same runtime."""

from dataclasses import dataclass

from lprbench.analysis.comparison_entry import NamedResult
from lprbench.analysis.comparison_pair import Pair
from lprbench.analysis.comparison_schema import Measure, Side
from lprbench.results.schema import Entry, Result


@dataclass(frozen=True)
class Change:
    entry: Entry
    side: Side
    doubts: list[str]
    """The flags of both timings."""

    @property
    def computed_in_fp32(self) -> bool:
        return self.entry.arithmetic == "fp32"

    def measure(self, figure: str) -> Measure | None:
        """For a rate, the mean over the datasets."""
        return next(iter(self.side.measures_of(figure)), None)

    def ratio(self, figure: str) -> float | None:
        found = self.measure(figure)
        return found.ratio if found else None

    @property
    def rate(self) -> Measure | None:
        return self.measure("f1" if self.entry.task == "detection" else "recognition_rate")

    @property
    def points(self) -> float | None:
        difference = self.rate.difference if self.rate else None
        return None if difference is None else round(100 * difference, 9)


def precision_changes(name: str, result: Result) -> list[Change]:
    ran = {each.entry.key: each for each in NamedResult(name, result).entries if each.ran}
    datasets = {dataset.name: dataset.name for dataset in result.datasets}
    changes = []
    for (label, task, runtime, precision), own in ran.items():
        if precision != "fp32" and (full := ran.get((label, task, runtime, "fp32"))):
            doubts = list(dict.fromkeys([*own.flags, *full.flags]))
            changes.append(Change(own.entry, Pair(full, own, datasets, ()).side(), doubts))
    return changes
