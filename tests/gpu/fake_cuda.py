"""A GPU in Python, behind C function pointers so that ctypes passes arguments as it really does.

Work on a stream waits for a synchronisation. This file also runs on Python 3.6.
"""

import ctypes
import itertools
import traceback
from ctypes import POINTER, c_char_p, c_int, c_size_t, c_uint, c_ulonglong, c_void_p
from types import SimpleNamespace

OUT, INT_OUT = POINTER(c_void_p), POINTER(c_int)
PROTOTYPES = {
    "cuInit": [c_uint],
    "cuDeviceGet": [INT_OUT, c_int],
    "cuDeviceGetName": [c_void_p, c_int, c_int],
    "cuDeviceGetAttribute": [INT_OUT, c_int, c_int],
    "cudaGetDeviceCount": [INT_OUT],
    "cudaRuntimeGetVersion": [INT_OUT],
    "cudaGetLastError": [],
    "cudaMalloc": [OUT, c_size_t],
    "cudaMallocHost": [OUT, c_size_t],
    "cudaFree": [c_void_p],
    "cudaFreeHost": [c_void_p],
    "cudaMemcpyAsync": [c_void_p, c_void_p, c_size_t, c_int, c_void_p],
    "cudaStreamCreate": [OUT],
    "cudaStreamDestroy": [c_void_p],
    "cudaStreamSynchronize": [c_void_p],
    "cudaStreamBeginCapture": [c_void_p, c_int],
    "cudaStreamEndCapture": [c_void_p, OUT],
    "cudaGraphInstantiate": [OUT, c_void_p, c_ulonglong],
    "cudaGraphLaunch": [c_void_p, c_void_p],
    "cudaGraphDestroy": [c_void_p],
    "cudaGraphExecDestroy": [c_void_p],
}
INSTANTIATE_BEFORE_12 = [OUT, c_void_p, c_void_p, c_char_p, c_size_t]
CONSTANTS = {
    "CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT": 16,
    "CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR": 75,
    "CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR": 76,
    "cudaMemcpyHostToDevice": 1,
    "cudaMemcpyDeviceToHost": 2,
    "cudaStreamCaptureModeThreadLocal": 1,
}
FAILED = 999
REAL_CDLL = ctypes.CDLL


class FakeCuda:
    def __init__(self, version=12060):
        self.version = version
        self.name, self.capability, self.multiprocessors = "Orin", (8, 7), 8
        self.failing = set()
        self.last_error = 0
        self.launches = 0
        self.live = {}
        self.recording = None
        # Beyond 32 bits, so that a pointer passed as an int is no longer found.
        self._handles = itertools.count(1 << 40, 256)

    def load(self, path, *arguments, **keywords):
        """Stands in for ctypes.CDLL."""
        if "libcuda" not in str(path):
            return REAL_CDLL(path, *arguments, **keywords)
        prototypes = dict(PROTOTYPES)
        if self.version < 12000:
            prototypes["cudaGraphInstantiate"] = INSTANTIATE_BEFORE_12
        functions = {name: self._export(name, types) for name, types in prototypes.items()}
        return SimpleNamespace(cudaGetErrorString=lambda status: b"a fake error", **functions)

    def _export(self, name, types):
        def guarded(*arguments):
            try:
                status = FAILED if name in self.failing else getattr(self, name)(*arguments) or 0
            except Exception:
                traceback.print_exc()
                status = FAILED
            if status and name != "cudaGetLastError":
                self.last_error = status
            return status

        # Like a library's function, it does not tell its caller the types that it wants.
        untyped = ctypes.cast(ctypes.CFUNCTYPE(c_int, *types)(guarded), ctypes.CFUNCTYPE(c_int))

        def call(*arguments):
            assert len(arguments) == len(types), name
            return untyped(*arguments)

        return call

    def submit(self, stream, work):
        queue = self.live[stream]
        (queue if self.recording is None else self.recording).append(work)

    def _create(self, out, thing):
        out[0] = handle = next(self._handles)
        self.live[handle] = thing

    def _destroy(self, handle):
        del self.live[handle]

    cudaFree = cudaFreeHost = cudaStreamDestroy = cudaGraphDestroy = cudaGraphExecDestroy = _destroy

    def cuInit(self, flags):
        assert flags == 0

    def cuDeviceGet(self, out, ordinal):
        out[0] = ordinal

    def cuDeviceGetName(self, out, size, device):
        ctypes.memmove(out, self.name.encode() + b"\0", len(self.name) + 1)

    def cuDeviceGetAttribute(self, out, which, device):
        values = {
            "MULTIPROCESSOR_COUNT": self.multiprocessors,
            "COMPUTE_CAPABILITY_MAJOR": self.capability[0],
            "COMPUTE_CAPABILITY_MINOR": self.capability[1],
        }
        out[0] = {CONSTANTS["CU_DEVICE_ATTRIBUTE_" + key]: values[key] for key in values}[which]

    def cudaGetDeviceCount(self, out):
        out[0] = 1

    def cudaRuntimeGetVersion(self, out):
        out[0] = self.version

    def cudaGetLastError(self):
        status, self.last_error = self.last_error, 0
        return status

    def cudaMalloc(self, out, size):
        self._create(out, ctypes.create_string_buffer(b"\xff" * size, size))

    def cudaMallocHost(self, out, size):
        memory = ctypes.create_string_buffer(size)
        out[0] = ctypes.addressof(memory)
        self.live[out[0]] = memory

    def cudaMemcpyAsync(self, target, source, size, direction, stream):
        to_host = target == ctypes.addressof(self.live[target])
        wanted = "cudaMemcpyDeviceToHost" if to_host else "cudaMemcpyHostToDevice"
        assert direction == CONSTANTS[wanted]
        assert size == len(self.live[target]) == len(self.live[source])
        self.submit(stream, lambda: ctypes.memmove(self.live[target], self.live[source], size))

    def cudaStreamCreate(self, out):
        self._create(out, [])

    def cudaStreamSynchronize(self, stream):
        assert self.recording is None
        while self.live[stream]:
            self.live[stream].pop(0)()

    def cudaStreamBeginCapture(self, stream, mode):
        assert mode == CONSTANTS["cudaStreamCaptureModeThreadLocal"] and not self.live[stream]
        self.recording = []

    def cudaStreamEndCapture(self, stream, out):
        recorded, self.recording = self.recording, None
        if None in recorded:
            return FAILED
        self._create(out, recorded)

    def cudaGraphInstantiate(self, out, graph, *unused):
        assert not any(unused)
        self._create(out, self.live[graph])

    def cudaGraphLaunch(self, graph, stream):
        self.launches += 1
        self.live[stream].extend(self.live[graph])
