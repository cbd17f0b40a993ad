"""Counting parameters and FLOPs, in a PyTorch network or in an ONNX or TFLite file."""
