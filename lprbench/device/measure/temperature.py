"""The hottest of the processors."""

from typing import Optional

from .nvml import Nvml
from .system_files import find_named, read_number

# Other zones say nothing of speed, and a Nano's PMIC always reads 100 C.
_PROCESSOR_ZONES = r"^(cpu|gpu|soc|tj|x86_pkg_temp)"
_MAX_PLAUSIBLE_C = 150


class Thermometer:
    def __init__(self, nvml: Nvml) -> None:
        self._nvml = nvml
        zones = find_named("/sys/class/thermal/thermal_zone*", "type", _PROCESSOR_ZONES)
        # AMD's processors have no zone.
        chips = find_named("/sys/class/hwmon/hwmon*", "name", r"^k10temp$")
        self.paths = [zone + "/temp" for zone in zones] + [chip + "/temp1_input" for chip in chips]

    def read(self) -> Optional[float]:
        readings = [(read_number(path) or 0) / 1000 for path in self.paths]
        readings.append(self._nvml.temperature_c() or 0)
        return max((each for each in readings if 0 < each < _MAX_PLAUSIBLE_C), default=None)
