"""What the original projects compute, as plain functions of their files' tensors.

Written from the published layer tables and key layouts; they share no code with lprbench.
Each asks a `Weights` for its tensors by name, so one run both invents a checkpoint and uses it.
"""

import torch
from torch.nn import functional as F


class Weights(dict):
    def __init__(self):
        self.generator = torch.Generator().manual_seed(0)

    def draw(self, name, *shape, mean=0.0, std=None):
        if name not in self:
            std = std or (1.5 * shape[0] / torch.Size(shape).numel()) ** 0.5
            self[name] = mean + std * torch.randn(shape, generator=self.generator)
        return self[name]

    def conv(self, x, name, out, size=3, stride=1, padding=None, bias=False):
        kernel = self.draw(f"{name}.weight", out, x.shape[1], size, size)
        shift = self.draw(f"{name}.bias", out, std=0.1) if bias else None
        return F.conv2d(x, kernel, shift, stride, (size - 1) // 2 if padding is None else padding)

    def norm(self, x, name):
        parts = {"running_mean": 0, "running_var": 1, "weight": 1, "bias": 0}
        drawn = [self.draw(f"{name}.{k}", x.shape[1], mean=m, std=0.1) for k, m in parts.items()]
        return F.batch_norm(x, *drawn)

    def linear(self, x, name, out, bias=True):
        shift = self.draw(f"{name}.bias", out, std=0.1) if bias else None
        return F.linear(x, self.draw(f"{name}.weight", out, x.shape[-1]), shift)

    def lstm_step(self, x, state, name, suffix=""):
        gates = 0
        for kind, value in (("ih", x), ("hh", state[0])):
            size = 4 * state[0].shape[1]
            matrix = self.draw(f"{name}.weight_{kind}{suffix}", size, value.shape[1])
            gates += value @ matrix.T + self.draw(f"{name}.bias_{kind}{suffix}", size, std=0.1)
        enter, forget, candidate, leave = gates.chunk(4, dim=1)
        memory = forget.sigmoid() * state[1] + enter.sigmoid() * candidate.tanh()
        return leave.sigmoid() * memory.tanh(), memory

    def save(self, path):
        torch.save({f"module.{name}": tensor for name, tensor in self.items()}, path)


NET = "FeatureExtraction.ConvNet"


def _squeeze_height(x):
    return F.max_pool2d(x, 2, (2, 1), (0, 1))


def vgg(w, x, c):
    x = F.max_pool2d(w.conv(x, f"{NET}.0", c // 8, bias=True).relu(), 2)
    x = F.max_pool2d(w.conv(x, f"{NET}.3", c // 4, bias=True).relu(), 2)
    x = w.conv(x, f"{NET}.6", c // 2, bias=True).relu()
    x = F.max_pool2d(w.conv(x, f"{NET}.8", c // 2, bias=True).relu(), (2, 1))
    x = w.norm(w.conv(x, f"{NET}.11", c), f"{NET}.12").relu()
    x = F.max_pool2d(w.norm(w.conv(x, f"{NET}.14", c), f"{NET}.15").relu(), (2, 1))
    return w.conv(x, f"{NET}.18", c, size=2, bias=True).relu()


def rcnn(w, x, c):
    def gated(u, at, out):
        a, f = w.conv(u, f"{at}.wgf_u", out, size=1), w.conv(u, f"{at}.wf_u", out)
        x = w.norm(f, f"{at}.BN_x_init").relu()
        for i in range(5):
            bn = f"{at}.GRCL.{i}.BN_"
            b, r = w.conv(x, f"{at}.wgr_x", out, size=1), w.conv(x, f"{at}.wr_x", out)
            gate = (w.norm(a, bn + "gfu") + w.norm(b, bn + "grx")).sigmoid()
            x = (w.norm(f, bn + "fu") + w.norm(gate * w.norm(r, bn + "rx"), bn + "Gx")).relu()
        return x

    x = F.max_pool2d(w.conv(x, f"{NET}.0", c // 8, bias=True).relu(), 2)
    x = F.max_pool2d(gated(x, f"{NET}.3", c // 8), 2)
    x = _squeeze_height(gated(x, f"{NET}.5", c // 4))
    x = _squeeze_height(gated(x, f"{NET}.7", c // 2))
    return w.norm(w.conv(x, f"{NET}.9", c, size=2), f"{NET}.10").relu()


def resnet(w, x, c):
    def unit(x, tag, out, at=NET, **how):
        return w.norm(w.conv(x, f"{at}.conv{tag}", out, **how), f"{at}.bn{tag}")

    def stage(x, number, out, blocks):
        for at in (f"{NET}.layer{number}.{i}" for i in range(blocks)):
            branch = unit(unit(x, 1, out, at).relu(), 2, out, at)
            if x.shape[1] != out:
                x = w.norm(w.conv(x, f"{at}.downsample.0", out, size=1), f"{at}.downsample.1")
            x = (x + branch).relu()
        return x

    x = F.max_pool2d(unit(unit(x, "0_1", c // 16).relu(), "0_2", c // 8).relu(), 2)
    x = F.max_pool2d(unit(stage(x, 1, c // 4, 1), 1, c // 4).relu(), 2)
    x = _squeeze_height(unit(stage(x, 2, c // 2, 2), 2, c // 2).relu())
    x = stage(unit(stage(x, 3, c, 5), 3, c).relu(), 4, c, 3)
    x = unit(x, "4_1", c, size=2, stride=(2, 1), padding=(0, 1)).relu()
    return unit(x, "4_2", c, size=2).relu()


def rectify(w, images, count):
    at, x = "Transformation.LocalizationNetwork", images
    for i, out in enumerate((64, 128, 256, 512)):
        x = w.norm(w.conv(x, f"{at}.conv.{4 * i}", out), f"{at}.conv.{4 * i + 1}").relu()
        x = F.max_pool2d(x, 2) if i < 3 else x.mean(dim=(2, 3))
    x = w.linear(x, f"{at}.localization_fc1.0", 256).relu()
    w.draw(f"{at}.localization_fc2.weight", 2 * count, 256, std=0.02)
    found = w.linear(x, f"{at}.localization_fc2", 2 * count).reshape(-1, count, 2).double()

    edge = torch.linspace(-1, 1, count // 2).tolist()
    targets = torch.tensor([(x, y) for y in (-1, 1) for x in edge], dtype=torch.float64)
    height, width = images.shape[2:]
    centres = [
        ((2 * j + 1) / width - 1, (2 * i + 1) / height - 1)
        for i in range(height)
        for j in range(width)
    ]

    def basis(points):
        r = (points[:, None] - targets).norm(dim=2)
        return torch.cat([torch.ones(len(points), 1), points, r * r * (r + 1e-6).log()], dim=1)

    system = torch.cat([basis(targets), F.pad(basis(targets)[:, :3].T, (3, 0))])
    pixels = basis(torch.tensor(centres, dtype=torch.float64))
    w["Transformation.GridGenerator.inv_delta_C"] = system.inverse().float()
    w["Transformation.GridGenerator.P_hat"] = pixels.float()
    grid = pixels @ system.inverse() @ F.pad(found, (0, 0, 0, 3))
    grid = grid.reshape(-1, height, width, 2).float()
    return F.grid_sample(images, grid, padding_mode="border", align_corners=True)


def bilstm(w, x, at, hidden):
    def sweep(columns, suffix):
        state = (torch.zeros(len(x), hidden),) * 2
        return torch.stack(
            [(state := w.lstm_step(c, state, f"{at}.rnn", suffix))[0] for c in columns], dim=1
        )

    both = [sweep(x.unbind(1), "_l0"), sweep(x.flip(1).unbind(1), "_l0_reverse").flip(1)]
    return w.linear(torch.cat(both, dim=2), f"{at}.linear", hidden)


def attend(w, x, hidden, classes):
    at, rows = "Prediction.attention_cell", []
    state, token = (torch.zeros(len(x), hidden),) * 2, torch.zeros(len(x), dtype=torch.long)
    for _ in range(26):
        mixed = w.linear(x, f"{at}.i2h", hidden, bias=False)
        mixed = mixed + w.linear(state[0], f"{at}.h2h", hidden)[:, None]
        share = w.linear(mixed.tanh(), f"{at}.score", 1, bias=False).softmax(dim=1)
        fed = torch.cat([(share * x).sum(dim=1), F.one_hot(token, classes)], dim=1)
        state = w.lstm_step(fed, state, f"{at}.rnn")
        rows.append(w.linear(state[0], "Prediction.generator", classes))
        token = rows[-1].argmax(dim=1)
    return torch.stack(rows, dim=1)


def clova(w, x, extractor, fiducials, recurrent, attention, characters, width=32, hidden=12):
    x = rectify(w, x, fiducials) if fiducials else x
    x = extractor(w, x, width).mean(dim=2).transpose(1, 2)
    for unit in range(2 * recurrent):
        x = bilstm(w, x, f"SequenceModeling.{unit}", hidden)
    if attention:
        return attend(w, x, hidden, characters + 2).softmax(dim=2)
    return w.linear(x, "Prediction", characters + 1).softmax(dim=2)


def vitstr(w, images, characters, depth, width=192):
    def norm(x, name):
        scale = w.draw(f"{name}.weight", width, mean=1, std=0.1)
        return F.layer_norm(x, [width], scale, w.draw(f"{name}.bias", width, std=0.1), 1e-6)

    x = w.conv(images, "vitstr.patch_embed.proj", width, 16, 16, 0, bias=True).flatten(2).mT
    x = torch.cat([w.draw("vitstr.cls_token", 1, 1, width).expand(len(x), -1, -1), x], dim=1)
    x = x + w.draw("vitstr.pos_embed", 1, x.shape[1], width, std=0.5)
    for at in (f"vitstr.blocks.{i}" for i in range(depth)):
        joint = w.linear(norm(x, f"{at}.norm1"), f"{at}.attn.qkv", 3 * width)
        q, k, v = joint.unflatten(2, (3, -1, 64)).permute(2, 0, 3, 1, 4)
        mixed = ((q @ k.mT / 8).softmax(dim=3) @ v).transpose(1, 2).flatten(2)
        x = x + w.linear(mixed, f"{at}.attn.proj", width)
        inner = F.gelu(w.linear(norm(x, f"{at}.norm2"), f"{at}.mlp.fc1", 4 * width))
        x = x + w.linear(inner, f"{at}.mlp.fc2", width)
    return w.linear(norm(x, "vitstr.norm")[:, :27], "vitstr.head", characters + 2).softmax(dim=2)
