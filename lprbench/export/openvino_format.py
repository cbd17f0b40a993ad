"""OpenVINO's own format: a graph in XML, with its weights in a file beside it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx

from lprbench.device.runtimes import open_runtime
from lprbench.device.runtimes.openvino_cpu import openvino
from lprbench.export.formats import Infer
from lprbench.export.onnx_int8 import FOR_OPENVINO, QdqQuantiser
from lprbench.export.sources import Source


def write(source: Source, precision: str, path: Path) -> None:
    # The format has no BF16 weights: the runtime rounds FP32 ones as it loads them.
    _save(source.graph, path, fp16=precision == "fp16")


def calibrate(
    source: Source, precision: str, batches: Sequence[np.ndarray], scratch: Path
) -> QdqQuantiser:
    return QdqQuantiser(source.graph, FOR_OPENVINO, batches, scratch, _save)


def load(path: Path) -> Infer:
    return open_runtime("openvino", str(path), threads=1)


def _save(graph: onnx.ModelProto, path: Path, fp16: bool = False) -> None:
    model = openvino.Core().read_model(graph.SerializeToString())
    openvino.save_model(model, path, compress_to_fp16=fp16)
