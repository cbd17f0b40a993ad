"""Clips named after their plates: `AB123CD.mp4`, or `AB123CD+XY987Z.mp4` for several."""

from collections.abc import Iterator

from lprbench.data.clips import frame_sources
from lprbench.data.folder import VIDEO_SUFFIXES, Folder
from lprbench.data.labels import Clip, Finding, Note, skip
from lprbench.data.layouts.file_name import clean_stem, look_like_plates, plate_named
from lprbench.data.paths import public_name
from lprbench.data.text import BadFile


def recognise(folder: Folder) -> bool:
    """Beside images, videos are more likely where those came from."""
    if folder.images and not folder.only_labels:
        return False
    return look_like_plates([name for names in _names(folder).values() for name in names])


def read(folder: Folder) -> Iterator[Finding]:
    yield Note("The texts are the clips' file names. With no boxes, only pipelines are scored.")
    names = _names(folder)
    known = {name for each in names.values() for name in each}
    for file in names:
        try:
            texts = dict.fromkeys(plate_named(name, known).text or "" for name in names[file])
            frames, shortfall = frame_sources(folder.full_path(file), public_name(file))
        except (ValueError, BadFile) as error:
            yield skip(file, error)
            continue
        # Its plates may be in the part that is lost, and a pipeline would be blamed.
        yield skip(file, f"the video {shortfall}") if shortfall else Clip(file, (*texts,), frames)


def _names(folder: Folder) -> dict[str, list[str]]:
    files = sorted(folder.files(*VIDEO_SUFFIXES))
    return {file: clean_stem(folder, file).split("+") for file in files}
