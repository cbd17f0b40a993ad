"""Every system file is read here. One that is missing, forbidden or junk reads as None."""

import glob
import os
import re
from typing import List, Optional

ROOT = "/"


def find(pattern: str) -> List[str]:
    """The paths that match, spelt from `ROOT` as the other functions take them."""
    found = glob.glob(os.path.join(glob.escape(ROOT), pattern.lstrip("/")))
    return sorted("/" + os.path.relpath(path, ROOT) for path in found)


def find_named(folders: str, name_file: str, name: str) -> List[str]:
    """The folders whose `name_file` holds a match for the regular expression `name`."""
    return [
        folder
        for folder in find(folders)
        if re.search(name, read_text(folder + "/" + name_file) or "", re.IGNORECASE)
    ]


def read_text(path: str) -> Optional[str]:
    try:
        return _read(path).decode(errors="replace").strip("\0 \t\n") or None
    except OSError:
        return None


def read_match(path: str, pattern: str) -> Optional[str]:
    """The pattern's first group."""
    match = re.search(pattern, read_text(path) or "", re.MULTILINE)
    return match.group(1) if match else None


def read_number(path: str, pattern: str = r"\A([0-9]{1,20})\Z") -> Optional[int]:
    digits = read_match(path, pattern)
    return int(digits) if digits else None


def read_size(path: str, name: str) -> Optional[int]:
    """In bytes, from a line such as `MemTotal:  4059240 kB`."""
    kibibytes = read_number(path, r"^{}:\s*([0-9]{{1,20}}) kB".format(name))
    return kibibytes * 1024 if kibibytes else None


def is_forbidden(path: str) -> bool:
    try:
        _read(path)
    except OSError as error:
        return isinstance(error, PermissionError)
    return False


def _read(path: str) -> bytes:
    # Through a buffer, a sleeping sensor's EAGAIN would come back as None, not as an error.
    descriptor = os.open(os.path.join(ROOT, path.lstrip("/")), os.O_RDONLY)
    try:
        return b"".join(iter(lambda: os.read(descriptor, 1 << 16), b""))
    finally:
        os.close(descriptor)
