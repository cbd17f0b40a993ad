"""The names of the board, its processor, its vendor's release and its power mode."""

import platform
import re
from typing import Dict, List, Optional

from .system_files import read_match, read_number, read_text

# On Arm, Linux gives a part number, and at best a name that fits every core.
_ARM_CORES = {
    "0xd03": "Cortex-A53",
    "0xd05": "Cortex-A55",
    "0xd07": "Cortex-A57",
    "0xd08": "Cortex-A72",
    "0xd0b": "Cortex-A76",
    "0xd0c": "Neoverse N1",
    "0xd40": "Neoverse V1",
    "0xd41": "Cortex-A78",
    "0xd42": "Cortex-A78AE",
    "0xd49": "Neoverse N2",
    "0xd4f": "Neoverse V2",
}


def board_name() -> Optional[str]:
    return read_text("/proc/device-tree/model")


def compatible_names() -> List[str]:
    names = read_text("/proc/device-tree/compatible")
    return names.split("\0") if names else []


def cpu_name() -> Optional[str]:
    cpuinfo = read_text("/proc/cpuinfo") or ""

    def distinct(field: str) -> List[str]:
        return sorted(set(re.findall(r"^{}\s*: *(.+)$".format(field), cpuinfo, re.MULTILINE)))

    makers, parts = distinct("CPU implementer"), distinct("CPU part")
    if makers == ["0x41"] and parts:
        return "Arm " + " + ".join(_ARM_CORES.get(part, "part " + part) for part in parts)
    if makers and parts:
        return "Arm implementer {}, part {}".format(" + ".join(makers), " + ".join(parts))
    return " + ".join(distinct("model name")) or platform.processor() or None


def vendor_release() -> Optional[str]:
    major = read_match("/etc/nv_tegra_release", r"^# R(\d+) ")
    revision = read_match("/etc/nv_tegra_release", r"REVISION: ([\d.]+)")
    return "L4T {}.{}".format(major, revision) if major and revision else None


def power_modes() -> Dict[int, str]:
    """A Jetson's modes, by the number that `nvpmodel -m` takes."""
    listing = read_text("/etc/nvpmodel.conf") or ""
    modes = re.findall(r"^< *POWER_MODEL ID=(\d{1,4}) NAME=([^\s>]+)", listing, re.MULTILINE)
    return {int(number): name for number, name in modes}


def power_mode() -> Optional[str]:
    number = read_number("/var/lib/nvpmodel/status", r"pmode:(\d{1,4})")
    return None if number is None else power_modes().get(number)
