import json
import os
import subprocess

import numpy as np
import pytest

from lprbench.data.synth.generator import Generator
from lprbench.data.synth.spec import SynthSpec
from lprbench.deploy.recipe import DEFAULT_RECIPE, load_recipe
from lprbench.deploy.saving import write_recipe
from lprbench.errors import InputError
from tests.deploy.tiny import write_reader, write_tiny_recipe


@pytest.fixture
def readers(tmp_path):
    return [write_reader(tmp_path / "exported", number) for number in range(2)]


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ({"strategy": "mv-hd"}, "Did you mean 'mv-hc'"),
        ({"order": [0, 0]}, "each number from 0 to 1 once"),
        ({"alone_above": 0.9}, "need a calibration"),
        ({"strategy": "weighted", "calibration": [[1, 0]]}, "each of the 2 members"),
        ({"quorum": 2}, "unknown key"),
    ],
)
def test_a_rule_that_cannot_be_carried_out_is_refused(tmp_path, readers, rule, cause):
    recipe, _ = write_tiny_recipe(tmp_path, readers)
    content = recipe.model_dump(mode="json") | {"fusion": rule}
    (tmp_path / "recipe.json").write_text(json.dumps(content))
    with pytest.raises(InputError, match=cause):
        load_recipe(tmp_path)


def test_saving_over_a_recipe_drops_its_files_and_keeps_the_users(tmp_path, readers):
    folder = tmp_path / "recipe"
    write_tiny_recipe(folder, readers)
    (folder / "notes.txt").write_text("mine")
    write_tiny_recipe(folder, readers[1:])
    assert {path.name for path in folder.iterdir()} == {"0.onnx", "notes.txt", "recipe.json"}
    assert load_recipe(folder).members[0].weights_sha256 == "1"


@pytest.mark.parametrize("name", ["device/__init__.py", "recipe.json", "1.onnx"])
def test_a_users_file_of_the_same_name_stops_the_save(tmp_path, readers, name):
    recipe, sources = write_tiny_recipe(tmp_path / "made", readers)
    mine = tmp_path / "project" / name
    mine.parent.mkdir(parents=True)
    mine.write_text("mine")
    with pytest.raises(InputError, match="no part of a recipe"):
        write_recipe(recipe, sources, tmp_path / "project", with_device_code=True)
    assert [path for path in (tmp_path / "project").rglob("*") if path.is_file()] == [mine]
    assert mine.read_text() == "mine"


def test_a_damaged_or_unfinished_recipe_can_be_saved_again(tmp_path, readers):
    recipe, sources = write_tiny_recipe(tmp_path, readers)
    for spoil in (lambda: (tmp_path / "0.onnx").write_text(""), (tmp_path / "recipe.json").unlink):
        spoil()
        write_recipe(recipe, sources, tmp_path, with_device_code=True)
        assert load_recipe(tmp_path) == recipe
    (tmp_path / "1.onnx").write_text("mine now")
    write_tiny_recipe(tmp_path, readers[:1])
    assert (tmp_path / "1.onnx").read_text() == "mine now"


def test_the_default_is_onnx_with_a_detector_in_12_mb():
    recipe = load_recipe(DEFAULT_RECIPE)
    assert recipe.detectors and {part.runtime for part in recipe.parts} == {"onnxruntime"}
    assert all(part.provenance.seen for part in recipe.members)
    assert sum(path.stat().st_size for path in DEFAULT_RECIPE.iterdir()) <= 12_000_000


ON_A_BOARD = """
import json, numpy
from device.parts import open_part
from device.pipeline.ensemble import Ensemble
recipe = json.load(open("recipe.json", encoding="utf-8"))
ensemble, crops = Ensemble(recipe, ".", threads=2), numpy.load("crops.npz")
open_part(recipe["detectors"][0], ".", 1)
print(" ".join(ensemble(crops["arr_%d" % n]).text for n in range(len(crops.files))))
"""


def test_the_default_reads_on_python_36_with_onnxruntime_1_10(tmp_path):
    python = os.environ.get("LPRBENCH_TEST_PYTHON36")
    if not python:
        pytest.skip("LPRBENCH_TEST_PYTHON36 does not name a Python 3.6; .ci/run sets one up")
    recipe = load_recipe(DEFAULT_RECIPE)
    write_recipe(
        recipe,
        {name: DEFAULT_RECIPE / name for name in recipe.files},
        tmp_path,
        with_device_code=True,
    )
    generator = Generator(SynthSpec(framings={"tight": 1}, two_rows=0), "test")
    crops, plates = zip(*map(generator.render, range(20)), strict=True)
    np.savez(tmp_path / "crops.npz", *crops)
    texts = subprocess.check_output([python, "-c", ON_A_BOARD], cwd=tmp_path, text=True).split(" ")
    right = [text.strip() == plate.text for text, (plate,) in zip(texts, plates, strict=True)]
    assert sum(right) >= 15
