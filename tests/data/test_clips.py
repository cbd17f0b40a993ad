import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lprbench.data.datasets import load_dataset
from lprbench.data.images import read_image
from lprbench.data.sequences import label_frames, pipeline_sequences
from lprbench.data.video import Video
from tests.data.folders import IMAGE, load, reasons
from tests.footage import cut_in_half, write_video

FRAMES = 30


def clip(path):
    """Each frame is a shade of red that tells its number."""
    noise = np.random.default_rng(0).integers(0, 8, (48, 64, 3), np.uint8)
    return write_video(path, (noise + np.uint8([8 * at, 0, 0]) for at in range(FRAMES)))


def number(frame):
    return round((frame[..., 0].mean() - 3) / 8)


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clips")
    for name in ("63HKHD.avi", "63HKHD_2.mp4", "98JJGB+12가3456.avi"):
        clip(folder / name)
    return folder


def test_clips_are_tracks_with_the_texts_of_their_names(clips):
    dataset = load_dataset(clips)
    sequences = pipeline_sequences(dataset)
    labels = label_frames(dataset, sequences)
    assert dataset.layout == "video" and list(map(len, sequences)) == [FRAMES] * 3
    assert labels.truths_by_sequence() == {0: ["63HKHD"], 1: ["63HKHD"], 2: ["98JJGB", "12가3456"]}
    assert labels.groups == [0, 0, 1] and labels.boxes == []
    assert not any(sample.plates for sample in dataset.samples)
    assert list(load_dataset(clips / "63HKHD.avi").clip_texts) == ["63HKHD.avi"]


@given(st.lists(st.integers(0, 3 * FRAMES - 1), max_size=6))
def test_frames_come_right_in_any_order(clips, order):
    samples = load_dataset(clips).samples
    assert [number(read_image(samples[at])) for at in order] == [at % FRAMES for at in order]


def test_frames_that_threads_read_are_decoded_once(clips, monkeypatch):
    samples, decoded = load_dataset(clips).samples[:FRAMES], []
    next_frame = Video.next_frame
    monkeypatch.setattr(Video, "next_frame", lambda self: decoded.append(1) or next_frame(self))
    with ThreadPoolExecutor(4) as pool:
        assert list(map(number, pool.map(read_image, samples))) == list(range(FRAMES))
    assert len(decoded) == FRAMES


def test_clips_that_are_read_in_turns_are_each_opened_once(clips, monkeypatch):
    sequences, opened = pipeline_sequences(load_dataset(clips)), []
    monkeypatch.setattr("lprbench.data.clips.Video", lambda *a: opened.append(a) or Video(*a))
    for at, frames in enumerate(zip(*sequences, strict=True)):
        assert [number(read_image(frame)) for frame in frames] == [at] * 3
    assert len(opened) == 3


def test_damaged_and_misnamed_clips_are_left_out_with_the_reason(tmp_path):
    for name in ("AB123.avi", "CD456.avi", "EF789.avi", "my holiday in france.avi"):
        clip(tmp_path / name)
    cut_in_half(tmp_path / "CD456.avi")
    (tmp_path / "EF789.avi").write_bytes(b"")
    dataset = load_dataset(tmp_path)
    assert list(dataset.clip_texts) == ["AB123.avi"]
    assert "cut short" in reasons(dataset)["CD456.avi"] and len(dataset.skipped) == 3


def test_inspect_counts_a_clips_plates_once(cli, clips, tmp_path):
    outcome = cli("data", "inspect", clips, "--json", "--sheet", "sheet.png")
    found = json.loads(outcome.stdout)
    assert (found["images"], found["plates"], found["problems"]) == (3 * FRAMES, 4, [])
    assert "가" in found["alphabet"] and (tmp_path / "sheet.png").exists()


def test_tracks_run_in_the_order_of_their_numbers_and_stills_alone(tmp_path):
    rows = ["f10.png,AB123,1,1,9,9,a", "f9.png,AB123,1,1,9,9,a", "a.png,XY987,1,1,9,9,"]
    table = "\n".join(["image_path,plate_text,x1,y1,x2,y2,track", *rows, "crop.png,ZZ555,,,,,"])
    images = dict.fromkeys(["f10.png", "f9.png", "a.png", "crop.png"], IMAGE)
    dataset = load(tmp_path, {"annotations.csv": table, **images})
    labels = label_frames(dataset, pipeline_sequences(dataset))
    assert (labels.images, labels.sequences) == (["f9.png", "f10.png", "a.png"], [0, 0, 1])


def test_crops_give_a_pipeline_nothing_to_run_on(tmp_path):
    assert pipeline_sequences(load(tmp_path, {"AB123CD.png": IMAGE})) == []
