import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lprbench.device.pipeline.preprocess import Preprocessor
from lprbench.models.contract import InputSpec


@given(
    height=st.integers(1, 300),
    width=st.integers(1, 300),
    resize=st.sampled_from(["stretch", "pad", "letterbox"]),
    color=st.sampled_from(["gray", "rgb", "bgr"]),
    layout=st.sampled_from(["nchw", "nhwc"]),
)
def test_the_placement_says_where_the_image_lies(height, width, resize, color, layout):
    spec = InputSpec(height=32, width=96, resize=resize, color=color, layout=layout, pad_value=0)
    batch, at = Preprocessor(spec.model_dump())(np.full((height, width, 3), 255, np.uint8))
    assert batch.shape == spec.shape and batch.dtype == np.float32 and batch.flags.c_contiguous
    expected = np.zeros((32, 96))
    bottom, right = at.top + round(height * at.scale_y), at.left + round(width * at.scale_x)
    expected[at.top : bottom, at.left : right] = 1
    assert np.array_equal(batch[0, 0] if layout == "nchw" else batch[0, ..., 0], expected)


def test_each_channel_is_normalised_in_the_networks_order():
    spec = InputSpec(height=2, width=2, color="bgr", mean=(1, 2, 3), std=(2, 4, 8))
    batch, _ = Preprocessor(spec.model_dump())(np.full((4, 4, 3), (10, 20, 30), np.uint8))
    assert batch[0, :, 0, 0] == pytest.approx([29 / 2, 18 / 4, 7 / 8])


def test_uint8_inputs_get_the_pixels_unchanged():
    spec = InputSpec(height=4, width=4, dtype="uint8", layout="nhwc")
    image = np.arange(48, dtype=np.uint8).reshape(4, 4, 3)
    batch, _ = Preprocessor(spec.model_dump())(image)
    assert batch.dtype == np.uint8 and np.array_equal(batch[0], image)


def test_a_standardised_input_hardly_changes_with_the_light():
    spec = InputSpec(height=8, width=8, standardise=True)
    image = np.random.default_rng(0).integers(0, 256, (8, 8, 3), np.uint8)
    bright, dim = (Preprocessor(spec.model_dump())(each)[0] for each in (image, image // 2 + 9))
    assert bright.dtype == np.float32 and bright.mean() == pytest.approx(0, abs=1e-5)
    assert dim == pytest.approx(bright, abs=0.1)
