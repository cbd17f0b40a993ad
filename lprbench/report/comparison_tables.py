"""A comparison as tables for people."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import NamedTuple

from lprbench.analysis.comparison_notes import listed
from lprbench.analysis.comparison_schema import Comparison, Measure, Row, Side
from lprbench.report.cells import UNTRAINED_NOTE, milliseconds, percent, three_digits
from lprbench.report.comparison_plates import plates_table
from lprbench.report.comparison_runs import differences_table, gates_table, results_table
from lprbench.report.published_tables import published_table
from lprbench.report.table import Cell, Number, Table, number

_ABSENT = Measure(figure="", unit="", value=0)
RATES = {"recognition_rate": "Plates read wholly right", "f1": "Detection F1 at IoU 0.5"}
_megabytes = partial(three_digits, unit=1e6)

Cells = Callable[[Side, Row], list[list[Cell]]]
"""The lines of one side in one table."""


class FigureTables(NamedTuple):
    """By subject, and without any plate's text. A subject with nothing to show has no table."""

    conditions: list[Table]
    speed: list[Table]
    footprint: list[Table]
    rates: list[Table]
    fastest_speed: list[Table]
    fastest_rates: list[Table]


def comparison_tables(comparison: Comparison, all_plates: bool = False) -> list[Table]:
    gating, first = comparison.gating, comparison.results[0].name
    further = _filled(
        plates_table(comparison, all_plates),
        *map(published_table, comparison.published),
        Table("Notes", notes=comparison.notes),
        *([gates_table(gating, first)] if gating else ()),
    )
    return [*chain(*figure_tables(comparison)), *further]


def figure_tables(comparison: Comparison) -> FigureTables:
    against = f", against {comparison.results[0].name}" * (len(comparison.results) > 1)
    rows = comparison.rows
    # Where every model has one row, the second view would repeat the first.
    fastest = comparison.fastest if len(comparison.fastest) < len(rows) else []

    def rates(of: Sequence[Row], ending: str, fastest: bool) -> list[Table]:
        return _filled(
            *(_rates(title + ending, name, of, fastest) for name, title in RATES.items())
        )

    return FigureTables(
        conditions=_filled(results_table(comparison), differences_table(comparison)),
        speed=_filled(_speed(f"Speed at batch 1{against}", rows)),
        footprint=_filled(_footprint(f"Memory, size and energy{against}", rows)),
        rates=rates(rows, against, False),
        fastest_speed=_filled(_speed(f"Each model's fastest entry{against}", fastest, True)),
        fastest_rates=rates(fastest, ", for those fastest entries", True),
    )


def _filled(*tables: Table) -> list[Table]:
    return [table.without_empty_columns() for table in tables if table.rows or table.notes]


def _table(
    title: str,
    columns: list[str],
    rows: Sequence[Row],
    cells: Cells,
    fastest: bool = False,
    with_absent: bool = False,
) -> Table:
    """The view of fastest entries has a runtime for each side, and the other one for each row."""

    def names(model: str, result: str, runtime: str) -> list[str]:
        return [model, result, runtime] if fastest else [model, runtime, result]

    lines: list[list[Cell]] = []
    for row in rows:
        model = _model(row)
        for side in row.sides:
            lines += ([*names(model, side.result, side.how), *line] for line in cells(side, row))
        if with_absent and row.absent_from:
            result, verdict = _absence(row.absent_from)
            runtime = "" if fastest else row.sides[0].how
            lines.append([*names(model, result, runtime), *[""] * (len(columns) - 1), verdict])
    header = [*names("Model", "Result", "Runtime"), *columns]
    return Table(title, header, lines, grouped_by=1 if fastest else 2)


def _model(row: Row) -> str:
    name = row.label if all(side.trained for side in row.sides) else f"{row.label}*"
    return name if row.task in ("ocr", "detection") else f"{name} ({row.task})"


def _absence(results: list[str]) -> tuple[str, str]:
    if len(results) == 1:
        return results[0], "absent"
    return f"{len(results)} others", f"absent from {listed(results)}"


def _speed(title: str, rows: Sequence[Row], fastest: bool = False) -> Table:
    columns = ["Ran in", "ms", "FPS", "95% interval", "FPS ratio", "95% of ratio", "Verdict"]
    table = _table(title, columns, rows, _speed_cells, fastest, with_absent=True)
    untrained = any(not side.trained for row in rows for side in row.sides)
    return replace(table, notes=[UNTRAINED_NOTE]) if untrained else table


def _speed_cells(side: Side, row: Row) -> list[list[Cell]]:
    fps = _only(side, "fps")
    status = "" if side.status == "ok" else ": ".join(filter(None, [side.status, side.reason]))
    # A ratio is as doubtful as either of its terms.
    flags = [*side.flags, *(f"first: {flag}" for flag in row.sides[0].flags if side.compared)]
    doubts = f" ({', '.join(flags)})" if flags else ""
    return [
        [
            side.arithmetic or "",
            _value(_only(side, "latency"), milliseconds),
            _value(fps, three_digits),
            _range(fps.interval, three_digits),
            _ratio(fps),
            _range(fps.change_interval, _ratio_digits),
            status or (_verdict(fps) + doubts).strip(),
        ]
    ]


def _footprint(title: str, rows: Sequence[Row]) -> Table:
    columns = ["Peak MB", "Peak ratio", "Model MB", "GPU MB", "File MB", "mJ", "mJ ratio", "Remark"]
    return _table(title, columns, rows, _footprint_cells)


def _footprint_cells(side: Side, _: Row) -> list[list[Cell]]:
    names = ("memory", "model_memory", "gpu_memory", "size", "energy")
    peak, *sizes, energy = measures = [_only(side, name) for name in names]
    if all(measure is _ABSENT for measure in measures):
        return []
    return [
        [
            _value(peak, _megabytes),
            _ratio(peak),
            *(_value(size, _megabytes) for size in sizes),
            _value(energy, partial(three_digits, unit=1e-3)),
            _ratio(energy),
            next((_verdict(each) for each in reversed(measures) if each.obstacles), ""),
        ]
    ]


def _rates(title: str, figure: str, rows: Sequence[Row], fastest: bool = False) -> Table:
    worth_a_line = {id(row): _datasets_worth_a_line(row, figure) for row in rows}

    def cells(side: Side, row: Row) -> list[list[Cell]]:
        measures = side.measures_of(figure)
        return [
            [
                measure.dataset or f"mean of {measure.mean_of}",
                _value(measure, percent),
                _range(measure.interval, lambda rate: f"{100 * rate:.1f}"),
                number(measure.difference, _points),
                _range(measure.change_interval, _points),
                _verdict(measure),
            ]
            for measure in measures
            if measure is measures[0] or measure.dataset in worth_a_line[id(row)]
        ]

    columns = ["Dataset", "Rate", "95% interval", "Points", "95% of points", "Verdict"]
    return _table(title, columns, rows, cells, fastest)


def _datasets_worth_a_line(row: Row, figure: str) -> set[str | None]:
    """Beside the mean: those whose rate changed, or all where the means cover other data."""
    by_side = [side.measures_of(figure) for side in row.sides]
    measures = [measure for each in by_side for measure in each]
    alone = len(row.sides) + len(row.absent_from) == 1
    means_differ = len({each[0].mean_of for each in by_side if each}) > 1
    if alone or means_differ or any("data" in measure.obstacles for measure in measures):
        return {measure.dataset for measure in measures}
    return {measure.dataset for measure in measures if measure.difference}


def _only(side: Side, figure: str) -> Measure:
    return next((measure for measure in side.measures if measure.figure == figure), _ABSENT)


def _value(measure: Measure, write: Callable[[float], str]) -> Number:
    return number(None if measure is _ABSENT else measure.value, write)


def _ratio(measure: Measure) -> Number:
    return number(measure.ratio, lambda ratio: f"{_ratio_digits(ratio)}×")


def _ratio_digits(ratio: float) -> str:
    return f"{ratio:.2f}" if 0.1 <= ratio < 10 else three_digits(ratio)


def _points(difference: float) -> str:
    return f"{100 * difference:+.2f}" if abs(difference) > 1e-12 else "0"


def _range(interval: tuple[float, float] | None, write: Callable[[float], str]) -> str:
    return " to ".join(map(write, interval or ()))


def _verdict(measure: Measure) -> str:
    if measure.obstacles:
        return f"not comparable: other {', '.join(measure.obstacles)}"
    return measure.verdict or ""
