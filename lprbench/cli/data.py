"""`lprbench data`: inspect a dataset, fetch one, or make a synthetic one."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lprbench.cli import synth
from lprbench.cli.options import Encoding
from lprbench.cli.terminal import say, show_table, warn
from lprbench.errors import InputError
from lprbench.files import atomic_path

if TYPE_CHECKING:
    from lprbench.data.inspection import Inspection
    from lprbench.data.records import Dataset

app = typer.Typer(
    no_args_is_help=True, rich_markup_mode=None, help="Inspect, fetch or synthesise datasets."
)
app.command("synth")(synth.synth)

_PROBLEMS_SHOWN_OF_A_KIND = 8


@app.command("inspect")
def inspect(
    path: Annotated[Path, typer.Argument(help="A dataset's folder, or one file of labels.")],
    layout: Annotated[
        str | None, typer.Option(help="The dataset's layout, where it is not recognised.")
    ] = None,
    encoding: Encoding = None,
    sheet: Annotated[
        Path | None,
        typer.Option(metavar="FILE.png", help="Where the contact sheet goes. Default: your cache."),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Overwrite the contact sheet.")] = False,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print JSON, with every problem.")
    ] = False,
) -> None:
    """Count a dataset's images and plates, list its problems and draw a contact sheet."""
    import dataclasses
    import json

    from platformdirs import user_cache_path

    from lprbench.cli.progress import show_progress
    from lprbench.data.datasets import load_dataset
    from lprbench.data.inspection import inspect_dataset

    if sheet and sheet.suffix.lower() not in (".png", ".jpg", ".jpeg"):
        raise InputError(f"--sheet {sheet} is not a picture's name. End it in .png or .jpg.")
    if sheet and sheet.exists() and not force:
        raise InputError(f"{sheet} already exists. Choose another --sheet, or add --force.")
    dataset = load_dataset(path, layout, encoding)
    with show_progress() as progress:
        progress.begin("Reading images", len(dataset.samples))
        inspection = inspect_dataset(dataset, progress.advance)
    if as_json:
        typer.echo(json.dumps(dataclasses.asdict(inspection), indent=2))
    else:
        _show(inspection)
    if sheet or not as_json:
        # Not the working folder: that may be the dataset, which would gain an image.
        _write_sheet(dataset, sheet or user_cache_path("lprbench") / "contact-sheet.png")


@app.command("fetch")
def fetch(
    name: Annotated[str, typer.Argument(help="The dataset: openalpr-eu.")],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Its folder. Default: datasets/NAME.")
    ] = None,
    mirror: Annotated[
        str | None, typer.Option(metavar="URL", help="Another server's folder of the same files.")
    ] = None,
) -> None:
    """Download an openly licensed dataset, and check it against a pinned checksum."""
    import shlex

    from lprbench.cli.progress import show_progress
    from lprbench.data import fetch as downloads

    download = downloads.find_download(name)
    folder, url = out or Path("datasets", name), mirror or download.url
    say(f"Licence: {download.licence}")
    if not downloads.is_fetched(download, folder):
        with show_progress() as progress:
            progress.begin(f"Downloading {name}", len(download.files))
            downloads.fetch(download, folder, url, progress.advance)
    say(f"{folder} holds all {len(download.files)} files, and they match the checksum.")
    say(f"Next: lprbench run --dataset {shlex.quote(str(folder))}")


def _show(inspection: "Inspection") -> None:
    from dataclasses import astuple

    from lprbench.report.cells import make_table

    say(
        f"{inspection.name}: {inspection.images:,} images and {inspection.plates:,} plates, "
        f"in the {inspection.layout} layout"
    )
    if inspection.alphabet:
        say(f"Alphabet ({len(inspection.alphabet)}): {inspection.alphabet}")
    for note in inspection.notes:
        say(note)
    splits = [[s, *(f"{n:,}" for n in astuple(each))] for s, each in inspection.splits.items()]
    figures = ["Images", "Plates", "With text", "With box", "Tracks"]
    show_table("Splits", make_table(["Split"], figures, splits))
    sizes = [
        [name.replace("_px", " (px)").replace("_", " "), *map(str, astuple(spread))]
        for name, spread in inspection.sizes.items()
    ]
    show_table("Sizes", make_table(["Measure"], ["Min", "Median", "Max"], sizes))
    _show_problems(inspection)


def _show_problems(inspection: "Inspection") -> None:
    say("")
    if not inspection.problems:
        say("No problems found.")
    for kind in dict.fromkeys(problem.kind for problem in inspection.problems):
        problems = [problem for problem in inspection.problems if problem.kind == kind]
        say(f"Problems of the kind '{kind}': {len(problems):,}")
        for problem in problems[:_PROBLEMS_SHOWN_OF_A_KIND]:
            say(f"  {problem.image}: {problem.detail}")
        if len(problems) > _PROBLEMS_SHOWN_OF_A_KIND:
            say("  --json lists the rest.")


def _write_sheet(dataset: "Dataset", path: Path) -> None:
    from lprbench.data.contact_sheet import contact_sheet, labelled_samples
    from lprbench.data.synth.fonts import CJK_HINT

    sheet = contact_sheet(labelled_samples(dataset))
    with atomic_path(path) as scratch:
        sheet.image.save(scratch)
    warn(f"Wrote the contact sheet {path}")
    if sheet.lacks_font:
        warn(f"No installed font can draw some of its labels. {CJK_HINT}.")
