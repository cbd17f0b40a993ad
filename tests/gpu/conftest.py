import ctypes
import os

import pytest

from tests.gpu.fake_cuda import FakeCuda


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch):
    """The adapters set this for their process."""
    monkeypatch.setitem(os.environ, "NVIDIA_TF32_OVERRIDE", "1")


@pytest.fixture
def cuda(monkeypatch):
    fake = FakeCuda()
    monkeypatch.setattr(ctypes, "CDLL", fake.load)
    return fake
