"""ONNX Runtime on the CPU."""

from typing import Any, Dict, Optional

import numpy as np
import onnxruntime

from .base import Runtime
from .onnx_session import bind_names, kernel_arithmetic, multiplying_kernels, open_session


class OnnxCpuRuntime(Runtime):
    def __init__(self, path: str, threads: int, precision: str) -> None:
        self._path, self._threads = path, threads
        self._session = self._open()
        self._run = bind_names(self._session)

    def __call__(self, batch: np.ndarray) -> np.ndarray:
        return self._run(batch)

    def describe(self, batch: np.ndarray) -> Dict[str, Any]:
        return {
            "provider": self._session.get_providers()[0],
            "arithmetic": kernel_arithmetic(multiplying_kernels(self._open, batch)),
            "versions": {"onnxruntime": onnxruntime.__version__},
        }

    def _open(self, profile_prefix: Optional[str] = None) -> Any:
        return open_session(self._path, self._threads, "CPUExecutionProvider", profile_prefix)
