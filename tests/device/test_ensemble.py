import threading

import pytest

from lprbench.deploy.one_graph import join_members
from lprbench.deploy.recipe import load_recipe
from lprbench.deploy.saving import write_recipe
from lprbench.device.pipeline.ensemble import Ensemble
from lprbench.device.pipeline.preprocess import Preprocessor
from lprbench.errors import InputError
from tests.analysis.definitions import fused_text
from tests.deploy.tiny import CROPS, readings_of, write_reader, write_tiny_recipe


@pytest.fixture
def readers(tmp_path):
    """The first and the third share an input, and so do the other two."""
    specs = [{}, {"dtype": "uint8", "layout": "nhwc"}] * 2
    return [write_reader(tmp_path, number, 0.5, **spec) for number, spec in enumerate(specs)]


def open_ensemble(folder, threads=1):
    return Ensemble(load_recipe(folder).model_dump(mode="json"), str(folder), threads)


def full_votes(readers):
    casts = zip(*(readings_of(*reader) for reader in readers), strict=True)
    return [fused_text(cast, "mv-hc") for cast in casts]


def test_it_reads_what_its_members_vote_for_on_any_number_of_threads(tmp_path, readers):
    write_tiny_recipe(tmp_path, readers, order=[3, 1, 0, 2])
    in_turn, side_by_side = (list(map(open_ensemble(tmp_path, n), CROPS)) for n in (1, 3))
    assert [reading.text for reading in in_turn] == full_votes(readers)
    assert side_by_side == in_turn


def test_members_share_an_input_and_those_that_are_spared_need_none(tmp_path, readers, monkeypatch):
    calls, original = [], Preprocessor.__call__
    monkeypatch.setattr(Preprocessor, "__call__", lambda *a: calls.append(1) or original(*a))
    write_tiny_recipe(tmp_path, readers, strategy="hc")
    open_ensemble(tmp_path)(CROPS[0])
    assert len(calls) == 2
    write_tiny_recipe(tmp_path, readers, alone_above=0, calibration=[(1, 0)] * 4)
    open_ensemble(tmp_path)(CROPS[0])
    assert len(calls) == 3


def test_members_of_one_thread_each_run_at_the_same_time(tmp_path, readers):
    write_tiny_recipe(tmp_path, readers[:2])
    ensemble, both = open_ensemble(tmp_path, 2), threading.Barrier(2, timeout=10)
    for stage in ensemble.stages:
        stage.infer = lambda batch, infer=stage.infer: (both.wait(), infer(batch))[1]
    assert ensemble(CROPS[0]).text == full_votes(readers[:2])[0]


@pytest.mark.parametrize("threads", [1, 2])
def test_nan_is_an_error_and_not_a_reading(tmp_path, readers, threads):
    write_tiny_recipe(tmp_path, [readers[0], write_reader(tmp_path, 9, float("nan"))])
    with pytest.raises(ValueError, match="NaN"):
        open_ensemble(tmp_path, threads)(CROPS[0])


def test_one_graph_reads_as_its_members_do_apart(tmp_path, readers):
    recipe, sources = write_tiny_recipe(tmp_path / "apart", readers)
    write_recipe(*join_members(recipe, sources), tmp_path / "joined")
    apart, joined = (open_ensemble(tmp_path / name) for name in ("apart", "joined"))
    assert list(load_recipe(tmp_path / "joined").files) == ["members.onnx"]
    assert list(map(joined, CROPS)) == list(map(apart, CROPS))
    for alone, share in zip(apart.stages, joined.stages, strict=True):
        assert share(CROPS[1]) == alone(CROPS[1])
        facts = share.infer.describe(share.preprocess(CROPS[1])[0])
        assert facts["provider"] == "CPUExecutionProvider"
    recipe.members[1].runtime = "tflite"
    with pytest.raises(InputError, match="Add --runtime"):
        join_members(recipe, sources)
