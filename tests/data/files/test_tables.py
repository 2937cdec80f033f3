import random
import unicodedata
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cuelab.data import InputError, as_text, read_table, read_text, read_toml, to_numbers, write_table
from cuelab.data.files import formats

CLEAN = "name,time,cue\nMüller,1.5,+\n007,2.25,-\nNA,30,?\n"
GERMAN = "name;time;cue\nMüller;1,5;+\n007;2,25;-\nNA;30;?\n"
SAVED = {
    "clean": CLEAN.encode(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "Unicode text": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "old Mac lines": CLEAN.replace("\n", "\r").encode(),
    "decomposed umlaut": unicodedata.normalize("NFD", CLEAN).encode(),
    "German Excel": GERMAN.encode("cp1252"),
    "titles with commas": ("Studie 1, Mai;;\nLabor 2, Köln;;\nDatum:;1.5.2026;\n;;\n" + GERMAN).encode(
        "cp1252"
    ),
    "separator line": ("sep=;\n" + GERMAN).encode(),
    "empty rows and a note": (CLEAN.replace("\n", "\n,,\n\n") + "Checked on Monday\n").encode(),
    "trailing commas": CLEAN.replace("\n", ",\n").encode(),
    "spaces": CLEAN.replace(",", " , ").encode(),
    "header again": CLEAN.replace("007", "name,time,cue\n007").encode(),
    "no last newline": CLEAN.strip().encode(),
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "table.csv"


def holds_the_clean_table(path):
    table = read_table(path)
    assert table.drop(columns="time").to_dict("list") == {"name": ["Müller", "007", "NA"], "cue": list("+-?")}
    assert to_numbers(table["time"], path).tolist() == [1.5, 2.25, 30]


@pytest.mark.parametrize("form", SAVED)
def test_every_ordinary_way_of_saving_gives_the_same_table(path, form):
    path.write_bytes(SAVED[form])
    holds_the_clean_table(path)


def test_an_excel_file_with_a_title_and_a_sheet_of_notes(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes on the study"])
    sheet = book.create_sheet("data")
    for row in (
        ["Title"],
        [],
        ["name", "time", "cue"],
        ["Müller", 1.5, "+"],
        ["007", 2.25, "-"],
        ["NA", 30, "?"],
    ):
        sheet.append(row)
    book.save(path := tmp_path / "table.xlsx")
    holds_the_clean_table(path)
    assert read_table(path).index.tolist() == [4, 5, 6]

    book.copy_worksheet(sheet).title = "more"
    book.save(path)
    with pytest.raises(InputError, match=r"several sheets \(data, more\)"):
        read_table(path)
    assert len(read_table(path, sheet="more")) == 3


@given(
    name=st.text("abcMZäöüÄÖÜßéèçñå€„“–µ° ", min_size=1, max_size=12),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    rows=st.sampled_from([0, 3, 5000]),
)
def test_unicode_is_never_taken_for_another_encoding(tmp_path_factory, name, encoding, rows):
    text = f"{name},x\n" + "p1,-1\n" * rows + f"{name},1\n"
    (path := tmp_path_factory.mktemp("text") / "a.csv").write_bytes(text.encode(encoding))
    assert read_text(path) == text


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", b"", "is empty"),
        ("a.csv", random.Random(1).randbytes(5000), "not a text file"),
        ("a.csv", b"a,b,c\n1,2,3\n4,5", "cut off in row 3"),
        ("a.csv", b'a,b\n1,"unclosed\n2,b\n3,c\n', "stray quotation mark, which hides 2"),
        ("a.csv", b"a,b,c,d\n1,2,3,4\n1,2,3,4,5\n", "row 3: 5 cells under 4"),
        ("a.csv", b"a,b,a\n1,2,3\n", "two columns named 'a'"),
        ("a.csv", b"Just a sentence.\n", "holds no table"),
        ("a.csv", b"a," * 6000 + b"\n", "5,000 columns"),
        ("a.csv", b"a,b\n1," + b"a" * 9_000_000, "characters a line"),
        ("a.csv", b"a,b" + b"\n" * 6_000_000, "5,000,000 rows"),
        ("a.csv", b"a," * 4000 + b"\n" + b",\n" * 30_000, "100,000,000 cells"),
        ("a.xlsx", b"PK\x03\x04 cut off", "not a spreadsheet"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_gets_its_name_and_the_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read_table(tmp_path / name)


def test_oversized_files_are_refused_unread(path, monkeypatch):
    with path.open("wb") as file:
        file.truncate(500_000_000)
    with pytest.raises(InputError, match="500 MB, and the limit is 400 MB"):
        read_table(path)
    monkeypatch.setattr(formats, "MAX_UNPACKED_BYTES", 1_000_000)
    with zipfile.ZipFile(packed := path.with_suffix(".xlsx"), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", " " * 2_000_000)
    with pytest.raises(InputError, match="1 MB unpacked"):
        read_table(packed)


def test_broken_toml_names_its_line(path):
    path.write_text("a = 1\nb = „x“\n", encoding="utf-8")
    with pytest.raises(InputError, match="line 2"):
        read_toml(path)


def numbers(path, separator, *cells):
    path.write_text(
        f"id{separator}x\n" + "".join(f'p{separator}"{cell}"\n' for cell in cells), encoding="utf-8"
    )
    return to_numbers(read_table(path)["x"], path, separator).tolist()


@pytest.mark.parametrize(
    ("separator", "cells", "values"),
    [
        (",", ["−1", "+2", "1e-3", "80%", "NA", "null", ""], [-1, 2, 0.001, 0.8, np.nan, np.nan, np.nan]),
        (",", ["1,234.5", "1,234"], [1234.5, 1234]),
        (",", ["１．５", "2"], [1.5, 2]),
        (",", ["8.381", "950"], [8.381, 950]),
        (";", ["8,381", "7,204"], [8.381, 7.204]),
        (";", ["1.234,5", "1.234"], [1234.5, 1234]),
        (";", ["7.4", "1.234"], [7.4, 1.234]),
        ("\t", ["0,5", "1,234"], [0.5, 1.234]),
    ],
)
def test_numbers_as_they_are_spelled(path, separator, cells, values):
    np.testing.assert_array_equal(numbers(path, separator, *cells), values)


@pytest.mark.parametrize(
    ("separator", "cells", "message"),
    [
        (",", ["950", "1,234"], "row 3, column x: is '1,234' 1234 or 1.2340"),
        (";", ["950", "1.234"], "row 3, column x: is '1.234' 1234 or 1.2340"),
        (";", ["1,5", "2,5", "3.5"], "row 4, column x: '3.5' has another decimal sign"),
        (";", ["1,5", "02. Mai"], "row 3, column x: '02. Mai' is not a number"),
        (",", ["1", "inf"], "row 3"),
        (",", ["1", "1_000"], "row 3"),
    ],
)
def test_a_doubtful_number_is_not_guessed(path, separator, cells, message):
    with pytest.raises(InputError, match=message):
        numbers(path, separator, *cells)


@given(st.lists(st.text("=+-@'\",;\n1aü", min_size=1).map(str.strip), min_size=1, max_size=5))
def test_text_comes_back_as_it_was_written(tmp_path_factory, cells):
    path = tmp_path_factory.mktemp("written") / "a.csv"
    write_table(pd.DataFrame({"text": cells, "row": range(len(cells)), "more": 0.5}), path)
    assert read_table(path)["text"].tolist() == cells


def test_formulas_are_guarded_and_numbers_are_not(path):
    write_table(
        pd.DataFrame({"=name": ["=1+1", "@x", "-1", None], "n": [-1.5, 2, 3, None]}), path, missing="NA"
    )
    assert path.read_bytes() == b"\xef\xbb\xbf'=name,n\r\n'=1+1,-1.5\r\n'@x,2\r\n-1,3\r\nNA,NA\r\n"
    assert as_text("-1+1") == "'-1+1"
