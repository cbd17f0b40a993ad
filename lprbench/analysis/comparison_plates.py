"""Two entries' readings of the same test plates."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress, count
from operator import ne

from lprbench.analysis.comparison_noise import PairedChange
from lprbench.analysis.comparison_schema import ChangedPlates
from lprbench.device.pipeline.text import fold
from lprbench.results.schema import PlateColumns

TESTED_BY_PLATE = ("recognition_rate", "recognition_rate_folded")


@dataclass(frozen=True)
class ReadPlates:
    plates: PlateColumns
    groups: int
    texts: list[str]
    redacted: bool

    def misread(self) -> Iterator[int]:
        return _unequal(self.plates.truths, self.texts)

    def right(self, places: list[int]) -> list[bool]:
        truths, texts = self.plates.truths, self.texts
        return [texts[place] == truths[place] for place in places]

    def right_folded(self, places: list[int]) -> list[bool]:
        truths, texts = self.plates.truths, self.texts
        return [texts[p] == truths[p] or fold(texts[p]) == fold(truths[p]) for p in places]


@dataclass(frozen=True)
class PlatePairing:
    changed: ChangedPlates | None
    tests: dict[str, PairedChange]


def pair_plates(dataset: str, first: ReadPlates, other: ReadPlates) -> PlatePairing:
    # Stand-ins mean nothing outside their own file, so there only right and wrong can be told.
    redacted = first.redacted or other.redacted
    if redacted:
        places = sorted({*first.misread(), *other.misread()})
    else:
        places = list(_unequal(first.texts, other.texts))
    gains = _gains(first.right(places), other.right(places))
    folded_gains = _gains(first.right_folded(places), other.right_folded(places))
    by_group = (_by_group(places, each, first) for each in (gains, folded_gains))
    tests = dict(zip(TESTED_BY_PLATE, by_group, strict=True))
    if redacted:
        places, gains = list(compress(places, gains)), list(filter(None, gains))
    if not places:
        return PlatePairing(None, tests)
    columns = {
        "images": other.plates.images,
        "truths": other.plates.truths,
        "first_texts": first.texts,
        "texts": other.texts,
    }
    shown = {} if redacted else {key: [c[p] for p in places] for key, c in columns.items()}
    changed = ChangedPlates(
        dataset=dataset, n=len(other.texts), plates=places, gains=gains, **shown
    )
    return PlatePairing(changed, tests)


def _unequal(first: list[str], other: list[str]) -> Iterator[int]:
    return compress(count(), map(ne, first, other))


def _gains(before: list[bool], after: list[bool]) -> list[int]:
    return [now - then for then, now in zip(before, after, strict=True)]


def _by_group(places: list[int], gains: list[int], read: ReadPlates) -> PairedChange:
    totals: dict[int, int] = defaultdict(int)
    for place, gain in zip(places, gains, strict=True):
        totals[read.plates.groups[place]] += gain
    return PairedChange([gain / len(read.texts) for gain in totals.values() if gain], read.groups)
