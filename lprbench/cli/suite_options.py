"""The options that say what to measure and where, which `run`, `bundle` and `doctor` share."""

import re
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from lprbench.cli.options import require_dataset_for, suite_names
from lprbench.errors import InputError

if TYPE_CHECKING:
    from lprbench.bench.suite import Suite

DEFAULT_TRAINED_FOLDER = Path("trained_models")
_UNITS_S = {"s": 1, "m": 60, "h": 3600}


class Runtime(StrEnum):
    TORCH = "torch"
    TORCH_CUDA_GRAPH = "torch-cuda-graph"
    ONNXRUNTIME = "onnxruntime"
    TENSORRT = "tensorrt"
    TFLITE = "tflite"
    OPENVINO = "openvino"


SuiteName = Annotated[
    str | None,
    typer.Option(
        metavar="S", help="A suite's name or YAML file. Default: quick.", autocompletion=suite_names
    ),
]
Runtimes = Annotated[
    list[Runtime] | None,
    typer.Option(case_sensitive=False, help="Repeatable. Default: the suite's."),
]
Datasets = Annotated[
    list[Path] | None,
    typer.Option(
        help="A folder of labelled plates; for a paper's suite, also NAME=PATH. Repeatable."
    ),
]
Recipes = Annotated[
    list[str] | None,
    typer.Option(metavar="DIR", help="A folder from 'fuse --save', or 'default'. Repeatable."),
]
Detector = Annotated[
    str | None,
    typer.Option(metavar="M", help="Score readers on this detector's crops, and measure it too."),
]
Pipeline = Annotated[
    bool, typer.Option("--pipeline", help="Also measure --detector and the readers as one.")
]
Sweep = Annotated[
    bool, typer.Option("--sweep", help="Also score readers on boxes with known jitter and drift.")
]
Limit = Annotated[
    int | None, typer.Option(min=1, help="Score a seeded sample of this many images a split.")
]
Threads = Annotated[int | None, typer.Option(min=1, help="Threads for every entry.")]
Processes = Annotated[int | None, typer.Option(min=1, help="Fresh processes that time each entry.")]
Soak = Annotated[
    str | None,
    typer.Option(metavar="TIME", help="Also run each entry this long without a pause, as in 15m."),
]
TryUnsupported = Annotated[
    bool, typer.Option("--try-unsupported", help="Try what the platform lists as unsupported.")
]
Python = Annotated[
    str | None,
    typer.Option(metavar="PATH", help="The worker's Python. On a board, from its home folder."),
]
Artefacts = Annotated[Path, typer.Option(help="Where exported models are kept.")]
Trained = Annotated[Path, typer.Option(help="Where a suite keeps the models that it trains.")]
Redact = Annotated[
    bool, typer.Option("--redact", help="Also write a copy without plate texts, for sharing.")
]


def suite_from(given: dict[str, Any]) -> "Suite":
    """From a command's arguments, by the names that `run` gives them."""
    from lprbench.bench.suite import load_suite

    layout, encoding, datasets = given["layout"], given["encoding"], given["dataset"]
    require_dataset_for(layout, encoding, datasets)
    # Someone who names only a recipe does not want the default suite's models too.
    only_recipes = given["recipe"] and not given["suite"]
    return load_suite(
        given["suite"] or "quick",
        models=given["model"] or ([] if only_recipes else None),
        recipes=given["recipe"],
        runtimes=given["runtime"] and [each.value for each in given["runtime"]],
        precisions=given["precision"] and [each.value for each in given["precision"]],
        datasets=datasets
        and [{"path": p, "layout": layout, "encoding": encoding} for p in datasets],
        soak_s=given["soak"] and _seconds(given["soak"]),
        sweep=given["sweep"] or None,
        try_unsupported=given["try_unsupported"] or None,
        **{
            key: given[key]
            for key in ("detector", "pipeline", "calibrate", "limit", "threads", "processes")
        },
    )


def _seconds(duration: str) -> float:
    match = re.fullmatch(r"(\d+(?:\.\d+)?) ?([smh])", duration.strip().lower())
    if not match:
        raise InputError(f"--soak {duration} is not a time. Write it as 90s, 15m or 1.5h.")
    return float(match[1]) * _UNITS_S[match[2]]
