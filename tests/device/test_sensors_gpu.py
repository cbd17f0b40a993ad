"""The real pynvml, over a driver faked at the C functions, so its names and types are checked."""

import ctypes
import os
import sys
from ctypes import c_char_p, c_int, c_void_p

import pynvml
import pytest

from lprbench.device.measure import nvml, throttling
from lprbench.device.measure.checks import check_sensors
from lprbench.device.measure.conditions import Watch
from lprbench.device.measure.gpu_memory import gpu_memory_bytes
from lprbench.device.measure.power import find_meter
from tests.device.boards import use_board, write_files
from tests.gpu import fake_cuda

BUS_ID = b"0000:65:00.0"
HANDLE = 0x5000


class Card:
    def __init__(self):
        self.bus_id = BUS_ID
        self.processes = {os.getpid(): 300 << 20}
        self.readings = {
            ("Temperature", pynvml.NVML_TEMPERATURE_GPU): 83,
            ("ClockInfo", pynvml.NVML_CLOCK_SM): 1350,
            ("MaxClockInfo", pynvml.NVML_CLOCK_SM): 2100,
            ("CurrentClocksEventReasons",): pynvml.nvmlClocksEventReasonGpuIdle,
            ("TotalEnergyConsumption",): 7_000_000,
            ("PowerUsage",): 180_500,
        }

    def function(self, name):
        if name == "nvmlInitWithFlags":
            return lambda flags: 0
        name = name.removeprefix("nvmlDeviceGet")
        return getattr(self, name, lambda *arguments: self._read(name, *arguments))

    def _read(self, name, handle, *arguments):
        assert ctypes.cast(handle, c_void_p).value == HANDLE
        key = (name, *(argument.value for argument in arguments[:-1]))
        if key not in self.readings:
            return pynvml.NVML_ERROR_NOT_SUPPORTED
        arguments[-1]._obj.value = self.readings[key]
        return 0

    def HandleByPciBusId_v2(self, bus_id: c_char_p, out):
        if bus_id.value != self.bus_id:
            return pynvml.NVML_ERROR_NOT_FOUND
        ctypes.cast(out, ctypes.POINTER(c_void_p))[0] = HANDLE
        return 0

    def ComputeRunningProcesses_v3(self, handle, count, out):
        count._obj.value = len(self.processes)
        if out is None:
            return pynvml.NVML_ERROR_INSUFFICIENT_SIZE if self.processes else 0
        for slot, (pid, size) in zip(out, self.processes.items(), strict=False):
            slot.pid, slot.usedGpuMemory = pid, size
        return 0


class Driver(fake_cuda.FakeCuda):
    def cuDeviceGetPCIBusId(self, out, size, device):
        ctypes.memmove(out, BUS_ID + b"\0", len(BUS_ID) + 1)


@pytest.fixture
def card(tmp_path, monkeypatch):
    use_board("x86-server", tmp_path, monkeypatch)
    fake = Card()
    monkeypatch.setitem(fake_cuda.PROTOTYPES, "cuDeviceGetPCIBusId", [c_void_p, c_int, c_int])
    monkeypatch.setattr(ctypes, "CDLL", Driver().load)
    monkeypatch.setattr(pynvml, "_LoadNvmlLibrary", lambda: None)
    monkeypatch.setattr(pynvml, "_nvmlGetFunctionPointer", fake.function)
    return fake


def test_a_gpu_entry_watches_the_card_and_a_cpu_entry_does_not(card):
    seen = Watch(uses_gpu=True).finish()
    assert (seen["gpu_lowest_mhz"], seen["gpu_limit_mhz"]) == (1350, 2100)
    assert (seen["temperature_c"], seen["throttling"], seen["other_gpu_processes"]) == (83, [], 0)
    seen = Watch(uses_gpu=False).finish()
    assert (seen["temperature_c"], seen["other_gpu_processes"]) == (61, None)


@pytest.mark.parametrize("function", ["Event", "Throttle"])
@pytest.mark.parametrize(
    ("reason", "cause"),
    [
        ("SwPowerCap", "power-cap"),
        ("HwSlowdown", "slowdown"),
        ("SwThermalSlowdown", "heat"),
        ("HwThermalSlowdown", "heat"),
        ("HwPowerBrakeSlowdown", "power-brake"),
    ],
)
def test_each_reason_has_its_cause_on_new_and_old_drivers(card, function, reason, cause):
    bit = getattr(pynvml, "nvmlClocksEventReason" + reason)
    card.readings = {(f"CurrentClocks{function}Reasons",): bit}
    causes = throttling.Throttling(nvml.Nvml(True))
    causes.sample()
    assert causes.finish() == [cause]


def test_the_energy_counter_is_preferred_to_the_power(card):
    meter = find_meter(True)
    assert (meter.source, meter.counts_energy, meter.read()) == ("NVML energy", True, 7000)
    del card.readings["TotalEnergyConsumption",]
    meter = find_meter(True)
    assert (meter.source, meter.counts_energy, meter.read()) == ("NVML power", False, 180.5)
    assert find_meter(False).source == "RAPL"


def test_another_card_is_never_read(card):
    card.bus_id = b"0000:17:00.0"
    assert find_meter(True) is gpu_memory_bytes() is None


def test_only_this_process_s_memory_is_given(card):
    card.processes[1] = 5 << 30
    assert gpu_memory_bytes() == 300 << 20
    assert Watch(True).finish()["other_gpu_processes"] == 1
    # In a container, the list has this process under another number.
    card.processes = {1: 300 << 20}
    assert gpu_memory_bytes() is None
    assert Watch(True).finish()["other_gpu_processes"] == 0


def test_a_jetson_gives_it_through_nvmap(tmp_path, monkeypatch):
    use_board("jetson-nano", tmp_path, monkeypatch)
    pid = os.getpid()
    table = (
        "CLIENT   PROCESS      PID        SIZE\n"
        f"user     python3   {pid}     600000K\nuser     python3   {pid}         12K\n"
        f"user        Xorg  1{pid}      17876K\ntotal                         617888K"
    )
    write_files(tmp_path, {"sys/kernel/debug/nvmap/iovmm/clients": table})
    assert gpu_memory_bytes() == 600012 * 1024


def test_doctor_reads_the_card_or_asks_for_pynvml(card, monkeypatch):
    del card.readings["TotalEnergyConsumption",]
    assert check_sensors()[1]["detail"].startswith("180.5 W from NVML power")
    monkeypatch.setitem(sys.modules, "pynvml", None)
    assert check_sensors()[1]["fix"] == "python3 -m pip install nvidia-ml-py"
