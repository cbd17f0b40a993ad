import pytest

from tests.gpu.graphs import NODES, WEIGHTS, write_onnx
from tests.gpu.rtx import build_with_tensorrt_rtx


def test_a_real_builder_makes_an_engine(tmp_path):
    engine = build_with_tensorrt_rtx(write_onnx(tmp_path / "m.onnx", NODES["int8"]))
    assert engine[1:4] == b"trt" and len(engine) > WEIGHTS.size


def test_a_real_parsers_refusal_reaches_the_message(tmp_path):
    with pytest.raises(AssertionError, match=r"cannot parse the graph: .*Unheard"):
        build_with_tensorrt_rtx(write_onnx(tmp_path / "m.onnx", "output = Unheard(image)"))
