"""What a Raspberry Pi's firmware says. Each question starts a process, so ask seldom."""

import re
import subprocess
from typing import Optional

_TIMEOUT_S = 2


def throttled_bits() -> Optional[int]:
    match = re.search(r"throttled=0x([0-9a-fA-F]+)", _ask("get_throttled"))
    return int(match.group(1), 16) if match else None


def pmic_watts() -> Optional[float]:
    answer = _ask("pmic_read_adc")
    amperes = dict(re.findall(r"(\w+)_A current\(\d+\)=(\d+\.\d+)A", answer))
    volts = dict(re.findall(r"(\w+)_V volt\(\d+\)=(\d+\.\d+)V", answer))
    # A sum over some of the rails would pass for the whole.
    if "VDD_CORE" not in amperes or not set(amperes) <= set(volts):
        return None
    return sum(float(amperes[rail]) * float(volts[rail]) for rail in amperes)


def _ask(question: str) -> str:
    try:
        answer = subprocess.check_output(
            ["vcgencmd", question],
            stdin=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=_TIMEOUT_S,
        )
    except (OSError, subprocess.SubprocessError):
        return ""
    return answer.decode(errors="replace")
