import contextlib
import struct
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn import functional as F

from lprbench.device.runtimes import open_runtime
from lprbench.errors import InputError
from lprbench.models.catalogue import resolve_model
from lprbench.models.darknet.cfg import read_cfg

CFG = """\
[net]
# a made-up network with every kind of layer
width = 22
height=12
channels=3

[convolutional]
batch_normalize=1
filters=8
size=3
pad=1
activation=mish

[maxpool]
size=2
stride=2

[route]
layers=-1
groups=2
group_id=1

[convolutional]
batch_normalize=1
filters=4
size=3
pad=1
activation=leaky

[shortcut]
from=-2
activation=linear

[maxpool]
size=2
stride=2

[maxpool]
size=2
stride=1

[convolutional]
filters=14
activation=linear

[region]
anchors = 1.5,2, 3,1
classes=2
num=2
softmax=1

[route]
layers = 4

[upsample]

[route]
layers = -1, 0

[maxpool]
size=5

[convolutional]
filters=7
size=3
stride=2
pad=1
activation=linear

[yolo]
mask = 1
anchors = 9,9, 5,7
classes=2
num=2
scale_x_y = 1.2
jitter=.3
"""


def darknet_reference(image):
    """CFG as Darknet runs it, in numpy order: the output, and the floats of its weights file."""
    rng, stored = np.random.default_rng(0), []

    def draw(*shape, mean=0.0):
        stored.append(rng.normal(mean, 0.2, shape).astype("<f4"))
        return torch.from_numpy(stored[-1])

    def conv(x, filters, size, stride=1, norm=False):
        shift = draw(filters, 1, 1)
        if norm:
            scale, mean, variance = (draw(filters, 1, 1, mean=m) for m in (1, 0, 1))
        x = F.conv2d(x, draw(filters, len(x), size, size), None, stride, size // 2)
        return (scale * (x - mean) / (variance + 1e-5).sqrt() if norm else x) + shift

    def pool(x, size, stride):
        def window(start):
            return slice(max(0, start - (size - 1) // 2), start - (size - 1) // 2 + size)

        rows, columns = (range(0, side, stride) for side in x.shape[1:])
        cells = [[x[:, window(i), window(j)].amax(dim=(1, 2)) for j in columns] for i in rows]
        return torch.stack([torch.stack(row, dim=1) for row in cells], dim=1)

    def candidates(x, anchors, region, spread=1.0):
        step = torch.tensor([22 / x.shape[2], 12 / x.shape[1]])
        for a, i, j in np.ndindex(len(anchors), *x.shape[1:]):
            t = x[7 * a : 7 * a + 7, i, j]
            centre = (torch.tensor([j, i]) + spread * t[:2].sigmoid() - (spread - 1) / 2) * step
            size = torch.tensor(anchors[a]) * t[2:4].exp() * (step if region else 1)
            classes = t[5:].softmax(dim=0) if region else t[5:].sigmoid()
            yield torch.cat([centre, size, t[4].sigmoid() * classes])

    first = F.mish(conv(image, 8, 3, norm=True))
    half = pool(first, 2, 2)[4:]
    summed = F.leaky_relu(conv(half, 4, 3, norm=True), 0.1) + half
    coarse = conv(pool(pool(summed, 2, 2), 2, 1), 14, 1)
    joined = torch.cat([summed.repeat_interleave(2, 1).repeat_interleave(2, 2), first])
    fine = conv(pool(joined, 5, 1), 7, 3, stride=2)
    found = [*candidates(coarse, [(1.5, 2), (3, 1)], True), *candidates(fine, [(5, 7)], False, 1.2)]
    return torch.stack(found, dim=1), b"".join(part.tobytes() for part in stored)


IMAGE = torch.rand(3, 12, 22, generator=torch.Generator().manual_seed(0)) - 0.5
EXPECTED, FLOATS = darknet_reference(IMAGE)
HEADER = struct.pack("<3iq", 0, 2, 5, 64000)


def run_import(cli, *options, cfg=CFG, weights=HEADER + FLOATS):
    Path("net.cfg").write_bytes(cfg.encode())
    Path("net.weights").write_bytes(weights)
    return cli("import", "net.weights", "--out", "net.safetensors", *options)


@pytest.mark.parametrize(
    ("cfg", "header"),
    [(CFG, HEADER), ("\ufeff" + CFG.replace("\n", " \r\n"), struct.pack("<4i", 0, 1, 0, 64000))],
    ids=["current", "old header, saved on Windows"],
)
def test_imported_weights_compute_what_darknet_does(cli, cfg, header):
    outcome = run_import(cli, "--alphabet", "A7", cfg=cfg, weights=header + FLOATS)
    assert outcome.code == 0, outcome.stderr
    model = resolve_model("net.safetensors")
    assert model.contract.decoder.kind == "character-boxes"
    with torch.no_grad():
        torch.testing.assert_close(model.build()(IMAGE[None])[0], EXPECTED, atol=1e-4, rtol=1e-4)


def test_every_kind_of_layer_exports_to_onnx(cli):
    run_import(cli, "--alphabet", "A7")
    outcome = cli(
        "export", "--model", "net.safetensors", "--precision", "fp32", "--out", "exported"
    )
    assert outcome.code == 0, outcome.stderr
    (graph,) = Path("exported").rglob("*.fp32.onnx")
    found = open_runtime("onnxruntime", str(graph), threads=1)(IMAGE[None].numpy())
    np.testing.assert_allclose(found[0], EXPECTED, atol=1e-3, rtol=1e-3)


def test_classes_count_as_plates_only_when_the_user_says_so(cli):
    Path("net.names").write_text("car\nplate\n")
    assert "--plates" in run_import(cli, "--names", "net.names").stderr
    assert "but 3 are named" in run_import(cli, "--alphabet", "ABC").stderr
    assert run_import(cli, "--plates").code == 0
    assert resolve_model("net.safetensors").contract.task == "detection"


@pytest.mark.parametrize(
    ("weights", "complaint"),
    [
        (HEADER + FLOATS[:-4], "within the tensor 'weights' of layer 13"),
        (b"", "within the tensor 'biases' of layer 0"),
        (HEADER + FLOATS + bytes(8), "8 bytes follow"),
    ],
    ids=["cut", "empty", "long"],
)
def test_weights_of_another_length_are_refused(cli, weights, complaint):
    outcome = run_import(cli, "--plates", weights=weights)
    assert outcome.code == 2
    assert complaint in outcome.stderr


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("[upsample]", "[reorg]", "[reorg] at line 55: this kind of layer is not supported"),
        ("filters=8", "filters=8\ndilation=2", "'dilation' is not supported"),
        ("jitter=.3", "new_coords=1", "'new_coords=1' is not supported"),
        ("activation=mish", "activation=selu", "activation"),
        ("filters=14", "filters=21", "convolution of 14 filters"),
        ("layers = 4", "layers = 40", "later layer"),
        ("mask = 1", "mask = 2", "too few"),
        ("filters=8", "filters=eight", "not numeric"),
        ("size=3\nstride=2\npad=1", "size=63\ngroups=5", "Layer 13"),
    ],
)
def test_a_cfg_that_cannot_be_followed_exactly_is_refused(cli, old, new, complaint):
    outcome = run_import(cli, "--plates", cfg=CFG.replace(old, new))
    assert outcome.code == 2
    assert "net.cfg" in outcome.stderr
    assert complaint in outcome.stderr


def test_comments_may_be_in_any_encoding(tmp_path):
    (tmp_path / "plain.cfg").write_text(CFG)
    (tmp_path / "gbk.cfg").write_text(CFG.replace("made-up", "训练配置"), encoding="gbk")
    assert read_cfg(tmp_path / "gbk.cfg") == read_cfg(tmp_path / "plain.cfg")


@given(st.integers(0, len(CFG)), st.integers(0, 12), st.text("[]=,-.#\n 019ae", max_size=4))
def test_a_garbled_cfg_is_read_or_refused(tmp_path_factory, start, cut, inserted):
    path = tmp_path_factory.getbasetemp() / "garbled.cfg"
    path.write_text(CFG[:start] + inserted + CFG[start + cut :])
    with contextlib.suppress(InputError):
        assert read_cfg(path).layers
