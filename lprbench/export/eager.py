"""PyTorch eager as a runtime: the papers' baseline, and the reference for parity."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from lprbench.device.runtimes.base import Runtime, Unsupported
from lprbench.device.runtimes.cuda import forbid_tf32, name_provider, require_gpu

_TYPES = {"fp32": torch.float32, "fp16": torch.float16}
_RUNS_BEFORE_CAPTURE = 3


class EagerRuntime(Runtime):
    """The network is converted and moved in place, since a copy would count as peak memory."""

    def __init__(
        self,
        network: nn.Module,
        precision: str = "fp32",
        device: str = "cpu",
        cuda_graph: bool = False,
    ) -> None:
        if precision not in _TYPES:
            raise Unsupported(f"PyTorch eager runs fp32 and fp16, not {precision}")
        if cuda_graph and device != "cuda":
            raise Unsupported("a CUDA graph needs a GPU. Choose the cuda platform")
        if device == "cuda":
            _prepare_cuda()
        self._precision, self._device, self._cuda_graph = precision, device, cuda_graph
        self._network = network.to(device, _TYPES[precision])
        self._replay: _Replay | None = None

    @torch.inference_mode()
    def __call__(self, batch: np.ndarray) -> np.ndarray:
        images = torch.from_numpy(batch).to(self._device)
        if self._cuda_graph and self._replay is None:
            self._replay = _Replay(self._forward, images)
        return (self._replay or self._forward)(images).cpu().numpy()

    def describe(self, batch: np.ndarray) -> dict[str, Any]:
        facts: dict[str, Any] = {
            "provider": "eager CPU",
            # Most CPUs widen FP16 inside each kernel, and PyTorch does not say which do.
            "arithmetic": "fp32" if self._precision == "fp32" else None,
            "versions": {"torch": torch.__version__},
            # There is no exported file, so the size is that of the weights in this precision.
            "size_bytes": sum(tensor.nbytes for tensor in self._network.state_dict().values()),
        }
        if self._device == "cuda":
            facts["provider"] = name_provider("eager CUDA", self._replay is not None)
            facts["arithmetic"] = self._precision
            facts["versions"]["cuda"] = torch.version.cuda
            facts["gpu"] = torch.cuda.get_device_name()
        return facts

    def _forward(self, images: Tensor) -> Tensor:
        return self._network(images.to(_TYPES[self._precision])).float()


def _prepare_cuda() -> None:
    require_gpu()
    forbid_tf32()
    if not torch.cuda.is_available():
        raise Unsupported(
            f"PyTorch {torch.__version__} cannot use this GPU. "
            "Install a build for CUDA, no newer than the driver"
        )
    torch.backends.cuda.matmul.allow_tf32 = False
    torch.backends.cudnn.allow_tf32 = False
    # TensorRT and onnxruntime time their kernels too, so the baseline may.
    torch.backends.cudnn.benchmark = True


class _Replay:
    """A forward pass recorded as a CUDA graph, which reads and writes fixed tensors."""

    def __init__(self, forward: Callable[[Tensor], Tensor], images: Tensor) -> None:
        self._input = images.clone()
        # cuDNN and cuBLAS choose kernels and allocate in the first runs, which a capture forbids.
        stream = torch.cuda.Stream()
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):
            for _ in range(_RUNS_BEFORE_CAPTURE):
                forward(self._input)
        torch.cuda.current_stream().wait_stream(stream)
        self._graph = torch.cuda.CUDAGraph()
        try:
            with torch.cuda.graph(self._graph, stream=stream):
                self._output = forward(self._input)
        except RuntimeError as error:
            cause = str(error).partition("\n")[0]
            raise Unsupported(
                f"PyTorch cannot capture this network as a CUDA graph ({cause}). "
                "Choose the runtime torch"
            ) from error

    def __call__(self, images: Tensor) -> Tensor:
        if images.shape != self._input.shape:
            shapes = f"{tuple(self._input.shape)}, not {tuple(images.shape)}"
            raise ValueError(f"the CUDA graph takes {shapes}")
        self._input.copy_(images)
        self._graph.replay()
        return self._output
