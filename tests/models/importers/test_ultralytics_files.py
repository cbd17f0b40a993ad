from pathlib import Path

import pytest
import torch

from lprbench.models.catalogue import resolve_model
from lprbench.models.networks.yolov12 import import_ultralytics, layer_table
from tests.models.importers.test_readers import MakesMarker

IMAGES = torch.rand(2, 3, 64, 64, generator=torch.Generator().manual_seed(0))


def trained_by_ultralytics(family, names, change=lambda model: None, **table):
    """Saves best.pt as Ultralytics' trainer does, and gives the model."""
    torch.manual_seed(0)
    table = layer_table(family) | {"scale": "n", "nc": len(names)} | table
    model = import_ultralytics().nn.tasks.DetectionModel(table, verbose=False)
    model.names = dict(enumerate(names))
    change(model)
    for layer in model.modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.momentum = 1.0
    model(torch.rand(4, 3, 128, 128))  # sets the norms, so that the picture reaches the head
    torch.save({"model": None, "ema": model.half(), "train_args": {"imgsz": 320}}, "best.pt")
    return model.float().eval()


def add_position_biases(model):
    for name, layer in model.named_modules():
        if name.endswith("attn.pe.conv"):
            layer.bias = torch.nn.Parameter(torch.randn(layer.out_channels))


@pytest.mark.parametrize(
    ("family", "names", "name", "kind"),
    [
        ("yolo12", ["plate"], "yolov12-n", "plate-boxes"),
        ("yolov8", "AB", "ultralytics", "character-boxes"),
    ],
)
def test_checkpoints_compute_what_ultralytics_does(cli, family, names, name, kind):
    original = trained_by_ultralytics(family, names, add_position_biases)
    outcome = cli("import", "best.pt")
    assert outcome.code == 0, outcome.stderr
    model = resolve_model("trained_models/best.safetensors")
    assert (model.name, model.contract.decoder.kind) == (name, kind)
    assert model.contract.input.shape == (1, 3, 320, 320)
    with torch.no_grad():
        expected, found = original(IMAGES)[0], model.build()(IMAGES)
    assert (expected[0] - expected[1]).abs().max() > 1
    torch.testing.assert_close(found, expected, atol=1e-2, rtol=1e-3)


@pytest.mark.parametrize(
    ("table", "complaint"),
    [
        ({"activation": "nn.ReLU()"}, "computes something else"),
        ({"scales": {"n": [0.33, 0.125, 1024]}}, "'model.0.conv.weight' has shape [8, 3, 3, 3]"),
    ],
)
def test_an_altered_network_is_refused(cli, table, complaint):
    trained_by_ultralytics("yolov8", ["plate"], **table)
    outcome = cli("import", "best.pt")
    assert outcome.code == 2
    assert complaint in outcome.stderr


def test_loading_runs_no_code_from_the_file(cli):
    layer = import_ultralytics().nn.modules.Conv(3, 8)
    torch.save({"model": layer, "extra": MakesMarker()}, "best.pt")
    outcome = cli("import", "best.pt")
    assert (outcome.code, Path("marker").exists()) == (2, False)
    assert "could run code" in outcome.stderr


def test_a_path_with_an_apostrophe_is_the_file_that_is_read(cli):
    trained_by_ultralytics("yolov8", ["plate"])
    Path("best.pt").rename("bob's.pt")
    Path("bobs.pt").write_text("another file")
    assert cli("import", "bob's.pt").code == 0
