from statistics import fmean

import pytest

from lprbench.analysis.published import published_tables
from tests.analysis.runs import compared, reader, run_of


def rows_of(paper, number):
    tables = [t for t in published_tables() if (t.paper, t.table) == (paper, number)]
    return [row for table in tables for row in table.rows]


@pytest.mark.parametrize("number", [3, 5])
def test_paper_f_s_means_follow_from_its_datasets(number):
    rates = {}
    for row in rows_of("Paper F", number):
        rates.setdefault(row.subject, {})[row.dataset] = row.figures["recognition_rate"]
    assert len(rates) == 17
    for by_dataset in rates.values():
        assert by_dataset.pop("Mean") == pytest.approx(fmean(by_dataset.values()), abs=0.00051)


def test_the_headline_figures_are_the_papers():
    [top] = [row for row in rows_of("Paper F", 6) if (row.ranking, row.members) == ("accuracy", 8)]
    assert top.figures == {"recognition_rate": 0.976, "latency_ms": 59.7, "fps": 17}
    nano = rows_of("Paper K", 6)[0]
    assert (nano.model, nano.dataset, nano.figures["fps"]) == ("resnet-attn-lstm", "AI-HUB", 22.16)


def test_every_model_is_a_full_size_one_of_the_catalogue():
    from lprbench.models.architectures import ARCHITECTURES

    models = {row.model for table in published_tables() for row in table.rows} - {None}
    assert len(models) == 14 and models <= ARCHITECTURES.keys()
    assert not any("mini" in model for model in models)


def test_only_the_measured_models_are_cited_and_a_mini_is_none_of_them():
    result = run_of(reader("crnn"), reader("rare-mini"))
    comparison = compared(result, result, published=True)
    assert {row.subject for table in comparison.published for row in table.rows} == {"CRNN"}
    assert any("not the paper's model" in note for note in comparison.notes)


def test_published_figures_change_no_ratio_or_gate():
    pair = run_of(reader()), run_of(reader(ms=3))
    plain, cited = (compared(*pair, "fps:10%", published=each) for each in (False, True))
    assert cited.published and not plain.published
    assert (cited.rows, cited.fastest, cited.gating) == (plain.rows, plain.fastest, plain.gating)
