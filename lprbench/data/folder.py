"""A dataset's folder, listed once, in which files are found as labels spell them."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from lprbench.data.paths import ParallelImages, is_absolute, loose, without_suffix
from lprbench.data.text import BadFile, read_text

IMAGE_SUFFIXES = ("jpg", "jpeg", "jfif", "png", "bmp", "webp", "tif", "tiff", "ppm", "pgm")
VIDEO_SUFFIXES = ("avi", "mp4", "m4v", "mov", "mkv", "webm", "mpg", "mpeg", "mts", "wmv")
MAX_IMAGE_LABEL_BYTES = 1 << 20

_PROBED_FILES = 24
_NOT_A_LABEL = re.compile(
    r"(.*/)?(readme[^/]*|licen[cs]e(-agreement)?|classes|labels|split|train(ing)?|val(id(ation)?)?|trainval|test(ing)?)\.txt",
    re.IGNORECASE,
)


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
            if not _NOT_A_LABEL.fullmatch(file) or self.image_beside(file)
        ]

    def full_path(self, file: str) -> str:
        return file if os.path.isabs(file) else self._prefix + file

    def read(self, file: str) -> str:
        """The text of one image's label file."""
        return read_text(self._prefix + file, self.encoding, MAX_IMAGE_LABEL_BYTES)

    def probe(self, files: Sequence[str]) -> list[str]:
        """The texts of a few label files, spread evenly, to recognise a layout by."""
        texts, errors = [], []
        for file in files[:: len(files) // _PROBED_FILES + 1]:
            try:
                texts.append(self.read(file))
            except (BadFile, OSError) as error:
                errors.append(error)
        if errors and not texts:
            raise errors[0]
        return texts

    def find_image(self, spelt: str, beside: str = "") -> str | None:
        """The image that a label in the folder `beside` names, from there or from the root."""
        spelt = spelt.replace("\\", "/")
        direct = f"{beside}/{spelt}" if beside else spelt
        if direct in self._image_set:
            return direct
        if is_absolute(spelt):
            return self._find_absolute(spelt, beside)
        for file in map(posixpath.normpath, (direct, spelt)):
            if found := self._find_inside(file):
                return found
            if os.path.isfile(self._prefix + file):
                return file
        return None

    def image_beside(self, label: str) -> str | None:
        """The image at a label file's path but for its suffix."""
        stem = without_suffix(label)
        return self._by_stem.get(stem) or self._by_loose_stem.get(loose(stem))

    def image_for(self, label: str) -> str | None:
        """The one image with a label file's stem, beside it or in a parallel folder."""
        return self.image_beside(label) or self._parallel_images.find(label)

    def _find_inside(self, file: str) -> str | None:
        return file if file in self._image_set else self._by_loose_path.get(loose(file))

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
        return {loose(image): image for image in self.images}

    @cached_property
    def _by_stem(self) -> dict[str, str]:
        return {without_suffix(image): image for image in self.images}

    @cached_property
    def _by_loose_stem(self) -> dict[str, str]:
        return {loose(stem): image for stem, image in self._by_stem.items()}

    @cached_property
    def _parallel_images(self) -> ParallelImages:
        return ParallelImages(self.images)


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
