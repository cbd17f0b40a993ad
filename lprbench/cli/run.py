from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lprbench.cli import options
from lprbench.cli.terminal import say, show_table, warn
from lprbench.errors import InputError

if TYPE_CHECKING:
    from lprbench.bench.plan import Plan


class Runtime(StrEnum):
    TORCH = "torch"
    TORCH_CUDA_GRAPH = "torch-cuda-graph"
    ONNXRUNTIME = "onnxruntime"
    TENSORRT = "tensorrt"
    TFLITE = "tflite"
    OPENVINO = "openvino"


def run(
    platform: Annotated[
        list[str] | None, typer.Option(help="A platform's name or YAML file. Default: local.")
    ] = None,
    suite: Annotated[str, typer.Option(help="A suite's name or YAML file.")] = "quick",
    model: options.Models = None,
    runtime: Annotated[
        list[Runtime] | None,
        typer.Option(case_sensitive=False, help="Repeatable. Default: the suite's."),
    ] = None,
    precision: options.Precisions = None,
    dataset: Annotated[
        list[Path] | None, typer.Option(help="A folder of labelled plates. Repeatable.")
    ] = None,
    calibrate: options.Calibrate = None,
    layout: options.Layout = None,
    encoding: options.Encoding = None,
    limit: Annotated[
        int | None, typer.Option(min=1, help="Score a seeded sample of this many images a split.")
    ] = None,
    threads: Annotated[int | None, typer.Option(min=1, help="Threads for every entry.")] = None,
    artefacts: Annotated[
        Path, typer.Option(help="Where exported models are kept.")
    ] = options.DEFAULT_EXPORT_FOLDER,
    out: Annotated[
        Path | None, typer.Option(help="The result file. Default: a new one in results/.")
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Replace an existing --out and its fusion.")
    ] = False,
) -> None:
    """Measure speed, memory and accuracy, and write a result."""
    from lprbench.bench.plan import make_plan
    from lprbench.bench.platform import load_platform
    from lprbench.bench.runner import run_plan
    from lprbench.bench.suite import load_suite
    from lprbench.cli.fuse import fuse_and_show
    from lprbench.cli.progress import show_progress
    from lprbench.report.entries import entry_remarks, entry_tables
    from lprbench.results.store import Journal

    options.require_dataset_for(layout, encoding, dataset)
    platform_name, *others = platform or ["local"]
    if others:
        raise InputError("A run measures one platform. Give --platform once, and run for each.")
    chosen = load_suite(
        suite,
        models=model,
        runtimes=runtime and [each.value for each in runtime],
        precisions=precision and [each.value for each in precision],
        datasets=dataset and [{"path": p, "layout": layout, "encoding": encoding} for p in dataset],
        calibrate=calibrate,
        limit=limit,
        threads=threads,
    )
    plan = make_plan(chosen, load_platform(platform_name), artefacts)
    path = _claim_result_path(plan, out, force)
    try:
        with show_progress() as display:
            result = run_plan(plan, path, display)
    finally:
        if (journal := Journal(path)).has_entries():
            warn(f"The run stopped early. Its finished entries are in {journal.path}.")
        else:
            journal.path.unlink(missing_ok=True)
    for heading, table in entry_tables(result):
        show_table(heading, table)
    say("")
    for remark in entry_remarks(result):
        say(remark)
    say(f"Result: {path}")
    fuse_and_show(result, path.with_name(f"{path.stem}-fusion"), force)
    if any(entry.status == "failed" for entry in result.entries):
        raise typer.Exit(1)


def _claim_result_path(plan: "Plan", out: Path | None, force: bool) -> Path:
    """Claimed before any work, so that an unwritable place or another run's name shows at once."""
    from lprbench.files import file_name_part, refuse_overwrite, unused_path
    from lprbench.results.store import JOURNAL_SUFFIX, Journal

    if out is None:
        name = f"{plan.suite.name}-{plan.platform.name}-{datetime.now():%Y%m%d-%H%M%S}"
        path = Path("results", f"{file_name_part(name)}.json")
        while not Journal(free := unused_path(path, f".json{JOURNAL_SUFFIX}")).claim():
            pass
        return free
    options.require_json_name(out)
    if not force:
        refuse_overwrite(out)
    if not Journal(out).claim() and not force:
        raise InputError(
            f"{Journal(out).path} is the journal of a run that is going on or was cut short. "
            "Choose another --out, or add --force."
        )
    return out
