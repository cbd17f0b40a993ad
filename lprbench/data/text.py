"""Text files, in whatever encoding they were saved."""

from pathlib import Path

import charset_normalizer

from lprbench.errors import InputError

MAX_TEXT_BYTES = 512 << 20

_ENCODINGS = "utf-8,utf-16,utf-32,gb18030,cp949,cp1252"


class BadFile(InputError):
    """A file that cannot be used. `reason` is a whole phrase that names no path, for results."""

    subject = "the label file"

    def __init__(self, path: str | Path, fault: str, fix: str) -> None:
        super().__init__(f"{path} {fault}. {fix}")
        self.reason = f"{self.subject} {fault}"


def read_text(
    path: str | Path, encoding: str | None = None, max_bytes: int = MAX_TEXT_BYTES
) -> str:
    with open(path, "rb", buffering=0) as file:
        if file.seek(0, 2) > max_bytes:
            raise BadFile(path, f"is over the limit of {max_bytes >> 20} MiB", "Split it.")
        file.seek(0)
        return decode_text(file.readall(), path, encoding)


def decode_text(raw: bytes, path: str | Path, encoding: str | None) -> str:
    """`encoding` is one name, or the several that a layout allows, with commas between."""
    if raw.isascii() and not encoding:
        # The same text as below, in half the time for a dataset with a label file an image.
        return raw.decode()
    # The library ranks readings as prose, and so takes GBK plates for CP949: none is ruled out.
    readings = charset_normalizer.from_bytes(
        raw, cp_isolation=(encoding or _ENCODINGS).split(","), threshold=100, enable_fallback=False
    )
    for reading in readings:
        if len(readings) == 1 or reading.encoding.startswith("utf"):
            return str(reading)
    fault = f"cannot be read as {encoding}" if encoding else "needs its encoding named"
    raise BadFile(path, f"{fault} (--encoding)", "Try gbk, cp949, cp1252 or utf-8.")
