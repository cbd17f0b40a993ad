import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx
import pytest
import torch

from lprbench.data.records import Dataset, Plate, Sample
from lprbench.export.errors import ExportError
from lprbench.export.exporter import Exporter
from lprbench.export.manifest import manifest_path
from lprbench.export.onnx_graphs import stored_precision
from lprbench.export.probe import ExportPlates
from lprbench.models.contract import Contract
from lprbench.models.model import Model

IMAGES = list(np.random.default_rng(0).integers(0, 256, (3, 8, 16, 3), np.uint8))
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


class Crashes(Tiny):
    def forward(self, images):
        os.kill(os.getpid(), signal.SIGSEGV)


class Interrupts(Tiny):
    def forward(self, images):
        os.kill(os.getppid(), signal.SIGINT)
        time.sleep(60)


def noise(layout="synthetic", name="noise", split="test", images=IMAGES):
    samples = [Sample(str(n), each.copy, (Plate("AB"),), split) for n, each in enumerate(images)]
    return Dataset(name, layout, samples)


@pytest.fixture
def export(tmp_path):
    def call(network=Tiny, precision="fp32", plates=None, sha256="a", format_name="onnx"):
        identity = (sha256 * 8 + network.__name__).ljust(64, "0")
        model = Model("tiny", "tiny", CONTRACT, identity, None, network)
        datasets = [plates or noise()]
        return Exporter(model, tmp_path).export(
            format_name, precision, ExportPlates(model, datasets, datasets)
        )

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
    assert not export(sha256="b").cached
    first.path.write_bytes(b"damaged")
    assert not export().cached


def test_an_artefact_is_checked_again_once_there_are_real_plates(export):
    export()
    real = export(plates=noise("csv", "street"))
    assert not real.cached and export().manifest.parity.source == "street"


@pytest.mark.parametrize(
    ("network", "reason"),
    [
        (BranchesOnItsInput, "parity failed"),
        (HasADeadLayer, "optimised away"),
        (Crashes, "the converter was killed by SIGSEGV"),
    ],
)
def test_a_wrong_graph_is_refused_and_not_kept(export, tmp_path, network, reason):
    with pytest.raises(ExportError, match=reason):
        export(network)
    assert [path.name for path in tmp_path.glob("*/*")] == [".lock"]
    assert export().manifest.parity.passed


def test_a_file_that_fails_on_real_plates_is_not_served_again(export, tmp_path):
    export(BranchesOnItsInput, plates=noise(images=[0 * IMAGES[0]]))
    with pytest.raises(ExportError, match="parity failed on street"):
        export(BranchesOnItsInput, plates=noise("csv", "street"))
    assert [path.name for path in tmp_path.glob("*/*")] == [".lock"]


def test_an_interrupt_leaves_nothing_behind(export, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        export(Interrupts)
    assert [path.name for path in tmp_path.glob("*/*")] == [".lock"]


def test_two_exports_at_once_make_the_file_once(export):
    with ThreadPoolExecutor() as pool:
        assert sorted(pool.map(lambda _: export().cached, range(2))) == [False, True]


def test_a_damaged_companion_file_is_noticed(export):
    artefact = export(format_name="openvino")
    (weights,) = map(artefact.path.with_name, artefact.manifest.companions)
    assert artefact.manifest.size_bytes == weights.stat().st_size + artefact.path.stat().st_size
    weights.write_bytes(bytes(weights.stat().st_size))
    assert not export(format_name="openvino").cached


def test_each_calibration_has_its_own_file_and_none_uses_test_plates(export):
    on_test, on_val, on_other = (
        export(precision="int8", plates=plates)
        for plates in (noise(), noise(split="val"), noise(split="val", images=IMAGES[::-1]))
    )
    assert on_test.manifest.quantisation.calibrated_on == "synthetic"
    assert on_val.manifest.quantisation.calibrated_on == "noise/val"
    assert len({on_test.path, on_val.path, on_other.path}) == 3
    assert export(precision="int8", plates=noise(split="val")).cached
    assert stored_precision(onnx.load(on_val.path)) == "int8"


def test_a_manifest_with_only_the_required_keys_opens(export):
    artefact = export()
    optional = {"companions", "stamps", "quantisation"}
    manifest_path(artefact.path).write_text(artefact.manifest.model_dump_json(exclude=optional))
    assert export().cached


def test_a_graph_with_only_its_lstm_quantised_is_not_called_fp32():
    node = onnx.helper.make_node("DynamicQuantizeLSTM", ["x"], ["y"], domain="com.microsoft")
    graph = onnx.helper.make_model(onnx.helper.make_graph([node], "g", [], []))
    assert stored_precision(graph) == "int8"
