"""Text files, in whatever encoding they were saved."""

import re
from pathlib import Path

import charset_normalizer

from lprbench.errors import InputError

MAX_TEXT_BYTES = 512 << 20

CHINESE_PLATE_PREFIXES = "皖沪津渝冀晋蒙辽吉黑苏浙京闽赣鲁豫鄂湘粤桂琼川贵云藏陕甘青宁新警学"
_KOREAN_PLATE_SYLLABLES = (
    "가나다라마거너더러머버서어저고노도로모보소오조구누두루무부수우주바사아자배허하호"
    "울산대인천광전세종경기강원충북남제"
)
_PLATE_LETTERS = frozenset(CHINESE_PLATE_PREFIXES + _KOREAN_PLATE_SYLLABLES + "ÄÅÖÜÆØŠŽ")
_NOT_A_MISREADING = re.compile("[^\\x00-\\x7f³ԥѧȣõ]")
_OTHER_ENCODINGS = ["utf_16", "utf_32", "gb18030", "cp949", "cp1252"]


class BadFile(InputError):
    """A file that cannot be used. `reason` names no path, so a result may carry it."""

    def __init__(self, path: str | Path, reason: str, fix: str) -> None:
        super().__init__(f"{path} {reason}. {fix}")
        self.reason = reason


def read_text(
    path: str | Path, encoding: str | None = None, max_bytes: int = MAX_TEXT_BYTES
) -> str:
    with open(path, "rb", buffering=0) as file:
        if file.seek(0, 2) > max_bytes:
            raise BadFile(path, f"is over the limit of {max_bytes >> 20} MiB", "Split it.")
        file.seek(0)
        return decode_text(file.readall(), path, encoding)


def decode_text(raw: bytes, path: str | Path, encoding: str | None) -> str:
    try:
        text = raw.decode(encoding or "utf-8")
    except LookupError:
        raise InputError(f"Unknown --encoding '{encoding}'. Try utf-8, gbk or cp949.") from None
    except UnicodeError:
        if encoding:
            raise BadFile(path, f"is not {encoding} text", "Correct --encoding.") from None
        likely = _likely_readings(raw)
    else:
        likely = [text.removeprefix("\ufeff")] if encoding or not may_be_misread(text) else []
    if len(likely) != 1:
        fix = "Name it with --encoding, such as utf-8, gbk, cp949 or cp1252."
        raise BadFile(path, "has a text encoding that cannot be told for sure", fix)
    return likely[0]


def may_be_misread(text: str) -> bool:
    """A few plate letters in GBK or CP949 are also valid UTF-8: `鲁` comes out as `³`."""
    return not text.isascii() and _NOT_A_MISREADING.search(text) is None


def _likely_readings(raw: bytes) -> list[str]:
    readings = charset_normalizer.from_bytes(
        raw, cp_isolation=_OTHER_ENCODINGS, threshold=100, enable_fallback=False
    )
    # GBK and CP949 share their byte values, and labels hold no prose to tell them apart by.
    return [str(r) for r in readings if r.bom or len(readings) == 1 or _reads_as_plates(str(r))]


def _reads_as_plates(text: str) -> bool:
    letters = {character for character in set(text) if not character.isascii()}
    return 2 * len(letters & _PLATE_LETTERS) > len(letters)
