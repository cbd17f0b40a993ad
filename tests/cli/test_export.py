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
