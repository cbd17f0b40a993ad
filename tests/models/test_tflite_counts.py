"""TFLite files built by hand, with a free width, and run by LiteRT."""

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

from lprbench.models.contract import InputSpec
from lprbench.models.counting.record import Complexity
from lprbench.models.counting.tflite_graph import count_tflite

SPEC = InputSpec(height=4, width=6, layout="nhwc")
STRIDES = {"strideH": 1, "strideW": 1}


class Graph:
    def __init__(self):
        image = schema.TensorT(shape=[1, 4, 2, 3], shapeSignature=[1, 4, -1, 3], name="image")
        self.body = schema.SubGraphT(tensors=[image], inputs=[0], operators=[])
        self.model = schema.ModelT(
            version=3, operatorCodes=[], subgraphs=[self.body], buffers=[schema.BufferT()]
        )

    def tensor(self, **fields):
        self.body.tensors.append(schema.TensorT(name=f"t{len(self.body.tensors)}", **fields))
        return len(self.body.tensors) - 1

    def constant(self, array):
        self.model.buffers.append(schema.BufferT(data=array.ravel().view(np.uint8)))
        kind = getattr(schema.TensorType, array.dtype.name.upper())
        return self.tensor(shape=list(array.shape), type=kind, buffer=len(self.model.buffers) - 1)

    def weights(self, *shape):
        return self.constant(np.ones(shape, np.float32))

    def apply(self, name, inputs, options=None, **settings):
        code, output = getattr(schema.BuiltinOperator, name), self.tensor(shape=[1])
        operator = schema.OperatorT(
            opcodeIndex=len(self.model.operatorCodes), inputs=inputs, outputs=[output]
        )
        if options:
            operator.builtinOptionsType = getattr(schema.BuiltinOptions, options)
            operator.builtinOptions = getattr(schema, f"{options}T")(**settings)
        self.model.operatorCodes.append(
            schema.OperatorCodeT(deprecatedBuiltinCode=min(code, 127), builtinCode=code)
        )
        self.body.operators.append(operator)
        self.body.outputs = [output]
        return output

    def count(self, folder):
        builder = flatbuffers.Builder()
        builder.Finish(self.model.Pack(builder), b"TFL3")
        (folder / "own.tflite").write_bytes(builder.Output())
        return count_tflite(folder / "own.tflite", SPEC)


def test_each_kind_of_product_is_counted_at_the_described_size(tmp_path):
    graph = Graph()
    apply, weights = graph.apply, graph.weights
    x = apply("CONV_2D", [0, weights(5, 3, 3, 3), weights(5)], "Conv2DOptions", **STRIDES)
    inputs = [x, weights(1, 3, 3, 5), weights(5)]
    x = apply("DEPTHWISE_CONV_2D", inputs, "DepthwiseConv2DOptions", depthMultiplier=1, **STRIDES)
    inputs = [graph.constant(np.int32([1, 8, 12, 7])), weights(7, 2, 2, 5), x]
    x = apply("TRANSPOSE_CONV", inputs, "TransposeConvOptions", strideH=2, strideW=2)
    x = apply("BATCH_MATMUL", [x, weights(12, 2)], "BatchMatMulOptions", adjX=True)
    apply("FULLY_CONNECTED", [x, weights(9, 2), -1], "FullyConnectedOptions")

    products = 24 * 135 + 24 * 45 + 24 * 140 + 8 * 7 * 24 + 8 * 7 * 18
    params = 135 + 5 + 45 + 5 + 140 + 24 + 18
    assert graph.count(tmp_path) == Complexity(params=params, flops=2 * products)


def test_a_graph_with_hidden_products_has_no_flops(tmp_path):
    graph = Graph()
    volume = graph.apply("RESHAPE", [0, graph.constant(np.int32([1, 1, 4, 6, 3]))])
    inputs = [volume, graph.weights(1, 1, 1, 3, 2)]
    graph.apply("CONV_3D", inputs, "Conv3DOptions", strideD=1, **STRIDES)

    assert graph.count(tmp_path) == Complexity(params=6, uncounted_operators=("CONV_3D",))
