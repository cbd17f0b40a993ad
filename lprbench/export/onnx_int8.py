"""INT8 as Q/DQ nodes in an ONNX graph, placed as each runtime needs them."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnxruntime.quantization import CalibrationDataReader, QuantType, quantize_static

from lprbench.export.int8 import between_layers
from lprbench.export.onnx_edits import rejoin, split

_LAYERS = ("Conv", "Gemm", "MatMul")


@dataclass(frozen=True)
class Scheme:
    activations: QuantType
    seven_bit_weights: bool
    """On x86 without VNNI, sums of 8-bit products saturate. A file may meet any CPU."""
    links: tuple[str, ...]
    """Operators that stay in INT8 between two layers, which saves converting there and back."""
    options: dict[str, Any]


FOR_ONNXRUNTIME = Scheme(
    QuantType.QUInt8,
    seven_bit_weights=True,
    links=("Relu", "MaxPool", "Add", "Concat"),
    options={"OpTypesToExcludeOutputQuantization": ["Gemm", "MatMul"]},
)
# These two fuse a layer with what follows it, as far as the next layer's input.
FOR_OPENVINO = Scheme(
    QuantType.QUInt8,
    seven_bit_weights=True,
    links=(),
    options={"OpTypesToExcludeOutputQuantization": _LAYERS, "QuantizeBias": False},
)
FOR_TENSORRT = Scheme(
    QuantType.QInt8,
    seven_bit_weights=False,
    links=(),
    options=FOR_OPENVINO.options
    | {"ActivationSymmetric": True, "AddQDQPairToWeight": True, "DedicatedQDQPair": True},
)


class _Batches(CalibrationDataReader):
    def __init__(self, name: str, batches: Sequence[np.ndarray]) -> None:
        self._feeds = ({name: batch} for batch in batches)

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self._feeds, None)


class QdqQuantiser:
    def __init__(
        self,
        graph: onnx.ModelProto,
        scheme: Scheme,
        batches: Sequence[np.ndarray],
        scratch: Path,
        save: Callable[[onnx.ModelProto, Path], None],
    ) -> None:
        self._scheme, self._batches, self._scratch, self._save = scheme, batches, scratch, save
        weights = {tensor.name: tensor.dims for tensor in graph.graph.initializer}
        uses = Counter(name for node in graph.graph.node for name in node.input)
        # A weight with several uses is a decoder's step: one row at a time gains nothing in INT8.
        # Nor does a convolution with one output, which is how YOLO works out its boxes.
        self.layers = [
            node.name
            for node in graph.graph.node
            if node.op_type in _LAYERS
            and node.input[1] in weights
            and (
                weights[node.input[1]][0] > 1
                if node.op_type == "Conv"
                else uses[node.input[1]] == 1
            )
        ]
        # The quantiser takes quadratic time, so it is spared an unrolled decoder's many nodes.
        last = set(self.layers) | relus_after(graph.graph, set(self.layers))
        trunk, self._rest = split(graph, last)
        self._graph, self._domains = trunk.graph, {node.domain for node in graph.graph.node}
        onnx.save(trunk, scratch / "float.onnx")

    def write(self, path: Path, keep_float: Collection[str]) -> None:
        scheme, nodes = self._scheme, self._graph.node
        layers = set(self.layers) - set(keep_float)
        makers = {name: node.name for node in nodes for name in node.output}
        feeds = {node.name: [makers.get(name) for name in node.input] for node in nodes}
        convolutions = {node.name for node in nodes if node.op_type == "Conv"} & layers
        links = {node.name for node in nodes if node.op_type in scheme.links}
        clips = relus_after(self._graph, layers) & links
        quantize_static(
            self._scratch / "float.onnx",
            self._scratch / "quantised.onnx",
            _Batches(self._graph.input[0].name, self._batches),
            op_types_to_quantize=[*_LAYERS, *scheme.links],
            nodes_to_quantize=list(layers | clips | between_layers(feeds, convolutions, links)),
            per_channel=True,
            reduce_range=scheme.seven_bit_weights,
            activation_type=scheme.activations,
            extra_options=dict(scheme.options),
            calibration_cache_path=self._scratch / "ranges.json",
        )
        graph = rejoin(onnx.load(self._scratch / "quantised.onnx"), self._rest)
        # The quantiser declares operator sets that it does not use, and older parsers refuse them.
        for unused in [each for each in graph.opset_import if each.domain not in self._domains]:
            graph.opset_import.remove(unused)
        self._save(graph, path)


def relus_after(graph: onnx.GraphProto, layers: set[str]) -> set[str]:
    """An INT8 convolution does its ReLU for nothing, and then spends no range below zero."""
    results = {n.output[0] for n in graph.node if n.op_type == "Conv" and n.name in layers}
    return {n.name for n in graph.node if n.op_type == "Relu" and n.input[0] in results}
