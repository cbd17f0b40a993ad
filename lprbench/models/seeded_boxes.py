"""Gives an untrained box network as many candidates to suppress as a trained one would have.

Random weights pass either no candidate or thousands, depending on the picture, and the time of
non-maximum suppression would then say nothing about the model.
"""

import math

import torch
from torch import Tensor, nn

from lprbench.models.contract import Contract
from lprbench.models.darknet.network import Darknet
from lprbench.models.networks.yolov12 import UltralyticsDetector

CANDIDATES = 12
_PICTURE_SHARE = 1 / 4


@torch.no_grad()
def settle_candidates(network: nn.Module, contract: Contract) -> None:
    """Adjust seeded weights so that about `CANDIDATES` boxes pass the score threshold."""
    # Once the first layer is mostly its biases, the scores follow the pattern that zero padding
    # draws along the borders, and the picture only ripples it. Every layer still computes.
    first = next(layer for layer in network.modules() if isinstance(layer, nn.Conv2d))
    first.weight.sub_(first.weight.mean(dim=(2, 3), keepdim=True))  # blind to overall brightness
    norm = next(layer for layer in network.modules() if isinstance(layer, nn.BatchNorm2d))
    norm.weight.mul_(_PICTURE_SHARE)
    norm.bias.add_(torch.linspace(-1, 2, len(norm.bias)))

    biases = _score_biases(network)
    scores = network(torch.full(contract.input.shape, 0.4))[0, 4:].amax(dim=0)
    last_to_pass = scores.topk(CANDIDATES + 1).values[-2:].logit().mean().item()
    threshold = contract.decoder.score_threshold
    # Rounded, so that the weights do not depend on the order in which threads summed.
    shift = round(math.log(threshold / (1 - threshold)) - last_to_pass, 2)
    for bias in biases:
        bias += shift


def _score_biases(network: nn.Module) -> list[Tensor]:
    """Biases that move the logit of every candidate's score by as much as they move."""
    if isinstance(network, UltralyticsDetector):
        return [branch[-1].bias for branch in network.head.cv3]
    assert isinstance(network, Darknet)
    for bias in network.head_biases():
        bias[:, 5] += 12  # with one class all but certain, the score is the objectness
    return [bias[:, 4] for bias in network.head_biases()]
