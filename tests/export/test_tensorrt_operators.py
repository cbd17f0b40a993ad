import numpy as np
import onnx
import pytest
from onnx import numpy_helper

from lprbench.export.tensorrt_operators import problems

CONSTANTS = {
    "w": np.ones((4, 2, 3, 3), "float32"),
    "w8": np.ones((4, 2, 3, 3), "int8"),
    "w16": np.ones((4, 2, 3, 3), "float16"),
    "bias": np.ones(4, "float32"),
    "bias16": np.ones(4, "float16"),
    "bias32": np.ones(4, "int32"),
    "scale": np.float32(0.1),
    "scale16": np.float16(0.1),
    "negative": np.float32(-0.1),
    "scales": np.ones(4, "float32"),
    "zero": np.int8(0),
    "zeros": np.zeros(4, "int8"),
    "shifted": np.int8(3),
    "unsigned": np.uint8(0),
    "axes": np.array([0]),
}
QUANTISED_INPUT = "q = QuantizeLinear(x, scale, zero) d = DequantizeLinear(q, scale, zero) "


def graph(nodes, opset=13, image="float"):
    model = onnx.parser.parse_model(
        f'<ir_version: 8, opset_import: ["": {opset}, "com.microsoft": 1]>'
        f"g ({image}[1,2,8,8] x, int64[1] n, bool c) => (y) {{ {nodes} }}"
    )
    used = {name for name in CONSTANTS if f"{name}," in nodes or f"{name})" in nodes}
    model.graph.initializer.extend(
        numpy_helper.from_array(np.asarray(CONSTANTS[name]), name) for name in sorted(used)
    )
    return model


def branches(nodes):
    return (
        f"y = If(c) <then_branch = a () => (t) {{ {nodes} }}, "
        "else_branch = b () => (e) { e = Relu(x) }>"
    )


@pytest.mark.parametrize(
    "nodes",
    [
        "h = Conv(x, w, bias) y = Clip(h, negative, scale)",
        "same = Identity(w) y = Conv(x, same)",
        "k = Constant<value = int64[1] {0}>() y = Unsqueeze(x, k)",
        "y = Slice(x, n, n, axes)",
        'y = Resize<mode = "linear", coordinate_transformation_mode = "asymmetric">(x, , scales)',
        'y = Einsum<equation = "abij, abjk -> abik">(x, x)',
        QUANTISED_INPUT + "k = DequantizeLinear<axis = 0>(w8, scales, zeros) y = Conv(d, k, bias)",
        QUANTISED_INPUT + "r = QuantizeLinear<axis = 0>(w, scales, zeros) "
        "k = DequantizeLinear<axis = 0>(r, scales, zeros) y = Conv(d, k)",
        branches("t = Conv(x, w)"),
    ],
)
def test_a_graph_that_tensorrt_reads_has_no_problems(nodes):
    assert problems(graph(nodes)) == []


@pytest.mark.parametrize(
    ("nodes", "expected"),
    [
        ("y = Reciprocal(x)", "Reciprocal is not supported (y)"),
        ("y = com.microsoft.Gelu(x)", "Gelu of the domain com.microsoft"),
        (branches("t = NonZero(x)"), "NonZero is not supported (t)"),
        (branches("t = Cast<to = 2>(x)"), "uint8 tensors"),
        ('y = Resize<mode = "cubic">(x, , scales)', "mode cubic"),
        ('y = Resize<coordinate_transformation_mode = "tf_crop_and_resize">(x, , scales)', "crop"),
        ("y = Resize(x, , bias16)", "FP16 scales"),
        ("y, i = TopK(x, n)", "TopK needs its K as a constant"),
        ("y = Slice(x, axes, axes, n)", "Slice needs its axes"),
        ("k = Cast<to = 1>(w16) y = Conv(x, k)", "Conv needs its weights"),
        ("b = Cast<to = 1>(bias16) y = Conv(x, w, b)", "Conv needs its bias"),
        (QUANTISED_INPUT + "y = Conv(x, d)", "Conv needs its weights"),
        ("h = Cast<to = 10>(x) y = Clip(h, , scale16)", "Clip misreads FP16 bounds"),
        ("b = Less(x, x) y = Gather(b, axes)", "Gather cannot take bool"),
        ("y = ArgMax(n)", "ArgMax cannot take int64"),
        ("y, i = MaxPool<kernel_shape = [2, 2]>(x)", "indices"),
        ('y = Einsum<equation = "...ij->...ji">(x)', "ellipsis"),
        ('y = Einsum<equation = "abii->abi">(x)', "diagonal"),
        ('y = RNN<direction = "bidirectional", activations = ["Tanh", "Relu"]>(x, w, w)', "both"),
        ("y = QuantizeLinear(x, scale, shifted)", "zero point of 0"),
        ("y = QuantizeLinear(x, scale, unsigned)", "int8 zero point"),
        ("y = DequantizeLinear(w8, scale)", "zero point of 0"),
        ("y = QuantizeLinear(x, negative, zero)", "positive float32 scale"),
        ("y = QuantizeLinear(x, scale16, zero)", "positive float32 scale"),
        ("s = Abs(scale) y = QuantizeLinear(x, s, zero)", "scale as a constant"),
        ("h = Cast<to = 10>(x) y = QuantizeLinear(h, scale, zero)", "float32 data, not float16"),
        ("y = DequantizeLinear(bias32, scale, zero)", "int8 data, not int32"),
        ("y = QuantizeLinear<axis = 1>(x, scales, zeros)", "only on weights"),
        ("y = DequantizeLinear(w8, scales, zeros)", "axis given"),
    ],
)
def test_each_fault_is_named(nodes, expected):
    assert expected in "\n".join(problems(graph(nodes)))


def test_a_uint8_input_is_refused():
    found = problems(graph("y = Cast<to = 1>(x)", image="uint8"))
    assert found == ["uint8 tensors are not supported (x)"]


def test_a_newer_opset_is_named_and_a_repeated_fault_takes_one_line():
    assert problems(graph("a = HardSwish(x) b = HardSwish(a) y = HardSwish(b)", opset=14)) == [
        "the graph has opset 14, and TensorRT 8.2 stops at 13",
        "HardSwish is not supported (a and 2 more)",
    ]
