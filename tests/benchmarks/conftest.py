import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def export_folder(artefacts):
    """LPRBENCH_BENCHMARK_ARTEFACTS may name one to use again, which spares most of the time."""
    return Path(os.environ.get("LPRBENCH_BENCHMARK_ARTEFACTS", artefacts)).resolve()
