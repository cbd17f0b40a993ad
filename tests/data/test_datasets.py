import unicodedata
from collections import Counter

import pytest

from lprbench.data.datasets import load_dataset
from lprbench.data.images import read_image
from lprbench.data.records import Plate
from lprbench.data.splits import hold_out
from lprbench.errors import InputError
from tests.data.folders import IMAGE, boxes, load, reasons, splits, texts, write

HEADER = "image_path,plate_text\n"


def test_the_general_csv(tmp_path):
    table = (
        "image_path,plate_text,x1,y1,x2,y2,corners,character_boxes,track,split\n"
        "a.jpg,a-1,1,2,30,12,1 2 30 3 30 12 1 11,2 3 9 11 10 3 19 11,car,Testing\n"
        "a.jpg,,50,2,90,12,,,car,test\n"
        "empty.jpg,,,,,,,,,train\n"
        "crop.jpg,B2,,,,,0 0 9 0 9 5 0 5,,,val\n"
    )
    images = dict.fromkeys(["a.jpg", "empty.jpg", "crop.jpg"], IMAGE)
    dataset = load(tmp_path, {"annotations.csv": table, **images})
    scene, empty, crop = dataset.samples
    corners, characters = ((1, 2), (30, 3), (30, 12), (1, 11)), ((2, 3, 9, 11), (10, 3, 19, 11))
    assert scene.plates == (
        Plate("A1", (1, 2, 30, 12), corners, characters),
        Plate(None, (50, 2, 90, 12)),
    )
    assert (scene.track, scene.split, empty.plates, empty.split) == ("car", "test", (), "train")
    assert crop.plates == (Plate("B2", None, ((0, 0), (9, 0), (9, 5), (0, 5))),)
    assert (dataset.layout, dataset.skipped, dataset.notes) == ("csv", [], [])


def test_corners_give_the_box_where_there_are_no_box_columns(tmp_path):
    table = "image_path,plate_text,corners,xmin\na.jpg,A1,1 2 30 3 31 12 2 11,4\n"
    dataset = load(tmp_path, {"labels.csv": table, "a.jpg": IMAGE})
    assert boxes(dataset) == {"a.jpg": [(1, 2, 31, 12)]}
    assert dataset.notes == ["These columns are not read: xmin."]


def test_images_are_found_as_other_systems_spell_them(tmp_path):
    decomposed = unicodedata.normalize("NFD", "12가3456")
    rows = [
        r"img\a#1&[2].jpg,A1",
        "./IMG/b.jpg,B2",
        r"C:\Users\kim\plates\img\c.jpg,C3",
        f"img/12가3456.jpg,{decomposed}",
        f"{tmp_path}/far/d.jpg,D4",
        "../far/e.jpg,E5",
    ]
    files = ["img/a#1&[2].jpg", "img/b.JPG", "img/c.jpg", f"img/{decomposed}.jpg"]
    files += ["../far/d.jpg", "../far/e.jpg"]
    junk = {
        "img/Thumbs.db": "x",
        "img/._b.JPG": "x",
        "__MACOSX/b.jpg": "x",
        "._annotations.csv": "x",
    }
    table = {"annotations.csv": HEADER + "\n".join(rows)}
    dataset = load(tmp_path, table | junk | dict.fromkeys(files, IMAGE))
    assert [s.plates[0].text for s in dataset.samples] == ["A1", "B2", "C3", "12가3456", "D4", "E5"]
    assert dataset.samples[3].name == "img/12가3456.jpg"
    assert not dataset.skipped
    for sample in dataset.samples:
        assert read_image(sample).shape == (100, 200, 3)
        assert tmp_path.name not in sample.name


def test_nothing_is_dropped_silently(tmp_path):
    rows = "ok.jpg,Ａ\u200b１\nok.jpg,A-1\ngone.jpg,B\nblank.jpg,\ntwice.jpg,C\ntwice.jpg,D\n"
    rows += f"excel.jpg,1.23E+11\nlong.jpg,{'A' * 65}\n,E\n/home/kim/gone.jpg,F\n"
    images = [f"{stem}.jpg" for stem in ("ok", "blank", "twice", "excel", "long", "extra")]
    dataset = load(tmp_path, {"annotations.csv": HEADER + rows} | dict.fromkeys(images, IMAGE))
    assert texts(dataset) == {"ok.jpg": ["A1"]}
    assert len(dataset.skipped) == 8
    assert "kim" not in str(dataset.skipped)
    for name, cause in {
        "gone.jpg": "missing",
        "blank.jpg": "empty",
        "twice.jpg": "several labels",
        "excel.jpg": "spreadsheet",
        "long.jpg": "limit of 64",
        "extra.jpg": "no label",
        "annotations.csv, line 10": "missing",
    }.items():
        assert cause in reasons(dataset)[name]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("b.jpg,C,1,2,x,9,test", "'x' is not a number (line 4)"),
        ("b.jpg,C,1,2,,,test", "not four numbers"),
        ("b.jpg,C,1,2,1,9,test", "no area"),
        ("b.jpg,C,90,60,40,10,test", "a width and a height"),
        ("b.jpg,C,1,2,3,9,holdout", "not train, val or test"),
        ("b.jpg,C,1,2,3,9,train", "more than one split"),
    ],
)
def test_one_faulty_row_takes_its_whole_image_out(tmp_path, row, cause):
    table = "image_path,plate_text,x1,y1,x2,y2,split\na.jpg,A,1,1,9,9,test\nb.jpg,B,1,1,9,9,test\n"
    dataset = load(tmp_path, {"annotations.csv": table + row, "a.jpg": IMAGE, "b.jpg": IMAGE})
    assert list(texts(dataset)) == ["a.jpg"]
    assert cause in reasons(dataset)["b.jpg"]


def test_an_image_outside_every_split_is_not_taken_for_a_test_plate(tmp_path):
    dataset = load(tmp_path, dict.fromkeys(["test/AB123.jpg", "spare/CD456.jpg"], IMAGE))
    assert "no split" in reasons(dataset)["spare/CD456.jpg"]


def test_validation_serves_as_test_where_there_is_none(tmp_path):
    names = [f"train/{a}{b}123{end}.jpg" for a in "ABCD" for b in "EFGHJ" for end in ("", "_2")]
    dataset = load(tmp_path, dict.fromkeys([*names, "val/ZZ999.jpg"], ""), seed=7)
    assert [sample.name for sample in dataset.split("test")] == ["val/ZZ999.jpg"]
    held = Counter(sample.plates[0].text for sample in dataset.split("val"))
    assert list(held.values()) == [2, 2]
    assert "seed 7" in dataset.notes[-1]
    assert splits(load_dataset(tmp_path / "plates", seed=8)) != splits(dataset)


@pytest.mark.parametrize("split", ["train", "val", "test"])
@pytest.mark.parametrize("file", ["", "annotations.csv"])
def test_a_split_folder_keeps_its_split_and_names_its_parent(tmp_path, split, file):
    write(tmp_path / "gate" / split, {"annotations.csv": HEADER + "a.jpg,A1", "a.jpg": IMAGE})
    dataset = load_dataset(tmp_path / "gate" / split / file)
    assert (dataset.name, splits(dataset)) == (f"gate/{split}", {"a.jpg": split})
    assert dataset.has_splits


def test_a_set_without_splits_is_all_test(tmp_path):
    dataset = load(tmp_path, {"AB123.jpg": IMAGE})
    assert (splits(dataset), dataset.has_splits) == ({"AB123.jpg": "test"}, False)


def test_the_home_folder_is_never_in_a_name(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert load_dataset(write(tmp_path / "test", {"AB123.jpg": IMAGE})).name == "test"


def test_one_label_file_among_several(tmp_path):
    files = {"day.csv": HEADER + "a.jpg,A1", "night.csv": HEADER + "b.jpg,B2"}
    root = write(tmp_path, files | {"a.jpg": IMAGE, "b.jpg": IMAGE})
    dataset = load_dataset(root / "night.csv")
    assert (dataset.name, texts(dataset), dataset.skipped) == ("night", {"b.jpg": ["B2"]}, [])


def test_linked_folders_are_followed_but_not_in_circles(tmp_path):
    write(tmp_path, {"store/AB123.jpg": IMAGE, "plates/CD456.jpg": IMAGE})
    (tmp_path / "plates/more").symlink_to(tmp_path / "store")
    (tmp_path / "plates/loop").symlink_to(tmp_path / "plates")
    assert set(texts(load_dataset(tmp_path / "plates"))) == {"CD456.jpg", "more/AB123.jpg"}


def test_an_ambiguous_folder_needs_its_layout_named(tmp_path):
    files = {"annotations.csv": HEADER + "a.jpg,A1", "gt.txt": "a.jpg\tB2", "a.jpg": IMAGE}
    with pytest.raises(InputError, match=r"several layouts: csv, clova\. Choose one with --layout"):
        load(tmp_path, files)
    assert texts(load(tmp_path, files, layout="clova")) == {"a.jpg": ["B2"]}


@pytest.mark.parametrize(
    ("files", "layout", "cause"),
    [
        ({}, None, "does not exist"),
        ({"notes.md": "x"}, None, "holds no images"),
        ({"gate.avi": "x"}, None, "videos whose names are not plate texts"),
        ({"63HKHD.avi": "x"}, None, "63HKHD.avi: the video is damaged"),
        ({"set.zip": "x"}, None, "Unpack them"),
        ({"a.jpg": IMAGE}, None, "no labels in a known layout"),
        ({"a.jpg": IMAGE}, "yollo", "Did you mean 'yolo'"),
        ({"a.jpg": IMAGE}, "voc", "no usable image in the voc layout"),
        ({"annotations.csv": "file,text\n", "AB123.jpg": IMAGE}, None, "no header row"),
        ({"annotations.csv": HEADER + "a.jpg,A1"}, None, "a.jpg: the image is missing"),
        ({"a.txt": "사진".encode("cp949"), "a.jpg": IMAGE}, None, "--encoding"),
        ({"x.csv": "사진".encode("cp949"), "AB123.jpg": IMAGE}, None, "--encoding"),
    ],
)
def test_a_folder_that_cannot_be_used_is_explained(tmp_path, files, layout, cause):
    with pytest.raises(InputError, match=cause):
        load(tmp_path, files, layout=layout)


@pytest.mark.parametrize(
    ("name", "layout", "counts"),
    [
        ("openalpr-eu", "openalpr", {"test": 108}),
        ("us-crops", "csv", {"train": 485, "val": 138, "test": 122}),
        ("us-crops/train", "csv", {"train": 485}),
        ("us-crops/val", "csv", {"val": 138}),
        ("br-crops", "csv", {"train": 689, "val": 218, "test": 237}),
        ("eu-crops", "file-name", {"val": 363, "test": 372}),
        ("eu-crops/test", "file-name", {"test": 372}),
        ("cn-crops", "file-name", {"test": 1000}),
        ("kr-crops", "file-name", {"test": 38}),
        ("ccpd", "ccpd", {"test": 19}),
        ("ro-scenes", "voc", {"test": 534}),
        ("web-scenes", "voc", {"test": 299}),
    ],
)
def test_real_folders_load_without_options(real_data, name, layout, counts):
    dataset = load_dataset(real_data / name)
    assert (dataset.name, dataset.layout, dataset.skipped) == (name, layout, [])
    assert Counter(sample.split for sample in dataset.samples) == counts
    assert read_image(dataset.samples[-1]).shape[2] == 3


def test_real_frames_are_split_by_video(real_data):
    sides = hold_out(load_dataset(real_data / "ro-scenes").samples, 0.2, 0)
    kept, held = ({sample.name.partition("#")[0] for sample in side} for side in sides)
    assert kept and held
    assert len(kept) + len(held) == 4


@pytest.mark.parametrize("name", ["ro-scenes/images", "web-scenes/images", "us-crops/test/images"])
def test_real_photos_without_their_labels_are_refused(real_data, name):
    with pytest.raises(InputError, match="no labels"):
        load_dataset(real_data / name)


def test_folders_above_the_dataset_name_no_split(tmp_path):
    home = write(tmp_path / "train", {"photos/a.jpg": IMAGE})
    write(home, {"labels/annotations.csv": f"{HEADER}{home}/photos/a.jpg,A1"})
    assert list(splits(load_dataset(home / "labels")).values()) == ["test"]


def test_training_crops_are_not_taken_for_test_plates(tmp_path):
    dataset = load(tmp_path, {"train_crops/AB123.jpg": "", "test_crops/CD456.jpg": ""})
    assert splits(dataset) == {"train_crops/AB123.jpg": "train", "test_crops/CD456.jpg": "test"}


@pytest.mark.parametrize("text", ["12345.0", "1E+05", "#N/A", "#NAME?"])
def test_a_text_mangled_by_a_spreadsheet_is_left_out(tmp_path, text):
    table = f"{HEADER}a.jpg,{text}\nb.jpg,123.450"
    dataset = load(tmp_path, {"annotations.csv": table, "a.jpg": IMAGE, "b.jpg": IMAGE})
    assert texts(dataset) == {"b.jpg": ["123450"]}
    assert text in reasons(dataset)["a.jpg"]


@pytest.mark.parametrize("layout", ["file-name", "openalpr"])
def test_listed_training_images_are_not_taken_for_test_plates(tmp_path, layout):
    files = {"AB123.jpg": "", "CD456.jpg": "", "train.txt": "AB123.jpg", "test.txt": "CD456.jpg"}
    if layout == "openalpr":
        files |= {f"{text}.txt": f"{text}.jpg 1 1 9 9 {text}" for text in ("AB123", "CD456")}
    dataset = load(tmp_path, files)
    assert (dataset.layout, splits(dataset)) == (
        layout,
        {"AB123.jpg": "train", "CD456.jpg": "test"},
    )
