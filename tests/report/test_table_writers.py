import csv
import io
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from rich.cells import cell_len

from lprbench.report.table import Table, number
from lprbench.report.table_writers import to_csv, to_latex, to_markdown, to_terminal

awkward = st.text("ab1가 \\`*_[]()<>|$&~#!=+-.@%{}^\"',;:", min_size=1, max_size=12)


def table_of(text):
    return Table(text, [text, "n"], [[text, number(-1.5)], ["x", number(None)]], [text])


def test_terminal_columns_line_up_with_hangul_and_drop_control_characters():
    rows = [
        ["a", "12가3456", number(1)],
        ["a", "[red]\x1b[2J\n", number(100)],
        ["b", "<b>", number(2)],
    ]
    lines = to_terminal(Table("T", ["Model", "Plate", "n"], rows, grouped_by=1)).splitlines()
    assert [line.split()[0] for line in lines[3:]] == ["a", "12가3456", "[red]", "b", "<b>"]
    assert len({cell_len(line) for line in lines if line.startswith("  ")}) == 1
    assert "\x1b" not in "".join(lines)


@pytest.mark.parametrize(
    "formula", ["=1+1", "+1", "-1+1", "@SUM(A1)", "\t=1", "\r=1", " =1", "＝1"]
)
def test_csv_makes_a_formula_text_and_leaves_a_negative_number_a_number(formula):
    written = io.StringIO(to_csv(table_of(formula)))
    header, row, empty = csv.reader(written, quoting=csv.QUOTE_NONNUMERIC)
    assert header[0][0] == row[0][0] == "'"
    assert (row[1], empty[1]) == (-1.5, "")


@given(awkward)
def test_csv_gives_back_the_text(text):
    _, row, _ = csv.reader(io.StringIO(to_csv(table_of(text))))
    assert row[0] == (f"'{text}" if text.lstrip().startswith(tuple("=+-@")) else text)


@given(awkward.map(str.strip).filter(bool))
def test_markdown_renders_the_text_itself(text):
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(to_markdown(table_of(text)))
    inlines = [token.children for token in tokens if token.type == "inline"]
    assert {child.type for children in inlines for child in children} == {"text"}
    shown = ["".join(child.content for child in children) for children in inlines]
    assert shown == [text, text, "n", text, "-1.5", "x", "-", text]


@given(awkward)
def test_latex_holds_no_special_character_of_the_text(text):
    row = to_latex(table_of(text)).splitlines()[6].removesuffix(r" & -1.5 \\")
    bare = re.sub(r"\\text[a-z]+\{\}|\\[&%$#_{}]|\{[\[\]*]?\}", "x", row)
    assert not set(bare) & set("\\&%$#_{}~^<>|[]*`") and "--" not in bare


def test_latex_is_a_long_table_with_figures_to_the_right():
    assert to_latex(Table("5% of $x$", ["a_b", "n"], [["[red]", number(2, "{}×".format)]])) == (
        "\\begin{longtable}{lr}\n\\caption{5\\% of \\$x\\$} \\\\\n\\toprule\na\\_b & n \\\\\n"
        "\\midrule\n\\endhead\n{[}red{]} & 2$\\times$ \\\\\n\\bottomrule\n\\end{longtable}\n"
    )


def test_columns_without_a_figure_can_be_dropped():
    table = Table("T", ["a", "b", "c"], [["", number(None), number(0)]])
    assert table.without_empty_columns().columns == ["c"]
