"""Export, measure and fuse licence-plate detectors and OCR models."""

import os

from lprbench import device  # noqa: F401  (turns onnxruntime's telemetry off before it can load)

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

__version__ = "0.1.0"
