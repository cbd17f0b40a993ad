"""One adapter a runtime and device. Each is imported only when asked for: a board has few."""

import importlib

from .base import Runtime

ADAPTERS = {
    ("onnxruntime", "cpu"): ("onnx_cpu", "OnnxCpuRuntime"),
    ("onnxruntime", "cuda"): ("onnx_cuda", "OnnxCudaRuntime"),
    ("openvino", "cpu"): ("openvino_cpu", "OpenVinoRuntime"),
    ("tensorrt", "cuda"): ("tensorrt_runtime", "TensorRtRuntime"),
    ("tflite", "cpu"): ("litert", "LiteRtRuntime"),
}


def open_runtime(
    name: str, path: str, threads: int, precision: str = "fp32", device: str = "cpu"
) -> Runtime:
    module, adapter = ADAPTERS[name, device]
    return getattr(importlib.import_module("." + module, __name__), adapter)(
        path, threads, precision
    )
