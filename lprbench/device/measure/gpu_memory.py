"""What this process holds on the GPU."""

import os
import re
from typing import Optional

from .nvml import Nvml
from .system_files import read_text


def gpu_memory_bytes() -> Optional[int]:
    """With the CUDA context. It loads NVIDIA's libraries, so call it only for GPU entries."""
    # Only root can read a Jetson's table, which has a line for each time a process opened nvmap.
    clients = read_text("/sys/kernel/debug/nvmap/iovmm/clients") or ""
    sizes = re.findall(r" {} +(\d{{1,20}})K$".format(os.getpid()), clients, re.MULTILINE)
    kibibytes = sum(map(int, sizes))
    return kibibytes * 1024 or Nvml(uses_gpu=True).memory_by_process().get(os.getpid()) or None
