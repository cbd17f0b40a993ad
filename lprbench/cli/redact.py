"""`lprbench redact`: a copy of a result that can be shared."""

from pathlib import Path
from typing import Annotated

import typer

from lprbench.cli.options import require_json_name
from lprbench.cli.terminal import say
from lprbench.errors import InputError
from lprbench.files import refuse_overwrite, unused_path


def redact(
    source: Annotated[Path, typer.Argument(metavar="RESULT.json", help="A result of a run.")],
    out: Annotated[
        Path | None, typer.Option(help="Default: NAME-redacted.json beside the input.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace an existing file.")] = False,
) -> None:
    """Copy a result without its plate texts and image names, for sharing."""
    from lprbench.results import redaction
    from lprbench.results.folders import result_stem
    from lprbench.results.store import load_result, write_result

    result = load_result(source)
    if out is None:
        default = source.with_name(f"{result_stem(source)}-redacted.json")
        out = default if force else unused_path(default)
    require_json_name(out)
    if out.exists() and out.samefile(source):
        raise InputError(f"--out {out} is the input, whose texts would be lost. Choose another.")
    if not force:
        refuse_overwrite(out)
    write_result(redaction.redact(result), out)
    say(f"Wrote {out}, without plate texts, image names or notes.")
    if result.datasets:
        say(f"It still names its datasets: {', '.join(each.name for each in result.datasets)}.")
