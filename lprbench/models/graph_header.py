"""What an ONNX or TFLite file declares about itself."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from lprbench.errors import InputError, require_extra


@dataclass(frozen=True)
class GraphInput:
    shape: tuple[int | None, ...]
    """None for a side that the graph leaves free."""
    dtypes: tuple[str, ...]
    """A quantised input takes its own type, or floats that the runtime quantises."""


@dataclass(frozen=True)
class GraphHeader:
    runtime: str
    inputs: list[GraphInput]
    metadata: dict[str, str] = field(default_factory=dict)


def read_header(path: Path) -> GraphHeader:
    reader = {".onnx": _read_onnx, ".tflite": _read_tflite}.get(path.suffix.lower())
    if reader is None:
        raise InputError(f"'file' must end in .onnx or .tflite, unlike {path.name}. Correct it.")
    if not path.is_file():
        raise InputError(f"{path} is not a file. Give 'file' relative to the description.")
    return reader(path)


def _read_onnx(path: Path) -> GraphHeader:
    import onnx
    from google.protobuf.message import DecodeError

    try:
        model = onnx.load(path, format="protobuf", load_external_data=False)
    except DecodeError:
        raise InputError(f"{path.name} is damaged or not an ONNX file. Export it again.") from None
    # A result identifies weights by the file's hash, and only that one file goes to a device.
    if any(map(onnx.external_data_helper.uses_external_data, model.graph.initializer)):
        raise InputError(
            f"{path.name} keeps its weights in another file. "
            "Join them with onnx.save(onnx.load(PATH), NEW_PATH)."
        )
    constants = {tensor.name for tensor in model.graph.initializer}
    inputs = [
        GraphInput(
            tuple(side.dim_value if side.dim_value > 0 else None for side in tensor.shape.dim),
            (onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type).name,),
        )
        for value in model.graph.input
        if value.name not in constants and (tensor := value.type.tensor_type).elem_type
    ]
    metadata = {entry.key: entry.value for entry in model.metadata_props}
    return GraphHeader("onnxruntime", inputs, metadata)


def _read_tflite(path: Path) -> GraphHeader:
    require_extra("ai_edge_litert", "tflite", "A TFLite model")
    from ai_edge_litert.interpreter import Interpreter

    try:
        details = Interpreter(model_path=str(path)).get_input_details()
    except ValueError:
        raise InputError(f"{path.name} is damaged or not a TFLite file. Export it again.") from None
    inputs = [
        GraphInput(
            tuple(int(side) if side > 0 else None for side in each["shape_signature"]),
            (np.dtype(each["dtype"]).name, *(["float32"] if each["quantization"][0] else [])),
        )
        for each in details
    ]
    return GraphHeader("tflite", inputs)
