import pytest
from hypothesis import given
from hypothesis import strategies as st

from lprbench.errors import InputError
from lprbench.report.cells import make_table, milliseconds, percent
from lprbench.report.entries import entry_tables
from lprbench.report.page.blocks import Advice, Chart
from lprbench.report.page.terminal_tables import plain_table
from lprbench.report.table import Table, text_of
from lprbench.results.conditions import Energy
from lprbench.results.redaction import redact
from lprbench.results.schema import Composition, Prediction
from tests.analysis.runs import broken
from tests.report.page.devices import blocks_in, detector, device, page_of, speed_only


def rows_of(table):
    return [dict(zip(table.columns, map(text_of, row), strict=True)) for row in table.rows]


def shown(page):
    return " ".join(section.key for section in page.sections if section.blocks)


@pytest.mark.parametrize(
    ("result", "keys"),
    [
        (device(), "frontier speed accuracy precision footprint latency papers errors"),
        (redact(device()), "frontier speed accuracy precision footprint latency papers"),
        (device("", speed_only("crnn")), "speed footprint latency"),
        (device("", detector("yolo", 9, 0.9, 0.9)), "speed accuracy footprint latency"),
        (device("", broken()), ""),
        (device("", datasets=[]), ""),
    ],
    ids=["readers", "redacted", "untrained", "detector", "failed", "empty"],
)
def test_a_section_without_data_is_left_out_with_a_hint(result, keys):
    for page in (page_of(result), page_of(result, result)):
        assert shown(page).split() == ["recommendation", *keys.split(), "conditions"]
        assert all(section.hint for section in page.sections if not section.blocks)


def test_precisions_are_set_against_fp32_and_fp16_is_said_to_have_computed_in_fp32():
    page = page_of(device())
    [note] = blocks_in(page, str, "precision")
    assert note.startswith("FP16 files were computed in FP32 on onnxruntime.")
    summary, each = blocks_in(page, Table, "precision")
    figures = ("Precision", "Computed in", "FPS", "File", "Mean points")
    assert [[row[name] for name in figures] for row in rows_of(summary)] == [
        ["fp16", "fp32", "0.80×", "0.50×", "+0.00"],
        ["int8", "int8", "2.00×", "0.25×", "-1.00"],
    ]
    assert [(row["Speed is"], row["Accuracy is"]) for row in rows_of(each)[:2]] == [
        ("worse", "same"),
        ("better", "within noise"),
    ]


def test_every_table_that_a_run_prints_is_on_the_page_once():
    recipe = Composition(members=["a"], strategy="hc", predicted=Prediction(latency_ms=1))
    ensemble = speed_only("pair", "ensemble", composition=recipe, load_ms=5)
    result = device("ab", detector("yolo", 9, 0.9, 0.9), ensemble)
    titles = [table.title for table in blocks_in(page_of(result), Table)]
    assert [titles.count(heading) for heading, _ in entry_tables(result)] == [1] * 6


def test_several_devices_stand_side_by_side_and_other_data_is_called_out():
    other = device(slower=4)
    other.datasets[0].sha256 = "2"
    page = page_of(device(), device(slower=4), other)
    [overview] = blocks_in(page, Table, "recommendation")
    fps = {row[0]: row[overview.columns.index("FPS")].value for row in overview.rows}
    assert fps["run0"] == pytest.approx(4 * fps["run1"])
    assert [note.split(".")[0] for note in overview.notes] == ["run2 is not comparable with run0"]
    for key in ("speed", "accuracy", "footprint"):
        assert any("against run0" in table.title for table in blocks_in(page, Table, key))


def test_many_results_each_get_a_recommendation_but_no_more_charts():
    six, nine = (page_of(*[device("ab", plates=40)] * count) for count in (6, 9))
    assert len(blocks_in(nine, Advice)) == 9
    assert len(blocks_in(six, Chart)) == len(blocks_in(nine, Chart))
    assert "only the first" in nine.preface[-1]
    assert any("only the vote mv-hc" in line for line in blocks_in(nine, Advice)[0].caveats)
    with pytest.raises(InputError, match="1 to 50 results"):
        page_of(*[device("")] * 51)


def test_sensors_that_cover_other_parts_get_charts_of_their_own():
    results = [device("a"), device("a")]
    for result, covers in zip(results, ("the board", "the GPU"), strict=True):
        for entry in result.entries:
            entry.energy = Energy(source="meter", covers=covers, watts=5, joules=0.01)
    titles = [chart.title for chart in blocks_in(page_of(*results), Chart, "footprint")]
    assert titles.count("Energy of each model's fastest entry, by device") == 2


def test_published_figures_come_only_on_request_and_marked():
    def published(**options):
        tables = blocks_in(page_of(device(["crnn", "trba"]), **options), Table)
        return [table for table in tables if "Paper's model" in table.columns]

    assert not published()
    tables = published(published=True)
    assert tables and all(table.title.startswith("Published, not measured") for table in tables)


def test_a_papers_own_suite_gives_that_papers_tables():
    result = device(["crnn", "trba"])
    for entry in result.entries:
        entry.variant, entry.accuracy["lot"].role = "paper-f", "intra"
    first = blocks_in(page_of(result), Table, "papers")[0]
    assert first.title.startswith("Paper F, Table 3")
    assert {row["Source"] for row in rows_of(first)} == {"measured", "published"}


@given(st.floats(0, 1), st.floats(0, 1e5), st.integers(0, 10**9))
def test_a_terminal_tables_figures_get_their_values_back(rate, ms, count):
    texts = ["12", percent(rate), milliseconds(ms), f"{count:,}", "1x32x96"]
    [row] = plain_table("", make_table(["Name"], list("abcd"), [texts])).rows
    assert list(map(text_of, row)) == texts and (row[0], row[4]) == ("12", "1x32x96")
    assert [cell.value for cell in row[1:4]] == pytest.approx([rate, ms, count], abs=0.0051)
