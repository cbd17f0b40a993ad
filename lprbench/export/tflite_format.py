"""TFLite files of built-in operators, which any LiteRT or tflite-runtime can load."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from ai_edge_quantizer import calibrator, qtyping, quantizer, recipe_manager
from ai_edge_quantizer.utils.qsv_utils import min_max_update
from ai_edge_quantizer.utils.tfl_flatbuffer_utils import get_op_scope

from lprbench.device.runtimes import open_runtime
from lprbench.export.errors import ExportError, require_weights_kept
from lprbench.export.formats import Infer
from lprbench.export.int8 import between_layers
from lprbench.export.sources import Source
from lprbench.export.tflite_files import TfliteFile
from lprbench.models.counting.tflite_graph import operator_names

_CONVOLUTIONS = ("CONV_2D", "DEPTHWISE_CONV_2D")
_LINKS = ("MAX_POOL_2D", "ADD", "CONCATENATION", "PAD", "TRANSPOSE")
_ANY_OPERATOR = qtyping.TFLOperationName.ALL_SUPPORTED


def write(source: Source, precision: str, path: Path) -> None:
    content = _convert(source)
    path.write_bytes(_with_fp16_weights(content) if precision == "fp16" else content)


def load(path: Path) -> Infer:
    return open_runtime("tflite", str(path), threads=1)


@lru_cache(maxsize=1)
def _convert(source: Source) -> bytes:
    import litert_torch
    import torch

    example = torch.zeros(source.model.contract.input.shape)
    with torch.no_grad():
        content = bytes(litert_torch.convert(source.network, (example,)).model_content())
    file = TfliteFile(content)
    if foreign := [
        name for name in operator_names(file.model) if re.match("CUSTOM|STABLEHLO", name)
    ]:
        raise ExportError(f"the converter used operators that are not built in: {foreign}")
    params = sum(parameter.numel() for parameter in source.network.parameters())
    require_weights_kept(file.weights().total(), params)
    return content


def _with_fp16_weights(content: bytes) -> bytes:
    halving = quantizer.Quantizer(bytearray(content))
    weights = qtyping.TensorQuantizationConfig(16, dtype=qtyping.TensorDataType.FLOAT)
    config = qtyping.OpQuantizationConfig(weight_tensor_config=weights, explicit_dequantize=True)
    halving.update_quantization_recipe(
        ".*", _ANY_OPERATOR, config, quantizer.AlgorithmName.FLOAT_CASTING
    )
    return bytes(halving.quantize(enable_progress_report=False).quantized_model)


class _Quantiser:
    """Operators go by the quantiser's names for them, which are those of their outputs."""

    def __init__(self, content: bytes, batches: Sequence[np.ndarray]) -> None:
        self._content, file = content, TfliteFile(content)
        graph, kinds = file.model.subgraphs[0], operator_names(file.model)
        operators = {get_op_scope(each, graph.tensors): each for each in graph.operators}
        self._kinds = {name: kinds[each.opcodeIndex] for name, each in operators.items()}
        makers = {index: name for name, each in operators.items() for index in each.outputs}
        # The second input of these two is a setting and not data.
        inputs = {
            name: each.inputs[: 1 if self._kinds[name] in ("PAD", "TRANSPOSE") else None]
            for name, each in operators.items()
        }
        self._feeds = {name: list(map(makers.get, indices)) for name, indices in inputs.items()}
        uses = Counter(index for each in graph.operators for index in each.inputs)
        # A weight with several uses is a recurrent step: one row at a time gains nothing in INT8.
        # Nor does a layer with one output, which is how YOLO works out its boxes.
        self.layers = [
            name
            for name, each in operators.items()
            if self._kinds[name] in (*_CONVOLUTIONS, "FULLY_CONNECTED")
            and file.is_constant(graph.tensors[each.inputs[1]])
            and uses[each.inputs[1]] == 1
            and graph.tensors[each.outputs[0]].shape[-1] > 1
        ]
        (signature,) = file.model.signatureDefs
        feeds = [{signature.inputs[0].name.decode(): batch} for batch in batches]
        recipe = recipe_manager.RecipeManager()
        recipe.load_quantization_recipe(self._recipe(()).get_quantization_recipe())
        # By default it takes a moving average of the ranges, which clips half of all plates.
        observer = calibrator.Calibrator(content, num_threads=1, qsv_update_func=min_max_update)
        observer.calibrate({signature.signatureKey.decode(): feeds}, recipe)
        self._ranges = observer.get_model_qsvs()

    def write(self, path: Path, keep_float: Collection[str]) -> None:
        ranges = {name: dict(limits) for name, limits in self._ranges.items()}
        result = self._recipe(keep_float).quantize(ranges, enable_progress_report=False)
        path.write_bytes(result.quantized_model)

    def _recipe(self, keep_float: Collection[str]) -> quantizer.Quantizer:
        layers = set(self.layers) - set(keep_float)
        convolutions = {name for name in layers if self._kinds[name] in _CONVOLUTIONS}
        links = {name for name, kind in self._kinds.items() if kind in _LINKS}
        chosen = layers | between_layers(self._feeds, convolutions, links)
        recipe = quantizer.Quantizer(bytearray(self._content))
        pattern = f"^({'|'.join(map(re.escape, sorted(chosen)))})$"
        recipe.add_static_config(pattern, _ANY_OPERATOR, activation_num_bits=8, weight_num_bits=8)
        return recipe


def calibrate(
    source: Source, precision: str, batches: Sequence[np.ndarray], scratch: Path
) -> _Quantiser:
    return _Quantiser(_convert(source), batches)
