import pytest

from tests.gpu.rtx import build_with_tensorrt_rtx
from tests.models.names import SMALL_READERS
from tests.plates import write_crops


@pytest.mark.parametrize("name", [*SMALL_READERS, "yolov12-n", "yolov4"])
def test_each_family_exports_and_runs_in_onnx(run, tmp_path, name):
    write_crops(tmp_path / "plates")
    precisions = ["fp32"] if name == "yolov4" else ["fp32", "fp16"]
    outcome, result = run(
        "--dataset", "plates", models=[name], runtimes=["onnxruntime"], precisions=precisions
    )
    assert outcome.code == 0, outcome.stdout
    for entry in result["entries"]:
        assert entry["parity"]["passed"] and entry["fps"] and entry["flops"]


@pytest.mark.parametrize("name", [*SMALL_READERS, "yolov12-n"])
def test_each_family_exports_to_the_other_formats(cli, tmp_path, name):
    """One precision a format, chosen to pass through the most code."""
    kind, count = ("scenes", 4) if name == "yolov12-n" else ("crops", 32)
    cli("data", "synth", "--kind", kind, "--count", count, "--split", "val", "--out", "plates")
    for form in ["tflite fp16", "openvino fp32", "tensorrt fp16+int8"]:
        format_name, precision = form.split()
        options = ["--format", format_name, "--precision", precision, "--calibrate", "plates"]
        outcome = cli("export", "--model", name, *options)
        assert outcome.code == 0 and "exported " in outcome.stdout, outcome.stdout
    (graph,) = tmp_path.glob("exported_models/*/*.tensorrt.onnx")
    assert build_with_tensorrt_rtx(graph)
