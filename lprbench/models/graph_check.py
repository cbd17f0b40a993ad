"""Checks a description against its graph, since a wrong one would only show as poor accuracy."""

from pathlib import Path

import numpy as np

from lprbench.device.pipeline.preprocess import Preprocessor
from lprbench.device.runtimes import open_runtime
from lprbench.errors import InputError
from lprbench.models.box_classes import box_classes
from lprbench.models.contract import Contract, DecoderSpec, InputSpec
from lprbench.models.graph_header import GraphHeader

# Wide enough for probabilities that were quantised to 8 bits.
_TOLERANCE = 0.01


def check_graph(path: Path, header: GraphHeader, contract: Contract) -> None:
    _check_input(header, contract.input)
    output = _trial_output(path, header, contract.input)
    if contract.decoder.kind.endswith("-boxes"):
        scores = _box_scores(output, contract.decoder)
    else:
        scores = _step_scores(output, contract.decoder)
    in_range = scores.min() >= -_TOLERANCE and scores.max() <= 1 + _TOLERANCE
    if contract.decoder.output == "probabilities" and not in_range:
        raise InputError(
            f"the graph's scores run from {scores.min():.3g} to {scores.max():.3g}, so they are "
            "not probabilities. Add 'output: logits' to the decoder."
        )
    if contract.decoder.output == "logits" and in_range and scores.max() > _TOLERANCE:
        raise InputError("the graph's scores are already probabilities. Remove 'output: logits'.")


def _check_input(header: GraphHeader, spec: InputSpec) -> None:
    if len(header.inputs) != 1:
        raise InputError(
            f"the graph has {len(header.inputs)} inputs. Export it with the image as its only one."
        )
    (declared,) = header.inputs
    sides = zip(declared.shape, spec.shape, strict=False)
    if len(declared.shape) not in (0, 4) or any(own not in (None, given) for own, given in sides):
        shape = " x ".join(str(side or "any") for side in declared.shape)
        raise InputError(
            f"the graph takes {shape}, but 'input' describes {' x '.join(map(str, spec.shape))}. "
            "Correct its height, width, color or layout; the batch must be 1."
        )
    if spec.dtype not in declared.dtypes:
        raise InputError(
            f"the graph takes {declared.dtypes[0]}, but 'input' describes {spec.dtype}. "
            "Set its dtype to float32 or uint8, and export the graph to take that."
        )


def _trial_output(path: Path, header: GraphHeader, spec: InputSpec) -> np.ndarray:
    """Graphs often leave their output's shape undeclared, so this runs one picture."""
    picture = np.random.default_rng(0).integers(0, 256, (spec.height, spec.width, 3), np.uint8)
    batch, _ = Preprocessor(spec.model_dump(mode="json"))(picture)
    try:
        output = np.asarray(open_runtime(header.runtime, str(path), threads=1)(batch))
    except Exception as error:  # ONNX Runtime's errors share no narrower class
        raise InputError(
            f"{header.runtime} cannot run {path.name} ({error}). "
            "Check the input size, or export the graph again."
        ) from None
    if output.dtype.kind != "f" or output.ndim < 2 or not output.size:
        raise InputError(
            f"the graph's first output is {output.dtype} of shape {list(output.shape)}. "
            "Export it with its scores as the first output."
        )
    return output


def _step_scores(output: np.ndarray, decoder: DecoderSpec) -> np.ndarray:
    special = decoder.special_tokens if decoder.kind == "tokens" else 1
    classes = len(decoder.alphabet) + special
    flat = output.ndim == 2 and len(output) == 1 and output.size % classes == 0
    if output.shape[-1] != classes and not flat:
        raise InputError(
            f"the graph gives {list(output.shape)}, but {len(decoder.alphabet)} characters and "
            f"{special} special class(es) need [1, steps, {classes}]. Correct the alphabet."
        )
    if decoder.kind == "tokens" and decoder.end_token >= classes:
        raise InputError(f"end_token is {decoder.end_token}, of {classes} classes. Correct it.")
    return output


def _box_scores(output: np.ndarray, decoder: DecoderSpec) -> np.ndarray:
    classes = box_classes(decoder)
    if output.ndim != 3 or output.shape[:2] != (1, 4 + classes):
        raise InputError(
            f"the graph gives {list(output.shape)}, but a box and {classes} class(es) need "
            f"[1, {4 + classes}, candidates]. Export it in that layout without NMS, and list "
            "every class in the alphabet (for a detector, each must be a kind of plate)."
        )
    if np.abs(output[0, :2] * np.array(decoder.box_scale)[:, None]).max() < 2:
        raise InputError(
            "the graph gives boxes as fractions of the input. "
            "Add 'box_scale: [WIDTH, HEIGHT]' with the input's size to the decoder."
        )
    return output[0, 4:]
