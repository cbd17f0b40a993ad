"""Counts a PyTorch network with fvcore, adding the LSTM layers that it misses."""

import math
import warnings
from typing import Any

import torch
from torch import nn

from lprbench.models.contract import InputSpec
from lprbench.models.counting.record import Complexity

# Importing fvcore scripts its losses, which PyTorch warns about.
with warnings.catch_warnings(action="ignore"):
    from fvcore.nn.jit_analysis import JitModelAnalysis
    from fvcore.nn.jit_handles import conv_flop_jit, get_shape

# Activations, norms, pools and data movement. The definition of FLOPs leaves them out.
_WITHOUT_PRODUCTS = (
    "adaptive_avg_pool2d add amax arange argmax avg_pool2d batch_norm clamp clamp_max clone div "
    "embedding exp expand_as fill flip floor full gather gelu hardsigmoid hardswish layer_norm "
    "leaky_relu lift_fresh max_pool2d mean meshgrid mish mul neg new_zeros pad repeat rsub sigmoid "
    "silu softmax softplus sub sum tanh unflatten unsafe_chunk upsample_nearest2d"
)


def count_network(network: nn.Module, spec: InputSpec) -> Complexity:
    analysis = JitModelAnalysis(network, torch.zeros(spec.shape, dtype=getattr(torch, spec.dtype)))
    analysis.unsupported_ops_warnings(False).uncalled_modules_warnings(False)
    analysis.set_op_handle(
        **{
            "aten::_convolution": conv_flop_jit,
            "aten::linear": _matrix_product,
            "aten::matmul": _matrix_product,
            "aten::bmm": _matrix_product,
            "aten::lstm": _lstm,
        }
    )
    with torch.no_grad(), warnings.catch_warnings(action="ignore"):
        products = analysis.total()
    unknown = {name.removeprefix("aten::").rstrip("_") for name in analysis.unsupported_ops()}
    return Complexity(
        params=sum(parameter.numel() for parameter in network.parameters()),
        flops=2 * int(products),
        uncounted_operators=tuple(sorted(unknown - set(_WITHOUT_PRODUCTS.split()))),
    )


def _matrix_product(inputs: list[Any], outputs: list[Any]) -> int:
    # fvcore's own rule misses a left side that is broadcast over a batch.
    return math.prod(get_shape(outputs[0])) * get_shape(inputs[0])[-1]


def _lstm(inputs: list[Any], outputs: list[Any]) -> int:
    """Each step of each sequence uses every weight matrix once."""
    weights = map(get_shape, inputs[2].node().inputs())
    matrices = sum(math.prod(shape) for shape in weights if len(shape) == 2)
    return math.prod(get_shape(inputs[0])[:2]) * matrices
