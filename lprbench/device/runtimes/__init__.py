"""One adapter a runtime and device. Each is imported only when asked for: a board has few."""

import importlib
from typing import Any

from .base import Runtime, Unsupported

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
    return adapter_for(name, device)(path, threads, precision)


def adapter_for(name: str, device: str) -> Any:
    """A subclass of `Runtime`."""
    module, adapter = ADAPTERS[name, device]
    try:
        adapters = importlib.import_module("." + module, __name__)
    except ModuleNotFoundError as error:
        raise Unsupported("this Python has no {}. Install it there".format(error.name)) from None
    return getattr(adapters, adapter)
