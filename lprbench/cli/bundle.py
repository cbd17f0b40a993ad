import shlex
from pathlib import Path
from typing import Annotated

import typer

from lprbench.cli import options, suite_options
from lprbench.cli.terminal import say, warn


def bundle(
    platform: Annotated[
        str,
        typer.Option(
            metavar="P",
            help="The board's name or YAML file.",
            autocompletion=options.platform_names,
        ),
    ],
    suite: suite_options.SuiteName = None,
    model: options.Models = None,
    recipe: suite_options.Recipes = None,
    runtime: suite_options.Runtimes = None,
    precision: options.Precisions = None,
    dataset: suite_options.Datasets = None,
    detector: suite_options.Detector = None,
    pipeline: suite_options.Pipeline = False,
    sweep: suite_options.Sweep = False,
    calibrate: options.Calibrate = None,
    layout: options.Layout = None,
    encoding: options.Encoding = None,
    limit: suite_options.Limit = None,
    threads: suite_options.Threads = None,
    processes: suite_options.Processes = None,
    soak: suite_options.Soak = None,
    try_unsupported: suite_options.TryUnsupported = False,
    python: suite_options.Python = None,
    artefacts: suite_options.Artefacts = options.DEFAULT_EXPORT_FOLDER,
    trained: suite_options.Trained = suite_options.DEFAULT_TRAINED_FOLDER,
    out: Annotated[
        Path | None, typer.Option(help="The new folder. Default: bundle-PLATFORM.")
    ] = None,
) -> None:
    """Write a folder that measures a board under the board's own python3."""
    chosen = suite_options.suite_from(locals())
    from lprbench.bench.boards import bundled_board
    from lprbench.bench.bundle import write_bundle
    from lprbench.cli.progress import show_progress
    from lprbench.cli.study import plan_suite
    from lprbench.files import file_name_part, unused_path
    from lprbench.report.entries import describe_refusal

    board = bundled_board(platform, python)
    folder = out or unused_path(Path(file_name_part(f"bundle-{board.label}")))
    plan = plan_suite(chosen, artefacts, trained)
    with show_progress() as display:
        order = write_bundle(plan, board, folder, display)
    entries = [assignment.entry for assignment in order.assignments]
    for entry in entries:
        if entry.reason:
            warn(describe_refusal(entry))
    megabytes = sum(path.stat().st_size for path in folder.rglob("*")) / 1e6
    count, name = sum(entry.status == "ok" for entry in entries), shlex.quote(folder.name)
    say(f"Wrote {folder}: {count} entries, {megabytes:,.1f} MB. It holds the plates' pictures.")
    say(f"1. Copy it to the board, and there run: python3 {name}")
    say(f"2. Copy {name}/output back into it, and run: lprbench collect {shlex.quote(str(folder))}")
    raise typer.Exit(int(any(entry.status == "failed" for entry in entries)))
