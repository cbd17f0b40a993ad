import sys

from tests.plates import read_json, write_crops


def test_export_writes_checked_files_and_then_uses_its_cache(cli, tmp_path):
    write_crops(tmp_path / "plates")
    arguments = ["export", "--model", "rare-mini", "--precision", "fp16", "--dataset", "plates"]
    first = cli(*arguments)
    assert first.code == 0 and "exported " in first.stdout
    (path,) = (tmp_path / "exported_models").glob("*/*.json")
    manifest = read_json(path)
    assert path.name == "rare-mini.fp16.onnx.json" and path.with_name(manifest["file"]).exists()
    assert manifest["parity"]["source"] == "plates" and manifest["parity"]["same_outputs"] == 6
    assert "cached" in cli(*arguments).stdout


def test_a_format_that_cannot_be_made_is_reported(cli):
    outcome = cli("export", "--model", "crnn-mini", "--precision", "bf16")
    assert "unsupported: crnn-mini exports only to onnx fp32 and onnx fp16" in outcome.stdout


def test_a_missing_extra_stops_only_its_own_model(cli, run, artefacts, monkeypatch):
    monkeypatch.setitem(sys.modules, "ultralytics", None)
    models = ["--model", "yolov12-n", "--model", "crnn-mini"]
    outcome = cli("export", *models, "--precision", "fp32", "--out", artefacts)
    assert outcome.code == 0 and "unsupported: yolov12-n needs the 'yolo' extra" in outcome.stdout
    assert list(artefacts.glob("*/crnn-mini.fp32.onnx"))
    _, result = run(models=["yolov12-n"], runtimes=["torch", "onnxruntime"])
    assert ["'yolo' extra" in entry["reason"] for entry in result["entries"]] == [True, True]
