import getpass
import os
import sys
from pathlib import Path
from platform import machine

import numpy as np
import pytest
import yaml
from filelock import FileLock
from PIL import Image

from lprbench.data.datasets import load_dataset
from lprbench.data.records import fingerprint
from lprbench.models.catalogue import REFERENCE_FOLDER, resolve_model
from lprbench.models.checkpoint import read_card, save_checkpoint
from lprbench.results.journal import Journal
from tests.models.test_description import describe, save_graph, save_tflite
from tests.plates import write_crops
from tests.remote import write_script

ONNX_FP32 = ("--runtime", "onnxruntime", "--precision", "fp32")


@pytest.fixture
def plates(tmp_path):
    return write_crops(tmp_path / "plates")


def copy_of_crnn_mini(path, **provenance):
    card = read_card(REFERENCE_FOLDER / "crnn-mini.safetensors")
    card = card.model_copy(update={"provenance": card.provenance.model_copy(update=provenance)})
    save_checkpoint(path, resolve_model("crnn-mini").build(), card, half=True)
    return path


def test_a_run_measures_scores_fuses_and_charts(run, plates, tmp_path):
    outcome, result = run("--dataset", "plates", models=["crnn-mini", "holistic-cnn-mini"])
    assert outcome.code == 0
    entries = result["entries"]
    assert [(e["runtime"], e["precision"]) for e in entries] == 2 * [
        ("torch", "fp32"),
        ("onnxruntime", "fp32"),
        ("onnxruntime", "fp16"),
    ]
    assert result["datasets"][0]["plates"]["test"]["truths"] == plates
    for entry in entries:
        latency = entry["latency_ms"]
        assert entry["fps"] == pytest.approx(1000 / latency["mean"])
        assert latency["mean"] == pytest.approx(latency["pre"] + latency["infer"] + latency["post"])
        assert latency["mean"] == pytest.approx(np.mean(entry["latency_samples_ms"]), abs=1e-4)
        bytes_a_weight = {"fp32": 4, "fp16": 2}[entry["precision"]]
        assert entry["size_bytes"] == pytest.approx(bytes_a_weight * entry["params"], rel=0.1)
        texts = entry["readings"]["plates"]["test"]["texts"]
        rate = entry["accuracy"]["plates"]["recognition_rate"]
        assert rate == np.mean(np.array(texts) == plates) >= 0.5
    eager, exported = entries[:2]
    assert (
        eager["readings"]["plates"]["test"]["texts"]
        == exported["readings"]["plates"]["test"]["texts"]
    )
    # The worker's memory is its own: this process holds PyTorch, and the ONNX worker does not.
    assert exported["peak_memory_bytes"] < eager["peak_memory_bytes"] / 2
    for suffix in ("json", "png", "svg"):
        assert (tmp_path / f"result-fusion.{suffix}").stat().st_size
    assert "Table 4" in outcome.stdout
    stored = (tmp_path / "result.json").read_text()
    for private in (str(tmp_path), str(Path.home()) + "/", f'"{getpass.getuser()}"'):
        assert private not in stored


@pytest.mark.skipif(machine() != "x86_64", reason="Arm has FP16 kernels")
def test_an_fp16_graph_that_computed_in_fp32_says_so(run, plates):
    _, result = run("--dataset", "plates", "--precision", "fp16")
    assert [(e["precision"], e["arithmetic"]) for e in result["entries"]] == [("fp16", "fp32")]


def test_an_untrained_model_has_speed_but_no_accuracy(run, plates):
    outcome, result = run("--dataset", "plates", *ONNX_FP32, models=["multi-task-lr"])
    (entry,) = result["entries"]
    assert entry["fps"] and not entry["trained"] and "Untrained" in outcome.stdout
    assert entry["accuracy"] is None and not entry["readings"]


def test_weights_are_not_scored_on_plates_that_they_saw(run, plates, tmp_path):
    seen = fingerprint(load_dataset(tmp_path / "plates").samples)
    weights = copy_of_crnn_mini(tmp_path / "w.safetensors", variant="[red]mine", seen=(seen,))
    models = ["--model", weights, "--model", "crnn-mini"]
    outcome, result = run("--dataset", "plates", "--limit", 3, *models, *ONNX_FP32)
    mine, shipped = result["entries"]
    assert mine["accuracy"] is None and "crnn-mini@[red]mine: Not scored" in outcome.stdout
    assert shipped["accuracy"]["plates"]["n"] == 3


def test_nor_on_their_training_folder_after_it_has_changed(run, plates, tmp_path):
    weights = copy_of_crnn_mini(tmp_path / "w.safetensors", trained_on=("plates",), seen=())
    _, result = run("--dataset", "plates", "--model", weights, *ONNX_FP32)
    assert result["entries"][0]["accuracy"] is None


def test_unusable_images_and_foreign_characters_are_counted_and_named(run, plates, tmp_path):
    (tmp_path / "plates/0.png").write_bytes(b"not an image")
    labels = tmp_path / "plates/annotations.csv"
    labels.write_text(labels.read_text().replace(plates[1], "12가3456"), encoding="utf-8")
    outcome, result = run("--dataset", "plates", *ONNX_FP32)
    assert outcome.code == 0 and "0.png" in outcome.stderr and "1 skipped in all" in outcome.stderr
    assert [each["name"] for each in result["datasets"][0]["skipped"]] == ["0.png"]
    scores = result["entries"][0]["accuracy"]["plates"]
    assert (scores["n"], scores["out_of_alphabet"]) == (5, 1)


@pytest.mark.parametrize(
    ("misdeed", "reason"), [("kill -SEGV $$", "SIGSEGV"), ("exec sleep 99", "hung")]
)
def test_the_run_goes_on_past_a_crash_or_a_hang(run, plates, tmp_path, misdeed, reason):
    once = f'if [ "$2" = device.worker ] && mkdir failed; then {misdeed}; fi'
    python = write_script(tmp_path / "python", f'{once}\nexec "{sys.executable}" "$@"')
    platform = {"python": f"./{python.name}", "runtimes": {"onnxruntime": ["fp32", "fp16"]}}
    (tmp_path / "faulty.yaml").write_text(yaml.safe_dump(platform))
    outcome, result = run("--dataset", "plates", "--platform", "faulty.yaml", timeout_s=8)
    failed, next_one = result["entries"]
    assert outcome.code == 1 and reason in outcome.stdout
    assert failed["status"] == "failed" and reason in failed["reason"] and failed["fps"] is None
    assert next_one["status"] == "ok"


def test_what_cannot_run_is_an_unsupported_row(run):
    outcome, result = run("--runtime", "tensorrt")
    (entry,) = result["entries"]
    assert outcome.code == 0 and entry["status"] == "unsupported" and "tensorrt" in entry["reason"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--dataset", "nowhere"], "nowhere does not exist"),
        (["--model", "crnn-mni"], "Did you mean 'crnn-mini'?"),
        (["--suite", "quik"], "Did you mean 'quick'?"),
        (["--platform", "mainframe"], "Unknown platform"),
        (["--out", "old.json"], "already exists"),
        (["--out", "old.json/new.json"], "Check the path"),
    ],
)
def test_bad_input_gets_one_line_and_loses_nothing(cli, tmp_path, arguments, message):
    (tmp_path / "old.json").write_text("mine")
    outcome = cli("run", *arguments)
    assert outcome.code == 2 and message in outcome.stderr and outcome.stderr.count("\n") == 1
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"old.json": "mine"}


def test_the_shipped_reader_reads_real_plates(run, real_data):
    _, result = run("--dataset", real_data / "openalpr-eu", *ONNX_FP32)
    scores = result["entries"][0]["accuracy"]["openalpr-eu"]
    assert (scores["n"], scores["role"]) == (108, "cross")
    assert scores["recognition_rate_folded"] >= 0.85


def fail_to_count(model):
    raise RuntimeError(f"no {Path.cwd()}/layer.py")


@pytest.mark.parametrize("runtime", ["torch", "onnxruntime"])
def test_a_model_that_cannot_be_counted_is_a_failed_row(run, monkeypatch, runtime):
    monkeypatch.setattr("lprbench.export.exporter.stored_count", lambda _: None)
    monkeypatch.setattr("lprbench.export.exporter.count", fail_to_count)
    outcome, result = run("--runtime", runtime, "--precision", "fp32", "--artefacts", "new")
    assert outcome.code == 1
    assert [each["reason"] for each in result["entries"]] == ["RuntimeError: no layer.py"]


def test_a_run_keeps_off_the_name_that_another_has_claimed(run, tmp_path):
    with Journal(tmp_path / "result.json").claimed():
        outcome, result = run("--runtime", "tensorrt")
    assert outcome.code == 2 and "going on" in outcome.stderr and result is None


def test_an_interrupted_run_with_no_entry_leaves_nothing_in_the_way(run, monkeypatch, tmp_path):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("lprbench.bench.runner.stock_up", interrupt)
    outcome, _ = run()
    assert outcome.code == 130 and not list(tmp_path.glob("*result*"))


def test_a_run_removes_the_pictures_of_killed_runs_but_not_of_living_ones(run):
    runs = Path(os.environ["XDG_CACHE_HOME"], "lprbench", "runs")
    for name in ("killed", "living"):
        (runs / name / "images").mkdir(parents=True)
    with FileLock(runs / "living" / "in-use.lock"):
        run("--runtime", "tensorrt")
    assert [path.name for path in runs.iterdir()] == ["living"]


def test_a_users_tflite_file_is_measured_and_scored(run, plates):
    pytest.importorskip("ai_edge_litert")
    save_tflite([1, 1, 2, 3])
    spec = {"height": 1, "width": 2, "layout": "nhwc"}
    describe({"kind": "positions", "alphabet": "AB"}, file="own.tflite", input=spec)
    _, result = run("--dataset", "plates", models=["own.yaml"])
    (entry,) = result["entries"]
    assert (entry["runtime"], entry["precision"], entry["status"]) == ("tflite", "fp32", "ok")
    assert entry["size_bytes"] == Path("own.tflite").stat().st_size
    assert entry["accuracy"]["plates"]["n"] == 6 and entry["flops"] == 0


def test_a_users_detector_is_scored_on_boxes_alone(run, tmp_path):
    (tmp_path / "lot").mkdir()
    for name in "ab":
        Image.new("RGB", (240, 80)).save(tmp_path / "lot" / f"{name}.png")
    rows = "image_path,plate_text,x1,y1,x2,y2\na.png,,80,20,160,60\nb.png,,0,0,30,10\n"
    (tmp_path / "lot/annotations.csv").write_text(rows)
    save_graph(np.array([[[12], [4], [8], [4], [0.9]]], np.float32))
    describe({"kind": "plate-boxes", "alphabet": ""})
    outcome, result = run("--dataset", "lot", *ONNX_FP32, models=["own.yaml"])
    assert "Detection on lot: 2 test images" in outcome.stdout
    rates = result["entries"][0]["detection"]["lot"]["iou_70"]
    assert (rates["precision"], rates["recall"]) == (0.5, 0.5)
