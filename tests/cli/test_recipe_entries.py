"""Ensembles, pipelines and a detector's crops, as entries of a run."""

import numpy as np
import pytest
from PIL import Image

from lprbench.data.jitter import SWEEP
from lprbench.data.synth.generator import Generator
from lprbench.data.synth.spec import SynthSpec
from tests.models.test_description import describe, save_graph
from tests.plates import write_crops
from tests.remote import python36, ssh_server, use_servers

ONNX = {"runtimes": ["onnxruntime"], "precisions": ["fp32"]}


@pytest.fixture
def lot(tmp_path, cli):
    """Three scenes, and a detector that gives one box, which is the plate's in the first two."""
    (tmp_path / "lot").mkdir()
    generator, rows = Generator(SynthSpec(framings={"tight": 1}, two_rows=0), "test"), []
    for index, (x, y) in enumerate([(160, 40), (160, 40), (0, 100)]):
        crop, (plate,) = generator.render(index)
        scene = Image.new("RGB", (480, 160))
        scene.paste(Image.fromarray(crop).resize((160, 60)), (x, y))
        scene.save(tmp_path / "lot" / f"{index}.png")
        rows.append(f"{index}.png,{plate.text},{x},{y},{x + 160},{y + 60}\n")
    (tmp_path / "lot/annotations.csv").write_text(
        "image_path,plate_text,x1,y1,x2,y2\n" + "".join(rows)
    )
    save_graph(np.array([[[12], [3.5], [8], [3], [0.9]]], np.float32))
    describe({"kind": "plate-boxes", "alphabet": ""})


def test_readers_share_one_detectors_crops_and_a_missed_plate_is_wrong(run, lot):
    arguments = ["--dataset", "lot", "--detector", "own.yaml", "--pipeline"]
    outcome, result = run(*arguments, models=["crnn-mini", "rare-mini"], **ONNX)
    assert outcome.code == 0, outcome.stdout
    detector, *readers, pipeline = result["entries"]
    assert result["datasets"][0]["plates"]["test"]["missed"] == [2]
    assert detector["detection"]["lot"]["iou_50"]["recall"] == pytest.approx(2 / 3)
    for reader in readers:
        assert reader["accuracy"]["lot"]["n"] == 3
        assert [bool(text) for text in reader["readings"]["lot"]["test"]["texts"]] == [1, 1, 0]
    _, other = run(*arguments, models=["rare-mini", "crnn-mini"], **ONNX)
    assert other["entries"][-1]["weights_sha256"] != pipeline["weights_sha256"]
    scores, latency = pipeline["pipeline"]["lot"], pipeline["latency_ms"]
    assert scores["n"] == 3 and scores["missed"] >= 1 and scores["recognition_rate"] > 0
    assert sum(latency["stages"].values()) == pytest.approx(latency["mean"])
    assert latency["stages"]["detect"] > 0 and latency["stages"]["read"] > 0


def test_the_default_recipe_runs_on_a_board_with_python_36(run, tmp_path, monkeypatch):
    write_crops(tmp_path / "plates")
    arguments = ["--recipe", "default", "--dataset", "plates"]
    with ssh_server(tmp_path / "server", "board") as server:
        use_servers([server], tmp_path, monkeypatch)
        outcome, result = run(
            *arguments, "--host", "board", "--python", python36(), models=[], recipes=["default"]
        )
    assert outcome.code == 0, outcome.stdout
    ensemble, pipeline = result["entries"]
    assert (ensemble["task"], pipeline["task"]) == ("ensemble", "pipeline")
    assert ensemble["accuracy"]["plates"]["recognition_rate"] > 0.5
    assert pipeline["fps"] and pipeline["pipeline"] is None


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--pipeline"], "needs a detector"),
        (["--detector", "crnn-mini"], "not a trained plate detector"),
        (["--detector", "yolov4"], "not a trained plate detector"),
        (["--detector", "yolov12-n", "--model", "crnn", "--pipeline"], "trained readers"),
        (["--recipe", "nowhere"], "not a recipe"),
        (["--soak", "15"], "not a time"),
    ],
)
def test_what_cannot_be_put_together_is_bad_input(run, arguments, message):
    outcome, result = run(*arguments)
    assert outcome.code == 2 and message in outcome.stderr and result is None


def test_a_sweep_scores_readers_on_displaced_boxes(run, lot):
    _, result = run("--dataset", "lot", "--sweep", **ONNX)
    (entry,) = result["entries"]
    points = entry["sweep"]["lot"]
    assert [(point["kind"], point["pixels"]) for point in points] == list(SWEEP)
    assert max(point["cer"] for point in points) > entry["accuracy"]["lot"]["cer"]
