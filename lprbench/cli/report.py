"""`lprbench report`: results as one HTML page."""

from pathlib import Path
from typing import Annotated

import typer

from lprbench.cli.options import Encoding, Layout, require_dataset_for
from lprbench.cli.terminal import say, warn
from lprbench.errors import InputError
from lprbench.files import refuse_overwrite, unused_path, write_atomically


def report(
    sources: Annotated[
        list[Path],
        typer.Argument(metavar="RESULT.json|FOLDER...", help="Results, or folders of them."),
    ],
    published: Annotated[
        bool, typer.Option("--published", help="Add the papers' figures, marked as published.")
    ] = False,
    plates: Annotated[
        bool,
        typer.Option("--plates", help="Show the worst plates' texts, which are personal data."),
    ] = False,
    datasets: Annotated[
        list[Path] | None,
        typer.Option(
            "--dataset",
            metavar="PATH",
            help="Data that the run used, to show those plates' pictures too. Repeatable.",
        ),
    ] = None,
    layout: Layout = None,
    encoding: Encoding = None,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE.html", help="Default: NAME-report.html beside the first result."
        ),
    ] = None,
    files: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="Also write charts as PNG, SVG and PDF, and tables as LaTeX and CSV.",
        ),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace existing files.")] = False,
) -> None:
    """Write one HTML page that says what to deploy on each device, and why."""
    require_dataset_for(layout, encoding, datasets)
    _check_destinations(out, files, force)
    from lprbench.data.datasets import load_dataset
    from lprbench.data.synth.fonts import CJK_HINT, font_for
    from lprbench.report.page.exports import page_files
    from lprbench.report.page.html import to_html
    from lprbench.report.page.outline import build_page
    from lprbench.results.folders import load_results, result_stem

    loaded = load_results(sources)
    for line in loaded.passed_over:
        warn(line)
    if out is None:
        default = loaded.paths[0].with_name(f"{result_stem(loaded.paths[0])}-report.html")
        out = default if force else unused_path(default)
    if out.exists() and any(map(out.samefile, loaded.paths)):
        raise InputError(f"{out} is one of the results. Choose another --out.")
    pictured = [load_dataset(path, layout, encoding) for path in datasets or ()]
    page = build_page(loaded.results, published, plates, pictured)
    write_atomically(out, to_html(page))
    say(f"Wrote {out}.")
    (warn if page.personal else say)(page.privacy)
    if files:
        for name, content in page_files(page):
            write_atomically(files / name, content)
        say(f"Wrote its charts and tables in {files}.")
        if not all(font_for(each) for each in page.characters if each.isprintable()):
            warn(f"PNG and PDF show boxes for characters that have no typeface. {CJK_HINT}.")


def _check_destinations(out: Path | None, files: Path | None, force: bool) -> None:
    if out and (out.is_dir() or out.suffix.lower() not in (".html", ".htm")):
        raise InputError(f"--out {out} is not a page's name. Give one that ends in .html.")
    if out and not force:
        refuse_overwrite(out)
    if files and not files.is_dir() and (files.exists() or files == out):
        raise InputError(f"--files {files} names a file. Give a folder.")
    if files and files.is_dir() and any(files.iterdir()) and not force:
        raise InputError(f"--files {files} is not empty. Choose another folder, or add --force.")
