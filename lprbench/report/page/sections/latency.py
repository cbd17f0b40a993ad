"""How the time of single calls is spread."""

from collections.abc import Iterator

from lprbench.analysis.comparison_figures import doubts_on
from lprbench.report.cells import entry_form, milliseconds
from lprbench.report.error_wording import count
from lprbench.report.fusion_chart import shorten
from lprbench.report.page.blocks import Block, Section
from lprbench.report.page.dot_chart import Dot, Panel, dot_charts
from lprbench.report.page.entry_details import entry_details, full_name
from lprbench.report.page.runs import Run, Runs
from lprbench.report.table import Cell, Table, number
from lprbench.results.schema import Entry, Latency

_COLUMNS = [
    *("Model", "Runtime", "Calls", "Mean", "Median", "p90", "p99", "Slowest"),
    *("Pre", "Inference", "Post", "In doubt"),
]


def latency_section(runs: Runs) -> Section:
    return Section("latency", "Latency distributions", runs.each(_of_run), "No entry was timed.")


def _of_run(run: Run) -> Iterator[Block]:
    dots = [dot for e in run.fastest if e.latency_ms for dot in _dots(e, e.latency_ms)]
    remark = "Each model's fastest entry. The shape is a histogram of its calls, on a root scale."
    if any(dot.hollow for dot in dots):
        remark += " Hollow dots are in doubt."
    panel = Panel("Milliseconds a call (log scale)", dots, "log")
    yield from dot_charts(f"Latency in {shorten(run.name)}", [remark], panel)
    if rows := [_row(entry, entry.latency_ms) for entry in run.measured if entry.latency_ms]:
        notes = ["Pre, Inference and Post are shares of the mean."]
        yield Table("Latency in milliseconds", _COLUMNS, rows, notes).without_empty_columns()


def _dots(entry: Entry, latency: Latency) -> Iterator[Dot]:
    # A log scale has no place for a call that was too short for the clock.
    samples = [sample for sample in entry.latency_samples_ms if sample > 0]
    for name, value in {"median": latency.p50, "p90": latency.p90, "p99": latency.p99}.items():
        if value > 0:
            line = f"{name} {milliseconds(value)} ms" + f" of {len(samples):,} calls" * bool(
                samples
            )
            behind = samples if name == "p99" else ()
            hollow = bool(doubts_on(entry))
            yield Dot(entry, (name,), value, entry_details(entry, line), hollow, behind)


def _row(entry: Entry, latency: Latency) -> list[Cell]:
    samples = entry.latency_samples_ms
    times = [latency.mean, latency.p50, latency.p90, latency.p99, max(samples, default=None)]
    times += [latency.pre, latency.infer, latency.post]
    return [
        *(full_name(entry), entry_form(entry), count(len(samples) or None)),
        *(number(each, milliseconds) for each in times),
        ", ".join(doubts_on(entry)),
    ]
