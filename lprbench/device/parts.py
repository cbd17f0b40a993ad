"""Opens the exported models that a recipe or a job names."""

import os
from typing import Any, Dict

from .pipeline.stage import Stage
from .runtimes import open_runtime


def open_part(part: Dict[str, Any], folder: str, threads: int) -> Stage:
    """The stage's `infer` is the `Runtime`."""
    path = os.path.join(folder, part["file"])
    runtime = open_runtime(part["runtime"], path, threads, part["precision"], part["device"])
    return Stage(part["contract"], runtime)
