"""OpenVINO on the CPU."""

import sys
from functools import lru_cache
from typing import Any, Dict, Iterator

import numpy as np

from .base import Runtime, Unsupported, name_arithmetic

# OpenVINO's converter reports each import to Intel. It is not needed, and its absence is allowed.
sys.modules.setdefault("openvino.tools.ovc", None)  # type: ignore[arg-type]
import openvino  # noqa: E402

_MULTIPLYING_LAYERS = ("Convolution", "FullyConnected", "MatMul", "Gemm", "RNN", "Attention")
_PRECISIONS = {"f32": "fp32", "f16": "fp16", "bf16": "bf16", "i8": "int8", "u8": "int8"}
_core = lru_cache(maxsize=None)(openvino.Core)


class OpenVinoRuntime(Runtime):
    @staticmethod
    def preload() -> None:
        _core().get_property("CPU", "FULL_DEVICE_NAME")

    def __init__(self, path: str, threads: int, precision: str) -> None:
        core = _core()
        native = core.get_property("CPU", "OPTIMIZATION_CAPABILITIES")
        if precision == "bf16" and "BF16" not in native:
            raise Unsupported("this CPU has no BF16 arithmetic")
        # Unless told otherwise, it picks the narrowest float that the CPU has.
        hints = {"bf16": "bf16", "fp16": "f16" if "FP16" in native else "f32"}
        settings = {
            "INFERENCE_PRECISION_HINT": hints.get(precision, "f32"),
            "DYNAMIC_QUANTIZATION_GROUP_SIZE": 0,
            "PERFORMANCE_HINT": "LATENCY",
            "INFERENCE_NUM_THREADS": threads,
            # As the other runtimes do.
            "ENABLE_HYPER_THREADING": True,
            "ENABLE_CPU_PINNING": False,
        }
        graph = core.read_model(path)
        if any(node.get_type_name() == "FakeQuantize" for node in graph.get_ops()):
            # This fuser crashes on an INT8 Transformer decoder, and gains INT8 graphs nothing.
            settings["SNIPPETS_MODE"] = "DISABLE"
        self._model = core.compile_model(graph, "CPU", settings)
        self._request = self._model.create_infer_request()
        self._input = self._request.get_input_tensor().data

    def __call__(self, batch: np.ndarray) -> np.ndarray:
        self._input[...] = batch
        return self._request.infer()[0]

    def describe(self, batch: np.ndarray) -> Dict[str, Any]:
        return {
            "provider": "OpenVINO CPU",
            "arithmetic": name_arithmetic(self._kernel_precisions()),
            "threads": self._model.get_property("INFERENCE_NUM_THREADS"),
            "versions": {"openvino": openvino.__version__},
        }

    def _kernel_precisions(self) -> Iterator[str]:
        for node in self._model.get_runtime_model().get_ops():
            layer_type = node.get_rt_info()["layerType"].astype(str)
            if any(kind in layer_type for kind in _MULTIPLYING_LAYERS):
                # Its own "runtimePrecision" says FP16 where only the stored weights are.
                element_type = node.get_input_element_type(0).get_type_name()
                yield _PRECISIONS.get(element_type, element_type)
