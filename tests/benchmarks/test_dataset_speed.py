import os
import string

import pytest

from lprbench.data.datasets import load_dataset
from lprbench.data.images import decode_image
from tests.data.folders import picture

IMAGES = 100_000
TARGET_S = 5
KEY_VALUE = "type: car\nplate: {text}\nlayout: Mercosur\ncorners: 50,43 180,44 180,74 50,73\n"
LABELS = {"openalpr": "{text}.jpg\t39\t34\t100\t46\t{text}\n", "key-value": KEY_VALUE}


def write_dataset(root, layout):
    letters = string.ascii_uppercase
    texts = [f"{letters[n % 26]}{letters[n // 26 % 26]}{n:06d}" for n in range(IMAGES)]
    for text in texts:
        # Indexing opens no image, so empty ones will do.
        os.close(os.open(f"{root}/{text}.jpg", os.O_CREAT))
        if layout in LABELS:
            (root / f"{text}.txt").write_text(LABELS[layout].format(text=text))
    if layout == "csv":
        rows = "".join(f"{text}.jpg,{text},39,34,139,80\n" for text in texts)
        (root / "annotations.csv").write_text("image_path,plate_text,x1,y1,x2,y2\n" + rows)


@pytest.mark.parametrize("layout", ["csv", "file-name", *LABELS])
def test_indexing_100_000_images(benchmark, tmp_path, layout):
    write_dataset(tmp_path, layout)
    dataset = benchmark.pedantic(load_dataset, (tmp_path,), rounds=3)
    assert (dataset.layout, len(dataset.samples)) == (layout, IMAGES)
    assert benchmark.stats["min"] < TARGET_S


@pytest.mark.parametrize("size", [(240, 60), (1920, 1080)], ids=["crop", "scene"])
def test_decoding_a_jpeg(benchmark, tmp_path, size):
    (tmp_path / "a.jpg").write_bytes(picture(size=size, kind="JPEG"))
    assert benchmark(decode_image, tmp_path / "a.jpg", "a.jpg").shape == (*size[::-1], 3)
