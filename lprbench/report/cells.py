"""How figures are written in the terminal, and the table that holds them."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.table import Table
from rich.text import Text

from lprbench.results.schema import Entry

MISSING = "-"
UNTRAINED_NOTE = "* Untrained: its seeded weights show size and speed, but it cannot read."


def percent(rate: float | None) -> str:
    if rate is None:
        return MISSING
    # 100.0% must mean that no plate was misread.
    return f"{min(rate, 0.999) if rate < 1 else rate:.1%}"


def rate_interval(ends: tuple[float, float] | None) -> str:
    return MISSING if ends is None else "-".join(f"{100 * end:.1f}" for end in ends)


def milliseconds(value: float | None) -> str:
    return MISSING if value is None else f"{value:.{3 if value < 1 else 2}f}"


def three_digits(value: float | None, unit: float = 1) -> str:
    if value is None:
        return MISSING
    return f"{value / unit:.0f}" if value / unit >= 99.95 else f"{value / unit:#.3g}"


def entry_name(entry: Entry) -> str:
    name = f"{entry.label} (pipeline)" if entry.task == "pipeline" else entry.label
    return name if entry.trained else f"{name}*"


def entry_form(entry: Entry) -> str:
    return f"{entry.runtime} {entry.precision}"


def printable(text: str) -> str:
    """Users' text without the control characters that a terminal would obey."""
    return "".join(character if character.isprintable() else " " for character in text)


def make_table(
    names: Sequence[str], figures: Sequence[str], rows: Iterable[Sequence[str]]
) -> Table:
    """Name columns wrap when the terminal is narrow, so that figures keep their width."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=0)
    for header in names:
        table.add_column(header, overflow="fold")
    for header in figures:
        lines = Text("\n".join(map(printable, header.split("\n"))))
        table.add_column(lines, justify="right", no_wrap=True, overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    return table
