import json
import sys

import pytest

from lprbench.models import catalogue, complexity


@pytest.fixture(autouse=True)
def short_catalogue_without_ultralytics(monkeypatch, tmp_path):
    names = ["multi-task-lr", "crnn-mini", "yolov12-n"]
    monkeypatch.setattr(catalogue, "catalogue_names", lambda: names)
    monkeypatch.setattr(complexity, "user_cache_path", lambda name: tmp_path / "cache")
    monkeypatch.setitem(sys.modules, "ultralytics", None)


def test_json_has_a_row_a_model_and_nulls_where_an_extra_is_missing(cli):
    outcome = cli("models", "--json")
    reader, _, detector = json.loads(outcome.stdout)
    assert outcome.code == 0
    assert reader == {
        "name": "multi-task-lr",
        "task": "ocr",
        "input": {"channels": 3, "height": 40, "width": 120},
        "trained": False,
        "params": 7_756_904,
        "flops": 186_400_768,
        "uncounted_operators": [],
        "note": None,
    }
    assert (detector["task"], detector["params"], detector["flops"]) == ("detection", None, None)
    assert "'yolo' extra" in detector["note"]
    assert "'yolo' extra" in outcome.stderr


def test_the_table_shows_the_same(cli):
    rows = [line.split() for line in cli("models").stdout.splitlines()]
    assert ["multi-task-lr", "ocr", "3x40x120", "7,756,904", "0.186", "no"] in rows
    assert ["yolov12-n", "detection", "3x640x640", "-", "-", "yes"] in rows


def test_counting_shows_progress_even_in_a_pipe_and_only_the_first_time(cli):
    first, second = cli("models"), cli("models")
    assert "[2/3] Counting crnn-mini" in first.stderr
    assert "crnn-mini" not in second.stderr
