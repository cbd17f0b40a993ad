"""The clocks of the CPU and the GPU, and what governs them."""

from typing import List, NamedTuple, Optional

from .nvml import Nvml
from .system_files import find, find_named, read_number, read_text

_CPUFREQ = "/sys/devices/system/cpu/cpu{}/cpufreq"


class Clock(NamedTuple):
    mhz: Optional[float]
    limit_mhz: Optional[float]


def cpu_clock() -> Clock:
    """Of the core that this process is on. Idle cores are slow, and that says nothing."""
    # The 39th field; the second is a name in brackets, which may hold spaces.
    core = read_number("/proc/self/stat", r".*\)(?: \S+){36} (\d{1,6})")
    prefix = _CPUFREQ.format(core) + "/scaling_"
    return Clock(_mhz(prefix + "cur_freq", 1e3), _mhz(prefix + "max_freq", 1e3))


class GpuClock:
    def __init__(self, nvml: Nvml) -> None:
        self._nvml = nvml
        self._folders = _jetson_gpu_folders()

    def read(self) -> Clock:
        if not self._folders:
            return Clock(self._nvml.clock_mhz(), self._nvml.max_clock_mhz())
        folder = self._folders[0]
        return Clock(_mhz(folder + "/cur_freq", 1e6), _mhz(folder + "/max_freq", 1e6))


def governor() -> Optional[str]:
    names = {read_text(folder + "/scaling_governor") for folder in find(_CPUFREQ.format("[0-9]*"))}
    return "+".join(sorted(filter(None, names))) or None


def clocks_pinned() -> Optional[bool]:
    """Whether the clocks of the CPU, and of a Jetson's GPU, stay up when the load falls."""
    prefixes = [folder + "/scaling_" for folder in find(_CPUFREQ.format("[0-9]*"))]
    prefixes += [folder + "/" for folder in _jetson_gpu_folders()]
    pinned = []
    for prefix in prefixes:
        lowest, highest = read_number(prefix + "min_freq"), read_number(prefix + "max_freq")
        if lowest and highest:
            pinned.append(lowest == highest or read_text(prefix + "governor") == "performance")
    return all(pinned) if pinned else None


def _jetson_gpu_folders() -> List[str]:
    return find_named("/sys/class/devfreq/*", "device/of_node/name", r"^(gpu|ga10b)$")


def _mhz(path: str, units_a_mhz: float) -> Optional[float]:
    units = read_number(path)
    return units / units_a_mhz if units else None
