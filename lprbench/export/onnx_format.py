"""ONNX graphs that a stock Jetson Nano can load."""

import io
import math
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from graphlib import TopologicalSorter
from typing import TYPE_CHECKING

import numpy as np
import onnx

from lprbench.export.errors import ExportError

if TYPE_CHECKING:
    from torch import nn

# TensorRT 8.2 stops at opset 13, and onnxruntime 1.10 at IR version 8.
OPSET = 13
MAX_IR_VERSION = 8

# Folding batch norm removes a few per cent of the parameters; anything more is a lost layer.
_MIN_SHARE_OF_WEIGHTS_KEPT = 0.9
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
    kept = sum(math.prod(tensor.dims) for tensor in _weights(graph))
    if kept < _MIN_SHARE_OF_WEIGHTS_KEPT * params:
        raise ExportError(
            f"the graph holds {kept:,} of the model's {params:,} parameters, so layers were "
            "optimised away and it would look faster than it is"
        )


def to_fp16(graph: onnx.ModelProto) -> onnx.ModelProto:
    """FP16 weights and activations, with the FP32 input and output kept."""
    from onnxruntime.transformers.float16 import convert_float_to_float16

    # The converter works in place.
    copy = onnx.load_from_string(graph.SerializeToString())
    converted = convert_float_to_float16(copy, keep_io_types=True)
    # It appends its casts at the end, and TensorRT reads nodes in order.
    _sort_nodes(converted.graph)
    return converted


def _sort_nodes(graph: onnx.GraphProto) -> None:
    """onnxruntime's own sort takes quadratic time, which shows on an unrolled decoder."""
    nodes = list(graph.node)
    makers = {name: index for index, node in enumerate(nodes) for name in node.output if name}
    needs = {
        index: [makers[name] for name in _inputs(node) if name in makers]
        for index, node in enumerate(nodes)
    }
    graph.ClearField("node")
    graph.node.extend(nodes[index] for index in TopologicalSorter(needs).static_order())


def _inputs(node: onnx.NodeProto) -> Iterator[str]:
    """With those that the bodies of an If or a Loop take from outside."""
    yield from node.input
    for attribute in node.attribute:
        for inner in attribute.g.node:
            yield from _inputs(inner)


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
