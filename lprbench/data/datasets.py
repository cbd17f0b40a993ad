"""From a path to a dataset: recognise the layout, read the labels, settle the splits."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from lprbench.data.folder import Folder
from lprbench.data.labels import Clip, Finding, Label, Note, skip
from lprbench.data.layouts import LAYOUTS, recognise_layout
from lprbench.data.paths import parent_of, public_name
from lprbench.data.records import Dataset, Sample, Skipped, Split
from lprbench.data.splits import split_named, split_of_path, supply_test_split
from lprbench.errors import InputError, choices_hint

_VIDEO_FRAME = re.compile(r"(.+\.(?:mp4|avi|mov|mkv))#t=", re.IGNORECASE)
"""How VoTT names the frames of a video."""


def load_dataset(
    path: Path, layout: str | None = None, encoding: str | None = None, seed: int = 0
) -> Dataset:
    """Read the labels under a folder, or in one file. No image is decoded."""
    if layout is not None and layout not in LAYOUTS:
        raise InputError(f"Unknown layout '{layout}'. {choices_hint(layout, LAYOUTS)}")
    if not path.exists():
        raise InputError(f"{path} does not exist. Give the folder that holds the dataset.")
    folder = Folder(path, encoding)
    layout = layout or recognise_layout(folder)
    dataset = Dataset(_name_of(path), layout, [])
    labels = _gather(LAYOUTS[layout].read(folder), folder, dataset)

    splits = [label.split or _split_by_folder(folder, label.image) for label in labels]
    chosen_split = split_named(dataset.name.rpartition("/")[2])
    default_split = None if any(splits) else chosen_split or "test"
    dataset.has_splits = any(splits) or chosen_split is not None
    has_boxes = any(plate.box for label in labels for plate in label.plates)
    for label, split in zip(labels, splits, strict=True):
        _add(dataset, folder, label, split or default_split, has_boxes)

    if not dataset.samples:
        first = dataset.skipped[0] if dataset.skipped else None
        example = f" ({first.name}: {first.reason})" if first else ""
        raise InputError(
            f"{path} has no usable image in the {layout} layout{example}. "
            "Correct the labels, or name another --layout."
        )
    if any(sample.split != chosen_split for sample in dataset.samples):
        supply_test_split(dataset, seed)
    return dataset


def _name_of(path: Path) -> str:
    """`test` or `annotations` says little, so the folder above is named too."""
    path = Path(os.path.abspath(path))
    if path.is_file():
        is_default = path.stem.lower() in ("annotations", "gt", "labels", path.parent.name.lower())
        path = path.parent if is_default else path.with_suffix("")
    # The home folder's name is the user's, which results must not hold.
    if split_named(path.name) and path.parent not in (Path.home(), Path(path.anchor)):
        return public_name(f"{path.parent.name}/{path.name}")
    return public_name(path.name)


def _split_by_folder(folder: Folder, image: str) -> Split | None:
    """Folders above the dataset's own, as in `/home/me/dev/plates`, say nothing of a split."""
    relative = os.path.relpath(image, folder.root) if image.startswith("/") else image
    return split_of_path(parent_of(relative))


def _gather(findings: Iterable[Finding], folder: Folder, dataset: Dataset) -> list[Label]:
    """One label an image. Everything else goes to the dataset's notes and skipped samples."""
    by_image: dict[str, list[Label]] = {}
    for finding in findings:
        if isinstance(finding, Label):
            by_image.setdefault(finding.image, []).append(finding)
        elif isinstance(finding, Clip):
            track = public_name(finding.file)
            dataset.clip_texts[track] = finding.texts
            for index, pixels in enumerate(finding.frames):
                name = f"{finding.file}#frame={index:07}"
                by_image[name] = [Label(name, (), track=track, pixels=pixels)]
        elif isinstance(finding, Note):
            dataset.notes.append(finding.text)
        else:
            dataset.skipped.append(finding)
    # An image with one faulty label goes whole: a detector would be blamed for finding that plate.
    faulty = {skipped.name for skipped in dataset.skipped}
    labels = []
    for image, parts in by_image.items():
        if not faulty or public_name(image) not in faulty:
            merged = parts[0] if len(parts) == 1 else _merge(parts)
            if isinstance(merged, Label):
                labels.append(merged)
            else:
                dataset.skipped.append(merged)
    if not folder.only_labels:
        unlabelled = (skip(i, "the image has no label") for i in folder.images if i not in by_image)
        dataset.skipped += [skipped for skipped in unlabelled if skipped.name not in faulty]
    return labels


def _merge(parts: list[Label]) -> Label | Skipped:
    first = parts[0]
    plates = tuple(dict.fromkeys(plate for part in parts for plate in part.plates))
    if len({part.split for part in parts}) > 1:
        return skip(first.image, "the image is listed in more than one split")
    return first._replace(plates=plates)


def _add(
    dataset: Dataset, folder: Folder, label: Label, split: Split | None, has_boxes: bool
) -> None:
    if split is None:
        dataset.skipped.append(skip(label.image, "the image is in no split, while others are"))
    elif not label.plates and not has_boxes and label.track not in dataset.clip_texts:
        dataset.skipped.append(skip(label.image, "the label is empty"))
    elif len(label.plates) > 1 and not all(plate.box for plate in label.plates):
        dataset.skipped.append(
            skip(label.image, "the image has several labels, not all with a box")
        )
    else:
        name = public_name(label.image)
        video = _VIDEO_FRAME.match(name.rpartition("/")[2]) if "#" in name else None
        track = label.track or (video[1] if video else None)
        source = label.pixels or folder.full_path(label.image)
        dataset.samples.append(Sample(name, source, label.plates, split, track))
