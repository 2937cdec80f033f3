"""Whether everyone took part in the same study. Each record holds the study as it was run."""

import reprlib
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from pathlib import Path
from typing import Any

from ...errors import InputError
from ..reading import read_header
from ..record import Header, Record
from .contents import contents_of
from .roster import Roster, Seat

HARMLESS = ("format", "title", "texts", "online", "hypothesis")
"""Keys that may change while a study runs: a typing error is mended, a language or more places are added."""


def differences(before: Mapping[str, Any], after: Mapping[str, Any]) -> str:
    """What sets two versions of a study apart, in the study file's keys; empty if nothing that matters."""
    changes = list(_changes(_design(before), _design(after), ""))
    return "; ".join(changes[:5]) + (f"; and {len(changes) - 5} more" if len(changes) > 5 else "")


def _design(study: Mapping[str, Any]) -> dict[str, Any]:
    design = {key: value for key, value in study.items() if key not in HARMLESS}
    if "validity" in (display := design.get("display", {})).get("columns", ()):
        # Format 1 states the order of rows that goes without saying in later files.
        design["display"] = display | {"order": display.get("order") or "validity"}
    return design


def _changes(before: Any, after: Any, key: str) -> Iterator[str]:
    if before == after:
        return
    if isinstance(before, dict) and isinstance(after, dict):
        for name in before | after:
            yield from _changes(before.get(name), after.get(name), f"{key}.{name}".lstrip("."))
    elif not (_are_tables(before) and _are_tables(after)):
        shown = [reprlib.repr(value) if value is not None else "not set" for value in (before, after)]
        yield f"{key} differ" if key.endswith("patterns") else f"{key} was {shown[0]} and is {shown[1]}"
    elif len(before) != len(after):
        yield f"there were {len(before)} {key} and are {len(after)}"
    else:
        for number, pair in enumerate(zip(before, after, strict=True), start=1):
            yield from _changes(pair[0], pair[1], f"{key}[{number}]")


def _are_tables(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)


def versions(records: Iterable[Record]) -> dict[str, list[list[Record]]]:
    """For each study's name, the records of each of its versions, the oldest first."""
    studies: dict[str, list[list[Record]]] = {}
    for record in sorted(records, key=lambda record: record.header.started):
        known = studies.setdefault(record.header.study_name, [])
        same = (group for group in known if not differences(group[0].header.study, record.header.study))
        if group := next(same, None):
            group.append(record)
        else:
            known.append([record])
    return studies


def named_versions(records: Iterable[Record]) -> dict[str, list[Record]]:
    """The records under their study's name, or under NAME-version-1 and so on if it was changed."""
    return {
        f"{name}-version-{number}" if len(groups) > 1 else name: group
        for name, groups in versions(records).items()
        for number, group in enumerate(groups, start=1)
    }


def study_changes(records: Iterable[Record]) -> list[str]:
    """A sentence for each change of a study between sessions. Where there are people, only theirs count."""
    records = list(records)
    people = [record for record in records if record.source == "person"]
    return [
        f"The study {name} was changed between sessions ({len(old)} ran one version, {len(new)} the next): "
        f"{differences(old[0].header.study, new[0].header.study)}."
        for name, groups in versions(people or records).items()
        for old, new in pairwise(groups)
    ]


def _people(folder: Path) -> list[Seat]:
    seats = Roster(folder).seats().values()
    return [seat for seat in seats if seat.source == "person" and seat.status != "deleted"]


def _latest_first(folder: Path, seats: list[Seat]) -> Iterator[Header]:
    with contents_of([folder]) as contents:
        for seat in sorted(seats, key=lambda seat: (seat.started, seat.slot), reverse=True):
            yield read_header(contents.records[seat.folders[0]])


def latest_header(folder: str | Path) -> Header:
    """That of the folder's latest participant, with the study and language that they had."""
    people = _people(Path(folder))
    if len(names := sorted({seat.study for seat in people})) != 1:
        held = f"sessions of {' and '.join(names)}" if names else "no participant's session"
        raise InputError(f"{folder} holds {held}. Name a study file, or the folder of one study's sessions.")
    return next(_latest_first(Path(folder), people))


def texts_as_run(folder: str | Path, study: Mapping[str, Any], language: str) -> dict[str, str]:
    """The texts that this very study was last shown with in this language; none if it never was.

    Built-in texts differ between versions of cuelab, and one sample should read one text.
    """
    people = [seat for seat in _people(Path(folder)) if seat.study == study["name"]]
    for header in _latest_first(Path(folder), people):
        same_words = header.language == language and header.study.get("texts") == study.get("texts")
        if same_words and not differences(header.study, study):
            return header.texts
    return {}


def require_same_study(folder: str | Path, study: Mapping[str, Any]) -> None:
    """Refuse a study that has changed since the folder's latest participant saw it."""
    people = [seat for seat in _people(Path(folder)) if seat.study == study["name"]]
    if people and (changes := differences(next(_latest_first(Path(folder), people)).study, study)):
        raise InputError(
            f"{study['name']} has changed since the last participant in {folder}: {changes}.\n"
            f'To go on with the study as it was, give the folder "{folder}" in place of the study.\n'
            "To run the changed study, give it another folder with --out, or add --changed to keep this one."
        )
