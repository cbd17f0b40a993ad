"""`lprbench read`: the plates in images, folders and videos."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from lprbench.cli.terminal import say, warn
from lprbench.errors import InputError

if TYPE_CHECKING:
    from lprbench.data.media import MediaFile
    from lprbench.reader import Reader

_Line = dict[str, Any]


def read(
    sources: Annotated[
        list[Path], typer.Argument(metavar="IMAGE|FOLDER|VIDEO...", show_default=False)
    ],
    crop: Annotated[
        bool, typer.Option("--crop", help="Each image shows just a plate: skip detection.")
    ] = False,
    recipe: Annotated[
        str | None,
        typer.Option(metavar="DIR", help="A folder from 'fuse --save'. Default: the shipped one."),
    ] = None,
    threads: Annotated[int, typer.Option(min=1, max=1024, metavar="N")] = 1,
    detect_every: Annotated[
        int | None,
        typer.Option(
            min=1, metavar="N", help="In video, detect every Nth frame. Default: the recipe's."
        ),
    ] = None,
    annotate: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write a copy of each source with its plates drawn."),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Overwrite annotated copies.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON line a source.")] = False,
) -> None:
    """Read the plates in images, folders and videos."""
    import json

    import cv2

    from lprbench.data.images import UnreadableImage
    from lprbench.data.media import find_media
    from lprbench.data.video import is_video
    from lprbench.reader import Reader

    files = find_media(sources, with_videos=not crop)
    copies = _copies(files, annotate, force) if annotate else [None] * len(files)
    cv2.setNumThreads(threads)
    reader = Reader(recipe, threads, {"detect_every": detect_every} if detect_every else None)
    failed = False
    texts: set[str] = set()
    for (path, _), copy in zip(files, copies, strict=True):
        try:
            line = (
                _video(reader, path, copy) if is_video(path) else _image(reader, path, copy, crop)
            )
        except UnreadableImage as error:
            warn(f"Error: {error}")
            failed, line = True, {"plates": None, "error": error.reason}
        if as_json:
            typer.echo(json.dumps({"source": str(path), **line}))
        elif line["plates"] is not None:
            _show(path, line)
        if copy:
            texts.update(plate["text"] for plate in line["plates"] or ())
    if annotate:
        _report_copies(annotate, texts)
    if failed:
        raise typer.Exit(2)


def _copies(files: "list[MediaFile]", folder: Path, force: bool) -> list[Path | None]:
    """Where each annotated copy goes. Nothing is read until all are known to do no harm."""
    from lprbench.data.video import is_video

    if folder.exists() and not folder.is_dir():
        raise InputError(f"--annotate {folder} is a file. Give a folder.")
    originals = {_identity(path) for path, _ in files}
    copies: dict[Path, Path] = {}
    for path, relative in files:
        kept = (".mp4",) if is_video(path) else (".jpg", ".jpeg", ".png")
        suffix = "" if path.suffix.lower() in kept else kept[0]
        copy = folder / f"{relative}{suffix}"
        if copy.exists() and _identity(copy) in originals:
            raise InputError(f"{copy} is one of the sources. Give --annotate a folder of its own.")
        if copy in copies:
            raise InputError(
                f"{copies[copy]} and {path} would both be drawn to {copy}. "
                "Give the folder that holds both, or read them one at a time."
            )
        if copy.exists() and not force:
            raise InputError(f"{copy} already exists. Choose another --annotate, or add --force.")
        copies[copy] = path
    return list(copies)


def _identity(path: Path) -> tuple[int, int]:
    """Two paths can name one file, as on a disk that ignores case."""
    status = path.stat()
    return status.st_dev, status.st_ino


def _image(reader: "Reader", path: Path, copy: Path | None, crop: bool) -> _Line:
    from lprbench.data.images import decode_image
    from lprbench.reader import Plate

    image = decode_image(path, str(path))
    if crop:
        text, confidence = reader.read_crop(image)
        whole = (0, 0, image.shape[1], image.shape[0])
        # A reader gives some text even for a blank wall.
        is_plate = text and confidence >= reader.recipe.tracking.min_confidence
        plates = [Plate(text, round(confidence, 4), whole)] if is_plate else []
    else:
        plates = reader.read(image)
    if copy:
        from lprbench.report.annotation import write_annotated_image

        write_annotated_image(copy, image, plates)
    return {"plates": [plate._asdict() for plate in plates]}


def _video(reader: "Reader", path: Path, copy: Path | None) -> _Line:
    if copy:
        from lprbench.data.video import Video
        from lprbench.report.annotation import annotated_video

        with annotated_video(copy, Video(path, str(path), decode=False).fps) as add_frame:
            video = reader.read_video(path, add_frame)
    else:
        video = reader.read_video(path)
    if video.problem:
        warn(f"{video.problem}. Its plates are those of these frames. Copy it again for the rest.")
    return {
        "plates": [plate._asdict() for plate in video.plates],
        "frames": video.frames,
        "video_fps": video.fps,
        "truncated": video.problem is not None,
    }


def _show(path: Path, line: _Line) -> None:
    if not line["plates"]:
        say(f"{path}: no plate")
    for plate in line["plates"]:
        if "video_fps" in line:
            first, last = (plate[end] / line["video_fps"] for end in ("first_frame", "last_frame"))
            place = f"from {first:.1f} s to {last:.1f} s"
        else:
            place = "at " + ", ".join(f"{side:.0f}" for side in plate["box"])
        say(f"{path}: {plate['text']}  confidence {plate['confidence']:.2f}  {place}")


def _report_copies(folder: Path, texts: set[str]) -> None:
    from lprbench.data.synth.fonts import CJK_HINT, font_for

    warn(f"The annotated copies are in {folder}")
    if not all(map(font_for, texts)):
        warn(f"Characters without a typeface are drawn as code points. {CJK_HINT}.")
