"""Reading and writing result files, and the journal of a run in progress."""

import re
from pathlib import Path

from pydantic_core import from_json

from lprbench.config import validate
from lprbench.errors import InputError
from lprbench.files import write_atomically
from lprbench.results.schema import FORMAT_VERSION, Result

MAX_RESULT_BYTES = 2 << 30
JOURNAL_SUFFIX = ".jsonl"
# Inside a text, the quotation marks would be escaped.
_TIMING_SAMPLES = re.compile(rb'("latency_samples_ms": ?\[)[^]]*]')


def write_result(result: Result, path: Path) -> None:
    write_atomically(path, result.model_dump_json() + "\n")


def load_result(path: Path, timing_samples: bool = True) -> Result:
    """Open a result file, or the journal that an interrupted run left.

    Timing samples take most of the time and memory, so a caller that needs none leaves them out.
    """
    if not path.is_file():
        raise InputError(f"{path} is not a file. Give a result written by 'lprbench run'.")
    if path.stat().st_size > MAX_RESULT_BYTES:
        raise InputError(f"{path} is over 2 GiB, the limit for a result. Run fewer entries.")
    parse = _parse_journal if path.suffix == JOURNAL_SUFFIX else from_json
    try:
        stored = path.read_bytes()
        content = parse(stored if timing_samples else _TIMING_SAMPLES.sub(rb"\1]", stored))
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        raise InputError(
            f"{path} is truncated or is not JSON ({error}). Copy it again, or rerun."
        ) from None
    if not isinstance(content, dict) or not {"format_version", "entries"} <= content.keys():
        raise InputError(f"{path} is not a result. Give a file written by 'lprbench run'.")
    if content["format_version"] != FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {content['format_version']}, and this release reads "
            f"version {FORMAT_VERSION}. Upgrade lprbench."
        )
    result = validate(content, Result, str(path))
    _check_columns(result, path)
    return result


def _parse_journal(content: bytes) -> object:
    # What follows the last line break is a line that was cut short.
    header, *lines = map(from_json, content.split(b"\n")[:-1])
    entries: dict[tuple[str, ...], dict[str, object]] = {}
    for line in lines:
        key = tuple(line[name] for name in ("label", "task", "runtime", "precision"))
        entries.setdefault(key, {}).update(line)
    header["entries"] += entries.values()
    return header


def _check_columns(result: Result, path: Path) -> None:
    lengths = {
        (dataset.name, split): {len(plates.images), len(plates.truths), len(plates.groups)}
        for dataset in result.datasets
        for split, plates in dataset.plates.items()
    }
    for entry in result.entries:
        for name, splits in entry.readings.items():
            for split, readings in splits.items():
                found = {len(readings.texts), len(readings.confidences)}
                if len(found) > 1 or found != lengths.get((name, split)):
                    raise InputError(
                        f"{path}: the readings of {entry.label} do not match the plates of "
                        f"{name}. The file was changed; use the original, or rerun."
                    )
