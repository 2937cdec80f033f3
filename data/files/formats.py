"""Tables in other formats than CSV, each read by its library."""

import json
import zipfile
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError, NoTable
from .grid import (
    HEAD,
    MAX_CELLS,
    MAX_ROWS,
    Table,
    as_cells,
    check_size,
    from_frame,
    header_position,
    one_of,
    spelt,
)
from .text import existing_file

MAX_UNPACKED_BYTES = 200_000_000
JSON = (".json", ".jsonl", ".ndjson")
DATABASES = (".db", ".sqlite", ".sqlite3", ".db3")


def parse_json(path: Path, text: bytes, wanted: str | None) -> Table:
    """A list of rows, one row a line, a list for each column, or a list of rows beside values that they share."""
    rows: list[dict[str, object]] = []
    for value in _json_values(path, text.decode("utf-8-sig")):
        if isinstance(value, dict) and (lists := [key for key, inner in value.items() if _are_rows(inner)]):
            shared = {key: inner for key, inner in value.items() if not isinstance(inner, list | dict)}
            rows += [shared | row for row in value[one_of(path, "list", lists, wanted)]]
        elif isinstance(value, dict) and all(isinstance(inner, list) for inner in value.values()):
            rows += [dict(zip(value, cells, strict=True)) for cells in zip_longest(*value.values())]
        elif isinstance(value, dict) and all(isinstance(inner, dict) for inner in value.values()):
            keys = dict.fromkeys(key for column in value.values() for key in column)  # As pandas writes it.
            rows += [{name: column.get(key) for name, column in value.items()} for key in keys]
        elif isinstance(value, dict) or _are_rows(value):
            rows += [value] if isinstance(value, dict) else value
        else:
            raise NoTable(f"{path} holds no table: JSON needs one object a row.")
    check_size(path, len(rows), len({key for row in rows for key in row}))
    return from_frame(path, pd.DataFrame(rows, dtype=object))


def _are_rows(value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(row, dict) for row in value)


def _json_values(path: Path, text: str) -> Iterator[Any]:
    decoder, position, text = json.JSONDecoder(), 0, text.rstrip()
    while position < len(text):
        if text[position].isspace():
            position += 1
            continue
        try:
            value, position = decoder.raw_decode(text, position)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path} is not valid JSON, or is cut off ({error}).") from None
        yield value


def _spreadsheet(path: Path, wanted: str | None) -> Table:
    from python_calamine import CalamineWorkbook, MergedCellsNotSupported

    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
                limit = f"{MAX_UNPACKED_BYTES / 1e6:.0f} MB unpacked"
                raise InputError(f"{path} is too large: the limit is {limit}. Save it as CSV.")
    tables = {}
    with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
        for name in [one_of(path, "sheet", book.sheet_names, wanted)] if wanted else book.sheet_names:
            try:
                sheet = book.get_sheet_by_name(name, load_merged_cells=True)
                merged = sheet.merged_cell_ranges
            except MergedCellsNotSupported:  # The empty cells of OpenDocument's are then asked about.
                sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), []
            check_size(path, sheet.total_height, sheet.total_width)
            rows = [
                list(map(spelt, row)) for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)
            ]
            if (position := header_position(rows[:HEAD])) is not None:
                for (top, left), (bottom, _) in merged:  # A merged cell holds for all its rows.
                    for row in rows[top + 1 : bottom + 1] if top > position and left < len(rows[0]) else ():
                        row[left] = rows[top][left]
                below = as_cells(rows[position + 1 :], len(rows[0]))
                tables[name] = Table(path, rows[position], below, np.arange(position + 1, len(rows)) + 1)
    return tables[one_of(path, "sheet", list(tables), wanted)]


def _labelled(path: Path, _: str | None) -> Table:
    """SPSS and Stata. Values that the file declares as missing are empty."""
    import pyreadstat

    read = pyreadstat.read_dta if path.suffix.lower() == ".dta" else pyreadstat.read_sav
    with path.open("rb") as file:
        frame, about = read(file)
    # Stata's default type has single precision, in which .9 is .89999998 as a double.
    frame = frame.astype(
        {name: "float32" for name, kind in about.readstat_variable_types.items() if kind == "float"}
    )
    labels = {
        column: {spelt(value): label for value, label in meanings.items()}
        for column, meanings in about.variable_value_labels.items()
    }
    return replace(from_frame(path, frame), labels=labels)


def _r_data(path: Path, wanted: str | None) -> Table:
    from .r_data import read_r

    return read_r(path, wanted)


def _database(path: Path, wanted: str | None) -> Table:
    import sqlite3

    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
        listing = (
            "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'"
        )
        name = one_of(path, "table", [name for (name,) in database.execute(listing)], wanted)
        found = database.execute('SELECT * FROM "{}"'.format(name.replace('"', '""')))
        names = [column[0] for column in found.description]
        rows = found.fetchmany(min(MAX_ROWS, MAX_CELLS // len(names)) + 1)
    return from_frame(path, pd.DataFrame(rows, columns=names, dtype=object))


def _parquet(path: Path, _: str | None) -> Table:
    return from_frame(path, pd.read_parquet(path))


READERS: dict[str, tuple[str, Callable[[Path, str | None], Table]]] = {
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], ("a spreadsheet", _spreadsheet)),
    **dict.fromkeys([".sav", ".zsav"], ("an SPSS file", _labelled)),
    ".dta": ("a Stata file", _labelled),
    **dict.fromkeys([".rds", ".rda", ".rdata"], ("an R data file", _r_data)),
    ".parquet": ("a Parquet file", _parquet),
    **dict.fromkeys(DATABASES, ("an SQLite database", _database)),
}
UNREAD = {
    ".mat": ("a MATLAB file", "In MATLAB, save the trials with writetable(trials, 'trials.csv')."),
    ".psydat": ("PsychoPy's own backup", "Give the CSV file of the same name."),
    **dict.fromkeys(
        [".edat", ".edat2", ".edat3", ".emrg2", ".emrg3"],
        ("an E-Prime file", "Export it from E-DataAid as text."),
    ),
    ".numbers": ("a Numbers file", "Export it from Numbers as CSV or Excel."),
    **dict.fromkeys([".jasp", ".omv"], ("a JASP or jamovi file", "Export its data there as CSV.")),
    **dict.fromkeys([".sas7bdat", ".xpt", ".por"], ("a SAS or portable file", "Export it as CSV.")),
    **dict.fromkeys(
        [".pkl", ".pickle", ".npy", ".npz", ".h5", ".hdf5", ".feather"],
        ("a file for Python", "Load it there, and give cuelab the DataFrame."),
    ),
    **dict.fromkeys([".mdb", ".accdb"], ("an Access database", "Export its table as CSV.")),
    **dict.fromkeys([".zip", ".gz", ".7z", ".rar", ".tar"], ("an archive", "Unpack it first.")),
    **dict.fromkeys([".doc", ".docx", ".odt", ".pdf"], ("a document", "Copy its table into a spreadsheet.")),
}
"""What else people have, and the way on."""


def is_database(path: Path) -> bool:
    """SQLite files have all sorts of endings, and Windows' Thumbs.db is none."""
    with existing_file(path).open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"


def unread(path: Path) -> InputError:
    kind, way_on = UNREAD[path.suffix.lower()]
    return InputError(f"{path} is {kind}, which cuelab does not read. {way_on}")


def read_binary(path: Path, wanted: str | None) -> Table | None:
    """None for a file that may be text."""
    suffix = ".sqlite" if is_database(path) else path.suffix.lower()
    if suffix in UNREAD:
        raise unread(path)
    if suffix not in READERS or suffix == ".db":
        return None
    kind, read = READERS[suffix]
    try:
        return read(path, wanted)
    except (InputError, PermissionError, ImportError):
        raise
    except Exception as error:  # Each library has its own errors, and passes on those of zip and XML readers.
        raise InputError(f"{path} is not {kind}, or is damaged or encrypted ({error}).") from None
