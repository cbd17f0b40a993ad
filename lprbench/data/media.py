"""The images and videos that a user names, by file or by folder."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from lprbench.data.folder import VIDEO_SUFFIXES, Folder
from lprbench.data.video import is_video
from lprbench.errors import InputError


class MediaFile(NamedTuple):
    path: Path
    relative: Path
    """Its path below the folder that was named, or just its name."""


def find_media(paths: Sequence[Path], with_videos: bool) -> list[MediaFile]:
    """In the order given. A folder's files come by name, with those of its subfolders."""
    return [file for path in paths for file in _files_of(path, with_videos)]


def _files_of(path: Path, with_videos: bool) -> list[MediaFile]:
    if path.is_dir():
        folder = Folder(path)
        names = folder.images + (folder.files(*VIDEO_SUFFIXES) if with_videos else [])
        if not names:
            kinds = "images or videos" if with_videos else "images"
            raise InputError(f"{path} holds no {kinds}. Give a folder that does.")
        return [MediaFile(path / name, Path(name)) for name in sorted(names)]
    if not path.is_file():
        fault = "is not a regular file" if path.exists() else "does not exist"
        raise InputError(f"{path} {fault}. Give an image, a video or a folder of them.")
    if is_video(path) and not with_videos:
        raise InputError(f"{path} is a video, and --crop reads only images. Leave that out.")
    return [MediaFile(path, Path(path.name))]
