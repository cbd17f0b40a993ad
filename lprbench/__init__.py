"""Export, measure and fuse licence-plate detectors and OCR models."""

__version__ = "0.1.0"
