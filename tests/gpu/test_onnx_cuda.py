"""The adapter on the real CPU build of onnxruntime: as it is, and dressed up as a GPU build."""

import json
import os
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import onnxruntime
import pytest

from lprbench.device.runtimes.base import Unsupported
from lprbench.device.runtimes.onnx_cpu import OnnxCpuRuntime
from lprbench.device.runtimes.onnx_cuda import OnnxCudaRuntime
from tests.gpu.graphs import image, write_onnx

CUDA, CPU = "CUDAExecutionProvider", "CPUExecutionProvider"
cpu_build = pytest.mark.skipif(
    CUDA in onnxruntime.get_available_providers(), reason="this is onnxruntime's GPU build"
)


@pytest.fixture
def graph(tmp_path):
    return write_onnx(tmp_path / "m.onnx")


@pytest.fixture
def listed(cuda, monkeypatch):
    """A GPU build lists its provider even where it cannot start."""
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: [CUDA, CPU])


@cpu_build
def test_the_cpu_build_is_refused(cuda, graph):
    with pytest.raises(Unsupported, match=r"no CUDA provider.*uninstall both"):
        OnnxCudaRuntime(graph, 1, "fp32")


@cpu_build
@pytest.mark.filterwarnings("ignore:Specified provider")
def test_a_session_that_falls_back_to_the_cpu_is_refused(listed, graph):
    with pytest.raises(Unsupported, match=r"would run on the CPU.*cuDNN"):
        OnnxCudaRuntime(graph, 1, "fp32")


def test_no_gpu_is_refused(listed, cuda, graph):
    cuda.failing.add("cuInit")
    with pytest.raises(Unsupported, match="no NVIDIA GPU"):
        OnnxCudaRuntime(graph, 1, "fp32")


@pytest.fixture
def gpu_build(listed, monkeypatch):
    state = SimpleNamespace(refusal=None, on_cpu=(), options=[], replays=0, addresses=set())
    from_numpy, bind = onnxruntime.OrtValue.ortvalue_from_numpy, onnxruntime.IOBinding.bind_output

    def on_host(device):
        return {"cuda": "cpu"}[device]

    class Session(onnxruntime.InferenceSession):
        def __init__(self, path, settings, providers, **keywords):
            ((_, options),) = providers
            state.options.append(options)
            self.graphed = options.get("enable_cuda_graph") == "1" and state.refusal != "dropped"
            if self.graphed and state.refusal == "opening":
                raise RuntimeError("This session cannot use the graph capture feature")
            super().__init__(path, settings, providers=[CPU], **keywords)

        def get_providers(self):
            return [CUDA, CPU]

        def get_provider_options(self):
            return {CUDA: {"enable_cuda_graph": str(int(self.graphed))}}

        def run(self, *arguments):
            assert not self.graphed, "a CUDA graph needs I/O binding"
            return super().run(*arguments)

        def run_with_iobinding(self, binding):
            if state.refusal == "capturing" and state.replays:
                raise RuntimeError("operation not permitted when stream is capturing")
            state.replays += 1
            super().run_with_iobinding(binding)
            state.addresses.add(binding.get_outputs()[0].data_ptr())

        def end_profiling(self):
            path = Path(super().end_profiling())
            events = json.loads(path.read_text())
            for kernel in (event["args"] for event in events if "provider" in event["args"]):
                kernel["provider"] = CPU if kernel["op_name"].endswith(state.on_cpu) else CUDA
            path.write_text(json.dumps(events))
            return path

    monkeypatch.setattr(onnxruntime, "InferenceSession", Session)
    monkeypatch.setattr(
        onnxruntime.OrtValue,
        "ortvalue_from_numpy",
        lambda array, device, index: from_numpy(array.copy(), on_host(device), index),
    )
    monkeypatch.setattr(
        onnxruntime.IOBinding,
        "bind_output",
        lambda self, name, device, index: bind(self, name, on_host(device), index),
    )
    # From a GPU it copies, but on the CPU it hands out the bound memory itself.
    outputs = onnxruntime.IOBinding.copy_outputs_to_cpu
    monkeypatch.setattr(
        onnxruntime.IOBinding, "copy_outputs_to_cpu", lambda self: list(map(np.copy, outputs(self)))
    )
    return state


@pytest.fixture
def expected(graph):
    return [OnnxCpuRuntime(graph, 1, "fp32")(image(seed)) for seed in range(2)]


@pytest.mark.parametrize("refusal", [None, "opening", "dropped", "capturing"])
def test_the_provider_says_whether_a_graph_ran(expected, gpu_build, graph, refusal):
    gpu_build.refusal = refusal
    runtime = OnnxCudaRuntime(graph, 1, "fp32")
    np.testing.assert_array_equal([runtime(image(seed)) for seed in range(2)], expected)
    assert (gpu_build.replays > 1) == (refusal is None)
    assert len(gpu_build.addresses) <= 1, "a CUDA graph writes to one address"
    assert runtime.describe(image(0)) == {
        "provider": f"{CUDA}, no CUDA graph" if refusal else f"{CUDA}, CUDA graph",
        "arithmetic": "fp32",
        "versions": {"onnxruntime": onnxruntime.__version__},
        "gpu": "Orin",
    }


@pytest.mark.parametrize(("version", "option"), [("1.11.0", None), ("1.23.0", "0")])
def test_tf32_is_off_with_or_without_the_option(gpu_build, graph, monkeypatch, version, option):
    monkeypatch.setattr(onnxruntime, "__version__", version)
    OnnxCudaRuntime(graph, 1, "fp32").describe(image(0))
    assert {options.get("use_tf32") for options in gpu_build.options} == {option}
    assert os.environ["NVIDIA_TF32_OVERRIDE"] == "0"


def test_a_convolution_on_the_cpu_does_not_pass_for_cuda(gpu_build, graph):
    gpu_build.on_cpu = ("Conv",)
    with pytest.raises(Unsupported, match=r"Conv, and ran it on the CPU"):
        OnnxCudaRuntime(graph, 1, "fp32").describe(image(0))


def test_a_batch_of_another_shape_is_not_replayed(gpu_build, graph):
    runtime = OnnxCudaRuntime(graph, 1, "fp32")
    runtime(image(0))
    with pytest.raises(ValueError, match="the CUDA graph takes"):
        runtime(image(0).reshape(1, 16, 32, 16))
