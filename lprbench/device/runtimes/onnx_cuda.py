"""ONNX Runtime on CUDA, with I/O binding and a CUDA graph, and never on the CPU instead."""

import sys
from typing import Any, Callable, Dict, Optional

import numpy as np
import onnxruntime

from .base import Runtime, Unsupported
from .cuda import forbid_tf32, name_provider, require_gpu
from .onnx_session import bind_names, kernel_arithmetic, multiplying_kernels, open_session

_PROVIDER = "CUDAExecutionProvider"
_FIRST_WITH_USE_TF32 = (1, 18)


class OnnxCudaRuntime(Runtime):
    @staticmethod
    def preload() -> None:
        require_gpu()
        if _PROVIDER not in onnxruntime.get_available_providers():
            raise Unsupported(
                "this onnxruntime has no CUDA provider. It shares its files with onnxruntime-gpu, "
                "so uninstall both, then install onnxruntime-gpu[cuda,cudnn]"
            )
        forbid_tf32()
        if hasattr(onnxruntime, "preload_dlls"):
            # It finds the CUDA and cuDNN of pip's wheels, which the system's loader does not.
            onnxruntime.preload_dlls()

    def __init__(self, path: str, threads: int, precision: str) -> None:
        self.preload()
        self._path, self._threads, self._gpu = path, threads, require_gpu()
        self._graph_session = _unless_refused(self._open_for_graph)
        # A CUDA graph is for one shape, which the model need not state, so the first call captures.
        self._run = self._capture if self._graph_session else bind_names(self._open())

    def __call__(self, batch: np.ndarray) -> np.ndarray:
        return self._run(batch)

    def describe(self, batch: np.ndarray) -> Dict[str, Any]:
        self(batch)
        kernels = multiplying_kernels(self._open, batch)
        elsewhere = {
            each["op_name"] for each in kernels if each.get("provider", _PROVIDER) != _PROVIDER
        }
        if elsewhere:
            raise Unsupported(
                "onnxruntime has no CUDA kernel for this graph's {}, and ran it on the CPU. "
                "Choose another precision, or TensorRT".format(", ".join(sorted(elsewhere)))
            )
        return {
            "provider": name_provider(_PROVIDER, isinstance(self._run, _Replay)),
            "arithmetic": kernel_arithmetic(kernels),
            "versions": {"onnxruntime": onnxruntime.__version__},
            "gpu": self._gpu.name,
        }

    def _capture(self, batch: np.ndarray) -> np.ndarray:
        replay = _unless_refused(lambda: _Replay(self._graph_session, batch))
        self._graph_session = None
        self._run = replay or bind_names(self._open())
        return self._run(batch)

    def _open_for_graph(self) -> Any:
        session = self._open(enable_cuda_graph="1")
        # Older versions answer a refusal by opening the provider again without its options.
        options = session.get_provider_options().get(_PROVIDER, {})
        return None if options.get("enable_cuda_graph") == "0" else session

    def _open(self, profile_prefix: Optional[str] = None, **options: str) -> Any:
        if tuple(map(int, onnxruntime.__version__.split(".")[:2])) >= _FIRST_WITH_USE_TF32:
            options["use_tf32"] = "0"
        session = open_session(self._path, self._threads, (_PROVIDER, options), profile_prefix)
        if session.get_providers()[0] != _PROVIDER:
            raise Unsupported(
                "onnxruntime cannot start its CUDA provider, and would run on the CPU. Install the "
                "CUDA and cuDNN that it was built for, as onnxruntime-gpu[cuda,cudnn] does"
            )
        return session


def _unless_refused(attempt: Callable[[], Any]) -> Any:
    """No graph is captured with control flow, with nodes on the CPU or with some kernels."""
    try:
        return attempt()
    # onnxruntime's errors share no base class. One with another cause recurs without the graph.
    except Exception as error:
        sys.stderr.write("onnxruntime goes on without a CUDA graph: {}\n".format(error))
        return None


class _Replay:
    """Binds the input and the output to fixed addresses on the GPU, as a CUDA graph needs."""

    def __init__(self, session: Any, batch: np.ndarray) -> None:
        self._session, self._shape = session, batch.shape
        self._input = onnxruntime.OrtValue.ortvalue_from_numpy(batch, "cuda", 0)
        self._binding = session.io_binding()
        self._binding.bind_ortvalue_input(session.get_inputs()[0].name, self._input)
        # The first run allocates the output, and the binding keeps it for the later ones.
        self._binding.bind_output(session.get_outputs()[0].name, "cuda", 0)
        # Older versions capture in the second run, and a failure has to show now.
        self(batch)
        self(batch)

    def __call__(self, batch: np.ndarray) -> np.ndarray:
        if batch.shape != self._shape:
            raise ValueError("the CUDA graph takes {}, not {}".format(self._shape, batch.shape))
        self._input.update_inplace(np.ascontiguousarray(batch))
        # The copy may still be under way, on another stream than the session's.
        self._binding.synchronize_inputs()
        self._session.run_with_iobinding(self._binding)
        return self._binding.copy_outputs_to_cpu()[0]
