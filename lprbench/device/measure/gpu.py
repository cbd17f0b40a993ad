"""The first GPU that CUDA shows. The driver is asked, which makes no context on the GPU."""

import ctypes
from ctypes import byref, c_int
from typing import NamedTuple, Optional, Tuple

# Values of an enumeration in cuda.h.
_MULTIPROCESSORS, _CAPABILITY_MAJOR, _CAPABILITY_MINOR = 16, 75, 76


class Gpu(NamedTuple):
    name: str
    capability: str
    # Every Orin module has the same name and capability, and only this tells them apart.
    multiprocessors: int


def find_gpu() -> Optional[Gpu]:
    opened = _open_device()
    if opened is None:
        return None
    driver, device = opened
    name = ctypes.create_string_buffer(256)
    driver.cuDeviceGetName(name, len(name), device)

    def attribute(which: int) -> int:
        value = c_int()
        driver.cuDeviceGetAttribute(byref(value), which, device)
        return value.value

    capability = "{}.{}".format(attribute(_CAPABILITY_MAJOR), attribute(_CAPABILITY_MINOR))
    return Gpu(name.value.decode(errors="replace"), capability, attribute(_MULTIPROCESSORS))


def gpu_bus_id() -> Optional[bytes]:
    opened = _open_device()
    if opened is None:
        return None
    driver, device = opened
    bus_id = ctypes.create_string_buffer(32)
    return None if driver.cuDeviceGetPCIBusId(bus_id, len(bus_id), device) else bus_id.value


def _open_device() -> Optional[Tuple[ctypes.CDLL, c_int]]:
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return None
    device = c_int()
    if driver.cuInit(0) or driver.cuDeviceGet(byref(device), 0):
        return None
    return driver, device
