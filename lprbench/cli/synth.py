"""`lprbench data synth`: write seeded synthetic plates to a folder."""

from pathlib import Path
from typing import Annotated

import typer

from lprbench.cli.terminal import console, say
from lprbench.errors import InputError

MAX_IMAGES = 10_000_000


def synth(
    out: Annotated[Path, typer.Option(help="The folder to write.")] = Path("synthetic-plates"),
    count: Annotated[
        int, typer.Option(min=1, max=MAX_IMAGES, help="Images to draw, over all splits.")
    ] = 1000,
    kind: Annotated[str, typer.Option(help="crops, scenes or sequences.")] = "crops",
    region: Annotated[
        list[str] | None,
        typer.Option(help="eu, us, br, mercosur, kr, cn or tw. Repeatable. [default: eu, us]"),
    ] = None,
    split: Annotated[
        list[str] | None,
        typer.Option(help="train, val or test. Repeatable. [default: all three, as 8:1:1]"),
    ] = None,
    framing: Annotated[
        list[str] | None,
        typer.Option(help="tight, loose or tilted. Repeatable. [default: a mix of all three]"),
    ] = None,
    two_rows: Annotated[
        float | None, typer.Option(help="The share of two-row plates. [default: 0.1]")
    ] = None,
    fonts: Annotated[
        list[Path] | None, typer.Option(metavar="DIR", help="More typefaces. Repeatable.")
    ] = None,
    scene_width: Annotated[int | None, typer.Option(help="In pixels. [default: 640]")] = None,
    scene_height: Annotated[int | None, typer.Option(help="In pixels. [default: 480]")] = None,
    frames: Annotated[int | None, typer.Option(help="Frames a sequence. [default: 30]")] = None,
    seed: Annotated[int, typer.Option(help="The same seed draws the same images.")] = 0,
    force: Annotated[
        bool, typer.Option("--force", help="Replace a set that this command wrote to --out.")
    ] = False,
) -> None:
    """Draw labelled synthetic plates: crops, whole scenes or moving sequences."""
    from rich.progress import Progress

    from lprbench.config import validate
    from lprbench.data.synth.output import share_out, write_folder
    from lprbench.data.synth.spec import SynthSpec

    options = {
        "kind": kind,
        "regions": region,
        "seed": seed,
        "fonts": fonts,
        "framings": {name: framing.count(name) for name in framing} if framing else None,
        "two_rows": two_rows,
        "scene_width": scene_width,
        "scene_height": scene_height,
        "frames": frames,
    }
    given = {key: value for key, value in options.items() if value is not None}
    spec = validate(given, SynthSpec, "data synth")
    if frames is not None and kind != "sequences":
        raise InputError("--frames is the length of a sequence. Add --kind sequences.")
    if (scene_width or scene_height) and kind == "crops":
        raise InputError("Crops have no scene size. Add --kind scenes or --kind sequences.")

    counts = share_out(count, split or (), spec.frames if kind == "sequences" else 1)
    errors = console(stderr=True)
    with Progress(console=errors, transient=True, disable=not errors.is_terminal) as progress:
        task = progress.add_task("Drawing", total=count)
        plates = write_folder(spec, counts, out, force, lambda: progress.advance(task))
    shares = ", ".join(f"{number:,} {name}" for name, number in counts.items())
    say(f"Wrote {count:,} images ({shares}) with {plates:,} plates to {out}")
