"""Ensembles and pipelines that were measured as a whole."""

from collections.abc import Iterator

from lprbench.analysis.comparison_figures import doubts_on
from lprbench.report.cells import entry_form, three_digits
from lprbench.report.page.blocks import Block, Section
from lprbench.report.page.entry_details import full_name
from lprbench.report.page.runs import Run, Runs
from lprbench.report.page.terminal_tables import plain_tables, titled
from lprbench.report.pipeline_tables import pipeline_tables
from lprbench.report.table import Cell, Table, number

_HINT = "Run with --recipe DIR, or with --detector M --pipeline."
_COLUMNS = ["Name", "Runtime", "Detector", "Readers", "Vote", "FPS", "In doubt"]


def recipes_section(runs: Runs) -> Section:
    return Section("recipes", "Measured ensembles and pipelines", runs.each(_of_run), _HINT)


def _of_run(run: Run) -> Iterator[Block]:
    rows: list[list[Cell]] = [
        [
            *(full_name(entry), entry_form(entry)),
            *(made_of.detector or "", ", ".join(made_of.members), made_of.strategy),
            number(entry.fps, three_digits),
            ", ".join(doubts_on(entry)),
        ]
        for entry in run.measured
        if (made_of := entry.composition)
    ]
    if rows:
        yield Table("What they are made of", _COLUMNS, rows).without_empty_columns()
    yield from titled(run.tables, "Recipes")
    yield from plain_tables(pipeline_tables(run.result))
