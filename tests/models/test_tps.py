import numpy as np
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.nn.functional import grid_sample

from lprbench.models.contract import InputSpec
from lprbench.models.networks.tps import ThinPlateSpline, sample_bilinear
from lprbench.models.options import FourStageOptions

SPEC = InputSpec(height=32, width=100)


def rectifier(**options):
    return ThinPlateSpline(SPEC, FourStageOptions(localiser_widths=(2, 2, 2, 2), **options)).eval()


@settings(max_examples=30)
@given(st.integers(1, 3), st.integers(2, 40), st.integers(2, 120), st.integers(0, 1000))
def test_sampling_equals_grid_sample(channels, height, width, seed):
    generator = torch.Generator().manual_seed(seed)
    images = torch.rand(2, channels, height, width, generator=generator)
    grid = torch.rand(2, height, width, 2, generator=generator) * 3 - 1.5
    expected = grid_sample(images, grid, padding_mode="border", align_corners=True)
    x, y = grid.reshape(2, 1, -1, 2).unbind(dim=3)
    torch.testing.assert_close(sample_bilinear(images, x, y), expected, atol=1e-4, rtol=0)


def test_the_warp_is_the_spline_through_the_found_points():
    network = rectifier()
    network.points.bias.data += torch.linspace(0, 20, 40).sin() / 10
    found = network.points.bias.detach().numpy().reshape(20, 2)

    def spline_row(point):
        radii = np.hypot(*(targets - point).T)
        return [*(radii**2 * np.log(np.where(radii > 0, radii, 1))), 1, *point]

    targets = np.array([(x, y) for y in (-1, 1) for x in np.linspace(-1, 1, 10)])
    rows = np.array([spline_row(point) for point in targets])
    system = np.vstack([rows, np.hstack([rows[:, 20:].T, np.zeros((3, 3))])])
    coefficients = np.linalg.solve(system, np.vstack([found, np.zeros((3, 2))]))
    centres = [((2 * x + 1) / 100 - 1, (2 * y + 1) / 32 - 1) for y in range(32) for x in range(100)]
    grid = torch.tensor([spline_row(point) for point in centres] @ coefficients).float()

    image = torch.rand(1, 3, 32, 100)
    expected = grid_sample(image, grid.reshape(1, 32, 100, 2), "bilinear", "border", True)
    torch.testing.assert_close(network(image), expected, atol=1e-3, rtol=0)


def test_the_original_start_is_slanted():
    heights = rectifier().points.bias.reshape(2, 10, 2)[:, :, 1]
    expected = torch.stack([torch.linspace(0, -1, 10), torch.linspace(1, 0, 10)])
    torch.testing.assert_close(heights, expected)


def test_the_quick_start_is_the_identity_even_under_bf16():
    image = torch.rand(2, 3, 32, 100)
    with torch.autocast("cpu", torch.bfloat16):
        torch.testing.assert_close(rectifier(quick_start=True)(image), image, atol=1e-3, rtol=0)


def test_half_precision_finds_pixels_past_index_2048():
    stripes = (torch.arange(129) % 2).expand(1, 1, 65, 129).half()
    y, x = torch.meshgrid(torch.linspace(-1, 1, 65), torch.linspace(-1, 1, 129), indexing="ij")
    sampled = sample_bilinear(stripes, x.reshape(1, 1, -1).half(), y.reshape(1, 1, -1).half())
    assert torch.equal(sampled, stripes)
