"""Each GPU runtime against the CPU, where there is a GPU."""

import numpy as np
import pytest

from lprbench.device.runtimes.base import Unsupported
from lprbench.device.runtimes.cuda import Cudart, Stream, gpu_name
from lprbench.device.runtimes.onnx_cpu import OnnxCpuRuntime
from lprbench.device.runtimes.onnx_cuda import OnnxCudaRuntime
from lprbench.device.runtimes.tensorrt_runtime import TensorRtRuntime
from lprbench.export.eager import EagerRuntime
from lprbench.models.catalogue import resolve_model
from tests.gpu.graphs import NODES, image, write_onnx

pytestmark = pytest.mark.skipif(gpu_name() is None, reason="CUDA finds no NVIDIA GPU")
# TF32 would miss the first by a factor of ten.
TOLERANCES = {"fp32": 2e-5, "fp16": 1e-2, "int8": 5e-2}


def open_or_skip(adapter, *arguments):
    try:
        return adapter(*arguments)
    except Unsupported as refusal:
        pytest.skip(str(refusal))


def test_a_captured_copy_moves_each_new_content():
    stream = Stream(open_or_skip(Cudart))
    there, back = stream.allocate((2, 3)), stream.allocate((2, 3))
    replay = stream.capture(
        lambda: (stream.upload(there), stream.download(back._replace(device=there.device)))
    )
    for value in (1, 2):
        there.array[...] = value
        replay()
        stream.synchronise()
        assert (back.array == value).all()


@pytest.mark.parametrize(
    ("adapter", "precision"),
    [
        *((TensorRtRuntime, each) for each in NODES),
        (OnnxCudaRuntime, "fp32"),
        (OnnxCudaRuntime, "fp16"),
    ],
)
def test_a_graph_gives_what_the_cpu_gives(tmp_path, adapter, precision):
    reference = OnnxCpuRuntime(write_onnx(tmp_path / "reference.onnx"), 1, "fp32")
    runtime = open_or_skip(adapter, write_onnx(tmp_path / "m.onnx", NODES[precision]), 1, precision)
    for batch in map(image, range(3)):
        np.testing.assert_allclose(runtime(batch), reference(batch), atol=TOLERANCES[precision])
    facts = runtime.describe(batch)
    assert facts["gpu"] == gpu_name() and facts["provider"].endswith(", CUDA graph")
    # Before version 11, TensorRT may find FP32 faster for so small a layer.
    assert facts["arithmetic"] in (precision, "fp32")


@pytest.mark.parametrize("cuda_graph", [False, True])
@pytest.mark.parametrize(("precision", "tolerance"), [("fp32", 1e-4), ("fp16", 5e-2)])
@pytest.mark.parametrize("name", ["crnn-mini", "star-net-mini", "vitstr-mini"])
def test_pytorch_gives_what_the_cpu_gives(name, precision, tolerance, cuda_graph):
    model = resolve_model(name)
    reference = EagerRuntime(model.build())
    runtime = open_or_skip(EagerRuntime, model.build(), precision, "cuda", cuda_graph)
    for seed in range(3):
        batch = image(seed, model.contract.input.shape)
        np.testing.assert_allclose(runtime(batch), reference(batch), atol=tolerance)
    facts = runtime.describe(batch)
    assert facts["provider"] == f"eager CUDA, {'' if cuda_graph else 'no '}CUDA graph"
    assert (facts["arithmetic"], facts["gpu"]) == (precision, gpu_name())
