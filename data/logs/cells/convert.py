"""From the cells of logs with the same columns to a table of trials. What a cell cannot mean is asked about."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...files.grid import Table
from ...files.numbers import NA_WORDS, is_number
from ...trials import OPTIONS
from ..layout import LETTERS, Layout
from ..log import Account
from ..participants.exclusions import SOURCES
from ..questions import Keys
from .choices import chosen
from .column import YES, Column, Columns, code, items, label, quantities
from .header import CARRIED, CUE, FILE_NAME, PRACTICE, WHERE, finder, is_r_format, letters_in
from .shapes import gathered, joined, spread
from .surveys import Survey

_CELLS = rf"[{LETTERS}]\d+( [{LETTERS}]\d+)*"
_FORMS = {
    "source": "|".join(SOURCES),
    "role": "target|filler",
    "board": "click|hover",
    "search": f"none|{_CELLS}",
    "in_view": f"none|{_CELLS}",
    "rational": r"either|[A-H](\|[A-H])*",
    "better": "[A-H]",
    "places": "[A-H]( [A-H])+",
    "rows": r"\d+( \d+)*",
    "options": "[2-8]",
    **dict.fromkeys(["interrupted", "disrupted", "adaptive", "preferences", "rt_prepared"], "[01]"),
}
"""What these columns hold where they are not empty."""
TEXT = (
    *("participant", "study", "source", "condition", "condition_label", "phase", "role", "type", "choice"),
    *("experts", "columns", "rational", "better", "left", "places", "rows", "cue_order", "board", "device"),
    *("search", "search_onsets", "search_offsets", "in_view", "planned_test"),
    *(f"name_{letter}" for letter in LETTERS),
)
_NUMBERS = re.compile(
    r"trial|(v|worst|best)\d+|base_rate|discrimination_rate|scale_(low|high)|deadline|away|opening_limit"
)
_SHOWN = re.compile(rf"[{LETTERS}]\d*|cue\d+|option_[{LETTERS}]")
_SIGNS = dict.fromkeys(["+", "true", "wahr", "yes"], "1") | dict.fromkeys(["false", "falsch", "no"], "-1")
_NOT_OPENED = {"0", "false", "no", "[]", *NA_WORDS}


def convert(
    tables: dict[int, Table], names: dict[str, str], layout: Layout, account: Account
) -> pd.DataFrame:
    """The trials of like files, with each one's `file` (its key), `row` and number of `cues`.

    A column that raises a question is left out, and the others are still read.
    """
    files = np.repeat(list(tables), [len(table.rows) for table in tables.values()]).astype(np.int32)
    rows = np.concatenate([table.rows for table in tables.values()])
    r_format = is_r_format(next(iter(tables.values())).names)
    columns = _read(tables, names, files, rows, layout)
    tables.clear()  # So that each column's text is freed once it has been converted.
    if layout.questions:
        columns = dict(zip(columns, map(Survey(layout).traced, columns.values()), strict=True))

    kept = _trial_rows(columns, len(rows), layout, account)
    columns = {name: column for name, column in columns.items() if not name.startswith(WHERE)}
    if len(kept) < len(rows) or layout.confidence_row:
        below = _rows_below(kept, layout.confidence_row, files)
        columns = {
            name: column.take(below if name == "confidence" else kept) for name, column in columns.items()
        }
    table: dict[str, Any] = {}
    with account.asking():
        if layout.options and "option_b" in columns:
            columns |= joined(columns, layout)
        elif {"option", "trial"} <= columns.keys():
            columns = gathered(columns, files[kept], layout)
            others, kept = len(kept) - len(columns["option_a"].rows), columns["option_a"].rows
            account.leave_out("Rows of a trial's further options", others, "joined to the first")
        elif "b" in letters_in(columns, "{}"):
            cues, table["cues"] = spread(columns, layout)
            columns |= cues
    letters = letters_in(columns, "{}1")
    cues = {name: column for name, column in columns.items() if CUE.fullmatch(name) and name[0] in letters}
    table |= {"file": files[kept], "row": rows[kept]}
    table.setdefault("cues", len(cues) // max(len(letters), 1))
    if len(letters) > 1 and len(cues) == len(letters) * np.max(table["cues"], initial=0):
        with account.asking():
            table |= _cue_values(cues, layout)
    cues.clear()
    if "choice" in columns and "option" not in columns:
        with account.asking():
            table |= chosen(
                columns, layout, ("1", "0") if r_format else tuple(OPTIONS[: max(len(letters), 2)])
            )
    if "choice" not in table:  # A question is open. The words as they stand serve the remaining checks.
        table["choice"] = columns["choice"].mapped(label).text() if "choice" in columns else "unread"

    for name in [name for name in columns if name not in ("choice", "left", "option")]:
        if not _SHOWN.fullmatch(name):
            with account.asking():
                table[name] = typed(name, columns.pop(name), layout)
    trials = pd.DataFrame(table, copy=False)
    return trials.assign(rt_prepared=1.0) if r_format else trials


def _read(
    tables: dict[int, Table],
    names: dict[str, str],
    files: NDArray[np.int32],
    rows: NDArray[np.int64],
    layout: Layout,
) -> Columns:
    """Each file's columns are taken by their names, wherever they stand in it."""
    first, everywhere = next(iter(tables.values())), np.arange(len(rows))
    paths = {key: table.path for key, table in tables.items()}
    filled_down = set(map(finder(first.names), layout.fill_down))

    def place(i: int, name: str) -> str:
        return f"{paths[int(files[i])]}, row {rows[i]}, column {name}"

    def cells(table: Table, name: str) -> list[pa.Array]:
        if name == FILE_NAME:
            return [pa.repeat(table.path.stem, len(table.rows))]
        own = table.cells[table.position(name)]
        return list((pc.fill_null_forward(own) if name in filled_down else own).chunks)

    def column(name: str) -> Column:
        parts = [part for table in tables.values() for part in cells(table, name)]
        whole = pa.chunked_array([pa.concat_arrays(parts)] if len(tables) > 1 else parts, pa.string())
        return Column(name, whole, everywhere, place, first.separator, first.labels.get(name, {}))

    return {ours: column(name) for ours, name in names.items()}


def _trial_rows(columns: Columns, length: int, layout: Layout, account: Account) -> NDArray[np.intp]:
    """Instructions, breaks and questionnaires have rows of their own in many logs, but no cue values."""
    wanted = np.ones(length, dtype=bool)
    for name, values in layout.where.items():
        if WHERE + name in columns:
            wanted &= columns[WHERE + name].among(values)
    account.leave_out("Rows that do not match --where", np.count_nonzero(~wanted), "passed over")
    cues = [column for name, column in columns.items() if _SHOWN.fullmatch(name)]
    cues = cues or [columns[name] for name in ("type", "choice") if name in columns][:1]
    nothing, shown = NA_WORDS - {"?"}, np.full(length, not cues)
    for column in cues:
        if not shown.all():
            shown |= column.each(lambda word: word.lower() not in nothing, bool)
    others = np.count_nonzero(wanted & ~shown)
    account.leave_out("Rows without cue values or type, so not trials", others, "passed over")
    return np.flatnonzero(wanted & shown)


def _rows_below(kept: NDArray[np.intp], below: int, files: NDArray[np.int32]) -> NDArray[np.intp]:
    """The rows `below` those of the trials; -1 where the file ends or the next trial comes first."""
    target = np.minimum(kept + min(below, len(files)), len(files))
    following = np.append(kept[1:], len(files))[: len(kept)]
    reached = (target < following) & (files[np.minimum(target, len(files) - 1)] == files[kept])
    return np.where(reached, target, -1)


def typed(name: str, column: Column, layout: Layout) -> Any:
    """The values of the column that we call `name`, unless that is a cue or the choice."""
    hide = {f"If this is not what cuelab calls {name}": {f"columns.{name}": ""}}
    if name == "participant":
        # NA may be somebody's initials, but #N/A and #NULL! are how Excel and SPSS write an empty cell.
        answers = {"If the ID stands only in a person's first row": {"fill_down": [column.name]}}
        column.refuse(
            lambda word: word.upper() in ("", "#N/A", "#NV", "#NULL!"), "is no participant ID.", answers
        )
        return column.text()
    if name in TEXT or name in _FORMS or name.startswith(PRACTICE):
        column = _spelt(name, column.labelled())
        if name in _FORMS:
            form = re.compile(f"({_FORMS[name]})?")
            column.refuse(lambda word: not form.fullmatch(word), f"is no value of {name}.", hide)
        return column.numbers() if name in _FORMS and name not in TEXT else column.text()
    if name in ("rt", "confidence"):
        return column.measurements(layout)
    if name.startswith("opened_time_"):
        return column.measurements(replace(layout, lists="first"))
    if name.startswith("opened_"):
        return column.without(layout.missing).each(_rank, float)
    if name == "timeout":
        return column.each(lambda word: code(word) in YES, float)
    if _NUMBERS.fullmatch(name):
        return column.numbers(hide)
    if name.startswith(CARRIED):
        column = column.without(layout.missing)
        # Groups keep their names; a rating with a label at each end stays a number.
        if set(column.words) - {""} <= column.labels.keys():
            column = column.labelled()
    # Where most words are numbers, one "about 30" must not turn a covariate such as age into groups.
    numbers = [is_number(word) for word in column.words if label(word)]
    is_numeric = all(numbers) or (name.startswith(CARRIED) and sum(numbers) > len(numbers) / 2)
    is_factor = name.startswith(CARRIED + "factor_")
    if is_numeric and not is_factor:
        return column.numbers({"If it means no value": {"missing": [*layout.missing, "WORD"]}})
    groups = ("none", "None") if is_factor else ("none",)  # Elsewhere, None is Python's word for no value.
    return column.mapped(lambda word: word if word in groups else label(word)).text()


def _spelt(name: str, column: Column) -> Column:
    """Text as the trial table spells it."""
    if name in ("search", "in_view"):
        return column.mapped(_cells)
    if name in ("search_onsets", "search_offsets") and column.separator == ";":
        return column.mapped(lambda word: word.replace(",", "."))  # Excel takes a single time for a number.
    if name in ("phase", "role", "source", "device"):
        column = column.mapped(str.casefold)
    return column.mapped(label) if name in ("phase", "type", *_FORMS) else column


def _cells(word: str) -> str:
    """From A1,B1 or ['a1', 'b1'] to a1 b1."""
    if word.lower() in NA_WORDS - {"none"}:
        return ""
    return " ".join(re.findall(r"[^\s,;|'\"\[\]]+", word.lower())) or "none"


def _rank(word: str) -> float:
    """A cell's place in the order of opening; 1 if the log only marks it, NaN if it stayed closed."""
    if code(word) in _NOT_OPENED:
        return np.nan
    with suppress(ValueError):
        return float(items(word)[0].replace(",", "."))
    return 1.0


def _cue_values(cues: Columns, layout: Layout) -> dict[str, Any]:
    codes = layout.cue_codes or ()
    cues = {name: cue.single(None).without(layout.missing, codes) for name, cue in cues.items()}
    found = {one for cue in cues.values() for one in cue.codes_held()}
    signs = _SIGNS | {"-": "-1"} if "+" in found else _SIGNS  # Beside numbers, a dash may mean no value.
    answers: dict[str, Keys] = {
        "The codes of binary cues": {"cue_codes": ["POSITIVE", "NEGATIVE"]},
        "For no value": {"missing": [*layout.missing, "-" if "-" in found - {*signs} else "CODE"]},
    }
    if codes:
        cues = {name: cue.in_terms_of(codes) for name, cue in cues.items()}
        meaning = dict.fromkeys(NA_WORDS, np.nan) | dict(zip(map(code, codes), (1, -1, np.nan), strict=False))
        for cue in cues.values():
            cue.refuse(
                lambda word: code(word) not in meaning, f"is none of the codes {', '.join(codes)}.", answers
            )
        return {name: cue.each(lambda word: meaning[code(word)], float) for name, cue in cues.items()}
    values: dict[str, Any] = {}
    for number in dict.fromkeys(name[1:] for name in cues):
        names = [name for name in cues if name[1:] == number]
        signed = [cues[name].mapped(lambda word: signs.get(code(word), word)) for name in names]
        values |= dict(zip(names, quantities(signed, layout, answers), strict=True))
    return {name: values[name] for name in cues}
