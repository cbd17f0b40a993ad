"""What the papers' suites plan for the folders that they are given. Nothing is trained here."""

from collections import Counter
from dataclasses import replace
from importlib.util import find_spec

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lprbench.bench.plan import make_plan
from lprbench.bench.study import plan_study
from lprbench.bench.suite import load_suite
from lprbench.data.datasets import load_dataset
from lprbench.data.records import Dataset, Plate, Sample, fingerprint
from lprbench.errors import InputError
from lprbench.models.model import Provenance
from lprbench.results.variants import Variant
from lprbench.training.missing_splits import cut_missing_splits
from tests.paper_sets import (
    write_ai_hub,
    write_aolp,
    write_openalpr,
    write_shrunk_suite,
    write_ufpr,
)

V4 = "resnet-attn-lstm"


@pytest.fixture
def study(tmp_path):
    def plan(suite, *paths, **flags):
        return plan_study(load_suite(str(suite), datasets=list(paths), **flags), tmp_path / "out")

    return plan


def test_folders_are_matched_by_layout_by_name_or_as_named(study, tmp_path):
    given = [
        write_openalpr(tmp_path / "OpenALPR_EU"),
        f"rodosol={write_ufpr(tmp_path / 'tolls', 'R')}",
        write_ufpr(tmp_path / "UFPR-ALPR dataset"),
        write_aolp(tmp_path / "taiwan"),
    ]
    found = study("paper-f", *given)
    assert {each.expected.name: each.source.path.name for each in found.found} == {
        "AOLP": "taiwan",
        "UFPR-ALPR": "UFPR-ALPR dataset",
        "RodoSol-ALPR": "tolls",
        "OpenALPR-EU": "OpenALPR_EU",
    }
    assert len(found.absent) == 8 and len(found.trainings) == 12
    for training in found.trainings:
        assert [use.name for use in training.recipe.datasets] == [
            "AOLP",
            "UFPR-ALPR",
            "RodoSol-ALPR",
        ]


@pytest.mark.parametrize(
    ("folders", "message"),
    [
        (["cars"], "cars is none. Say which it is with --dataset NAME="),
        (["ufpr-and-ssig"], "could be SSIG-SegPlate or UFPR-ALPR"),
        (["ufpr-1", "ufpr-2"], "are both UFPR-ALPR"),
        (["UFRP=cars"], "'UFRP' is none"),
        (["ufpr/testing"], "test plates are never trained on"),
        (["pku"], "needs a dataset to train on"),
        ([], "Add --dataset PATH for one or more of: Caltech-Cars"),
    ],
)
def test_folders_that_do_not_fit_are_refused(study, tmp_path, monkeypatch, folders, message):
    monkeypatch.chdir(tmp_path)
    for folder in folders:
        write_ufpr(tmp_path / folder.rpartition("=")[2].removesuffix("/testing"))
    with pytest.raises(InputError, match=message):
        study("paper-f", *folders)


@pytest.mark.skipif(not find_spec("ultralytics"), reason="needs the yolo extra")
def test_paper_k_plans_its_matrix_for_each_dataset(study, tmp_path):

    found = study("paper-k", write_ufpr(tmp_path / "ufpr"), write_ai_hub(tmp_path / "172"))
    readers = (V4, "mobilenet-transformer", "resnet-transformer")
    decoders = [(1, 1), (2, 2), (4, 4), (6, 7), (14, 14)]
    assert {each.label: len(each.missing_seeds) for each in found.trainings} == {
        **{f"{model}@paper-k.{name}": 3 for model in readers for name in ("AI-HUB", "UFPR-ALPR")},
        **{f"mobilenet-transformer@paper-k+layers{a}+heads{b}.AI-HUB": 3 for a, b in decoders},
        **{f"yolov12-{scale}@paper-k.UFPR-ALPR": 1 for scale in "nsm"},
    }
    for each in found.trainings:
        variant = Variant.parse(each.recipe.variant)
        assert each.recipe.options == variant.options
        assert [use.name for use in each.recipe.datasets] == [variant.dataset]
    assert "yolov12-n is not trained on AI-HUB, which has no plate boxes." in found.notes
    plan = found.plan(tmp_path)
    assert len(plan.models) == 36 and f"{V4}@paper-k.AI-HUB#seed2" in plan.models
    assert plan.suite.try_unsupported


def test_model_picks_among_the_trainings_and_adds_others(study, tmp_path):
    models = ["trba", "cr-net", "crnn-mini"]
    found = study("paper-f", write_aolp(tmp_path / "aolp"), models=models)
    assert list(found.plan(tmp_path).models) == ["crnn-mini", "trba@paper-f"]
    assert found.notes == ["cr-net is not trained on AOLP, which has no character boxes."]


def test_weights_are_reused_only_for_the_same_data_and_recipe(study, tmp_path):
    def folder(*paths, **settings):
        suite = write_shrunk_suite(tmp_path / "s.yaml", "paper-f", lambda _: {"settings": settings})
        return study(suite, *paths, models=["crnn"]).trainings[0].folder

    ufpr, aolp = write_ufpr(tmp_path / "ufpr"), write_aolp(tmp_path / "aolp")
    first = folder(ufpr, aolp)
    ufpr = ufpr.rename(tmp_path / "ufpr-moved")
    assert folder(aolp, ufpr, write_openalpr(tmp_path / "openalpr-eu"), seeds=[0, 1]) == first
    others = [folder(ufpr), folder(ufpr, aolp, steps=9)]
    label = next(ufpr.glob("training/*/*.txt"))
    label.write_text(label.read_text().replace("UA", "UB"))
    others.append(folder(ufpr, aolp))
    label.with_suffix(".png").write_bytes(next(aolp.rglob("*.jpg")).read_bytes())
    assert len({first, *others, folder(ufpr, aolp)}) == 5


def test_a_seed_with_an_unfinished_state_is_not_taken_as_trained(study, tmp_path):
    (training,) = study("paper-k", write_ufpr(tmp_path / "ufpr"), models=[V4]).trainings
    training.folder.mkdir(parents=True)
    for path in (
        training.outputs(0).weights,
        training.outputs(1).weights,
        training.outputs(1).state,
    ):
        path.touch()
    assert training.missing_seeds == [1, 2]
    assert training.checkpoints == [training.outputs(0).weights]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"settings": {"step": 2}}, "in the settings for crnn: unknown key 'step'"),
        ({"settings": {"datasets": ["pku"]}}, "the suite itself sets 'datasets'"),
        ({"settings": {"options": {"hiden": 2}}}, "Did you mean 'hidden'"),
        ({"only": ["PKU"]}, "'only' names PKU, which is no intra set"),
        ({"models": ["crnn"], "settings": {}}, "trains crnn@paper-f twice"),
    ],
)
def test_a_faulty_train_section_is_refused_before_any_training(study, tmp_path, change, message):
    suite = write_shrunk_suite(tmp_path / "s.yaml", "paper-f", lambda _: change)
    with pytest.raises(InputError, match=message):
        study(suite, write_ufpr(tmp_path / "ufpr"), models=["crnn"])


def test_a_plan_is_not_made_without_the_training(tmp_path):
    with pytest.raises(InputError, match="trains its models first"):
        make_plan(load_suite("paper-f"), tmp_path)


def test_a_cross_set_with_training_plates_is_named(study, tmp_path):
    cross = write_openalpr(tmp_path / "openalpr-eu", ["UA00", "EU01"])
    (note,) = study("paper-f", write_ufpr(tmp_path / "ufpr"), cross).notes
    assert note.startswith("1 of the 2 test plates of OpenALPR-EU have the text of a training")


def test_weights_that_learnt_a_whole_set_are_not_scored_on_a_cut_of_it(study, tmp_path):
    aolp = write_aolp(tmp_path / "aolp")
    (planned,) = study("paper-f", aolp, models=["crnn-mini"]).plan(tmp_path).datasets
    whole = Provenance(variant="v", seen=(fingerprint(load_dataset(aolp).samples),))
    assert planned.was_seen_by(whole)
    assert not planned.was_seen_by(Provenance(variant="v"))


@given(st.lists(st.tuples(st.integers(0, 20), st.integers(0, 20)), min_size=1), st.floats(0.1, 0.9))
def test_cut_splits_share_no_vehicle_and_ignore_order(cars, share):
    samples = [
        Sample(str(at), "", (Plate(str(text)),), track=str(track))
        for at, (text, track) in enumerate(cars)
    ]
    one, other = (Dataset("set", "csv", s, has_splits=False) for s in (samples, samples[::-1]))
    cut_missing_splits(one, share)
    cut_missing_splits(other, share)
    assert one.samples == other.samples[::-1] and one.split("train")
    assert [replace(sample, split="test") for sample in one.samples] == samples
    for key in (lambda sample: sample.track, lambda sample: sample.plates):
        pairs = {(key(sample), sample.split) for sample in one.samples}
        assert set(Counter(car for car, _ in pairs).values()) == {1}


_WORDS = st.from_regex(r"[A-Za-z][\w-]{0,8}", fullmatch=True)


@given(
    _WORDS,
    st.dictionaries(st.sampled_from(["layers", "max_length"]), st.integers(0, 99)),
    st.none() | _WORDS,
)
def test_a_variant_is_read_back_from_its_name(name, options, dataset):
    assert Variant.parse(str(Variant(name, options, dataset))) == (name, options, dataset)
