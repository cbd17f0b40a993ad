"""A platform says where entries are measured, and with which runtimes and precisions."""

from pathlib import Path
from typing import Annotated, Literal

import psutil
from pydantic import Field

from lprbench.bench.suite import Precision, RuntimeName, Threads
from lprbench.config import Config, find_shipped, read_yaml, validate
from lprbench.device.measure.system import usable_cores

# At batch 1, more threads than this mostly wait for each other.
_MAX_DEFAULT_THREADS = 4
_FIXED_DEVICES = {
    "tensorrt": "cuda",
    "torch-cuda-graph": "cuda",
    "tflite": "cpu",
    "openvino": "cpu",
}


class Platform(Config):
    format_version: Literal[1] = 1
    name: str
    runtimes: Annotated[
        dict[RuntimeName, Annotated[tuple[Precision, ...], Field(min_length=1)]],
        Field(min_length=1),
    ]
    device: Literal["cpu", "cuda"] = "cpu"
    """Where PyTorch and onnxruntime compute. Each other runtime has one place."""
    threads: Threads | None = None
    python: str | None = None
    """The interpreter that runs exported models. PyTorch entries always use lprbench's own."""

    def device_of(self, runtime: str) -> str:
        return _FIXED_DEVICES.get(runtime, self.device)

    def default_threads(self) -> int:
        physical = psutil.cpu_count(logical=False) or usable_cores()
        return self.threads or min(physical, usable_cores(), _MAX_DEFAULT_THREADS)


def load_platform(name_or_path: str) -> Platform:
    path = find_shipped("platforms", name_or_path)
    platform = validate({"name": path.stem} | read_yaml(path), Platform, str(path))
    if platform.python and Path(platform.python).name != platform.python:
        # Workers start in a scratch folder. Links are kept, since a virtual environment is one.
        python = (path.parent / Path(platform.python).expanduser()).absolute()
        return platform.model_copy(update={"python": str(python)})
    return platform
