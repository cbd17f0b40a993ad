"""Thin-plate-spline rectification, written with the operators that TensorRT 8.2 parses."""

import numpy as np
import torch
from torch import Tensor, nn

from lprbench.models.contract import InputSpec
from lprbench.models.networks.layers import convolution
from lprbench.models.options import FourStageOptions

# At a high learning rate, undamped points leave the image before the reader has learnt anything.
_QUICK_START_GAIN = 0.1


class ThinPlateSpline(nn.Module):
    """Finds points along the text's top and bottom, and warps them on to the image's edges."""

    pixel_weights: Tensor

    def __init__(self, spec: InputSpec, options: FourStageOptions) -> None:
        super().__init__()
        first, second, third, fourth = options.localiser_widths
        self.localiser = nn.Sequential(
            convolution(spec.channels, first),
            nn.MaxPool2d(2),
            convolution(first, second),
            nn.MaxPool2d(2),
            convolution(second, third),
            nn.MaxPool2d(2),
            convolution(third, fourth),
            nn.AdaptiveAvgPool2d(1),
            nn.Flatten(),
        )
        self.hidden = nn.Linear(fourth, third)
        self.points = nn.Linear(third, 2 * options.fiducials)
        self.gain = _QUICK_START_GAIN if options.quick_start else 1.0

        targets = _edge_points(options.fiducials)
        start = _identity_points(targets, spec) if options.quick_start else _slanted(targets)
        nn.init.zeros_(self.points.weight)
        self.points.bias = nn.Parameter(torch.tensor(start.ravel(), dtype=torch.float32))
        weights = torch.tensor(_pixel_weights(targets, spec), dtype=torch.float32)
        self.register_buffer("pixel_weights", weights, persistent=False)

    def forward(self, images: Tensor) -> Tensor:
        features = self.hidden(self.localiser(images)).relu() * self.gain
        # BF16 would place a sample up to half a pixel off.
        with torch.autocast("cuda" if images.is_cuda else "cpu", enabled=False):
            points = self.points(features.to(self.pixel_weights.dtype))
            grid = points.reshape(images.shape[0], -1, 2).transpose(1, 2) @ self.pixel_weights
            return sample_bilinear(images, grid[:, :1], grid[:, 1:])


def sample_bilinear(images: Tensor, x: Tensor, y: Tensor) -> Tensor:
    """`grid_sample` with border padding and aligned corners; x and y are (batch, 1, pixels)."""
    channels, height, width = (int(side) for side in images.shape[1:])
    left, rightward = _cell_and_fraction(x, width)
    top, downward = _cell_and_fraction(y, height)
    # The index is built from integers, since FP16 cannot count past 2048.
    corner = (top * width + left).expand(-1, channels, -1)
    pixels = images.flatten(2)

    def along_row(start: Tensor) -> Tensor:
        near = pixels.gather(2, start)
        return near + (pixels.gather(2, start + 1) - near) * rightward

    upper = along_row(corner)
    return (upper + (along_row(corner + width) - upper) * downward).reshape(images.shape)


def _cell_and_fraction(coordinate: Tensor, size: int) -> tuple[Tensor, Tensor]:
    position = (coordinate.clamp(-1.0, 1.0) + 1) * ((size - 1) / 2)
    cell = position.detach().floor().clamp(0.0, size - 2.0)
    return cell.long(), position - cell


def _edge_points(count: int) -> np.ndarray:
    """Rows of x, y: half of them along the top edge, then half along the bottom."""
    return np.array([(x, y) for y in (-1, 1) for x in np.linspace(-1, 1, count // 2)])


def _slanted(targets: np.ndarray) -> np.ndarray:
    """The original's starting points: half the height, rising to the right."""
    x, y = targets.T
    return np.stack([x, (y - x) / 2], axis=1)


def _identity_points(targets: np.ndarray, spec: InputSpec) -> np.ndarray:
    # The grid lies at pixel centres but is sampled with aligned corners; this undoes the shrinking.
    sides = np.array([spec.width, spec.height])
    return targets * sides / np.maximum(sides - 1, 1)


def _pixel_weights(targets: np.ndarray, spec: InputSpec) -> np.ndarray:
    """(points, pixels): each output pixel's source is this weighted sum of the found points.

    The spline's system is solved here in double precision, so the graph holds one tame product.
    """
    count = len(targets)
    x, y = ((2 * np.arange(side) + 1) / side - 1 for side in (spec.width, spec.height))
    pixels = np.stack(np.meshgrid(x, y), axis=2).reshape(-1, 2)

    def basis(points: np.ndarray) -> np.ndarray:
        radii = np.linalg.norm(points[:, None] - targets, axis=2)
        return np.hstack([np.ones((len(points), 1)), points, radii**2 * np.log(radii + 1e-6)])

    at_targets = basis(targets)
    side_conditions = np.hstack([np.zeros((3, 3)), at_targets[:, :3].T])
    inverse = np.linalg.inv(np.vstack([at_targets, side_conditions]))
    return np.ascontiguousarray((basis(pixels) @ inverse[:, :count]).T)
