"""The papers' figures as tables, each marked as published, with its hardware and citation."""

from collections.abc import Callable

from lprbench.analysis.published import PublishedRow, PublishedTable
from lprbench.report.table import Cell, Table, number

# With the digits that the papers print.
_FIGURES: dict[str, tuple[str, Callable[[float], str]]] = {
    "recognition_rate": ("Plates right", "{:.1%}".format),
    "character_accuracy": ("Chars right", "{:.2%}".format),
    "cer": ("CER", "{:.2%}".format),
    "edit_distance": ("Edits", "{:.4f}".format),
    "latency_ms": ("ms", "{:.1f}".format),
    "fps": ("FPS", "{:g}".format),
    "params": ("Params, M", lambda count: f"{count / 1e6:g}"),
    "flops": ("GFLOPs", lambda count: f"{count / 1e9:g}"),
    "memory_bytes": ("Memory, MB", lambda size: f"{size / 1e6:g}"),
}


def published_table(published: PublishedTable) -> Table:
    rows = published.rows
    columns, lines = _crossed(rows) if len(rows[0].figures) == 1 else _listed(rows)
    return Table(
        f"Published, not measured: {published.title} ({published.paper}, Table {published.table})",
        columns,
        lines,
        [f"Hardware: {published.hardware}. {published.note}", f"Source: {published.citation}."],
    ).without_empty_columns()


def _listed(rows: list[PublishedRow]) -> tuple[list[str], list[list[Cell]]]:
    names = list(rows[0].figures)
    return ["Paper's model", "Dataset", *(_FIGURES[name][0] for name in names)], [
        [row.subject, row.dataset or "", *(_cell(row, name) for name in names)] for row in rows
    ]


def _crossed(rows: list[PublishedRow]) -> tuple[list[str], list[list[Cell]]]:
    """One figure, with a column for each dataset or else for each strategy."""
    [name] = rows[0].figures
    by_subject: dict[str, dict[str, Cell]] = {}
    for row in rows:
        by_subject.setdefault(row.subject, {})[row.dataset or row.strategy or ""] = _cell(row, name)
    columns = list(by_subject[rows[0].subject])
    return ["Paper's model", *columns], [
        [subject, *(cells[column] for column in columns)] for subject, cells in by_subject.items()
    ]


def _cell(row: PublishedRow, name: str) -> Cell:
    return number(row.figures[name], _FIGURES[name][1])
