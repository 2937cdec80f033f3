"""One log in every format that is read."""

import json
import sqlite3
import zipfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
import rdata
import xlwt

from cuelab.data import InputError, Layout, read_logs, read_trials

KNOWN = Layout(validities=(0.8,), base_rate=0.5, discrimination_rate=0.6)
LOG = pd.DataFrame(
    {
        "participant": ["007", "007", "Müller"],
        "condition": ["calm", "calm", "hurried"],
        "a1": [1, np.nan, -1],
        "b1": [-1.0, 1, 1],
        "choice": ["A", "B", "B"],
        "rt": [1.234, 0.1 + 0.2, 12.0],
    }
)
ROWS = [list(LOG), *LOG.astype(object).fillna("").values.tolist()]
OBJECTS = json.loads(LOG.to_json(orient="records", double_precision=15))
CODED = LOG.assign(condition=[1, 1, 2], choice=[1, 2, 2])
LABELS = {"condition": {1: "calm", 2: "hurried"}, "choice": {1: "A", 2: "B"}}


def xls(path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("log")
    for (i, j), cell in np.ndenumerate(np.array(ROWS, dtype=object)):
        sheet.write(i, j, cell)
    book.save(path)


def ods(path):
    def cell(value):
        kind = f'"float" office:value="{value}"' if isinstance(value, float) else '"string"'
        return f"<table:table-cell office:value-type={kind}><text:p>{value}</text:p></table:table-cell>"

    rows = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in ROWS)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml", f'<office:body><table:table table:name="log">{rows}</table:table></office:body>'
        )


def database(path):
    with closing(sqlite3.connect(path)) as connection:
        LOG.to_sql('my "trials"', connection, index=False)


def text(content):
    return lambda path: path.write_text(content, encoding="utf-8")


WRITERS = {
    "log.xlsx": lambda path: LOG.to_excel(path, index=False),
    "log.xls": xls,
    "log.ods": ods,
    "log.sav": lambda path: pyreadstat.write_sav(
        CODED.fillna(-99), path, variable_value_labels=LABELS, missing_ranges={"a1": [-99]}
    ),
    "log.dta": lambda path: pyreadstat.write_dta(CODED, path, variable_value_labels=LABELS),
    "log.rds": lambda path: rdata.write_rds(
        path, LOG.astype({"participant": object, "condition": object, "choice": object})
    ),
    "log.RData": lambda path: rdata.write_rda(
        path, {"d": LOG.astype(object).astype({"a1": float, "b1": float, "rt": float}), "n": 3}
    ),
    "log.parquet": LOG.to_parquet,
    "log.db": database,
    "log.sqlite": database,
    "rows.json": text(json.dumps(OBJECTS, indent=1)),
    "columns.json": text(json.dumps({name: [row[name] for row in OBJECTS] for name in LOG})),
    "pandas.json": lambda path: LOG.to_json(path, double_precision=15),
    "log.jsonl": text("\r\n".join(map(json.dumps, OBJECTS))),
    "jatos.txt": text(json.dumps(OBJECTS[:2]) + "\n" + json.dumps({"study": "x", "trials": OBJECTS[2:]})),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_trials_of_the_data_frame(tmp_path, name):
    WRITERS[name](tmp_path / name)
    pd.testing.assert_frame_equal(read_trials(tmp_path, KNOWN)[LOG.columns], LOG)


@pytest.mark.parametrize("name", [name for name in WRITERS if name != "log.jsonl"])
def test_a_file_that_is_cut_off_is_named(tmp_path, name):
    WRITERS[name](path := tmp_path / name)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 4])
    with pytest.raises(InputError, match=name):
        read_trials(path, KNOWN)


def test_a_data_frame_comes_back_exactly_and_unchanged():
    frame = LOG.astype({"condition": "category"}).set_index("participant")
    before = frame.copy()
    pd.testing.assert_frame_equal(read_trials(frame, KNOWN)[LOG.columns], LOG, check_exact=True)
    pd.testing.assert_frame_equal(frame, before)


def test_codes_and_labels_both_select_rows(tmp_path):
    WRITERS["log.sav"](path := tmp_path / "log.sav")
    for value in "2", "hurried":
        layout = Layout(validities=(0.8,), where={"condition": value}, choices=("1", "2"))
        assert read_trials(path, layout)[["condition", "choice"]].values.tolist() == [["hurried", "B"]]


def test_what_is_not_read_is_named_for_what_it_is(tmp_path):
    (tmp_path / "subject1.mat").write_bytes(b"MATLAB 5.0 MAT-file\0")
    for path in tmp_path, tmp_path / "subject1.mat":
        with pytest.raises(InputError, match=r"subject1\.mat is a MATLAB file.*writetable"):
            read_logs(path, KNOWN)
    LOG.to_csv(tmp_path / "log.csv", index=False)
    (tmp_path / "Thumbs.db").write_bytes(b"\xd0\xcf\x11\xe0\0\0")
    (tmp_path / "README.txt").write_text("Run in May, by Ann\nRooms 1, 2, 3, and 4\n")
    log = read_logs(tmp_path, KNOWN)
    assert log.quality["action"].tolist() == [
        "passed over: README.txt, Thumbs.db",
        "passed over: subject1.mat",
    ]
    assert len(log.files) == 4


BY_R = Path(__file__).parents[1] / "files" / "written_by_r"


@pytest.mark.parametrize("name", sorted(path.name for path in BY_R.iterdir() if path.suffix != ".R"))
def test_whatever_r_and_haven_wrote_gives_the_log_of_their_script(name):
    expected = pd.DataFrame(
        {
            "participant": ["20240501001"] * 3 + ["20240501002"] * 3,
            "condition": ["calm"] * 3 + ["hurried"] * 3,
            "a1": [1, np.nan, -1] * 2,
            "v1": 0.9,
            "choice": list("ABB") * 2,
            "rt": [1.25, 0.3, 12.1] * 2,
            "confidence": [80, np.nan, 20] * 2,
        }
    )
    trials = read_trials(BY_R / name, Layout(base_rate=0.5, discrimination_rate=0.6))
    pd.testing.assert_frame_equal(trials[expected.columns], expected, check_exact=True)


def test_an_r_column_that_is_no_vector_is_named_once_it_is_used():
    with pytest.raises(InputError, match=r"column both: '\(an R object\)'"):
        read_trials(BY_R / "unused_columns.rds", Layout(columns={"rt": "both"}))


def test_single_precision_breaks_no_tie(tmp_path):
    """As Stata stores .9 by default, and as it then stands in a CSV file or an R file."""
    single = LOG.assign(v1=np.float32(0.9), base_rate=0.5, discrimination_rate=0.6)
    single.astype({"rt": "float32"}).to_stata(tmp_path / "log.dta", version=118)
    assert read_trials(tmp_path / "log.dta")["rt"].tolist() == [1.234, 0.3, 12]
    for log in tmp_path / "log.dta", single.astype({"v1": float}), single.assign(v1=".89999998"):
        assert set(read_trials(log)["v1"]) == {0.9}


def test_an_error_in_a_cell_is_no_missing_value_unless_it_is_named(tmp_path):
    LOG.assign(a1=[1, "#REF!", -1], unused="#DIV/0!").to_excel(path := tmp_path / "log.xlsx", index=False)
    with pytest.raises(InputError, match="row 3, column a1: '#REF!' is not a number"):
        read_trials(path, KNOWN)
    pd.testing.assert_frame_equal(read_trials(path, replace(KNOWN, missing=("#REF!",)))[LOG.columns], LOG)


def test_a_merged_cell_holds_for_all_its_rows(tmp_path):
    book = openpyxl.Workbook()
    for row in [["Study 1"], *ROWS]:
        book.active.append(row)
    for cells in "A1:F1", "A3:A4", "B3:B4":
        book.active.merge_cells(cells)
    book.save(tmp_path / "log.xlsx")
    pd.testing.assert_frame_equal(read_trials(tmp_path, KNOWN)[LOG.columns], LOG)


@pytest.mark.parametrize("below", [LOG[1:].iloc[:, ::-1], LOG[1:].assign(note="x").sort_index(axis=1)])
def test_tables_pasted_below_each_other_are_read_by_their_own_headers(tmp_path, below):
    for parts in (LOG[:1], below), (below, LOG[:1]):
        text("".join(part.to_csv(index=False, lineterminator="\n") for part in parts))(tmp_path / "log.csv")
        log = read_logs(tmp_path, KNOWN)
        pd.testing.assert_frame_equal(
            *(table[LOG.columns].sort_values("rt", ignore_index=True) for table in (log.trials, LOG))
        )
        assert log.rows["count"].tolist() == [3, 1]
