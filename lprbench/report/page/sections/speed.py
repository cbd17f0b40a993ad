"""Speed by device, and on each device by runtime and precision."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from lprbench.analysis.comparison_figures import doubts_on
from lprbench.report.cells import UNTRAINED_NOTE
from lprbench.report.fusion_chart import shorten
from lprbench.report.page.blocks import Block, Chart, Section
from lprbench.report.page.dot_chart import Dot, Panel, dot_charts
from lprbench.report.page.entry_details import entry_details
from lprbench.report.page.runs import NOT_COMPARABLE, Run, Runs
from lprbench.report.page.styles import Series
from lprbench.report.page.terminal_tables import titled
from lprbench.results.schema import Entry

_FLAGGED = "! marks a speed that is in doubt. The conditions say why."


def speed_section(runs: Runs) -> Section:
    blocks: list[Block] = []
    if runs.several:
        dots = [_dot(e, (run.name,), run) for run in runs.all for e in run.fastest if e.fps]
        warnings = [NOT_COMPARABLE] if runs.obstacles else []
        blocks += _charts("Speed of each model's fastest entry, by device", dots, *warnings)
        blocks += [*runs.compared.fastest_speed, *runs.compared.speed]
    blocks += runs.each(_of_run)
    timed = any(entry.fps for run in runs.all for entry in run.measured)
    return Section("speed", "Speed", blocks if timed else [], "No entry was timed.")


def _of_run(run: Run) -> Iterator[Block]:
    dots = [_dot(e, (e.runtime, e.precision), run) for e in run.measured if e.fps]
    yield from _charts(f"Speed in {shorten(run.name)}, by runtime and precision", dots)
    notes = [_FLAGGED] * any(entry.flags for entry in run.measured)
    notes += [UNTRAINED_NOTE] * any(not entry.trained for entry in run.result.entries)
    yield from (replace(table, notes=notes) for table in titled(run.tables, "Speed"))
    yield from titled(run.tables, "Models")


def _dot(entry: Entry, series: Series, run: Run) -> Dot:
    details = entry_details(entry, f"In {run.name}")
    return Dot(entry, series, entry.fps or 0, details, hollow=bool(doubts_on(entry)))


def _charts(title: str, dots: Sequence[Dot], *warnings: str) -> list[Chart]:
    remark = "Batch 1, with pre- and post-processing."
    if any(dot.hollow for dot in dots):
        remark += " A hollow dot's timing is in doubt."
    on_frames = {dot.entry.task in ("detection", "pipeline") for dot in dots}
    unit = " or ".join("frames" if each else "plates" for each in sorted(on_frames))
    return dot_charts(
        title, [remark, *warnings], Panel(f"FPS ({unit} a second; log scale)", dots, "log")
    )
