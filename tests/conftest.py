import os
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from lprbench.cli import terminal
from lprbench.cli.app import main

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
