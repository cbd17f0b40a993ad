from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lprbench.data.datasets import load_dataset
from lprbench.data.images import read_image
from lprbench.data.synth import fonts
from lprbench.data.synth.dataset import synthetic_dataset
from lprbench.data.synth.generator import Generator
from lprbench.data.synth.output import share_out
from lprbench.data.synth.spec import SynthSpec


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in Path(folder).rglob("*")}


@pytest.mark.parametrize(
    ("arguments", "spec"),
    [
        ([], SynthSpec()),
        (["--region", "kr", "--region", "cn"], SynthSpec(regions=("kr", "cn"))),
        (["--framing", "loose", "--two-rows", 1], SynthSpec(framings={"loose": 1}, two_rows=1)),
        (["--kind", "scenes", "--seed", 4], SynthSpec(kind="scenes", seed=4)),
        (["--kind", "sequences", "--frames", 2], SynthSpec(kind="sequences", frames=2)),
    ],
)
def test_the_folder_reads_back_as_it_was_drawn(cli, arguments, spec):
    if "kr" in spec.regions and not fonts.font_for("京가"):
        pytest.skip("no Korean and Chinese typeface is installed")
    outcome = cli("data", "synth", "--out", "set #1", "--count", 20, *arguments)
    assert outcome.code == 0
    assert "20 images (16 train, 2 val, 2 test)" in outcome.stdout
    read = load_dataset(Path("set #1"))
    drawn = synthetic_dataset(spec, {"train": 16, "val": 2, "test": 2})
    assert read.skipped == []
    for ours, theirs in zip(drawn.samples, read.samples, strict=True):
        for field in ("name", "plates", "split", "track"):
            assert getattr(ours, field) == getattr(theirs, field)
        assert np.array_equal(read_image(ours), read_image(theirs))


def test_a_set_is_replaced_only_with_force_and_then_wholly(cli):
    cli("data", "synth", "--out", "set", "--count", 20)
    before = contents("set")
    refused = cli("data", "synth", "--out", "set", "--count", 3)
    assert refused.code == 2 and "--force" in refused.stderr
    assert contents("set") == before
    cli("data", "synth", "--out", "set", "--count", 3, "--split", "test", "--force")
    assert len(contents("set")) == 5
    assert len(load_dataset(Path("set")).split("test")) == 3


@pytest.mark.parametrize("own_file", ["notes.txt", "train/car.png", "annotations.csv"])
def test_force_never_removes_the_users_files(cli, own_file):
    cli("data", "synth", "--out", "set", "--count", 10)
    Path("set", own_file).write_text("mine")
    before = contents("set")
    outcome = cli("data", "synth", "--out", "set", "--force")
    assert outcome.code == 2 and own_file in outcome.stderr
    assert contents("set") == before


def test_an_interrupted_run_leaves_the_old_set(cli, monkeypatch):
    cli("data", "synth", "--out", "set", "--count", 10)
    before, render = contents("set"), Generator.render

    def interrupted(self, index):
        if index == 3:
            raise KeyboardInterrupt
        return render(self, index)

    monkeypatch.setattr(Generator, "render", interrupted)
    assert cli("data", "synth", "--out", "set", "--seed", 1, "--force").code != 0
    assert contents("set") == before


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--region", "fr"], "'eu'"),
        (["--kind", "video"], "'sequences'"),
        (["--framing", "wide"], "'loose'"),
        (["--split", "tran"], "Did you mean 'train'"),
        (["--two-rows", "nan"], "two_rows"),
        (["--fonts", "nowhere"], "nowhere is not a folder"),
        (["--frames", 5], "--kind sequences"),
        (["--scene-width", 800], "--kind scenes"),
        (["--kind", "scenes", "--scene-width", 99999], "4096"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(cli, arguments, cause):
    outcome = cli("data", "synth", *arguments)
    assert outcome.code == 2
    assert cause in outcome.stderr and outcome.stderr.count("\n") == 1
    assert contents(".") == {}


@given(
    st.integers(1, 10**6), st.sets(st.sampled_from(["train", "val", "test"])), st.integers(1, 50)
)
def test_shares_add_up_and_cut_at_most_one_sequence(count, splits, frames):
    counts = share_out(count, list(splits), frames)
    assert sum(counts.values()) == count
    assert set(counts) <= (splits or {"train", "val", "test"})
    assert sum(number % frames > 0 for number in counts.values()) <= 1
