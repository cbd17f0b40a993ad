import json

import pytest

from lprbench.data.records import Plate
from lprbench.errors import InputError
from tests.data.folders import IMAGE, boxes, load, reasons, splits

BOX = (75, 25, 125, 75)


def test_yolo(tmp_path):
    files = {
        "data.yaml": "names: {0: car, 1: license_plate}",
        "labels/train/1.txt": "0 .5 .5 1 1\n1 0.5 0.5 0.25 0.5\n",
        "labels/test/1.txt": "1 0.375 0.25 0.625 0.25 0.625 0.75 0.375 0.75",
        "labels/test/2.txt": "",
        "labels/test/3.txt": "1 100 50 50 50",
        "labels/train/2.txt": "1 0.5 0.5 0.25 0.5",
    }
    images = [f"images/{name}.jpg" for name in ("train/1", "test/1", "test/2", "test/3", "test/4")]
    dataset = load(tmp_path, files | dict.fromkeys(images, IMAGE))
    assert boxes(dataset) == {images[0]: [BOX], images[1]: [BOX], images[2]: []}
    assert splits(dataset) == {images[0]: "train", images[1]: "test", images[2]: "test"}
    assert reasons(dataset) == {
        "images/test/3.jpg": "a box is not in fractions of the image's size",
        "images/test/4.jpg": "the image has no label",
        "labels/train/2.txt": "the image is missing",
    }
    assert dataset.notes == ["Boxes of 'license_plate' are plates; 'car' are left out."]


def test_yolo_keypoints_are_not_a_polygon(tmp_path):
    files = {"data.yaml": "names: [plate]\nkpt_shape: [2, 3]", "a.jpg": IMAGE}
    dataset = load(tmp_path, files | {"a.txt": "0 0.5 0.5 0.25 0.5 0.1 0.1 2 0.9 0.9 2"})
    assert boxes(dataset) == {"a.jpg": [BOX]}


def test_yolo_classes_must_say_which_is_the_plate(tmp_path):
    files = {"a.jpg": IMAGE, "a.txt": "0 0.5 0.5 0.25 0.5\n1 0.5 0.5 1 1"}
    with pytest.raises(InputError, match="several classes"):
        load(tmp_path, files)
    assert boxes(load(tmp_path, {"classes.txt": "plate\ncar\n"})) == {"a.jpg": [BOX]}


def test_a_label_never_takes_the_image_of_another_subset(tmp_path):
    line = "0 0.5 0.5 0.25 0.5"
    labels = dict.fromkeys(["day/labels/1.txt", "day/labels/2.txt", "night/labels/1.txt"], line)
    images = dict.fromkeys(["day/images/1.jpg", "night/images/1.jpg", "night/images/2.jpg"], IMAGE)
    dataset = load(tmp_path, labels | images)
    assert list(boxes(dataset)) == ["day/images/1.jpg", "night/images/1.jpg"]
    assert set(reasons(dataset)) == {"day/labels/2.txt", "night/images/2.jpg"}


def coco(**changes):
    plate = {"image_id": 1, "category_id": 2, "bbox": [75, 25, 50, 50]}
    document = {
        "images": [{"id": n, "file_name": f"{n}.jpg"} for n in (1, 2, 3)],
        "categories": [{"id": 1, "name": "car"}, {"id": 2, "name": "plate"}],
        "annotations": [
            plate | {"attributes": {"text": "ab-12"}},
            plate | {"image_id": 2, "category_id": 1},
            plate | {"image_id": 9},
        ],
    }
    return json.dumps(document | changes)


@pytest.mark.parametrize(
    ("labels", "folder"),
    [
        ("annotations/instances_test2017.json", "test2017"),
        ("test/_annotations.coco.json", "test"),
        ("annotations/test.json", "images"),
    ],
)
def test_coco(tmp_path, labels, folder):
    dataset = load(tmp_path, {labels: coco(), f"{folder}/1.jpg": IMAGE, f"{folder}/2.jpg": IMAGE})
    assert [sample.plates for sample in dataset.samples] == [(Plate("AB12", BOX),), ()]
    assert (dataset.layout, dataset.has_splits) == ("coco", True)
    assert list(reasons(dataset)) == ["3.jpg", f"{labels}:9"]


def test_faulty_coco_names_the_place(tmp_path):
    with pytest.raises(InputError, match=r"annotations\.0\.bbox"):
        load(tmp_path, {"a.json": coco(annotations=[{"image_id": 1, "category_id": 1}])})


def voc(name="licence", extra=""):
    edges = "<xmin>75</xmin><ymin>25.0</ymin><xmax>125</xmax><ymax>75</ymax>"
    return (
        "<annotation><filename>stale.png</filename>"
        f"<object><name>{name}</name><bndbox>{edges}</bndbox>{extra}</object></annotation>"
    )


def test_voc(tmp_path):
    text = "<attributes><attribute><name>text</name><value>AB 1</value></attribute></attributes>"
    files = {
        "Annotations/a.1.xml": ('<?xml version="1.0" encoding="UTF-16"?>' + voc()).encode("utf-16"),
        "Annotations/b.xml": voc(extra=text),
        "Annotations/cut.xml": voc()[:50],
        "Annotations/entity.xml": '<!DOCTYPE a [<!ENTITY e "licence">]>' + voc("&e;"),
        "ImageSets/Main/train.txt": "a.1\n",
        "ImageSets/Main/test.txt": "b\n",
        "ImageSets/Main/trainval.txt": "a.1\n",
    }
    images = [f"JPEGImages/{stem}.jpg" for stem in ("a.1", "b", "cut", "entity")]
    dataset = load(tmp_path, files | dict.fromkeys(images, IMAGE))
    assert [(sample.plates, sample.split) for sample in dataset.samples] == [
        ((Plate(None, BOX),), "train"),
        ((Plate("AB1", BOX),), "test"),
    ]
    assert "not XML" in reasons(dataset)[images[2]]
    assert "DOCTYPE" in reasons(dataset)[images[3]]


def test_frames_of_one_video_share_a_track(tmp_path):
    stems = ["day.mp4#t=1.5", "day.mp4#t=2", "night.mp4#t=1"]
    files = {f"annots/{s}.xml": voc() for s in stems} | {f"images/{s}.jpg": "" for s in stems}
    assert [s.track for s in load(tmp_path, files).samples] == ["day.mp4", "day.mp4", "night.mp4"]
