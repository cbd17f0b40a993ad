"""Clova's LMDB: `num-samples`, and `image-000000001` and `label-000000001` onwards."""

import io
import os
import posixpath
from collections.abc import Iterator
from functools import cache, partial
from typing import TYPE_CHECKING

import numpy as np

from lprbench.data.folder import Folder
from lprbench.data.images import decode_image
from lprbench.data.labels import MISSING_IMAGE, Finding, Label, make_plate, skip
from lprbench.data.paths import parent_of
from lprbench.data.text import BadFile, decode_text
from lprbench.errors import InputError, require_extra

if TYPE_CHECKING:
    import lmdb


def recognise(folder: Folder) -> bool:
    return bool(_stores(folder))


def read(folder: Folder) -> Iterator[Finding]:
    require_extra("lmdb", "lmdb", "Reading an LMDB dataset")
    import lmdb

    for file in _stores(folder):
        path = os.path.realpath(folder.full_path(file))
        try:
            yield from _read_store(path, parent_of(file), folder.encoding)
        except lmdb.Error:
            raise InputError(
                f"{folder.root / file} is not a whole LMDB file. Copy it again."
            ) from None


def _stores(folder: Folder) -> list[str]:
    return [file for file in folder.files("mdb") if posixpath.basename(file) == "data.mdb"]


def _read_store(path: str, directory: str, encoding: str | None) -> Iterator[Finding]:
    store = _open(path)
    # LMDB maps the file, so reading past the end of a cut one would kill the process.
    if (store.info()["last_pgno"] + 1) * store.stat()["psize"] > os.path.getsize(path):
        raise InputError(f"{path} is cut short. Copy it again.")
    with store.begin(buffers=True) as transaction:
        count = bytes(transaction.get(b"num-samples") or b"")
        if not count.isdigit() or int(count) > store.stat()["entries"]:
            raise InputError(f"{path} has no true 'num-samples' key. Write it in Clova's layout.")
        for number in range(1, int(count) + 1):
            key = f"image-{number:09d}"
            name = posixpath.join(directory, key)
            if transaction.get(key.encode()) is None:
                yield skip(name, MISSING_IMAGE)
                continue
            label = bytes(transaction.get(b"label-%09d" % number) or b"")
            try:
                plate = make_plate(decode_text(label, path, encoding))
            except (ValueError, BadFile) as error:
                yield skip(name, error)
            else:
                yield Label(
                    name, (plate,) if plate.text else (), pixels=partial(_pixels, path, key)
                )


def _pixels(path: str, key: str) -> np.ndarray:
    with _open(path).begin() as transaction:
        return decode_image(io.BytesIO(transaction.get(key.encode()) or b""), key)


@cache
def _open(path: str) -> "lmdb.Environment":
    """A process may open a store only once. Without a lock file, a read-only folder works."""
    import lmdb

    return lmdb.open(path, subdir=False, readonly=True, lock=False, readahead=False)
