"""Users' own TFLite files."""

import math
from collections import Counter
from pathlib import Path

from lprbench.errors import require_extra


def stored_precision(path: Path) -> str:
    """The type that most of the file's weights have."""
    require_extra("ai_edge_litert", "tflite", f"Running {path}")
    from ai_edge_litert.schema_py_generated import ModelT, TensorType

    names = {
        TensorType.FLOAT32: "fp32",
        TensorType.FLOAT16: "fp16",
        TensorType.INT8: "int8",
        TensorType.UINT8: "int8",
    }
    model = ModelT.InitFromPackedBuf(path.read_bytes())
    elements = Counter({"fp32": 0})
    for subgraph in model.subgraphs:
        for tensor in subgraph.tensors:
            buffer = model.buffers[tensor.buffer]
            is_weight = buffer.data is not None or buffer.size
            if is_weight and tensor.type in names and tensor.shape is not None:
                elements[names[tensor.type]] += math.prod(tensor.shape.tolist())
    return elements.most_common(1)[0][0]
