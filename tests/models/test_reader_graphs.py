"""Each small reader as an opset 13 graph, run by ONNX Runtime."""

import numpy as np
import onnx
import onnxruntime
import pytest
import torch

from lprbench.export.onnx_edits import to_fp16
from lprbench.export.onnx_graphs import trace
from lprbench.export.tensorrt_operators import problems
from lprbench.models.architectures import build_network
from lprbench.models.counting.onnx_graph import count_graph
from lprbench.models.counting.traced import count_network
from lprbench.models.readers import READERS
from lprbench.models.seeding import seed_weights
from tests.models.names import SMALL_TEXT_READERS


def run(graph, image):
    session = onnxruntime.InferenceSession(graph.SerializeToString())
    return session.run(None, {"image": image})[0]


@pytest.mark.parametrize("name", SMALL_TEXT_READERS)
def test_the_graph_matches_pytorch_in_output_and_in_cost(name, tmp_path):
    spec = READERS[name].contract.input
    torch.manual_seed(0)
    # Four steps hold every kind of node that eleven do, and export sooner.
    network = build_network(name, options={"max_length": 3})
    seed_weights(network, spec, seed=0)
    traced_on, image = np.random.default_rng(0).uniform(-1, 1, (2, *spec.shape)).astype("float32")
    graph = trace(network, traced_on)
    expected = network(torch.from_numpy(image)).detach().numpy()

    assert problems(graph) == []
    np.testing.assert_allclose(run(graph, image), expected, atol=1e-5)
    np.testing.assert_allclose(run(to_fp16(graph), image), expected, atol=5e-3)

    onnx.save(graph, tmp_path / "reader.onnx")
    in_graph, in_network = count_graph(tmp_path / "reader.onnx", spec), count_network(network, spec)
    assert in_graph.flops == pytest.approx(in_network.flops, rel=0.03)
    assert in_graph.params > 0.97 * in_network.params
