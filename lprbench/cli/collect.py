from pathlib import Path
from typing import Annotated

import typer

from lprbench.cli import options, suite_options
from lprbench.cli.terminal import warn


def collect(
    folder: Annotated[Path, typer.Argument(help="A bundle, with the board's output in it.")],
    out: Annotated[
        Path | None, typer.Option(help="The result file. Default: a new one in results/.")
    ] = None,
    redact: suite_options.Redact = False,
    force: Annotated[bool, typer.Option("--force", help="Replace an existing --out.")] = False,
) -> None:
    """Turn a bundle's output into a result."""
    from lprbench.bench.bundle import collect_bundle
    from lprbench.bench.destination import RESULTS_FOLDER, stamped_name
    from lprbench.cli.outcome import show_result
    from lprbench.files import refuse_overwrite, unused_path
    from lprbench.results.store import write_result

    if out:
        options.require_json_name(out)
        if not force:
            refuse_overwrite(out)
    result = collect_bundle(folder)
    name = stamped_name(result.suite or "", result.platform.title)
    write_result(result, path := out or unused_path(RESULTS_FOLDER / f"{name}.json"))
    status = show_result(result, path, redact, force)
    if not result.complete:
        warn("The board did not finish. Start the bundle there again: it goes on where it stopped.")
    raise typer.Exit(status if result.complete else 1)
