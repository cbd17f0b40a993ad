"""CUDA through ctypes, since a stock Jetson has no Python package for it."""

import ctypes
import glob
import os
import sys
import weakref
from ctypes import byref, c_int, c_size_t, c_void_p
from typing import Any, Callable, Iterator, List, NamedTuple, Optional, Sequence, Tuple

import numpy as np

from ..measure.gpu import Gpu, find_gpu
from .base import Unsupported

# Values of enumerations in driver_types.h.
_HOST_TO_DEVICE, _DEVICE_TO_HOST = 1, 2
_CAPTURE_THREAD_LOCAL = 1

_TOOLKIT_FOLDERS = "/usr/local/cuda*/lib64"
_WHEEL_FOLDERS = "nvidia/*/lib"
_LOADER_SUFFIXES = ("", ".13", ".12", ".11.0", ".10.2")


class CudaError(RuntimeError):
    pass


def gpu_name() -> Optional[str]:
    gpu = find_gpu()
    return gpu.name if gpu else None


def require_gpu() -> Gpu:
    gpu = find_gpu()
    if gpu is None:
        raise Unsupported(
            "CUDA finds no NVIDIA GPU. Check the driver (with nvidia-smi, or JetPack on a Jetson) "
            "and CUDA_VISIBLE_DEVICES, or choose a CPU platform"
        )
    return gpu


def forbid_tf32() -> None:
    """cuBLAS and cuDNN read this when they start, and it overrides what their caller asks for."""
    os.environ["NVIDIA_TF32_OVERRIDE"] = "0"


def name_provider(provider: str, replayed: bool) -> str:
    return "{}, {}".format(provider, "CUDA graph" if replayed else "no CUDA graph")


class Cudart:
    """The first copy of the CUDA runtime library that works with this driver."""

    def __init__(self) -> None:
        cause = "it is not installed"
        for path in _cudart_candidates():
            try:
                self._library = ctypes.CDLL(path)
                self._library.cudaGetErrorString.restype = ctypes.c_char_p
                self.call("cudaGetDeviceCount", byref(c_int()))
                break
            except OSError:
                continue
            except CudaError as error:
                cause = "{}: {}".format(path, error)
        else:
            raise Unsupported(
                "there is no usable libcudart ({}). Install the CUDA toolkit or the "
                "nvidia-cuda-runtime wheel, no newer than the driver".format(cause)
            )
        version = c_int()
        self.call("cudaRuntimeGetVersion", byref(version))
        self.version = (version.value // 1000, version.value % 1000 // 10)

    def call(self, function: str, *arguments: Any) -> None:
        """ctypes passes a plain integer as a C int, so pointers and sizes must come wrapped."""
        status = self.attempt(function, *arguments)
        if status:
            reason = self._library.cudaGetErrorString(status).decode()
            raise CudaError("{} failed: {}".format(function, reason))

    def attempt(self, function: str, *arguments: Any) -> int:
        return getattr(self._library, function)(*arguments)


def _cudart_candidates() -> Iterator[str]:
    wheels = [os.path.join(glob.escape(folder), _WHEEL_FOLDERS) for folder in sys.path]
    for folders in [*wheels, _TOOLKIT_FOLDERS]:
        yield from sorted(glob.glob(os.path.join(folders, "libcudart.so*")), reverse=True)
    for suffix in _LOADER_SUFFIXES:
        yield "libcudart.so" + suffix


class Buffer(NamedTuple):
    """An FP32 tensor on the GPU, and its twin in pinned host memory."""

    device: c_void_p
    pinned: c_void_p
    array: np.ndarray


class Stream:
    """A CUDA stream. Its buffers and graphs are freed with it."""

    def __init__(self, cudart: Cudart) -> None:
        self._cudart = cudart
        self._owned: List[Tuple[str, c_void_p]] = []
        weakref.finalize(self, _release, cudart, self._owned)
        self.handle = self._acquire("cudaStreamCreate", "cudaStreamDestroy")

    def allocate(self, shape: Sequence[int]) -> Buffer:
        count = int(np.prod(shape))
        size = c_size_t(count * ctypes.sizeof(ctypes.c_float))
        device = self._acquire("cudaMalloc", "cudaFree", size)
        pinned = self._acquire("cudaMallocHost", "cudaFreeHost", size)
        floats: Any = ctypes.cast(pinned, ctypes.POINTER(ctypes.c_float * count)).contents
        return Buffer(device, pinned, np.frombuffer(floats, np.float32).reshape(shape))

    def upload(self, buffer: Buffer) -> None:
        self._copy(buffer.device, buffer.pinned, buffer.array.nbytes, _HOST_TO_DEVICE)

    def download(self, buffer: Buffer) -> None:
        self._copy(buffer.pinned, buffer.device, buffer.array.nbytes, _DEVICE_TO_HOST)

    def synchronise(self) -> None:
        self._cudart.call("cudaStreamSynchronize", self.handle)

    def capture(self, enqueue: Callable[[], None]) -> Optional[Callable[[], None]]:
        """What launches `enqueue`'s work as one CUDA graph, or None if it cannot be captured."""
        # Set-up that is put off until the first run must not be part of the graph.
        enqueue()
        self.synchronise()
        cudart, stream, graph = self._cudart, self.handle, c_void_p()
        try:
            cudart.call("cudaStreamBeginCapture", stream, _CAPTURE_THREAD_LOCAL)
            try:
                enqueue()
            finally:
                cudart.call("cudaStreamEndCapture", stream, byref(graph))
            # CUDA 12 replaced an error node, a log and the log's size with flags.
            rest = [ctypes.c_ulonglong(0)] if cudart.version >= (12,) else [None, None, c_size_t(0)]
            ready = self._acquire("cudaGraphInstantiate", "cudaGraphExecDestroy", graph, *rest)
        except CudaError:
            # This clears the error, which TensorRT would otherwise take for its own.
            cudart.attempt("cudaGetLastError")
            return None
        finally:
            if graph:
                cudart.attempt("cudaGraphDestroy", graph)
        return lambda: cudart.call("cudaGraphLaunch", ready, stream)

    def _copy(self, target: c_void_p, source: c_void_p, size: int, direction: int) -> None:
        self._cudart.call("cudaMemcpyAsync", target, source, c_size_t(size), direction, self.handle)

    def _acquire(self, create: str, destroy: str, *arguments: Any) -> c_void_p:
        handle = c_void_p()
        self._cudart.call(create, byref(handle), *arguments)
        self._owned.append((destroy, handle))
        return handle


def _release(cudart: Cudart, owned: List[Tuple[str, c_void_p]]) -> None:
    for destroy, handle in reversed(owned):
        cudart.attempt(destroy, handle)
