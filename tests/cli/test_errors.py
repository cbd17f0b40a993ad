import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from lprbench.results.redaction import redact
from lprbench.results.store import write_result
from tests.analysis.misreadings import box_at, model, read_by, seen, sweep, tracked
from tests.footage import write_video

TRUTHS = ["AB1234", "CD5678", "EF9012"]


def two_models():
    first = model("[red]a", ["AB1284", "CD567", "EF9012"], sweep=sweep(0.25, 0.5, n=3))
    return read_by(TRUTHS, first, model("b", ["AB1284", *TRUTHS[1:]]))


def write_lot(folder, truths=TRUTHS):
    folder.mkdir()
    for at in range(len(truths)):
        Image.new("RGB", (80, 20), "blue").save(folder / f"{at}.png")
    rows = (f"{at}.png,{text}\n" for at, text in enumerate(truths))
    (folder / "annotations.csv").write_text("image_path,plate_text\n" + "".join(rows))
    return folder


def names_in(folder):
    return sorted(path.name for path in Path(folder).iterdir())


@pytest.fixture(autouse=True)
def sources(tmp_path):
    write_result(two_models(), tmp_path / "run.json")
    write_result(read_by(TRUTHS, model("a", TRUTHS)), tmp_path / "perfect.json")


def test_tables_and_charts_but_no_pictures_without_the_dataset(cli):
    outcome = cli("errors", "run.json")
    assert outcome.code == 0 and "add --dataset" in outcome.stderr
    lines = [" ".join(line.split()) for line in outcome.stdout.splitlines()]
    assert "[red]a onnxruntime fp32 2 50.0% 50.0%" in lines
    assert "0.png AB1234 2 of 2 AB12[8]4 ×2" in lines
    assert "1.png CD5678 1 of 2 CD567[_] ×1" in lines
    assert "[red]a onnxruntime fp32 11.1% 25.0% 50.0%" in lines
    charts = [f"lot-{name}.{end}" for name in ("confusions", "sweep") for end in ("png", "svg")]
    assert names_in("run-errors") == ["errors.json", *charts]


def test_the_dataset_gives_galleries_even_renamed_and_larger(cli, tmp_path):
    folder = write_lot(tmp_path / "renamed", [*TRUTHS, "XY1"])
    outcome = cli("errors", "run.json", "--dataset", folder, "--json", "--out", "here")
    assert json.loads(outcome.stdout) == json.loads(Path("here/errors.json").read_text())
    for name in ("worst", "labels"):
        assert Image.open(f"here/lot-{name}.png").getpixel((100, 140)) == (0, 0, 255)


def test_other_data_is_refused_before_anything_is_written(cli, tmp_path):
    folder = write_lot(tmp_path / "lot", ["AB1234", "CD5670", "EF9012"])
    outcome = cli("errors", "run.json", "--dataset", folder)
    assert outcome.code == 2 and "no plate CD5678 in 1.png" in outcome.stderr
    assert not Path("run-errors").exists()


def test_the_runs_datasets_that_no_reader_was_scored_on_are_passed_over(cli, tmp_path):
    write_video(tmp_path / "clips/AB123CD.avi", [np.zeros((32, 32, 3), np.uint8)] * 2)
    outcome = cli("errors", "run.json", "--dataset", "clips", "--dataset", write_lot(Path("lot")))
    assert outcome.code == 0 and "of clips: it has no gallery" in outcome.stderr
    assert "lot-worst.png" in names_in("run-errors")


def test_a_pipeline_gives_paper_ks_four_tables(cli):
    rows = [seen(box_at(0), "AZH5611", detected=at == 0) for at in range(4)]
    write_result(tracked([*rows, None], [box_at(3 * at) for at in range(5)]), Path("gate.json"))
    shown = cli("errors", "gate.json").stdout
    assert all(f"Paper K's Table {number})" in shown for number in (9, 10, 11, 12))
    lines = [" ".join(line.split()) for line in shown.splitlines()]
    assert "moderate 4 3.4 4.5 60.0 4 57.1% 57.1%" in lines
    assert "no box 1 - - - - - -" in lines
    assert "Frozen, as the tracker carried it 4 4 100.0%" in lines
    assert "Structural collapse, vote: none 4 5 80.0%" in lines
    assert "The median labelled box is 200 x 60 px." in lines


def test_datasets_whose_file_names_would_collide_keep_their_own_charts(cli):
    result = read_by(TRUTHS, model("a", ["AB1284", *TRUTHS[1:]]))
    result.datasets.append(result.datasets[0].model_copy(update={"name": "LOT"}))
    result.entries[0].readings["LOT"] = result.entries[0].readings["lot"]
    write_result(result, Path("two.json"))
    assert cli("errors", "two.json").code == 0
    assert {"1-lot-confusions.png", "2-LOT-confusions.png"} < set(names_in("two-errors"))


def test_nothing_is_replaced_unasked_and_never_the_result(cli):
    assert "Labels were not checked" in cli("errors", "perfect.json").stdout
    assert "perfect-errors-2" in cli("errors", "perfect.json").stdout
    kept = Path("perfect-errors/errors.json")
    kept.write_text("mine")
    assert cli("errors", "perfect.json", "--out", kept.parent).code == 2
    assert kept.read_text() == "mine"
    assert cli("errors", "perfect.json", "--force").code == 0 and kept.read_text() != "mine"
    Path("perfect.json").replace(kept)
    assert cli("errors", kept, "--out", kept.parent, "--force").code == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["redacted.json"], "redacted.json is redacted"),
        (["untrained.json"], "no readings of test plates by a trained model"),
        (["absent.json"], "is not a file"),
        (["run.json", "--model", "bb"], "Did you mean 'b'?"),
        (["run.json", "--runtime", "tflite"], "Choose from: onnxruntime"),
        (["run.json", "--out", "new.json"], "Give a folder"),
        (["run.json", "--layout", "csv"], "describe --dataset"),
    ],
)
def test_bad_input_gets_one_line(cli, arguments, message):
    write_result(redact(two_models()), Path("redacted.json"))
    write_result(read_by(TRUTHS, model("a", TRUTHS, trained=False)), Path("untrained.json"))
    outcome = cli("errors", *arguments)
    assert (outcome.code, outcome.stdout, outcome.stderr.count("\n")) == (2, "", 1)
    assert message in outcome.stderr
