"""Builds TensorRT engines and keeps them. Versions 8.2 to 11 differ, so features are probed."""

import os
import sys
from functools import lru_cache
from typing import Any, List, Optional, Sequence, Tuple

from .base import TRY_UNSUPPORTED, Unsupported
from .cuda import Gpu
from .engine_cache import CacheSlot, cache_key

# Raise it when engines are built differently, so that those of the old recipe are not used.
_RECIPE = 1
# TensorRT 8.2 starts with none, and a Jetson Nano shares 2 or 4 GB with its CPU.
_WORKSPACE_BYTES = 512 << 20
_INSTALL = (
    "Install lprbench's gpu extra, or on a Jetson JetPack's python3-libnvinfer, "
    "which a virtual environment sees only with --system-site-packages"
)
_ERRORS_SHOWN = 3
_logged_errors: List[str] = []


def import_tensorrt() -> Any:
    try:
        import tensorrt
    except ImportError as error:
        raise Unsupported("TensorRT cannot be imported ({}). {}".format(error, _INSTALL)) from None
    if not hasattr(tensorrt, "LayerInformationFormat"):
        raise Unsupported(
            "TensorRT {} is too old. Install 8.2 or newer, which JetPack has from 4.6.1".format(
                tensorrt.__version__
            )
        )
    return tensorrt


@lru_cache(maxsize=None)
def _logger(trt: Any) -> Any:
    """TensorRT allows one logger a process, and tells only it why a call returned nothing."""

    class Logger(trt.ILogger):
        def log(self, severity: Any, message: str) -> None:
            if int(severity) <= int(trt.ILogger.Severity.WARNING):
                sys.stderr.write("TensorRT: {}\n".format(message))
            if int(severity) <= int(trt.ILogger.Severity.ERROR):
                _logged_errors.append(message.strip())

    return Logger()


def explain(failure: str) -> str:
    """The failure, with the errors that TensorRT has logged since the last one."""
    reason = "; ".join(_logged_errors[:_ERRORS_SHOWN]) or "it gave no reason"
    _logged_errors.clear()
    return "TensorRT {}: {}".format(failure, reason)


def require_static_fp32(trt: Any, role: str, shape: Sequence[int], dtype: Any) -> None:
    if dtype != trt.DataType.FLOAT or any(side < 0 for side in shape):
        raise Unsupported(
            "TensorRT needs a float32 {} of a fixed shape, and the graph's is {} {}. "
            "Export it again that way".format(role, dtype.name, tuple(shape))
        )


class Engine:
    """The engine of a graph for this GPU, read from `engines/` beside it or built now."""

    def __init__(self, trt: Any, path: str, precision: str, gpu: Gpu) -> None:
        folder, name = os.path.split(os.path.abspath(path))
        key = cache_key(path, [precision, gpu, trt.__version__, _RECIPE])
        stem = os.path.join(folder, "engines", "{}.{}".format(name, key))
        plans, timings = CacheSlot(stem, ".engine"), CacheSlot(stem, ".timing")
        # It has to outlive its engines.
        self._runtime = trt.Runtime(_logger(trt))
        if not self._load(plans.read()):
            plan, timing = build_engine(trt, path, precision, timings.read())
            # Written first: a board that has no memory left to load it need not build it again.
            plans.write(plan)
            timings.write(timing)
            if not self._load(plan):
                raise RuntimeError(explain("cannot load the engine that it built"))

    def _load(self, plan: bytes) -> bool:
        self.size_bytes = len(plan)
        self.loaded: Any = self._runtime.deserialize_cuda_engine(plan) if plan else None
        return self.loaded is not None


def build_engine(trt: Any, path: str, precision: str, timing: bytes = b"") -> Tuple[bytes, bytes]:
    """The serialised engine, with one input and one output, and the updated timing cache."""
    _logged_errors.clear()
    builder = trt.Builder(_logger(trt))
    config = _configure(trt, builder, precision)
    explicit_batch = getattr(trt.NetworkDefinitionCreationFlag, "EXPLICIT_BATCH", None)
    network = builder.create_network(0 if explicit_batch is None else 1 << int(explicit_batch))
    # The parser owns the weights, and the cache is only borrowed: both must live through the build.
    parser = trt.OnnxParser(network, _logger(trt))
    _parse(trt, parser, network, path)
    cache = _attach_timing_cache(config, timing) or _attach_timing_cache(config, b"")
    plan = builder.build_serialized_network(network, config)
    if plan is None:
        raise RuntimeError(explain("cannot build the engine"))
    return bytes(plan), bytes(cache.serialize()) if cache else b""


def _configure(trt: Any, builder: Any, precision: str) -> Any:
    config = builder.create_builder_config()
    config.clear_flag(trt.BuilderFlag.TF32)
    # Without it the inspector gives the layers' names alone.
    config.profiling_verbosity = trt.ProfilingVerbosity.DETAILED
    if not hasattr(config, "set_memory_pool_limit"):
        config.max_workspace_size = _WORKSPACE_BYTES
    # TensorRT 11 takes the types from the graph. So could 10, but then it has no FP16 LSTM
    # before 10.14, so the flags are used wherever they exist.
    for part in precision.split("+"):
        fast = getattr(builder, "platform_has_fast_" + part, True)
        if not fast and not os.environ.get(TRY_UNSUPPORTED):
            raise Unsupported(
                "this GPU has no fast {} arithmetic. Choose another precision".format(part.upper())
            )
        if part != "fp32" and hasattr(trt.BuilderFlag, part.upper()):
            config.set_flag(getattr(trt.BuilderFlag, part.upper()))
    return config


def _parse(trt: Any, parser: Any, network: Any, path: str) -> None:
    if not parser.parse_from_file(path):
        _logged_errors[:] = [str(parser.get_error(index)) for index in range(parser.num_errors)]
        raise RuntimeError(explain("cannot parse the graph"))
    if network.num_inputs != 1:
        raise Unsupported("the graph has {} inputs, and needs one".format(network.num_inputs))
    image = network.get_input(0)
    require_static_fp32(trt, "input", image.shape, image.dtype)
    # An engine may list its outputs in another order than the graph, so only the first is kept.
    while network.num_outputs > 1:
        network.unmark_output(network.get_output(1))


def _attach_timing_cache(config: Any, content: bytes) -> Optional[Any]:
    cache = config.create_timing_cache(content)
    return cache if cache is not None and config.set_timing_cache(cache, False) else None
