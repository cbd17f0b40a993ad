"""`lprbench fuse`: what OCR models read together, and how fast."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from lprbench.cli import fuse_limits
from lprbench.cli.fuse_files import CHARTS, destination, publish, remarks_on
from lprbench.cli.options import DEFAULT_EXPORT_FOLDER
from lprbench.cli.terminal import say, show_table
from lprbench.errors import InputError
from lprbench.files import unused_path

if TYPE_CHECKING:
    from lprbench.analysis.fusion_schema import Fusion
    from lprbench.analysis.pool import Pool
    from lprbench.analysis.search_schema import FleetSearch, Question, Search
    from lprbench.results.schema import Result

_RESULT_SUFFIXES = (".json", ".jsonl")


def fuse(
    sources: Annotated[
        list[Path],
        typer.Argument(
            metavar="RESULT.json... | PREDICTIONS.csv",
            help="A result of 'lprbench run', or a table with the columns dataset, image, truth, "
            "model, text, confidence and optionally latency_ms and split. Several devices' results "
            "also give one ensemble that fits them all.",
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
        str | None, typer.Option(help="Vote through this runtime. Default: any.")
    ] = None,
    precision: Annotated[
        str | None, typer.Option(help="Vote at this precision. Default: any.")
    ] = None,
    search: Annotated[
        bool, typer.Option("--search", help="Try every subset. A limit or --save implies it.")
    ] = False,
    min_fps: fuse_limits.MinFps = None,
    min_accuracy: fuse_limits.MinAccuracy = None,
    max_memory: fuse_limits.MaxMemory = None,
    max_energy: fuse_limits.MaxEnergy = None,
    max_size: fuse_limits.MaxSize = None,
    plates_per_frame: fuse_limits.PlatesPerFrame = None,
    no_detector: Annotated[
        bool, typer.Option("--no-detector", help="Search for crops, though there are detectors.")
    ] = False,
    save: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Save the search's answer as a recipe.")
    ] = None,
    artefacts: Annotated[
        Path, typer.Option(metavar="DIR", help="Where --save finds the files that were measured.")
    ] = DEFAULT_EXPORT_FOLDER,
    one_graph: Annotated[
        bool, typer.Option("--one-graph", help="Save the members as one ONNX graph, for CUDA.")
    ] = False,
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
    limits = fuse_limits.parse_limits(
        min_fps, min_accuracy, max_memory, max_energy, max_size, plates_per_frame
    )
    search = search or bool(limits or no_detector or save or sources[1:])
    _check_sources(sources, needs_results=bool(runtime or precision or save or sources[1:]))
    if rank and search:
        raise InputError("A search draws both rankings. Leave out --rank.")
    if one_graph and not save:
        raise InputError("--one-graph says how to save a recipe. Add --save DIR.")
    path = destination(sources, out, force)
    if not search:
        from lprbench.analysis.fusion import fuse_pool

        pool = _load_pool(sources[0], runtime, precision, encoding)
        with _naming(sources):
            fusion = fuse_pool(pool, rank, strategy, fold_lookalikes)
        _publish(fusion, path, as_json)
        return

    from lprbench.analysis.search_schema import Question
    from lprbench.cli.fuse_search import Saving, publish_search, save_answer
    from lprbench.deploy.saving import check_destination

    if save:
        check_destination(save, force)
        if not artefacts.is_dir():
            raise InputError(
                f"{artefacts} is not a folder. Give the run's export folder as --artefacts."
            )
    question = Question(
        with_detector=not no_detector,
        strategy=strategy,
        folded=fold_lookalikes,
        runtime=runtime,
        precision=precision,
        exported_only=save is not None,
    ).model_copy(update=limits)
    found, results = _search(sources, question, encoding)
    publish_search(found, path, as_json)
    if save:
        save_answer(found, results, Saving(save, artefacts, one_graph), as_json)


def fuse_and_show(result: "Result", stem: Path, force: bool = False) -> None:
    """End a run with its fusion, if it has enough trained readers for one."""
    from lprbench.analysis.fusion import MAX_MEMBERS, MIN_MEMBERS, fuse_pool
    from lprbench.analysis.result_pool import pool_from_result

    pool = pool_from_result(result)
    if MIN_MEMBERS <= len(pool.members) <= MAX_MEMBERS:
        path = stem.with_name(f"{stem.name}.json")
        _publish(fuse_pool(pool), path if force else unused_path(path, *CHARTS), as_json=False)


def _check_sources(sources: Sequence[Path], needs_results: bool) -> None:
    for source in sources:
        if not source.is_file():
            raise InputError(f"{source} is not a file. Give a result or a predictions CSV.")
        if needs_results and not _is_result(source):
            raise InputError(
                f"{source} is a predictions table, which has no runtimes, precisions or model "
                "files. Give it alone, and leave out --runtime, --precision and --save."
            )


def _is_result(source: Path) -> bool:
    return source.suffix.lower() in _RESULT_SUFFIXES


@contextmanager
def _naming(sources: Sequence[Path]) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{', '.join(map(str, sources))}: {error}") from None


def _load_pool(
    source: Path, runtime: str | None, precision: str | None, encoding: str | None
) -> "Pool":
    from lprbench.analysis.predictions import pool_from_predictions
    from lprbench.analysis.result_pool import pool_from_result
    from lprbench.results.store import load_result

    if _is_result(source):
        return pool_from_result(load_result(source), runtime, precision)
    return pool_from_predictions(source, encoding)


def _search(
    sources: Sequence[Path], question: "Question", encoding: str | None
) -> "tuple[Search | FleetSearch, list[Result]]":
    from lprbench.analysis.fleet import search_results
    from lprbench.analysis.search import search_pool, search_result
    from lprbench.results.store import load_result

    if not _is_result(sources[0]):
        pool = _load_pool(sources[0], None, None, encoding)
        with _naming(sources):
            return search_pool(pool, question), []
    results = [load_result(source) for source in sources]
    with _naming(sources):
        if len(results) == 1:
            return search_result(results[0], question), results
        return search_results(results, question), results


def _publish(fusion: "Fusion", path: Path, as_json: bool) -> None:
    from lprbench.report.fusion_chart import draw_chart

    draw = partial(draw_chart, fusion)
    publish(fusion, draw, partial(_show, fusion), remarks_on(fusion), path, as_json)


def _show(fusion: "Fusion") -> None:
    from lprbench.report.fusion_tables import fusion_tables, verdict

    for heading, table in fusion_tables(fusion):
        show_table(heading, table)
    say("")
    for line in verdict(fusion):
        say(line)
