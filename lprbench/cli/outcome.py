"""How `run` and `collect` end."""

from pathlib import Path

import typer

from lprbench.cli.fuse import fuse_and_show
from lprbench.cli.terminal import say, show_table
from lprbench.files import unused_path
from lprbench.report.entries import entry_remarks, entry_tables
from lprbench.report.paper_tables import paper_tables
from lprbench.report.table_writers import to_terminal
from lprbench.results.redaction import redact
from lprbench.results.schema import Result
from lprbench.results.store import write_result


def show_result(result: Result, path: Path, redacted_copy: bool, force: bool) -> int:
    """The exit status."""
    for heading, table in entry_tables(result):
        show_table(heading, table)
    say("")
    for remark in entry_remarks(result):
        say(remark)
    say(f"Result: {path}")
    if redacted_copy:
        copy = path.with_stem(f"{path.stem}-redacted")
        write_result(redact(result), copy := copy if force else unused_path(copy))
        say(f"Without plate texts: {copy}")
    fuse_and_show(result, path.with_name(f"{path.stem}-fusion"), force)
    for each in paper_tables(result):
        typer.echo(f"\n{to_terminal(each)}", nl=False)
    return int(any(entry.status == "failed" for entry in result.entries))
