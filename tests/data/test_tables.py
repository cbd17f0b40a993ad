import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lprbench.data.tables import parse_number, read_table
from lprbench.data.text import read_text
from lprbench.errors import InputError

CLEAN = "image_path,plate_text\na.jpg,0012345\nb.jpg,NA\n"


def rows(tmp_path, content):
    path = tmp_path / "table.csv"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    table = read_table(path, ["image_path", "plate_text"])
    return [(row.cells["image_path"], row.cells["plate_text"]) for row in table]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\n,\n"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("image_path,plate_text", '"Image Path","PLATE_TEXT"'),
        "Gate 3, March\n\n" + CLEAN,
        CLEAN.replace("b.jpg", "image_path,plate_text\nb.jpg"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, content):
    assert rows(tmp_path, content) == [("a.jpg", "0012345"), ("b.jpg", "NA")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("file,text\na.jpg,A\n", "no header row with the columns image_path, plate_text"),
        ("", "no header row"),
        ("image_path,plate_text,Plate Text\n", "two columns named 'plate_text'"),
        ("title\n" + CLEAN + "c,d.jpg,A\n", "more cells on line 5"),
        (CLEAN + '"c.jpg,A\nd.jpg,B\n', "not CSV from line 4"),
    ],
)
def test_a_table_in_doubt_is_refused_with_the_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        rows(tmp_path, content)


cell = st.text('aZ0 ,;"#가京', min_size=1, max_size=8).map(str.strip).filter(bool)


@given(st.lists(st.tuples(cell, cell), max_size=5), st.sampled_from(",;\t"))
def test_what_a_csv_writer_wrote_comes_back(tmp_path_factory, written, delimiter):
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter).writerows([("image_path", "plate_text"), *written])
    assert rows(tmp_path_factory.mktemp("table"), file.getvalue()) == written


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("a.jpg,京A12345\n", "gbk"),
        ("a.jpg,皖A12345\nb.jpg,粤B0001港\nc.jpg,苏C77777\n", "gbk"),
        ("a.jpg,12가3456\n", "cp949"),
        ("a.jpg,서울72바6984\nb.jpg,01누2450\n", "cp949"),
        ("a.jpg,TÜAB123\n", "cp1252"),
    ],
)
def test_an_encoding_in_doubt_is_settled_by_the_option(tmp_path, text, encoding):
    path = tmp_path / "a"
    path.write_bytes(text.encode(encoding))
    with pytest.raises(InputError, match="--encoding"):
        read_text(path)
    assert read_text(path, encoding) == read_text(path, f"utf-8,{encoding}") == text
    for wrong in ("utf-8", "korean-ish"):
        with pytest.raises(InputError, match=f"cannot be read as {wrong}"):
            read_text(path, wrong)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@given(st.text("AB12,\n皖京鲁가호Ü", min_size=1))
def test_unicode_needs_no_option(tmp_path_factory, encoding, text):
    path = tmp_path_factory.getbasetemp() / "unicode.txt"
    path.write_bytes(text.encode(encoding))
    assert read_text(path) == text


def test_a_file_past_the_limit_is_refused(tmp_path):
    with (tmp_path / "a").open("wb") as file:
        file.truncate(513 << 20)
    with pytest.raises(InputError, match="limit of 512 MiB"):
        read_text(tmp_path / "a")


def test_numbers():
    assert [parse_number(text) for text in ("1.5", "1,5", "1.75e+002")] == [1.5, 1.5, 175]
    for text in ("", "nan", "inf", "1,234.5"):
        with pytest.raises(ValueError, match="not a number"):
            parse_number(text)
