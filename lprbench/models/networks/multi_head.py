"""Holistic-CNN and Multi-Task-LR: a convolutional trunk and a classifier for each position."""

import math

import torch
from torch import Tensor, nn

from lprbench.models.contract import Contract
from lprbench.models.networks.layers import TextReader, class_count, convolution, feature_shape
from lprbench.models.options import MultiHeadOptions


class MultiHead(TextReader):
    def __init__(self, contract: Contract, options: MultiHeadOptions) -> None:
        super().__init__()
        self.max_length = self.steps = options.max_length
        self.trunk = nn.Sequential()
        channels = contract.input.channels
        for width, depth in zip(options.widths, options.depths, strict=True):
            for _ in range(depth):
                self.trunk.append(convolution(channels, width, bias=not options.quick_start))
                channels = width
            self.trunk.append(nn.MaxPool2d(2))

        # The branches' first layers all read the same features, so they are one product.
        units = self.steps * options.hidden
        self.branches = nn.Sequential(
            nn.Flatten(),
            nn.Linear(math.prod(feature_shape(self.trunk, contract)), units),
            nn.BatchNorm1d(units) if options.quick_start else nn.Identity(),
            nn.ReLU(inplace=True),
            nn.Dropout(options.dropout),
        )
        self.classifiers = nn.ModuleList(
            nn.Linear(options.hidden, class_count(contract.decoder)) for _ in range(self.steps)
        )

    def logits(self, images: Tensor, previous_tokens: Tensor | None = None) -> Tensor:
        branches = self.branches(self.trunk(images)).chunk(self.steps, dim=1)
        pairs = zip(self.classifiers, branches, strict=True)
        return torch.stack([classifier(branch) for classifier, branch in pairs], dim=1)
