import json
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft202012Validator

from lprbench.bench.platform import load_platform
from lprbench.bench.suite import load_suite
from lprbench.errors import InputError
from lprbench.report.json_schemas import MODELS, json_schema
from lprbench.results.redaction import redact
from lprbench.results.store import load_result

ROOT = Path(__file__).parents[2]
REAL_RESULT = ROOT / "tests/results/version-1.json"
LOADERS = {"suite": load_suite, "platform": load_platform}


def problems(kind, content):
    return [error.message for error in Draft202012Validator(json_schema(kind)).iter_errors(content)]


@pytest.mark.parametrize("kind", MODELS)
def test_the_published_schema_is_current(cli, kind):
    printed = cli("schema", kind).stdout
    Draft202012Validator.check_schema(json.loads(printed))
    is_current = printed == (ROOT / f"schemas/{kind}.json").read_text()
    assert is_current, f"Run: lprbench schema {kind} > schemas/{kind}.json"


@pytest.mark.parametrize("kind", LOADERS)
def test_shipped_files_are_valid(kind):
    shipped = {p.name: yaml.safe_load(p.read_bytes()) for p in ROOT.glob(f"{kind}s/*.yaml")}
    assert shipped
    assert {name: problems(kind, each) for name, each in shipped.items()} == {
        n: [] for n in shipped
    }


@pytest.mark.parametrize(
    "kind, text, valid",
    [
        ("suite", "{models: [crnn], datasets: [plates, {path: more, role: cross}]}", True),
        ("suite", "{name: mine, models: [crnn], datasets: [{synthetic: {test: 9}}]}", True),
        ("suite", "{models: [crnn], datasets: [{path: a, synthetic: null}]}", True),
        ("suite", "{models: [crnn], datasets: [{path: a, synthetic: {}}]}", False),
        ("suite", "{models: [crnn], datasets: [{role: cross}]}", False),
        ("suite", "{models: [crnn], precisions: [fp64]}", False),
        ("suite", "{models: [crnn], threads: 0}", False),
        ("suite", "{models: [crnn], modles: []}", False),
        ("platform", "{runtimes: {tflite: [int8]}}", True),
        ("platform", "{runtimes: {coreml: [int8]}}", False),
        ("platform", "{runtimes: {}}", False),
    ],
)
def test_the_schema_and_the_loader_agree(tmp_path, kind, text, valid):
    assert (not problems(kind, yaml.safe_load(text))) == valid
    (path := tmp_path / "mine.yaml").write_text(text)
    if valid:
        assert LOADERS[kind](str(path)).name == "mine"
    else:
        with pytest.raises(InputError):
            LOADERS[kind](str(path))


def test_a_real_result_is_valid_as_it_was_stored_and_as_it_is_written_now():
    stored, loaded = json.loads(REAL_RESULT.read_bytes()), load_result(REAL_RESULT)
    for content in (stored, *(json.loads(r.model_dump_json()) for r in (loaded, redact(loaded)))):
        assert problems("result", content) == []
    assert problems("result", stored | {"format_version": 2})
    del stored["format_version"]
    assert problems("result", stored)
