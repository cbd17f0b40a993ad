"""AI-HUB's Korean plates: a JSON file for each crop, or for each vehicle of a frame."""

from collections.abc import Iterator

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, ValidationError

from lprbench.data.folder import Folder
from lprbench.data.labels import MISSING_IMAGE, Finding, Label, box_between, make_plate, skip
from lprbench.data.paths import parent_of
from lprbench.data.records import Skipped
from lprbench.data.text import BadFile

_Corner = tuple[FiniteFloat, FiniteFloat]


class _Region(BaseModel):
    bbox: tuple[_Corner, _Corner] | None = None


class _Record(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    image_path: str = Field(alias="imagePath")
    video_name: str | None = Field(None, alias="videoName")
    value: str | None = None
    plate: _Region | None = None


def recognise(folder: Folder) -> bool:
    # LabelMe has an imagePath too.
    return any(
        '"imagePath"' in text
        and '"shapes"' not in text
        and ('"value"' in text or '"plate"' in text)
        for text in folder.probe(folder.files("json"))
    )


def read(folder: Folder) -> Iterator[Finding]:
    for file in folder.files("json"):
        try:
            record = _Record.model_validate_json(folder.read(file))
        except ValidationError:
            yield skip(file, "the file is not an AI-HUB label")
        except (BadFile, OSError) as error:
            yield skip(file, error)
        else:
            yield _label(folder, file, record)


def _label(folder: Folder, file: str, record: _Record) -> Label | Skipped:
    image = folder.image_for(
        f"{parent_of(file)}/{record.image_path}".replace("\\", "/").lstrip("/")
    )
    if image is None:
        return skip(file, MISSING_IMAGE)
    corners = record.plate.bbox if record.plate else None
    try:
        plate = make_plate(record.value, box_between(corners[0] + corners[1]) if corners else None)
    except ValueError as error:
        return skip(image, error)
    if not plate.text and not plate.box and not record.video_name:
        return skip(image, "the label is empty")
    return Label(image, (plate,) if plate.text or plate.box else (), track=record.video_name)
