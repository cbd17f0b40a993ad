"""Questions put to results: entries, limits, detectors and several devices."""

import pytest

from lprbench.analysis.fleet import search_results
from lprbench.analysis.search import search_result
from lprbench.analysis.search_schema import Question
from lprbench.errors import InputError
from lprbench.results.redaction import redact
from tests.analysis.samples import TRUTHS, entry, result_of, trio

MB = 10**6


def ask(result, **question):
    return search_result(result, Question(**question)).answer


def costly(model, texts, ms, runtime="onnxruntime", megabytes=10, **changes):
    """Its runtime takes 100 MB, and it draws 1 W."""
    return entry(
        model,
        texts,
        ms,
        runtime=runtime,
        peak_memory_bytes=(100 + megabytes) * MB,
        model_memory_bytes=megabytes * MB,
        size_bytes=megabytes * MB,
        energy={"source": "", "covers": "", "watts": 1, "joules": ms / 1000},
        **changes,
    )


def readers(a=4.0, b=1.0, c=0.5):
    """All three are right together, in 4.5 ms. Alone, `a` and `b` read three of four plates."""
    return [
        costly("a", ["XX1", "CD2", "EF3", "GO4"], a),
        costly("b", ["AB1", "XX2", "EF3", "GO4"], b),
        costly("c", ["AB1", "CD2", "XX3", "G04"], c),
    ]


def detector(label, ms, val, test, **changes):
    def scores(recall):
        rates = {"precision": 1, "recall": recall, "f1": recall, "ap": recall}
        return {"road": {"n": 9, "images": 9, "iou_50": rates, "iou_70": rates}}

    found = {"validation_detection": val and scores(val), "detection": scores(test)}
    return costly(label, [], ms, task="detection", readings={}, **found, **changes)


@pytest.mark.parametrize(
    ("question", "models", "unmet"),
    [
        ({}, "bac", []),
        ({"min_fps": 1000}, "b", []),
        ({"min_fps": 1001}, "c", []),
        ({"min_fps": 5000}, "c", ["min_fps"]),
        ({"min_accuracy": 0.5}, "c", []),
        ({"min_accuracy": 0.75}, "b", []),
        ({"min_accuracy": 0.5, "min_fps": 500}, "b", []),
        ({"min_accuracy": 1, "min_fps": 1000}, "b", ["min_accuracy"]),
        ({"max_memory_bytes": 130 * MB}, "bac", []),
        ({"max_memory_bytes": 129 * MB}, "b", []),
        ({"max_memory_bytes": 50 * MB}, "b", ["max_memory_bytes"]),
        ({"max_joules": 0.0009}, "c", []),
        ({"max_size_bytes": 29 * MB}, "b", []),
    ],
)
def test_a_question_gets_the_best_that_fits_or_else_the_nearest(question, models, unmet):
    answer = ask(result_of(*readers()), **question)
    assert ("".join(answer.plan.models), answer.unmet) == (models, unmet)


def test_costs_follow_the_share_of_plates_that_each_member_runs_on():
    answer = ask(result_of(*readers()))
    assert answer.plan.run_shares == {"c": 1, "b": 1, "a": 0.75}
    costs = answer.forecast
    assert (costs.latency_ms, costs.joules) == pytest.approx((4.5, 0.0045))
    assert (costs.memory_bytes, costs.size_bytes, answer.rule.order) == (
        130 * MB,
        30 * MB,
        (2, 0, 1),
    )
    assert ask(trio()).forecast.memory_bytes is None


def test_a_faster_entry_is_taken_unless_it_loses_accuracy():
    a, b, c = readers()
    same = costly("a", a["readings"]["lot"]["test"]["texts"], 2, "torch")
    worse = costly("a", ["X"] * 4, 0.1, precision="int8")
    result = result_of(a, same, worse, b, c, entry("mix", TRUTHS, task="ensemble"))
    assert {(m.name, m.latency_ms) for m in ask(result).members} == {("a", 2), ("b", 1), ("c", 0.5)}
    # A second runtime takes another 100 MB.
    assert ask(result).forecast.memory_bytes == 230 * MB
    frugal = ask(result, max_memory_bytes=200 * MB)
    assert [member.runtime for member in frugal.members] == ["onnxruntime"] * 3


@pytest.mark.parametrize(
    ("question", "precision"),
    [
        ({}, "fp16"),
        ({"min_fps": 5000}, "bf16"),
        ({"max_size_bytes": 2 * MB}, "int8"),
        ({"max_memory_bytes": 102 * MB}, "int8"),
        ({"max_joules": 2e-5}, "int8"),
        ({"min_accuracy": 1}, "fp32"),
    ],
)
def test_a_limit_that_any_entry_keeps_is_kept(question, precision):
    def reader(precision, wrong, ms, **changes):
        return costly("a", ["X"] * wrong + truths[wrong:], ms, precision=precision, **changes)

    truths = TRUTHS * 100
    small = reader("int8", 200, 9, megabytes=1)
    small["energy"]["joules"] = 1e-5
    others = [reader("fp32", 0, 4), reader("fp16", 1, 2), reader("bf16", 100, 0.1)]
    result = result_of(*others, small, costly("b", ["X"] * 400, 5), repeats=100)
    answer = ask(result, **question)
    assert ([each.precision for each in answer.members], answer.unmet) == ([precision], [])


def test_a_detector_that_loses_recall_is_taken_if_only_it_is_fast_enough():
    exact, rough = detector("d", 40, 0.9, 0.9), detector("d", 10, 0.8, 0.8, precision="int8")
    lossy = costly("a", ["X"] * 4, 0.1, precision="int8")
    result = result_of(*readers(), lossy, exact, rough)
    assert ask(result, min_fps=20).detector.precision == "fp32"
    answer = ask(result, min_fps=30)
    assert (answer.detector.precision, answer.unmet) == ("int8", [])
    assert answer.readers.selection_rate == 1


def test_the_test_plates_of_a_choice_are_known_by_their_own_hash():
    result = trio()
    result.datasets[0].test_fingerprint = "crops"
    assert ask(result).chosen_on_tests_of == ["crops"]


@pytest.mark.parametrize("limit", ["max_memory_bytes", "max_joules", "max_size_bytes"])
def test_a_limit_on_what_was_not_measured_is_refused(limit):
    with pytest.raises(InputError, match=r"a onnxruntime fp32 lacks its .* cannot be held"):
        ask(trio(), **{limit: 1})


def test_the_detector_is_chosen_on_validation_scenes_and_limits_hold_a_frame():
    sizes = [detector("d:320", 5, 0.8, 0.9), detector("d:640", 20, 0.9, 0.5)]
    result = result_of(*readers(), *sizes, detector("raw", 1, 1, 1, trained=False))
    assert ask(result).detector.name == "d:640"
    one, many = (ask(result, min_fps=100, plates_per_frame=count) for count in (1, 5))
    assert (one.detector.name, len(one.members), many.plan.models) == ("d:320", 3, ["b"])
    assert (one.frame.latency_ms, one.readers.latency_ms, many.frame.fps) == (9.5, 4.5, 100)
    assert (one.frame.selection_rate, one.frame.recognition_rate) == (0.8, 0.9)
    assert (one.frame.memory_bytes, one.readers.memory_bytes) == (140 * MB, 130 * MB)
    assert ask(result, with_detector=False).frame is None
    on_tests = search_result(result_of(*readers(), detector("d", 5, None, 0.9)))
    assert "detector was chosen on test scenes" in on_tests.notes[-1]
    with pytest.raises(InputError, match="--plates-per-frame needs"):
        ask(trio(), plates_per_frame=2)


def test_a_detector_that_cut_the_crops_has_its_misses_counted_once():
    result = result_of(*readers(), detector("d", 5, 0.8, 0.8), detector("other", 1, 1, 1))
    result.datasets[0].cropped_by = "d"
    answer = ask(result)
    assert (answer.detector.name, answer.frame.recognition_rate) == ("d", 1)
    for_crops = search_result(result, Question(with_detector=False))
    assert "lot were cut by d, so the plates that it missed" in for_crops.notes[0]


def test_the_common_ensemble_fits_the_slowest_device_for_each_member():
    desk, board = result_of(*readers(a=1, b=9, c=0.5)), result_of(*readers(a=9, b=1, c=0.5))
    desk.entries += result_of(costly("only-here", TRUTHS, 3)).entries
    fleet = search_results([desk, board], Question(min_fps=500))
    assert [each.answer.plan.models for each in fleet.devices] == [["a"], ["b"]]
    assert [(each.plan.models, each.unmet) for each in fleet.common] == [(["c"], [])] * 2
    assert "only-here" in fleet.notes[0]
    orders = [list(each.plan.run_shares) for each in search_results([desk, board]).common]
    assert orders == [["c", "a", "b"], ["c", "b", "a"]]


def test_devices_must_share_plates_weights_and_a_detector():
    other_plates, other_weights = result_of(*readers()), result_of(*readers())
    other_plates.datasets[0].plates["test"].truths = ["LONGER"] * 4
    for each in other_weights.entries:
        each.weights_sha256 = "retrained"
    for other, cause in (
        (other_plates, "different plates"),
        (other_weights, "No reader is in every result"),
        (result_of(*readers(), detector("d", 5, 1, 1)), "--no-detector"),
    ):
        with pytest.raises(InputError, match=cause):
            search_results([result_of(*readers()), other])


@pytest.mark.parametrize("folded", [False, True])
def test_a_redacted_result_gives_the_same_plans_but_no_aligned_vote(folded):
    plain, hidden = (search_result(r, Question(folded=folded)) for r in (trio(), redact(trio())))
    assert hidden.plans == plain.plans and plain.folded == folded
    assert plain.plans[0].recognition_rate == (0.75 if folded else 0.5)
    assert "aligned" not in [trial.strategy for trial in hidden.further_votes]
    assert "redacted" in hidden.notes[-1]
