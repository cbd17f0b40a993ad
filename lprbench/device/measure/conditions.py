"""Watches the sensors while an entry is timed."""

import time
from typing import Any, Callable, Dict, Optional

from .board import power_mode
from .clocks import Clock, GpuClock, cpu_clock
from .load import Load
from .nvml import Nvml
from .temperature import Thermometer
from .throttling import Throttling

_SAMPLE_EVERY_S = 0.5
_ASK_FIRMWARE_EVERY_S = 10


class Watch:
    """Make it just before the timing, and finish it just after, while the clocks are still up."""

    def __init__(self, uses_gpu: bool, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._nvml = Nvml(uses_gpu)
        self._thermometer = Thermometer(self._nvml)
        self._gpu_clock = GpuClock(self._nvml) if uses_gpu else None
        self._throttling = Throttling(self._nvml)
        temperature = self._thermometer.read()
        self._figures: Dict[str, Any] = {
            "power_mode": power_mode(),
            "start_temperature_c": temperature,
            "temperature_c": temperature,
            "gpu_lowest_mhz": None,
            "gpu_limit_mhz": None,
        }
        self._count_gpu_processes()
        self._load = Load()
        # The clocks are not read yet: before the load starts, they are those of an idle machine.
        self._sample_due = clock() + _SAMPLE_EVERY_S
        self._firmware_due = clock() + _ASK_FIRMWARE_EVERY_S

    def sample(self) -> None:
        """Call it between timed calls, as often as you like. It mostly returns at once."""
        now = self._clock()
        if now < self._sample_due:
            return
        self._sample_due = now + _SAMPLE_EVERY_S
        self._read_sensors()
        if now >= self._firmware_due:
            self._firmware_due = now + _ASK_FIRMWARE_EVERY_S
            self._throttling.ask_firmware()

    def finish(self) -> Dict[str, Any]:
        """The fields of a `Conditions` record."""
        self._read_sensors()
        self._figures.update(self._load.finish())
        self._figures["throttling"] = self._throttling.finish()
        self._figures["under_voltage"] = self._throttling.under_voltage
        self._count_gpu_processes()
        return self._figures

    def _read_sensors(self) -> None:
        self._keep_clock("cpu", cpu_clock())
        if self._gpu_clock:
            self._keep_clock("gpu", self._gpu_clock.read())
        self._keep(max, "temperature_c", self._thermometer.read())
        self._throttling.sample()

    def _count_gpu_processes(self) -> None:
        # One is this process, though in a container it is listed under another number.
        processes = len(self._nvml.memory_by_process())
        self._keep(max, "other_gpu_processes", processes - 1 if processes else None)

    def _keep_clock(self, unit: str, clock: Clock) -> None:
        self._keep(min, unit + "_lowest_mhz", clock.mhz)
        self._keep(max, unit + "_limit_mhz", clock.limit_mhz)

    def _keep(self, extreme: Callable[..., Any], key: str, reading: Optional[float]) -> None:
        known = [each for each in (self._figures.get(key), reading) if each is not None]
        self._figures[key] = extreme(known, default=None)
