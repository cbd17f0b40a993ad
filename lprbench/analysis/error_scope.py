"""Which of a result's entries an error analysis takes, and in what form it compares texts."""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from lprbench.device.pipeline.text import fold
from lprbench.errors import InputError, choices_hint
from lprbench.results.record import ScoredSplit
from lprbench.results.schema import Entry


@dataclass(frozen=True)
class Scope:
    models: Collection[str] = ()
    """Labels. Every model checks the plates' labels, whichever are named here."""
    runtime: str | None = None
    precision: str | None = None
    split: ScoredSplit = "test"
    folded: bool = False
    worst: int = 12
    """The plates in each dataset's gallery."""

    def form(self, text: str) -> str:
        return fold(text) if self.folded else text

    def holds(self, entry: Entry) -> bool:
        return (
            (not self.models or entry.label in self.models)
            and self.runtime in (None, entry.runtime)
            and self.precision in (None, entry.precision)
        )

    def check_names(self, entries: list[Entry], source: str) -> None:
        asked: list[tuple[str, Iterable[str | None], set[str]]] = [
            ("model", self.models, {entry.label for entry in entries}),
            ("runtime", [self.runtime], {entry.runtime for entry in entries}),
            ("precision", [self.precision], {entry.precision for entry in entries}),
        ]
        for option, names, known in asked:
            for name in names:
                if name is not None and known and name not in known:
                    hint = choices_hint(name, sorted(known))
                    raise InputError(f"{source} has no readings by the {option} '{name}'. {hint}")


def fastest_of_each(entries: Iterable[Entry]) -> list[Entry]:
    """One entry for each set of weights: the one through which it would vote in an ensemble."""
    by_weights: dict[tuple[str, str], list[Entry]] = {}
    for entry in entries:
        by_weights.setdefault((entry.label, entry.task), []).append(entry)
    return [
        min(each, key=lambda entry: entry.latency_ms.mean if entry.latency_ms else math.inf)
        for each in by_weights.values()
    ]
