"""Graphs that are ready for TensorRT 8.2 to 11. The engine is built on the device."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import onnx

from lprbench.device.runtimes.onnx_session import bind_names, open_session
from lprbench.export.errors import ExportError
from lprbench.export.formats import Infer
from lprbench.export.onnx_edits import to_fp16, without_clip
from lprbench.export.onnx_int8 import FOR_TENSORRT, QdqQuantiser, relus_after
from lprbench.export.sources import Source
from lprbench.export.tensorrt_operators import problems


def write(source: Source, precision: str, path: Path) -> None:
    _save(source, precision, source.graph, path)


def calibrate(
    source: Source, precision: str, batches: Sequence[np.ndarray], scratch: Path
) -> QdqQuantiser:
    return QdqQuantiser(
        source.graph, FOR_TENSORRT, batches, scratch, partial(_save, source, precision)
    )


def load(path: Path) -> Infer:
    # Q/DQ nodes run as written: this CPU's integer kernels may saturate where a GPU's do not.
    settings = ["session.disable_quant_qdq"]
    return bind_names(open_session(str(path), 1, "CPUExecutionProvider", switched_on=settings))


def _save(source: Source, precision: str, graph: onnx.ModelProto, path: Path) -> None:
    # TensorRT 11 has no precision flags, so FP16 has to be in the graph. 8.2 misreads an FP16 Clip.
    if precision.startswith("fp16"):
        graph = to_fp16(without_clip(graph), keep_fp32=_quantised_nodes(graph.graph))
    # A user's graph may be meant for a newer TensorRT, so the device's own parser judges that.
    if not source.own_form and (refused := problems(graph)):
        raise ExportError(f"TensorRT 8.2 would refuse the graph: {'; '.join(refused)}")
    onnx.save(graph, path)


def _quantised_nodes(graph: onnx.GraphProto) -> list[str]:
    """TensorRT 8.2 quantises only FP32 data, and a cast beside a layer keeps it from fusing."""
    pairs = [node for node in graph.node if node.op_type.endswith("uantizeLinear")]
    dequantised = {node.output[0] for node in pairs}
    layers = {node.name for node in graph.node if dequantised.intersection(node.input)}
    return list({node.name for node in pairs} | layers | relus_after(graph, layers))
