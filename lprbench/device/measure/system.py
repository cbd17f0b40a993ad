"""What the operating system says of this machine and this process."""

import os
import platform
import struct
import sys
from typing import Any, Dict, Optional

from .board import board_name, compatible_names, cpu_name, power_mode, vendor_release
from .clocks import clocks_pinned, governor
from .gpu import find_gpu
from .system_files import find, read_number, read_size, read_text


def describe_machine() -> Dict[str, Any]:
    """Names the hardware, and nothing of its owner: no host or user name."""
    gpu = find_gpu()
    return {
        "board": board_name(),
        "compatible": compatible_names(),
        "gpu": gpu.name if gpu else None,
        "cpu": cpu_name(),
        "machine": platform.machine(),
        "pointer_bits": pointer_bits(),
        "system": "{} {}".format(platform.system(), platform.release()),
        "release": vendor_release(),
        "cores": usable_cores(),
        "physical_cores": _physical_cores(),
        "memory_bytes": read_size("/proc/meminfo", "MemTotal"),
        "power_mode": power_mode(),
        "governor": governor(),
        "clocks_pinned": clocks_pinned(),
    }


def pointer_bits() -> int:
    """Of this Python. A 32-bit system on a 64-bit kernel still calls itself aarch64."""
    return 8 * struct.calcsize("P")


def usable_cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _physical_cores() -> Optional[int]:
    if sys.platform != "linux":
        return None
    siblings = "/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list"
    cores = {read_text(siblings.format(core)) for core in os.sched_getaffinity(0)}
    return len(cores - {None}) or None


def available_memory_bytes() -> Optional[int]:
    """What the whole machine can still hand out without swapping."""
    return read_size("/proc/meminfo", "MemAvailable")


def peak_memory_bytes() -> Optional[int]:
    """This process's largest resident size so far."""
    if sys.platform == "linux":
        # getrusage would report the parent's peak where that is larger.
        return read_size("/proc/self/status", "VmHWM")
    import psutil

    return getattr(psutil.Process().memory_info(), "peak_wset", None)


def seconds_waited_for_a_core() -> Optional[float]:
    """How long this process's threads have been ready to run, with no core free for them."""
    waits = [read_number(path, r"^\d+ (\d+)") for path in find("/proc/self/task/*/schedstat")]
    known = [wait for wait in waits if wait is not None]
    return sum(known) / 1e9 if known else None
