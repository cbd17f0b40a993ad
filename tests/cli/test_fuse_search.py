import json
import re
import subprocess
import sys
from pathlib import Path

import cv2
import pytest

from lprbench.cli.fuse_limits import parse_limits
from lprbench.deploy.recipe import load_recipe, recipe_folder
from lprbench.device.pipeline.ensemble import Ensemble
from lprbench.report import fusion_chart
from lprbench.results.store import write_result
from tests.analysis.samples import trio
from tests.deploy.tiny import CROPS, tiny_result

MANUAL = (Path(__file__).parents[2] / "docs" / "recipes.md").read_text(encoding="utf-8")


@pytest.fixture
def result(tmp_path):
    made = tiny_result(tmp_path / "exported_models")
    write_result(made, tmp_path / "run.json")
    return made


@pytest.fixture
def no_charts(monkeypatch):
    """They take most of the time."""
    monkeypatch.setattr(fusion_chart, "render_figure", lambda draw, formats: {})


def test_a_search_shows_the_frontier_and_answers_in_one_line(cli, result):
    outcome = cli("fuse", "run.json", "--min-fps", "300")
    assert outcome.code == 0, outcome.stderr
    saved = json.loads(Path("run-fusion.json").read_text())
    assert {each["ranking"] for each in saved["ensembles"]} == {"accuracy", "speed", "frontier"}
    assert saved["answer"]["plan"]["predicted_fps"] >= 300
    [line] = [line for line in outcome.stdout.splitlines() if line.startswith("Answer: ")]
    assert all(name in line for name in saved["answer"]["plan"]["models"])
    assert "Tried all 31 subsets" in outcome.stdout and "aligned (" in outcome.stdout
    assert "Ceiling" in Path("run-fusion.svg").read_text()


@pytest.mark.parametrize("how", [[], ["--one-graph"], ["--fold-lookalikes"]])
def test_the_saved_recipe_reads_what_the_search_expected(cli, result, no_charts, how):
    outcome = cli("fuse", "run.json", "--save", "mine", "--json", *how)
    answer, recipe = json.loads(outcome.stdout)["answer"], load_recipe(Path("mine"))
    assert [member.label for member in recipe.members] == answer["plan"]["models"]
    assert len(recipe.members) > 1
    assert (recipe.predicted.latency_ms is None) == (how == ["--one-graph"])
    ensemble = Ensemble(recipe.model_dump(mode="json"), "mine", 1)
    spell = (lambda text: text.replace("O", "0")) if recipe.predicted.folded else str
    truths = result.datasets[0].plates["test"].truths
    right = [spell(ensemble(c).text) == spell(t) for c, t in zip(CROPS[1::2], truths, strict=True)]
    assert sum(right) / 60 == pytest.approx(recipe.predicted.recognition_rate)


def test_the_manuals_lines_run_a_saved_folder_without_lprbench(cli, result, no_charts):
    cli("fuse", "run.json", "--save", "mine")
    cv2.imwrite("mine/plate.png", CROPS[3][..., ::-1])
    [lines] = re.findall("```python\n(import json.*?)```", MANUAL, re.S)
    guard = "import sys; sys.modules['lprbench'] = sys.modules['torch'] = None\n"
    printed = subprocess.check_output([sys.executable, "-c", guard + lines], cwd="mine", text=True)
    expected = Ensemble(load_recipe(Path("mine")).model_dump(mode="json"), "mine", 1)(CROPS[3])
    assert printed.split()[0] == expected.text


def test_the_advice_measures_the_saved_recipe_as_it_was_predicted(cli, result, no_charts):
    advice = cli("fuse", "run.json", "--save", "default").stdout.splitlines()[-1]
    folder, threads = re.search(r"--recipe (\S+) --threads (\d+)", advice).groups()
    assert (recipe_folder(folder), threads) == (Path("default"), "1")


def test_what_cannot_be_saved_leaves_no_folder(cli, result, no_charts):
    nearest = cli("fuse", "run.json", "--min-fps", "9000", "--save", "mine")
    assert nearest.code == 1 and "Nearest, missing --min-fps: tiny#0" in nearest.stdout
    assert cli("fuse", "run.json", "--min-fps", "9000").code == 0
    for file in Path("exported_models").glob("*/*.onnx"):
        file.write_bytes(b"exported again")
    changed = cli("fuse", "run.json", "--save", "mine")
    assert changed.code == 2 and "lacks the file that was measured" in changed.stderr
    write_result(trio(), Path("eager.json"))
    assert "only in PyTorch" in cli("fuse", "eager.json", "--save", "mine").stderr
    assert not Path("mine").exists()


def test_several_devices_get_one_ensemble_and_a_folder_each(cli, result):
    result.platform.label = "../board"
    for entry in result.entries:
        entry.latency_ms.mean = 7 - entry.latency_ms.mean
    write_result(result, Path("board.json"))
    outcome = cli("fuse", "run.json", "board.json", "--save", "both")
    assert outcome.code == 0 and "On ../board. Answer: " in outcome.stdout
    here, there = map(load_recipe, (Path("both/bench"), Path("both/___board")))
    assert here.members == there.members and here.predicted.latency_ms != there.predicted.latency_ms
    assert len(json.loads(Path("run-fusion.json").read_text())["common"]) == 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["run.json", "--min-accuracy", "95"], "such as 0.95 or 95%"),
        (["run.json", "--min-fps", "nan"], "--min-fps cannot be 'nan'"),
        (["run.json", "--max-memory", "1TB"], "such as 300MB"),
        (["run.json", "--max-energy", "5mJ"], "run.json: tiny#0 onnxruntime fp32 lacks its energy"),
        (["run.json", "--search", "--rank", "speed"], "Leave out --rank"),
        (["run.json", "--one-graph"], "Add --save"),
        (["run.json", "--save", "exported_models"], "is not empty"),
        (["run.json", "--save", "run.json", "--force"], "is a file"),
        (["run.json", "--save", "mine", "--artefacts", "typo"], "typo is not a folder"),
        (["p.csv", "--search"], "no latency for a"),
        (["p.csv", "--save", "mine"], "is a predictions table"),
        (["run.json", "p.csv"], "is a predictions table"),
    ],
)
def test_bad_questions_get_one_line_and_write_nothing(cli, result, arguments, cause):
    Path("p.csv").write_text(
        "dataset,image,truth,model,text,confidence\nd,1,A,a,A,1\nd,1,A,b,B,1\n"
    )
    outcome = cli("fuse", *arguments)
    [line] = outcome.stderr.splitlines()
    assert (outcome.code, outcome.stdout) == (2, "") and cause in line
    assert not list(Path().glob("*-fusion*"))


def test_limits_take_their_units():
    assert parse_limits("30", "95%", "1.5 GB", "20mJ", "12", None) == pytest.approx(
        {
            "min_fps": 30,
            "min_accuracy": 0.95,
            "max_memory_bytes": 1.5e9,
            "max_joules": 0.02,
            "max_size_bytes": 12e6,
        }
    )
