"""Weights for measuring a network that nobody has trained.

An initialisation meant for training makes a network look faster than it is: exporters fold away
branches that start at zero and merge equal tensors. It can also make one look slower, as signals
fade into denormal numbers. Here every parameter is random, and each layer is scaled so that its
output is near 1 in size, which suits FP16 too.
"""

import math

import torch
from torch import Tensor, nn

from lprbench.models.contract import InputSpec

_JITTER = 0.05
# A layer that starts at zero corrects something else, such as TPS's points, so it stays small.
_CORRECTION_SIZE = 1 / 16
# MobileNet's hard-swish and gates gain more from a louder signal, so that over many layers one
# picture would overflow while another faded. Large activations and gentle gates keep the gain even.
_HARD_SWISH_SIZE = 8.0
_GATE_SIZE = 1 / 4


@torch.no_grad()
def seed_weights(network: nn.Module, spec: InputSpec, seed: int) -> None:
    """Replace the weights of a new network, and leave it in eval mode."""
    generator = torch.Generator().manual_seed(seed)
    sizes = _output_sizes(network)
    for layer in network.modules():
        if isinstance(layer, nn.BatchNorm2d):
            layer.reset_parameters()
    for parameter in network.parameters():
        if not parameter.requires_grad:
            continue
        if parameter.ndim > 1:
            bound = math.sqrt(3 / parameter[0].numel())
            parameter.uniform_(-bound, bound, generator=generator)
        else:
            # Biases keep their starting values, which hold priors such as "few cells have a box".
            noise = torch.empty_like(parameter).uniform_(-_JITTER, _JITTER, generator=generator)
            parameter.add_(noise)

    def rescale(layer: nn.Conv2d | nn.Linear, inputs: tuple[Tensor], output: Tensor) -> Tensor:
        bias = torch.zeros(1) if layer.bias is None else layer.bias
        bias = bias[:, None, None] if isinstance(layer, nn.Conv2d) else bias
        product = output - bias
        size = product.square().mean().sqrt().item()
        if layer not in sizes or size == 0:
            return output
        # A power of two comes out the same whatever order the threads summed in.
        factor = 2.0 ** round(math.log2(sizes.pop(layer) / size))
        layer.weight *= factor
        return product * factor + bias

    hooks = [layer.register_forward_hook(rescale) for layer in sizes]
    network.eval()(_probe_image(spec, generator))
    for hook in hooks:
        hook.remove()


def _output_sizes(network: nn.Module) -> dict[nn.Module, float]:
    """The root mean square that each trainable convolution and linear layer is to give."""
    mobilenet = any(isinstance(layer, nn.Hardswish) for layer in network.modules())
    sizes: dict[nn.Module, float] = {}
    for layer in network.modules():
        if not isinstance(layer, nn.Conv2d | nn.Linear) or not layer.weight.requires_grad:
            continue
        if not layer.weight.any():
            sizes[layer] = _CORRECTION_SIZE
        elif mobilenet and isinstance(layer, nn.Conv2d):
            sizes[layer] = _HARD_SWISH_SIZE if layer.bias is None else _GATE_SIZE
        else:
            sizes[layer] = 1.0
    return sizes


def _probe_image(spec: InputSpec, generator: torch.Generator) -> Tensor:
    """Patches of random shades, since pooling would average pixel noise away."""
    patches = torch.rand(1, spec.channels, 8, 24, generator=generator) * 255
    pixels = nn.functional.interpolate(patches, (spec.height, spec.width))
    return (pixels - torch.tensor(spec.mean)[:, None, None]) / torch.tensor(spec.std)[:, None, None]
