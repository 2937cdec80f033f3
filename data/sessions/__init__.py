"""The records of lab sessions: one folder a participant, inside one folder a study."""

from .export import Extras, export_dataset
from .folder import (
    Found,
    Overview,
    Roster,
    Seat,
    StudyFull,
    delete_record,
    find_records,
    latest_header,
    overview,
    reinstate,
    release,
    rename_participant,
    require_same_study,
    study_changes,
    texts_as_run,
    withdraw,
    write_payments,
)
from .ids import checked_id
from .reading import is_record, read_record
from .record import Header, Record
from .recorder import Recorder, SaveError

__all__ = [
    "Extras",
    "Found",
    "Header",
    "Overview",
    "Record",
    "Recorder",
    "Roster",
    "SaveError",
    "Seat",
    "StudyFull",
    "checked_id",
    "delete_record",
    "export_dataset",
    "find_records",
    "is_record",
    "latest_header",
    "overview",
    "read_record",
    "reinstate",
    "release",
    "rename_participant",
    "require_same_study",
    "study_changes",
    "texts_as_run",
    "withdraw",
    "write_payments",
]
