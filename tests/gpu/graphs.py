"""One convolution, in each form that the exporter gives TensorRT."""

import cv2
import numpy as np
import onnx
from onnx import numpy_helper

SHAPE = (1, 32, 16, 16)
WEIGHTS = np.random.default_rng(0).normal(0, 0.05, (32, 32, 3, 3)).astype("float32")
CONSTANTS = {
    "weights": WEIGHTS,
    "halves": WEIGHTS.astype("float16"),
    "scale": np.array(1 / 127, "float32"),
    "zero": np.array(0, "int8"),
}
NODES = {
    "fp32": "c = Conv(image, weights) output = Relu(c)",
    "fp16": "h = Cast<to = 10>(image) c = Conv(h, halves) r = Relu(c) output = Cast<to = 1>(r)",
    "int8": """
        q = QuantizeLinear(image, scale, zero) d = DequantizeLinear(q, scale, zero)
        k = QuantizeLinear(weights, scale, zero) w = DequantizeLinear(k, scale, zero)
        c = Conv(d, w) output = Relu(c)
    """,
}


def write_onnx(path, nodes=NODES["fp32"]):
    model = onnx.parser.parse_model(
        '<ir_version: 8, opset_import: ["": 13]>'
        f"g (float{list(SHAPE)} image) => (float[1, 32, 14, 14] output) {{ {nodes} }}"
    )
    model.graph.initializer.extend(
        numpy_helper.from_array(value, name) for name, value in CONSTANTS.items() if name in nodes
    )
    onnx.save(model, path)
    return str(path)


def image(seed, shape=SHAPE):
    """Smooth, since on noise a spline that FP16 shifts a little samples quite other values."""
    coarse = np.random.default_rng(seed).uniform(-1, 1, (shape[1], 4, 8)).astype("float32")
    return np.stack([cv2.resize(channel, (shape[3], shape[2])) for channel in coarse])[None]
