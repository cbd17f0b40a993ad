"""A platform says what hardware it is, and which runtimes and precisions it has."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from lprbench.bench.suite import Precision, RuntimeName, Threads
from lprbench.config import Config, find_shipped, read_yaml, shipped_files, validate
from lprbench.device.identify import mismatch

Device = Literal["cpu", "cuda"]

_FIXED_DEVICES: dict[str, Device] = {
    "tensorrt": "cuda",
    "torch-cuda-graph": "cuda",
    "tflite": "cpu",
    "openvino": "cpu",
}


class Hardware(Config):
    """Regular expressions, each searched for in one fact about the machine, in any letter case."""

    board: re.Pattern[str] | None = None
    compatible: re.Pattern[str] | None = None
    gpu: re.Pattern[str] | None = None
    cpu: re.Pattern[str] | None = None
    machine: re.Pattern[str] | None = None

    @property
    def rule(self) -> dict[str, str]:
        return self.model_dump(mode="json", exclude_none=True)

    def fault(self, machine: dict[str, Any]) -> str | None:
        return mismatch(self.rule, machine)


class Platform(Config):
    format_version: Literal[1] = 1
    name: str
    hardware: Hardware = Hardware()
    runtimes: Annotated[
        dict[RuntimeName, Annotated[tuple[Precision, ...], Field(min_length=1)]],
        Field(min_length=1),
    ]
    unsupported: dict[RuntimeName, dict[Precision, str]] = {}
    """What users would look for and the hardware cannot do, each with the reason."""
    device: Device = "cpu"
    """Where PyTorch and onnxruntime compute. Each other runtime has one place."""
    threads: Threads | None = None
    python: str | None = None
    """The interpreter that runs exported models. PyTorch entries always use lprbench's own."""

    def device_of(self, runtime: str) -> Device:
        return _FIXED_DEVICES.get(runtime, self.device)

    @property
    def known_faults(self) -> dict[tuple[str, str], str]:
        return {
            (runtime, precision): reason
            for runtime, reasons in self.unsupported.items()
            for precision, reason in reasons.items()
        }

    @property
    def offered(self) -> list[tuple[str, str]]:
        return [(runtime, each) for runtime, many in self.runtimes.items() for each in many]

    def refusal(self, runtime: str, precision: str, try_unsupported: bool = False) -> str | None:
        if reason := self.known_faults.get((runtime, precision)):
            return None if try_unsupported else f"{reason}; --try-unsupported tries it anyway"
        if (runtime, precision) not in self.offered:
            return f"the platform '{self.name}' does not offer {runtime} at {precision}"
        return None


def load_platform(name_or_path: str, local: bool = True) -> Platform:
    path = find_shipped("platforms", name_or_path)
    content = {"name": path.stem} | read_yaml(path)
    # A file of one's own may change a shipped platform, but cannot give its name to other hardware.
    if namesake := shipped_files("platforms").get(str(content["name"]).lower()):
        own = content.get("hardware") or {}
        if isinstance(own, dict):
            content["hardware"] = own | read_yaml(namesake).get("hardware", {})
    platform = validate(content, Platform, str(path))
    if local and platform.python:
        return platform.model_copy(update={"python": local_python(platform.python, path.parent)})
    return platform


def local_python(python: str, start: Path) -> str:
    """Workers start in a scratch folder. Links are kept, since a virtual environment is one."""
    if Path(python).name == python:
        return python
    return str((start / Path(python).expanduser()).absolute())


def recognise(machine: dict[str, Any]) -> Platform:
    """The shipped platform that describes the machine most closely."""
    platforms = map(load_platform, shipped_files("platforms"))
    fitting = [p for p in platforms if p.name != "local" and not p.hardware.fault(machine)]
    return max(fitting, key=lambda p: (bool(p.hardware.compatible), len(str(p.hardware.rule))))
