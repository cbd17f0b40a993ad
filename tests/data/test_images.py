import numpy as np
import pytest
from PIL import ExifTags, Image

from lprbench.data.images import UnreadableImage, crop_plate, image_size, read_image
from lprbench.data.records import Plate, Sample
from tests.data.folders import picture

GREY = np.arange(0, 240, 10, dtype=np.uint8).reshape(4, 6)
RGB = np.dstack([GREY] * 3)


def read(path):
    return read_image(Sample(path.name, str(path), ()))


@pytest.mark.parametrize(
    "image",
    [
        Image.fromarray(RGB),
        Image.fromarray(GREY),
        Image.fromarray(GREY).convert("P"),
        Image.fromarray(RGB).convert("RGBA"),
        Image.fromarray(GREY.astype(np.uint16) * 257),
    ],
    ids=lambda image: image.mode,
)
def test_every_kind_of_png_gives_the_same_pixels_even_if_named_jpg(tmp_path, image):
    image.save(tmp_path / "a.jpg", "PNG")
    pixels = read(tmp_path / "a.jpg")
    assert pixels.dtype == np.uint8
    assert np.array_equal(pixels, RGB)


def test_channels_are_red_green_blue(tmp_path):
    Image.new("RGB", (8, 8), (250, 0, 0)).save(tmp_path / "a.jpg")
    assert np.allclose(read(tmp_path / "a.jpg")[0, 0], (250, 0, 0), atol=4)


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.webp", "a.tif"])
def test_an_exif_rotation_is_applied(tmp_path, name):
    upright = RGB.repeat(8, 0).repeat(8, 1)
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.fromarray(np.rot90(upright)).save(tmp_path / name, exif=exif, lossless=True)
    assert np.allclose(read(tmp_path / name), upright, atol=6)
    assert image_size(str(tmp_path / name), name) == (48, 32)


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (None, "no such file"),
        (b"", "is not a JPEG"),
        (b"<html>", "is not a JPEG"),
        (picture(kind="JPEG")[:900], "cut short"),
        (picture()[:900], "cut short"),
        (b"P5 10000 10000 255 ", "limit of 80 megapixels"),
        (b"P5 90000 90000 255 ", "limit of 80 megapixels"),
    ],
    ids=range(7),
)
def test_an_unreadable_image_gives_a_reason_without_its_path(tmp_path, content, reason):
    if content is not None:
        (tmp_path / "a.jpg").write_bytes(content)
    with pytest.raises(UnreadableImage, match=reason) as caught:
        read(tmp_path / "a.jpg")
    assert str(tmp_path) not in caught.value.reason
    assert caught.value.reason.startswith("the image ")


def test_a_crop_holds_every_pixel_that_the_box_touches():
    assert np.array_equal(crop_plate(RGB, Plate()), RGB)
    assert np.array_equal(crop_plate(RGB, Plate(box=(1.5, 1, 3.2, 3))), RGB[1:3, 1:4])
    assert np.array_equal(crop_plate(RGB, Plate(box=(-2, -1, 2, 50))), RGB[:, :2])


@pytest.mark.parametrize("box", [(6, 0, 9, 2), (-5, 0, -1, 2), (0, 4, 2, 8)])
def test_a_box_outside_the_image_is_refused(box):
    with pytest.raises(UnreadableImage, match="outside"):
        crop_plate(RGB, Plate(box=box))
