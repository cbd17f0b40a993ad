"""The results of a page, each with what several sections need of it, worked out once."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from lprbench.analysis.comparison import compare_results
from lprbench.analysis.entry_pool import entry_pool
from lprbench.analysis.error_scope import fastest_of_each
from lprbench.analysis.evidence import FOLDS
from lprbench.analysis.pool import Pool
from lprbench.analysis.rating import selection_sets
from lprbench.analysis.search import search_pool
from lprbench.analysis.search_schema import Question, Search
from lprbench.analysis.subsets import MAX_EXHAUSTIVE
from lprbench.errors import InputError
from lprbench.report.comparison_tables import figure_tables
from lprbench.report.entries import entry_tables
from lprbench.report.page.blocks import Block, Group
from lprbench.report.page.terminal_tables import plain_tables
from lprbench.report.table import Table
from lprbench.results.schema import Entry, Result

NOT_COMPARABLE = "The results differ in their data, weights or timing, so compare with care."
MAX_DETAILED = 5
"""Of more results, only the first has charts and tables of its own."""

# In subsets times plates. It allows 16 models on 1,000 validation plates, which takes seconds.
_MOST_WORK_FOR_ALL_VOTES = 82_000_000
_SUBSETS_WORTH_THE_OTHER_WORK = 1 << 14


@dataclass(frozen=True)
class Run:
    name: str
    result: Result
    one_of_many: bool

    @cached_property
    def measured(self) -> list[Entry]:
        return [entry for entry in self.result.entries if entry.status == "ok"]

    @cached_property
    def fastest(self) -> list[Entry]:
        return fastest_of_each(self.measured)

    @cached_property
    def tables(self) -> list[Table]:
        return plain_tables(entry_tables(self.result))

    @cached_property
    def pool(self) -> Pool:
        return entry_pool(self.result, Question())

    @cached_property
    def search(self) -> Search | str:
        """Or why there is none."""
        one_vote = self.one_of_many or _work(self.pool) > _MOST_WORK_FOR_ALL_VOTES
        try:
            return search_pool(self.pool, Question(strategy="mv-hc" if one_vote else None))
        except InputError as error:
            return str(error)


class Runs:
    def __init__(self, results: Mapping[str, Result]) -> None:
        many = len(results) > MAX_DETAILED
        self.all = [Run(name, result, many) for name, result in results.items()]
        self.several = len(results) > 1
        self.detailed = self.all[:1] if many else self.all
        self.comparison = compare_results(results)
        self.compared = figure_tables(self.comparison)
        # Another sensor spoils only energy, which is never set side by side.
        notes = (note for note in self.comparison.notes if "Other sensor" not in note)
        self.obstacles = [note for note in notes if "not comparable" in note]

    def each(self, blocks_of: Callable[[Run], Iterable[Block]], every: bool = False) -> list[Block]:
        """Each detailed result's blocks, under its name where there are several."""
        runs = self.all if every else self.detailed
        made = [(run.name, blocks) for run in runs if (blocks := list(blocks_of(run)))]
        if not self.several:
            return [block for _, blocks in made for block in blocks]
        return [Group(name, blocks, unfolded=not at) for at, (name, blocks) in enumerate(made)]


def _work(pool: Pool) -> int:
    selection = selection_sets(pool.plate_sets)
    models = min(len({member.name for member in pool.members}), MAX_EXHAUSTIVE)
    rounds = 1 + FOLDS * any(plates.split == "test" for plates in selection)
    plates = sum(len(each.truths) for each in selection)
    return (2**models + _SUBSETS_WORTH_THE_OTHER_WORK) * plates * rounds
