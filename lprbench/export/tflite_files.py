"""What a TFLite file holds."""

import math
from collections import Counter
from typing import Any

from ai_edge_litert.schema_py_generated import ModelT, TensorType

_PRECISIONS = {
    TensorType.FLOAT32: "fp32",
    TensorType.FLOAT16: "fp16",
    TensorType.INT8: "int8",
    TensorType.UINT8: "int8",
}


class TfliteFile:
    def __init__(self, content: bytes) -> None:
        self.model = ModelT.InitFromPackedBuf(content)

    def is_constant(self, tensor: Any) -> bool:
        buffer = self.model.buffers[tensor.buffer]
        return buffer.data is not None or bool(buffer.size)

    def weights(self) -> Counter[str]:
        """How many there are of each precision."""
        elements = Counter({"fp32": 0})
        for subgraph in self.model.subgraphs:
            for tensor in subgraph.tensors:
                if self.is_constant(tensor) and tensor.type in _PRECISIONS:
                    shape = [] if tensor.shape is None else tensor.shape.tolist()
                    elements[_PRECISIONS[tensor.type]] += math.prod(shape)
        return elements

    def precision(self) -> str:
        return self.weights().most_common(1)[0][0]
