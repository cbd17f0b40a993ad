from typing import Annotated

import typer

from lprbench.cli import suite_options
from lprbench.cli.terminal import say, show_table


def doctor(
    platform: Annotated[
        str | None, typer.Option(metavar="P", help="What it should be. Default: what it is.")
    ] = None,
    host: Annotated[
        str | None, typer.Option(metavar="[PLATFORM=]SSH_TARGET", help="Check it over SSH.")
    ] = None,
    python: suite_options.Python = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print JSON in place of a table.")
    ] = False,
) -> None:
    """Check a device's hardware, runtimes and sensors, and say how to fix each problem."""
    from lprbench.bench.boards import choose_boards
    from lprbench.bench.doctor import diagnose
    from lprbench.cli.progress import show_progress
    from lprbench.report.cells import make_table

    *_, board = choose_boards([platform] if platform else [], [host] if host else [], python)
    with show_progress() as display:
        diagnosis = diagnose(board, not platform and "=" not in (host or ""), display)
    checks = diagnosis.checks
    if as_json:
        typer.echo(diagnosis.model_dump_json(indent=1))
    else:
        rows = ([check.name, check.status, check.detail or ""] for check in checks)
        show_table(
            f"Platform: {diagnosis.platform.name}",
            make_table(["Check", "Status", "Found"], [], rows),
        )
        say("")
        for check in checks:
            if check.fix:
                say(f"{check.name}: {check.fix}")
    raise typer.Exit(int(any(check.status == "problem" for check in checks)))
