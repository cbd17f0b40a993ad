"""Results side by side, each against the first."""

from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence

from lprbench.analysis import comparison_conditions as conditions
from lprbench.analysis.comparison_entry import ComparedEntry, NamedResult
from lprbench.analysis.comparison_notes import caveats, listed
from lprbench.analysis.comparison_pair import Pair, side_alone
from lprbench.analysis.comparison_schema import Comparison, Difference, Obstacle, Row, Side
from lprbench.analysis.gates import Gate, judge
from lprbench.analysis.published import published_beside
from lprbench.errors import InputError
from lprbench.results.schema import Result

MAX_RESULTS = 1000
_CAUSES = {
    "data": "Other data: they do not share the plates, labels or crops of {}",
    "timing": "Other timing: {}",
    "weights": "Other weights, for {}",
    "sensor": "Other sensor: the energy of {} covers other parts",
}

View = dict[Hashable, ComparedEntry]
"""One result's entries, under the key by which they are matched."""


def compare_results(
    results: Mapping[str, Result],
    gates: Sequence[Gate] = (),
    allow: Collection[Obstacle] = (),
    published: bool = False,
) -> Comparison:
    """`allow` names what was changed on purpose, and so does not spoil the comparison."""
    if not 0 < len(results) <= MAX_RESULTS:
        raise InputError(f"Compare takes 1 to {MAX_RESULTS:,} results, not {len(results):,}.")
    named = [NamedResult(name, result) for name, result in results.items()]
    contrasts = [_Contrast(named[0], each, allow) for each in named]
    by_key = [_by_key(each) for each in named]
    rows = _rows(contrasts, by_key)
    fastest = _rows(contrasts, [_fastest(each) for each in named])
    comparison = Comparison(
        results=[conditions.describe_result(name, result) for name, result in results.items()],
        comparable=all(set(contrast.obstacles) <= set(allow) for contrast in contrasts),
        differences=[each for contrast in contrasts[1:] for each in contrast.differences()],
        rows=rows,
        fastest=fastest,
        notes=[note for contrast in contrasts for note in contrast.notes()],
    )
    comparison.notes += caveats(comparison)
    if gates:
        comparison.gating = judge(comparison, gates)
    if published:
        entries = [entry for result in results.values() for entry in result.entries]
        comparison.published, notes = published_beside(entries)
        comparison.notes += notes
    return comparison


class _Contrast:
    """One result against the first. Each pair of entries is worked out once, for both views."""

    def __init__(self, first: NamedResult, own: NamedResult, allow: Collection[Obstacle]) -> None:
        self._first, self.own, self._allow = first, own, set(allow)
        pair = first.result, own.result
        tasks = sorted(set.intersection(*({e.task for e in each.entries} for each in pair)))
        self._datasets = {task: conditions.same_datasets(*pair, task) for task in tasks}
        self._unshared = {task: conditions.unshared_datasets(*pair, task) for task in tasks}
        self._sides: dict[tuple[ComparedEntry | None, ComparedEntry], Side] = {}
        # What each obstacle concerns. Those of single entries are added as sides are made.
        self._concerned: dict[Obstacle, list[str]] = {
            "data": [name for names in self._unshared.values() for name in names],
            "timing": conditions.timing_changes(*pair),
            "weights": [],
            "sensor": [],
        }

    def side(self, first: ComparedEntry | None, own: ComparedEntry) -> Side:
        if not (first and first.ran and own.ran and self.own is not self._first):
            first = None
        if (first, own) not in self._sides:
            self._sides[first, own] = self._pair(first, own).side() if first else side_alone(own)
        return self._sides[first, own]

    def _pair(self, first: ComparedEntry, own: ComparedEntry) -> Pair:
        obstacles, task = conditions.entry_obstacles(first, own), own.entry.task
        for obstacle in obstacles:
            self._concerned[obstacle].append(own.entry.label)
        if self._unshared[task]:
            obstacles.add("data")
        if self._concerned["timing"]:
            obstacles.add("timing")
        return Pair(first, own, self._datasets[task], obstacles - self._allow)

    @property
    def obstacles(self) -> list[Obstacle]:
        return [obstacle for obstacle, concerned in self._concerned.items() if concerned]

    def notes(self) -> Iterator[str]:
        for obstacle in self.obstacles:
            verb = "compared, as asked," if obstacle in self._allow else "not comparable"
            cause = _CAUSES[obstacle].format(listed(self._concerned[obstacle]))
            yield f"{self.own.name} is {verb} with {self._first.name}. {cause}."

    def differences(self) -> list[Difference]:
        pairs = [(first.entry, own.entry) for first, own in self._sides if first]
        matching = [(first, own) for first, own in pairs if first.key == own.key]
        return conditions.differences(self.own.name, self._first.result, self.own.result, matching)


def _by_key(named: NamedResult) -> View:
    view: View = {}
    for each in named.entries:
        if view.setdefault(each.entry.key, each) is not each:
            raise InputError(
                f"{named.name} has two entries for {' '.join(each.entry.key)}. "
                "Give one another label, or rerun."
            )
    return view


def _fastest(named: NamedResult) -> View:
    """A model that never ran keeps its first entry, which has the reason."""

    def speed(each: ComparedEntry) -> tuple[bool, float]:
        return each.ran, each.entry.fps or 0

    view: View = {}
    for each in named.entries:
        key = each.entry.label, each.entry.task
        view[key] = max(view.get(key, each), each, key=speed)
    return view


def _rows(contrasts: list[_Contrast], views: list[View]) -> list[Row]:
    """In the order in which results first have them, with each model's rows together."""
    examples = {key: each.entry for view in views for key, each in view.items()}
    by_label: dict[str, list[Row]] = {}
    for key, entry in examples.items():
        row = Row(label=entry.label, model=entry.model, task=entry.task, sides=[], absent_from=[])
        for contrast, view in zip(contrasts, views, strict=True):
            if key in view:
                row.sides.append(contrast.side(views[0].get(key), view[key]))
            else:
                row.absent_from.append(contrast.own.name)
        by_label.setdefault(entry.label, []).append(row)
    return [row for rows in by_label.values() for row in rows]
