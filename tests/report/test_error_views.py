import io
from functools import partial

import numpy as np
import pytest
from PIL import Image

from lprbench.analysis.error_analysis import analyse_errors
from lprbench.analysis.error_scope import Scope
from lprbench.data.records import Dataset, Plate, Sample
from lprbench.data.synth import fonts
from lprbench.report.confusion_chart import draw_confusions
from lprbench.report.error_tables import marked
from lprbench.report.fusion_chart import render_figure
from lprbench.report.gallery import gallery_png
from lprbench.report.lettering import drawable
from lprbench.report.plate_pictures import plate_pictures, plates_not_in
from lprbench.report.sweep_chart import draw_sweep
from tests.analysis.misreadings import errors_of, model, read_by, sweep

# matplotlib only warns of a character that it draws as an empty box.
pytestmark = pytest.mark.filterwarnings("error:Glyph")


def confusion_figure(truths, texts):
    analysis = analyse_errors(read_by(truths, model("a", texts)), Scope())
    return draw_confusions(analysis, analysis.datasets[0])


def test_the_matrix_has_labels_in_rows_and_readings_in_columns():
    [axes] = confusion_figure(["AB1234"] * 3, ["A81234", "A81234", "AB123"]).axes
    rows, columns = ([t.get_text() for t in a.get_ticklabels()] for a in (axes.yaxis, axes.xaxis))
    cells = [(*text.get_position(), text.get_text()) for text in axes.texts[:-1]]
    assert {(rows[y], columns[x], n) for x, y, n in cells} == {("B", "8", "2"), ("4", "_", "1")}


def test_a_large_alphabet_is_cut_and_the_chart_says_so():
    truths = [f"1234{chr(0x100 + at)}" for at in range(50)]
    [axes] = confusion_figure(truths, ["12345"] * 50).axes
    assert len(axes.get_yticks()) == 40 and "40 of 50" in axes.texts[-1].get_text()


def test_hangul_is_drawn_in_a_typeface_that_has_it():
    if not fonts.font_for("더"):
        pytest.skip("no Korean typeface is installed")
    drawn = render_figure(partial(confusion_figure, ["37더5016"], ["37머5016"]), ["png", "svg"])
    assert ">더<" in drawn["svg"].decode()


def test_without_a_typeface_code_points_stand_in(monkeypatch):
    monkeypatch.setattr(fonts, "cjk_fonts", tuple)
    assert drawable("37더\x1b") == "37<U+B354> "
    drawn = render_figure(partial(confusion_figure, ["37더5016"], ["37머5016"]), ["svg"])
    assert "U+B354" in drawn["svg"].decode()


def test_each_curve_of_the_sweep_stands_beside_its_own_name():
    names = {"$x$": (0.1, 0.2), "_b": (0.3, 0.6)}
    models = [model(name, ["AB12"], sweep=sweep(*cers)) for name, cers in names.items()]
    found = errors_of(read_by(["AB12"], *models))
    jitter, drift = draw_sweep(found).axes
    key = [text.get_text() for text in drift.get_legend().texts]
    for name, left, right in zip(key, jitter.lines, drift.lines, strict=True):
        assert left.get_xydata().tolist() == [[0, 0], [2, names[name][0]]]
        assert right.get_xydata().tolist() == [[0, 0], [5, names[name][1]]]
    assert b">$x$<" in render_figure(partial(draw_sweep, found), ["svg"])["svg"]


def test_wrong_added_and_dropped_characters_are_marked():
    found = errors_of(read_by(["ABC123"] * 3, model("a", ["A8C123", "ABC1234", "AC123"])))
    assert [marked(p.readings[0]) for p in found.worst] == ["A[8]C123", "ABC123[4]", "A[_]C123"]


def test_the_gallery_paints_one_mark_for_each_wrong_character():
    def marked_area(text, picture):
        plates = errors_of(read_by(["ABC123"], model("a", [text]))).worst
        page = np.array(Image.open(io.BytesIO(gallery_png("Worst", plates, [picture]))))
        return (page == (0xB3, 0x26, 0x1E)).all(axis=2).sum()

    plate, sliver = np.zeros((20, 80, 3), np.uint8), np.zeros((1, 2000, 3), np.uint8)
    assert marked_area("XBCX23", sliver) == pytest.approx(2 * marked_area("XBC123", plate), 0.02)
    assert marked_area("XBC123", plate) > 100


def test_each_of_an_images_plates_gets_its_own_picture():
    pixels = np.arange(4, dtype=np.uint8).repeat(10)[None, :, None].repeat(5, 0).repeat(3, 2)
    texts = ["AA11", None, "BB22", "AA11"]
    plates = tuple(Plate(text, (10 * at, 0, 10 * at + 10, 5)) for at, text in enumerate(texts))
    lost = Sample("lost.png", "/nowhere/lost.png", (Plate("CC33"),))
    dataset = Dataset("other name", "csv", [Sample("road.png", lambda: pixels, plates), lost])
    images = ["road.png"] * 3 + ["lost.png"]
    result = read_by(["AA11", "BB22", "AA11", "CC33"], model("a", ["ZZZZ"] * 4), images=images)
    columns = result.datasets[0].plates["test"]
    assert not plates_not_in(dataset, columns)
    *pictures, reason = plate_pictures(dataset, columns, errors_of(result).worst)
    assert [picture.mean() for picture in pictures] == [0, 2, 3]
    assert "cannot be read" in reason
    columns.truths[1] = "AA11"
    assert plates_not_in(dataset, columns) == [("road.png", "AA11")]
