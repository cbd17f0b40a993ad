"""COCO: JSON files of images, categories and boxes, perhaps with a text on each box."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, ValidationError

from lprbench.data.classes import TEXT_ATTRIBUTES, Objects, keep_plates
from lprbench.data.folder import Folder
from lprbench.data.labels import MISSING_IMAGE, Finding, box_from_size, make_plate, skip
from lprbench.data.paths import parent_of, without_suffix
from lprbench.data.records import Plate, Skipped
from lprbench.data.splits import split_of_path
from lprbench.data.text import BadFile, read_text

_PROBED_FILES = 24


class _Item(BaseModel):
    # Ids are numbers or strings, at times both in one file.
    model_config = ConfigDict(coerce_numbers_to_str=True)


class _Image(_Item):
    id: str
    file_name: str


class _Category(_Item):
    id: str
    name: str


class _Annotation(_Item):
    image_id: str
    category_id: str
    bbox: list[FiniteFloat]
    text: str | None = None
    attributes: dict[str, Any] = Field(default_factory=dict)


class _Document(_Item):
    images: list[_Image]
    categories: list[_Category]
    annotations: list[_Annotation]


def recognise(folder: Folder) -> bool:
    return any(_is_coco(folder, file) for file in folder.files("json")[:_PROBED_FILES])


def read(folder: Folder) -> Iterator[Finding]:
    files = [file for file in folder.files("json") if _is_coco(folder, file)]
    return keep_plates(folder, (each for file in files for each in _read_file(folder, file)))


def _is_coco(folder: Folder, file: str) -> bool:
    text = read_text(folder.root / file, folder.encoding)
    return '"annotations"' in text and '"file_name"' in text


def _read_file(folder: Folder, file: str) -> Iterator[Objects | Skipped]:
    document = _document(folder, file)
    names = {category.id: category.name for category in document.categories}
    by_image = defaultdict(list)
    for annotation in document.annotations:
        by_image[annotation.image_id].append(annotation)
    split = split_of_path(without_suffix(file))
    for entry in document.images:
        annotations = by_image.pop(entry.id, [])
        image = folder.find_image(entry.file_name, parent_of(file)) or folder.image_for(
            f"{split or 'images'}/{entry.file_name}".replace("\\", "/")
        )
        if image is None:
            yield skip(entry.file_name, MISSING_IMAGE)
            continue
        try:
            boxes = [(names.get(a.category_id, a.category_id), _plate(a)) for a in annotations]
            yield Objects(image, boxes, split)
        except ValueError as error:
            yield skip(image, error)
    for image_id in by_image:
        yield skip(f"{file}:{image_id}", "boxes name an image id that the file does not list")


def _document(folder: Folder, file: str) -> _Document:
    path = folder.root / file
    try:
        return _Document.model_validate_json(read_text(path, folder.encoding))
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"])) or "the file"
        raise BadFile(
            path, f"is not COCO JSON ({place}: {problem['msg']})", "Correct it."
        ) from None


def _plate(annotation: _Annotation) -> Plate:
    texts = [annotation.text, *map(annotation.attributes.get, TEXT_ATTRIBUTES)]
    return make_plate(str(next(filter(None, texts), "")), box_from_size(annotation.bbox))
