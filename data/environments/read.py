"""A table of objects as a real environment: one criterion, and the columns that can serve as cues."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from ..errors import InputError
from ..files.numbers import NA_WORDS, to_numbers
from ..files.tables import as_frame, open_table, read_table
from .doubts import ID, is_named_as_id, refuse_codes, running_numbers, unfit, without_codes, without_summaries

MIN_OBJECTS = 4
MAX_OBJECTS = 200_000
MAX_COLUMNS = 500
LARGEST = 1e100
INDEX = "index.csv"


@dataclass(frozen=True)
class Columns:
    """What the user says about a table's columns. Names match whatever their letter case."""

    criterion: str | None = None
    cues: Sequence[str] | None = None
    """By default, every column that can be one."""
    orders: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For a text column, its values from low to high."""
    ignore: Sequence[str] = ()
    missing: Sequence[str] = ()
    """Further codes for no value, such as -999. With "none", every number is a value."""
    sheet: str | None = None
    encoding: str | None = None


@dataclass(frozen=True)
class RealEnvironment:
    """Objects with complete, numeric values, and an account of how they were taken from the table."""

    name: str
    cues: pd.DataFrame
    criterion: "pd.Series[float]"
    columns: pd.DataFrame
    """One row for each column of the table: column, role (criterion, cue or left out), note, missing."""
    dropped: int
    """The number of rows left out for a missing value."""
    notes: tuple[str, ...] = ()
    """What else was done in reading the table."""


def real_environment(
    table: pd.DataFrame,
    criterion: str,
    cues: Sequence[str] | None = None,
    orders: Mapping[str, Sequence[str]] | None = None,
    name: str = "table",
    missing: Sequence[str] = (),
) -> RealEnvironment:
    """The environment in a DataFrame. Ordered categories keep their order."""
    table = table.rename(columns=str)
    ordered = {
        str(column): [str(level) for level in kind.categories]
        for column, kind in table.dtypes.items()
        if isinstance(kind, pd.CategoricalDtype) and kind.ordered
    }
    if table.columns.has_duplicates:
        raise InputError(f"{name} has two columns of the same name.")
    return _environment(
        table, Columns(criterion, cues, ordered | dict(orders or {}), missing=missing), name, name
    )


def read_environments(path: str | Path, columns: Columns | None = None) -> list[RealEnvironment]:
    """The environment in a table, or those of a folder whose index.csv has the columns file and criterion.

    A table that is given without a criterion may have one in an index.csv beside it.
    """
    path, columns = Path(path), columns or Columns()
    if path.is_dir() or (path.name.casefold() == INDEX and columns.criterion is None):
        index = path / INDEX if path.is_dir() else path
        if not index.is_file():
            raise InputError(
                f"There is no {index}. Give one table, or list the tables' file and criterion there."
            )
        if columns.criterion or columns.cues or columns.orders or columns.ignore:
            raise InputError(f"{index} names each table's criterion. To choose columns, give a single table.")
        return [_listed(index, entry, columns) for entry in _entries(index)]
    index, entries = path.with_name(INDEX), []
    if columns.criterion is None and index.is_file():
        with suppress(InputError):  # It may be an index of something else.
            entries = [entry for entry in _entries(index) if entry["file"] == path.name]
    if entries:
        return [_listed(index, entry, columns) for entry in entries]
    return [_from_file(path, columns, path.stem)]


def _from_file(path: Path, columns: Columns, name: str, cue_count: str = "") -> RealEnvironment:
    table = open_table(path, columns.sheet, columns.encoding)
    found = _environment(as_frame(table), columns, name, str(path), table.separator, cue_count)
    notes = list(found.notes)
    if table.idle_rows:
        notes.append(
            f"Rows that are empty, hold one cell or repeat the column names: {table.idle_rows:,} (left out)."
        )
    if not table.encoding.startswith("utf-8"):
        notes.append(f"Read as {table.encoding}; if letters look wrong, name the --encoding.")
    return replace(found, notes=tuple(notes))


def _entries(index: Path) -> list[dict[str, str]]:
    table = read_table(index).rename(columns=str.casefold)
    if not {"file", "criterion"} <= set(table.columns) or table.empty:
        raise InputError(f"{index} needs the columns file and criterion, and a row for each table.")
    entries: dict[str, dict[str, str]] = {}
    for row, cells in table.iterrows():
        entry = {str(column): str(cell) for column, cell in cells.items()}
        if not (entry["file"] and entry["criterion"]):
            raise InputError(f"{index}, row {row}: the file or the criterion is missing.")
        entry["name"] = entry.get("name") or Path(entry["file"]).stem
        if entries.setdefault(entry["name"], entry) is not entry:
            raise InputError(
                f"{index}, row {row}: a second environment is called {entry['name']!r}. Name it."
            )
    return list(entries.values())


def _listed(index: Path, entry: dict[str, str], columns: Columns) -> RealEnvironment:
    path = index.parent / entry["file"].replace("\\", "/")
    return _from_file(
        path, replace(columns, criterion=entry["criterion"]), entry["name"], entry.get("cues", "")
    )


def _environment(
    table: pd.DataFrame, columns: Columns, name: str, source: str, separator: str = "", cue_count: str = ""
) -> RealEnvironment:
    """`cue_count` is the number of cues that an index lists for the table."""
    if len(table) > MAX_OBJECTS or table.shape[1] > MAX_COLUMNS:
        raise InputError(
            f"{source} has {len(table):,} rows and {table.shape[1]:,} columns. "
            f"The limits are {MAX_OBJECTS:,} and {MAX_COLUMNS}."
        )
    if columns.criterion is None:
        raise InputError(f"Name the column to infer with --criterion. {source} has {_names(table)}.")
    criterion = _find(table, columns.criterion, source)
    named = None if columns.cues is None else [_find(table, cue, source) for cue in columns.cues]
    if criterion in (named or ()):
        raise InputError(f"{criterion!r} is the criterion, so it cannot be a cue.")
    orders = {_find(table, column, source): order for column, order in columns.orders.items()}
    ignored = [_find(table, column, source) for column in columns.ignore]
    table, notes = without_summaries(without_codes(table, columns.missing), criterion, source, separator)

    wanted = [criterion, *(named or orders)]
    used, remarks = {}, {}
    for column in map(str, table.columns):
        if column not in wanted and (named is not None or column in ignored):
            remarks[column] = "ignored on request" if column in ignored else "not among the cues named"
            continue
        values, remarks[column] = _values(table[column], orders.get(column), source, separator)
        if values is None and column in wanted:
            raise InputError(f"{source}, column {column}: {remarks[column]}.")
        if values is not None and column not in wanted and (reason := unfit(column, values)):
            remarks[column] = reason
        elif values is not None:
            used[column] = values
    unasked = {column: values for column, values in used.items() if column not in wanted}
    # A measurement such as the hour of the day counts up, too. The index's number of cues can vouch for it.
    if cue_count != str(len(used) - 1):
        for column in running_numbers(unasked, source):
            remarks[column] = ID
            del used[column]
    if not columns.missing:
        refuse_codes(used, source)

    complete = pd.DataFrame(used).dropna()
    for column in complete.columns.drop(criterion):
        if len(complete) > 1 and complete[column].nunique() == 1:
            remarks[column] = "constant in the complete rows"
            del complete[column]
    roles = dict.fromkeys(complete.columns, "cue") | {criterion: "criterion"}
    account = [
        (column, roles.get(column, "left out"), remark, int(_blank(used.get(column, table[column])).sum()))
        for column, remark in remarks.items()
    ]
    environment = RealEnvironment(
        name,
        complete.drop(columns=criterion),
        complete[criterion],
        pd.DataFrame(account, columns=["column", "role", "note", "missing"]),
        len(table) - len(complete),
        notes,
    )
    _check(environment, source)
    return environment


def _check(environment: RealEnvironment, source: str) -> None:
    account = environment.columns
    if len(environment.criterion) < MIN_OBJECTS:
        emptiest = account["column"].iloc[account["missing"].argmax()]
        raise InputError(
            f"{source} has {len(environment.criterion)} complete rows, but {MIN_OBJECTS} are needed."
            + (f" Most values are missing in {emptiest!r}." if environment.dropped else "")
        )
    sizes = pd.concat([environment.criterion, environment.cues], axis=1).abs().max()
    if sizes.max() > LARGEST:
        raise InputError(f"{source}, column {sizes.idxmax()}: {sizes.max():g} is too large to compute with.")
    if environment.criterion.nunique() == 1:
        raise InputError(
            f"{source}: all objects have the same {environment.criterion.name}, so none is higher."
        )
    if environment.cues.empty:
        left = account[account["role"] == "left out"].head(8)
        reasons = "".join(f"\n  {column}: {note}" for column, note in left[["column", "note"]].to_numpy())
        raise InputError(f"{source} has no column that can be a cue.{reasons}")


def _blank(column: pd.Series) -> "pd.Series[bool]":
    if column.dtype.kind in "biuf":
        return column.isna()
    return column.astype(str).fillna("").str.casefold().isin(NA_WORDS - {"none"})


def _names(table: pd.DataFrame) -> str:
    return ", ".join(name[:40] for name in table.columns[:30]) + (", …" if table.shape[1] > 30 else "")


def _find(table: pd.DataFrame, name: str, source: str) -> str:
    def plain(text: str) -> str:
        return re.sub(r"[\s_]+", " ", text).strip().casefold()

    matches = (
        [name] if name in table else [column for column in table.columns if plain(column) == plain(name)]
    )
    if len(matches) != 1:
        raise InputError(f"{source} has no column {name!r}. It has {_names(table)}.")
    return matches[0]


def _values(
    column: pd.Series, order: Sequence[str] | None, source: str, separator: str
) -> "tuple[pd.Series[float] | None, str]":
    """A column as numbers and how it was coded; or None and why not."""
    if order is None and column.dtype.kind in "biuf":
        return column.astype(float), ""
    text = column.astype(str).fillna("")
    words = text.str.strip().str.casefold()
    levels = [level.strip().casefold() for level in order or ()]
    # "None" is no value among numbers, but an answer among words.
    present = words[~words.isin(NA_WORDS - {"none", *levels})]
    if order is None:
        try:
            return to_numbers(text, source, separator), ""
        except InputError:
            # A slip in a column of numbers is to be mended, not passed over.
            if present.str.fullmatch(r"[-+−]?[\d.,' ]*\d(e[-+]?\d+)? ?%?").mean() > 0.5 and not (
                is_named_as_id(str(column.name)) or present.str.fullmatch(r"\d\d?\.\d\d?\.\d{2,4}").all()
            ):
                raise
        levels = sorted(present.unique())
        if len(levels) > max(2, len(present) // 2):
            return None, f"text such as {text[words.isin(levels[:1])].iloc[0][:30]!r}"
        if len(levels) > 2:
            return None, f"text with {len(levels):,} values; if they have an order, give it with --order"
    elif len(set(levels)) < len(levels):
        raise InputError(f"The order of {column.name} names a value twice.")
    elif len(unknown := text[words.isin(set(present) - set(levels))]):
        raise InputError(
            f"{source}, row {unknown.index[0]}, column {column.name}: {unknown.iloc[0]!r} is not in the order given."
        )
    codes = {level: float(code) for code, level in enumerate(levels)}
    return words.map(codes).astype(float), "coded " + " < ".join(levels)
