import os
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from lprbench.cli import terminal
from lprbench.cli.app import main
from tests.plates import read_json, write_brief_suite

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@dataclass
class Outcome:
    code: int
    stdout: str
    stderr: str


@pytest.fixture
def cli(tmp_path, monkeypatch, capfd):
    """Call the real entry point, in an empty working folder."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["lprbench", *map(str, arguments)])
        terminal.console.cache_clear()
        capfd.readouterr()
        with pytest.raises(SystemExit) as stop:
            main()
        return Outcome(stop.value.code, *capfd.readouterr())

    return call


@pytest.fixture(scope="session")
def real_data():
    if "LPRBENCH_TEST_DATA" not in os.environ:
        pytest.skip("LPRBENCH_TEST_DATA does not name a folder of real plates")
    return Path(os.environ["LPRBENCH_TEST_DATA"]).resolve()


@pytest.fixture(scope="session")
def artefacts(tmp_path_factory):
    """One export folder for all tests, so that each model is exported once."""
    return tmp_path_factory.mktemp("artefacts")


@pytest.fixture
def run(cli, tmp_path, artefacts):
    """`lprbench run` with a brief suite made of the keywords. Gives the outcome and the result."""

    def call(*arguments, **suite_keys):
        suite = write_brief_suite(tmp_path / "brief.yaml", **suite_keys)
        out = tmp_path / "result.json"
        out.unlink(missing_ok=True)
        outcome = cli("run", "--suite", suite, "--artefacts", artefacts, "--out", out, *arguments)
        return outcome, read_json(out) if out.exists() else None

    return call


@pytest.fixture(scope="session", autouse=True)
def _private_cache(tmp_path_factory):
    """Tests neither read nor fill the user's own cache, nor wait for the device's lock."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("LPRBENCH_LOCK", str(tmp_path_factory.mktemp("lock") / "lock"))
        yield
