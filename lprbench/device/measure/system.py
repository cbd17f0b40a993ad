"""What the operating system says of this machine and this process."""

import glob
import os
import platform
import re
import sys
from typing import Any, Dict, Optional


def describe_machine() -> Dict[str, Any]:
    """Names the hardware, and nothing of its owner: no host or user name."""
    return {
        "cpu": _proc_field("/proc/cpuinfo", "model name")
        or _proc_field("/proc/cpuinfo", "Model")
        or platform.processor()
        or None,
        "machine": platform.machine(),
        "system": "{} {}".format(platform.system(), platform.release()),
        "cores": usable_cores(),
        "memory_bytes": _kibibytes(_proc_field("/proc/meminfo", "MemTotal")),
    }


def usable_cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def peak_memory_bytes() -> Optional[int]:
    """This process's largest resident size so far."""
    if sys.platform == "linux":
        # getrusage would report the parent's peak where that is larger.
        return _kibibytes(_proc_field("/proc/self/status", "VmHWM"))
    import psutil

    return getattr(psutil.Process().memory_info(), "peak_wset", None)


def seconds_waited_for_a_core() -> Optional[float]:
    """How long this process's threads have been ready to run, with no core free for them."""
    waits = []
    for path in glob.glob("/proc/self/task/*/schedstat"):
        with open(path) as file:
            waits.append(int(file.read().split()[1]) / 1e9)
    return sum(waits) if waits else None


def _proc_field(path: str, name: str) -> Optional[str]:
    if not os.path.exists(path):
        return None
    with open(path, encoding="utf-8", errors="replace") as file:
        match = re.search(r"^{}\s*:\s*(.+)$".format(name), file.read(), re.MULTILINE)
    return match.group(1) if match else None


def _kibibytes(field: Optional[str]) -> Optional[int]:
    return int(field.split()[0]) * 1024 if field else None
