"""`lprbench compare`: results side by side, and gates for CI."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from lprbench.cli.terminal import warn
from lprbench.errors import InputError
from lprbench.files import refuse_overwrite, write_atomically

if TYPE_CHECKING:
    from lprbench.analysis.comparison_schema import Comparison

Format = Literal["table", "json", "csv", "markdown", "latex"]

_SUFFIXES: dict[str, Format] = {
    ".txt": "table",
    ".json": "json",
    ".csv": "csv",
    ".md": "markdown",
    ".tex": "latex",
}
_EXIT_STATUS = {"passed": 0, "failed": 1, "refused": 2}


class Allowed(StrEnum):
    WEIGHTS = "weights"
    TIMING = "timing"


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """Results hold millions of values and no cycles, and searching them takes half the time."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@_without_garbage_collection()
def compare(
    sources: Annotated[
        list[Path],
        typer.Argument(
            metavar="RESULT.json|FOLDER...",
            help="Results, or folders of them. Each is set against the first.",
        ),
    ],
    fail_on: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FIGURE:N%",
            help="Exit 1 if a figure is over N% worse than in the first result and beyond noise, "
            "or an entry stopped working. For a rate, N is in points. Such as fps:10%, "
            "recognition_rate:1%, latency, memory, energy or f1. Repeatable.",
        ),
    ] = None,
    allow: Annotated[
        list[Allowed] | None,
        typer.Option(help="Compare and gate although this was changed. Repeatable."),
    ] = None,
    published: Annotated[
        bool, typer.Option("--published", help="Add the papers' figures, marked as published.")
    ] = False,
    plates: Annotated[
        bool,
        typer.Option(
            "--plates",
            help="List every plate whose reading changed; in CSV, in place of the figures.",
        ),
    ] = False,
    form: Annotated[
        Format | None, typer.Option("--format", help="Default: table, or by the name of --out.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Short for --format json.")] = False,
    out: Annotated[
        Path | None, typer.Option(help="Write to this .txt, .json, .csv, .md or .tex file.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace an existing file.")] = False,
) -> None:
    """Set results side by side: speed, memory, accuracy and the plates that changed."""
    from lprbench.analysis.comparison import compare_results
    from lprbench.analysis.gates import Gate
    from lprbench.report.comparison_document import render_comparison
    from lprbench.results.folders import load_results

    gates = [Gate.parse(text) for text in fail_on or ()]
    form = _format(form, as_json, out)
    if out and not force:
        refuse_overwrite(out)
    loaded = load_results(sources, timing_samples=False)
    if out and out.exists() and any(map(out.samefile, loaded.paths)):
        raise InputError(f"--out {out} is one of the results. Choose another name.")
    for line in loaded.passed_over:
        warn(line)
    allowed: list[Any] = [each.value for each in allow or ()]
    comparison = compare_results(loaded.results, gates, allowed, published)
    document = render_comparison(comparison, form, plates)
    if out:
        write_atomically(out, document)
        warn(f"Wrote {out}.")
    else:
        typer.echo(document, nl=False)
    if out or form != "table":
        _warn_of(comparison)
    if comparison.gating:
        raise typer.Exit(_EXIT_STATUS[comparison.gating.outcome])


def _format(form: Format | None, as_json: bool, out: Path | None) -> Format:
    if as_json and form not in (None, "json"):
        raise InputError(f"--json and --format {form} ask for two formats. Leave one out.")
    if out and out.is_dir():
        raise InputError(f"--out {out} is a folder. Give a file's name.")
    if asked := "json" if as_json else form:
        return asked
    if out and out.suffix.lower() not in _SUFFIXES:
        raise InputError(
            f"--out {out} names no format. End it in {', '.join(_SUFFIXES)}, or add --format."
        )
    return _SUFFIXES[out.suffix.lower()] if out else "table"


def _warn_of(comparison: "Comparison") -> None:
    """What must reach the person at the terminal, when the document goes elsewhere."""
    from lprbench.report.comparison_runs import gate_lines

    gating, first = comparison.gating, comparison.results[0].name
    for line in (*comparison.notes, *(gate_lines(gating, first) if gating else ())):
        warn(line)
