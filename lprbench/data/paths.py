"""Relative paths as plain strings, which index 100,000 files far faster than `Path` does."""

import hashlib
import os
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from lprbench.data.splits import split_named, split_of_path

NOT_UTF8 = re.compile("[\udc80-\udcff³ԥѧȣ]", re.IGNORECASE)
"""Raw bytes in a name, and what 鲁, 豫 and 学 in GBK and 호 in CP949 look like as UTF-8."""

_ABSOLUTE = re.compile(r"[/\\]|[A-Za-z]:[/\\]")
_ROLE_FOLDER = re.compile(r"(jpeg)?images?|imgs?|labels?|annot(ation)?s?|xmls?|groundtruth_\w+")
_ANY = "*"


def is_absolute(path: str) -> bool:
    """On any system, since labels travel."""
    return _ABSOLUTE.match(path) is not None


def public_name(file: str) -> str:
    """A name for a file that tells nothing of the machine, even if it lies outside the folder."""
    if file.isascii() and not is_absolute(file):
        return file
    file = _legible(file)
    if is_absolute(slashed := file.replace("\\", "/")):
        parent, _, name = slashed.rpartition("/")
        file = f"elsewhere-{hashlib.sha256(parent.encode()).hexdigest()[:8]}/{name}"
    return file


def parent_of(file: str) -> str:
    return file.rpartition("/")[0]


def without_suffix(file: str) -> str:
    return file.rpartition(".")[0] or file


def stem_of(file: str) -> str:
    return without_suffix(file.replace("\\", "/").rpartition("/")[2])


def loose(file: str) -> str:
    """Windows and macOS ignore case, and macOS stores Korean names decomposed."""
    return _legible(file).lower()


def _legible(file: str) -> str:
    """AI-HUB's zip files unpack to names in CP949."""
    parts = (
        os.fsencode(part).decode("cp949", "backslashreplace") if NOT_UTF8.search(part) else part
        for part in file.split("/")
    )
    return file if file.isascii() else unicodedata.normalize("NFC", "/".join(parts))


class ParallelImages:
    """Pairs `night/labels/val/1.txt` with `night/images/val/1.jpg`, and with no other `1.jpg`."""

    def __init__(self, images: Iterable[str]) -> None:
        # None marks a key that several images share.
        self._images: dict[tuple[str | None, str, str], str | None] = {}
        self._subsets = set()
        for image in images:
            directory, stem = parent_of(image), loose(stem_of(image))
            self._subsets.add(_subset(directory))
            for split in (split_of_path(directory), _ANY):
                for subset in (_subset(directory), _ANY):
                    key = (split, subset, stem)
                    self._images[key] = None if key in self._images else image

    def find(self, label: str) -> str | None:
        directory, stem = parent_of(label), loose(stem_of(label))
        subset = _subset(directory) if _subset(directory) in self._subsets else _ANY
        if split := split_of_path(directory):
            return self._images.get((split, subset, stem)) or self._images.get((None, subset, stem))
        return self._images.get((_ANY, subset, stem))


@lru_cache(maxsize=1024)
def _subset(directory: str) -> str:
    """The innermost folder that is named after neither its role nor a split."""
    parts = reversed(loose(directory).split("/"))
    return next((p for p in parts if not _ROLE_FOLDER.fullmatch(p) and not split_named(p)), "")
