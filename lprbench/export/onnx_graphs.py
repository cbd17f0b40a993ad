"""FP32 ONNX graphs: ours, which a stock Jetson Nano can load, and users' own."""

import io
import math
import re
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
import onnx

from lprbench.export.errors import ExportError, require_weights_kept

if TYPE_CHECKING:
    from torch import nn

# TensorRT 8.2 stops at opset 13, and onnxruntime 1.10 at IR version 8.
OPSET = 13
MAX_IR_VERSION = 8

_INTEGER_OPERATOR = re.compile("[Qq]uantize|Integer|^QLinear")


def trace(network: "nn.Module", example: np.ndarray) -> onnx.ModelProto:
    import onnxslim
    import torch

    buffer = io.BytesIO()
    with warnings.catch_warnings(), torch.no_grad():
        # The tracer warns of every static shape. The parity check is what shows a bad trace.
        warnings.simplefilter("ignore")
        # The newer exporter gives opset 18 whatever it is asked for.
        torch.onnx.export(
            network,
            (torch.from_numpy(example),),
            buffer,  # type: ignore[arg-type]
            dynamo=False,
            opset_version=OPSET,
            input_names=["image"],
            output_names=["output"],
        )
    graph = onnxslim.slim(onnx.load_from_string(buffer.getvalue()))
    graph.ir_version = min(graph.ir_version, MAX_IR_VERSION)
    _check_traced(graph, sum(parameter.numel() for parameter in network.parameters()))
    return graph


def _check_traced(graph: onnx.ModelProto, params: int) -> None:
    opsets = {each.domain: each.version for each in graph.opset_import}
    if opsets != {"": OPSET}:
        raise ExportError(f"the exporter gave opsets {opsets} where {OPSET} was asked for")
    require_weights_kept(sum(math.prod(tensor.dims) for tensor in _weights(graph)), params)


def with_static_input(graph: onnx.ModelProto, shape: Sequence[int]) -> onnx.ModelProto:
    """A user's graph as ours are: one shape, constants folded, and only the output that is read."""
    import onnxslim

    copy = onnx.load_from_string(graph.SerializeToString())
    del copy.graph.output[1:]
    constants = {tensor.name for tensor in copy.graph.initializer}
    image = next(each for each in copy.graph.input if each.name not in constants)
    for dimension, size in zip(image.type.tensor_type.shape.dim, shape, strict=True):
        dimension.dim_value = size
    # Scales for each channel came with opset 13.
    if any(not each.domain and each.version < OPSET for each in copy.opset_import):
        copy = onnx.version_converter.convert_version(copy, OPSET)
    return onnxslim.slim(copy)


def stored_precision(graph: onnx.ModelProto) -> str:
    """The precision of a user's graph, as its contents show it."""
    if any(_INTEGER_OPERATOR.search(node.op_type) for node in graph.graph.node):
        return "int8"
    elements = Counter[int]()
    for tensor in _weights(graph):
        elements[tensor.data_type] += math.prod(tensor.dims)
    half = elements[onnx.TensorProto.FLOAT16] > elements[onnx.TensorProto.FLOAT]
    return "fp16" if half else "fp32"


def _weights(graph: onnx.ModelProto) -> Iterator[onnx.TensorProto]:
    yield from graph.graph.initializer
    for node in graph.graph.node:
        if node.op_type == "Constant":
            yield from (each.t for each in node.attribute if each.HasField("t"))
