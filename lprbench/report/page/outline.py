"""From results to the page's sections, in their order."""

from collections.abc import Iterator, Mapping, Sequence

from lprbench import __version__
from lprbench.analysis.comparison_notes import listed
from lprbench.data.records import Dataset
from lprbench.errors import InputError
from lprbench.report.page.blocks import Page
from lprbench.report.page.privacy import privacy_statement, without_quotations
from lprbench.report.page.runs import MAX_DETAILED, Runs
from lprbench.report.page.sections.accuracy import accuracy_section
from lprbench.report.page.sections.conditions import conditions_section
from lprbench.report.page.sections.errors import errors_section
from lprbench.report.page.sections.footprint import footprint_section
from lprbench.report.page.sections.frontier import frontier_section
from lprbench.report.page.sections.latency import latency_section
from lprbench.report.page.sections.papers import papers_section
from lprbench.report.page.sections.precision import precision_section
from lprbench.report.page.sections.recipes import recipes_section
from lprbench.report.page.sections.recommendation import recommendation_section
from lprbench.report.page.sections.speed import speed_section
from lprbench.results.schema import Result

MAX_RESULTS = 50


def build_page(
    results: Mapping[str, Result], published: bool, plates: bool, datasets: Sequence[Dataset]
) -> Page:
    """`datasets` give the gallery its pictures, and so imply `plates`."""
    if not 0 < len(results) <= MAX_RESULTS:
        raise InputError(
            f"A report takes 1 to {MAX_RESULTS} results, not {len(results):,}. "
            "For more, use 'lprbench compare'."
        )
    plates = plates or bool(datasets)
    runs = Runs(results if plates else {n: without_quotations(r) for n, r in results.items()})
    # It refuses a wrong dataset, which should not have to wait for the searches.
    errors = errors_section(runs, plates, datasets)
    sections = [
        recommendation_section(runs),
        frontier_section(runs),
        speed_section(runs),
        accuracy_section(runs),
        precision_section(runs),
        footprint_section(runs),
        latency_section(runs),
        recipes_section(runs),
        papers_section(runs, published),
        errors,
        conditions_section(runs),
    ]
    personal = plates and not all(result.redacted for result in results.values())
    return Page(
        title=f"Licence-plate benchmark: {listed(results)}",
        preface=list(_preface(runs)),
        privacy=privacy_statement(personal, bool(datasets)),
        personal=personal,
        sections=sections,
        characters="".join(sorted(set("".join(_names(results))))),
    )


def _preface(runs: Runs) -> Iterator[str]:
    measured, entries = (
        sum(len(run.measured) for run in runs.all),
        sum(len(run.result.entries) for run in runs.all),
    )
    yield (
        f"Written by lprbench {__version__}. An entry is one model on one runtime at one "
        f"precision; {measured:,} of {entries:,} ran."
    )
    if len(runs.detailed) < len(runs.all):
        yield (
            f"With more than {MAX_DETAILED} results, only the first has charts and tables of its "
            "own. The others are in the recommendations, the comparisons and the conditions."
        )


def _names(results: Mapping[str, Result]) -> Iterator[str]:
    for name, result in results.items():
        yield from (name, result.platform.title, result.platform.cpu or "")
        yield from (dataset.name for dataset in result.datasets)
        for entry in result.entries:
            yield from (*entry.key, entry.energy.covers if entry.energy else "")
