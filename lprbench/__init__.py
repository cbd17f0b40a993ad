"""Export, measure and fuse licence-plate detectors and OCR models."""

import importlib
import os
from typing import Any

from lprbench import device  # noqa: F401  (turns onnxruntime's telemetry off before it can load)

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

__version__ = "0.2.0"


def __getattr__(name: str) -> Any:
    """`Reader` loads on first use, so that the command line starts without numpy."""
    if name != "Reader":
        raise AttributeError(f"module 'lprbench' has no attribute '{name}'")
    return importlib.import_module("lprbench.reader").Reader
