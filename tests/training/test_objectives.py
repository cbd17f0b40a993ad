from importlib.util import find_spec

import numpy as np
import pytest
import torch

from lprbench.models.architectures import ARCHITECTURES, build_network
from lprbench.training.batches import Batch
from lprbench.training.objectives import make_objective
from tests.models.names import SMALL_READERS

NAMES = [*SMALL_READERS]
NAMES += ["yolov12-n"] if find_spec("ultralytics") else []


def objective_of(name):
    contract = ARCHITECTURES[name].contract
    height = 48 if name.startswith("strided") else 32
    spec = contract.input.model_copy(update={"height": height, "width": 96})
    contract = contract.model_copy(update={"input": spec})
    return make_objective(build_network(name, contract), contract, 0.1), spec


@pytest.mark.parametrize("name", NAMES)
def test_every_parameter_gets_a_finite_gradient_under_bf16(name):
    """DDP waits for the gradient of each."""
    objective, spec = objective_of(name)
    images = torch.rand(2, *spec.shape[1:]).to(memory_format=torch.channels_last)
    text = "" if name.startswith("yolo") else "A"
    batch = Batch(images, [text] * 2, [np.array([[4.0, 4, 30, 28]])] * 2)

    with torch.autocast("cpu", torch.bfloat16):
        loss = objective.train()(images, batch)
    loss.backward()

    learnt = [each for each in objective.parameters() if each.requires_grad]
    assert all(each.grad is not None and each.grad.isfinite().all() for each in learnt)


@pytest.mark.parametrize(
    ("name", "longest"),
    [("crnn-mini", "A" * 12), ("rare-mini", "A" * 10), ("holistic-cnn-mini", "A" * 10)],
)
def test_the_longest_label_that_fits_is_learnt_and_the_next_refused(name, longest):
    objective, spec = objective_of(name)
    images = torch.rand(2, *spec.shape[1:])

    assert objective.misfit(longest) is None
    assert objective(images, Batch(images, [longest] * 2, [])) > 0
    assert "too long" in objective.misfit(longest + "A")
