"""Counts a TFLite file from its graph."""

import math
import re
from collections.abc import Callable
from pathlib import Path

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType

from lprbench.models.contract import InputSpec
from lprbench.models.counting.record import Complexity

Shape = list[int]

_NAMES = {code: name for name, code in vars(schema.BuiltinOperator).items() if name.isupper()}
# Their products are hidden, or depend on the data.
_OPAQUE = re.compile("LSTM|RNN|SVDF|CONV_3D|STABLEHLO|CUSTOM|CALL|WHILE|^IF$")
_INDEX_TYPES = (schema.TensorType.INT32, schema.TensorType.INT64, schema.TensorType.BOOL)
# From the shapes of an operator's output and inputs. Kernels are (out, height, width, in).
_RULES: dict[str, Callable[[Shape, list[Shape]], int]] = {
    "CONV_2D": lambda out, inputs: math.prod(out + inputs[1][1:]),
    "DEPTHWISE_CONV_2D": lambda out, inputs: math.prod(out + inputs[1][1:3]),
    "TRANSPOSE_CONV": lambda out, inputs: math.prod(inputs[2][:3] + inputs[1]),
    "FULLY_CONNECTED": lambda out, inputs: math.prod(out + inputs[1][1:]),
    # Whether or not the left side is transposed, it has the output's rows.
    "BATCH_MATMUL": lambda out, inputs: math.prod(out + inputs[0][-2:]) // out[-2],
}


def count_tflite(path: Path, spec: InputSpec) -> Complexity:
    """FLOPs are None if any operator is uncounted, since part of a sum would mislead."""
    try:
        shapes = _shapes_in_a_run(path, spec)
    except (ValueError, RuntimeError):  # The entry that runs this file reports what is wrong.
        return Complexity()
    model = schema.ModelT.InitFromPackedBuf(path.read_bytes(), 0)
    names = operator_names(model)
    params = _stored_numbers(model) or None
    operators = [(names[each.opcodeIndex], each) for each in model.subgraphs[0].operators]
    if opaque := {name for name, _ in operators if _OPAQUE.search(name)}:
        return Complexity(params=params, uncounted_operators=tuple(sorted(opaque)))
    products = sum(
        _RULES[name](shapes[each.outputs[0]], [shapes.get(index, []) for index in each.inputs])
        for name, each in operators
        if name in _RULES
    )
    return Complexity(params=params, flops=2 * products)


def operator_names(model: schema.ModelT) -> list[str]:
    """Indexed by an operator's `opcodeIndex`."""
    return [_NAMES[max(c.builtinCode, c.deprecatedBuiltinCode)] for c in model.operatorCodes]


def _stored_numbers(model: schema.ModelT) -> int:
    """The size of the stored weights, less lone constants. Quantised biases are integers."""
    stored = {n for n, each in enumerate(model.buffers) if each.size or each.data is not None}
    sizes = {
        tensor.buffer: math.prod(map(int, tensor.shape))
        for graph in model.subgraphs
        for tensor in graph.tensors
        if tensor.buffer in stored and tensor.shape is not None
        if tensor.type not in _INDEX_TYPES or np.any(getattr(tensor.quantization, "scale", None))
    }
    return sum(size for size in sizes.values() if size > 1)


def _shapes_in_a_run(path: Path, spec: InputSpec) -> dict[int, Shape]:
    # A delegate would take over the inner tensors, and leave their shapes as the file gives them.
    plain = OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
    interpreter = Interpreter(str(path), num_threads=1, experimental_op_resolver_type=plain)
    (image,) = interpreter.get_input_details()
    interpreter.resize_tensor_input(image["index"], spec.shape)
    interpreter.allocate_tensors()
    interpreter.set_tensor(image["index"], np.zeros(spec.shape, image["dtype"]))
    interpreter.invoke()
    return {each["index"]: each["shape"].tolist() for each in interpreter.get_tensor_details()}
