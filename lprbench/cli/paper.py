"""`lprbench paper`: the tables that end a run of `paper-f` or `paper-k`, from its result."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from lprbench.errors import InputError


def paper(
    source: Annotated[Path, typer.Argument(metavar="RESULT.json", help="A result of the suite.")],
    form: Annotated[
        Literal["table", "markdown", "latex"], typer.Option("--format", help="How to write them.")
    ] = "table",
) -> None:
    """Print a paper's tables from a result, with the published figures beside them."""
    from lprbench.report.paper_tables import paper_tables
    from lprbench.report.table_writers import to_latex, to_markdown, to_terminal
    from lprbench.results.store import load_result

    tables = paper_tables(load_result(source))
    if not tables:
        raise InputError(
            f"{source} has no weights of the suites paper-f or paper-k. Give a result of one, or "
            "see the published figures with 'lprbench compare --published'."
        )
    write = {"table": to_terminal, "markdown": to_markdown, "latex": to_latex}[form]
    typer.echo("\n".join(map(write, tables)), nl=False)
