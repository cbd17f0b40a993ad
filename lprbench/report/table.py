"""A table as plain data, which `table_writers` turns into text, CSV, Markdown or LaTeX."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from lprbench.report.cells import MISSING


class Number(NamedTuple):
    """A figure as people read it, and as a spreadsheet or a sort takes it."""

    text: str
    value: float | None


Cell = str | Number
"""A `str` may be a user's text, and stays text in every format."""


def number(value: float | None, write: Callable[[float], str] = str) -> Number:
    return Number(MISSING if value is None else write(value), value)


def text_of(cell: Cell) -> str:
    return cell if isinstance(cell, str) else cell.text


@dataclass(frozen=True)
class Table:
    """With no rows, it is a heading and its notes."""

    title: str
    columns: Sequence[str] = ()
    rows: Sequence[Sequence[Cell]] = ()
    notes: Sequence[str] = ()
    grouped_by: int = 0
    """The leading columns that a terminal, to save width, prints once above their rows."""

    @property
    def numeric(self) -> list[bool]:
        """Which columns hold figures, and so align to the right."""
        return [
            any(isinstance(row[index], Number) for row in self.rows)
            for index in range(len(self.columns))
        ]

    def without_empty_columns(self) -> Self:
        kept = [
            index
            for index in range(len(self.columns))
            if index < self.grouped_by
            or any(text_of(row[index]) not in ("", MISSING) for row in self.rows)
        ]
        return replace(
            self,
            columns=[self.columns[index] for index in kept],
            rows=[[row[index] for index in kept] for row in self.rows],
        )
