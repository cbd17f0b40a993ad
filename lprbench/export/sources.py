"""What artefacts are made from: one of our networks, or a user's ONNX or TFLite file.

Heavy libraries load only when an artefact is really made, so a cached run starts quickly.
"""

import shutil
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from lprbench.device.runtimes import open_runtime
from lprbench.errors import require_extra
from lprbench.export.formats import FORMATS, Form, Infer
from lprbench.models.model import Model

if TYPE_CHECKING:
    import onnx
    from torch import nn


class Source:
    def __init__(self, model: Model) -> None:
        self.model = model

    @cached_property
    def own_form(self) -> Form | None:
        """The form of a user's file, which needs no conversion and so no parity check."""
        path = self.model.graph_file
        if path is None:
            return None
        if path.suffix.lower() == ".tflite":
            require_extra("ai_edge_litert", "tflite", f"Running {path}")
            from lprbench.export.tflite_files import TfliteFile

            return "tflite", TfliteFile(path.read_bytes()).precision()
        import onnx

        from lprbench.export.onnx_graphs import stored_precision

        return "onnx", stored_precision(onnx.load(path))

    @property
    def forms(self) -> list[Form]:
        if self.own_form not in (None, ("onnx", "fp32")):
            return [self.own_form]
        # The TFLite converter starts from PyTorch.
        formats = [f for f in FORMATS.values() if not (self.own_form and f.name == "tflite")]
        return [(each.name, precision) for each in formats for precision in each.precisions]

    def copy(self, path: Path) -> None:
        original = self.model.graph_file
        assert original and self.own_form
        if self.own_form[0] == "tflite":
            shutil.copyfile(original, path)
        else:
            import onnx

            # Weights that lie in other files are taken in.
            onnx.save(onnx.load(original), path)

    @cached_property
    def reference(self) -> Infer:
        if self.own_form:
            runtime = FORMATS[self.own_form[0]].runtime
            return open_runtime(runtime, str(self.model.graph_file), threads=1)
        from lprbench.export.eager import EagerRuntime

        return EagerRuntime(self.network)

    @cached_property
    def network(self) -> "nn.Module":
        assert self.model.build
        return self.model.build()

    @cached_property
    def graph(self) -> "onnx.ModelProto":
        """In FP32, with static shapes and a name of its own for each node."""
        import onnx

        from lprbench.export.onnx_edits import name_nodes
        from lprbench.export.onnx_graphs import trace, with_static_input

        shape = self.model.contract.input.shape
        if self.model.graph_file:
            return name_nodes(with_static_input(onnx.load(self.model.graph_file), shape))
        return name_nodes(trace(self.network, np.zeros(shape, np.float32)))
