from dataclasses import replace

import numpy as np
import onnx
import pytest
import torch

from lprbench.export.errors import ExportError
from lprbench.export.exporter import Exporter
from lprbench.export.onnx_format import stored_precision
from lprbench.export.probe import Probe
from lprbench.models.contract import Contract
from lprbench.models.model import Model

IMAGES = list(np.random.default_rng(0).integers(0, 256, (3, 8, 16, 3), np.uint8))
PROBE = Probe("noise", IMAGES, real=False)
CONTRACT = Contract(input={"height": 8, "width": 16}, decoder={"kind": "ctc", "alphabet": "AB"})


class Tiny(torch.nn.Module):
    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.conv = torch.nn.Conv2d(3, 3, (8, 1))

    def forward(self, images):
        return self.conv(images).squeeze(2).transpose(1, 2).softmax(-1)


class BranchesOnItsInput(Tiny):
    def forward(self, images):
        output = super().forward(images)
        return output.flip(2) if images.sum() > 0 else output


class HasADeadLayer(Tiny):
    def __init__(self):
        super().__init__()
        self.unused = torch.nn.Linear(30, 30)


@pytest.fixture
def export(tmp_path):
    def call(network=Tiny, precision="fp32", probe=PROBE, sha256="a" * 64):
        model = Model("tiny", "tiny", CONTRACT, sha256, None, lambda: network().eval())
        return Exporter(model, tmp_path).export("onnx", precision, probe)

    return call


@pytest.mark.parametrize(("precision", "element"), [("fp32", "FLOAT"), ("fp16", "FLOAT16")])
def test_the_file_is_opset_13_in_the_precision_it_is_named_for(export, precision, element):
    artefact = export(precision=precision)
    graph = onnx.load(artefact.path)
    onnx.checker.check_model(graph, full_check=True)
    assert [each.version for each in graph.opset_import] == [13] and graph.ir_version <= 8
    kernel = max(graph.graph.initializer, key=lambda each: len(each.dims))
    assert kernel.data_type == getattr(onnx.TensorProto, element)
    assert artefact.manifest.size_bytes == artefact.path.stat().st_size
    assert artefact.manifest.parity.passed and artefact.manifest.params == 75


def test_the_cache_serves_only_an_intact_file_of_the_same_weights(export):
    first = export()
    assert not first.cached and export().cached
    assert not export(sha256="a" * 63 + "b").cached
    first.path.write_bytes(b"damaged")
    assert not export(sha256="a" * 63 + "b").cached


def test_an_artefact_is_checked_again_once_there_are_real_plates(export):
    export()
    real = export(probe=replace(PROBE, source="street", real=True))
    assert not real.cached and export().manifest.parity.source == "street"


@pytest.mark.parametrize(
    ("network", "reason"),
    [(BranchesOnItsInput, "parity failed"), (HasADeadLayer, "optimised away")],
)
def test_a_wrong_graph_is_refused_and_not_kept(export, tmp_path, network, reason):
    with pytest.raises(ExportError, match=reason):
        export(network)
    assert not list(tmp_path.rglob("*.onnx*"))


def test_a_graph_with_only_its_lstm_quantised_is_not_called_fp32():
    node = onnx.helper.make_node("DynamicQuantizeLSTM", ["x"], ["y"], domain="com.microsoft")
    graph = onnx.helper.make_model(onnx.helper.make_graph([node], "g", [], []))
    assert stored_precision(graph) == "int8"
