"""Counts an ONNX file from its graph."""

import math
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import NodeProto, TensorProto, helper

from lprbench.models.contract import InputSpec
from lprbench.models.counting.record import Complexity

Shapes = dict[str, list[int]]

_WEIGHT_TYPES = (
    TensorProto.FLOAT,
    TensorProto.FLOAT16,
    TensorProto.BFLOAT16,
    TensorProto.DOUBLE,
    TensorProto.INT8,
    TensorProto.UINT8,
)
# Their products are hidden, or depend on the data.
_OPAQUE = {"Attention", "DeformConv", "Einsum", "If", "Loop", "Scan"}


def count_graph(path: Path, spec: InputSpec) -> Complexity:
    """FLOPs are None if any operator is uncounted, since part of a sum would mislead."""
    try:
        model = onnx.load(path)
    except Exception:  # The entry that runs this file reports what is wrong with it.
        return Complexity()
    nodes = list(model.graph.node)
    params = _stored_numbers(model.graph) or None
    opaque = {node.op_type for node in nodes if _is_opaque(node)}
    if opaque:
        return Complexity(params=params, uncounted_operators=tuple(sorted(opaque)))
    counted = [node for node in nodes if node.op_type in _RULES]
    try:
        shapes = _shapes_in_a_run(model, counted, spec)
    except Exception:  # ONNX Runtime's errors share no narrower class.
        return Complexity(params=params)
    products = sum(_RULES[node.op_type](node, shapes) for node in counted)
    return Complexity(params=params, flops=2 * products)


def _is_opaque(node: NodeProto) -> bool:
    return node.op_type in _OPAQUE or node.domain not in ("", "ai.onnx")


def _stored_numbers(graph: onnx.GraphProto) -> int:
    """The size of the stored weights, less lone constants and batch-norm statistics."""
    tensors = {tensor.name: tensor for tensor in graph.initializer}
    for node in graph.node:
        if node.op_type == "Constant":
            tensors[node.output[0]] = node.attribute[0].t
    for node in graph.node:
        if node.op_type == "BatchNormalization":
            for name in node.input[3:]:
                tensors.pop(name, None)
    sizes = (math.prod(each.dims) for each in tensors.values() if each.data_type in _WEIGHT_TYPES)
    return sum(size for size in sizes if size > 1)


def _shapes_in_a_run(model: onnx.ModelProto, nodes: list[NodeProto], spec: InputSpec) -> Shapes:
    """Run the graph once, because shape inference gives up on many computed reshapes."""
    names = sorted({name for node in nodes for name in (*node.input, *node.output) if name})
    probes = [f"{name}/lprbench-shape" for name in names]
    for name, probe in zip(names, probes, strict=True):
        model.graph.node.append(helper.make_node("Shape", [name], [probe]))
        model.graph.output.append(helper.make_tensor_value_info(probe, TensorProto.INT64, None))
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 4
    session = onnxruntime.InferenceSession(
        model.SerializeToString(), options, providers=["CPUExecutionProvider"]
    )
    shapes = session.run(probes, {session.get_inputs()[0].name: np.zeros(spec.shape, spec.dtype)})
    return {name: shape.tolist() for name, shape in zip(names, shapes, strict=False)}


def _convolution(node: NodeProto, shapes: Shapes) -> int:
    kernel = node.input[3 if node.op_type == "QLinearConv" else 1]
    each_cell = node.input[0] if node.op_type == "ConvTranspose" else node.output[0]
    return math.prod(shapes[each_cell]) * math.prod(shapes[kernel][1:])


def _matrix_product(node: NodeProto, shapes: Shapes) -> int:
    return math.prod(shapes[node.output[0]]) * shapes[node.input[0]][-1]


def _gemm(node: NodeProto, shapes: Shapes) -> int:
    return math.prod(shapes[node.input[0]]) * shapes[node.output[0]][1]


def _recurrent(node: NodeProto, shapes: Shapes) -> int:
    sequence, input_weights, state_weights = (shapes[name] for name in node.input[:3])
    return math.prod(sequence[:2]) * (math.prod(input_weights) + math.prod(state_weights))


_RULES: dict[str, Callable[[NodeProto, Shapes], int]] = {
    **dict.fromkeys(("Conv", "ConvInteger", "ConvTranspose", "QLinearConv"), _convolution),
    **dict.fromkeys(("MatMul", "MatMulInteger", "QLinearMatMul"), _matrix_product),
    **dict.fromkeys(("GRU", "LSTM", "RNN"), _recurrent),
    "Gemm": _gemm,
}
