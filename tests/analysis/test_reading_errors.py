import pytest

from lprbench.errors import InputError
from tests.analysis.misreadings import errors_of, model, read_by, sweep

TRUTHS = ["AB1234", "CD5678", "EF9012", "GH3456"]
OTHER = ["AB1284", *TRUTHS[1:]]


def suspected(*models, truths=TRUTHS):
    plates = errors_of(read_by(truths, *models)).suspected_labels
    return [(plate.truth, reading.text) for plate in plates for reading in plate.readings]


def test_a_label_that_sure_models_agree_against_is_kept_apart_from_their_errors():
    third = model("c", ["AB1237", *TRUTHS[1:]])
    found = errors_of(read_by(TRUTHS, model("a", OTHER), model("b", OTHER), third))
    [plate] = found.suspected_labels
    assert (plate.image, plate.wrong, plate.readings[0].models) == ("0.png", 3, ["a", "b"])
    assert [(e.types["label"], e.types["digit"]) for e in found.readers] == [(1, 0), (1, 0), (0, 1)]
    assert [(c.truth, c.read) for c in found.confusions] == [("4", "7")]
    assert not found.worst


@pytest.mark.parametrize(
    "second",
    [
        model("a", OTHER, runtime="tflite"),
        model("a", OTHER, label="a-seed-2", seed=2),
        model("copy", OTHER, weights_sha256="same"),
        model("both", OTHER, task="ensemble"),
        model("b", OTHER, trained=False),
        model("b", OTHER, confidence=0.89),
    ],
)
def test_the_second_model_must_be_independent_and_sure(second):
    first = model("a", OTHER, weights_sha256="same")
    assert suspected(first, model("b", OTHER)) == [("AB1234", "AB1284")]
    assert not suspected(first, second)


def test_a_label_stands_if_a_model_is_sure_of_it_or_no_text_has_a_majority():
    pair = [model("a", OTHER), model("b", OTHER)]
    assert suspected(*pair, model("c", TRUTHS, 0.5))
    assert not suspected(*pair, model("c", TRUTHS))
    assert not suspected(*pair, model("c", TRUTHS, 0.5), model("d", TRUTHS, 0.5))
    assert not suspected(model("a", [""] * 4), model("b", [""] * 4))


def test_models_without_a_labels_characters_cannot_doubt_it():
    texts = ["3715016", "3715018", "3715016"]
    result = read_by(["37바5016", "3715016", "3715016"], model("a", texts), model("b", texts))
    for entry in result.entries:
        entry.accuracy["lot"].out_of_alphabet = 1
    assert [plate.index for plate in errors_of(result).suspected_labels] == [1]


def test_every_model_checks_the_labels_whichever_is_analysed():
    found = errors_of(read_by(TRUTHS, model("a", OTHER), model("b", OTHER)), models=["b"])
    assert [(each.name, each.types["label"]) for each in found.readers] == [("b", 1)]


def test_plates_that_the_detector_missed_are_not_reading_errors():
    found = errors_of(read_by(TRUTHS, model("a", ["", "", *TRUTHS[2:]]), missed=[0]))
    [reader] = found.readers
    assert (reader.n, reader.missed, reader.wrong, reader.types["blank"]) == (3, 1, 1, 1)
    assert [plate.index for plate in found.worst] == [1]


def test_a_model_is_analysed_once_through_its_fastest_entry_or_the_one_named():
    result = read_by(TRUTHS, model("a", TRUTHS, ms=2), model("a", OTHER, precision="int8"))
    assert [(e.precision, e.wrong) for e in errors_of(result).readers] == [("int8", 1)]
    assert [e.wrong for e in errors_of(result, precision="fp32").readers] == [0]


def test_the_worst_are_misread_by_most_models_then_most_badly_and_one_a_track():
    first = model("a", ["AB1284", "XX5678", "XXXXXX", "GH345X"], 0.5)
    second = model("b", ["AB1284", "CD567", "EF9012", "GH3456"], 0.5)
    result = read_by(TRUTHS, first, second, groups=[0, 1, 2, 2])
    worst = errors_of(result).worst
    assert [(plate.index, plate.wrong) for plate in worst] == [(1, 2), (0, 2), (2, 1)]
    assert worst[0].readings[0].aligned[-2:] == [("7", "7"), ("8", "")]
    assert errors_of(result, worst=1).worst == worst[:1]


def test_folding_forgives_lookalikes_alone():
    result = read_by(["AO12", "BI34", "CD56"], model("a", ["A012", "B134", "CO56"]))
    assert errors_of(result).readers[0].wrong == 3
    assert [(c.truth, c.read) for c in errors_of(result, folded=True).confusions] == [("D", "0")]


def test_both_kinds_of_sweep_start_at_the_entrys_own_accuracy():
    [curve] = errors_of(read_by(TRUTHS, model("a", OTHER, sweep=sweep(0.2, 0.5)))).sweep
    assert [(point.kind, point.pixels, point.cer) for point in curve.points] == [
        ("jitter", 0, 1 / 24),
        ("jitter", 2, 0.2),
        ("drift", 0, 1 / 24),
        ("drift", 5, 0.5),
    ]


def test_validation_plates_are_analysed_only_when_asked_for():
    result = read_by(TRUTHS, model("a", TRUTHS, sweep=sweep(0.2, 0.5)))
    with pytest.raises(InputError, match="no readings of val plates"):
        errors_of(result, split="val")
    result.datasets[0].plates["val"] = result.datasets[0].plates["test"]
    readings = result.entries[0].readings["lot"]
    readings["val"] = readings["test"].model_copy(update={"texts": OTHER})
    assert errors_of(result).readers[0].wrong == 0
    found = errors_of(result, split="val")
    assert found.readers[0].wrong == 1 and not found.sweep
