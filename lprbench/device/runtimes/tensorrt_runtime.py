"""TensorRT 8.2 to 11, with pinned buffers and a CUDA graph."""

from functools import partial
from typing import Any, Callable, Dict

import numpy as np

from .base import Runtime
from .cuda import CudaError, Cudart, Stream, forbid_tf32, name_provider, require_gpu
from .tensorrt_engine import Engine, explain, import_tensorrt, require_static_fp32
from .tensorrt_layers import engine_arithmetic


class TensorRtRuntime(Runtime):
    @staticmethod
    def preload() -> None:
        require_gpu()
        forbid_tf32()
        import_tensorrt()

    def __init__(self, path: str, threads: int, precision: str) -> None:
        self.preload()
        self._gpu, self._trt = require_gpu(), import_tensorrt()
        self._cudart = Cudart()
        self._engine = Engine(self._trt, path, precision, self._gpu)
        self._context = self._engine.loaded.create_execution_context()
        if self._context is None:
            raise RuntimeError(explain("cannot make an execution context"))
        if hasattr(self._context, "nvtx_verbosity"):
            # The detail that the inspector needs would otherwise slow every call.
            self._context.nvtx_verbosity = self._trt.ProfilingVerbosity.NONE
        self._stream = Stream(self._cudart)
        by_name = hasattr(self._context, "execute_async_v3")
        self._execute = self._bind_by_name() if by_name else self._bind_by_index()
        self._input.array[...] = 0
        self._replay = self._stream.capture(self._enqueue)

    def __call__(self, batch: np.ndarray) -> np.ndarray:
        if batch.shape != self._input.array.shape:
            raise ValueError(
                "the engine takes {}, not {}".format(self._input.array.shape, batch.shape)
            )
        self._input.array[...] = batch
        (self._replay or self._enqueue)()
        self._stream.synchronise()
        return self._output.array.copy()

    def describe(self, batch: np.ndarray) -> Dict[str, Any]:
        inspector = self._engine.loaded.create_engine_inspector()
        report = inspector.get_engine_information(self._trt.LayerInformationFormat.JSON)
        return {
            "provider": name_provider("TensorRT", self._replay is not None),
            "arithmetic": engine_arithmetic(report or ""),
            "versions": {
                "tensorrt": self._trt.__version__,
                "cuda": "{}.{}".format(*self._cudart.version),
            },
            "gpu": self._gpu.name,
            "size_bytes": self._engine.size_bytes,
        }

    def _enqueue(self) -> None:
        self._stream.upload(self._input)
        if not self._execute():
            raise CudaError(explain("cannot run the engine"))
        self._stream.download(self._output)

    def _bind_by_name(self) -> Callable[[], bool]:
        engine = self._engine.loaded
        for name in map(engine.get_tensor_name, range(engine.num_io_tensors)):
            is_input = engine.get_tensor_mode(name) == self._trt.TensorIOMode.INPUT
            shape, dtype = engine.get_tensor_shape(name), engine.get_tensor_dtype(name)
            self._context.set_tensor_address(name, self._allocate(is_input, shape, dtype))
        return partial(self._context.execute_async_v3, self._stream.handle.value)

    def _bind_by_index(self) -> Callable[[], bool]:
        engine = self._engine.loaded
        addresses = [
            self._allocate(
                engine.binding_is_input(index),
                engine.get_binding_shape(index),
                engine.get_binding_dtype(index),
            )
            for index in range(engine.num_bindings)
        ]
        return partial(self._context.execute_async_v2, addresses, self._stream.handle.value)

    def _allocate(self, is_input: bool, shape: Any, dtype: Any) -> Any:
        """The tensor's address on the GPU."""
        require_static_fp32(self._trt, "input" if is_input else "output", shape, dtype)
        buffer = self._stream.allocate(tuple(shape))
        if is_input:
            self._input = buffer
        else:
            self._output = buffer
        return buffer.device.value
