import ctypes
import sys

import pytest

from lprbench.device.runtimes import cuda as product
from lprbench.device.runtimes.base import Unsupported
from lprbench.device.runtimes.cuda import Cudart, Gpu, find_gpu, gpu_name
from tests.gpu.fake_cuda import FakeCuda


def test_the_driver_names_the_gpu(cuda):
    assert find_gpu() == Gpu("Orin", "8.7", 8)
    assert gpu_name() == "Orin"


@pytest.mark.parametrize("call", ["cuInit", "cuDeviceGet"])
def test_a_driver_without_a_gpu_names_none(cuda, call):
    cuda.failing.add(call)
    assert gpu_name() is None


def libraries(monkeypatch, loadable):
    def load(path):
        if path not in loadable:
            raise OSError(path)
        return loadable[path].load(path)

    monkeypatch.setattr(ctypes, "CDLL", load)


def test_no_library_at_all(monkeypatch):
    libraries(monkeypatch, {})
    assert gpu_name() is None
    with pytest.raises(Unsupported, match=r"not installed.*Install the CUDA toolkit"):
        Cudart()


@pytest.mark.parametrize(
    "place",
    [
        "site [1]/nvidia/cuda_runtime/lib/libcudart.so.10.2",
        "local/cuda-10.2/lib64/libcudart.so.10.2",
        None,
    ],
)
def test_a_runtime_too_new_for_the_driver_is_passed_over(tmp_path, monkeypatch, place):
    too_new = tmp_path / "site [1]/nvidia/cu13/lib/libcudart.so.13"
    for path in [too_new, tmp_path / (place or "other")]:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    monkeypatch.setattr(sys, "path", [str(tmp_path / "site [1]")])
    monkeypatch.setattr(product, "_TOOLKIT_FOLDERS", f"{tmp_path}/local/cuda*/lib64")
    loadable = {str(too_new): FakeCuda(13000)}
    loadable[str(too_new)].failing.add("cudaGetDeviceCount")
    libraries(monkeypatch, loadable)
    with pytest.raises(Unsupported, match=r"so\.13: cudaGetDeviceCount failed: a fake error"):
        Cudart()
    loadable[str(tmp_path / place) if place else "libcudart.so.10.2"] = FakeCuda(10020)
    assert Cudart().version == (10, 2)


def test_the_real_runtime_of_the_wheel_is_found_and_says_what_it_lacks():
    pytest.importorskip("nvidia.cu13", reason="PyTorch brought no CUDA 13 runtime")
    if gpu_name():
        pytest.skip("this machine has a driver")
    with pytest.raises(Unsupported, match=r"cudaGetDeviceCount failed: .*(driver|device)"):
        Cudart()
