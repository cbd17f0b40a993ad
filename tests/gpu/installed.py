"""Where `.ci/install-tensorrt` puts NVIDIA's wheels, and how to run code against them."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
WHEELS = ROOT / ".ci" / "envs" / "tensorrt"


def run_with_wheel(folder, script, *arguments):
    """The script's output. It gets a process of its own, since all versions share their names."""
    if not (WHEELS / "ready").exists():
        pytest.skip("TensorRT's wheels are not installed; .ci/install-tensorrt does that")
    paths = os.pathsep.join([str(WHEELS / folder), str(ROOT)])
    done = subprocess.run(
        [sys.executable, "-c", script, *map(str, arguments)],
        env=os.environ | {"PYTHONPATH": paths},
        capture_output=True,
    )
    assert done.returncode == 0, done.stderr.decode(errors="replace")[-3000:]
    return done.stdout
