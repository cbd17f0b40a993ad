"""Tracing and rewriting ONNX graphs, in a form that a stock Jetson Nano can load."""

import io
import itertools
import math
import re
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from graphlib import TopologicalSorter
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
    return onnxslim.slim(copy)


def name_nodes(graph: onnx.ModelProto) -> onnx.ModelProto:
    """Layers are chosen by name, and ONNX lets names be missing or repeat."""
    uses = Counter(node.name for node in graph.graph.node)
    for index, node in enumerate(graph.graph.node):
        if not node.name or uses[node.name] > 1:
            node.name = f"{node.name or node.op_type}#{index}"
    return graph


def to_fp16(graph: onnx.ModelProto, keep_fp32: Sequence[str] = ()) -> onnx.ModelProto:
    """FP16 weights and activations, with the input, the output and the named nodes in FP32."""
    from onnxruntime.transformers.float16 import convert_float_to_float16

    # The converter works in place.
    copy = onnx.load_from_string(graph.SerializeToString())
    converted = convert_float_to_float16(copy, keep_io_types=True, node_block_list=list(keep_fp32))
    _bypass_casts(converted.graph, set(keep_fp32))
    # It appends its casts at the end, and TensorRT reads nodes in order.
    _sort_nodes(converted.graph)
    return converted


def _bypass_casts(graph: onnx.GraphProto, keep_fp32: set[str]) -> None:
    """The converter casts every input of an FP32 node, even one that is FP32 already."""
    casts = {node.output[0]: node.input[0] for node in graph.node if node.op_type == "Cast"}
    kept = [node for node in graph.node if node.name in keep_fp32]
    in_fp32 = {name for node in kept for name in node.output} | {graph.input[0].name}
    in_fp32 |= {each.name for each in graph.initializer if each.data_type == each.FLOAT}
    bypassed = []
    for node in kept:
        for index, name in enumerate(node.input):
            chain = [name]
            while chain[-1] in casts:
                chain.append(casts[chain[-1]])
            if chain[-1] in in_fp32:
                node.input[index] = chain.pop()
                bypassed.append(chain)
    uses = Counter(name for node in graph.node for name in _inputs(node))
    uses.update(each.name for each in graph.output)
    unused = set()
    for name in itertools.chain.from_iterable(bypassed):
        if not uses[name] and name not in unused:
            unused.add(name)
            uses[casts[name]] -= 1
    _replace_nodes(graph, [node for node in graph.node if node.output[0] not in unused])


def without_clip(graph: onnx.ModelProto) -> onnx.ModelProto:
    """Each Clip as a Max and a Min."""
    copy, nodes = onnx.load_from_string(graph.SerializeToString()), []
    for node in copy.graph.node:
        if node.op_type != "Clip" or not any(node.input[1:]):
            nodes.append(node)
            continue
        value = node.input[0]
        for operator, bound in zip(("Max", "Min"), node.input[1:], strict=False):
            if bound:
                name = f"{node.name}/{operator}"
                nodes.append(onnx.helper.make_node(operator, [value, bound], [name], name))
                value = name
        nodes[-1].output[0] = node.output[0]
    _replace_nodes(copy.graph, nodes)
    return copy


def _replace_nodes(graph: onnx.GraphProto, nodes: list[onnx.NodeProto]) -> None:
    graph.ClearField("node")
    graph.node.extend(nodes)


def _sort_nodes(graph: onnx.GraphProto) -> None:
    """onnxruntime's own sort takes quadratic time, which shows on an unrolled decoder."""
    nodes = list(graph.node)
    makers = {name: index for index, node in enumerate(nodes) for name in node.output if name}
    needs = {
        index: [makers[name] for name in _inputs(node) if name in makers]
        for index, node in enumerate(nodes)
    }
    _replace_nodes(graph, [nodes[index] for index in TopologicalSorter(needs).static_order()])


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
