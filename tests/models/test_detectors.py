import io
import os
import subprocess
import sys

import numpy as np
import onnx
import onnxruntime
import pytest
import torch

from lprbench.errors import InputError
from lprbench.models import catalogue
from lprbench.models.architectures import ARCHITECTURES, build_network
from lprbench.models.catalogue import resolve_model
from lprbench.models.seeded_boxes import settle_candidates
from lprbench.models.seeding import seed_weights

pytestmark = pytest.mark.filterwarnings(
    "ignore::torch.jit.TracerWarning", "ignore::DeprecationWarning"
)


def contract_of(name, classes=None, **size):
    contract = ARCHITECTURES[name].contract
    alphabet = {"alphabet": tuple(map(str, range(classes)))} if classes else {}
    return contract.model_copy(
        update={
            "input": contract.input.model_copy(update=size),
            "decoder": contract.decoder.model_copy(update=alphabet),
        }
    )


@pytest.mark.parametrize(
    ("name", "classes", "counted"),
    [
        ("cr-net", 35, 4_382_192),
        ("cr-net", None, 4_383_218),
        ("fast-ocr", None, 5_762_838),
        ("yolov4", None, 63_937_686),
        ("yolov4", 80, 64_363_101),
        ("yolov12-n", None, 2_568_243),
        ("yolov12-n", 80, 2_602_288),
        ("yolov12-s", None, 9_253_523),
        ("yolov12-m", None, 20_138_259),
    ],
)
def test_parameter_counts_equal_the_references(name, classes, counted):
    with torch.device("cpu" if "yolov12" in name else "meta"):
        network = build_network(name, contract_of(name, classes))
    assert sum(parameter.numel() for parameter in network.parameters()) == counted


@pytest.mark.parametrize(
    ("name", "classes", "giga_flops"),
    [("cr-net", 35, 2 * 1.553), ("fast-ocr", None, 2 * 3.34), ("yolov4", 80, 60.1)],
)
def test_darknet_layers_work_at_the_references_resolutions(name, classes, giga_flops):
    from torch.utils.flop_counter import FlopCounterMode

    contract = contract_of(name, classes)
    with torch.device("meta"):
        network = build_network(name, contract)
        with FlopCounterMode(display=False) as counter:
            network(torch.empty(contract.input.shape))
    assert counter.get_total_flops() / 1e9 == pytest.approx(giga_flops, rel=2e-3)


def pictures(shape):
    noise = torch.rand(shape, generator=torch.Generator().manual_seed(0))
    patches = torch.nn.functional.interpolate(noise[..., :5, :9], shape[2:])
    return [noise, patches, patches * 0.3, patches * 0.3 + 0.6]


@pytest.mark.parametrize("name", ["cr-net-mini", "fast-ocr-mini", "cr-net", "yolov12-n"])
def test_untrained_networks_leave_a_realistic_number_of_candidates(name, monkeypatch, tmp_path):
    monkeypatch.setattr(catalogue, "REFERENCE_FOLDER", tmp_path)
    model = resolve_model(name)
    network, threshold = model.build(), model.contract.decoder.score_threshold
    with torch.no_grad():
        scores = [network(image)[0, 4:].amax(0) for image in pictures(model.contract.input.shape)]
    assert all(1 <= (each > threshold).sum() <= 100 for each in scores)
    assert (scores[0] - scores[1]).abs().max() > 1e-3, "the picture does not reach the head"


@pytest.mark.parametrize("name", ["cr-net-mini", "fast-ocr-mini", "yolov12-n"])
def test_opset_13_gives_the_same_boxes(name):
    contract = contract_of(name, height=64, width=96)
    torch.manual_seed(0)
    network = build_network(name, contract)
    seed_weights(network, contract.input, 0)
    settle_candidates(network, contract)
    traced_on, image = pictures(contract.input.shape)[:2]
    file = io.BytesIO()
    torch.onnx.export(
        network, (traced_on,), file, dynamo=False, opset_version=13, input_names=["x"]
    )
    assert onnx.load_from_string(file.getvalue()).opset_import[0].version == 13
    (found,) = onnxruntime.InferenceSession(file.getvalue()).run(None, {"x": image.numpy()})
    with torch.no_grad():
        np.testing.assert_allclose(found, network(image), atol=1e-3, rtol=1e-3)


@pytest.mark.parametrize("name", ["fast-ocr-mini", "yolov12-n"])
def test_an_input_that_the_strides_do_not_divide_is_refused(name):
    with pytest.raises(InputError, match="multiples of 32"):
        build_network(name, contract_of(name, height=40))


GUARDED_IMPORT = """
import os, sys, cv2, torch
from lprbench.models.networks.yolov12 import import_ultralytics

def refuse_network(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname"):
        os._exit(3)

sys.addaudithook(refuse_network)
cv2.setNumThreads(3)
environment = dict(os.environ)
utils = import_ultralytics().utils
assert dict(os.environ) == environment and cv2.getNumThreads() == 3
assert utils.SAFE_LOAD and not utils.ONLINE and not utils.AUTOINSTALL
print(torch.get_num_threads())
"""


def test_importing_ultralytics_is_offline_silent_and_leaves_no_trace(tmp_path):
    environment = {"HOME": str(tmp_path), "PATH": os.environ["PATH"]}

    def run(script):
        command = [sys.executable, "-c", script]
        return subprocess.run(command, env=environment, cwd=tmp_path, capture_output=True)

    guarded = run(GUARDED_IMPORT)
    assert guarded.returncode == 0, guarded.stderr.decode()
    assert guarded.stdout == run("import torch; print(torch.get_num_threads())").stdout
    assert not list(tmp_path.iterdir())
