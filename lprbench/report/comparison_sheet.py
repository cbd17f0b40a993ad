"""A comparison as one table for spreadsheets: a row for each figure of each entry."""

from collections.abc import Iterator
from functools import lru_cache

from lprbench.analysis.comparison_schema import Comparison, Measure, Side
from lprbench.analysis.published import PublishedTable
from lprbench.report.table import Cell, Table, number

_ENTRY = ("source", "result", "platform", "label", "task", "runtime", "precision", "status")
_RUN = ("reason", "arithmetic", "threads", "trained", "flags", "fastest")
_MEASURE = (
    *("figure", "unit", "dataset", "verdict", "obstacles", "mean_of", "value", "low", "high"),
    *("first", "ratio", "difference", "change_low", "change_high"),
)
_PUBLISHED = ("published_subject", "published_value", "published_hardware", "citation")
# Most cells are empty or repeat the first result's figure.
_number = lru_cache(maxsize=256, typed=True)(number)


def comparison_sheet(comparison: Comparison) -> Table:
    columns = (*_ENTRY, *_RUN, *_MEASURE, *(_PUBLISHED if comparison.published else ()))
    rows = [[*row, *[""] * (len(columns) - len(row))] for row in _measured(comparison)]
    rows += (
        [cells.get(column, "") for column in columns]
        for table in comparison.published
        for cells in _published(table)
    )
    return Table("Comparison", columns, rows)


def _measured(comparison: Comparison) -> Iterator[list[Cell]]:
    platforms = {each.name: each.platform.title for each in comparison.results}
    fastest = {
        (row.label, row.task, side.result, side.how)
        for row in comparison.fastest
        for side in row.sides
        if side.status == "ok"
    }
    for row in comparison.rows:
        key = row.label, row.task, row.sides[0].runtime, row.sides[0].precision
        for side in row.sides:
            run = _run(side, (row.label, row.task, side.result, side.how) in fastest)
            entry = ["measured", side.result, platforms[side.result], *key, side.status, *run]
            yield from [entry + _measure(measure) for measure in side.measures] or [entry]
        for name in row.absent_from:
            yield ["measured", name, platforms[name], *key, "absent"]


def _run(side: Side, is_fastest: bool) -> list[Cell]:
    return [
        side.reason or "",
        side.arithmetic or "",
        number(side.threads),
        str(side.trained).lower(),
        " ".join(side.flags),
        str(is_fastest).lower(),
    ]


def _measure(each: Measure) -> list[Cell]:
    texts = each.figure, each.unit, each.dataset or "", each.verdict or "", " ".join(each.obstacles)
    own = each.mean_of, each.value, *(each.interval or (None, None))
    change = each.first, each.ratio, each.difference, *(each.change_interval or (None, None))
    return [*texts, *map(_number, own + change)]


def _published(table: PublishedTable) -> Iterator[dict[str, Cell]]:
    """In columns of their own, so that no sum or chart of `value` takes one in."""
    for row in table.rows:
        strategy = f", {row.strategy}" if row.strategy and not row.dataset else ""
        for figure, value in row.figures.items():
            yield {
                "source": "published",
                "figure": figure,
                "dataset": row.dataset or "",
                "published_subject": row.subject + strategy,
                "published_value": number(value),
                "published_hardware": table.hardware,
                "citation": f"{table.citation}, Table {table.table}",
            }
