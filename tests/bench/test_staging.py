import numpy as np
import pytest
from PIL import Image

from lprbench.bench.staging import ImageStore, stage_dataset
from lprbench.data.images import read_image
from lprbench.data.records import Dataset, Plate, Sample
from lprbench.device.images import load_image
from lprbench.errors import InputError

PIXELS = np.random.default_rng(0).integers(0, 256, (30, 40, 3), np.uint8)


def stage(tmp_path, samples):
    dataset = Dataset("d", "csv", samples)
    return stage_dataset(dataset, {"ocr", "detection"}, ImageStore(tmp_path), lambda steps: None)


@pytest.mark.parametrize("orientation", [1, 6])
def test_the_worker_gets_the_very_pixels_that_the_host_read(tmp_path, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(PIXELS).save(tmp_path / "a.jpg", exif=exif)
    sample = Sample("a.jpg", str(tmp_path / "a.jpg"), (Plate("AB1", (5, 2, 25, 12)),))
    files = stage(tmp_path, [sample]).splits["test"].files
    scene = read_image(sample)
    assert np.array_equal(load_image(tmp_path / files["detection"][0]), scene)
    assert np.array_equal(load_image(tmp_path / files["ocr"][0]), scene[2:12, 5:25])


def test_the_hash_follows_pixels_and_labels_but_not_names(tmp_path):
    def digest(name, pixels, text):
        return stage(tmp_path, [Sample(name, lambda: pixels, (Plate(text),))]).record.sha256

    assert digest("a", PIXELS, "A") == digest("b", PIXELS, "A")
    assert digest("a", PIXELS, "B") != digest("a", PIXELS, "A") != digest("a", PIXELS ^ 1, "A")


def test_a_dataset_with_no_usable_image_is_bad_input(tmp_path):
    (tmp_path / "a.jpg").write_bytes(b"")
    with pytest.raises(InputError, match=r"no test image can be used \(a.jpg"):
        stage(tmp_path, [Sample("a.jpg", str(tmp_path / "a.jpg"), (Plate("A"),))])


def test_a_dataset_says_which_models_it_cannot_score(tmp_path):
    boxed = stage(tmp_path, [Sample("a", lambda: PIXELS, (Plate(box=(1, 1, 9, 9)),))])
    assert boxed.record.notes == ["It has no plate texts, so readers are not scored on it."]
