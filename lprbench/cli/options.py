"""Options that `run` and `export` share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

DEFAULT_EXPORT_FOLDER = Path("exported_models")


class Precision(StrEnum):
    FP32 = "fp32"
    FP16 = "fp16"
    BF16 = "bf16"
    INT8 = "int8"
    FP16_INT8 = "fp16+int8"


Models = Annotated[
    list[str] | None,
    typer.Option(
        "--model",
        metavar="M",
        help="A name from 'lprbench models', a checkpoint or a YAML description. Repeatable.",
    ),
]
Precisions = Annotated[
    list[Precision] | None,
    typer.Option("--precision", case_sensitive=False, help="Repeatable. Default: all there are."),
]
Layout = Annotated[
    str | None, typer.Option(help="The layout of --dataset, where it is not recognised.")
]
Encoding = Annotated[
    str | None, typer.Option(help="The text encoding of the labels, where it is in doubt.")
]
