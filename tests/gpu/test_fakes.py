"""The fakes are worth something only while they match NVIDIA's own bindings and headers."""

import ctypes
import enum
import inspect
import json
import re
import sysconfig
from functools import cache
from pathlib import Path

import pytest

from tests.gpu.fake_cuda import CONSTANTS, PROTOTYPES, FakeCuda
from tests.gpu.fake_tensorrt import VERSIONS, make_tensorrt
from tests.gpu.installed import run_with_wheel

LIST_MEMBERS = """
import json, tensorrt_bindings as trt

def members(owner, prefix):
    for name in dir(owner):
        member = getattr(owner, name, None)
        if name in getattr(owner, "__members__", ()):
            yield prefix + name, int(member)
        elif isinstance(member, property):
            yield prefix + name, "writable" if member.fset else "read-only"
        elif isinstance(member, type) and not name.startswith("_"):
            yield prefix + name, "class"
            yield from members(member, prefix + name + ".")
        elif callable(member):
            yield prefix + name, member.__doc__

print(json.dumps(dict(members(trt, ""), version=trt.__version__)))
"""
# There is no wheel of 8.2. These came with 8.4 and 8.5.
NOT_IN_8_2 = re.compile("TensorIOMode|_tensor_|io_tensors|async_v3|memory_pool|nvtx")


@cache
def real_members(version):
    if version == "8.2":
        return {name: v for name, v in real_members("8.6").items() if not NOT_IN_8_2.search(name)}
    members = json.loads(run_with_wheel(version, LIST_MEMBERS))
    assert members["version"] == VERSIONS[version]
    return members


def members(owner, prefix=""):
    for name, member in getattr(owner, "__members__", vars(owner)).items():
        if name == "__init__" or not name.startswith("_"):
            yield prefix + name, member
            if isinstance(member, type):
                yield from members(member, f"{prefix}{name}.")


def fake_members(version):
    return dict(members(make_tensorrt(version, FakeCuda())))


def accepted_parameters(name, docstring):
    """Each overload's parameter names, with and without its optional ones."""
    for signature in re.findall(rf"{name}\((self: .*)\) ->", docstring):
        parameters = re.findall(r"(?:^|, )(\w+): [^,=]*(=?)", signature)
        required = sum(not default for _, default in parameters)
        for count in range(required, len(parameters) + 1):
            yield [parameter for parameter, _ in parameters[:count]]


@pytest.mark.parametrize("version", VERSIONS)
def test_the_fake_tensorrt_has_the_real_names_signatures_and_values(version):
    real, fake = real_members(version), fake_members(version)
    # What one version lacks matters as much, since the adapter probes for it.
    in_any_version = {name for each in VERSIONS for name in fake_members(each)}
    assert set(fake) == in_any_version & set(real)
    for name, member in fake.items():
        if isinstance(member, enum.Enum):
            assert member.value == real[name], name
        elif isinstance(member, property):
            assert real[name] in (["writable"] if member.fset else ["writable", "read-only"]), name
        elif inspect.isfunction(member):
            parameters = list(inspect.signature(member).parameters)
            assert parameters in accepted_parameters(member.__name__, real[name]), name


@pytest.fixture(scope="module")
def headers():
    folders = list(Path(sysconfig.get_path("purelib")).glob("nvidia/*/include/cuda_runtime_api.h"))
    if not folders:
        pytest.skip("the nvidia-cuda-runtime wheel, which PyTorch brings, is not installed")
    names = ("cuda.h", "cuda_runtime_api.h", "driver_types.h")
    return "".join(folders[0].with_name(name).read_text() for name in names)


def test_the_fake_cuda_has_the_real_prototypes_and_values(headers):
    wide = re.compile(r"\*|size_t|long long|cuda(Stream|Graph|GraphExec)_t")
    for name, types in PROTOTYPES.items():
        declared = re.search(rf"API {name}\((.*)\);", headers)[1]
        parameters = [] if declared == "void" else declared.split(",")
        sizes = [8 if wide.search(parameter) else 4 for parameter in parameters]
        assert list(map(ctypes.sizeof, types)) == sizes, name
    for name, value in CONSTANTS.items():
        assert int(re.search(rf" {name} += +(\d+)", headers)[1]) == value, name
