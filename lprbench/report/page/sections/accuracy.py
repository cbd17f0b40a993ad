"""Accuracy on each dataset's test plates."""

from collections.abc import Iterator

from lprbench.report.cells import percent
from lprbench.report.comparison_tables import RATES
from lprbench.report.fusion_chart import shorten
from lprbench.report.page.blocks import Block, Section
from lprbench.report.page.dot_chart import Dot, Panel, dot_charts
from lprbench.report.page.entry_details import entry_details, rates_of
from lprbench.report.page.runs import Run, Runs
from lprbench.report.page.terminal_tables import titled

_HINT = "Run trained models on labelled plates, with --dataset PATH."
_LABELS = {False: RATES["recognition_rate"], True: RATES["f1"]}


def accuracy_section(runs: Runs) -> Section:
    compared = [*runs.compared.rates, *runs.compared.fastest_rates] if runs.several else []
    return Section("accuracy", "Accuracy", [*compared, *runs.each(_of_run)], _HINT)


def _of_run(run: Run) -> Iterator[Block]:
    dots = [
        Dot(entry, (name,), rate, entry_details(entry, f"{percent(rate)} on {name}"))
        for entry in run.fastest
        for name, rate in rates_of(entry).items()
    ]
    remark = "Each model's fastest entry, on test plates. The tables have every entry."
    for detects, label in _LABELS.items():
        own = [dot for dot in dots if (dot.entry.task == "detection") == detects]
        title = f"{'Detection' if detects else 'Accuracy'} in {shorten(run.name)}, by dataset"
        yield from dot_charts(title, [remark], Panel(label, own, "rate"))
    yield from titled(run.tables, "Reading ", "Detection on ")
