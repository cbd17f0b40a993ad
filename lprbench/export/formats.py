"""The table of formats. Importing it loads none of their libraries."""

import importlib
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, cast

import numpy as np

from lprbench.errors import missing_extra

if TYPE_CHECKING:
    from lprbench.export.sources import Source

Infer = Callable[[np.ndarray], np.ndarray]
Form = tuple[str, str]
"""A format and a precision."""


class Quantiser(Protocol):
    """A calibrated model, which can be written many times."""

    layers: list[str]
    """Those that can be INT8, from input to output."""

    def write(self, path: Path, keep_float: Collection[str]) -> None: ...


class Writer(Protocol):
    """What the module of a format holds."""

    def write(self, source: "Source", precision: str, path: Path) -> None: ...

    def calibrate(
        self, source: "Source", precision: str, batches: Sequence[np.ndarray], scratch: Path
    ) -> Quantiser: ...

    def load(self, path: Path) -> Infer:
        """On any CPU, so floats compute in FP32. A run checks the device's own arithmetic."""


@dataclass(frozen=True)
class Format:
    name: str
    runtime: str
    suffix: str
    precisions: tuple[str, ...]
    libraries: tuple[str, ...] = ()
    """The distributions whose upgrade makes its artefacts stale."""
    extra: tuple[str, str] | None = None
    """The module that converting needs, and the optional extra that installs it."""

    def missing_extra(self) -> str | None:
        return self.extra and missing_extra(*self.extra, purpose=f"Export to {self.name}")

    @property
    def writer(self) -> Writer:
        return cast(Writer, importlib.import_module(f"lprbench.export.{self.name}_format"))


_ONNX_TOOLS = ("onnx", "onnxslim", "onnxruntime", "onnxruntime-gpu")
FORMATS = {
    each.name: each
    for each in (
        Format("onnx", "onnxruntime", ".onnx", ("fp32", "fp16", "int8"), _ONNX_TOOLS),
        Format(
            "tensorrt",
            "tensorrt",
            ".tensorrt.onnx",
            ("fp32", "fp16", "int8", "fp16+int8"),
            _ONNX_TOOLS,
        ),
        Format(
            "tflite",
            "tflite",
            ".tflite",
            ("fp32", "fp16", "int8"),
            ("litert-torch", "litert-converter", "ai-edge-litert", "ai-edge-quantizer"),
            ("litert_torch", "tflite"),
        ),
        Format(
            "openvino",
            "openvino",
            ".openvino.xml",
            ("fp32", "fp16", "bf16", "int8"),
            (*_ONNX_TOOLS, "openvino"),
            ("openvino", "openvino"),
        ),
    )
}
FORMAT_OF_RUNTIME = {each.runtime: each.name for each in FORMATS.values()}


def is_quantised(precision: str) -> bool:
    return precision.endswith("int8")
