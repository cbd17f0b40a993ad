"""Pascal VOC: an XML file of named boxes for each image."""

from collections.abc import Iterator
from xml.etree import ElementTree

from lprbench.data.classes import TEXT_ATTRIBUTES, Objects, keep_plates
from lprbench.data.folder import Folder
from lprbench.data.labels import Finding, box_between, make_plate, read_label_files
from lprbench.data.records import Plate
from lprbench.data.split_lists import with_listed_splits
from lprbench.data.tables import parse_number

_EDGES = ("xmin", "ymin", "xmax", "ymax")


def recognise(folder: Folder) -> bool:
    return any("</annotation>" in text for text in folder.probe(folder.files("xml")))


def read(folder: Folder) -> Iterator[Finding]:
    objects = read_label_files(folder, folder.files("xml"), _parse)
    return with_listed_splits(folder, keep_plates(folder, objects))


def _parse(image: str, text: str) -> Objects:
    # Entities can only be declared there, and a few lines of them can expand to gigabytes.
    if "<!DOCTYPE" in text:
        raise ValueError("the label has a DOCTYPE, which is not read")
    try:
        root = ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        raise ValueError(f"the label is not XML: {error}") from None
    if root.tag != "annotation":
        raise ValueError("the label is not Pascal VOC")
    objects = root.iterfind("object")
    return Objects(image, [(each.findtext("name", "").strip(), _plate(each)) for each in objects])


def _plate(element: ElementTree.Element) -> Plate:
    box = box_between([parse_number(element.findtext(f"bndbox/{edge}", "")) for edge in _EDGES])
    texts = (
        attribute.findtext("value")
        for attribute in element.iterfind("attributes/attribute")
        if attribute.findtext("name") in TEXT_ATTRIBUTES
    )
    return make_plate(next(texts, None), box)
