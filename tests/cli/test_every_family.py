import pytest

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
