import json
import os
import pickle
import sys
import unicodedata

import pytest

from lprbench.data.datasets import load_dataset
from lprbench.data.images import read_image
from lprbench.data.records import Plate
from lprbench.errors import InputError
from tests.data.folders import IMAGE, boxes, load, picture, reasons, splits, texts

CORNERS = ((90, 48), (168, 49), (168, 72), (90, 71))
CORNERS_LINE = "corners: 90,48 168,49 168,72 90,71"


def characters(key):
    return "".join(f"{key}{n + 1}: {92 + 10 * n} 50 9 15\r\n" for n in range(7))


@pytest.mark.parametrize(
    ("stem", "label", "corners"),
    [
        (
            "UFPR-ALPR dataset/testing/track0091/track0091[01]",
            "camera: X\nposition_vehicle: 8 3 180 90\n\ttype: car\nplate: ABC-1234\n"
            "position_plate: 90 48 78 24\n" + characters("\tchar "),
            None,
        ),
        (
            "testing/track0091/track0091[01]",
            f"position_vehicle: 8 3 180 90\nplate: ABC1234\n{CORNERS_LINE}\n"
            + characters("\tchar "),
            CORNERS,
        ),
        (
            "SSIG-SegPlate/testing/Track06/Track6[11]",
            "\ufefftext: ABC-1234\nposition_plate: 90 48 78 24\n" + characters("char"),
            None,
        ),
    ],
    ids=["ufpr", "ufpr-corners", "ssig"],
)
def test_tracks_with_character_boxes(tmp_path, stem, label, corners):
    dataset = load(tmp_path, {f"{stem}.png": IMAGE, f"{stem}.txt": label, "README.txt": "Hello"})
    (sample,) = dataset.samples
    character_boxes = tuple((92 + 10 * n, 50, 101 + 10 * n, 65) for n in range(7))
    assert sample.plates == (Plate("ABC1234", (90, 48, 168, 72), corners, character_boxes),)
    assert (sample.split, sample.track) == ("test", stem.rpartition("/")[0])
    assert (dataset.layout, dataset.skipped) == ("key-value", [])


def test_rodosol(tmp_path):
    names = {"cars-br/img_1": "training", "cars-me/img_1": "validation", "cars-me/img_2": "testing"}
    lines = [f"./images/{name}.jpg;{split}" for name, split in names.items()]
    files = {"split.txt": "\n".join([*lines, "./images/cars-br/img_2.jpg;testing"])}
    for name in names:
        files[f"images/{name}.jpg"] = IMAGE
        files[f"images/{name}.txt"] = f"type: car\nplate: ABC1D23\nlayout: X\n{CORNERS_LINE}"
    dataset = load(tmp_path, files)
    assert list(splits(dataset).values()) == ["train", "val", "test"]
    assert dataset.samples[0].plates == (Plate("ABC1D23", (90, 48, 168, 72), CORNERS),)
    assert dataset.notes == ["1 of the images listed in split.txt are missing."]
    with pytest.raises(InputError, match="no split on line 1"):
        load(tmp_path, {"split.txt": "./images/cars-br/img_1.jpg;other"})


def test_caltech_with_several_vehicles(tmp_path):
    label = (
        "vehicles: 3\nposition_vehicle: 1 1 9 9\n\ttype: car\n"
        "position_vehicle: 1 1 90 90\nplate: 1AB\nposition_plate: 10 20 30 10\n\tchar 1: 1 2 3 4\n"
        "position_vehicle: 99 1 90 90\nplate: 2CD\nposition_plate: 110 20 30 10\n"
    )
    dataset = load(tmp_path, {"a.jpg": IMAGE, "a.txt": label})
    assert dataset.samples[0].plates == (
        Plate("1AB", (10, 20, 40, 30)),
        Plate("2CD", (110, 20, 140, 30)),
    )
    assert "without their character boxes" in dataset.notes[0]


def test_openalpr(tmp_path):
    files = {
        "my car 1.txt": "my car 1.jpg\t39\t34\t100\t46\tAB 123\r\nmy car 1.jpg;1;2;3;4;0012;x\r\n",
        "bad.txt": "bad.jpg\t39\t34\tAB123",
        "huge.txt": "x" * (2 << 20),
        "gone.txt": "gone.jpg\t1\t2\t3\t4\tA",
    }
    dataset = load(tmp_path, files | dict.fromkeys(["my car 1.JPG", "bad.jpg", "huge.jpg"], IMAGE))
    assert dataset.samples[0].plates == (
        Plate("AB123", (39, 34, 139, 80)),
        Plate("0012", (1, 2, 4, 6)),
    )
    assert reasons(dataset) == {
        "bad.jpg": "a label line is not 'file x y width height text'",
        "gone.txt": "the image is missing",
        "huge.jpg": "the label file is over the limit of 1 MiB",
    }


def test_aolp(tmp_path):
    le, ac = "Subset_LE/Subset_LE", "Subset_AC"
    files = {
        f"{le}/Image/1.jpg": IMAGE,
        f"{le}/Image/Thumbs.db": "x",
        f"{le}/groundtruth_localization/1.txt": "1.75e+002\r\n20\r\n120\r\n50\r\n",
        f"{le}/groundtruth_recognition/1.txt": "AB\r\n1234\r\n",
        f"{le}/groundtruth_localization/1_2.txt": "1\n2\n3\n4",
        f"{le}/groundtruth_recognition/1_2.txt": "CD5678",
        f"{ac}/Image/1.jpg": IMAGE,
        f"{ac}/groundtruth_localization/1.txt": "5\n6\n7\n8",
    }
    dataset = load(tmp_path, files)
    assert [sample.plates for sample in dataset.samples] == [
        (Plate(None, (5, 6, 7, 8)),),
        (Plate("AB1234", (120, 20, 175, 50)), Plate("CD5678", (1, 2, 3, 4))),
    ]
    assert (dataset.layout, dataset.skipped, len(dataset.notes)) == ("aolp", [], 1)


def test_aihub_crops(tmp_path):
    files = {}
    for split, stem in [
        ("Training", "12가3456"),
        ("Validation", "12가3456"),
        ("Training", "34나5678-2"),
    ]:
        files[unicodedata.normalize("NFD", f"{split}/[원천]OCR/{stem}.jpg")] = IMAGE
        label = {"imagePath": f"{stem}.jpg", "value": stem[:7], "id": 3}
        files[f"{split}/[라벨]OCR/{stem}.json"] = json.dumps(label, ensure_ascii=False)
    files["Validation/[라벨]OCR/lost.json"] = '{"imagePath": "34나5678-2.jpg", "value": "34나5678"}'
    files["Validation/[라벨]OCR/cut.json"] = '{"imagePath": "3'
    dataset = load(tmp_path, files)
    assert dataset.layout == "ai-hub"
    assert sorted(splits(dataset).values()) == ["test", "train", "val"]
    assert splits(dataset)["Validation/[원천]OCR/12가3456.jpg"] == "test"
    assert texts(dataset)["Training/[원천]OCR/34나5678-2.jpg"] == ["34나5678"]
    assert list(reasons(dataset).values()) == [
        "the file is not an AI-HUB label",
        "the image is missing",
    ]


def test_aihub_scenes(tmp_path):
    files = {"source/a/frame.jpg": IMAGE, "source/b/frame.jpg": IMAGE}
    for number, video in enumerate("aab"):
        plate = {"bbox": [[number, 45], [50, 75]]}
        label = {"imagePath": f"{video}/frame.jpg", "videoName": video, "plate": plate}
        files[f"label/{number}.json"] = json.dumps(label)
    dataset = load(tmp_path, files)
    assert boxes(dataset) == {
        "source/a/frame.jpg": [(0, 45, 50, 75), (1, 45, 50, 75)],
        "source/b/frame.jpg": [(2, 45, 50, 75)],
    }
    assert [sample.track for sample in dataset.samples] == ["a", "b"]


def test_ccpd(tmp_path):
    start = "0250-95_113-150&380_390&470-390&470_170&455_150&380_365&400"
    blue = f"ccpd_base/{start}-0_0_25_26_27_28_29-37-15.jpg"
    green = f"ccpd_green/{start}-12_1_3_24_24_24_32_33-37-15.jpg"
    wrong = f"ccpd_base/{start}-0_0_99_26_27_28_29-37-15.jpg"
    lists = {"splits/train.txt": blue, "splits/test.txt": green, "splits/ccpd_blur.txt": green}
    dataset = load(tmp_path, lists | dict.fromkeys([blue, green, wrong, "ccpd_np/1.jpg"], ""))
    corners = ((150, 380), (365, 400), (390, 470), (170, 455))
    assert dataset.samples[0].plates == (Plate("皖A12345", (150, 380, 390, 470), corners),)
    assert texts(dataset)[green] == ["京BD00089"]
    assert splits(dataset) == {blue: "train", green: "test"}
    assert set(reasons(dataset)) == {wrong, "ccpd_np/1.jpg"}


@pytest.mark.parametrize("encoding", ["gbk", "utf-8"])
def test_clpd(tmp_path, encoding):
    table = (
        "path,x1,y1,x2,y2,x3,y3,x4,y4,label\nCLPD_1200/0.jpg,90,48,168,49,168,72,90,71,京A12345\n"
    )
    dataset = load(tmp_path, {"CLPD.csv": table.encode(encoding), "CLPD_1200/0.jpg": IMAGE})
    assert dataset.samples[0].plates == (Plate("京A12345", (90, 48, 168, 72), CORNERS),)


def test_clova(tmp_path):
    files = {
        "gt_train.txt": "img\\a b.png\tAB 12\r\n\r\nstray\r\n",
        "gt_test.txt": "img/2.png\tNA\tchecked",
    }
    dataset = load(tmp_path, files | {"img/a b.png": IMAGE, "img/2.png": IMAGE})
    assert texts(dataset) == {"img/a b.png": ["AB12"], "img/2.png": ["NA"]}
    assert splits(dataset) == {"img/a b.png": "train", "img/2.png": "test"}
    assert list(reasons(dataset)) == ["gt_train.txt, line 3"]


def write_store(path):
    lmdb = pytest.importorskip("lmdb")
    path.mkdir(parents=True)
    with lmdb.open(str(path)) as store, store.begin(write=True) as transaction:
        transaction.put(b"num-samples", b"2")
        transaction.put(b"image-000000001", picture())
        transaction.put(b"label-000000001", "12가3456".encode())


def test_lmdb(tmp_path):
    write_store(tmp_path / "plates/test")
    dataset = load_dataset(tmp_path / "plates")
    assert texts(dataset) == {"test/image-000000001": ["12가3456"]}
    assert reasons(dataset) == {"test/image-000000002": "the image is missing"}
    assert read_image(pickle.loads(pickle.dumps(dataset.samples[0]))).shape == (100, 200, 3)


@pytest.mark.parametrize("kept_bytes", [100, 12288])
def test_a_cut_lmdb_is_refused(tmp_path, kept_bytes):
    write_store(tmp_path / "plates")
    with (tmp_path / "plates/data.mdb").open("r+b") as file:
        file.truncate(kept_bytes)
    with pytest.raises(InputError, match="Copy it again"):
        load_dataset(tmp_path / "plates")


def test_texts_in_file_names(tmp_path):
    expected = {
        "AB123CD_2.jpg": "AB123CD",
        "12너2532-2.JPG": "12너2532",
        "XY987 (3).png": "XY987",
        "LG9.jpg": "LG9",
        "LG9_2.jpg": "LG9",
        "ABC-1234.jpg": "ABC1234",
        "AB-12-34.jpg": "AB1234",
        "서울12가-3456.jpg": "서울12가3456",
        "0012345.jpg": "0012345",
    }
    dataset = load(tmp_path, dict.fromkeys([*expected, "IMG_0001.jpg", "DSC01234.jpg"], ""))
    assert texts(dataset) == {name: [text] for name, text in expected.items()}
    assert set(reasons(dataset)) == {"IMG_0001.jpg", "DSC01234.jpg"}


@pytest.mark.parametrize(
    "pattern",
    [
        *("IMG_{:04}", "IMG-{:04}", "DSC{:05}", "P101{:04}", "GOPR{:04}", "CAM{:04}", "Cars{}"),
        *("{:06}", "2024-03-{:02} 10.11.12", "20240301_{:06}", "a3f9c2{:02x}", "photo ({})"),
    ],
)
def test_ordinary_photos_are_not_taken_for_labels(tmp_path, pattern):
    with pytest.raises(InputError, match="no labels"):
        load(tmp_path, {f"{pattern.format(number)}.jpg": "" for number in range(1, 6)})


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
@pytest.mark.parametrize(("text", "encoding"), [("12가3456", "cp949"), ("京A12345", "gbk")])
def test_texts_in_names_that_a_zip_left_in_its_own_encoding(tmp_path, text, encoding):
    files = {os.fsdecode(f"{text}.jpg".encode(encoding)): picture()}
    with pytest.raises(InputError, match="--encoding"):
        load(tmp_path, files)
    dataset = load(tmp_path, files, encoding=encoding)
    assert list(texts(dataset).values()) == [[text]]
    assert read_image(dataset.samples[0]).shape == (100, 200, 3)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
@pytest.mark.parametrize("text", ["12가3456", "12호3456"])
def test_ai_hub_names_left_in_cp949(tmp_path, text):
    stem = os.fsdecode(text.encode("cp949"))
    label = f'{{"imagePath": "{text}.jpg", "value": "{text}"}}'
    dataset = load(tmp_path, {f"{stem}.jpg": picture(), f"{stem}.json": label})
    assert texts(dataset) == {f"{text}.jpg": [text]}


@pytest.mark.parametrize(
    ("text", "encoding"), [("鲁A12345", "gbk"), ("豫A12345", "gbk"), ("12호3456", "cp949")]
)
def test_plate_letters_that_pass_for_utf8_are_not_misread(tmp_path, text, encoding):
    files = {"a.jpg": IMAGE, "a.txt": f"plate: {text}\nposition_plate: 1 1 9 9".encode(encoding)}
    with pytest.raises(InputError, match="--encoding"):
        load(tmp_path, files)
    assert texts(load(tmp_path, files, encoding=encoding)) == {"a.jpg": [text]}


@pytest.mark.parametrize("copy", [" - Copy", " - Copy (2)", " copy", " copy 2"])
def test_a_file_managers_copy_keeps_its_text(tmp_path, copy):
    dataset = load(tmp_path, {f"AB123CD{copy}.jpg": ""})
    assert list(texts(dataset).values()) == [["AB123CD"]]


def test_naming_the_layout_accepts_unusual_plates(tmp_path):
    dataset = load(tmp_path, {"ab123.jpg": "", "123456.jpg": ""}, layout="file-name")
    assert texts(dataset) == {"123456.jpg": ["123456"], "ab123.jpg": ["AB123"]}
