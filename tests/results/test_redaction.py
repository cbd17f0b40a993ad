import json
from typing import get_args

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from lprbench.analysis.fusion import fuse_pool
from lprbench.analysis.result_pool import pool_from_result
from lprbench.device.pipeline.text import fold
from lprbench.device.pipeline.vote import STRATEGIES, vote
from lprbench.results.pipeline import FrameLabels, LabelledFrame, LabelledSequence, Sightings
from lprbench.results.record import Record
from lprbench.results.redaction import redact
from lprbench.results.schema import Result, SkippedRecord
from lprbench.results.stand_ins import shorten_confidences, stand_in_texts
from tests.analysis.runs import broken, reader, run_of
from tests.analysis.samples import trio

texts = st.text("AB가O0I1", max_size=4)
confidences = st.floats(0, 1) | st.sampled_from([0.5, 0.5 + 1e-12, 0.99999991, 0.99999992])
SIGHTING = {"track": 0, "box": (0, 0, 1, 1), "detected": True, "read": True}
SIGHTING |= {"raw_text": "KX1", "raw_confidence": 1, "text": "KX1", "confidence": 1}

# Every key that holds free text, and so must be known either to be harmless or to be removed.
REMOVED = {
    "PlateColumns": "images truths",
    "Readings": "texts",
    "SkippedRecord": "name reason",
    "DatasetRecord": "notes",
    "Entry": "notes reason",
}
HARMLESS = {
    "Result": "lprbench_version created suite plan_sha256",
    "PlatformRecord": "name label board gpu cpu machine system release power_mode governor",
    "DatasetRecord": "name layout sha256 sha256_by_task test_fingerprint cropped_by",
    "Entry": "model runtime precision label variant trained_on seen weights_sha256 artefact_sha256 "
    "arithmetic provider versions gpu uncounted_operators flags",
    "Composition": "members strategy detector",
    "Prediction": "platform chosen_on",
    "Parity": "source",
    "Quantisation": "calibrated_on float_layers",
    "Energy": "source covers",
    "Conditions": "power_mode throttling",
}


def text_keys(annotation, key=""):
    if annotation is str:
        yield key
    elif annotation in (FrameLabels, Sightings):
        return
    elif isinstance(annotation, type) and issubclass(annotation, Record):
        for name, field in annotation.model_fields.items():
            yield from text_keys(field.annotation, f"{annotation.__name__}.{name}")
    else:
        is_mapping = getattr(annotation, "__origin__", None) is dict
        for argument in get_args(annotation)[is_mapping:]:
            yield from text_keys(argument, key)


def test_every_text_of_the_schema_has_been_considered():
    tables = (*REMOVED.items(), *HARMLESS.items())
    known = {f"{record}.{key}" for record, keys in tables for key in keys.split()}
    assert set(text_keys(Result)) - known == set(), (
        "If these can hold a plate's text or an image's name, remove them in results/redaction.py. "
        "Then list them above."
    )


def test_no_plate_or_image_is_left_anywhere_and_the_original_is_untouched():
    entry = reader(wrong=(3,), notes=["misread KX0003"], gallery=["KX0003"])
    entry["accuracy"]["lot"]["worst"] = "KX0003"
    entry["readings"]["gone"] = entry["readings"]["lot"]
    result = run_of(entry, broken("b", reason="cannot decode KX0001.jpg"), later={"a": "KX0001"})
    dataset = result.datasets[0]
    dataset.skipped = [SkippedRecord(name="KX9.jpg", reason="its text KX9 is too short")]
    dataset.notes, dataset.plates["test"].tracks = ["see KX0001"], ["KX-track"]
    frame = LabelledFrame("KX1.jpg", [((0, 0, 1, 1), "KX1")])
    dataset.frames = FrameLabels.of([LabelledSequence([frame])])
    result.entries[0].sightings = {"lot": Sightings.of([[SIGHTING]])}
    before = result.model_dump_json()
    written = redact(result).model_dump_json()
    assert "KX" not in written and "jpg" not in written
    assert result.model_dump_json() == before
    copy = Result.model_validate_json(written)
    assert copy.redacted and len(copy.datasets[0].skipped) == 1
    assert set(copy.datasets[0].plates["test"].truths) == {"AAAAAA"}


def test_stored_figures_stay():
    result = run_of(reader(wrong=(3,)), broken("b", "unsupported", "the Nano has no INT8"))
    before, after = (
        [entry.model_dump(exclude={"readings"}) for entry in each.entries]
        for each in (result, redact(result))
    )
    assert after == before
    assert redact(redact(result)) == redact(result)


def test_a_redacted_result_fuses_alike():
    plain, hidden = (fuse_pool(pool_from_result(each)) for each in (trio(), redact(trio())))
    assert hidden.ensembles == plain.ensembles


@given(texts.filter(bool), st.lists(st.tuples(texts, confidences), min_size=1, max_size=7))
def test_every_strategy_has_the_same_outcome_on_stand_ins(truth, ballots):
    read, sure = zip(*ballots, strict=True)
    hidden = stand_in_texts([truth, *read])
    short = shorten_confidences(np.array(sure)[:, None])[:, 0]
    for form in (str, fold):
        plain_truth, *plain = map(form, (truth, *read))
        hidden_truth, *stand_ins = map(form, hidden)
        for strategy in STRATEGIES:
            fused, stand_in = vote(plain, sure, strategy), vote(stand_ins, short, strategy)
            assert len(stand_in) == len(fused)
            assert [stand_in == each for each in (hidden_truth, *stand_ins)] == [
                fused == each for each in (plain_truth, *plain)
            ]


@given(st.lists(st.text("ABCD", max_size=5), min_size=1, max_size=6), st.permutations("WX가7"))
def test_stand_ins_do_not_depend_on_which_characters_were_read(plate, others):
    swapped = [text.translate(dict(zip(b"ABCD", others, strict=True))) for text in plate]
    assert stand_in_texts(swapped) == stand_in_texts(plate)
    assert stand_in_texts(plate)[0] == "A" * len(plate[0])


def test_a_hundred_members_that_all_disagree_stay_apart():
    assert len(set(stand_in_texts([chr(0xAC00 + number) for number in range(100)]))) == 100


def test_confidences_lose_only_digits_that_decide_nothing():
    sure = np.array([[0.123456789, 0.9999912345678, 0.51234561], [0.7, 1.0, 0.51234562]])
    assert json.dumps(shorten_confidences(sure).tolist()) == (
        "[[0.1235, 0.999991235, 0.51234561], [0.7, 1.0, 0.51234562]]"
    )
