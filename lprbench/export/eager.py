"""PyTorch eager as a runtime: the papers' baseline, and the reference for parity."""

from typing import Any

import numpy as np
import torch
from torch import nn

from lprbench.device.runtimes.base import Runtime


class EagerRuntime(Runtime):
    def __init__(self, network: nn.Module) -> None:
        self._network = network

    @torch.inference_mode()
    def __call__(self, batch: np.ndarray) -> np.ndarray:
        return self._network(torch.from_numpy(batch)).numpy()

    def describe(self, batch: np.ndarray) -> dict[str, Any]:
        return {
            "provider": "eager CPU",
            "arithmetic": "fp32",
            "versions": {"torch": torch.__version__},
            # There is no exported file, so the size is that of the weights in this precision.
            "size_bytes": sum(tensor.nbytes for tensor in self._network.state_dict().values()),
        }
