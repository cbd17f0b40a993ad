"""NVIDIA's management library, for the GPU that CUDA uses. A Jetson has none, or it says little."""

from typing import Any, Dict, Optional

from .gpu import gpu_bus_id

# Values of enumerations in nvml.h.
_TEMPERATURE_GPU, _CLOCK_SM = 0, 1


class Nvml:
    """Each reading is None where there is no library, driver or GPU, or the GPU does not say."""

    def __init__(self, uses_gpu: bool) -> None:
        self._handle = None
        if not uses_gpu:
            return
        try:
            import pynvml
        except ImportError:
            return
        self._library = pynvml
        try:
            pynvml.nvmlInit()
            # NVML's own numbering knows nothing of CUDA_VISIBLE_DEVICES.
            bus_id = gpu_bus_id()
            self._handle = pynvml.nvmlDeviceGetHandleByPciBusId(bus_id) if bus_id else None
        except pynvml.NVMLError:
            pass

    def temperature_c(self) -> Optional[int]:
        return self._ask("nvmlDeviceGetTemperature", _TEMPERATURE_GPU) or None

    def clock_mhz(self) -> Optional[int]:
        return self._ask("nvmlDeviceGetClockInfo", _CLOCK_SM) or None

    def max_clock_mhz(self) -> Optional[int]:
        return self._ask("nvmlDeviceGetMaxClockInfo", _CLOCK_SM) or None

    def slowdown_bits(self) -> Optional[int]:
        bits = self._ask("nvmlDeviceGetCurrentClocksEventReasons")
        # Older drivers have only the older name.
        return self._ask("nvmlDeviceGetCurrentClocksThrottleReasons") if bits is None else bits

    def millijoules(self) -> Optional[int]:
        return self._ask("nvmlDeviceGetTotalEnergyConsumption") or None

    def milliwatts(self) -> Optional[int]:
        return self._ask("nvmlDeviceGetPowerUsage") or None

    def memory_by_process(self) -> Dict[int, Optional[int]]:
        processes = self._ask("nvmlDeviceGetComputeRunningProcesses") or []
        return {process.pid: process.usedGpuMemory for process in processes}

    def _ask(self, function: str, *arguments: int) -> Any:
        if self._handle is None or not hasattr(self._library, function):
            return None
        try:
            return getattr(self._library, function)(self._handle, *arguments)
        except self._library.NVMLError:
            return None
