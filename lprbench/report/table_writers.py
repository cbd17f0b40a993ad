"""A table in each format. Every writer keeps users' text from being taken as its own syntax."""

import csv
import io
import re
from collections.abc import Callable, Iterable
from functools import cache
from itertools import groupby

from rich.cells import cell_len

from lprbench.report.cells import printable
from lprbench.report.table import Cell, Table, text_of

# Spreadsheets skip white space before a formula, and some take the full-width signs too.
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")
_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]<>|$&~#]")
_MARKDOWN_LIST_MARK = re.compile(r"^(\d*)([-+.)])")
_LATEX = str.maketrans(
    {special: f"\\{special}" for special in "&%$#_{}"}
    # After a row's `\\`, these would be read as its options.
    | {special: f"{{{special}}}" for special in "[]*"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        "×": r"$\times$",
    }
)


def to_terminal(table: Table) -> str:
    """Padded here, since rich takes seconds over a few thousand rows."""
    lines = [printable(table.title)]
    if table.rows:
        split = table.grouped_by
        header, *rows = _escaped(table, printable)
        width_of = cache(cell_len)
        widths = [max(map(width_of, column)) for column in zip(header, *rows, strict=True)][split:]
        numeric, indent = table.numeric[split:], "  " if split else ""

        def line(row: list[str]) -> str:
            padded = (
                " " * (width - width_of(text)) + text
                if right
                else text + " " * (width - width_of(text))
                for text, width, right in zip(row[split:], widths, numeric, strict=True)
            )
            return (indent + "  ".join(padded)).rstrip()

        lines += [line(header), "-" * cell_len(line(header))]
        for group, members in groupby(rows, key=lambda row: row[:split]):
            if group:
                lines.append(", ".join(filter(None, group)))
            lines += map(line, members)
    return _joined([*lines, *map(printable, table.notes)])


def to_csv(table: Table) -> str:
    """The columns and rows alone, with figures unrounded."""
    output = io.StringIO()
    writer = csv.writer(output, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    inert = cache(_inert)
    writer.writerows(
        [inert(cell) if isinstance(cell, str) else cell.value for cell in row]
        for row in (table.columns, *table.rows)
    )
    return output.getvalue()


def to_markdown(table: Table) -> str:
    lines = [f"## {_markdown(table.title)}"]
    if table.rows:
        header, *rows = _escaped(table, _markdown)
        rule = ["--:" if right else "---" for right in table.numeric]
        lines += ["", *(f"| {' | '.join(row)} |" for row in (header, rule, *rows))]
    if table.notes:
        notes = (_MARKDOWN_LIST_MARK.sub(r"\1\\\2", _markdown(n).strip()) for n in table.notes)
        lines += ["", *(f"- {note}" for note in notes)]
    return _joined(lines)


def to_latex(table: Table) -> str:
    """Needs the packages booktabs and longtable."""
    if table.rows:
        header, *rows = (" & ".join(row) + r" \\" for row in _escaped(table, _latex))
        alignment = "".join("r" if right else "l" for right in table.numeric)
        lines = [
            rf"\begin{{longtable}}{{{alignment}}}",
            rf"\caption{{{_latex(table.title)}}} \\",
            *(r"\toprule", header, r"\midrule", r"\endhead", *rows, r"\bottomrule"),
            r"\end{longtable}",
        ]
    else:
        lines = [rf"\noindent\textbf{{{_latex(table.title)}}}\par"]
    return _joined([*lines, *(rf"\noindent {_latex(note)}\par" for note in table.notes)])


def _escaped(table: Table, escape: Callable[[str], str]) -> list[list[str]]:
    once = cache(escape)
    rows: Iterable[Iterable[Cell]] = (table.columns, *table.rows)
    return [[once(text_of(cell)) for cell in row] for row in rows]


def _joined(lines: list[str]) -> str:
    return "\n".join(lines) + "\n"


def _inert(text: str) -> str:
    text = printable(text)
    return f"'{text}" if _FORMULA.match(text) else text


def _markdown(text: str) -> str:
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", printable(text))


def _latex(text: str) -> str:
    # Two hyphens would be set as a dash.
    return re.sub("-(?=-)", "-{}", printable(text).translate(_LATEX))
