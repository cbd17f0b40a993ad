"""Users' text in charts and pictures, in a typeface that has its characters."""

from functools import lru_cache
from pathlib import Path

from PIL import ImageFont

from lprbench.data.synth.fonts import font_for, matplotlib_font
from lprbench.report.cells import printable


def drawable(text: str) -> str:
    """Where no installed typeface has all of it, code points stand in for empty boxes."""
    text = printable(text)
    if font_for(text):
        return text
    return "".join(each if each.isascii() else f"<U+{ord(each):04X}>" for each in text)


def typeface(text: str) -> Path:
    """Of a text that is `drawable`."""
    return font_for(text.replace("\n", "")) or matplotlib_font("DejaVuSans")


def picture_font(text: str, size: int) -> ImageFont.FreeTypeFont:
    """For Pillow to draw a text that is `drawable`."""
    return _opened(typeface(text), size)


@lru_cache(maxsize=32)
def _opened(file: Path, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(file, size)
