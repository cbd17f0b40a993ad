"""A dataset's folder, listed once, in which files are found as labels spell them."""

import hashlib
import os
import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from lprbench.data.text import BadFile, read_text

IMAGE_SUFFIXES = ("jpg", "jpeg", "jfif", "png", "bmp", "webp", "tif", "tiff", "ppm", "pgm")
MAX_IMAGE_LABEL_BYTES = 1 << 20

_PROBED_FILES = 24
_NOT_A_LABEL = re.compile(
    r"(.*/)?(readme[^/]*|licen[cs]e(-agreement)?|classes|labels|split|train|val|valid|test)\.txt",
    re.IGNORECASE,
)
_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")


class Folder:
    """Every path here is relative to `root`, with forward slashes, and spelt as on disk."""

    def __init__(self, path: Path, encoding: str | None = None) -> None:
        """`path` is the folder, or one file of labels, in which case its siblings are ignored."""
        self.only_labels = None if path.is_dir() else path.name
        self.root = path.parent if self.only_labels else path
        self.encoding = encoding
        self._prefix = os.path.join(os.path.abspath(self.root), "")
        self._by_suffix: dict[str, list[str]] = defaultdict(list)
        for file in sorted(_walk(self._prefix, "", frozenset())):
            self._by_suffix[file.rpartition(".")[2].lower()].append(file)
        self.images = sorted(file for s in IMAGE_SUFFIXES for file in self._by_suffix[s])
        self._image_set = set(self.images)

    def files(self, *suffixes: str) -> list[str]:
        files = [file for suffix in suffixes for file in self._by_suffix[suffix]]
        return [file for file in files if self.only_labels in (None, file)]

    @cached_property
    def label_texts(self) -> list[str]:
        """The .txt files, but for the lists and documents that datasets come with."""
        return [
            file
            for file in self.files("txt")
            if not _NOT_A_LABEL.fullmatch(file) or self.image_with_stem(without_suffix(file))
        ]

    def full_path(self, file: str) -> str:
        return file if os.path.isabs(file) else self._prefix + file

    def read(self, file: str) -> str:
        """The text of one image's label file."""
        return read_text(self._prefix + file, self.encoding, MAX_IMAGE_LABEL_BYTES)

    def probe(self, files: Sequence[str]) -> Iterator[str]:
        """The texts of a few label files, spread evenly, to recognise a layout by."""
        for file in files[:: len(files) // _PROBED_FILES + 1]:
            try:
                yield self.read(file)
            except (BadFile, OSError):
                continue

    def find_image(self, spelt: str, beside: str = "") -> str | None:
        """The image that a label in the folder `beside` names, from there or from the root."""
        spelt = spelt.replace("\\", "/")
        direct = f"{beside}/{spelt}" if beside else spelt
        if direct in self._image_set:
            return direct
        if _ABSOLUTE.match(spelt):
            return self._find_absolute(spelt, beside)
        for file in map(posixpath.normpath, (direct, spelt)):
            if found := self._find_inside(file):
                return found
            if os.path.isfile(self._prefix + file):
                return file
        return None

    def image_with_stem(self, stem: str) -> str | None:
        """The one image at this path but for its suffix."""
        return self._by_stem.get(stem) or self._by_loose_stem.get(_loose(stem))

    def nearest_image(self, stem: str, label_file: str) -> str | None:
        """The image with this bare stem whose path is most like the label's, if one stands out."""
        candidates = self._by_bare_stem.get(_loose(stem), [])
        if len(candidates) > 1:
            parts = set(label_file.lower().split("/")[:-1])
            shared = {c: len(parts & set(c.lower().split("/")[:-1])) for c in candidates}
            most = max(shared.values())
            candidates = [candidate for candidate in candidates if shared[candidate] == most]
        return candidates[0] if len(candidates) == 1 else None

    def _find_inside(self, file: str) -> str | None:
        return file if file in self._image_set else self._by_loose_path.get(_loose(file))

    def _find_absolute(self, spelt: str, beside: str) -> str | None:
        if os.path.isfile(spelt):
            return os.path.abspath(spelt).removeprefix(self._prefix)
        # Written on another machine: the longest tail of the path that is here.
        parts = spelt.split("/")
        tails = ("/".join(parts[start:]) for start in range(1, len(parts)))
        files = (posixpath.join(base, tail) for tail in tails for base in (beside, ""))
        return next(filter(None, map(self._find_inside, files)), None)

    @cached_property
    def _by_loose_path(self) -> dict[str, str]:
        return {_loose(image): image for image in self.images}

    @cached_property
    def _by_stem(self) -> dict[str, str]:
        return {without_suffix(image): image for image in self.images}

    @cached_property
    def _by_loose_stem(self) -> dict[str, str]:
        return {_loose(stem): image for stem, image in self._by_stem.items()}

    @cached_property
    def _by_bare_stem(self) -> dict[str, list[str]]:
        images = defaultdict(list)
        for image in self.images:
            images[_loose(stem_of(image))].append(image)
        return images


def public_name(file: str) -> str:
    """A name for a file that tells nothing of the machine, even if it lies outside the folder."""
    if file.isascii() and not _ABSOLUTE.match(file) and "\\" not in file:
        return file
    # A name that is not UTF-8 holds surrogates, which JSON and terminals refuse.
    file = file.encode(errors="surrogateescape").decode(errors="backslashreplace")
    if _ABSOLUTE.match(slashed := file.replace("\\", "/")):
        parent, _, name = slashed.rpartition("/")
        file = f"elsewhere-{hashlib.sha256(parent.encode()).hexdigest()[:8]}/{name}"
    return unicodedata.normalize("NFC", file)


def parent_of(file: str) -> str:
    return file.rpartition("/")[0]


def without_suffix(file: str) -> str:
    return file.rpartition(".")[0] or file


def stem_of(file: str) -> str:
    return without_suffix(file.replace("\\", "/").rpartition("/")[2])


def _loose(file: str) -> str:
    """Windows and macOS ignore case, and macOS stores Korean names decomposed."""
    return unicodedata.normalize("NFC", file).lower()


def _walk(directory: str, relative: str, ancestors: frozenset[str]) -> list[str]:
    """Links are followed, but never round in a circle."""
    real = os.path.realpath(directory)
    if real in ancestors:
        return []
    files = []
    with os.scandir(directory) as entries:
        for entry in entries:
            if entry.name.startswith(".") or entry.name in ("__MACOSX", "@eaDir", "lost+found"):
                continue
            if entry.is_dir():
                files += _walk(entry.path, f"{relative}{entry.name}/", ancestors | {real})
            elif entry.is_file() or entry.is_symlink():
                files.append(relative + entry.name)
    return files
