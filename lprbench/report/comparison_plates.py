"""The plates whose reading changed, as a table."""

from collections.abc import Iterator
from itertools import islice

from lprbench.analysis.comparison_schema import ChangedPlates, Comparison, Row, Side
from lprbench.report.table import Cell, Table

_SHOWN = 20
_CHANGES = {1: "now right", -1: "now wrong", 0: "still wrong"}
_COLUMNS = [
    *("Model", "Runtime", "Result"),
    *("Dataset", "Image", "Truth", "First read", "Now read", "Change"),
]


def plates_table(comparison: Comparison, all_plates: bool) -> Table:
    changes = list(_changes(comparison))
    gains = [gain for _, _, changed in changes for gain in changed.gains]
    lines = (line for change in changes for line in _lines(*change))
    rows = list(lines if all_plates else islice(lines, _SHOWN))
    notes = []
    if gains:
        counts = ", ".join(f"{gains.count(gain):,} {name}" for gain, name in _CHANGES.items())
        rest = f" These are the first {_SHOWN}; --plates lists all." * (len(rows) < len(gains))
        notes.append(f"Changed readings: {counts}.{rest}")
    title = f"Plates not read as in {comparison.results[0].name}"
    return Table(title, _COLUMNS, rows, notes, grouped_by=3)


def _changes(comparison: Comparison) -> Iterator[tuple[Row, Side, ChangedPlates]]:
    """Of matching entries and, where a model has none, of its fastest ones."""
    matched = {(r.label, r.task, s.result) for r in comparison.rows for s in r.sides if s.compared}
    sides = [(row, side) for row in comparison.rows for side in row.sides] + [
        (row, side)
        for row in comparison.fastest
        for side in row.sides
        if (row.label, row.task, side.result) not in matched
    ]
    return ((row, side, changed) for row, side in sides for changed in side.changed_plates)


def _lines(row: Row, side: Side, changed: ChangedPlates) -> Iterator[list[Cell]]:
    runtimes = " against ".join(dict.fromkeys([side.how, row.sides[0].how]))
    names = [row.label, runtimes, side.result, changed.dataset]
    images = changed.images or [f"plate {place}" for place in changed.plates]
    texts = (changed.truths, changed.first_texts, changed.texts)
    for index, gain in enumerate(changed.gains):
        read = (column[index] if column else "" for column in texts)
        yield [*names, images[index], *read, _CHANGES[gain]]
