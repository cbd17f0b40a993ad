import base64
import csv
import io
import re
from pathlib import Path

import pytest
from PIL import Image

from lprbench.results.schema import Entry
from lprbench.results.store import write_result
from tests.analysis.misreadings import model, read_by
from tests.analysis.runs import broken
from tests.report.page.devices import device, speed_only

TRUTHS = ["AB1234", "CD5678", "EF9012"]
PERSONAL = ["AB1234", "CD5678", "ZZ9999", "KL4321"]


@pytest.fixture(autouse=True)
def sources(tmp_path):
    write_result(device("", broken()), tmp_path / "failed.json")
    images = [f"{text}.png" for text in TRUTHS]
    result = read_by(TRUTHS, model("a", ["AB1284", *TRUTHS[1:]]), images=images)
    # Untimed, it has few charts, which keeps these tests quick.
    result.entries[0].latency_ms = None
    result.entries.append(Entry(**broken("b", reason="it read ZZ9999")))
    result.datasets[0].notes = ["2 plates, first in KL4321.txt, have no boxes.", "Limited to 3."]
    write_result(result, tmp_path / "run.json")
    (tmp_path / "lot").mkdir()
    for image, colour in zip(images, ("blue", "red", "red"), strict=True):
        Image.new("RGB", (80, 20), colour).save(tmp_path / "lot" / image)
    rows = (f"{text}.png,{text}\n" for text in TRUTHS)
    (tmp_path / "lot" / "annotations.csv").write_text("image_path,plate_text\n" + "".join(rows))


def page(name="run-report.html"):
    return Path(name).read_text(encoding="utf-8")


def test_by_default_no_plate_is_in_the_page_or_its_files(cli):
    outcome = cli("report", "run.json", "--files", "files")
    assert outcome.code == 0 and "holds no plate text" in outcome.stdout
    texts = [f.read_text() for f in Path("files").iterdir() if f.suffix in (".tex", ".csv", ".svg")]
    assert not [plate for plate in PERSONAL for text in (page(), *texts) if plate in text]
    assert "holds no plate text" in page() and "Limited to 3." in page()
    assert "3→8" in page() and "image/png" not in page()


def test_plates_adds_texts_and_a_dataset_adds_pictures(cli):
    assert "personal data" in cli("report", "run.json", "--plates").stderr
    assert "AB12<mark>8</mark>4" in page() and "ZZ9999" in page() and "image/png" not in page()
    assert "pictures of plates" in cli("report", "run.json", "--dataset", "lot").stderr
    [encoded] = re.findall(r'data:image/png;base64,([^"]+)', page("run-report-2.html"))
    assert Image.open(io.BytesIO(base64.b64decode(encoded))).getpixel((5, 5)) == (0, 0, 255)


def test_files_hold_each_chart_in_three_formats_and_names_stay_text(cli, tmp_path):
    names = ["=1+1", "$x$"]
    models = (speed_only(name, peak_memory_bytes=None, model_memory_bytes=None) for name in names)
    write_result(device("", *models), tmp_path / "odd.json")
    assert cli("report", "odd.json", "--files", "files").code == 0
    stem = "files/1-speed-in-odd-by-runtime-and-precision"
    for suffix, start in {"png": b"\x89PNG", "svg": b"<?xml", "pdf": b"%PDF"}.items():
        assert Path(f"{stem}.{suffix}").read_bytes().startswith(start)
    [latex] = Path("files").glob("2-speed-at-batch-1*.tex")
    assert r"\$x\${*} & onnxruntime fp32" in latex.read_text()
    with latex.with_suffix(".csv").open() as file:
        rows = [(row["Model"], row["FPS"]) for row in csv.DictReader(file)]
    assert rows == [("'=1+1*", "500.0"), ("$x$*", "500.0")]


def test_a_journal_and_a_folder_open(cli, tmp_path):
    result = device("", broken(), complete=False)
    header = result.model_copy(update={"entries": []}).model_dump_json()
    Path("cut.json.jsonl").write_text(f"{header}\n{result.entries[0].model_dump_json()}\n{{")
    assert cli("report", "cut.json.jsonl").code == 0
    assert "cut short" in page("cut-report.html")
    outcome = cli("report", ".", "--out", "deep/all.html")
    assert outcome.code == 0 and "Passed over" in outcome.stderr
    assert "benchmark: failed, run" in page("deep/all.html")


def test_existing_files_are_replaced_only_with_force(cli):
    Path("mine.html").write_text("mine")
    refused = cli("report", "failed.json", "--out", "mine.html")
    assert (refused.code, page("mine.html")) == (2, "mine") and "--force" in refused.stderr
    assert cli("report", "failed.json", "--out", "mine.html", "--force").code == 0
    assert "No entry was timed" in page("mine.html")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.json"], "absent.json is not a file"),
        (["lot/annotations.csv"], "is not JSON"),
        (["run.json", "--out", "run.json", "--force"], "ends in .html"),
        (["run.json", "--files", "lot"], "is not empty"),
        (["run.json", "--files", "run.json", "--force"], "names a file"),
        (["run.json", "--layout", "csv"], "describe --dataset"),
        (["failed.json", "--dataset", "lot"], "The dataset lot has no gallery"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(cli, tmp_path, arguments, message):
    before = sorted(tmp_path.rglob("*"))
    outcome = cli("report", *arguments)
    assert outcome.code == 2 and message in outcome.stderr and outcome.stderr.count("\n") == 1
    assert sorted(tmp_path.rglob("*")) == before
