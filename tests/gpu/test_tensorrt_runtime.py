"""The adapter on the fake TensorRT and the fake GPU."""

import gc
import json
import os
import subprocess
import sys

import numpy as np
import pytest

from lprbench.device.runtimes.base import Unsupported
from lprbench.device.runtimes.engine_cache import CacheSlot
from lprbench.device.runtimes.tensorrt_runtime import TensorRtRuntime
from tests.device.test_python36 import PACKAGE
from tests.gpu.fake_tensorrt import CUDA_VERSIONS, SHAPE, VERSIONS, make_tensorrt, write_graph
from tests.gpu.installed import ROOT
from tests.remote import python36

BATCH = np.arange(6, dtype="float32").reshape(SHAPE)
every_version = pytest.mark.parametrize("trt", VERSIONS, indirect=True)


@pytest.fixture
def trt(request, cuda, monkeypatch):
    version = getattr(request, "param", "10")
    cuda.version = CUDA_VERSIONS[version]
    monkeypatch.setitem(sys.modules, "tensorrt", make_tensorrt(version, cuda))
    return sys.modules["tensorrt"]


@pytest.fixture
def start(trt, tmp_path):
    def call(precision="fp32", **graph):
        graph.setdefault("types", precision.split("+"))
        return TensorRtRuntime(write_graph(tmp_path / "m [1].onnx", **graph), 1, precision)

    return call


def assert_it_computes(runtime):
    first, second = runtime(BATCH), runtime(BATCH[..., ::-1])
    np.testing.assert_array_equal(first, 2 * BATCH + 1)
    np.testing.assert_array_equal(second, 2 * BATCH[..., ::-1] + 1)


@every_version
@pytest.mark.parametrize("precision", ["fp32", "fp16", "int8", "fp16+int8"])
def test_each_precision_runs_as_a_cuda_graph(start, trt, cuda, tmp_path, precision):
    runtime = start(precision)
    assert_it_computes(runtime)
    assert cuda.launches == 2
    (engine,) = tmp_path.glob("engines/*.engine")
    cuda_version = {10020: "10.2", 11080: "11.8", 12060: "12.6", 13000: "13.0"}[cuda.version]
    assert runtime.describe(BATCH) == {
        "provider": "TensorRT, CUDA graph",
        "arithmetic": precision,
        "versions": {"tensorrt": trt.__version__, "cuda": cuda_version},
        "gpu": "Orin",
        "size_bytes": engine.stat().st_size,
    }


def test_the_arithmetic_is_the_engines_and_not_the_one_asked_for(start):
    assert start("fp16", types=["fp32"]).describe(BATCH)["arithmetic"] == "fp32"


def test_an_fp32_engine_is_allowed_nothing_narrower_and_is_not_slowed_by_tracing(start, trt):
    start()
    assert trt._state.builds[0]["flags"] == set()
    assert os.environ["NVIDIA_TF32_OVERRIDE"] == "0"
    assert trt._state.contexts[0].nvtx_verbosity == trt.ProfilingVerbosity.NONE


@every_version
@pytest.mark.parametrize("fault", ["capture", "spoil", "cudaGraphInstantiate"])
def test_a_refused_capture_runs_without_a_graph_and_says_so(start, cuda, fault):
    cuda.failing.add(fault)
    runtime = start(fault=fault)
    assert_it_computes(runtime)
    assert cuda.launches == 0
    assert runtime.describe(BATCH)["provider"] == "TensorRT, no CUDA graph"


@every_version
def test_the_first_output_counts(start):
    assert_it_computes(start(outputs=[["output", SHAPE, "FLOAT"], ["ids", [4], "INT32"]]))


def test_a_batch_of_another_shape_is_not_broadcast(start):
    with pytest.raises(ValueError, match=r"takes \(1, 1, 2, 3\), not \(1, 1, 1, 3\)"):
        start()(BATCH[:, :, :1])


def test_what_was_allocated_is_freed_and_an_output_outlives_it(start, cuda):
    runtime = start()
    output = runtime(BATCH)
    assert cuda.live
    del runtime
    gc.collect()
    assert not cuda.live and output.flags.owndata


def test_an_engine_is_built_once_for_each_graph_precision_gpu_and_version(start, trt, cuda):
    def builds(*arguments, **graph):
        before = len(trt._state.builds)
        start(*arguments, **graph), start(*arguments, **graph)
        return len(trt._state.builds) - before

    assert builds() == 1
    assert builds(weights="other") == 1
    assert builds("fp16", types=["fp32"]) == 1
    assert builds() == 0
    for owner, name, value in [
        (cuda, "name", "H100"),
        (cuda, "capability", (9, 0)),
        (cuda, "multiprocessors", 16),
        (trt, "__version__", "10.4.0"),
    ]:
        setattr(owner, name, value)
        assert builds() == 1, name
    assert {build["timing"] for build in trt._state.builds} == {b""}


@pytest.mark.parametrize("damage", [lambda plan: plan[:9], lambda plan: plan.replace(b"32", b"16")])
def test_a_damaged_engine_is_rebuilt_with_the_timing_cache(start, trt, tmp_path, damage):
    start()
    (engine,) = tmp_path.glob("engines/*.engine")
    engine.write_bytes(damage(engine.read_bytes()))
    assert start().describe(BATCH)["arithmetic"] == "fp32"
    assert [build["timing"] for build in trt._state.builds] == [b"", b"t"]
    assert sorted(path.suffix for path in engine.parent.iterdir()) == [".engine", ".timing"]


def test_an_engine_and_a_timing_cache_that_tensorrt_refuses_are_replaced(start, trt, tmp_path):
    start()
    (timing,) = tmp_path.glob("engines/*.timing")
    CacheSlot(str(timing.with_suffix("").with_suffix("")), ".timing").write(b"foreign")
    trt._state.unloadable = 1
    assert_it_computes(start())
    assert [build["timing"] for build in trt._state.builds] == [b"", b""]
    trt._state.unloadable = 2
    with pytest.raises(RuntimeError, match=r"that it built: the plan is for another device$"):
        start()


def test_an_interrupted_write_leaves_what_was_there(tmp_path, monkeypatch):
    slot = CacheSlot(str(tmp_path / "m"), ".engine")
    slot.write(b"old")

    def interrupt(*paths):
        raise KeyboardInterrupt

    monkeypatch.setattr(os, "replace", interrupt)
    with pytest.raises(KeyboardInterrupt):
        slot.write(b"new")
    assert slot.read() == b"old" and len(list(tmp_path.iterdir())) == 1


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("parse", "cannot parse the graph: no importer for Mish$"),
        ("build", "cannot build the engine: no tactic fits the workspace$"),
        ("context", "execution context: out of memory$"),
        ("run", "cannot run the engine: an illegal memory access$"),
    ],
)
def test_a_failure_carries_tensorrts_reason(start, fault, message):
    with pytest.raises(RuntimeError, match=message):
        start(fault=fault)


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        ({"inputs": [["image", [-1, 3], "FLOAT"]]}, r"input of a fixed shape.*\(-1, 3\)"),
        ({"inputs": [["image", SHAPE, "FLOAT"], ["mask", SHAPE, "FLOAT"]]}, "2 inputs"),
        ({"outputs": [["output", SHAPE, "HALF"]]}, "float32 output.*HALF"),
    ],
)
def test_a_graph_outside_the_contract_is_unsupported(start, graph, message):
    with pytest.raises(Unsupported, match=message):
        start(**graph)


@pytest.mark.parametrize("trt", ["8.2", "10"], indirect=True)
@pytest.mark.parametrize(
    ("precision", "lacking"), [("int8", "int8"), ("fp16+int8", "int8"), ("fp16", "fp16")]
)
def test_a_precision_that_the_gpu_lacks_is_unsupported(start, trt, precision, lacking):
    trt._state.fast.remove(lacking)
    with pytest.raises(Unsupported, match=f"no fast {lacking.upper()}"):
        start(precision)


def test_what_is_missing_is_named_with_its_fix(start, trt, cuda, monkeypatch):
    del trt.LayerInformationFormat
    with pytest.raises(Unsupported, match=r"too old.*JetPack"):
        start()
    monkeypatch.setitem(sys.modules, "tensorrt", None)
    with pytest.raises(Unsupported, match=r"cannot be imported.*gpu extra"):
        start()
    cuda.failing.add("cuInit")
    with pytest.raises(Unsupported, match=r"no NVIDIA GPU.*driver"):
        start()


ON_A_NANO = """
import ctypes, json, sys, numpy, fake_cuda, fake_tensorrt
from device.runtimes.tensorrt_runtime import TensorRtRuntime
assert numpy.__version__ == "1.13.3"
cuda = fake_cuda.FakeCuda(10020)
ctypes.CDLL = cuda.load
trt = sys.modules["tensorrt"] = fake_tensorrt.make_tensorrt("8.2", cuda)
batch = numpy.arange(6, dtype="float32").reshape(fake_tensorrt.SHAPE)
for _ in range(2):
    runtime = TensorRtRuntime(sys.argv[1], 1, "fp16")
print(json.dumps([runtime(batch).tolist(), runtime.describe(batch), len(trt._state.builds)]))
"""


def test_it_runs_on_a_stock_nanos_python(tmp_path):
    python = python36("LPRBENCH_TEST_PYTHON36_STOCK")
    printed = subprocess.check_output(
        [python, "-B", "-c", ON_A_NANO, write_graph(tmp_path / "m.onnx", types=["fp16"])],
        cwd=PACKAGE.parent,
        env=os.environ | {"PYTHONPATH": str(ROOT / "tests" / "gpu")},
    )
    output, facts, builds = json.loads(printed)
    assert output == (2 * BATCH + 1).tolist() and builds == 1
    assert (facts["provider"], facts["arithmetic"]) == ("TensorRT, CUDA graph", "fp16")
