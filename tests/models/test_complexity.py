import dataclasses
import importlib.util
from pathlib import Path

import numpy as np
import onnx
import pytest
import torch
from onnx import numpy_helper, parser
from torch import nn
from torch.utils.flop_counter import FlopCounterMode

from lprbench.models import complexity
from lprbench.models.architectures import ARCHITECTURES, build_network, catalogue_names
from lprbench.models.catalogue import resolve_model
from lprbench.models.complexity import Complexity, count
from lprbench.models.contract import InputSpec
from lprbench.models.counting.traced import count_network

MANUAL = Path(__file__).parents[2] / "docs" / "models.md"


@pytest.fixture(autouse=True)
def own_cache(monkeypatch, tmp_path):
    monkeypatch.setattr(complexity, "user_cache_path", lambda name: tmp_path / "cache")


@pytest.mark.parametrize("name", catalogue_names())
def test_flops_agree_with_pytorchs_own_counter_and_with_the_manual(name, monkeypatch):
    architecture = ARCHITECTURES[name]
    if architecture.extra and not importlib.util.find_spec(architecture.extra[0]):
        pytest.skip(f"needs the {architecture.extra[1]} extra")
    network, spec = build_network(name).eval(), architecture.contract.input
    ours = count_network(network, spec)
    # Without oneDNN an LSTM runs as matrix products, which this counter sees.
    monkeypatch.setattr(torch.backends.mkldnn, "enabled", False)
    with torch.no_grad(), FlopCounterMode(display=False) as theirs:
        network(torch.zeros(spec.shape))
    assert ours.flops == pytest.approx(theirs.get_total_flops(), rel=0.001)
    assert ours.uncounted_operators == ()
    size = "×".join(map(str, spec.shape[1:]))
    row = f"| `{name}` | {size} | {ours.params:,} | {ours.flops / 1e9:.2f} |"
    if "-mini" in name or name.startswith("strided-"):
        row = f"| `{name}` | {ours.params:,} | {ours.flops / 1e6:.0f} |"
    assert row in MANUAL.read_text(encoding="utf-8")


@pytest.mark.parametrize(("name", "gmacs"), [("crnn", 0.686), ("grcnn", 0.842)])
def test_flops_at_the_original_size_are_those_of_the_reference_code(name, gmacs):
    contract = ARCHITECTURES[name].contract
    spec = contract.input.model_copy(update={"width": 100})
    network = build_network(name, contract.model_copy(update={"input": spec})).eval()
    assert count_network(network, spec).flops / 2e9 == pytest.approx(gmacs, abs=0.001)


def test_an_operator_without_a_rule_is_listed():
    class Gru(nn.GRU):
        def forward(self, images):
            return super().forward(images[0])[0]

    counted = count_network(Gru(4, 4), InputSpec(height=4, width=4))
    assert counted.uncounted_operators == ("gru",)


def test_a_count_is_kept_until_the_model_or_the_code_changes(monkeypatch, tmp_path):
    builds = []

    def build():
        builds.append(1)
        return nn.Conv2d(1, 2, 1, bias=False)

    model = dataclasses.replace(resolve_model("crnn"), build=build)
    assert count(model) == count(model) == Complexity(params=2, flops=2 * 2 * 32 * 96)
    assert len(builds) == 1
    next((tmp_path / "cache").rglob("*.json")).write_text("{cut sho")
    count(model)
    count(dataclasses.replace(model, sha256="other weights"))
    monkeypatch.setattr(complexity, "code_sha256", lambda: "other code")
    count(model)
    assert len(builds) == 4


def test_a_cache_that_cannot_be_written_does_no_harm(tmp_path):
    (tmp_path / "cache").write_text("a file is in the way")
    assert count(resolve_model("crnn-mini")).params == 372_565


def users_model(path):
    return dataclasses.replace(resolve_model("crnn"), build=None, graph_file=path)


def save_graph(path, body, **shapes):
    header = '<ir_version: 8, opset_import: ["": 13]> g (float[N,1,32,W] x) => (float[?,?] y)'
    model = parser.parse_model(f"{header} {{ {body} }}")
    for name, shape in shapes.items():
        model.graph.initializer.append(numpy_helper.from_array(np.ones(shape, "float32"), name))
    onnx.save(model, path)
    return users_model(path)


def test_a_graph_with_free_dimensions_is_counted_at_the_described_size(tmp_path):
    model = save_graph(
        tmp_path / "model.onnx",
        """a = Conv <strides = [2, 2]> (x, kernel)
           b = BatchNormalization(a, scale, shift, mean, variance)
           c = ConvTranspose <strides = [2, 2]> (b, spread)
           d = Flatten <axis = 3> (c)
           y = Gemm <transA = 1> (d, matrix)""",
        kernel=(4, 1, 2, 2),
        **dict.fromkeys(("scale", "shift", "mean", "variance"), 4),
        spread=(4, 3, 2, 2),
        matrix=(3 * 32, 5),
    )
    products = 16 * 48 * 16 + 16 * 48 * 48 + 96 * 96 * 5
    assert count(model) == Complexity(params=16 + 8 + 48 + 480, flops=2 * products)


def test_a_graph_with_hidden_products_has_no_flops(tmp_path):
    body = 'y = Einsum <equation = "abcd,de->ce"> (x, matrix)'
    model = save_graph(tmp_path / "model.onnx", body, matrix=(96, 2))
    assert count(model) == Complexity(params=192, uncounted_operators=("Einsum",))


def test_a_graph_that_does_not_run_at_the_described_size_has_no_flops(tmp_path):
    body = "a = Flatten(x) y = MatMul(a, matrix)"
    assert count(save_graph(tmp_path / "model.onnx", body, matrix=(7, 2))) == Complexity(params=14)


@pytest.mark.parametrize(
    ("name", "content"), [("a.onnx", b"not a graph"), ("b.onnx", b""), ("c.tflite", b"TFL3")]
)
def test_a_file_that_cannot_be_counted_gives_none_and_not_zero(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert count(users_model(tmp_path / name)) == Complexity(params=None, flops=None)
