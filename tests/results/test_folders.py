import pytest

from lprbench.errors import InputError
from lprbench.results.folders import load_results
from lprbench.results.store import write_result
from tests.analysis.samples import trio


@pytest.fixture
def folder(tmp_path):
    for name in ("pi", "nano"):
        write_result(trio(), tmp_path / f"{name}.json")
    return tmp_path


def test_a_folder_gives_its_results_and_says_what_it_passed_over(folder):
    (folder / "pi-fusion.json").write_text('{"format_version": 1, "platform": {}, "ensembles": []}')
    (folder / "list.json").write_text("[]")
    (folder / "chart.png").write_bytes(b"\x89PNG")
    (folder / "._pi.json").write_bytes(b"\0")
    write_result(trio(), folder / "orin.json.jsonl")
    loaded = load_results([folder])
    assert list(loaded.results) == ["nano", "pi"]
    names = ("list.json", "orin.json.jsonl", "pi-fusion.json")
    assert all(name in line for name, line in zip(names, loaded.passed_over, strict=True))
    assert list(load_results([folder / "orin.json.jsonl"]).results) == ["orin"]
    with pytest.raises(InputError, match="is not a result"):
        load_results([folder / "pi-fusion.json"])


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[:200],
        lambda text: "",
        lambda text: text.replace('"entries"', '"entrees"'),
        lambda text: text.replace('"format_version":1,', ""),
        lambda text: text.replace('"format_version":1', '"format_version":2'),
        lambda text: text.replace('"ok"', '"fine"'),
    ],
)
def test_a_damaged_result_is_never_passed_over(folder, damage):
    (folder / "pi.json").write_text(damage((folder / "pi.json").read_text()))
    with pytest.raises(InputError, match=r"pi\.json"):
        load_results([folder])


def test_a_file_named_first_stays_first_and_comes_once(folder):
    assert list(load_results([folder / "pi.json", folder]).results) == ["pi", "nano"]


def test_names_tell_results_apart(folder):
    paths = [folder / "old/run.json", folder / "new/run.json", *[folder / "pi.json"] * 3]
    for path in paths:
        write_result(trio(), path)
    assert list(load_results(paths).results) == ["old/run", "new/run", "pi", "pi (2)", "pi (3)"]


def test_a_folder_without_results_is_refused(tmp_path):
    with pytest.raises(InputError, match="holds no result"):
        load_results([tmp_path])
