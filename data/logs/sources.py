"""Opening the logs. Each file is either read, or listed with the reason why not."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from ..errors import InputError, NoTable
from ..files import formats
from ..files.grid import MAX_CELLS, Table
from ..files.results import written_by
from ..files.tables import distinct_words, open_table
from ..files.text import NotText, checksum, existing_file
from ..sessions import Record
from ..sessions.folder import Found
from ..sessions.reading import ANSWERS
from ..trials import OPTIONS
from .cells.header import FILE_NAME, lacking, marks_of_practice, match_columns
from .cells.surveys import Survey
from .layout import Layout
from .log import Account
from .participants.privacy import Barred
from .paths import EXPORTED_TRIALS, MAX_FILES, Given, files_in
from .questions import Question, examples

_TABLES = (".csv", ".tsv", *formats.JSON, *(suffix for suffix in formats.READERS if suffix != ".db"))
_PERHAPS_TABLES = (".txt", ".dat", ".tab", ".iqdat", ".db")
_TOP = 5000
"""So many rows are searched for words such as practice."""
_CODE = re.compile(r"[^@:.]{0,12}(\.\d*)?")
OURS, COPY = "written by cuelab", "given twice"
NO_LOG, NO_TABLE = "not a trial log", "not a table that cuelab reads"


@dataclass
class Source:
    """A file, a record or a DataFrame."""

    path: Path
    shown: str
    sha256: str = ""
    note: str = ""
    """Why it is not read."""
    rows: int = 0
    content: Table | Record | None = None
    is_table: bool = False
    is_own: bool = False
    """Whether it is a record, or a table of which cuelab has noted that it wrote it."""
    width: int = 0
    columns: dict[str, str] = field(default_factory=dict)
    """Its name for each of our columns."""


class _Opener:
    """Opens tables, and works out once for each header which column is which."""

    def __init__(self, layout: Layout, account: Account) -> None:
        self.layout, self.account = layout, account
        self.survey = Survey(layout) if layout.questions else None
        self.known: dict[tuple[str, ...], dict[str, str]] = {}

    def match(self, source: Source, header: Sequence[str], is_log: bool = True) -> None:
        """Give the source its columns. Unless it `is_log` for sure, one without choices raises NoTable."""
        if (key := tuple(header)) in self.known:
            source.columns = self.known[key]
            return
        if self.survey and not source.content:
            header = self.survey.header(source.path, header)
        source.columns, source.width = match_columns(header, self.layout), len(header)
        questions = list(lacking(header, source.columns, self.layout))
        is_predictions = "participant" not in source.columns and "model" in map(str.casefold, header)
        if questions and not is_log and ("choice" not in source.columns or is_predictions):
            raise NoTable(f"{source.path} is no log.")
        for question in questions:
            self.account.ask(Question(f"{source.path} {question.seen}", question.answers))
        self.known[key] = source.columns

    def load(self, source: Source, stored: Path | pd.DataFrame, is_log: bool) -> None:
        layout, asked, seen = self.layout, len(self.account.questions), len(self.known)
        table = open_table(stored, layout.sheet, layout.encoding, partial(self.match, source, is_log=is_log))
        if not len(table.rows):
            source.width = 0
            raise NoTable(f"{source.path} has column names, but no rows.")
        if len(self.known) > seen and not source.is_own:
            named = list(zip(table.names, table.cells[:_TOP].columns, strict=True))
            top = {name: list(filter(None, distinct_words(cells)[0])) for name, cells in named if name}
            source.columns |= marks_of_practice(top, layout)
            if len(self.account.questions) > asked and not self.account.columns:
                self.account.columns = {name: _codes(cells) for name, cells in named if name}
        used = [name for name in dict.fromkeys(source.columns.values()) if name != FILE_NAME]
        if self.survey:
            source.content = self.survey.answers(table, used)
        else:
            cells = table.cells.select(list(map(table.position, used)))
            source.content = replace(table, names=used, cells=cells)
        source.rows, source.is_table = len(source.content.rows) + table.idle_rows, True


def _codes(cells: pa.ChunkedArray) -> str:
    """A column's codes: a few short words that take turns. Names and addresses must not get into a mapping file."""
    words, order = distinct_words(cells.drop_null())
    take_turns = np.count_nonzero(np.diff(order)) >= len(words)  # What is one person's stands in one stretch.
    are_codes = len(words) <= len(OPTIONS) and take_turns and all(map(_CODE.fullmatch, words))
    return examples(words) if are_codes else ""


def open_sources(
    given: Sequence[Given],
    frames: Sequence[pd.DataFrame],
    found: Found,
    layout: Layout,
    account: Account,
    progress: Callable[[int, int], None] | None,
) -> list[Source]:
    opener, sources = _Opener(layout, account), _records(given, found)
    for source in sources:
        if isinstance(source.content, Record):
            opener.match(source, source.content.columns)
    for number, frame in enumerate(frames, start=1):
        sources.append(Source(Path("DataFrame"), f"DataFrame {number}"))
        opener.load(sources[-1], frame, is_log=True)

    files = list(islice(((one, *file) for one in given for file in files_in(one, found)), MAX_FILES + 1))
    if len(files) > MAX_FILES:
        raise InputError(f"{given[0].path} holds too many files: the limit is {MAX_FILES:,}.")
    results = {one.shown(path.parent): path.parent for one, path, ours in files if ours}
    sources += [Source(folder, f"{shown}/…", note=OURS) for shown, folder in results.items()]
    refusals: list[InputError] = []
    cells, manifests = 0, cache(written_by)
    for done, (one, path, ours) in enumerate(files, start=1):
        if ours:
            continue
        source, named = Source(path, one.shown(path)), one.named and path == one.path
        sources.append(source)
        if not (named or path.suffix.lower() in _TABLES + _PERHAPS_TABLES):
            source.note = NO_TABLE
        else:
            source.sha256 = checksum(existing_file(path))
            source.is_own = _is_own(path, source.sha256, manifests)
            try:
                opener.load(source, path, is_log=named)
            except (NoTable, NotText) as refusal:
                if named or (isinstance(refusal, NotText) and path.suffix.lower() in _TABLES):
                    raise
                refusals.append(refusal)
                source.note = NO_LOG
        if (cells := cells + source.rows * len(source.columns)) > MAX_CELLS:
            raise InputError(f"With {path} the logs pass the limit of {MAX_CELLS:,} cells.")
        if progress:
            progress(done, len(files))
    if not any(source.content for source in sources):
        likeliest = max(sources, key=lambda source: source.width, default=None)
        if not (likeliest and likeliest.width):
            raise refusals[0] if refusals else _nothing(given, sources, found)
        opener.load(likeliest, likeliest.path, is_log=True)
    _mark_copies(sources, layout, account)
    _count(sources, account)
    return sources


def _is_own(path: Path, digest: str, manifests: Callable[[Path], dict[str, dict[str, str]]]) -> bool:
    """Whether the folder's manifest lists the file as it is now, or an export's description lies above it."""
    if path.name.endswith(EXPORTED_TRIALS):
        return (path.resolve().parents[1] / "dataset_description.json").exists()
    return any(files.get(path.name) == digest for files in manifests(path.parent).values())


def _records(given: Sequence[Given], found: Found) -> list[Source]:
    owners = {one.path: one for one in given}

    def shown(folder: Path) -> str:
        owner = next((owners[part] for part in (folder, *folder.parents) if part in owners), None)
        return owner.shown(folder / ANSWERS) if owner else f"{folder.name}/{ANSWERS}"

    sources = [Source(folder, shown(folder), note=COPY) for folder in found.copies]
    for record in found.records:
        journal = record.folder / ANSWERS
        digest = checksum(journal) if journal.is_file() else ""  # It may be in a zip file.
        sources.append(
            Source(journal, shown(record.folder), digest, "", len(record.rows), record, is_own=True)
        )
    return sources


def _nothing(given: Sequence[Given], sources: list[Source], found: Found) -> InputError:
    if found.barred:
        return InputError("No participant is left to classify (declined or withdrew).")
    for source in sources:
        if source.path.suffix.lower() in formats.UNREAD:
            return formats.unread(source.path)
    return InputError(f"{given[0].path} holds no table." if given else "No log was given.")


def _mark_copies(sources: list[Source], layout: Layout, account: Account) -> None:
    """Files with the same bytes are read once. Where a file's name is the ID, they may be two people."""
    originals: dict[str, Source] = {}
    for source in sources:
        if not (isinstance(source.content, Table) and source.sha256):
            continue
        original = originals.setdefault(source.sha256, source)
        if original is source:
            continue
        if FILE_NAME in source.columns.values() and source.path.stem != original.path.stem:
            if layout.repeats is None and "rt" in source.columns:
                answers = {
                    "If one is a copy": {"repeats": "drop"},
                    "If they are two people": {"repeats": "keep"},
                }
                account.ask(
                    Question(f"{original.path} and {source.path} are the same, times included.", answers)
                )
            if layout.repeats != "drop":
                continue
        source.note, source.content = COPY, None


def _count(sources: list[Source], account: Account) -> None:
    tables = [source.content for source in sources if isinstance(source.content, Table)]
    account.leave_out(
        "Rows of files given twice", sum(source.rows for source in sources if source.note == COPY)
    )
    idle = sum(table.idle_rows for table in tables)
    account.leave_out("Rows that are empty, hold one cell or repeat the column names", idle, "passed over")
    short = sum(table.short_rows for table in tables)
    account.note("Rows that end before the last column", short, "the last cells taken as empty")
    for table in tables:
        if not table.encoding.startswith("utf-8"):
            action = f"read as {table.encoding}; if letters look wrong, name the --encoding"
            account.note("Files that are not in UTF-8", 1, action)


def file_table(
    sources: list[Source], file: "pd.Series[int]", barred: Barred, account: Account
) -> pd.DataFrame:
    """`Log.files`. `file` has the source of each trial that is used."""
    rows = [(barred.hidden_in(source.shown), source.sha256, source.rows, source.note) for source in sources]
    files = pd.DataFrame(rows, columns=["path", "sha256", "rows", "note"])
    files.insert(3, "trials", np.bincount(file, minlength=len(files)))
    account.note("Files given twice, or copies", sum(source.note == COPY for source in sources), "read once")
    findings = {NO_LOG: "Files that are empty or have no choices", NO_TABLE: "Files of other kinds"}
    for note, finding in findings.items():
        names = [path.rpartition("/")[2] for path, _, _, reason in rows if reason == note]
        account.note(finding, len(names), f"passed over: {', '.join(names[:5])}{', …' if names[5:] else ''}")
    return files
