"""Writing files without ever leaving half of one, and naming them without losing another."""

import hashlib
import itertools
import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lprbench.errors import InputError


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` once the block has succeeded."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # The suffix is kept because writers choose the format by it.
    scratch = path.with_name(f".{uuid.uuid4().hex}{path.suffix}")
    try:
        yield scratch
        os.replace(scratch, path)
    finally:
        scratch.unlink(missing_ok=True)


def write_atomically(path: Path, content: str | bytes) -> None:
    with atomic_path(path) as scratch:
        scratch.write_bytes(content.encode() if isinstance(content, str) else content)


def unused_path(path: Path, *companion_suffixes: str) -> Path:
    """`path`, or `name-2`, `name-3`, ... if it or a companion with its stem exists."""
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
    return next(
        candidate
        for candidate in itertools.chain([path], numbered)
        if not any(candidate.with_suffix(s).exists() for s in (path.suffix, *companion_suffixes))
    )


def refuse_overwrite(*paths: Path) -> None:
    for path in paths:
        if path.exists():
            raise InputError(f"{path} already exists. Choose another --out, or add --force.")


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def file_name_part(text: str) -> str:
    """A user's name for something, made safe to stand in a file name."""
    return re.sub(r"[^\w-]", "_", text)[-64:]


def seal(content: object) -> str:
    return hashlib.sha256(repr(content).encode()).hexdigest()
