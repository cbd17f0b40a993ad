"""Each family learns a handful of plates by heart, and its checkpoint then reads them."""

from importlib.util import find_spec

import pytest
import torch

from lprbench.device.pipeline.decoders import make_decoder
from lprbench.device.pipeline.preprocess import Preprocessor
from lprbench.models.catalogue import resolve_model
from tests.models.names import SMALL_READERS
from tests.training.toys import TEXTS, draw_plate, train, write_handful, write_scenes

RECIPE = {
    "steps": 90,
    "batch_size": 4,
    "validate_every": 1000,
    "optimiser": {"learning_rate": 0.003, "clip_norm": 5},
    "schedule": {"kind": "cosine", "warmup": 0.1},
    "precision": "fp32",
}


@pytest.mark.parametrize("name", SMALL_READERS)
def test_a_reader_learns_a_handful_of_plates(name, tmp_path):
    data = write_handful(tmp_path / "plates")
    size = {"height": 48 if name.startswith("strided") else 32, "width": 64}

    (run,) = train(tmp_path, base=RECIPE, model=name, datasets=[data], input=size)

    model = resolve_model(str(run.outputs.weights))
    contract = model.contract.model_dump(mode="json")
    network, decode = model.build(), make_decoder(contract["decoder"])
    for text in TEXTS:
        pixels, placement = Preprocessor(contract["input"])(draw_plate(text)[0])
        with torch.no_grad():
            assert decode(network(torch.from_numpy(pixels)).numpy(), placement).text == text
    assert run.validation.score == 1


@pytest.mark.skipif(not find_spec("ultralytics"), reason="needs the yolo extra")
def test_yolov12_learns_a_handful_of_scenes(tmp_path):
    # Its batch norms average slowly, and need this many steps to forget their start.
    assert detector_score(tmp_path, model="yolov12-n", steps=320) == 1


def test_a_darknet_detector_learns_a_handful_of_scenes(tmp_path):
    """YOLOv4's builder, head and loss, without its 64 million parameters."""
    halve = {"kind": "convolutional", "filters": 16, "size": 3, "stride": 2, "padding": 1}
    output = {"filters": 12, "stride": 1, "batch_normalize": False, "activation": "linear"}
    head = {"kind": "yolo", "anchors": [[12, 16], [40, 28]], "scale_x_y": 1.2}
    layers = [halve | {"activation": "mish"}, halve, halve, halve, halve | output, head]

    assert detector_score(tmp_path, model="darknet", options={"layers": layers}, steps=300) == 1


def detector_score(folder, **settings):
    data = write_handful(folder / "scenes", write_scenes)
    size = {"height": 64, "width": 64}
    (run,) = train(folder, base=RECIPE, datasets=[data], input=size, **settings)
    return run.validation.score
