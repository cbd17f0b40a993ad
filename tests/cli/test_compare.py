import csv
import io
import json
import subprocess
import sys
from pathlib import Path

import pytest

from lprbench.results.store import write_result
from tests.analysis.runs import broken, detector, energy, reader, run_of


@pytest.fixture(autouse=True)
def files(tmp_path):
    nano = run_of(reader(energy=energy(0.02)), reader(ms=1, runtime="tensorrt"), detector(0.9))
    pi = run_of(
        reader(ms=4, wrong=range(30), threads=4, energy=energy(0.03)),
        reader(ms=3, runtime="tflite"),
        detector(0.8),
        broken("rare"),
    )
    write_result(nano, tmp_path / "runs/nano.json")
    write_result(pi, tmp_path / "runs/pi.json")


def lines(text):
    return [" ".join(line.split()) for line in text.splitlines()]


def test_the_terminal_shows_every_view(cli):
    outcome = cli("compare", "runs")
    assert (outcome.code, outcome.stderr) == (0, "")
    assert {
        "threads 1 4 crnn on onnxruntime fp32",
        "pi 4.00 250 0.50× 0.49 to 0.51 worse",
        "pi absent",
        "pi - - - failed: the worker died",
        "pi 100 1.00× 30.0 1.50×",
        "pi lot 85.0% -15.00 -20.87 to -9.13 worse",
        "pi lot 80.0% -10.00 untested",
        "pi tflite fp32 3.00 333 0.33× 0.33 to 0.34 worse",
        "lot KX0019.jpg KX0019 KX0019 KX0019Z now wrong",
    } <= set(lines(outcome.stdout))
    assert "KX0020" not in outcome.stdout and "0 now right, 30 now wrong" in outcome.stdout
    assert "KX0029" in cli("compare", "runs", "--plates").stdout


@pytest.mark.parametrize(
    "other, gate, code, last",
    [
        ("nano", "fps:1%", 0, "Passed"),
        ("pi", "fps:1%", 1, "Failed"),
        ("nano", "size:1%", 2, "Refused"),
    ],
)
def test_a_gate_sets_the_exit_status(cli, other, gate, code, last):
    arguments = ("compare", "runs/nano.json", f"runs/{other}.json", "--fail-on", gate)
    shown, as_json = cli(*arguments), cli(*arguments, "--json")
    assert shown.code == as_json.code == code
    assert lines(shown.stdout)[-1].startswith(last) and lines(as_json.stderr)[-1].startswith(last)
    assert json.loads(as_json.stdout)["gating"]["outcome"] == last.lower()


def test_other_weights_are_gated_only_when_allowed(cli):
    write_result(run_of(reader()), Path("old.json"))
    write_result(run_of(reader(weights_sha256="2")), Path("new.json"))
    arguments = ("compare", "old.json", "new.json", "--fail-on", "recognition_rate:1%")
    refused = cli(*arguments)
    assert refused.code == 2 and "not comparable: other weights" in refused.stdout
    assert cli(*arguments, "--allow", "weights").code == 0


def test_csv_has_a_row_a_figure_and_published_ones_in_columns_of_their_own(cli):
    outcome = cli("compare", "runs", "--format", "csv", "--published")
    rows = list(csv.DictReader(io.StringIO(outcome.stdout)))
    rate = next(row for row in rows if (row["result"], row["figure"]) == ("pi", "recognition_rate"))
    assert (float(rate["difference"]), rate["verdict"]) == (pytest.approx(-0.15), "worse")
    assert {row["status"] for row in rows} == {"ok", "failed", "absent", ""}
    cited = [row for row in rows if row["source"] == "published"]
    assert cited and all(row["citation"] and row["published_hardware"] for row in cited)
    assert not any(row["value"] or row["ratio"] or row["label"] for row in cited)
    assert len(cli("compare", "runs", "--format", "csv", "--plates").stdout.splitlines()) == 31


def test_published_tables_are_marked_and_cited(cli):
    write_result(run_of(reader("crnn-mini")), Path("mini.json"))
    shown = cli("compare", "mini.json", "--published").stdout
    assert shown.count("Published, not measured") == shown.count("Hardware: ") == 12
    assert shown.count("Source: ") == 12 and "not the paper's model" in shown
    assert "Top 8 (+ Holistic-CNN) 95.7% 97.5% 97.6% 96.1% 97.2%" in lines(shown)
    assert "Published" not in cli("compare", "mini.json").stdout


@pytest.mark.parametrize(
    "form, written",
    [
        ("table", "=1+1<b>[red]$x$가"),
        ("csv", '"\'=1+1<b>[red]$x$가"'),
        ("markdown", r"| =1+1\<b\>\[red\]\$x\$가 |"),
        ("latex", r"=1+1\textless{}b\textgreater{}{[}red{]}\$x\$가 &"),
    ],
)
def test_a_model_s_name_stays_text(cli, form, written):
    write_result(run_of(reader("=1+1<b>[red]$x$가")), Path("odd.json"))
    assert written in cli("compare", "odd.json", "odd.json", "--format", form).stdout


def test_a_saved_comparison_replaces_nothing_and_is_not_taken_for_a_result(cli):
    assert cli("compare", "runs", "--out", "runs/both.json").stdout == ""
    assert "--force" in cli("compare", "runs", "--out", "runs/both.json").stderr
    again = cli("compare", "runs", "--out", "both.md")
    assert "Passed over runs/both.json" in again.stderr
    assert Path("both.md").read_text().startswith("## Results")
    before = Path("runs/pi.json").read_bytes()
    assert cli("compare", "runs", "--out", "runs/pi.json", "--force").code == 2
    assert Path("runs/pi.json").read_bytes() == before


@pytest.mark.parametrize(
    "arguments, told",
    [
        (["none.json"], "none.json is not a file"),
        (["runs", "--fail-on", "fsp:1%"], "Did you mean 'fps'?"),
        (["runs/pi.json", "--fail-on", "fps:1%"], "needs a second result"),
        (["runs", "--json", "--format", "csv"], "two formats"),
        (["runs", "--out", "a.xls"], "names no format"),
        (["runs", "--out", "runs"], "is a folder"),
    ],
)
def test_bad_input_gets_one_line(cli, arguments, told):
    outcome = cli("compare", *arguments)
    assert (outcome.code, outcome.stdout) == (2, "")
    assert told in outcome.stderr and outcome.stderr.count("\n") == 1


def test_it_needs_no_slow_library():
    code = "import sys, lprbench.analysis.comparison, lprbench.report.comparison_document; "
    loaded = subprocess.check_output([sys.executable, "-c", code + "print(*sys.modules)"]).split()
    assert not {b"scipy.stats", b"matplotlib", b"torch", b"cv2"} & set(loaded)
