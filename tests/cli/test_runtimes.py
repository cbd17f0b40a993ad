"""One reader through every runtime and precision that a CPU has."""

import os
import shutil
from platform import machine

import pytest
import yaml

from lprbench.device.runtimes.cuda import gpu_name
from tests.plates import write_crops
from tests.remote import patched_python


@pytest.fixture
def plates(tmp_path):
    write_crops(tmp_path / "plates" / "val", 32, "val")
    return write_crops(tmp_path / "plates" / "test", 16)


@pytest.mark.skipif(machine() != "x86_64", reason="Arm has other kernels")
@pytest.mark.parametrize("runtime", ["onnxruntime", "tflite", "openvino"])
def test_each_row_says_what_really_computed(run, plates, runtime):
    outcome, result = run("--dataset", "plates", "--runtime", runtime, leave_out=[])
    assert outcome.code == 0, outcome.stdout
    with open("/proc/cpuinfo") as file:
        flags = file.read()
    entries = {entry["precision"]: entry for entry in result["entries"]}
    if bf16 := entries.pop("bf16", None):
        assert (
            bf16["arithmetic"] is None
            if bf16["status"] == "unsupported"
            else "bf16" in bf16["arithmetic"]
        )
        assert bf16["status"] == "unsupported" or "bf16" in flags
    fp32, fp16, int8 = (entries[precision] for precision in ("fp32", "fp16", "int8"))
    assert fp32["arithmetic"] == "fp32" and "int8" in int8["arithmetic"]
    assert fp16["arithmetic"] == "fp32" or "fp16" in flags
    assert max(fp16["size_bytes"], int8["size_bytes"]) < 0.7 * fp32["size_bytes"]
    assert int8["quantisation"]["calibrated_on"] == "plates/val" and not fp32["quantisation"]
    for entry in entries.values():
        assert entry["parity"]["source"] == "plates"
        assert entry["accuracy"]["plates"]["recognition_rate"] > 0.7


def test_a_device_that_computes_wrongly_fails_its_row(run, plates, tmp_path):
    patched_python(
        tmp_path / "python",
        "from device.runtimes.onnx_cpu import OnnxCpuRuntime as Runtime\n"
        "call = Runtime.__call__\n"
        "Runtime.__call__ = lambda self, batch: call(self, batch)[:, ::-1]",
    )
    platform = {"python": "./python", "runtimes": {"onnxruntime": ["fp32", "fp16"]}}
    (tmp_path / "faulty.yaml").write_text(yaml.safe_dump(platform))
    outcome, result = run("--dataset", "plates", "--platform", "faulty.yaml")
    _, entry = result["entries"]
    assert outcome.code == 1 and entry["reason"].startswith("on the device, parity failed")
    assert entry["fps"] is None and entry["accuracy"] is None


def test_tflite_runtime_under_numpy_1_runs_our_files(run, plates, tmp_path):
    if "LPRBENCH_TEST_TFLITE_RUNTIME" not in os.environ:
        pytest.skip("LPRBENCH_TEST_TFLITE_RUNTIME names no Python; .ci/run sets one up")
    python = os.environ["LPRBENCH_TEST_TFLITE_RUNTIME"]
    platform = {"python": python, "runtimes": {"tflite": ["fp32", "fp16", "int8"]}}
    (tmp_path / "old.yaml").write_text(yaml.safe_dump(platform))
    outcome, result = run("--dataset", "plates", "--platform", "old.yaml", leave_out=[])
    assert outcome.code == 0, outcome.stdout
    assert [entry["versions"]["tflite-runtime"] for entry in result["entries"]] == 3 * ["2.14.0"]


@pytest.mark.skipif(gpu_name() is not None, reason="there is a GPU")
def test_the_cuda_platform_gives_no_figure_without_a_gpu(run, plates):
    outcome, result = run("--dataset", "plates", "--platform", "cuda", "--precision", "fp16")
    assert outcome.code == 2 and "no NVIDIA GPU" in outcome.stderr and result is None


def test_calibration_ignores_the_limit_and_plates_that_another_dataset_tests(run, plates, tmp_path):
    write_crops(tmp_path / "other", 12, "val")
    datasets = ["--dataset", "plates", "--dataset", "other"]
    _, result = run(*datasets, "--limit", 2, "--precision", "int8")
    assert result["entries"][0]["quantisation"]["images"] == 32 - 12


@pytest.mark.parametrize("folder", ["plates/test", "copy"])
def test_test_plates_cannot_calibrate(run, plates, tmp_path, folder):
    shutil.copytree(tmp_path / "plates/test", tmp_path / "copy")
    outcome, result = run("--dataset", "plates", "--calibrate", folder, "--precision", "int8")
    assert outcome.code == 2 and "only test plates" in outcome.stderr and result is None
