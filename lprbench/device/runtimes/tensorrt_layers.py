"""The arithmetic of an engine, from the report of TensorRT's inspector."""

import json
import re
from typing import Any, Dict, Optional

from .base import name_arithmetic

# Sought in a layer's type and in its kernel's name. "correlation" is a convolution too.
_MULTIPLYING = re.compile("conv(?!er)|correlation|gemm|matrixmultiply|fullyconnected|mha", re.I)
# TensorRT 8 compiles LSTMs and attention into such blocks, and shows nothing of their inside.
_OPAQUE = "Myelin"
_PRECISIONS = {
    "float": "fp32",
    "fp32": "fp32",
    "half": "fp16",
    "fp16": "fp16",
    "int8": "int8",
}


def engine_arithmetic(report: str) -> Optional[str]:
    """None unless the report gives the precision of every layer that may multiply."""
    try:
        # Names of fused layers are joined with control characters.
        layers = json.loads(report, strict=False)["Layers"]
    except (ValueError, KeyError):
        return None
    precisions = []
    for layer in layers:
        if not isinstance(layer, dict) or layer.get("LayerType") == _OPAQUE:
            return None
        if _MULTIPLYING.search(layer.get("LayerType", "") + " " + layer.get("TacticName", "")):
            precision = _precision(layer)
            if precision is None:
                return None
            precisions.append(precision)
    return name_arithmetic(precisions)


def _precision(layer: Dict[str, Any]) -> Optional[str]:
    # TF32 is no type of tensor, so it shows only in the kernel's name.
    if "tf32" in layer.get("TacticName", ""):
        return "tf32"
    operand = (layer.get("Inputs") or [{}])[0]
    # "Half" from TensorRT 10 on, and before it "Channel major FP16 format where ...".
    words = operand.get("Datatype", operand.get("Format/Datatype", "")).lower().split()
    return next((_PRECISIONS[word] for word in words if word in _PRECISIONS), None)
