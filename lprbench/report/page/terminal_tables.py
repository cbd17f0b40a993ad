"""The tables that `run` and `fuse` print, as `Table`s, so that the page shows the same figures."""

import re
from collections.abc import Iterable

from rich.table import Column
from rich.table import Table as RichTable

from lprbench.report.cells import MISSING
from lprbench.report.table import Cell, Number, Table

_FIGURE = re.compile(r"([-+]?\d[\d,]*\.?\d*)([%!]?)")


def plain_table(heading: str, table: RichTable) -> Table:
    columns = [str(column.header).replace("\n", " ") for column in table.columns]
    rows = list(zip(*map(_cells, table.columns), strict=True))
    return Table(heading, columns, rows).without_empty_columns()


def plain_tables(tables: Iterable[tuple[str, RichTable]]) -> list[Table]:
    return [plain_table(*each) for each in tables]


def titled(tables: Iterable[Table], *openings: str) -> list[Table]:
    return [table for table in tables if table.rows and table.title.startswith(openings)]


def _cells(column: Column) -> list[Cell]:
    texts = map(str, column.cells)
    return list(map(_figure, texts) if column.justify == "right" else texts)


def _figure(text: str) -> Cell:
    if text == MISSING:
        return Number(text, None)
    if not (found := _FIGURE.fullmatch(text)):
        return text
    exponent = "e-2" if found[2] == "%" else ""
    return Number(text, float(found[1].replace(",", "") + exponent))
