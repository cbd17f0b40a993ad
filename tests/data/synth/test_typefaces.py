from pathlib import Path
from random import Random

import numpy as np
import pytest
from fontTools.ttLib import TTFont

from lprbench.data.synth import fonts
from lprbench.data.synth.glyphs import LATIN, glyphs_of
from lprbench.data.synth.typefaces import Typefaces
from lprbench.errors import InputError

PLAIN = fonts.matplotlib_font("DejaVuSans")


def remapped(folder, changes):
    """A copy of a font in which characters point to other glyphs, or to none."""
    font = TTFont(PLAIN)
    for table in font["cmap"].tables:
        for character, glyph in changes.items():
            table.cmap.pop(ord(character), None)
            if glyph and table.isUnicode():
                table.cmap[ord(character)] = glyph
    font["cmap"].tables = [table for table in font["cmap"].tables if table.isUnicode()]
    font.save(folder / "Face.TTF")
    return folder / "Face.TTF"


@pytest.mark.parametrize("path", [*fonts.latin_fonts(), PLAIN], ids=lambda path: path.stem)
def test_ordinary_typefaces_keep_every_character(path):
    assert set(glyphs_of(path, LATIN)) == set(LATIN)


def test_missing_blank_and_symbol_glyphs_are_left_out(tmp_path):
    changes = {"Q": None, "W": "space", "F": "Phi", "7": "heart", "K": ".notdef"}
    assert set(LATIN) - set(glyphs_of(remapped(tmp_path, changes), LATIN)) == set(changes)


@pytest.mark.parametrize("name", ["cmex10", "cmsy10", "STIXSizOneSymReg"])
def test_symbol_fonts_draw_nothing(name):
    assert glyphs_of(fonts.matplotlib_font(name), LATIN + "가나京") == {}


def test_a_placeholder_is_no_glyph(tmp_path):
    assert glyphs_of(remapped(tmp_path, {"가": "heart", "나": "heart"}), "가나") == {}


def test_a_users_typeface_sets_half_of_the_plates_that_it_can(tmp_path):
    own = glyphs_of(remapped(tmp_path, {"Q": None}), LATIN)["A"]
    (tmp_path / "._Face.TTF").write_bytes(b"macOS metadata")
    typefaces = Typefaces(LATIN, (tmp_path,))

    def uses(text):
        return sum(np.array_equal(typefaces.pick(Random(s), text)["A"], own) for s in range(200))

    assert 80 < uses("AB12") < 120
    assert uses("AQ12") == 0


def test_a_missing_script_names_the_package(monkeypatch):
    monkeypatch.setattr(fonts, "cjk_fonts", tuple)
    with pytest.raises(InputError, match=r"'가'.*fonts-noto-cjk"):
        Typefaces("01가", ())
    assert fonts.font_for("12가") is None


def test_latin_plates_use_no_system_font(monkeypatch):
    monkeypatch.delattr(fonts, "cjk_fonts")
    assert set(Typefaces(LATIN, ()).pick(Random(0), "AB1")) == set("AB1")
    assert fonts.font_for("WÜ12") == PLAIN


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "holds no .ttf"),
        (b"not a font", "cannot be read as a font"),
        (PLAIN.read_bytes()[:60_000], "cannot be read as a font"),
        (fonts.matplotlib_font("cmex10").read_bytes(), "No font in"),
    ],
    ids=["empty", "text", "truncated", "symbols"],
)
def test_an_unusable_folder_is_refused(tmp_path, content, cause):
    if content:
        (tmp_path / "face.ttf").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        Typefaces(LATIN, (tmp_path,))


def test_a_missing_folder_is_refused():
    with pytest.raises(InputError, match="is not a folder"):
        Typefaces(LATIN, (Path("nowhere"),))


def test_a_real_plate_typeface_keeps_every_character(real_data):
    for path in fonts.fonts_in(real_data / "fonts"):
        assert set(glyphs_of(path, LATIN)) == set(LATIN)
