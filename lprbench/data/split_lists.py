"""Splits that are given as lists of images: `train.txt` and its like, or RodoSol's `split.txt`."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from lprbench.data.folder import Folder
from lprbench.data.labels import Finding, Label, Note
from lprbench.data.paths import parent_of, public_name, stem_of
from lprbench.data.records import Split
from lprbench.data.splits import split_named
from lprbench.data.text import BadFile, read_text

_LIST_NAMES = ("split", "train", "training", "val", "valid", "validation", "test", "testing")


def with_listed_splits(folder: Folder, findings: Iterable[Finding]) -> Iterator[Finding]:
    listed: dict[str, set[Split]] = defaultdict(set)
    for file in folder.files("txt"):
        if stem_of(file).lower() not in _LIST_NAMES or folder.image_beside(file):
            continue
        missing = 0
        for entry, split in _entries(folder, file):
            # Pascal VOC lists bare stems, and Darknet paths from its own working folder.
            image = folder.find_image(entry, parent_of(file)) or folder.image_for(entry)
            if image := image or folder.image_for(f"{entry}.jpg"):
                listed[image].add(split)
            else:
                missing += 1
        if missing:
            yield Note(f"{missing:,} of the images listed in {public_name(file)} are missing.")
    for finding in findings:
        if isinstance(finding, Label) and finding.image in listed:
            yield from (finding._replace(split=split) for split in listed[finding.image])
        else:
            yield finding


def _entries(folder: Folder, file: str) -> Iterator[tuple[str, Split]]:
    file_split = split_named(stem_of(file))
    lines = read_text(folder.root / file, folder.encoding).replace("\\", "/").splitlines()
    for number, line in enumerate(map(str.strip, lines), 1):
        entry, _, name = line.rpartition(";")
        if line and file_split:
            yield line, file_split
        elif split := split_named(name.strip()):
            yield entry.strip(), split
        elif line:
            fix = "Write it as 'path;training', 'path;validation' or 'path;testing'."
            raise BadFile(folder.root / file, f"names no split on line {number}", fix)
