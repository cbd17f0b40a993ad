"""The one CSV reader. It takes tables as spreadsheets and people save them."""

import csv
import io
import itertools
import math
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from lprbench.data.text import BadFile, read_text

_DELIMITERS = ",;\t|"
_HEADER_WITHIN_LINES = 30


class Row(NamedTuple):
    line: int
    cells: dict[str, str]
    """By column name in lower_snake_case. Stripped, and never converted: `007` and `NA` stay."""


def read_table(path: Path, required: Sequence[str], encoding: str | None = None) -> Iterator[Row]:
    """The rows below the first line that has the `required` columns, but for blank ones."""
    text = read_text(path, encoding)
    header = find_header(text, required)
    if header is None:
        reason = f"has no header row with the columns {', '.join(required)}"
        raise BadFile(path, reason, "Add or rename them.")
    names = header.columns
    for name in filter(None, names):
        if names.count(name) > 1:
            raise BadFile(path, f"has two columns named '{name}'", "Remove one.")
    lines = itertools.islice(io.StringIO(text, newline=None), header.line, None)
    reader = csv.reader(lines, delimiter=header.delimiter, skipinitialspace=True, strict=True)
    line = header.line + 1
    try:
        for cells in reader:
            cells = [cell.strip() for cell in cells]
            if any(cells[len(names) :]):
                reason = f"has more cells on line {line} than its header has columns"
                raise BadFile(path, reason, f"Quote cells that hold '{header.delimiter}'.")
            if any(cells) and cells != header.cells:
                yield Row(line, dict(itertools.zip_longest(names, cells, fillvalue="")))
            line = header.line + reader.line_num + 1
    except csv.Error as error:
        raise BadFile(path, f"is not CSV from line {line}: {error}", "Check its quotes.") from None


class Header(NamedTuple):
    line: int
    delimiter: str
    cells: list[str]
    columns: list[str]


def find_header(text: str, required: Sequence[str]) -> Header | None:
    lines = io.StringIO(text[: 1 << 16], newline=None).readlines()[:_HEADER_WITHIN_LINES]
    for (number, line), delimiter in itertools.product(enumerate(lines, 1), _DELIMITERS):
        reader = csv.reader([line], delimiter=delimiter, skipinitialspace=True)
        cells = [cell.strip() for cell in next(reader, [])]
        columns = [re.sub(r"[\s-]+", "_", cell.lstrip("# ").lower()) for cell in cells]
        if set(required) <= set(columns):
            return Header(number, delimiter, cells, columns)
    return None


def parse_number(text: str) -> float:
    """A finite number, with a decimal point or comma. Raises ValueError."""
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise ValueError(f"'{text[:20]}' is not a number")
    return number
