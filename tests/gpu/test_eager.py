import numpy as np
import pytest
import torch
from torch import nn

from lprbench.device.runtimes.base import Unsupported
from lprbench.export.eager import EagerRuntime
from lprbench.models.catalogue import resolve_model
from tests.gpu.graphs import image

# One of each kind of layer: the spline, LSTMs, attention decoders, ViT and a Darknet head.
FAMILIES = [
    "star-net-mini",
    "trba-mini",
    "resnet-transformer-mini",
    "vitstr-mini",
    "cr-net-mini",
]


@pytest.mark.parametrize("name", FAMILIES)
def test_fp16_is_close_to_fp32_and_half_the_size(name):
    model = resolve_model(name)
    batch = image(0, model.contract.input.shape)
    full, half = (EagerRuntime(model.build(), precision) for precision in ("fp32", "fp16"))
    expected, output = full(batch), half(batch)
    assert output.dtype == np.float32 and output.shape == expected.shape
    assert (output != expected).any()
    # Only the first step is compared, since a near tie may send a decoder another way.
    np.testing.assert_allclose(output[:, 0], expected[:, 0], atol=0.03 * expected.max())
    facts = [runtime.describe(batch) for runtime in (full, half)]
    assert [each["arithmetic"] for each in facts] == ["fp32", None]
    assert facts[1]["size_bytes"] == pytest.approx(facts[0]["size_bytes"] / 2, rel=0.01)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["int8"], "not int8"),
        (["fp32", "cpu", True], "needs a GPU"),
        (["fp32", "cuda"], "cannot use this GPU"),
    ],
)
def test_what_cannot_run_is_unsupported(cuda, monkeypatch, arguments, message):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(Unsupported, match=message):
        EagerRuntime(nn.ReLU(), *arguments)


def test_no_gpu_is_unsupported(cuda):
    cuda.failing.add("cuInit")
    with pytest.raises(Unsupported, match="no NVIDIA GPU"):
        EagerRuntime(nn.ReLU(), "fp32", "cuda")
