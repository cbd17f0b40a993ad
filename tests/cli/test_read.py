import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from lprbench import Reader
from lprbench.data.datasets import load_dataset
from lprbench.data.images import crop_plate
from lprbench.data.synth.fonts import font_for
from lprbench.data.video import Video
from lprbench.deploy.recipe import DEFAULT_RECIPE
from lprbench.device.pipeline.boxes import iou_matrix
from lprbench.device.pipeline.text import fold
from lprbench.errors import InputError
from lprbench.report.annotation import annotate
from tests.footage import cut_in_half, drive, write_video
from tests.plates import read_json

BLANK = np.full((120, 160, 3), 128, np.uint8)


@pytest.fixture(scope="module")
def footage():
    return drive(0, frames=60)[30:42]


@pytest.fixture(scope="module")
def reader():
    return Reader()


@pytest.fixture
def photos(tmp_path, footage):
    (tmp_path / "photos/night").mkdir(parents=True)
    Image.fromarray(footage[0][0]).save(tmp_path / "photos/night/[red]차.png")
    Image.fromarray(BLANK).save(tmp_path / "photos/blank.bmp")
    return tmp_path / "photos"


def lines(outcome):
    return [json.loads(line) for line in outcome.stdout.splitlines()]


def test_a_folder_gives_a_line_an_image_and_a_bad_one_loses_no_other(cli, photos, footage):
    (photos / "broken.jpg").write_bytes(b"not an image")
    outcome = cli("read", "photos", "--json")
    blank, broken, car = lines(outcome)
    assert blank == {"source": "photos/blank.bmp", "plates": []}
    assert broken["plates"] is None and outcome.code == 2 and "broken.jpg is not" in outcome.stderr
    ((found,), plate) = car["plates"], footage[0][1]
    assert found["text"] == plate.text and iou_matrix([found["box"]], [plate.box]) > 0.7


def test_annotated_copies_are_written_and_replace_nothing(cli, photos, footage, tmp_path):
    outcome = cli("read", "photos", "--annotate", "seen")
    assert f"[red]차.png: {footage[0][1].text}" in outcome.stdout
    assert (np.array(Image.open(tmp_path / "seen/night/[red]차.png")) != footage[0][0]).any()
    assert (tmp_path / "seen/blank.bmp.jpg").exists()
    assert "--force" in cli("read", "photos", "--annotate", "seen").stderr
    assert "one of the sources" in cli("read", "photos", "--annotate", "photos", "--force").stderr
    assert (np.array(Image.open(photos / "night/[red]차.png")) == footage[0][0]).all()


def test_a_source_under_another_name_is_not_replaced(cli, photos, tmp_path):
    """A hard link stands in for `Photos` and `photos` on a disk that ignores case."""
    shutil.copytree(photos, tmp_path / "same", copy_function=os.link)
    assert "one of the sources" in cli("read", "photos", "--annotate", "same", "--force").stderr


def test_hangul_is_drawn_as_itself():
    if not font_for("가"):
        pytest.skip("no typeface with Hangul is installed")
    drawn = [np.array(annotate(BLANK, [(text, 1, (5, 40, 90, 60))])) for text in "가나"]
    assert (drawn[0] != drawn[1]).any()


def test_a_crop_is_read_without_detection(cli, tmp_path, footage):
    crop = crop_plate(*footage[0])
    Image.fromarray(crop).save(tmp_path / "crop.png")
    ((found,),) = [line["plates"] for line in lines(cli("read", "crop.png", "--crop", "--json"))]
    assert (found["text"], found["box"]) == (footage[0][1].text, [0, 0, *crop.shape[1::-1]])


def test_a_crop_without_a_plate_gives_none(cli, photos):
    assert lines(cli("read", photos / "blank.bmp", "--crop", "--json"))[0]["plates"] == []


def test_a_video_gives_its_plate_once_and_an_annotated_copy(cli, tmp_path, footage):
    write_video(tmp_path / "gate.avi", (frame for frame, _ in footage), fps=10)
    (line,) = lines(cli("read", "gate.avi", "--json", "--annotate", "seen"))
    (found,) = line["plates"]
    assert (found["text"], found["last_frame"], line["truncated"]) == (
        footage[0][1].text,
        11,
        False,
    )
    copy = Video(tmp_path / "seen/gate.avi.mp4", "copy")
    assert (len(list(copy)), copy.fps) == (12, 10)


def test_a_truncated_video_gives_what_was_read_and_says_so(cli, tmp_path, footage):
    # OpenCV crashes on a str that is not UTF-8.
    name = os.fsdecode(b"gate\xff.avi") if sys.platform == "linux" else "gate.avi"
    cut_in_half(write_video(tmp_path / "a.avi", (f for f, _ in footage))).rename(tmp_path / name)
    outcome = cli("read", name, "--json")
    (line,) = lines(outcome)
    assert [plate["text"] for plate in line["plates"]] == [footage[0][1].text]
    assert line["truncated"] and outcome.code == 0
    assert f"ends after {line['frames']} of its 12 frames" in outcome.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["gone.jpg"], "gone.jpg does not exist"),
        (["empty"], "holds no images or videos"),
        (["a.mp4"], "a.mp4 is damaged"),
        (["a.mp4", "--crop"], "--crop reads only images"),
        (["a.mp4", "--recipe", "empty"], "empty is not a recipe"),
        (["a.mp4", "--annotate", "a.mp4"], "is a file"),
        (["a.mp4", "./a.mp4", "--annotate", "seen"], "would both be drawn"),
    ],
)
def test_bad_input_is_one_line(cli, tmp_path, arguments, message):
    (tmp_path / "empty").mkdir()
    (tmp_path / "a.mp4").write_bytes(b"x")
    outcome = cli("read", *arguments)
    assert outcome.code == 2 and message in outcome.stderr and outcome.stderr.count("\n") == 1


def test_reading_a_still_does_not_disturb_a_video(reader, footage):
    frames = [frame for frame, _ in footage[:3]]
    assert list(reader.read_frames(frames, lambda *_: reader.read(BLANK))) == list(
        reader.read_frames(frames)
    )


@pytest.mark.parametrize("shape", [(1, 1, 3), (2, 5000, 3)])
def test_an_image_of_any_size_is_read(reader, shape):
    assert reader.read(np.zeros(shape, np.uint8)) == []


@pytest.mark.parametrize("image", [BLANK[..., 0], BLANK / 255, BLANK[:0], "car.jpg"])
def test_anything_but_rgb_pixels_is_refused(reader, image):
    with pytest.raises(InputError, match="uint8 array"):
        reader.read(image)


def test_a_recipe_without_a_detector_reads_only_crops(tmp_path, footage):
    folder = shutil.copytree(DEFAULT_RECIPE, tmp_path / "recipe")
    recipe = read_json(folder / "recipe.json") | {"detectors": []}
    (folder / "recipe.json").write_text(json.dumps(recipe))
    reader = Reader(folder)
    assert reader.read_crop(crop_plate(*footage[0])).text == footage[0][1].text
    with pytest.raises(InputError, match="has no detector"):
        reader.read(BLANK)


def test_a_mistyped_setting_is_refused():
    with pytest.raises(InputError, match="Did you mean 'detect_every'"):
        Reader(tracking={"detect_evry": 2})


def test_the_reader_needs_no_pytorch():
    code = "import sys, numpy, lprbench; lprbench.Reader().read(numpy.zeros((9, 9, 3), 'u1'))"
    loaded = subprocess.check_output([sys.executable, "-c", f"{code}; print(*sys.modules)"]).split()
    assert b"onnxruntime" in loaded and not {b"torch", b"matplotlib"} & set(loaded)


def test_every_plate_of_the_real_clips_is_read_once(cli, real_data):
    found = lines(cli("read", real_data / "nl-clips", "--json"))
    texts = [sorted(fold(plate["text"]) for plate in line["plates"]) for line in found]
    assert texts == [["63HKHD"], ["25XVLX", "98JJGB"], ["XSNB23"]]


def test_openalpr_eu_is_read_end_to_end(cli, real_data):
    samples = load_dataset(real_data / "openalpr-eu").samples
    found = lines(cli("read", *(sample.source for sample in samples), "--json"))
    right = [
        fold(sample.plates[0].text) in [fold(plate["text"]) for plate in line["plates"][:1]]
        for sample, line in zip(samples, found, strict=True)
    ]
    assert np.mean(right) >= 0.93
