"""Entries that differ only in their training seed, and the mean and deviation over them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean, stdev
from typing import NamedTuple

from lprbench.results.schema import Entry


class Spread(NamedTuple):
    mean: float
    deviation: float | None
    """The sample's standard deviation. None for one value."""


def spread(values: Sequence[float | None]) -> Spread | None:
    """None unless every seed has the figure, so that a row's figures are of the same seeds."""
    known = [value for value in values if value is not None]
    if not known or len(known) < len(values):
        return None
    return Spread(fmean(known), stdev(known) if len(known) > 1 else None)


def by_seeds(entries: Iterable[Entry]) -> list[tuple[str, list[Entry]]]:
    """Each group under the label that it shares. Namesakes that are no repeats stay apart."""
    namesakes = defaultdict(list)
    for entry in entries:
        name = entry.label.partition("#")[0]
        namesakes[name, entry.runtime, entry.precision].append(entry)
    groups = []
    for (name, _, _), group in namesakes.items():
        if _are_repeats(group):
            groups.append((name, group))
        else:
            groups += [(entry.label, [entry]) for entry in group]
    return groups


def _are_repeats(group: Sequence[Entry]) -> bool:
    return (
        len({entry.seed for entry in group}) == len(group)
        and len({tuple(entry.seen) for entry in group}) == 1
        and len({entry.params for entry in group if entry.status == "ok"}) <= 1
    )
