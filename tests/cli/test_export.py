import sys

import onnx
import yaml

from tests.plates import read_json, write_crops


def test_export_writes_checked_files_and_then_uses_its_cache(cli, tmp_path):
    write_crops(tmp_path / "plates")
    arguments = ["export", "--model", "rare-mini", "--precision", "fp16", "--dataset", "plates"]
    arguments += ["--format", "onnx"]
    first = cli(*arguments)
    assert first.code == 0 and "exported " in first.stdout
    (path,) = (tmp_path / "exported_models").glob("*/*.json")
    manifest = read_json(path)
    assert path.name == "rare-mini.fp16.onnx.json" and path.with_name(manifest["file"]).exists()
    assert manifest["parity"]["source"] == "plates" and manifest["parity"]["same_outputs"] == 6
    assert "cached" in cli(*arguments).stdout


def test_a_format_that_cannot_be_made_is_reported(cli):
    outcome = cli("export", "--model", "crnn-mini", "--format", "onnx", "--precision", "bf16")
    assert "unsupported: onnx has no bf16, only fp32, fp16, int8" in outcome.stdout


def test_every_installed_format_is_made_and_a_missing_one_is_named(cli, artefacts, monkeypatch):
    monkeypatch.setitem(sys.modules, "litert_torch", None)
    outcome = cli("export", "--model", "crnn-mini", "--precision", "fp16", "--out", artefacts)
    assert outcome.code == 0 and "pip install '.[tflite]'" in outcome.stdout
    for made in ("onnx", "tensorrt.onnx", "openvino.xml", "openvino.bin"):
        assert list(artefacts.glob(f"*/crnn-mini.fp16.{made}"))
    assert "built on its device at the first run" in outcome.stdout


def test_a_users_onnx_file_is_converted_like_ours(cli, tmp_path):
    artefacts = tmp_path / "ours"
    cli(
        "export",
        "--model",
        "crnn-mini",
        "--format",
        "onnx",
        "--precision",
        "fp32",
        "--out",
        artefacts,
    )
    (path,) = artefacts.glob("*/crnn-mini.fp32.onnx")
    graph = onnx.load(path)
    graph.graph.input[0].type.tensor_type.shape.dim[0].dim_param = "batch"
    for node in graph.graph.node:
        node.name = ""
    onnx.save(graph, "own.onnx")
    contract = read_json(path.with_suffix(".onnx.json"))["contract"]
    (tmp_path / "own.yaml").write_text(
        yaml.safe_dump({"format_version": 1, "name": "own", "file": "own.onnx"} | contract)
    )
    assert cli("export", "--model", "own.yaml", "--precision", "int8").code == 0
    manifests = list(map(read_json, tmp_path.glob("exported_models/*/*.json")))
    assert {each["format"] for each in manifests} == {"onnx", "tensorrt", "openvino"}
    assert all(each["quantisation"]["int8_layers"] for each in manifests)


def test_a_missing_extra_stops_only_its_own_model(cli, run, artefacts, monkeypatch):
    monkeypatch.setitem(sys.modules, "ultralytics", None)
    models = ["--model", "yolov12-n", "--model", "crnn-mini"]
    outcome = cli("export", *models, "--format", "onnx", "--precision", "fp32", "--out", artefacts)
    assert outcome.code == 0 and "unsupported: yolov12-n needs the 'yolo' extra" in outcome.stdout
    assert list(artefacts.glob("*/crnn-mini.fp32.onnx"))
    _, result = run(models=["yolov12-n"], runtimes=["torch", "onnxruntime"])
    assert ["'yolo' extra" in entry["reason"] for entry in result["entries"]] == [True, True]


def test_a_platform_gets_just_what_it_can_use(cli, tmp_path):
    (tmp_path / "box.yaml").write_text(
        "runtimes: {onnxruntime: [fp16]}\nunsupported: {tensorrt: {int8: it has no INT8}}"
    )
    arguments = ["export", "--model", "crnn-mini", "--platform", "box.yaml"]
    assert cli(*arguments).code == 0
    assert [path.name for path in tmp_path.rglob("*.onnx")] == ["crnn-mini.fp16.onnx"]
    assert "it has no INT8" in cli(*arguments, "--format", "tensorrt", "--precision", "int8").stdout
