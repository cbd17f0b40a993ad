from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from lprbench.cli import options, suite_options
from lprbench.cli.terminal import say, show_table, warn
from lprbench.errors import InputError


def run(
    platform: Annotated[
        list[str] | None,
        typer.Option(
            metavar="P",
            help="A name or a YAML file. Repeatable. Default: local.",
            autocompletion=options.platform_names,
        ),
    ] = None,
    host: Annotated[
        list[str] | None,
        typer.Option(metavar="[PLATFORM=]SSH_TARGET", help="Measure over SSH. Repeatable."),
    ] = None,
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
    keep_images: Annotated[
        bool, typer.Option("--keep-images", help="Leave the images on the board for a later run.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show the training, entries, upload and free disk.")
    ] = False,
    artefacts: suite_options.Artefacts = options.DEFAULT_EXPORT_FOLDER,
    trained: suite_options.Trained = suite_options.DEFAULT_TRAINED_FOLDER,
    out: Annotated[
        Path | None, typer.Option(help="The result file. Default: a new one in results/.")
    ] = None,
    redact: suite_options.Redact = False,
    force: Annotated[
        bool, typer.Option("--force", help="Replace an existing --out, and do not resume.")
    ] = False,
) -> None:
    """Measure speed, memory and accuracy, and write a result."""
    chosen = suite_options.suite_from(locals())
    from lprbench.bench.boards import choose_boards
    from lprbench.bench.destination import Destination
    from lprbench.bench.rehearsal import rehearse
    from lprbench.bench.runner import run_plan
    from lprbench.cli.outcome import show_result
    from lprbench.cli.progress import show_progress
    from lprbench.cli.study import plan_suite

    boards = choose_boards(platform or [], host or [], python)
    if out:
        options.require_json_name(out)
    destination = Destination(out, force)
    check = partial(rehearse, chosen.name, boards, destination)
    plan = plan_suite(chosen, artefacts, trained, dry_run, check)
    if dry_run:
        from lprbench.bench.preview import preview_plan
        from lprbench.report.previews import preview_remarks, preview_table

        with show_progress() as display:
            previews = preview_plan(plan, boards, display)
        for preview in previews:
            show_table(f"Entries on {preview.platform.title}", preview_table(preview))
            for remark in preview_remarks(preview, chosen.timing):
                say(remark)
        return
    with show_progress() as display:
        runs = run_plan(plan, boards, destination, display, keep_images)
    status = 0
    for each in runs:
        if each.result:
            status = max(status, show_result(each.result, each.path, redact, force))
    for error in filter(None, (each.error for each in runs)):
        warn(f"Error: {error}")
        status = max(status, 2 if isinstance(error, InputError) else 1)
    raise typer.Exit(status)
