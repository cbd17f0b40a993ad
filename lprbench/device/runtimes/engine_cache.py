"""Files that take minutes to make, and that are never used when half-written or damaged."""

import glob
import hashlib
import json
import os
import uuid
from contextlib import suppress
from typing import Any, List, Sequence

_DIGITS = 16


def cache_key(path: str, facts: Sequence[Any]) -> str:
    digest = hashlib.sha256(json.dumps(facts).encode())
    with open(path, "rb") as file:
        for block in iter(lambda: file.read(1 << 20), b""):
            digest.update(block)
    return digest.hexdigest()[:_DIGITS]


class CacheSlot:
    """Holds one file, with the hash of its content in its name.

    TensorRT would load an engine with damaged weights, and the file stays one that trtexec reads.
    """

    def __init__(self, stem: str, suffix: str) -> None:
        self._stem, self._suffix = stem, suffix

    def read(self) -> bytes:
        """Empty if there is no intact file."""
        for path in self._paths():
            with suppress(FileNotFoundError), open(path, "rb") as file:
                content = file.read()
                if path == self._path_of(content):
                    return content
        return b""

    def write(self, content: bytes) -> None:
        folder, path = os.path.dirname(self._stem), self._path_of(content)
        os.makedirs(folder, exist_ok=True)
        scratch = os.path.join(folder, "." + uuid.uuid4().hex)
        older = [each for each in self._paths() if each != path]
        try:
            with open(scratch, "wb") as file:
                file.write(content)
            os.replace(scratch, path)
        finally:
            _remove(scratch)
        for each in older:
            _remove(each)

    def _paths(self) -> List[str]:
        return sorted(glob.glob("{}.*{}".format(glob.escape(self._stem), self._suffix)))

    def _path_of(self, content: bytes) -> str:
        digest = hashlib.sha256(content).hexdigest()[:_DIGITS]
        return "{}.{}{}".format(self._stem, digest, self._suffix)


def _remove(path: str) -> None:
    with suppress(FileNotFoundError):
        os.remove(path)
