import json

import pytest

from lprbench.cli import terminal
from lprbench.cli.fuse import fuse_and_show
from lprbench.results.store import write_result
from tests.analysis.samples import TRUTHS, entry, result_of, trio


@pytest.fixture
def run(tmp_path):
    path = tmp_path / "results" / "run.v1.json"
    write_result(trio(), path)
    return path


def test_a_result_gives_tables_json_and_charts_and_overwrites_nothing(cli, run):
    outcome = cli("fuse", run)
    assert outcome.code == 0
    rows = [" ".join(line.split()) for line in outcome.stdout.splitlines()]
    assert "Top 3 (+ c) 75.0% 100.0% 100.0% 100.0% 100.0%" in rows
    assert "Top 3 (+ a) 100.0% 4.00 250 5.50 182" in rows
    assert "Best ensemble: top 3 by accuracy with mv-hc, 100.0% at 182 FPS" in rows
    assert "only test plates" in outcome.stderr
    saved = json.loads(run.with_name("run.v1-fusion.json").read_text())
    assert (saved["format_version"], saved["platform"]["name"]) == (1, "bench")
    assert len(saved["ensembles"]) == 30
    assert run.with_name("run.v1-fusion.png").read_bytes().startswith(b"\x89PNG")
    assert "<svg" in run.with_name("run.v1-fusion.svg").read_text()
    assert "run.v1-fusion-2.json" in cli("fuse", run).stdout


def test_options_narrow_the_json_which_stands_alone(cli, run):
    outcome = cli("fuse", run, "--json", "--rank", "speed", "--strategy", "hc", "--fold-lookalikes")
    fusion = json.loads(outcome.stdout)
    assert fusion["folded"]
    assert [e["models"] for e in fusion["ensembles"]] == [["c"], ["c", "b"], ["c", "b", "a"]]
    assert fusion["ensembles"][0]["recognition_rate"] == 0.75


def test_a_table_without_latencies_has_no_throughput(cli, tmp_path):
    table = tmp_path / "p.csv"
    table.write_text("dataset,image,truth,model,text,confidence\nd,1,A,a,A,.5\nd,1,A,b,B,.9\n")
    outcome = cli("fuse", table)
    assert "no speed ranking" in outcome.stderr
    assert "FPS" not in outcome.stdout
    ensembles = json.loads((tmp_path / "p-fusion.json").read_text())["ensembles"]
    assert {(e["ranking"], e["latency_ms"], e["fps"]) for e in ensembles} == {
        ("accuracy", None, None)
    }
    assert cli("fuse", table, "--runtime", "torch").code == 2


def test_out_replaces_a_chart_only_with_force_and_never_the_input(cli, run, tmp_path):
    chart = tmp_path / "mine.svg"
    chart.write_text("mine")
    assert cli("fuse", run, "--out", "mine.json").code == 2
    assert chart.read_text() == "mine"
    assert cli("fuse", run, "--out", "mine.json", "--force").code == 0
    assert "<svg" in chart.read_text()
    assert "is the input" in cli("fuse", run, "--out", run, "--force").stderr
    assert "not a JSON file's name" in cli("fuse", run, "--out", "chart.png").stderr


def test_bad_input_gets_one_line(cli, run):
    write_result(result_of(entry("a", TRUTHS), entry("raw", TRUTHS, trained=False)), run)
    for source, cause in (
        (run, "raw cannot join: its weights are untrained"),
        ("no", "not a file"),
    ):
        outcome = cli("fuse", source)
        assert (outcome.code, outcome.stdout) == (2, "")
        [line] = outcome.stderr.splitlines()
        assert cause in line


def test_a_run_ends_with_its_fusion_only_if_it_has_two_readers(tmp_path, capfd):
    terminal.console.cache_clear()
    fuse_and_show(result_of(entry("a", TRUTHS)), tmp_path / "run.1")
    assert (tuple(capfd.readouterr()), list(tmp_path.iterdir())) == (("", ""), [])
    (tmp_path / "run.1.png").write_text("mine")
    fuse_and_show(trio(), tmp_path / "run.1")
    assert "Best ensemble" in capfd.readouterr().out
    written = {path.name for path in tmp_path.iterdir()}
    assert written == {"run.1.png", "run.1-2.json", "run.1-2.png", "run.1-2.svg"}
    fuse_and_show(trio(), tmp_path / "run.1", force=True)
    assert (tmp_path / "run.1.png").read_bytes().startswith(b"\x89PNG")


def test_a_timing_on_a_busy_machine_is_flagged_wherever_it_is_used(cli, run):
    result = trio()
    result.entries[1].core_wait_share = 0.3
    result.entries[2].flags = {"throttled": "Cool the board."}
    write_result(result, run)
    remarks = cli("fuse", run).stderr
    assert "busy while it timed b," in remarks and "c (throttled)" in remarks
    assert "busy machine" in run.with_name("run.v1-fusion.svg").read_text()
