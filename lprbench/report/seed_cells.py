"""Figures as the mean and the standard deviation over training seeds."""

from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import NamedTuple

from lprbench.analysis.comparison_figures import doubts_on
from lprbench.analysis.published import PublishedRow
from lprbench.analysis.seeds import spread
from lprbench.report.cells import three_digits
from lprbench.report.table import Number, number
from lprbench.results.schema import Entry


class Figure(NamedTuple):
    title: str
    key: str
    """In the published rows."""
    of: Callable[[Entry, str], float | None]
    """From an entry and a dataset's name."""
    write: Callable[[float], str]

    def over(self, seeds: Sequence[Entry], dataset: str) -> Number:
        found = spread([self.of(entry, dataset) for entry in seeds])
        if found is None:
            return number(None)
        deviation = "" if found.deviation is None else f" ± {self.write(found.deviation)}"
        doubt = "!" if self.key == "fps" and any(map(doubts_on, seeds)) else ""
        return Number(self.write(found.mean) + deviation + doubt, found.mean)

    def published(self, row: PublishedRow) -> Number:
        """With all the digits that the paper prints."""
        return number(row.figures.get(self.key), "{:g}".format if self.key == "fps" else self.write)


def _scored(title: str, scores: str, key: str, write: Callable[[float], str]) -> Figure:
    def of(entry: Entry, dataset: str) -> float | None:
        on_dataset = (getattr(entry, scores) or {}).get(dataset)
        return attrgetter(key)(on_dataset) if on_dataset else None

    return Figure(title, key, of, write)


def _percent(rate: float) -> str:
    # 100.00% must mean that nothing was wrong.
    return f"{min(rate, 0.9999) if rate < 1 else rate:.2%}"


_FPS = Figure("FPS", "fps", lambda entry, _: entry.fps, three_digits)
READING = [
    _scored("Plates right", "accuracy", "recognition_rate", _percent),
    _scored("Edits", "accuracy", "edit_distance", "{:.4f}".format),
    _scored("Chars right", "accuracy", "character_accuracy", _percent),
    _scored("CER", "accuracy", "cer", _percent),
    _FPS,
]
DETECTION = [
    _scored("Precision", "detection", "iou_50.precision", _percent),
    _scored("Recall", "detection", "iou_50.recall", _percent),
    _scored("F1", "detection", "iou_50.f1", _percent),
    _scored("F1 at IoU 0.7", "detection", "iou_70.f1", _percent),
    _FPS,
]
SIZE = [
    Figure("Params, M", "params", lambda entry, _: entry.params, lambda n: three_digits(n, 1e6)),
    Figure("GFLOPs", "flops", lambda entry, _: entry.flops, lambda n: three_digits(n, 1e9)),
]
