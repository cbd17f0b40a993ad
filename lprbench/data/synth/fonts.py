"""Finding font files, and the characters that each one claims to have."""

from functools import cache
from importlib.resources import files
from pathlib import Path

import matplotlib
from fontTools.ttLib import TTFont

from lprbench.errors import InputError

MAX_FONTS_IN_FOLDER = 500
CJK_HINT = "Install Noto Sans CJK (on Debian and Ubuntu: apt install fonts-noto-cjk)"

_SUFFIXES = (".ttf", ".otf", ".ttc")
# Only pinned pip packages, so that Latin plates are the same on every machine.
_PACKAGED = {
    "barlow_condensed": [f"BarlowCondensed-{w}.ttf" for w in ("Regular", "Medium", "SemiBold")],
    "bebas_neue": ["BebasNeue-Regular.ttf"],
    "dm_mono": ["DMMono-Medium.ttf"],
    "overpass": ["Overpass[wght].ttf"],
    "roboto_condensed": ["RobotoCondensed[wght].ttf"],
    "saira_condensed": ["SairaCondensed-Medium.ttf"],
    "share_tech": ["ShareTech-Regular.ttf"],
}
_SYSTEM_CJK = (
    "NotoSansCJK*-Bold.*",
    "NotoSansCJK*-Regular.*",
    "NanumGothicBold.ttf",
    "NanumBarunGothicBold.ttf",
    "NanumSquareB.ttf",
)


def matplotlib_font(name: str) -> Path:
    return Path(matplotlib.get_data_path(), "fonts", "ttf", f"{name}.ttf")


@cache
def latin_fonts() -> tuple[Path, ...]:
    packaged = [
        Path(str(files(f"fontpkg_{package}")), "files", name)
        for package, names in _PACKAGED.items()
        for name in names
    ]
    return (*packaged, matplotlib_font("DejaVuSansMono-Bold"))


@cache
def cjk_fonts() -> tuple[Path, ...]:
    # The first import of font_manager indexes every system font, which Latin plates never need.
    from matplotlib.font_manager import findSystemFonts

    installed = {path.name: path for path in map(Path, sorted(findSystemFonts()))}
    return tuple(path for _, path in sorted(installed.items()) if any(map(path.match, _SYSTEM_CJK)))


def fonts_in(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Name a folder of .ttf or .otf files.")
    found = sorted(
        path
        for path in folder.rglob("[!.]*")
        if path.suffix.lower() in _SUFFIXES and path.is_file()
    )
    if not found:
        raise InputError(f"{folder} holds no .ttf, .otf or .ttc file. Name a folder of fonts.")
    if len(found) > MAX_FONTS_IN_FOLDER:
        raise InputError(
            f"{folder} holds {len(found)} fonts, over the limit of {MAX_FONTS_IN_FOLDER}. "
            "Name a folder with only those that look like plates."
        )
    return found


@cache
def mapped_characters(path: Path) -> frozenset[str]:
    try:
        with path.open("rb") as file:
            return frozenset(map(chr, TTFont(file, fontNumber=0, lazy=True).getBestCmap() or ()))
    except Exception as error:  # A damaged table can make fontTools raise any type.
        raise damaged_font(path, error) from None


def damaged_font(path: Path, error: Exception) -> InputError:
    return InputError(f"{path} cannot be read as a font ({error}). Remove or replace it.")


def font_for(text: str) -> Path | None:
    """A font with every character of `text`, for captions; None if the machine has none."""
    plain = matplotlib_font("DejaVuSans")
    if set(text) <= mapped_characters(plain):
        return plain
    return next((path for path in cjk_fonts() if set(text) <= mapped_characters(path)), None)
