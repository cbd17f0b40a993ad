"""The consoles that commands print to. Markup is off, so users' text stays text."""

from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console
    from rich.table import Table

# Piped output has no width of its own, and a table cut to 80 columns loses figures.
_PIPED_WIDTH = 200


@cache
def console(stderr: bool = False) -> "Console":
    from rich.console import Console

    terminal = Console(stderr=stderr, markup=False, highlight=False, emoji=False)
    if not terminal.is_terminal:
        terminal.width = _PIPED_WIDTH
    return terminal


def say(message: str) -> None:
    """One unwrapped line on standard output."""
    _print_line(console(), message)


def warn(message: str) -> None:
    """One unwrapped line on standard error, which stays apart from --json output."""
    _print_line(console(stderr=True), message, "yellow")


def show_table(heading: str, table: "Table") -> None:
    console().line()
    _print_line(console(), heading, "bold")
    console().print(table)


def _print_line(terminal: "Console", message: str, style: str | None = None) -> None:
    from lprbench.report.cells import printable

    terminal.print(printable(message), soft_wrap=True, style=style)
