import os
import subprocess
import sys

import pytest
import torch
from torch import nn

from lprbench.models import catalogue
from lprbench.models.catalogue import resolve_model
from tests.models.names import SMALL_TEXT_READERS

# Every small reader, and the deepest of each family.
NAMES = [
    *SMALL_TEXT_READERS,
    "grcnn",
    "trba",
    "vitstr-tiny",
    "holistic-cnn",
    "resnet-attn-lstm",
    "mobilenet-transformer",
]


@pytest.fixture(autouse=True)
def no_shipped_weights(monkeypatch, tmp_path):
    monkeypatch.setattr(catalogue, "REFERENCE_FOLDER", tmp_path)


@pytest.mark.parametrize("name", NAMES)
def test_seeded_weights_are_alive_at_every_depth(name):
    model = resolve_model(name)
    network = model.build()
    assert not model.trained
    assert not network.training
    assert [key for key, each in network.named_parameters() if each.min() == each.max()] == []

    peaks = []
    for layer in network.modules():
        if isinstance(layer, nn.Conv2d | nn.Linear | nn.BatchNorm2d):
            layer.register_forward_hook(lambda _, __, out: peaks.append(out.abs().max().item()))
    generator = torch.Generator().manual_seed(5)
    spec = model.contract.input
    patches = torch.rand(2, spec.channels, 4, 7, generator=generator)
    with torch.no_grad():
        first, second = network(nn.functional.interpolate(patches, (spec.height, spec.width)))
    # The square of the largest, which a norm takes, fits FP16 too.
    assert 0.01 < min(peaks) <= max(peaks) < 250
    assert (first - second).abs().max() > 1e-3


def test_seeded_weights_are_the_same_in_another_process_with_other_threads(tmp_path):
    script = (
        "import sys, torch; from lprbench.models.catalogue import resolve_model;"
        "torch.manual_seed(99); torch.save(resolve_model('rare').build().state_dict(), sys.argv[1])"
    )
    threads = {"OMP_NUM_THREADS": str(torch.get_num_threads() % 2 + 1)}
    saved = tmp_path / "weights.pt"
    subprocess.run([sys.executable, "-c", script, saved], env=os.environ | threads, check=True)
    here = resolve_model("rare").build().state_dict()
    torch.testing.assert_close(torch.load(saved), here, atol=0, rtol=0)


def test_seeding_leaves_the_callers_random_state_alone():
    before = torch.get_rng_state()
    resolve_model("crnn-mini").build()
    assert torch.equal(torch.get_rng_state(), before)
