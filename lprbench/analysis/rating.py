"""Recognition rates of groups of members, on test plates and on the plates kept for choices."""

from collections.abc import Sequence
from fractions import Fraction
from statistics import mean
from typing import Protocol, TypeVar

from lprbench.analysis.fusion_schema import Rates, Selection, TestedDataset
from lprbench.analysis.outcomes import Voters, read_right
from lprbench.analysis.pool import PlateSet
from lprbench.results.record import Role, ScoredSplit

SetKey = tuple[str, str]


class Rater:
    def __init__(self, plate_sets: Sequence[PlateSet], folded: bool) -> None:
        self._folded = folded
        self._test = [plates for plates in plate_sets if plates.split == "test"]
        self._selection = selection_sets(plate_sets)
        self.needed = {_key(plates): plates for plates in (*self._test, *self._selection)}

    @property
    def datasets(self) -> list[TestedDataset]:
        return [TestedDataset(name=p.dataset, n=len(p.truths), role=p.role) for p in self._test]

    @property
    def chosen_on(self) -> Selection:
        return Selection(
            split=self._selection[0].split,
            datasets=[plates.dataset for plates in self._selection],
            n=sum(len(plates.truths) for plates in self._selection),
        )

    def rate(
        self, groups: Sequence[Voters], strategies: Sequence[str]
    ) -> dict[tuple[Voters, str], Rates]:
        counts = {
            key: read_right(plates, groups, strategies, self._folded).sum(axis=2)
            for key, plates in self.needed.items()
        }
        return {
            (voters, strategy): self.rates(
                {key: int(counts[key][row, column]) for key in self.needed}
            )
            for row, voters in enumerate(groups)
            for column, strategy in enumerate(strategies)
        }

    def rates(self, right: dict[SetKey, int]) -> Rates:
        """From the number of plates read right in each of the `needed` sets."""

        def over(plate_sets: list[PlateSet]) -> float:
            # Exact, so that equal means tie and are not ordered by rounding.
            return float(mean(Fraction(right[_key(p)], len(p.truths)) for p in plate_sets))

        intra = [plates for plates in self._test if plates.role == "intra"]
        cross = [plates for plates in self._test if plates.role == "cross"]
        return Rates(
            recognition_rate=over(self._test),
            recognition_rate_intra=over(intra) if intra else None,
            recognition_rate_cross=over(cross) if cross else None,
            recognition_rate_by_dataset={plates.dataset: over([plates]) for plates in self._test},
            selection_rate=over(self._selection),
        )


def _key(plates: PlateSet) -> SetKey:
    return plates.dataset, plates.split


class _Scored(Protocol):
    @property
    def split(self) -> ScoredSplit: ...

    @property
    def role(self) -> Role | None: ...


Scored = TypeVar("Scored", bound=_Scored)


def selection_sets(plate_sets: Sequence[Scored]) -> list[Scored]:
    """Those that choices are made on."""
    has_intra = any(plates.role == "intra" for plates in plate_sets)
    eligible = [plates for plates in plate_sets if not (has_intra and plates.role == "cross")]
    return [plates for plates in eligible if plates.split == "val"] or eligible
