import json

import pytest

from lprbench.errors import InputError
from lprbench.results.journal import Journal
from lprbench.results.schema import Entry, PlatformRecord, Result
from lprbench.results.store import load_result, write_result

ENTRY = Entry(model="가", task="ocr", runtime="torch", precision="fp32", status="ok")
RESULT = Result(platform=PlatformRecord(name="local"), entries=[ENTRY])


def test_a_result_opens_as_it_was_written_with_keys_it_does_not_know(tmp_path):
    later = Result(**RESULT.model_dump(), power_mode="MAXN")
    write_result(later, tmp_path / "r.json")
    assert load_result(tmp_path / "r.json").model_dump() == later.model_dump()
    assert [path.name for path in tmp_path.iterdir()] == ["r.json"]


def test_a_journal_cut_mid_line_keeps_its_finished_entries(tmp_path):
    journal = Journal(tmp_path / "r.json")
    journal.start(RESULT.model_copy(update={"entries": []}), [ENTRY])
    journal.add(faster := ENTRY.model_copy(update={"fps": 2}))
    journal.add(ENTRY)
    journal.path.write_bytes(journal.path.read_bytes()[:-9])
    recovered = load_result(journal.path)
    assert recovered.entries == [faster] and not recovered.complete


def changed(**keys):
    return json.dumps(RESULT.model_dump() | keys)


STRAY_READINGS = {"readings": {"d": {"test": {"texts": ["A"], "confidences": [1]}}}}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (changed()[:40], "truncated"),
        ("[1]", "is not a result"),
        (changed(format_version=2), "Upgrade lprbench"),
        (changed(entries=[{}]), "is missing"),
        (changed(entries=[ENTRY.model_dump() | STRAY_READINGS]), "do not match"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, content, message):
    (tmp_path / "r.json").write_text(content)
    with pytest.raises(InputError, match=f"r.json.*{message}"):
        load_result(tmp_path / "r.json")


def test_timing_samples_can_be_left_out_without_harm_to_a_text_that_names_them(tmp_path):
    entry = ENTRY.model_copy(update={"notes": ['"latency_samples_ms":[1]']})
    timed = entry.model_copy(update={"latency_samples_ms": [1.5, 2e-5]})
    write_result(RESULT.model_copy(update={"entries": [timed]}), tmp_path / "r.json")
    assert load_result(tmp_path / "r.json", timing_samples=False).entries == [entry]
