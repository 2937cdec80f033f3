"""A study's records as a Psych-DS data set, fit to be shared."""

import json
import re
import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from ..errors import InputError
from ..files.results import results_folder
from ..files.tables import write_table
from ..trials import describe
from .disk import BOM, folder_lock, read_list, write_list
from .folder import overview
from .folder.contents import PSEUDONYMS
from .folder.versions import named_versions
from .reading import is_record
from .record import Record

Completion = Callable[[Path, list[Record], Mapping[str, str]], list[str]]
"""Adds files to a data set, given its folder, its records and their pseudonyms by ID. Returns notes."""
DESCRIPTIONS = {
    "participant": "The participant's pseudonym.",
    "status": "finished, unfinished, abandoned, or failed (at the control questions).",
    "cell": "The counterbalancing cell.",
    "language": "The language of the screens.",
    "control_attempts": "The most attempts that a set of control questions took.",
    "control_failed": "1 where three attempts at a set of control questions failed.",
    "attention_failed": "How many attention checks were answered wrongly.",
    "questionnaire": "The questionnaire's name in the study file.",
    "item": "The item's number or name in its questionnaire.",
    "answer": "The answer to the item, as it was given.",
    "opening": "The opening's number within its trial.",
    "opened": "The cell that was opened: a1 is the first cue of option A.",
    "onset": "When the cell was opened, in seconds since the trial appeared.",
    "offset": "When it was closed, in seconds since the trial appeared.",
    "interruptions": "How often the session was paused or resumed.",
    "base_rate_estimate": "The participant's estimate of the base rate, as a share.",
    "discrimination_rate_estimate": "The participant's estimate of the discrimination rate, as a share.",
    "started": "When the session began, in ISO 8601.",
    "ended": "When the last answer was given, in ISO 8601.",
}


@dataclass(frozen=True)
class Extras:
    """What could identify a participant, and is left out unless asked for."""

    demographics: bool = False
    clock_times: bool = False


@dataclass(frozen=True)
class Export:
    participants: int
    notes: list[str]
    """What was left out, and why."""


def export_dataset(
    folder: str | Path, out: str | Path, extras: Extras | None = None, complete: Completion | None = None
) -> Export:
    """Write dataset_description.json and data/*_data.csv into `out`.

    Those who withdrew are left out, and so are robots and pilots wherever there are people.
    """
    if Path(folder).is_file():  # The pseudonyms are kept beside the records.
        raise InputError(f"{folder} is not a folder. If it is a zip file, unpack it first.")
    found = overview(folder)
    if found.problems:
        raise InputError(f"{found.problems[0]}\nTo export only the others, move that record out of {folder}.")
    records, notes = _shareable(found.records)
    if not records:
        raise InputError(" ".join([f"{folder} holds no trials to export.", *notes]))
    home = Path(folder).resolve().parent if is_record(folder) else Path(folder)
    if any(record.folder.resolve().is_relative_to(Path(out).resolve()) for record in found.records):
        raise InputError(
            f"{out} holds the records themselves, which must not be shared. Choose another --out."
        )
    with results_folder(out, "export") as target:
        names = _pseudonyms(home, records, notes)
        (target / "data").mkdir()
        columns: list[str] = []
        for label, (study, group) in _groups(records).items():
            group.sort(key=lambda record: names[record.participant])  # The order of arrival tells who is who.
            for kind, table in _tables(study, group, extras or Extras()).items():
                path = target / "data" / f"{label}_table-{kind}_data.csv"
                write_table(table.assign(participant=table["participant"].map(names)), path)
                # A byte-order mark would become part of the first column's name in R.
                path.write_bytes(path.read_bytes().removeprefix(BOM))
                columns += list(table.columns)
        text = json.dumps(_description(records, columns), indent=2, ensure_ascii=False)
        (target / "dataset_description.json").write_text(text, encoding="utf-8")
        if complete:
            notes += complete(
                target, records, {each.participant: names[each.participant] for each in records}
            )
    return Export(len(records), notes + found.notes)


def _shareable(records: list[Record]) -> tuple[list[Record], list[str]]:
    people = any(record.source == "person" for record in records)
    kept: list[Record] = []
    left_out: dict[str, list[str]] = {}
    for record in records:
        if record.status in ("withdrawn", "declined"):
            left_out.setdefault(record.status, []).append(record.participant)
        elif people and record.source != "person":
            left_out.setdefault(record.source, []).append(record.participant)
        elif not record.rows:
            left_out.setdefault("no trials", []).append(record.participant)
        else:
            kept.append(record)
    notes = [f"Left out ({cause}): {', '.join(names)}." for cause, names in left_out.items()]
    return kept, notes if people else [*notes, "These are trial runs or simulations, not participants' data."]


def _pseudonyms(folder: Path, records: list[Record], notes: list[str]) -> dict[str, str]:
    """Random names, so that no seed or ID gives them away. They are kept, so that later exports agree."""
    path = folder / PSEUDONYMS
    fresh = {record.participant: f"p{secrets.token_hex(6)}" for record in records}
    if not fresh.keys() <= read_list(path, dict[str, str]).keys():
        try:
            with folder_lock(folder):
                write_list(path, fresh | read_list(path, dict[str, str]))
        except OSError:
            notes.append(
                f"{folder} is read-only, so the new pseudonyms are kept nowhere: a later export will have "
                "others, and nobody who withdraws can be found in this one."
            )
    return fresh | read_list(path, dict[str, str])


def _groups(records: list[Record]) -> dict[str, tuple[str, list[Record]]]:
    """Each set of data files by the start of their names, with its study's name and its records.

    The versions of a changed study count as different studies, so that nobody pools them unawares.
    """
    groups: dict[str, tuple[str, list[Record]]] = {}
    for study, version in named_versions(records).items():
        label = "study-" + (re.sub("[^A-Za-z0-9]", "", study) or "study")  # All that Psych-DS allows.
        while any(taken.lower().partition("_")[0] == label.lower() for taken in groups):
            label += "x"
        for record in version:
            source = "" if record.source == "person" else f"_source-{record.source}"
            groups.setdefault(label + source, (study, []))[1].append(record)
    return groups


def _tables(study: str, records: list[Record], extras: Extras) -> dict[str, pd.DataFrame]:
    participants = pd.DataFrame([_participant(record, extras) for record in records])
    trials = pd.DataFrame([row for record in records for row in record.rows], dtype=object)
    order = list(dict.fromkeys(name for record in records for name in record.columns))
    trials = trials[order].assign(study=study).convert_dtypes()
    scores = participants.filter(regex="^participant$|^score_")
    further = {
        "estimates": [record.estimates for record in records],
        "questionnaires": [record.questionnaires for record in records],
        # In the table of participants, cell is the counterbalancing cell.
        "openings": [record.openings.rename(columns={"cell": "opened"}) for record in records],
    }
    tables = {"trials": trials.merge(scores, how="left"), "participants": participants}
    for kind, parts in further.items():
        if filled := [part for part in parts if len(part)]:
            tables[kind] = pd.concat(filled)
    return tables


def _participant(record: Record, extras: Extras) -> dict[str, object]:
    row: dict[str, object] = {
        "participant": record.participant,
        "source": record.source,
        "status": record.status,
        "cell": record.header.cell,
        "language": record.header.language,
        "control_attempts": record.control_attempts,
        "control_failed": int(record.control_failed),
        "attention_failed": record.attention_failed,
        "interruptions": record.interruptions,
        "away": record.away,
        **{f"score_{name}": score for name, score in record.scores.items()},
    }
    if extras.clock_times:
        answered = [entry.time for entry in record.entries if entry.event == "answer"]
        row |= {"started": record.header.started, "ended": answered[-1]}
    return row | dict(record.demographics) if extras.demographics else row


def _description(records: list[Record], columns: list[str]) -> dict[str, Any]:
    def meaning(column: str) -> str:
        return (
            DESCRIPTIONS.get(column)
            or describe(column)
            or f"The participant's own statement of their {column}."
        )

    titles = dict.fromkeys(record.header.study.get("title") or record.header.study_name for record in records)
    who = (
        "participants" if records[0].source == "person" else "simulated or pilot runs, not from participants"
    )
    return {
        "@context": "https://schema.org/",
        "@type": "Dataset",
        "name": "; ".join(titles),
        "description": f"Choices among options on the basis of cues, recorded with cuelab from {who}.",
        "schemaVersion": "Psych-DS 0.4.0",
        "variableMeasured": [
            {"@type": "PropertyValue", "name": column, "description": meaning(column)}
            for column in dict.fromkeys(columns)
        ],
    }
