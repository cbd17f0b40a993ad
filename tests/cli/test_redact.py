from pathlib import Path

import pytest

from lprbench.results.store import load_result, write_result
from tests.analysis.runs import reader, run_of


@pytest.fixture(autouse=True)
def source(tmp_path):
    write_result(run_of(reader(wrong=(1,))), tmp_path / "run.json")


def test_the_copy_goes_beside_the_result_and_compares_with_it(cli):
    assert cli("redact", "run.json").code == 0
    copy = Path("run-redacted.json")
    assert load_result(copy).redacted and "KX" not in copy.read_text()
    assert copy.stat().st_size < Path("run.json").stat().st_size
    assert cli("compare", "run.json", copy, "--fail-on", "recognition_rate:0%").code == 0
    assert "run-redacted-2.json" in cli("redact", "run.json").stdout


def test_a_journal_can_be_redacted(cli):
    write_result(run_of(reader(), complete=False), Path("cut.json.jsonl"))
    assert cli("redact", "cut.json.jsonl").code == 0
    assert not load_result(Path("cut-redacted.json")).complete


def test_nothing_is_replaced_unasked_and_never_the_original(cli):
    Path("taken.json").write_text("mine")
    assert cli("redact", "run.json", "--out", "taken.json").code == 2
    assert Path("taken.json").read_text() == "mine"
    assert cli("redact", "run.json", "--out", "taken.json", "--force").code == 0
    assert cli("redact", "run.json", "--out", "run.json", "--force").code == 2
    assert not load_result(Path("run.json")).redacted
