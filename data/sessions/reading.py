"""A record's files, and how they are read.

session.json and plan.json are written once. answers.csv (with its backup) only grows. Everything else,
trials.csv included, follows from these three.
"""

import json
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..files.text import existing_file
from .journal import MAX_BYTES, backup_of, read_journal
from .migration import upgraded_header
from .record import Header, Record

FORMAT = 3
HEADER, PLAN, ANSWERS, TRIALS = "session.json", "plan.json", "answers.csv", "trials.csv"


def is_record(folder: str | Path) -> bool:
    """Whether this is the folder of one participant's session, even if it has lost a file."""
    folder = Path(folder)
    journal = (folder / ANSWERS).is_file() or backup_of(folder / ANSWERS).is_file()
    return (folder / HEADER).is_file() + (folder / PLAN).is_file() + journal >= 2


def _read_json(path: Path) -> tuple[dict[str, Any], int]:
    """A file's content, and its format."""
    content = existing_file(path, MAX_BYTES).read_bytes()
    try:
        stored = dict(json.loads(content))
        version = stored.pop("format")
    except (ValueError, TypeError, KeyError, RecursionError):
        raise _damaged(path) from None
    if version not in range(1, FORMAT + 1):
        raise InputError(
            f"{path} has format {version!r}, and this cuelab reads up to format {FORMAT}. Update cuelab."
        )
    return stored, version


def _damaged(path: Path) -> InputError:
    return InputError(f"{path} is damaged, or not part of a cuelab record. Restore it from a copy.")


def read_header(folder: Path) -> Header:
    stored, version = _read_json(folder / HEADER)
    try:
        header = Header(**upgraded_header(stored, version))
        _ = header.cell, header.study_name
    except (TypeError, LookupError, AttributeError, ZeroDivisionError):
        raise _damaged(folder / HEADER) from None
    return header


def read_record(folder: str | Path) -> Record:
    """The record in a participant's folder, also while its session runs or after a crash."""
    folder = Path(folder)
    header, plan, entries = read_header(folder), _read_json(folder / PLAN)[0], read_journal(folder / ANSWERS)
    for name, mark in (PLAN, plan.get("session")), (ANSWERS, entries[0].value if entries else header.mark):
        if mark != header.mark:
            raise InputError(f"{folder / name} is not of this session. Restore the whole folder from a copy.")
    try:
        record = Record(
            folder, header, [dict(zip(plan["columns"], row, strict=True)) for row in plan["rows"]]
        )
        for entry in entries:
            record.add(entry)
    except (ValueError, TypeError, LookupError):
        raise _damaged(folder / PLAN) from None
    return record
