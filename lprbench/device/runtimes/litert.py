"""TFLite files on LiteRT or tflite-runtime."""

import importlib.util
from typing import Any, Dict, Iterator, Sequence

import numpy as np

from .base import Runtime, name_arithmetic

try:
    import ai_edge_litert.interpreter

    _PACKAGE = ai_edge_litert
except ImportError:
    # Its forerunner, which is all that some boards have.
    if not importlib.util.find_spec("tflite_runtime"):
        raise
    import tflite_runtime.interpreter

    _PACKAGE = tflite_runtime

_MULTIPLYING_OPERATORS = ("CONV", "FULLY_CONNECTED", "BATCH_MATMUL", "LSTM")


class LiteRtRuntime(Runtime):
    def __init__(self, path: str, threads: int, precision: str) -> None:
        self._interpreter = _PACKAGE.interpreter.Interpreter(model_path=path, num_threads=threads)
        self._input = self._interpreter.get_input_details()[0]
        self._output = self._interpreter.get_output_details()[0]
        self._allocated_shape: Sequence[int] = ()

    def __call__(self, batch: np.ndarray) -> np.ndarray:
        if batch.shape != self._allocated_shape:
            self._allocate(batch.shape)
        self._interpreter.set_tensor(self._input["index"], self._quantise(batch))
        self._interpreter.invoke()
        output = self._interpreter.get_tensor(self._output["index"])
        scale, zero_point = self._output["quantization"]
        return (output.astype(np.float32) - zero_point) * scale if scale else output

    def describe(self, batch: np.ndarray) -> Dict[str, Any]:
        # The interpreter has no public way to list its operators.
        operators = self._interpreter._get_ops_details()
        delegated = any(operator["op_name"] == "DELEGATE" for operator in operators)
        return {
            "provider": "XNNPACK" if delegated else "built-in kernels",
            "arithmetic": name_arithmetic(self._kernel_precisions(operators)),
            "versions": {_PACKAGE.__name__.replace("_", "-"): _PACKAGE.__version__},
        }

    def _allocate(self, shape: Sequence[int]) -> None:
        if tuple(self._input["shape"]) != shape:
            self._interpreter.resize_tensor_input(self._input["index"], shape, strict=True)
        self._interpreter.allocate_tensors()
        self._allocated_shape = shape

    def _quantise(self, batch: np.ndarray) -> np.ndarray:
        scale, zero_point = self._input["quantization"]
        if not scale or batch.dtype == self._input["dtype"]:
            return batch
        limits = np.iinfo(self._input["dtype"])
        return np.clip(np.rint(batch / scale) + zero_point, limits.min, limits.max).astype(
            self._input["dtype"]
        )

    def _kernel_precisions(self, operators: Sequence[Dict[str, Any]]) -> Iterator[str]:
        types = {each["index"]: each["dtype"] for each in self._interpreter.get_tensor_details()}
        for operator in operators:
            if any(name in operator["op_name"] for name in _MULTIPLYING_OPERATORS):
                operands = {types.get(index) for index in operator["inputs"]}
                # FP16 weights are widened when the file is loaded, so they compute in FP32.
                yield "int8" if operands & {np.int8, np.uint8} else "fp32"
