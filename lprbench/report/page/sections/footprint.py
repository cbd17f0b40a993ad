"""Memory, size and energy."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from textwrap import wrap

from lprbench.report.cells import three_digits
from lprbench.report.fusion_chart import shorten
from lprbench.report.page.blocks import Block, Chart, Section
from lprbench.report.page.dot_chart import Dot, Panel, dot_charts
from lprbench.report.page.entry_details import entry_details
from lprbench.report.page.runs import Run, Runs
from lprbench.report.page.styles import Series
from lprbench.report.page.terminal_tables import titled
from lprbench.report.table import Table
from lprbench.results.schema import Entry

_NO_ENERGY = "Energy was not measured. That takes a power sensor; 'lprbench doctor' looks for one."
_PEAK = "Peak memory includes Python and the runtime."

_Placed = Sequence[tuple[Entry, Series]]


def footprint_section(runs: Runs) -> Section:
    blocks: list[Block] = []
    compared = runs.compared.footprint
    if runs.several:
        placed = [(entry, (run.name,)) for run in runs.all for entry in run.fastest]
        blocks += [*_charts("each model's fastest entry, by device", placed), *compared]
    blocks += runs.each(_of_run)
    if not runs.several:
        blocks += map(_without_result, compared)
    if blocks and not any(entry.energy for run in runs.all for entry in run.measured):
        blocks.append(_NO_ENERGY)
    return Section("footprint", "Memory and energy", blocks, "No entry has either figure.")


def _of_run(run: Run) -> Iterator[Block]:
    placed = [(entry, (entry.runtime, entry.precision)) for entry in run.measured]
    yield from _charts(f"every entry in {shorten(run.name)}", placed)
    yield from titled(run.tables, "Other costs")


def _without_result(table: Table) -> Table:
    at = table.columns.index("Result")
    blank = [[*row[:at], "", *row[at + 1 :]] for row in table.rows]
    return replace(table, rows=blank).without_empty_columns()


def _charts(subject: str, placed: _Placed) -> list[Chart]:
    def dots(read: Callable[[Entry], float | None], unit: float, name: str) -> list[Dot]:
        return [
            Dot(e, series, value / unit, entry_details(e, f"{three_digits(value, unit)} {name}"))
            for e, series in placed
            if (value := read(e))
        ]

    charts = dot_charts(
        f"Memory and size of {subject}",
        [_PEAK],
        Panel("Peak memory (MB)", dots(lambda e: e.peak_memory_bytes, 1e6, "MB"), "from zero"),
        Panel("GPU memory (MB)", dots(lambda e: e.gpu_memory_bytes, 1e6, "MB on GPU"), "from zero"),
        Panel("File (MB; log scale)", dots(lambda e: e.size_bytes, 1e6, "MB of files"), "log"),
    )
    # Sensors that cover different parts must not share an axis.
    by_sensor = defaultdict(list)
    for dot in dots(lambda e: e.energy.joules if e.energy else None, 1e-3, "mJ"):
        by_sensor[dot.entry.energy and dot.entry.energy.covers].append(dot)
    for covers, own in by_sensor.items():
        remark = f"The idle draw is included. The sensor covers: {covers}"
        panel = Panel("Millijoules a plate or frame (log scale)", own, "log")
        charts += dot_charts(f"Energy of {subject}", wrap(remark, 130), panel)
    return charts
