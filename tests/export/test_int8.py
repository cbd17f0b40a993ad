import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from lprbench.data.records import Dataset, Plate, Sample
from lprbench.export.errors import ExportError
from lprbench.export.exporter import Exporter
from lprbench.export.formats import FORMATS
from lprbench.export.int8 import between_layers, sensitive_layers
from lprbench.export.int8_accuracy import reads_as_well
from lprbench.export.isolation import call_isolated
from lprbench.export.probe import ExportPlates
from lprbench.export.sources import Source
from lprbench.models.catalogue import resolve_model
from lprbench.models.contract import Contract
from lprbench.models.model import Model, Provenance


@given(st.lists(st.integers(0, 9), min_size=1, max_size=12), st.integers(0, 30))
def test_the_fewest_layers_are_kept_that_bring_the_harm_within_the_limit(harms, limit):
    layers, asked = [f"layer{index}" for index in range(len(harms))], []

    def harm(kept):
        return sum(each for name, each in zip(layers, harms, strict=True) if name not in kept)

    def is_accurate(kept):
        asked.append(kept)
        return harm(kept) <= limit

    affordable = int((np.cumsum(sorted(harms)) <= limit).sum())
    if not affordable:
        with pytest.raises(ExportError, match="loses accuracy"):
            sensitive_layers(layers, is_accurate, harm)
        return
    kept = sensitive_layers(layers, is_accurate, harm)
    assert len(kept) == len(layers) - affordable and harm(kept) <= limit and asked[-1] == kept


def test_only_links_between_layers_are_quantised():
    feeds = {
        "first": [None],
        "pool": ["first"],
        "residual": ["first", "pool"],
        "bias": ["residual", None],
        "second": ["residual"],
        "third": ["bias"],
        "output": ["second", "third"],
    }
    links = {"pool", "residual", "bias", "output"}
    assert between_layers(feeds, {"first", "second", "third"}, links) == {"pool", "residual"}


class HasAnOutlier(torch.nn.Module):
    """Reads A on dark and B on light. One huge channel drowns that signal at `fragile`'s input."""

    def __init__(self):
        super().__init__()
        self.sturdy, self.fragile = torch.nn.Conv2d(1, 2, 3), torch.nn.Conv2d(2, 3, 2)
        self.requires_grad_(False)
        self.sturdy.weight.fill_(1 / 9)
        self.sturdy.bias.zero_()
        self.fragile.weight.zero_()
        self.fragile.weight[1:, 0] = torch.tensor([-5.0, 5.0]).view(2, 1, 1)
        self.fragile.bias.copy_(torch.tensor([-20.0, 10.0, -10.0]))

    def forward(self, images):
        features = torch.maximum(self.sturdy(images), torch.tensor([-1.0, 5000.0]).view(2, 1, 1))
        return self.fragile(features).flatten(1).softmax(1).unsqueeze(1)


@pytest.mark.parametrize("format_name", ["onnx", "tensorrt", "tflite", "openvino"])
def test_a_sensitive_layer_is_kept_in_floating_point_and_listed(format_name, tmp_path):
    contract = Contract(
        input={"height": 4, "width": 4, "color": "gray"}, decoder={"kind": "ctc", "alphabet": "AB"}
    )
    model = Model("outlier", "outlier", contract, "0" * 64, Provenance(variant="v"), HasAnOutlier)
    samples = [
        Sample(str(level), np.full((4, 4, 3), level, np.uint8).copy, (Plate(text),), "val")
        for text, levels in {"A": range(40), "B": range(215, 255)}.items()
        for level in levels
    ]
    datasets = [Dataset("greys", "csv", samples)]
    plates = ExportPlates(model, datasets, datasets)
    quantisation = (
        Exporter(model, tmp_path).export(format_name, "int8", plates).manifest.quantisation
    )
    (kept,) = quantisation.float_layers
    assert quantisation.int8_layers == 1 and "fragile" in kept


def test_openvino_compiles_a_transformer_decoder_behind_int8_layers(tmp_path):
    model = resolve_model("mobilenet-transformer-mini")
    batches = [np.random.default_rng(0).normal(size=model.contract.input.shape).astype("f4")]
    writer, path = FORMATS["openvino"].writer, tmp_path / "v7.xml"
    writer.calibrate(Source(model), "int8", batches, tmp_path).write(path, [])
    assert call_isolated(_output_of, path, batches[0]).sum(axis=2) == pytest.approx(1, abs=1e-3)


def _output_of(path, batch):
    return FORMATS["openvino"].writer.load(path)(batch)


@pytest.mark.parametrize(
    ("lost", "gained", "wrong_anew", "harmless"),
    [(2, 0, 20, True), (3, 0, 0, False), (12, 12, 0, False), (0, 0, 26, False)],
)
def test_many_changed_readings_are_harmful_though_they_cancel(lost, gained, wrong_anew, harmless):
    before = ("A" * lost + "B" * gained + "B" * wrong_anew).ljust(512, "A")
    after = ("B" * lost + "A" * gained + "C" * wrong_anew).ljust(512, "A")
    assert reads_as_well(list(before), list(after), ["A"] * 512) == harmless
