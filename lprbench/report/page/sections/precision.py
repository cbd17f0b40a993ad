"""What each precision gains and loses."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from statistics import fmean, median

from lprbench.analysis.comparison_notes import listed
from lprbench.analysis.comparison_schema import Measure
from lprbench.report.fusion_chart import shorten
from lprbench.report.page.blocks import Block, Chart, Section
from lprbench.report.page.dot_chart import Dot, Panel, dot_charts
from lprbench.report.page.entry_details import entry_details, full_name
from lprbench.report.page.precision_changes import Change, precision_changes
from lprbench.report.page.runs import Run, Runs
from lprbench.report.table import Cell, Number, Table, number

_HINT = "Run a model in FP32 and in a lower precision, such as --precision fp32 --precision int8."
_POINTS = (
    "Points are the change in the recognition rate, or in a detector's F1, as the mean over the "
    "datasets' test plates."
)
_times, _signed = "{:.2f}×".format, "{:+.2f}".format


def precision_section(runs: Runs) -> Section:
    changes = {run.name: precision_changes(run.name, run.result) for run in runs.all}
    blocks: list[Block] = []
    if any(changes.values()):
        blocks = [*_where_fp32_computed(runs), _summary(changes, runs.several)]
        blocks += runs.each(lambda run: _of_run(run, changes[run.name]))
    return Section("precision", "What each precision gains and loses", blocks, _HINT)


def _where_fp32_computed(runs: Runs) -> Iterator[str]:
    places = defaultdict(list)
    for run in runs.all:
        for entry in run.measured:
            if entry.precision != "fp32" and entry.arithmetic == "fp32":
                places[entry.precision].append(entry.runtime + f" in {run.name}" * runs.several)
    for precision, runtimes in places.items():
        yield (
            f"{precision.upper()} files were computed in FP32 on {listed(runtimes)}. There the "
            f"file is smaller, but the speed is not that of {precision.upper()} arithmetic."
        )


def _summary(changes: dict[str, list[Change]], several: bool) -> Table:
    groups = defaultdict(list)
    for name, own in changes.items():
        for each in own:
            groups[name if several else "", each.entry.runtime, each.entry.precision].append(each)
    rows = [[*names, *_summed(members)] for names, members in groups.items()]
    columns = ["Result", "Runtime", "Precision", "Computed in", "Models"]
    columns += ["FPS", "File", "Peak memory", "Mean points", "Worst points", "Timings in doubt"]
    notes = [f"Ratios are medians over the models. {_POINTS}"]
    return Table("Against FP32 on the same runtime", columns, rows, notes).without_empty_columns()


def _summed(changes: Sequence[Change]) -> list[Cell]:
    points = [each.points for each in changes]
    return [
        " or ".join(sorted({each.entry.arithmetic or "unknown" for each in changes})),
        number(len(changes)),
        *(_over(median, (c.ratio(f) for c in changes), _times) for f in ("fps", "size", "memory")),
        _over(fmean, points, _signed),
        _over(min, points, _signed),
        number(sum(bool(each.doubts) for each in changes) or None),
    ]


def _over(
    summarise: Callable[[list[float]], float],
    values: Iterable[float | None],
    write: Callable[[float], str],
) -> Number:
    known = [value for value in values if value is not None]
    return number(summarise(known) if known else None, write)


def _of_run(run: Run, changes: Sequence[Change]) -> Iterator[Block]:
    if changes:
        yield from _charts(run, changes)
        columns = ["Model", "Runtime", "Precision", "Computed in", "FPS", "Speed is"]
        columns += ["File", "Peak memory", "Points", "Accuracy is"]
        table = Table("Each entry against FP32", columns, list(map(_row, changes)), [_POINTS])
        yield table.without_empty_columns()


def _row(change: Change) -> list[Cell]:
    entry, doubts = change.entry, f" ({', '.join(change.doubts)})" * bool(change.doubts)
    return [
        *(full_name(entry), entry.runtime, entry.precision, entry.arithmetic or ""),
        number(change.ratio("fps"), _times),
        _verdict(change.measure("fps")) + doubts,
        *(number(change.ratio(figure), _times) for figure in ("size", "memory")),
        number(change.points, _signed),
        _verdict(change.rate),
    ]


def _verdict(measure: Measure | None) -> str:
    return (measure and measure.verdict) or ""


def _charts(run: Run, changes: Sequence[Change]) -> list[Chart]:
    def dot(change: Change, value: float, line: str, measure: Measure | None) -> Dot:
        entry = change.entry
        details = entry_details(entry, f"{line} against FP32: {_verdict(measure)}")
        return Dot(entry, (entry.runtime, entry.precision), value, details, change.computed_in_fp32)

    speeds = [
        dot(each, ratio, f"{_times(ratio)} the FPS", each.measure("fps"))
        for each in changes
        if (ratio := each.ratio("fps"))
    ]
    rates = [
        dot(each, each.points, f"{_signed(each.points)} points", each.rate)
        for each in changes
        if each.points is not None
    ]
    remark = "Against FP32 on the same runtime. Right of the line is better."
    if any(each.computed_in_fp32 for each in changes):
        remark += " A hollow dot was computed in FP32."
    if any(each.doubts for each in changes):
        remark += " Some timings are in doubt."
    return dot_charts(
        f"What each precision gains and loses in {shorten(run.name)}",
        [remark],
        Panel("FPS, as a multiple (log scale)", speeds, "ratio"),
        Panel("Accuracy on test plates, change in points", rates, "change"),
    )
