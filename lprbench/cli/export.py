from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from lprbench.cli import options
from lprbench.cli.terminal import say, show_table
from lprbench.errors import InputError


class Format(StrEnum):
    ONNX = "onnx"
    TENSORRT = "tensorrt"
    TFLITE = "tflite"
    OPENVINO = "openvino"


def export(
    model: options.Models = None,
    formats: Annotated[
        list[Format] | None,
        typer.Option("--format", case_sensitive=False, help="Repeatable. Default: all installed."),
    ] = None,
    precision: options.Precisions = None,
    platform: Annotated[
        str | None,
        typer.Option(
            metavar="P",
            help="Make just what this platform can use.",
            autocompletion=options.platform_names,
        ),
    ] = None,
    suite: Annotated[
        str | None, typer.Option(help="Take the models, precisions and calibration from it.")
    ] = None,
    dataset: Annotated[
        Path | None, typer.Option(help="Check parity on these plates, not on synthetic ones.")
    ] = None,
    calibrate: options.Calibrate = None,
    layout: options.Layout = None,
    encoding: options.Encoding = None,
    out: Annotated[Path, typer.Option(help="The folder to write to.")] = (
        options.DEFAULT_EXPORT_FOLDER
    ),
) -> None:
    """Export models, the whole catalogue by default, and check each file against its source."""
    from lprbench.bench.plan import resolve_models
    from lprbench.bench.platform import load_platform
    from lprbench.bench.suite import load_suite
    from lprbench.cli.progress import show_progress
    from lprbench.data.datasets import load_dataset
    from lprbench.device.measure.system import describe_machine
    from lprbench.export.batch import Outcome, Request, export_models
    from lprbench.export.calibration import load_calibration, without_test_plates
    from lprbench.export.formats import FORMAT_OF_RUNTIME, FORMATS
    from lprbench.models.catalogue import catalogue_names
    from lprbench.report.artefacts import artefact_remarks, artefact_table

    options.require_dataset_for(layout, encoding, dataset)
    chosen = load_suite(suite) if suite else None
    if chosen and chosen.train and not model:
        raise InputError(
            f"The suite '{chosen.name}' trains its models first, and 'lprbench run' exports them. "
            "Or name their checkpoints with --model."
        )
    of_suite = [*filter(None, [chosen.detector]), *chosen.models] if chosen else []
    models = resolve_models(model or (of_suite if chosen else catalogue_names()))
    precisions = [each.value for each in precision or []] or (chosen.precisions if chosen else ())
    datasets = [load_dataset(dataset, layout, encoding)] if dataset else []
    calibration = without_test_plates(datasets, datasets)
    if calibrate := calibrate or (chosen.calibrate if chosen else None):
        tasks = {each.contract.task for each in models.values()}
        calibration = [load_calibration(calibrate, datasets, tasks)]
    left_out = [FORMAT_OF_RUNTIME.get(each, each) for each in (chosen.leave_out if chosen else ())]
    request = Request(
        [each.value for each in formats or []], precisions, left_out, datasets, calibration, out
    )
    if platform:
        target, insist = load_platform(platform), bool(chosen and chosen.try_unsupported)
        request = replace(
            request,
            refusal=lambda name, precision: target.refusal(
                FORMATS[name].runtime, precision, insist
            ),
            # This machine's engines would be of no use to other hardware.
            build_engines=not target.hardware.fault(describe_machine()),
        )
    outcomes: list[Outcome] = []
    with show_progress() as display:
        display.begin("Exporting", len(models))
        for of_one_model in export_models(models, request, display.describe):
            outcomes += of_one_model
            display.advance(1)
    show_table("Artefacts", artefact_table(outcomes))
    for remark in artefact_remarks(outcomes):
        say(remark)
    for each in () if formats else FORMATS.values():
        if fix := each.missing_extra():
            say(fix)
    if any(outcome.artefact for outcome in outcomes):
        say(f"Artefacts and their manifests: {out}")
    if any(outcome.status == "failed" for outcome in outcomes):
        raise typer.Exit(1)
