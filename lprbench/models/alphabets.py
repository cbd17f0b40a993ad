"""Alphabets and class names that users keep in text files."""

import re
import unicodedata
from pathlib import Path

from lprbench.data.text import read_text
from lprbench.errors import InputError

_MAX_BYTES = 4 << 20


def read_alphabet(path: Path, encoding: str | None = None) -> tuple[str, ...]:
    if not path.is_file():
        raise InputError(f"{path} is not a file. Check the path of the alphabet.")
    return split_alphabet(read_text(path, encoding, _MAX_BYTES))


def split_alphabet(lines: str) -> tuple[str, ...]:
    """One class a line. A line with a single space is the space; other blank lines are none."""
    # str.splitlines would also cut at characters that a large alphabet holds, such as U+2028.
    names = (line.strip() if len(line) > 1 else line for line in re.split("[\r\n]", lines))
    return tuple(unicodedata.normalize("NFC", name) for name in names if name)
