"""The power sensors, and what each one covers."""

import re
from typing import Callable, List, NamedTuple, Optional

from .nvml import Nvml
from .system_files import find, find_named, read_number, read_text
from .vcgencmd import pmic_watts

IIO_FOLDERS = "/sys/bus/i2c/drivers/ina3221x/*/iio:device*"
HWMON_FOLDERS = "/sys/bus/i2c/drivers/ina3221/*/hwmon/hwmon*"
RAPL_FOLDERS = "/sys/class/powercap/intel-rapl:*"
# The other rails are parts of these.
_TOTAL_RAILS = ("POM_5V_IN", "VDD_IN")
_AVERAGING_S = 1.0

Reading = Callable[[], Optional[float]]


class Meter(NamedTuple):
    source: str
    covers: str
    read: Reading
    # A counter's reading is in joules, and any other's in watts.
    counts_energy: bool = False
    # How long after a change in the load the reading can be trusted.
    lag_s: float = 0.0
    interval_s: float = 0.1


def jetson_meter() -> Optional[Meter]:
    covers = "the Jetson module (CPU, GPU and memory), without the carrier board and USB devices"
    for label in find(IIO_FOLDERS + "/rail_name_[0-9]") + find(HWMON_FOLDERS + "/in[0-9]_label"):
        rail = read_text(label)
        if rail in _TOTAL_RAILS:
            return Meter("INA3221 {}".format(rail), covers, _rail_watts(label), lag_s=_AVERAGING_S)
    return None


def _rail_watts(label: str) -> Reading:
    folder, name = label.rsplit("/", 1)
    channel = re.sub(r"\D", "", name)

    def read(file: str) -> float:
        return (read_number(folder + "/" + file.format(channel)) or 0) / 1000

    if name.startswith("rail_name"):
        return lambda: read("in_power{}_input") or None
    return lambda: read("in{}_input") * read("curr{}_input") or None


def pi_meter() -> Meter:
    covers = "the Pi's own rails, without 5 V loads (USB, HATs, NVMe, fan) and conversion losses"
    # Each reading starts a process, which takes a core from the model for a moment.
    return Meter("PMIC", covers, pmic_watts, interval_s=0.25)


def gpu_meter() -> Meter:
    nvml = Nvml(uses_gpu=True)
    covers = "the GPU card, without the CPU and the rest of the machine"
    counts = nvml.millijoules() is not None

    def read() -> Optional[float]:
        thousandths = nvml.millijoules() if counts else nvml.milliwatts()
        return thousandths / 1000 if thousandths else None

    return Meter("NVML energy" if counts else "NVML power", covers, read, counts, _AVERAGING_S)


def rapl_meter() -> Optional[Meter]:
    packages = find_named(RAPL_FOLDERS, "name", r"^package-")
    covers = "the CPU packages, without memory and the rest of the machine"
    return Meter("RAPL", covers, _Rapl(packages).joules, counts_energy=True) if packages else None


class _Rapl:
    """The packages' counters, which wrap around, as one that does not."""

    def __init__(self, packages: List[str]) -> None:
        self._paths = [package + "/energy_uj" for package in packages]
        self._ranges = [read_number(package + "/max_energy_range_uj") for package in packages]
        self._last: List[int] = []
        self._microjoules = 0

    def joules(self) -> Optional[float]:
        counts = [count for count in map(read_number, self._paths) if count is not None]
        if len(counts) < len(self._paths):
            return None
        used = 0
        for before, after, whole in zip(self._last, counts, self._ranges):
            if after < before and not whole:
                return None
            used += (after - before) % whole if whole else after - before
        self._last = counts
        self._microjoules += used
        return self._microjoules / 1e6
