"""The device, the arithmetic, and this process's place among those that torchrun started."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from datetime import timedelta

import torch
from torch import distributed

from lprbench.errors import InputError
from lprbench.training.recipe import Precision

_DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}
_MOST_LOADERS = 8
# The other processes wait this long while the first one validates.
_PATIENCE = timedelta(hours=2)


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    precision: str
    rank: int = 0
    processes: int = 1

    @property
    def leads(self) -> bool:
        """Only the first process validates, reports and writes."""
        return self.rank == 0

    @property
    def loader_processes(self) -> int:
        """A GPU would wait for its batches; on a CPU, loaders only take cores from the network."""
        if self.device.type == "cpu":
            return 0
        return min(_MOST_LOADERS, (os.cpu_count() or 1) // torch.cuda.device_count())

    def autocast(self) -> AbstractContextManager[object]:
        return torch.autocast(self.device.type, _DTYPES[self.precision], self.precision != "fp32")

    def from_leader(self, *numbers: float) -> list[float]:
        """The first process's numbers, in every process."""
        shared = torch.tensor(numbers, dtype=torch.float64, device=self.device)
        if self.processes > 1:
            distributed.broadcast(shared, 0)
        return shared.tolist()

    def mean(self, value: torch.Tensor) -> float:
        """A scalar's mean over the processes."""
        total = value.detach().clone()
        if self.processes > 1:
            distributed.all_reduce(total)
        return total.item() / self.processes


@contextmanager
def open_hardware(device_kind: str, precision: Precision) -> Iterator[Hardware]:
    device = _choose_device(device_kind)
    chosen = _best_precision(device) if precision == "auto" else precision
    if not distributed.is_torchelastic_launched():
        yield Hardware(device, chosen)
        return
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo", timeout=_PATIENCE)
    try:
        yield Hardware(device, chosen, distributed.get_rank(), distributed.get_world_size())
    finally:
        distributed.destroy_process_group()


def _choose_device(kind: str) -> torch.device:
    if kind == "cpu" or (kind == "auto" and not torch.cuda.is_available()):
        return torch.device("cpu")
    index = int(os.environ.get("LOCAL_RANK", 0))
    if index >= torch.cuda.device_count():
        raise InputError(
            f"Training needs CUDA device {index}, but PyTorch sees {torch.cuda.device_count()} "
            "GPUs. Start one process a GPU, or use --device cpu."
        )
    torch.cuda.set_device(index)
    return torch.device("cuda", index)


def _best_precision(device: torch.device) -> str:
    if device.type == "cuda":
        return "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16"
    return "bf16" if torch.cpu._is_avx512_bf16_supported() else "fp32"
