"""The table of layouts. Each is a module with `recognise(folder)` and `read(folder)`."""

from collections.abc import Iterator
from typing import Protocol

from lprbench.data.folder import VIDEO_SUFFIXES, Folder
from lprbench.data.labels import Finding
from lprbench.data.layouts import (
    aihub,
    aolp,
    ccpd,
    clova,
    clpd,
    coco,
    csv_table,
    file_name,
    key_value,
    lmdb_store,
    openalpr,
    video,
    voc,
    yolo,
)
from lprbench.data.text import BadFile
from lprbench.errors import InputError


class Layout(Protocol):
    def recognise(self, folder: Folder) -> bool: ...

    def read(self, folder: Folder) -> Iterator[Finding]: ...


LAYOUTS: dict[str, Layout] = {
    "csv": csv_table,
    "openalpr": openalpr,
    "key-value": key_value,
    "aolp": aolp,
    "ai-hub": aihub,
    "ccpd": ccpd,
    "clpd": clpd,
    "clova": clova,
    "lmdb": lmdb_store,
    "yolo": yolo,
    "coco": coco,
    "voc": voc,
    "file-name": file_name,
    "video": video,
}


def recognise_layout(folder: Folder) -> str:
    found, unreadable = [], []
    for name, layout in LAYOUTS.items():
        try:
            if layout.recognise(folder):
                found.append(name)
        except (BadFile, OSError) as error:
            unreadable.append(error)
    # Label files outrank the images' names, even one that cannot be read.
    by_labels = [name for name in found if name != "file-name"]
    if unreadable and not by_labels:
        raise unreadable[0]
    found = by_labels or found
    if len(found) == 1:
        return found[0]
    path = folder.root / (folder.only_labels or "")
    if found:
        raise InputError(
            f"{path} fits several layouts: {', '.join(found)}. "
            "Choose one with --layout, or give the folder of a single dataset."
        )
    if folder.files(*VIDEO_SUFFIXES) and (folder.only_labels or not folder.images):
        raise InputError(
            f"{path} holds videos whose names are not plate texts. Name each after its plates, "
            "as in AB123CD+XY987Z.mp4, or read them without scoring with 'lprbench read'."
        )
    if folder.images or folder.only_labels:
        raise InputError(
            f"{path} has no labels in a known layout. Add an annotations.csv with the columns "
            f"image_path and plate_text, or name the layout with --layout: {', '.join(LAYOUTS)}."
        )
    if folder.files("zip", "tar", "gz", "xz", "7z", "rar"):
        raise InputError(f"{path} holds archives but no images. Unpack them first.")
    raise InputError(f"{path} holds no images. Give the folder that holds the dataset.")
