"""What held the clocks back since a given moment. What happened before it does not count."""

from typing import Dict, List, Optional, Set

from .nvml import Nvml
from .system_files import find, find_named, read_number
from .vcgencmd import throttled_bits

# `slowdown` is a cut in the clock whose reason the hardware does not give.
_PI_CAUSES = {0x1: "under-voltage", 0x2: "slowdown", 0x4: "slowdown", 0x8: "heat"}
_PI_OCCURRED_SHIFT = 16
_NVML_CAUSES = {0x4: "power-cap", 0x8: "slowdown", 0x20: "heat", 0x40: "heat", 0x80: "power-brake"}
# Fans and alerts are cooling devices too, and slow nothing.
_SLOWING_COOLERS = r"cpufreq|devfreq|-balanced|tegra-heavy|intel_powerclamp"
_X86_COUNTERS = "/sys/devices/system/cpu/cpu[0-9]*/thermal_throttle/*_throttle_count"


class Throttling:
    def __init__(self, nvml: Nvml) -> None:
        self._nvml = nvml
        self._seen: Optional[Set[str]] = None
        self._coolers = find_named("/sys/class/thermal/cooling_device*", "type", _SLOWING_COOLERS)
        self._counters = dict.fromkeys(find(_X86_COUNTERS), "heat")
        for chip in find_named("/sys/class/hwmon/hwmon*", "name", r"^soctherm_oc$"):
            self._counters.update(dict.fromkeys(find(chip + "/oc*_event_cnt"), "over-current"))
        self._counts = {path: read_number(path) for path in self._counters}
        self._first_bits = throttled_bits()
        self._note_bits(self._first_bits, _PI_CAUSES)

    def sample(self) -> None:
        """Cheap: it starts no process."""
        self._note_bits(self._nvml.slowdown_bits(), _NVML_CAUSES)
        for cooler in self._coolers:
            state = read_number(cooler + "/cur_state")
            if state is not None:
                self._note("heat", state > 0)

    def ask_firmware(self) -> None:
        if self._first_bits is None:
            return
        bits = throttled_bits()
        if bits is not None:
            # The upper bits stay set until a reboot, so only new ones belong to this window.
            self._note_bits(bits | (bits & ~self._first_bits) >> _PI_OCCURRED_SHIFT, _PI_CAUSES)

    def finish(self) -> Optional[List[str]]:
        """The causes seen, or None if nothing here could have shown one."""
        self.ask_firmware()
        for path, cause in self._counters.items():
            before, after = self._counts[path], read_number(path)
            if before is not None and after is not None:
                self._note(cause, after > before)
        return None if self._seen is None else sorted(self._seen)

    @property
    def under_voltage(self) -> Optional[bool]:
        return None if self._first_bits is None else "under-voltage" in (self._seen or ())

    def _note_bits(self, bits: Optional[int], causes: Dict[int, str]) -> None:
        if bits is not None:
            for bit, cause in causes.items():
                self._note(cause, bool(bits & bit))

    def _note(self, cause: str, active: bool) -> None:
        self._seen = (self._seen or set()) | ({cause} if active else set())


def pi_causes_since_boot() -> List[str]:
    occurred = (throttled_bits() or 0) >> _PI_OCCURRED_SHIFT
    return sorted({cause for bit, cause in _PI_CAUSES.items() if occurred & bit})
