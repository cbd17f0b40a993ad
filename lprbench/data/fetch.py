"""Openly licensed datasets, downloaded from a pinned commit and checked against a digest."""

import hashlib
import http.client
import tempfile
import urllib.request
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from lprbench.errors import InputError, choices_hint
from lprbench.files import file_sha256

_MAX_FILE_BYTES = 16 << 20
_TIMEOUT_S = 30
_CONNECTIONS = 4


@dataclass(frozen=True)
class Download:
    licence: str
    url: str
    """Of the folder that holds the files."""
    files: tuple[str, ...]
    sha256: str
    """Of what `sha256sum` prints for the files in sorted order."""


_OPENALPR = "openalpr/benchmarks"
_OPENALPR_COMMIT = "9790ed20d475be1e940a7e2a3f492a97c2ebed9b"
_OPENALPR_EU = [f"eu{n}" for n in range(1, 12)] + [f"test_{n:03d}" for n in range(1, 98)]

DOWNLOADS = {
    "openalpr-eu": Download(
        licence=f"AGPL-3.0, as published by OpenALPR at https://github.com/{_OPENALPR}",
        url=f"https://raw.githubusercontent.com/{_OPENALPR}/{_OPENALPR_COMMIT}/endtoend/eu",
        files=tuple(f"{stem}.{suffix}" for stem in _OPENALPR_EU for suffix in ("jpg", "txt")),
        sha256="cd164c6cc508e4969bb1c6edc4c5863acaa645a039b4fb7f28459f10d6b4b217",
    ),
}


def find_download(name: str) -> Download:
    if name not in DOWNLOADS:
        raise InputError(f"'{name}' cannot be fetched. {choices_hint(name, DOWNLOADS)}")
    return DOWNLOADS[name]


def is_fetched(download: Download, folder: Path) -> bool:
    names = sorted(download.files)
    if not all((folder / name).is_file() for name in names):
        return False
    listing = "".join(f"{file_sha256(folder / name)}  {name}\n" for name in names)
    return hashlib.sha256(listing.encode()).hexdigest() == download.sha256


def fetch(download: Download, folder: Path, url: str, advance: Callable[[int], None]) -> None:
    """The folder appears only once all of it is there and matches the digest."""
    if not url.startswith(("https://", "http://")):
        raise InputError(f"'{url}' is not an http or https address. Correct --mirror.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} exists and holds something else. Choose another --out.")
    # An existing folder's parent may be read-only.
    base = folder if folder.exists() else folder.parent
    base.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".fetch-", dir=base) as temporary:
        scratch = Path(temporary, "files")
        scratch.mkdir()
        with ThreadPoolExecutor(_CONNECTIONS) as pool:
            contents = pool.map(_get, [f"{url.rstrip('/')}/{name}" for name in download.files])
            for name, content in zip(download.files, contents, strict=True):
                (scratch / name).write_bytes(content)
                advance(1)
        if not is_fetched(download, scratch):
            raise InputError(
                f"The files from {url} do not match the pinned SHA-256, so none was kept. "
                "Try again, or from another --mirror."
            )
        if folder.exists():
            # It may be the working folder, so it stays.
            for name in download.files:
                (scratch / name).rename(folder / name)
        else:
            scratch.rename(folder)


def _get(url: str) -> bytes:
    try:
        with urllib.request.urlopen(url, timeout=_TIMEOUT_S) as response:
            # A larger file is cut here, and then fails the digest.
            return response.read(_MAX_FILE_BYTES)
    except (OSError, ValueError, http.client.HTTPException) as error:
        cause = getattr(error, "reason", error)
        raise InputError(
            f"{url} could not be downloaded ({cause}). Check the network, or name a --mirror."
        ) from None
