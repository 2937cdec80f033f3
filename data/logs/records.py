"""What cuelab's own records and exports hold: typed trials, and what is known of each person."""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from ..errors import InputError
from ..files.grid import Table
from ..files.numbers import to_numbers
from ..files.results import written_by
from ..files.tables import read_table
from ..files.text import checksum
from ..sessions import Record
from ..sessions.record import ESTIMATES
from .cells.column import selected
from .cells.convert import TEXT
from .cells.header import FILE_NAME, WHERE
from .layout import Layout, names_in
from .log import Account
from .participants.exclusions import SESSION_COLUMNS
from .paths import EXPORTED_TRIALS
from .sources import Source

SIMULATED_STUDY = "study.json"
"""Beside simulated trials: how their study was run, as in `Log.studies`."""
_ESTIMATE_COLUMNS = ["participant", "condition", "phase", *ESTIMATES]
_OF_THE_SESSION = ("cell", "language", "interruptions", "started", "ended", "study", "device")
"""An export's further columns that are not about the person."""


def record_trials(
    records: dict[int, Record], names: dict[str, str], layout: Layout, account: Account
) -> pd.DataFrame:
    """The trials of like records, from their journals, which Excel cannot have altered."""
    columns = next(iter(records.values())).columns
    stored = pd.DataFrame([row for record in records.values() for row in record.rows], columns=columns)
    stored[FILE_NAME] = stored["participant"]
    trials = pd.DataFrame(
        [(key, row) for key, record in records.items() for row in range(2, len(record.rows) + 2)],
        columns=["file", "row"],
        dtype=int,
    )
    for ours, name in names.items():
        if ours in TEXT or isinstance(stored[name].dtype, pd.StringDtype):
            trials[ours] = stored[name].convert_dtypes().astype("str").fillna("")
        else:
            trials[ours] = stored[name].astype(float)
    for name, values in layout.where.items():
        codes, words = pd.factorize(trials.pop(WHERE + name), use_na_sentinel=False)
        wanted = pd.Series(selected(words, values, {}), dtype=bool).to_numpy()[codes]
        trials = account.without(trials, ~wanted, "Rows that do not match --where", "passed over")
    return trials.assign(cues=sum(name[0] == "a" and name[1:].isdigit() for name in names))


@dataclass(frozen=True)
class Known:
    """What is known beside the trials."""

    sessions: pd.DataFrame
    people: pd.DataFrame
    """participant, demographics and scores."""
    estimates: pd.DataFrame


def known_of(sources: list[Source]) -> Known:
    records = [source.content for source in sources if isinstance(source.content, Record)]
    exports = [
        source.path
        for source in sources
        if isinstance(source.content, Table) and source.path.name.endswith(EXPORTED_TRIALS)
    ]
    rows = [_person(record) for record in records]
    rows += [row for path in exports for row in _exported(path, "participants", list(SESSION_COLUMNS)[:5])]
    estimates = [row for record in records for row in record.estimates.to_dict("records")]
    estimates += [row for path in exports for row in _exported(path, "estimates", _ESTIMATE_COLUMNS)]
    everyone = pd.DataFrame(
        rows, columns=list(dict.fromkeys([*SESSION_COLUMNS, *(name for row in rows for name in row)]))
    )
    personal = [name for name in everyone if name not in (*SESSION_COLUMNS, *_OF_THE_SESSION)]
    people = pd.DataFrame(
        {"participant": everyone["participant"].astype(str)}
        | {name: _typed(everyone[name]) for name in personal}
    )
    asked = pd.DataFrame(estimates, columns=_ESTIMATE_COLUMNS).astype(dict.fromkeys(ESTIMATES, float))
    return Known(everyone[list(SESSION_COLUMNS)], people, asked)


def _person(record: Record) -> dict[Any, Any]:
    scores = {f"score_{name}": score for name, score in record.scores.items()}
    return {**record.demographics, **scores} | {name: getattr(record, name) for name in SESSION_COLUMNS}


def _typed(answers: pd.Series) -> pd.Series:
    """Numbers where all answers are, as for age."""
    text = answers.astype("str").fillna("")
    with suppress(InputError):
        return to_numbers(text, "")
    return text


def _exported(trials: Path, kind: str, needed: list[str]) -> list[dict[Any, Any]]:
    """The rows of a table beside an export's trials."""
    path = trials.with_name(trials.name.replace("_table-trials_", f"_table-{kind}_"))
    if not path.exists():
        return []
    table = read_table(path)
    if absent := [name for name in needed if name not in table]:
        raise InputError(f"{path} has lost its column {absent[0]}. Export the study again.")
    numeric = [
        name for name in table if name in ESTIMATES or not isinstance(SESSION_COLUMNS.get(str(name), ""), str)
    ]
    return table.assign(**{str(name): to_numbers(table[name], path) for name in numeric}).to_dict("records")


def studies_of(records: list[Record], sources: list[Source]) -> tuple[dict[str, Any], ...]:
    """Each way in which the study of the records, or of a simulation, was run."""
    runs = [
        {name: getattr(record.header, name) for name in ("study", "texts", "language", "online")}
        for record in records
    ]
    for path in (each.path.with_name(SIMULATED_STUDY) for each in sources if each.is_own and each.is_table):
        written = written_by(path.parent).get("simulate", {})
        if path.is_file() and checksum(path) == written.get(path.name):
            runs.append(json.loads(path.read_bytes()))
    studies: list[dict[str, Any]] = []
    for run in runs:
        if run not in studies:
            studies.append(run)
    return tuple(studies)


def named_by_hypotheses(records: list[Record]) -> tuple[str, ...]:
    """What the hypotheses of the records' studies may name, such as an answer to a demographic question."""
    hypotheses = [record.header.study.get("hypothesis") or {} for record in records]
    return names_in(" ".join({str(one.get(key)) for one in hypotheses for key in ("term", "formula") if one}))
