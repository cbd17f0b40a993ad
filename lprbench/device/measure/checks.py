"""Which sensors can be read here, and the fix for each that cannot. For `lprbench doctor`."""

import importlib.util
import re
import shlex
import shutil
import time
from typing import Any, Dict, List, Optional

from .board import compatible_names, power_mode, power_modes
from .clocks import clocks_pinned, governor
from .conditions import Watch
from .gpu import find_gpu
from .meters import HWMON_FOLDERS, IIO_FOLDERS, RAPL_FOLDERS
from .nvml import Nvml
from .power import find_meter, mean_watts
from .system import pointer_bits
from .system_files import find, is_forbidden, read_number
from .temperature import Thermometer
from .throttling import pi_causes_since_boot
from .vcgencmd import throttled_bits

Check = Dict[str, Optional[str]]

_POWER_FILES = (
    IIO_FOLDERS + "/rail_name_[0-9]",
    IIO_FOLDERS + "/in_power[0-9]_input",
    HWMON_FOLDERS + "/in[0-9]_*",
    HWMON_FOLDERS + "/curr[0-9]_input",
    RAPL_FOLDERS + "/energy_uj",
)
_COUNTER_WINDOW_S = 0.5


def check_sensors() -> List[Check]:
    """Each has a `name`, a `status` (ok, absent or problem), a `detail` and perhaps a `fix`."""
    has_gpu = find_gpu() is not None
    conditions = Watch(has_gpu).finish()
    checks = {"power": _power(uses_gpu=False)}
    # A Jetson's sensor covers its GPU too.
    if has_gpu and not _made_by("nvidia"):
        checks["GPU power"] = _power(uses_gpu=True)
    checks["temperature"] = _temperature(conditions["temperature_c"])
    checks["clocks"] = _clocks(conditions)
    checks["throttling"] = _throttling(conditions["throttling"])
    checks["power mode"] = _power_mode()
    checks["word size"] = _word_size()
    return [dict(check, name=name) for name, check in checks.items()]


def _power(uses_gpu: bool) -> Check:
    meter = find_meter(uses_gpu)
    if meter:
        first = time.perf_counter(), meter.read()
        time.sleep(_COUNTER_WINDOW_S if meter.counts_energy else 0.01)
        watts = mean_watts([first, (time.perf_counter(), meter.read())], meter.counts_energy)
        if watts is None:
            return _absent("{} gives no plausible reading".format(meter.source))
        return _ok("{:.1f} W from {}, for {}".format(watts, meter.source, meter.covers))
    if not uses_gpu:
        paths = [path for pattern in _POWER_FILES for path in find(pattern)]
        return _forbidden(paths) or _firmware_problem() or _absent("no power sensor")
    if importlib.util.find_spec("pynvml") is None:
        return _problem("this Python has no pynvml", "python3 -m pip install nvidia-ml-py")
    return _absent("NVML gives no power for this GPU")


def _temperature(celsius: Optional[float]) -> Check:
    if celsius is None:
        return _forbidden(Thermometer(Nvml(False)).paths) or _absent("no temperature sensor")
    return _ok("{:.0f} C".format(celsius))


def _clocks(conditions: Dict[str, Any]) -> Check:
    readings = [
        "{} at {:.0f} of {:.0f} MHz".format(unit.upper(), mhz, limit)
        for unit in ("cpu", "gpu")
        for mhz, limit in [(conditions[unit + "_lowest_mhz"], conditions[unit + "_limit_mhz"])]
        if mhz and limit
    ]
    if not readings:
        return _absent("no clock can be read")
    detail = ", ".join(readings)
    if clocks_pinned() is not False:
        return _ok(detail)
    command = "echo performance | sudo tee /sys/devices/system/cpu/cpu*/cpufreq/scaling_governor"
    return _problem(
        "{}; the clocks follow the load (governor {}), so timings vary".format(detail, governor()),
        "To pin them until the next boot: "
        + ("sudo jetson_clocks" if _made_by("nvidia") else command),
    )


def _throttling(causes: Optional[List[str]]) -> Check:
    if causes is None:
        return _firmware_problem() or _absent("throttling would go unnoticed")
    earlier = pi_causes_since_boot()
    # A card may touch its power cap at any time, as it is meant to.
    now = [cause for cause in causes if cause != "power-cap"]
    if not now and not earlier:
        return _ok("none now")
    detail = "now: " + ", ".join(now) if now else "since the boot: " + ", ".join(earlier)
    if {"under-voltage", "over-current", "power-brake"} & set(now + earlier):
        return _problem(detail, "Use the power supply and cable that the maker specifies")
    return _problem(detail, "Fit a heatsink and a fan, or let the device cool")


def _power_mode() -> Check:
    mode = power_mode()
    if mode is None:
        return _forbidden(["/var/lib/nvpmodel/status"]) or _absent("no Jetson power mode")
    states = [read_number(path) for path in find("/sys/devices/system/cpu/cpu[0-9]*/online")]
    number, fastest = max(power_modes().items(), key=lambda each: _rank_mode(each[1]))
    if 0 in states and mode != fastest:
        return _problem(
            "{}, with {} cores off".format(mode, states.count(0)),
            "Unless you will deploy in this mode: sudo nvpmodel -m {} ({})".format(number, fastest),
        )
    return _ok(mode if mode == fastest else "{} (the fastest is {})".format(mode, fastest))


def _rank_mode(name: str) -> float:
    watts = re.search(r"(\d+)W", name)
    return float("inf") if "MAXN" in name else float(watts.group(1)) if watts else 0


def _word_size() -> Check:
    if pointer_bits() == 64:
        return _ok("64-bit")
    return _problem(
        "32-bit, for which the runtimes are slower or missing",
        "Install the 64-bit edition of the operating system and of Python",
    )


def _forbidden(paths: List[str]) -> Optional[Check]:
    forbidden = " ".join(shlex.quote(path) for path in paths if is_forbidden(path))
    if not forbidden:
        return None
    return _problem("only root can read it", "Until the next boot: sudo chmod a+r " + forbidden)


def _firmware_problem() -> Optional[Check]:
    if not _made_by("raspberrypi") or throttled_bits() is not None:
        return None
    if shutil.which("vcgencmd") is None:
        return _problem("vcgencmd is not on the PATH", "sudo apt install raspi-utils")
    return _problem("vcgencmd does not answer", 'sudo usermod -aG video "$USER", then log in again')


def _made_by(vendor: str) -> bool:
    return any(name.startswith(vendor + ",") for name in compatible_names())


def _ok(detail: str) -> Check:
    return {"status": "ok", "detail": detail, "fix": None}


def _absent(detail: str) -> Check:
    return {"status": "absent", "detail": detail, "fix": None}


def _problem(detail: str, fix: str) -> Check:
    return {"status": "problem", "detail": detail, "fix": fix}
