"""One adapter a runtime. Each is imported only when asked for: a board has just one or two."""

import importlib

from .base import Runtime

_ADAPTERS = {
    "onnxruntime": ("onnx_cpu", "OnnxCpuRuntime"),
    "tflite": ("litert", "LiteRtRuntime"),
}


def open_runtime(name: str, path: str, threads: int) -> Runtime:
    module, adapter = _ADAPTERS[name]
    return getattr(importlib.import_module("." + module, __name__), adapter)(path, threads)
