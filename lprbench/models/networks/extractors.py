"""The feature extractors of the four-stage family. Each leaves a quarter of the width."""

import torch
from torch import Tensor, nn

from lprbench.models.networks.layers import convolution
from lprbench.models.options import FourStageOptions


def vgg(channels: int, options: FourStageOptions) -> nn.Sequential:
    first, second, third, fourth = options.widths
    norm = options.quick_start
    return nn.Sequential(
        convolution(channels, first, norm=norm),
        nn.MaxPool2d(2),
        convolution(first, second, norm=norm),
        nn.MaxPool2d(2),
        convolution(second, third, norm=norm),
        convolution(third, third, norm=norm),
        nn.MaxPool2d((2, 1)),
        convolution(third, fourth),
        convolution(fourth, fourth),
        nn.MaxPool2d((2, 1)),
        convolution(fourth, fourth, kernel=2, padding=0, norm=norm),
    )


def rcnn(channels: int, options: FourStageOptions) -> nn.Sequential:
    first, second, third, fourth = options.widths
    return nn.Sequential(
        convolution(channels, first, norm=options.quick_start),
        nn.MaxPool2d(2),
        GatedRecurrentConvolution(first, first, options.iterations),
        nn.MaxPool2d(2),
        GatedRecurrentConvolution(first, second, options.iterations),
        _halve_height(),
        GatedRecurrentConvolution(second, third, options.iterations),
        _halve_height(),
        convolution(third, fourth, kernel=2, padding=0),
    )


def resnet(channels: int, options: FourStageOptions) -> nn.Sequential:
    first, second, third, fourth = options.widths
    blocks = options.residual_blocks
    stem = max(1, first // 2)
    return nn.Sequential(
        convolution(channels, stem),
        convolution(stem, first),
        nn.MaxPool2d(2),
        _residual_stage(first, second, blocks[0]),
        convolution(second, second),
        nn.MaxPool2d(2),
        _residual_stage(second, third, blocks[1]),
        convolution(third, third),
        _halve_height(),
        _residual_stage(third, fourth, blocks[2]),
        convolution(fourth, fourth),
        _residual_stage(fourth, fourth, blocks[3]),
        convolution(fourth, fourth, kernel=2, stride=(2, 1), padding=(0, 1)),
        convolution(fourth, fourth, kernel=2, padding=0),
    )


def strided(channels: int, options: FourStageOptions) -> nn.Sequential:
    """Our own. It shrinks the image at once: on a CPU, large maps cost more than arithmetic."""
    first, second, third, fourth = options.widths
    return nn.Sequential(
        convolution(channels, first, kernel=5, stride=2, padding=2),
        convolution(first, second, stride=2),
        ResidualBlock(second, second),
        convolution(second, third, stride=(2, 1)),
        convolution(third, third),
        convolution(third, fourth, stride=(2, 1)),
        convolution(fourth, fourth, padding=(0, 1)),
    )


EXTRACTORS = {"vgg": vgg, "rcnn": rcnn, "resnet": resnet, "strided": strided}


class GatedRecurrentConvolution(nn.Module):
    """The iterations share four convolutions; each has its own batch norms."""

    def __init__(self, inputs: int, outputs: int, iterations: int) -> None:
        super().__init__()
        self.gate_input = nn.Conv2d(inputs, outputs, 1, bias=False)
        self.gate_state = nn.Conv2d(outputs, outputs, 1, bias=False)
        self.feed = nn.Conv2d(inputs, outputs, 3, padding=1, bias=False)
        self.recur = nn.Conv2d(outputs, outputs, 3, padding=1, bias=False)
        self.first_norm = nn.BatchNorm2d(outputs)
        self.norms = nn.ModuleList(_IterationNorms(outputs) for _ in range(iterations))

    def forward(self, features: Tensor) -> Tensor:
        gate_input, feed = self.gate_input(features), self.feed(features)
        state = self.first_norm(feed).relu()
        for iteration in self.norms:
            state = iteration(gate_input, self.gate_state(state), feed, self.recur(state))
        return state


class _IterationNorms(nn.Module):
    """Joins the four convolutions' outputs into the next state."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.gate_input = nn.BatchNorm2d(width)
        self.gate_state = nn.BatchNorm2d(width)
        self.feed = nn.BatchNorm2d(width)
        self.recur = nn.BatchNorm2d(width)
        self.gated = nn.BatchNorm2d(width)

    def forward(
        self, gate_input: Tensor, gate_state: Tensor, feed: Tensor, recur: Tensor
    ) -> Tensor:
        gate = torch.sigmoid(self.gate_input(gate_input) + self.gate_state(gate_state))
        return (self.feed(feed) + self.gated(gate * self.recur(recur))).relu()


class ResidualBlock(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.conv1 = nn.Conv2d(inputs, outputs, 3, padding=1, bias=False)
        self.bn1 = nn.BatchNorm2d(outputs)
        self.conv2 = nn.Conv2d(outputs, outputs, 3, padding=1, bias=False)
        self.bn2 = nn.BatchNorm2d(outputs)
        self.downsample: nn.Module = nn.Identity()
        if inputs != outputs:
            self.downsample = nn.Sequential(
                nn.Conv2d(inputs, outputs, 1, bias=False), nn.BatchNorm2d(outputs)
            )

    def forward(self, features: Tensor) -> Tensor:
        branch = self.bn2(self.conv2(self.bn1(self.conv1(features)).relu()))
        return (branch + self.downsample(features)).relu()


def _residual_stage(inputs: int, outputs: int, blocks: int) -> nn.Sequential:
    return nn.Sequential(
        *(ResidualBlock(outputs if index else inputs, outputs) for index in range(blocks))
    )


def _halve_height() -> nn.MaxPool2d:
    return nn.MaxPool2d(2, stride=(2, 1), padding=(0, 1))
