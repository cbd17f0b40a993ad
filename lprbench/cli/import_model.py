"""`lprbench import`: another tool's model as a checkpoint of ours."""

import re
import shlex
import unicodedata
from pathlib import Path
from typing import Annotated

import typer

from lprbench.cli.terminal import say
from lprbench.errors import InputError
from lprbench.files import refuse_overwrite

_DEFAULT_FOLDER = Path("trained_models")


def import_model(
    file: Annotated[
        Path, typer.Argument(help="A Clova or ViTSTR .pth, Darknet .weights or Ultralytics .pt.")
    ],
    cfg: Annotated[
        Path | None, typer.Option(help="Darknet's cfg file. Default: beside the weights.")
    ] = None,
    alphabet: Annotated[
        str | None, typer.Option(help="A reader's characters, in their training order.")
    ] = None,
    names: Annotated[
        Path | None, typer.Option(help="A text file with one character or class a line.")
    ] = None,
    encoding: Annotated[str | None, typer.Option(help="The encoding of --names.")] = None,
    size: Annotated[
        str | None,
        typer.Option(help="The input, as HEIGHTxWIDTH. Default: the file's, or the original's."),
    ] = None,
    resize: Annotated[
        str | None, typer.Option(help="stretch, pad or letterbox. Default: the original's.")
    ] = None,
    max_length: Annotated[
        int, typer.Option(min=1, max=64, help="The longest text, for attention and ViTSTR.")
    ] = 25,
    plates: Annotated[
        bool, typer.Option("--plates", help="Every class of this detector is a kind of plate.")
    ] = False,
    trained_on: Annotated[
        list[str] | None, typer.Option(help="A dataset that trained it. Repeat for several.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="Default: trained_models/NAME.safetensors.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace --out if it exists.")] = False,
) -> None:
    """Convert a Clova, ViTSTR, Darknet or Ultralytics model for use with --model."""
    out = out or _DEFAULT_FOLDER / f"{file.stem}.safetensors"
    if out.suffix.lower() != ".safetensors" or out.resolve() == file.resolve():
        raise InputError(f"--out is {out}. Give a new path that ends in .safetensors.")
    if not force:
        refuse_overwrite(out)
    if alphabet and names:
        raise InputError("--alphabet and --names say the same thing. Give one of them.")
    sides = _parse_size(size) if size else None

    from lprbench.models.alphabets import read_alphabet
    from lprbench.models.importers.convert import convert
    from lprbench.models.importers.request import Request

    characters = tuple(unicodedata.normalize("NFC", alphabet)) if alphabet else None
    if names:
        characters = read_alphabet(names, encoding)
    request = Request(file, cfg, characters, sides, resize, max_length, plates)
    card = convert(request, out, tuple(trained_on or ()))
    spec, decoder = card.contract.input, card.contract.decoder
    say(
        f"Imported {file} as {card.architecture}: {spec.height}x{spec.width} {spec.color} input "
        f"({spec.resize}), {decoder.kind} decoder."
    )
    say(f"Measure it with: lprbench run --model {shlex.quote(str(out))}")


def _parse_size(size: str) -> tuple[int, int]:
    sides = re.fullmatch(r"(\d{1,5})[xX×](\d{1,5})", size)
    if sides is None:
        raise InputError(f"--size is '{size}'. Write it as HEIGHTxWIDTH, such as 32x100.")
    return int(sides[1]), int(sides[2])
