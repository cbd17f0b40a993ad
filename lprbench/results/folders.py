"""Opening several results, given as files or as folders of them."""

import json
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from lprbench.errors import InputError
from lprbench.results.schema import Result
from lprbench.results.store import JOURNAL_SUFFIX, MAX_RESULT_BYTES, load_result

# Any one of these pairs marks a file as a result, however damaged the rest of it is.
_MARKS_OF_A_RESULT = (
    {"entries", "format_version"},
    {"entries", "platform"},
    {"timing", "platform"},
)


@dataclass(frozen=True)
class LoadedResults:
    results: dict[str, Result]
    """In the order given, each under the shortest end of its path that tells it apart."""
    paths: list[Path]
    passed_over: list[str]
    """A sentence for each file in a folder that is not a finished result."""


def load_results(sources: Iterable[Path], timing_samples: bool = True) -> LoadedResults:
    """A folder gives its results in the order of their names, less those given before it."""
    load = partial(load_result, timing_samples=timing_samples)
    loaded: list[tuple[Path, Result]] = []
    passed_over: list[str] = []
    for source in sources:
        if source.is_dir():
            earlier = {path.resolve() for path, _ in loaded}
            found = _load_folder(source, load, passed_over)
            loaded += [(path, result) for path, result in found if path.resolve() not in earlier]
        else:
            loaded.append((source, load(source)))
    paths = [path for path, _ in loaded]
    results = {name: result for name, (_, result) in zip(_names(paths), loaded, strict=True)}
    return LoadedResults(results, paths, passed_over)


def result_stem(path: Path) -> str:
    """`nano`, for nano.json and for its journal nano.json.jsonl."""
    return path.name.removesuffix(JOURNAL_SUFFIX).removesuffix(".json")


def _load_folder(
    folder: Path, load: Callable[[Path], Result], passed_over: list[str]
) -> list[tuple[Path, Result]]:
    found = []
    # Hidden files are those still being written, and the likes of macOS's `._NAME.json`.
    for path in sorted(each for each in folder.iterdir() if not each.name.startswith(".")):
        if path.suffix == JOURNAL_SUFFIX:
            passed_over.append(f"Passed over {path}: a journal counts only when it is named.")
        elif path.suffix.lower() == ".json" and not path.is_dir():
            try:
                found.append((path, load(path)))
            except InputError:
                if not _is_other_json(path):
                    raise
                passed_over.append(f"Passed over {path}: it is not a result.")
    if not found:
        raise InputError(f"{folder} holds no result. Give files written by 'lprbench run'.")
    return found


def _is_other_json(path: Path) -> bool:
    """What cannot be read may be a damaged result, so it never counts as something else."""
    if not path.is_file() or path.stat().st_size > MAX_RESULT_BYTES:
        return False
    try:
        content = json.loads(path.read_bytes())
    except (ValueError, RecursionError):
        return False
    return not isinstance(content, dict) or not any(
        marks <= content.keys() for marks in _MARKS_OF_A_RESULT
    )


def _names(paths: list[Path]) -> list[str]:
    parts = [(*path.resolve().parent.parts[1:], result_stem(path)) for path in paths]
    names: list[str] = []
    uses: Counter[str] = Counter()
    for own in parts:
        length = 1
        while any(other != own and other[-length:] == own[-length:] for other in parts):
            length += 1
        name = wanted = "/".join(own[-length:])
        while name in names:
            uses[wanted] += 1
            name = f"{wanted} ({uses[wanted] + 1})"
        names.append(name)
    return names
