"""What artefacts are made from: one of our networks, or a user's ONNX or TFLite file.

Heavy libraries load only when an artefact is really made, so a cached run starts quickly.
"""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

import numpy as np

from lprbench.device.runtimes import open_runtime
from lprbench.export import tflite_format
from lprbench.export.parity import Infer
from lprbench.models.model import Model

if TYPE_CHECKING:
    import onnx
    from torch import nn

Form = tuple[str, str]
"""A format and a precision."""

_FROM_FP32_ONNX = [("onnx", "fp32"), ("onnx", "fp16")]


class Source(Protocol):
    own_form: Form | None
    """The form that needs no conversion, and so no parity check."""
    forms: list[Form]

    def serialise(self, precision: str) -> bytes: ...

    def reference(self) -> Infer: ...


def source_of(model: Model) -> Source:
    if model.graph_file is None:
        return _NetworkSource(model)
    is_tflite = model.graph_file.suffix.lower() == ".tflite"
    return _TfliteSource(model.graph_file) if is_tflite else _OnnxSource(model.graph_file)


class _NetworkSource:
    def __init__(self, model: Model) -> None:
        self._model = model
        self.own_form: Form | None = None
        self.forms = _FROM_FP32_ONNX

    def serialise(self, precision: str) -> bytes:
        from lprbench.export.onnx_format import to_fp16

        return (self._graph if precision == "fp32" else to_fp16(self._graph)).SerializeToString()

    def reference(self) -> Infer:
        from lprbench.export.eager import EagerRuntime

        return EagerRuntime(self._network)

    @cached_property
    def _network(self) -> "nn.Module":
        assert self._model.build
        return self._model.build()

    @cached_property
    def _graph(self) -> "onnx.ModelProto":
        from lprbench.export.onnx_format import trace

        return trace(self._network, np.zeros(self._model.contract.input.shape, np.float32))


class _OnnxSource:
    def __init__(self, path: Path) -> None:
        import onnx

        from lprbench.export.onnx_format import stored_precision

        self._path = path
        self._graph = onnx.load(path)
        own_form = ("onnx", stored_precision(self._graph))
        self.own_form: Form | None = own_form
        self.forms = _FROM_FP32_ONNX if own_form == ("onnx", "fp32") else [own_form]

    def serialise(self, precision: str) -> bytes:
        from lprbench.export.onnx_format import to_fp16

        as_it_is = ("onnx", precision) == self.own_form
        return (self._graph if as_it_is else to_fp16(self._graph)).SerializeToString()

    def reference(self) -> Infer:
        return open_runtime("onnxruntime", str(self._path), threads=1)


class _TfliteSource:
    def __init__(self, path: Path) -> None:
        self._path = path
        self.forms = [("tflite", tflite_format.stored_precision(path))]
        self.own_form: Form | None = self.forms[0]

    def serialise(self, precision: str) -> bytes:
        return self._path.read_bytes()

    def reference(self) -> Infer:
        return open_runtime("tflite", str(self._path), threads=1)
