import pytest
import torch

from lprbench.device.pipeline.decoders import make_decoder
from lprbench.device.pipeline.preprocess import Placement
from lprbench.models.architectures import build_network
from lprbench.training.losses.darknet import darknet_loss
from lprbench.training.losses.yolov12 import yolov12_loss
from tests.models.test_detectors import contract_of

HEIGHT, WIDTH = 32, 64
TARGETS = [
    torch.tensor([[0.0, 6, 6, 16, 26], [2, 38, 5, 48, 27]]),
    torch.tensor([[1.0, 22, 4, 32, 24]]),
    torch.zeros(0, 5),
]


def painted(targets):
    """Each box in the colour of its class."""
    images = torch.rand(len(targets), 3, HEIGHT, WIDTH) * 0.1
    for image, rows in zip(images, targets, strict=True):
        for colour, x1, y1, x2, y2 in rows.long():
            image[colour, y1:y2, x1:x2] = 1
    return images


def train(name, contract, targets, steps):
    torch.manual_seed(0)
    network, images = build_network(name, contract), painted(targets)
    optimiser = torch.optim.Adam(network.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 5e-3, total_steps=steps)
    for _ in range(steps):
        optimiser.zero_grad()
        darknet_loss(network, images, targets).backward()
        optimiser.step()
        schedule.step()
    torch.optim.swa_utils.update_bn([images], network)
    decode = make_decoder(contract.decoder.model_dump(mode="json"))
    with torch.no_grad():
        outputs = network.eval()(images).numpy()
    return [decode(output[None], Placement(1, 1, 0, 0, WIDTH, HEIGHT)) for output in outputs]


@pytest.mark.parametrize("name", ["cr-net-mini", "fast-ocr-mini"])
def test_darknet_readers_learn_a_few_pictures(name):
    contract = contract_of(name, classes=3, height=HEIGHT, width=WIDTH)
    readings = train(name, contract, TARGETS, steps=120)
    assert [reading.text for reading in readings] == ["02", "1", ""]


@pytest.mark.parametrize(
    ("name", "loss"), [("fast-ocr-mini", darknet_loss), ("yolov12-n", yolov12_loss)]
)
@pytest.mark.parametrize(
    "rows", [[], [[0, 9, 9, 9, 9]], [[0, 50, 20, 90, 60]]], ids=["none", "a point", "off the edge"]
)
def test_awkward_labels_give_finite_gradients_in_bf16(name, loss, rows):
    torch.manual_seed(0)
    network = build_network(name, contract_of(name, height=HEIGHT, width=WIDTH))
    targets = [torch.tensor(rows, dtype=torch.float32).reshape(-1, 5)] * 2
    with torch.autocast("cpu", torch.bfloat16):
        value = loss(network, torch.rand(2, 3, HEIGHT, WIDTH), targets)
    value.backward()
    assert value > 0
    assert all(p.grad.isfinite().all() for p in network.parameters() if p.requires_grad)
