"""ONNX files for onnxruntime."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx

from lprbench.device.runtimes import open_runtime
from lprbench.export.formats import Infer
from lprbench.export.onnx_edits import to_fp16
from lprbench.export.onnx_int8 import FOR_ONNXRUNTIME, QdqQuantiser
from lprbench.export.sources import Source


def write(source: Source, precision: str, path: Path) -> None:
    onnx.save(to_fp16(source.graph) if precision == "fp16" else source.graph, path)


def calibrate(
    source: Source, precision: str, batches: Sequence[np.ndarray], scratch: Path
) -> QdqQuantiser:
    return QdqQuantiser(source.graph, FOR_ONNXRUNTIME, batches, scratch, onnx.save)


def load(path: Path) -> Infer:
    return open_runtime("onnxruntime", str(path), threads=1)
