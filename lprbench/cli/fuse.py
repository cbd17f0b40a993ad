"""`lprbench fuse`: what OCR models read together, and how fast."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from lprbench.cli.options import require_json_name
from lprbench.cli.terminal import say, show_table, warn
from lprbench.errors import InputError
from lprbench.files import refuse_overwrite, unused_path, write_atomically

if TYPE_CHECKING:
    from lprbench.analysis.fusion_schema import Fusion
    from lprbench.analysis.pool import Pool
    from lprbench.results.schema import Result

_CHARTS = (".png", ".svg")
_RESULT_SUFFIXES = (".json", ".jsonl")


def fuse(
    source: Annotated[
        Path,
        typer.Argument(
            metavar="RESULT.json|PREDICTIONS.csv",
            help="A result of 'lprbench run', or a table with the columns dataset, image, truth, "
            "model, text, confidence and optionally latency_ms and split.",
        ),
    ],
    rank: Annotated[
        Literal["accuracy", "speed"] | None,
        typer.Option(help="The order in which models join. Default: both."),
    ] = None,
    strategy: Annotated[
        Literal["hc", "mv-bm", "mv-hc", "mvcp-bm", "mvcp-hc"] | None,
        typer.Option(help="The voting rule. Default: all five."),
    ] = None,
    fold_lookalikes: Annotated[
        bool, typer.Option("--fold-lookalikes", help="Treat O as 0 and I as 1, in votes too.")
    ] = False,
    runtime: Annotated[
        str | None, typer.Option(help="Vote through this runtime. Default: each model's fastest.")
    ] = None,
    precision: Annotated[
        str | None, typer.Option(help="Vote at this precision. Default: each model's fastest.")
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(help="The CSV's text encoding, such as gbk or cp949.")
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(
            help="The JSON file; the PNG and SVG go beside it. "
            "Default: NAME-fusion.json beside the input."
        ),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace existing files.")] = False,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the JSON in place of the tables.")
    ] = False,
) -> None:
    """Vote among OCR models, and chart throughput against accuracy."""
    from lprbench.analysis.fusion import fuse_pool

    if not source.is_file():
        raise InputError(f"{source} is not a file. Give a result or a predictions CSV.")
    path = _destination(source, out, force)
    pool = _load_pool(source, runtime, precision, encoding)
    try:
        fusion = fuse_pool(pool, rank, strategy, fold_lookalikes)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    _publish(fusion, path, as_json)


def fuse_and_show(result: "Result", stem: Path, force: bool = False) -> None:
    """End a run with its fusion, if it has enough trained readers for one."""
    from lprbench.analysis.fusion import MAX_MEMBERS, MIN_MEMBERS, fuse_pool
    from lprbench.analysis.result_pool import pool_from_result

    pool = pool_from_result(result)
    if MIN_MEMBERS <= len(pool.members) <= MAX_MEMBERS:
        path = stem.with_name(f"{stem.name}.json")
        _publish(fuse_pool(pool), path if force else unused_path(path, *_CHARTS), as_json=False)


def _destination(source: Path, out: Path | None, force: bool) -> Path:
    if out is None:
        default = source.with_name(f"{source.stem}-fusion.json")
        return default if force else unused_path(default, *_CHARTS)
    require_json_name(out)
    if out.exists() and out.samefile(source):
        raise InputError(f"--out {out} is the input. Choose another name.")
    if not force:
        refuse_overwrite(out, *map(out.with_suffix, _CHARTS))
    return out


def _load_pool(
    source: Path, runtime: str | None, precision: str | None, encoding: str | None
) -> "Pool":
    from lprbench.analysis.predictions import pool_from_predictions
    from lprbench.analysis.result_pool import pool_from_result
    from lprbench.results.store import load_result

    if source.suffix.lower() in _RESULT_SUFFIXES:
        return pool_from_result(load_result(source), runtime, precision)
    if runtime or precision:
        raise InputError(
            f"{source} is a predictions table, which has no runtimes or precisions. "
            "Leave out --runtime and --precision."
        )
    return pool_from_predictions(source, encoding)


def _publish(fusion: "Fusion", path: Path, as_json: bool) -> None:
    from lprbench.report.fusion_chart import render_chart

    document = fusion.model_dump_json(indent=1)
    write_atomically(path, document + "\n")
    for name, image in render_chart(fusion, [suffix[1:] for suffix in _CHARTS]).items():
        write_atomically(path.with_suffix(f".{name}"), image)
    if as_json:
        typer.echo(document)
    else:
        _show(fusion)
    for name, reason in fusion.left_out.items():
        warn(f"{name} cannot join: {reason}.")
    for note in fusion.notes:
        warn(note)
    (warn if as_json else say)(f"Wrote {path}, with the chart beside it as PNG and SVG.")


def _show(fusion: "Fusion") -> None:
    from lprbench.report.fusion_tables import fusion_tables, verdict

    for heading, table in fusion_tables(fusion):
        show_table(heading, table)
    say("")
    for line in verdict(fusion):
        say(line)
