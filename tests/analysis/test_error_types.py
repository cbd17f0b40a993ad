import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from lprbench.analysis.error_types import align, error_type, tally

TEXTS = st.text("AB01가나京", max_size=8)


@pytest.mark.parametrize(
    ("kind", "plate", "pairs"),
    [
        ("hangul", "37{}5016", ["더머", "두누", "주수", "자차", "라구"]),
        ("letter", "M{}S5511", ["EF", "QG", "ZS", "HS", "KY"]),
        ("digit", "MLS5{}11", ["90", "1I", "68", "41"]),
    ],
)
def test_paper_ks_confusions_either_way(kind, plate, pairs):
    for first, second in pairs:
        assert error_type(plate.format(first), plate.format(second)) == kind
        assert error_type(plate.format(second), plate.format(first)) == kind


@pytest.mark.parametrize(
    ("truth", "text", "kind"),
    [
        ("37바5016", "경기37바50", "prefix"),
        ("경기부천자0542", "경기부천차0542", "prefix"),
        ("MLS5511", "AZH5611", "collapse"),
    ],
)
def test_paper_ks_whole_plates(truth, text, kind):
    assert error_type(truth, text) == kind


@pytest.mark.parametrize(
    ("truth", "text", "kind"),
    [
        ("인천37바5016", "37바5016", "prefix"),
        ("인천37바5016", "경기37바5016", "prefix"),
        ("皖A12345", "京A12345", "prefix"),
        ("인천37바5016", "인천37마5016", "hangul"),
        ("37바5016", "3715016", "hangul"),
        ("인천37바5016", "AB1", "collapse"),
        ("37바5016", "바5016", "length"),
        ("MLS5511", "MLS551", "length"),
        ("MLS5511", "NLS55111", "length"),
        ("MLS5511", "NLS5611", "mixed"),
        ("MLS5511", "AZH5511", "letter"),
        ("MLS5511", "LMS5511", "letter"),
        ("ABC123", "XYZ123", "collapse"),
        ("A1", "A7", "digit"),
        ("MLS5511", "", "blank"),
    ],
)
def test_the_edges_of_the_rules(truth, text, kind):
    assert error_type(truth, text) == kind


@given(TEXTS, TEXTS)
def test_an_alignment_spells_both_texts_with_the_fewest_edits(truth, text):
    pairs = align(truth, text)
    assert ["".join(pair[side] for pair in pairs) for side in (0, 1)] == [truth, text]
    assert sum(own != read for own, read in pairs) == Levenshtein.distance(truth, text)


@given(st.lists(st.tuples(TEXTS.filter(bool), TEXTS, st.none() | TEXTS)))
def test_every_wrong_plate_has_one_type(readings):
    counts, _ = tally(readings, 0)
    assert counts.n == len(readings)
    assert counts.wrong == sum(truth != text for truth, text, _ in readings)


def test_confusions_come_only_from_readings_that_can_be_aligned():
    texts = ["MLS5611", "MLS5611", "ML5511", "AZH5611", "", "MLS5517"]
    counts, confused = tally([("MLS5511", text, "MLS5517") for text in texts], 0)
    assert confused == {("5", "6"): 2, ("S", ""): 1}
    assert (counts.types["digit"], counts.types["label"]) == (2, 1)
