from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lprbench.analysis.search import search_result
from lprbench.analysis.search_schema import Question
from lprbench.report.page.picks import LITTLE_LOSS, picks_of
from lprbench.report.page.runs import Run
from lprbench.results.redaction import redact
from lprbench.results.schema import Composition, Entry, Prediction
from lprbench.results.store import load_result
from tests.analysis.misreadings import box_at, seen, tracked
from tests.analysis.runs import broken
from tests.report.page.devices import advice_on, detector, device, speed_only, timed


def picks_in(result):
    return list(picks_of(Run("run", result, one_of_many=False)))


@settings(max_examples=8)
@given(st.integers(2, 5), st.integers(60, 300), st.booleans())
def test_both_picks_are_the_answers_of_fuse(models, plates, with_detectors):
    finders = [detector("big", 9, 0.9, 0.99), detector("small", 3, 0.95, 0.98)] * with_detectors
    result = device("abcde"[:models], *finders, plates=plates)
    [picks] = picks_in(result)
    floor = picks.best.selection_rate - LITTLE_LOSS
    for pick, question in (
        (picks.best, None),
        (picks.fast or picks.best, Question(min_accuracy=floor)),
    ):
        answer = search_result(result, question).answer
        forecast = answer.forecast
        assert (pick.rate, pick.latency_ms, pick.memory_bytes) == pytest.approx(
            (forecast.recognition_rate, forecast.latency_ms, forecast.memory_bytes)
        )
        assert [entry.label for entry in pick.readers] == list(answer.plan.run_shares)


def test_test_plates_take_no_part_in_a_choice_on_validation_plates():
    result = device("abcd")
    [before] = picks_in(result)
    for entry in result.entries:
        if entry.label in before.best.plan.models:
            entry.readings["lot"]["test"].texts = ["WRONG"] * 100
    [after] = picks_in(result)
    assert after.best.plan.run_shares == before.best.plan.run_shares
    assert (before.best.rate > 0.8, after.best.rate, after.best.basis) == (True, 0, "validation")


def test_a_card_names_each_part_and_says_what_is_predicted():
    advice = advice_on(device("abc", detector("yolo", 9, 0.9, 0.99)))
    best = advice.cards[0]
    assert best.sentences.startswith("Find plates with yolo on onnxruntime fp32. Read them with")
    assert "on onnxruntime int8" in best.sentences and "an estimated" in best.sentences
    assert [meaning for _, meaning in best.figures] == [
        "estimated to be read wholly right, of test plates",
        "frames a second, predicted",
        "peak host memory, predicted",
    ]
    assert any("measure the whole" in line for line in advice.caveats)


def test_without_validation_plates_only_the_best_pick_is_free_of_the_choice():
    advice = advice_on(device("abcde", plates=400, validated=False))
    best, fast = advice.cards
    assert "held-out plates" in best.sentences
    assert "the test plates it was chosen on" in fast.sentences
    assert any("flatters" in line for line in advice.caveats)


def test_one_reader_is_taken_on_its_fastest_entry_that_loses_nothing_on_validation():
    result = device("a")
    [card] = advice_on(result).cards
    int8 = result.entries[2]
    assert card.sentences == (
        "Read with a on onnxruntime int8. Of test plates, that reads "
        f"{int8.accuracy['lot'].recognition_rate:.1%} wholly right, at a measured "
        f"{int8.fps:.0f} plates a second, in 80.0 MB of memory."
    )


def test_detectors_alone_are_chosen_by_validation_recall():
    finders = [("big", 50, 0.9, 0.99), ("small", 10, 0.97, 0.975), ("tiny", 1, 1, 0.9)]
    best, fast = advice_on(device("", *(detector(*each) for each in finders))).cards
    assert (
        "with big" in best.sentences and "finds 90.0%, at a measured 20.0 frames" in best.sentences
    )
    assert "with small" in fast.sentences and any("5.0 times" in line for line in fast.grounds)


def test_untrained_models_give_speed_and_no_recommendation():
    models = [speed_only("trba", ms=4), speed_only("crnn"), speed_only("yolov4", "detection", 50)]
    advice = advice_on(device("", *models))
    [card] = advice.cards
    assert "no recommendation" in card.aim and "%" not in card.sentences and not card.figures
    assert "reader is crnn on onnxruntime fp32, at a measured 500 plates" in card.sentences
    assert "detector is yolov4" in card.sentences
    assert advice.caveats[0].endswith("never chosen: trba, crnn, yolov4.")


def test_flags_failures_and_a_journal_become_caveats():
    result = device("a", broken("b"), broken("c", "unsupported"), complete=False)
    result.entries[2].flags = {"throttled": "Cool it."}
    advice = advice_on(result)
    assert advice.cards[0].figures[1][1] == "plates a second, measured, in doubt"
    assert advice.caveats[0] == "The speed of a is in doubt (throttled). Cool it."
    said = " ".join(advice.caveats)
    assert "1 failed and 1 unsupported" in said and "cut short" in said and "b, c." in said


@pytest.mark.parametrize("key", ["test_fingerprint", "sha256"])
def test_a_recipe_that_was_chosen_on_these_test_plates_says_so_even_when_redacted(key):
    result = device("a")
    setattr(result.datasets[0], key, "those plates")
    result.entries = result.entries[:1]
    predicted = Prediction(chosen_on=["those plates"])
    result.entries[0].task = "ensemble"
    result.entries[0].composition = Composition(
        members=["x", "y"], strategy="hc", predicted=predicted
    )
    [card] = advice_on(redact(result)).cards
    assert card.sentences.startswith("Deploy a on onnxruntime fp32, made of x and y voting by hc.")
    assert "it was chosen on" in card.sentences and "measured" in card.sentences


def test_a_measured_pipeline_is_given_by_frame():
    result = tracked([seen(box_at(0)), seen(box_at(0), "WRONG")], [box_at(0)] * 2)
    made_of = {"composition": {"members": ["a"], "strategy": "hc", "detector": "yolo"}}
    result.entries = [Entry.model_validate(dict(result.entries[0]) | timed(40) | made_of)]
    [card] = advice_on(result).cards
    assert card.aim == "Measured pipeline" and "made of yolo, then a." in card.sentences
    assert "reads 50.0% wholly right, at a measured 25.0 frames a second" in card.sentences


def test_models_of_one_dataset_each_get_a_choice_for_it():
    result, other = device("ab"), device("cd", dataset="road")
    result.entries += other.entries
    result.datasets += other.datasets
    chosen = {(*p.best.datasets, e.label) for p in picks_in(result) for e in p.best.readers}
    assert {dataset for dataset, _ in chosen} == {"lot", "road"}
    assert chosen <= {("lot", "a"), ("lot", "b"), ("road", "c"), ("road", "d")}


def test_the_stored_first_result_has_a_recommendation():
    advice = advice_on(load_result(Path(__file__).parents[2] / "results" / "version-1.json"))
    assert "91.7% wholly right, at a measured 616 plates a second" in advice.cards[0].sentences
    assert "in doubt (busy)" in advice.caveats[0] and "synthetic" in advice.caveats[-1]
