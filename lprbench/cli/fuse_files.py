"""Where `fuse` writes, and what."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from lprbench.cli.options import require_json_name
from lprbench.cli.terminal import say, warn
from lprbench.errors import InputError
from lprbench.files import refuse_overwrite, unused_path, write_atomically

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from lprbench.analysis.fusion_schema import Fusion
    from lprbench.results.record import Record

CHARTS = (".png", ".svg")


def destination(sources: Sequence[Path], out: Path | None, force: bool) -> Path:
    if out is None:
        default = sources[0].with_name(f"{sources[0].stem}-fusion.json")
        is_input = default.exists() and any(map(default.samefile, sources))
        return default if force and not is_input else unused_path(default, *CHARTS)
    require_json_name(out)
    if out.exists() and any(map(out.samefile, sources)):
        raise InputError(f"--out {out} is the input. Choose another name.")
    if not force:
        refuse_overwrite(out, *map(out.with_suffix, CHARTS))
    return out


def publish(
    record: "Record",
    draw: "Callable[[], Figure]",
    show: Callable[[], None],
    remarks: Sequence[str],
    path: Path,
    as_json: bool,
) -> None:
    from lprbench.report.fusion_chart import render_figure

    document = record.model_dump_json(indent=1)
    write_atomically(path, document + "\n")
    for name, image in render_figure(draw, [suffix[1:] for suffix in CHARTS]).items():
        write_atomically(path.with_suffix(f".{name}"), image)
    if as_json:
        typer.echo(document)
    else:
        show()
    for remark in remarks:
        warn(remark)
    (warn if as_json else say)(f"Wrote {path}, with the chart beside it as PNG and SVG.")


def remarks_on(fusion: "Fusion") -> list[str]:
    left_out = [f"{name} cannot join: {reason}." for name, reason in fusion.left_out.items()]
    return [*left_out, *fusion.notes]
