"""What ONNX Runtime's adapters share: opening a session, and finding which kernels it runs."""

import json
import os
import re
import tempfile
from typing import Any, Callable, Dict, Iterator, List, Optional, Sequence

import numpy as np
import onnxruntime

from .base import name_arithmetic

Kernel = Dict[str, Any]

_ERRORS_ONLY = 3
_MULTIPLYING_KERNEL = re.compile("Conv|Gemm|MatMul|LSTM|GRU|RNN|Attention")
_INTEGER_KERNEL = re.compile("^Q|Integer|Quantize")
_PRECISIONS = {"float": "fp32", "float16": "fp16", "bfloat16": "bf16", "double": "fp64"}


def open_session(
    path: str,
    threads: int,
    provider: Any,
    profile_prefix: Optional[str] = None,
    switched_on: Sequence[str] = (),
) -> Any:
    """`provider` is a name, or a name and its options."""
    options = onnxruntime.SessionOptions()
    for setting in switched_on:
        options.add_session_config_entry(setting, "1")
    options.intra_op_num_threads = threads
    options.log_severity_level = _ERRORS_ONLY
    if profile_prefix:
        options.enable_profiling, options.profile_file_prefix = True, profile_prefix
    # After an error, both opening and running would go on with another provider.
    session = onnxruntime.InferenceSession(path, options, providers=[provider], enable_fallback=0)
    session.disable_fallback()
    return session


def bind_names(session: Any) -> Callable[[np.ndarray], np.ndarray]:
    """The session as a function from its input to its first output."""
    image, outputs = session.get_inputs()[0].name, [session.get_outputs()[0].name]
    return lambda batch: session.run(outputs, {image: batch})[0]


def multiplying_kernels(open_profiled: Callable[[str], Any], batch: np.ndarray) -> List[Kernel]:
    """Most CPUs run an FP16 graph in FP32, and only the profiler shows which kernels ran."""
    with tempfile.TemporaryDirectory() as folder:
        session = open_profiled(os.path.join(folder, "profile"))
        bind_names(session)(batch)
        with open(session.end_profiling(), encoding="utf-8") as file:
            kernels = [event.get("args", {}) for event in json.load(file)]
    return [each for each in kernels if _MULTIPLYING_KERNEL.search(each.get("op_name", ""))]


def kernel_arithmetic(kernels: Sequence[Kernel]) -> Optional[str]:
    return name_arithmetic(_precisions(kernels))


def _precisions(kernels: Sequence[Kernel]) -> Iterator[str]:
    for kernel in kernels:
        if _INTEGER_KERNEL.search(kernel["op_name"]):
            yield "int8"
        elif kernel.get("input_type_shape"):
            (element_type,) = kernel["input_type_shape"][0]
            yield _PRECISIONS.get(element_type, element_type)
