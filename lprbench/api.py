"""lprbench from Python. Bad input raises `InputError`; nothing here prints."""

from collections.abc import Iterable, Sequence
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from lprbench.analysis.comparison import compare_results
from lprbench.analysis.comparison_schema import Comparison
from lprbench.analysis.fusion import fuse_pool
from lprbench.analysis.fusion_schema import Fusion, Ranking
from lprbench.analysis.gates import Gate
from lprbench.analysis.result_pool import pool_from_result
from lprbench.analysis.search import search_result
from lprbench.analysis.search_schema import Question, Search
from lprbench.config import validate
from lprbench.errors import InputError
from lprbench.results.schema import Result
from lprbench.results.store import load_result

__all__ = ["InputError", "compare", "fuse", "load", "report", "run", "search"]

AnyPath = str | PathLike[str]


def run(
    suite: AnyPath = "quick",
    *,
    platform: AnyPath | None = None,
    host: str | None = None,
    python: str | None = None,
    out: AnyPath | None = None,
    artefacts: AnyPath = "exported_models",
    force: bool = False,
    **settings: Any,
) -> Result:
    """As `lprbench run` on one board. `settings` are keys of a suite, or of its `timing`.

    A lost connection raises `ConnectionError`, and the same call resumes.
    """
    from lprbench.bench.boards import choose_boards
    from lprbench.bench.destination import Destination
    from lprbench.bench.observer import Observer
    from lprbench.bench.plan import make_plan
    from lprbench.bench.runner import run_plan
    from lprbench.bench.suite import load_suite

    platforms = [fspath(platform)] if platform else []
    *others, board = choose_boards(platforms, [host] if host else [], python)
    if others:
        raise InputError(f"host={host!r} names another platform than platform=. Leave one out.")
    plan = make_plan(load_suite(fspath(suite), **settings), Path(artefacts))
    (done,) = run_plan(plan, [board], Destination(Path(out) if out else None, force), Observer())
    if done.error:
        raise done.error
    assert done.result
    return done.result


def load(path: AnyPath) -> Result:
    """A result, or the journal of an interrupted run."""
    return load_result(Path(path))


def fuse(
    result: Result | AnyPath,
    *,
    rank: Ranking | None = None,
    strategy: str | None = None,
    folded: bool = False,
    runtime: str | None = None,
    precision: str | None = None,
) -> Fusion:
    """As `lprbench fuse`: every prefix of the rankings."""
    validate({"strategy": strategy}, Question, "fuse()")
    if rank not in (None, "accuracy", "speed"):
        raise InputError(f"fuse(): rank cannot be {rank!r}. Give 'accuracy' or 'speed'.")
    return fuse_pool(pool_from_result(_loaded(result), runtime, precision), rank, strategy, folded)


def search(result: Result | AnyPath, **question: Any) -> Search:
    """As `lprbench fuse --search`, with limits such as `min_fps=100` or `max_memory_bytes=3e8`."""
    return search_result(_loaded(result), validate(question, Question, "search()"))


def compare(
    *results: Result | AnyPath,
    fail_on: str | Iterable[str] = (),
    allow: str | Iterable[str] = (),
    published: bool = False,
) -> Comparison:
    """As `lprbench compare`. Each result is set against the first."""
    gates, allowed = list(map(Gate.parse, _as_list(fail_on))), _as_list(allow)
    if unknown := [each for each in allowed if each not in ("weights", "timing")]:
        raise InputError(f"compare(): allow cannot be {unknown[0]!r}. Give 'weights' or 'timing'.")
    return compare_results(_named(results), gates, allowed, published)


def report(*results: Result | AnyPath, published: bool = False, plates: bool = False) -> str:
    """As `lprbench report`: the page's HTML. It has plate texts only if `plates` is true."""
    from lprbench.report.page import render_report

    return render_report(_named(results), published=published, plates=plates)


def _as_list(given: str | Iterable[str]) -> list[Any]:
    return [given] if isinstance(given, str) else list(given)


def _loaded(result: Result | AnyPath) -> Result:
    return result if isinstance(result, Result) else load(result)


def _named(results: Sequence[Result | AnyPath]) -> dict[str, Result]:
    loaded = list(map(_loaded, results))
    titles = [result.platform.title for result in loaded]
    return {
        title if titles.count(title) == 1 else f"{title} ({number})": result
        for number, (title, result) in enumerate(zip(titles, loaded, strict=True), start=1)
    }
