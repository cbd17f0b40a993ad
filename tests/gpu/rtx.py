"""Builds real engines without a GPU, through lprbench's own code. They cannot be run."""

from tests.gpu.installed import run_with_wheel

BUILD = """
import sys, tensorrt_rtx_bindings as trt
from lprbench.device.runtimes.tensorrt_engine import build_engine
sys.stdout.buffer.write(build_engine(trt, sys.argv[1], "fp32")[0])
"""


def build_with_tensorrt_rtx(graph_path):
    """The engine's bytes. A refusal fails the test with TensorRT's words; no install skips it.

    TensorRT-RTX takes every precision from the graph, as TensorRT 11 does.
    """
    return run_with_wheel("rtx", BUILD, graph_path)
