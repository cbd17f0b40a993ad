"""Options that commands share."""

from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from lprbench.errors import InputError

DEFAULT_EXPORT_FOLDER = Path("exported_models")


class Precision(StrEnum):
    FP32 = "fp32"
    FP16 = "fp16"
    BF16 = "bf16"
    INT8 = "int8"
    FP16_INT8 = "fp16+int8"


def _model_names(incomplete: str) -> list[str]:
    from lprbench.models.architectures import catalogue_names

    return [name for name in catalogue_names() if name.startswith(incomplete)]


def _shipped_names(folder: str) -> Callable[[str], list[str]]:
    """Completes the name of a shipped suite or platform."""

    def complete(incomplete: str) -> list[str]:
        from lprbench.config import shipped_files

        return [name for name in shipped_files(folder) if name.startswith(incomplete)]

    return complete


platform_names, suite_names = _shipped_names("platforms"), _shipped_names("suites")
Models = Annotated[
    list[str] | None,
    typer.Option(
        "--model",
        metavar="M",
        help="A name from 'lprbench models', a checkpoint or a YAML description. Repeatable.",
        autocompletion=_model_names,
    ),
]
Precisions = Annotated[
    list[Precision] | None,
    typer.Option("--precision", case_sensitive=False, help="Repeatable. Default: all there are."),
]
Calibrate = Annotated[
    Path | None,
    typer.Option(
        metavar="PATH",
        help="Labelled plates to calibrate INT8 on. Default: the training and validation plates "
        "of --dataset, or else synthetic ones.",
    ),
]
Layout = Annotated[
    str | None, typer.Option(help="The layout of --dataset, where it is not recognised.")
]
Encoding = Annotated[
    str | None, typer.Option(help="The text encoding of the labels, where it is in doubt.")
]


def require_dataset_for(layout: str | None, encoding: str | None, dataset: object) -> None:
    if (layout or encoding) and not dataset:
        raise InputError("--layout and --encoding describe --dataset. Add that, or leave them out.")


def require_json_name(out: Path) -> None:
    if out.is_dir() or out.suffix.lower() != ".json":
        raise InputError(f"--out {out} is not a JSON file's name. Give one that ends in .json.")
