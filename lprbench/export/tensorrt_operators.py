"""What TensorRT 8.2, the newest that a Jetson Nano has, refuses or misreads in an ONNX graph."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import onnx
from onnx import TensorProto, helper, numpy_helper

_NEWEST_OPSET = 13
# NonMaxSuppression is left out: 8.2 pads its output, so it would not mean the same.
_OPERATOR_NAMES = """
    Abs Acos Acosh Add And ArgMax ArgMin Asin Asinh Atan Atanh AveragePool BatchNormalization Cast
    Ceil Celu Clip Concat Constant ConstantOfShape Conv ConvTranspose Cos Cosh CumSum DepthToSpace
    DequantizeLinear Div Dropout Einsum Elu Equal Erf Exp Expand EyeLike Flatten Floor GRU Gather
    GatherElements GatherND Gemm GlobalAveragePool GlobalLpPool GlobalMaxPool Greater
    GreaterOrEqual HardSigmoid Identity If InstanceNormalization IsNaN LRN LSTM LeakyRelu Less
    LessOrEqual Log LogSoftmax Loop LpNormalization LpPool MatMul Max MaxPool Mean Min Mul Neg Not
    Or PRelu Pad Pow QuantizeLinear RNN RandomUniform RandomUniformLike Range ReduceL1 ReduceL2
    ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum
    ReduceSumSquare Relu Reshape Resize ReverseSequence Round Scan Scatter ScatterElements
    ScatterND Selu Shape Sigmoid Sign Sin Sinh Size Slice Softmax Softplus Softsign SpaceToDepth
    Split Sqrt Squeeze Sub Sum Tan Tanh ThresholdedRelu Tile TopK Transpose Unsqueeze Upsample
    Where
"""
_OPERATORS = frozenset(_OPERATOR_NAMES.split())
_STANDARD_DOMAINS = ("", "ai.onnx")
_INTEGERS = {TensorProto.INT32, TensorProto.INT64}
_FLOATS = {TensorProto.FLOAT, TensorProto.FLOAT16, TensorProto.DOUBLE}
_TYPES = {TensorProto.BOOL, TensorProto.INT8, *_INTEGERS, *_FLOATS}
_REFUSED_DATA = {
    **dict.fromkeys(("Gather", "GatherElements", "GatherND"), frozenset({TensorProto.BOOL})),
    **dict.fromkeys(("ArgMax", "ArgMin", "Gemm", "MatMul", "Resize", "TopK"), _INTEGERS),
}
_CONSTANT_INPUTS = {
    "Conv": {1: "weights", 2: "bias"},
    "ConvTranspose": {1: "weights", 2: "bias"},
    "CumSum": {1: "axis"},
    "DequantizeLinear": {1: "scale", 2: "zero point"},
    "InstanceNormalization": {1: "scale", 2: "bias"},
    "QuantizeLinear": {1: "scale", 2: "zero point"},
    "ReduceSum": {1: "axes"},
    "Slice": {3: "axes"},
    "Squeeze": {1: "axes"},
    "TopK": {1: "K"},
    "Unsqueeze": {1: "axes"},
}
_RESIZE_MODES = {
    "mode": ("nearest", "linear"),
    "coordinate_transformation_mode": (
        "half_pixel",
        "pytorch_half_pixel",
        "tf_half_pixel_for_nn",
        "asymmetric",
        "align_corners",
    ),
}
_LARGEST_SHAPE_TENSOR = 64


@dataclass
class _Scope:
    """The tensors that a node can see. The body of an If or a Loop also sees those outside."""

    types: dict[str, int] = field(default_factory=dict)
    constants: dict[str, TensorProto] = field(default_factory=dict)
    quantised_weights: set[str] = field(default_factory=set)

    def enter(self, graph: onnx.GraphProto) -> "_Scope":
        values = (*graph.input, *graph.value_info, *graph.output)
        types = {each.name: each.type.tensor_type.elem_type for each in values}
        types |= {each.name: each.data_type for each in graph.initializer}
        constants = {each.name: each for each in graph.initializer}
        return _Scope(self.types | types, self.constants | constants, set(self.quantised_weights))

    def record(self, node: onnx.NodeProto) -> None:
        # The parser folds nothing but Identity: a Cast of a constant is no constant to it.
        if node.op_type == "Constant" and "value" in _attributes(node):
            self.constants[node.output[0]] = _attributes(node)["value"]
        elif node.op_type == "Identity" and node.input[0] in self.constants:
            self.constants[node.output[0]] = self.constants[node.input[0]]
        elif node.op_type.endswith("uantizeLinear") and self.is_weights(node.input[0]):
            self.quantised_weights.add(node.output[0])

    def is_weights(self, name: str) -> bool:
        return name in self.constants or name in self.quantised_weights


def problems(graph: onnx.ModelProto) -> list[str]:
    """One line for each kind of fault, naming the first node or tensor that has it."""
    places = defaultdict(list)
    outside = _Scope(constants={each.name: each for each in graph.graph.initializer})
    for fault, place in _graph_faults(_with_types(graph), outside):
        places[fault].append(place)
    opsets = [
        f"the graph has opset {each.version}, and TensorRT 8.2 stops at {_NEWEST_OPSET}"
        for each in graph.opset_import
        if each.domain in _STANDARD_DOMAINS and each.version > _NEWEST_OPSET
    ]
    return opsets + [
        f"{fault} ({first} and {len(others)} more)" if others else f"{fault} ({first})"
        for fault, (first, *others) in places.items()
    ]


def _with_types(model: onnx.ModelProto) -> onnx.GraphProto:
    """Inference copies the model twice, so large weights are handed to it as inputs."""
    graph = model.graph
    light = helper.make_graph(graph.node, graph.name, graph.input, graph.output)
    inputs = {each.name for each in graph.input}
    for tensor in graph.initializer:
        if math.prod(tensor.dims) <= _LARGEST_SHAPE_TENSOR:
            light.initializer.append(tensor)
        elif tensor.name not in inputs:
            light.input.append(
                helper.make_tensor_value_info(tensor.name, tensor.data_type, tensor.dims)
            )
    copy = helper.make_model(light, opset_imports=model.opset_import)
    return onnx.shape_inference.infer_shapes(copy).graph


def _graph_faults(graph: onnx.GraphProto, outside: _Scope) -> Iterator[tuple[str, str]]:
    scope = outside.enter(graph)
    for name, kind in scope.types.items():
        if kind and kind not in _TYPES and name not in outside.types:
            yield f"{_type_name(kind)} tensors are not supported", name
    for node in graph.node:
        for fault in _node_faults(node, scope):
            yield f"{node.op_type} {fault}", node.name or node.output[0]
        for attribute in node.attribute:
            if attribute.HasField("g"):
                yield from _graph_faults(attribute.g, scope)
        scope.record(node)


def _node_faults(node: onnx.NodeProto, scope: _Scope) -> Iterator[str]:
    if node.domain not in _STANDARD_DOMAINS:
        yield f"of the domain {node.domain} is not supported"
        return
    if node.op_type not in _OPERATORS:
        yield "is not supported"
        return
    for index, role in _CONSTANT_INPUTS.get(node.op_type, {}).items():
        name = _input(node, index)
        constant = scope.is_weights(name) if role == "weights" else name in scope.constants
        if name and not constant:
            yield f"needs its {role} as a constant"
    kind = scope.types.get(_input(node, 0), TensorProto.UNDEFINED)
    if kind in _REFUSED_DATA.get(node.op_type, ()):
        yield f"cannot take {_type_name(kind)} data"
    if node.op_type in _RULES:
        yield from _RULES[node.op_type](node, scope)


def _clip(node: onnx.NodeProto, scope: _Scope) -> Iterator[str]:
    # Constant bounds are read as FP32 whatever their type, without a word. Others are refused.
    if any(scope.types.get(bound) == TensorProto.FLOAT16 for bound in node.input[1:]):
        yield "misreads FP16 bounds: use Max and Min, or keep it in FP32"


def _einsum(node: onnx.NodeProto, scope: _Scope) -> Iterator[str]:
    equation = _attributes(node)["equation"].replace(" ", "")
    terms = equation.split("->")[0].split(",")
    if "." in equation or any(len(set(term)) < len(term) for term in terms):
        yield "cannot have an ellipsis or a diagonal"


def _max_pool(node: onnx.NodeProto, scope: _Scope) -> Iterator[str]:
    if any(node.output[1:]):
        yield "cannot give indices"


def _recurrent(node: onnx.NodeProto, scope: _Scope) -> Iterator[str]:
    attributes = _attributes(node)
    activations = attributes.get("activations", [])
    half = len(activations) // 2
    if attributes.get("direction") == "bidirectional" and activations[:half] != activations[half:]:
        yield "needs the same activations in both directions"


def _resize(node: onnx.NodeProto, scope: _Scope) -> Iterator[str]:
    for name, value in _attributes(node).items():
        if name in _RESIZE_MODES and value not in _RESIZE_MODES[name]:
            yield f"does not support {name} {value}"
    if not _input(node, 3) and scope.types.get(_input(node, 2)) == TensorProto.FLOAT16:
        yield "misreads FP16 scales"


def _quantisation(node: onnx.NodeProto, scope: _Scope) -> Iterator[str]:
    wanted = TensorProto.FLOAT if node.op_type == "QuantizeLinear" else TensorProto.INT8
    if (kind := scope.types.get(node.input[0])) and kind != wanted:
        yield f"needs {_type_name(wanted)} data, not {_type_name(kind)}"
    if scale := scope.constants.get(node.input[1]):
        if scale.data_type != TensorProto.FLOAT or not (numpy_helper.to_array(scale) > 0).all():
            yield "needs a positive float32 scale"
        if math.prod(scale.dims) > 1 and not scope.is_weights(node.input[0]):
            yield "can have a scale for each channel only on weights"
        elif math.prod(scale.dims) > 1 and "axis" not in _attributes(node):
            yield "needs its axis given, since the parser's default is not ONNX's"
    zero = scope.constants.get(_input(node, 2))
    if not _input(node, 2) or (
        zero and (zero.data_type != TensorProto.INT8 or numpy_helper.to_array(zero).any())
    ):
        yield "needs an int8 zero point of 0"


_RULES: dict[str, Callable[[onnx.NodeProto, _Scope], Iterator[str]]] = {
    "Clip": _clip,
    "Einsum": _einsum,
    "MaxPool": _max_pool,
    "Resize": _resize,
    **dict.fromkeys(("GRU", "LSTM", "RNN"), _recurrent),
    **dict.fromkeys(("QuantizeLinear", "DequantizeLinear"), _quantisation),
}


def _attributes(node: onnx.NodeProto) -> dict[str, Any]:
    values = {each.name: helper.get_attribute_value(each) for each in node.attribute}
    return {name: v.decode() if isinstance(v, bytes) else v for name, v in values.items()}


def _input(node: onnx.NodeProto, index: int) -> str:
    """Empty for an optional input that is left out."""
    return node.input[index] if index < len(node.input) else ""


def _type_name(kind: int) -> str:
    return "float32" if kind == TensorProto.FLOAT else TensorProto.DataType.Name(kind).lower()
