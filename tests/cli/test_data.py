import dataclasses
import hashlib
import json
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from PIL import Image

from lprbench.data import contact_sheet, fetch
from lprbench.data.synth.fonts import font_for
from tests.data.folders import IMAGE, picture, write

TABLE = """image_path,plate_text,x1,y1,x2,y2,track,split
a.png,AB1,10,10,90,40,,train
b.png,AB1,10,10,250,40,v1,test
copy.png,C2,10,10,90,40,v1,val
broken.png,D3,10,10,90,40,,test
[red]gone.png,E4,10,10,90,40,,test
scene.png,A?,,,,,,test
"""


@pytest.fixture
def faulty(tmp_path):
    images = {"a.png": picture(1), "copy.png": picture(1), "b.png": IMAGE, "broken.png": "x"}
    images["scene.png"] = picture(size=(640, 480))
    return write(tmp_path / "gate", {"annotations.csv": TABLE, **images})


def test_inspect_counts_and_finds_each_kind_of_problem(cli, faulty):
    outcome = cli("data", "inspect", faulty, "--json", "--sheet", "sheet.png")
    report = json.loads(outcome.stdout)
    assert (outcome.code, report["images"], report["plates"]) == (0, 4, 4)
    assert report["alphabet"] == "12?ABC"
    assert report["splits"]["test"] == {
        "images": 2,
        "plates": 2,
        "texts": 2,
        "boxes": 1,
        "tracks": 1,
    }
    assert report["sizes"]["image_width_px"] == {"min": 200, "median": 200, "max": 640}
    assert [(problem["kind"], problem["image"]) for problem in report["problems"]] == [
        ("skipped", "[red]gone.png"),
        ("unreadable", "broken.png"),
        ("odd-text", "scene.png"),
        ("box-outside", "b.png"),
        ("scene-without-box", "scene.png"),
        ("duplicate", "copy.png"),
        ("shared-plate", "b.png"),
        ("shared-plate", "b.png"),
    ]


def test_inspect_prints_names_as_they_are(cli, faulty):
    stdout = cli("data", "inspect", faulty).stdout
    assert "gate: 4 images and 4 plates, in the csv layout" in stdout
    assert "[red]gone.png: the image is missing" in stdout
    assert "the plate AB1 is in test and in train (a.png)" in stdout


def test_inspect_explains_bad_input(cli, tmp_path):
    outcome = cli("data", "inspect", write(tmp_path, {"IMG_0001.jpg": IMAGE}), "--json")
    assert (outcome.code, outcome.stdout, outcome.stderr.count("\n")) == (2, "", 1)
    assert "--layout" in outcome.stderr


def test_a_sheet_is_overwritten_only_by_force(cli, faulty, tmp_path):
    sheet = write(tmp_path, {"sheet.png": "mine"}) / "sheet.png"
    assert cli("data", "inspect", faulty, "--sheet", sheet).code == 2
    assert sheet.read_text() == "mine"
    assert cli("data", "inspect", faulty, "--sheet", sheet, "--force").code == 0
    assert Image.open(sheet).size == (5 * 240, 164)


def test_a_sheet_is_drawn_unasked_but_not_into_the_working_folder(cli, faulty, tmp_path):
    for _ in range(2):
        sheet = cli("data", "inspect", faulty).stderr.partition("contact sheet ")[2].strip()
        assert Image.open(sheet).size == (5 * 240, 164)
    assert not sheet.startswith(str(tmp_path))


def test_a_sheet_draws_hangul(cli, tmp_path):
    if font_for("가나") is None:
        pytest.skip("no font with Hangul is installed")
    sheets = []
    for text in ("12가3456", "12나3456"):
        write(tmp_path, {"set/gt.txt": f"a.png\t{text}", "set/a.png": IMAGE})
        cli("data", "inspect", "set", "--sheet", "sheet.png", "--force")
        sheets.append(np.array(Image.open(tmp_path / "sheet.png")))
    # A font without them would draw the same empty frame for both.
    assert not np.array_equal(*sheets)


def test_a_missing_font_is_reported(cli, faulty, monkeypatch):
    monkeypatch.setattr(contact_sheet, "font_for", lambda text: None)
    assert "Noto Sans CJK" in cli("data", "inspect", faulty, "--sheet", "sheet.png").stderr


@pytest.mark.parametrize("kind", ["crops", "scenes", "sequences"])
def test_what_synth_writes_reads_back_without_problems(cli, kind):
    assert cli("data", "synth", "--kind", kind, "--count", 4, "--out", "made").code == 0
    report = json.loads(cli("data", "inspect", "made", "--json").stdout)
    assert (report["problems"], report["notes"]) == ([], [])
    assert any(split["boxes"] for split in report["splits"].values()) == (kind != "crops")


@contextmanager
def serving(folder):
    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def served(tmp_path, monkeypatch):
    """Two small files stand in for the download, on a loopback server."""
    files = {"a.jpg": picture(), "a.txt": b"a.jpg\t1\t2\t30\t10\tAB1\n"}
    listing = "".join(
        f"{hashlib.sha256(data).hexdigest()}  {name}\n" for name, data in files.items()
    )
    digest = hashlib.sha256(listing.encode()).hexdigest()
    with serving(write(tmp_path / "server", files)) as url:
        real = fetch.DOWNLOADS["openalpr-eu"]
        small = dataclasses.replace(real, url=url, files=tuple(files), sha256=digest)
        monkeypatch.setitem(fetch.DOWNLOADS, "openalpr-eu", small)
        yield tmp_path / "server"


def test_fetch_shows_the_licence_and_downloads_once(cli, served):
    outcome = cli("data", "fetch", "openalpr-eu")
    assert outcome.code == 0
    assert "AGPL-3.0" in outcome.stdout
    assert (
        json.loads(cli("data", "inspect", "datasets/openalpr-eu", "--json").stdout)["plates"] == 1
    )
    (served / "a.jpg").unlink()
    assert cli("data", "fetch", "openalpr-eu").code == 0


@pytest.mark.parametrize(("content", "cause"), [("changed", "pinned SHA-256"), (None, "a.txt")])
def test_a_failed_fetch_leaves_nothing(cli, served, tmp_path, content, cause):
    (served / "a.txt").unlink()
    if content:
        (served / "a.txt").write_text(content)
    outcome = cli("data", "fetch", "openalpr-eu")
    assert outcome.code == 2
    assert cause in outcome.stderr
    assert list((tmp_path / "datasets").iterdir()) == []


def test_fetch_fills_an_empty_working_folder(cli, served, tmp_path, monkeypatch):
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    assert cli("data", "fetch", "openalpr-eu", "--out", ".").code == 0
    assert sorted(path.name for path in (tmp_path / "here").iterdir()) == ["a.jpg", "a.txt"]


def test_fetch_leaves_a_users_folder_alone(cli, served, tmp_path):
    mine = write(tmp_path / "mine", {"a.txt": "mine"})
    assert cli("data", "fetch", "openalpr-eu", "--out", mine).code == 2
    assert (mine / "a.txt").read_text() == "mine"


def test_fetch_refuses_unknown_names_and_addresses(cli, served):
    assert "Did you mean 'openalpr-eu'" in cli("data", "fetch", "openalpr").stderr
    assert "not an http" in cli("data", "fetch", "openalpr-eu", "--mirror", served).stderr


def test_the_pinned_digest_is_that_of_the_real_files(cli, real_data, tmp_path):
    with serving(real_data / "openalpr-eu") as url:
        assert cli("data", "fetch", "openalpr-eu", "--mirror", url, "--out", "eu").code == 0
    assert len(list((tmp_path / "eu").iterdir())) == 216
