"""ONNX Runtime on the CPU."""

import json
import os
import re
import tempfile
from typing import Any, Dict, Iterator, Optional

import numpy as np
import onnxruntime

from .base import Runtime, name_arithmetic

_PROVIDER = "CPUExecutionProvider"
_ERRORS_ONLY = 3
_MULTIPLYING_KERNEL = re.compile("Conv|Gemm|MatMul|LSTM|GRU|RNN|Attention")
_INTEGER_KERNEL = re.compile("^Q|Integer|Quantize")
_PRECISIONS = {"float": "fp32", "float16": "fp16", "bfloat16": "bf16", "double": "fp64"}


class OnnxCpuRuntime(Runtime):
    def __init__(self, path: str, threads: int, precision: str) -> None:
        self._path, self._threads = path, threads
        self._session = self._open()
        self._input = self._session.get_inputs()[0].name
        self._outputs = [self._session.get_outputs()[0].name]

    def __call__(self, batch: np.ndarray) -> np.ndarray:
        return self._session.run(self._outputs, {self._input: batch})[0]

    def describe(self, batch: np.ndarray) -> Dict[str, Any]:
        return {
            "provider": self._session.get_providers()[0],
            "arithmetic": name_arithmetic(self._kernel_precisions(batch)),
            "versions": {"onnxruntime": onnxruntime.__version__},
        }

    def _open(self, profile_prefix: Optional[str] = None) -> Any:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = self._threads
        options.log_severity_level = _ERRORS_ONLY
        if profile_prefix:
            options.enable_profiling, options.profile_file_prefix = True, profile_prefix
        return onnxruntime.InferenceSession(self._path, options, providers=[_PROVIDER])

    def _kernel_precisions(self, batch: np.ndarray) -> Iterator[str]:
        # Most CPUs run an FP16 graph in FP32, and only the profiler shows which kernels ran.
        with tempfile.TemporaryDirectory() as folder:
            session = self._open(os.path.join(folder, "profile"))
            session.run(self._outputs, {self._input: batch})
            with open(session.end_profiling(), encoding="utf-8") as file:
                events = json.load(file)
        for event in events:
            kernel = event.get("args", {})
            if not _MULTIPLYING_KERNEL.search(kernel.get("op_name", "")):
                continue
            if _INTEGER_KERNEL.search(kernel["op_name"]):
                yield "int8"
            elif kernel.get("input_type_shape"):
                (element_type,) = kernel["input_type_shape"][0]
                yield _PRECISIONS.get(element_type, element_type)
