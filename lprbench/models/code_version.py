"""A hash of the code behind a cached file, so that an upgrade or an edit makes the file again."""

import hashlib
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

# Ultralytics is optional, and comes under two names.
_NETWORK_LIBRARIES = ("torch", "timm", "ultralytics", "ultralytics-opencv-headless")


@cache
def code_sha256(patterns: tuple[str, ...] = (), libraries: tuple[str, ...] = ()) -> str:
    """Covers all that defines the networks, and these further files of ours and libraries."""
    package, digest = Path(__file__).parents[1], hashlib.sha256()
    for pattern in ("models/**/*.py", *patterns):
        for source in sorted(package.glob(pattern)):
            digest.update(source.read_bytes())
    for library in (*_NETWORK_LIBRARIES, *libraries):
        with suppress(metadata.PackageNotFoundError):
            digest.update(f"{library} {metadata.version(library)}".encode())
    return digest.hexdigest()
