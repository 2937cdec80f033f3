"""A study's folder of records, which several stations may share, and which people copy, zip and merge."""

from .corrections import delete_record, reinstate, release, rename_participant, withdraw
from .finding import Found, find_records
from .overview import Overview, overview
from .payments import write_payments
from .roster import Roster, Seat, StudyFull, find_record
from .versions import latest_header, require_same_study, study_changes, texts_as_run

__all__ = [
    "Found",
    "Overview",
    "Roster",
    "Seat",
    "StudyFull",
    "delete_record",
    "find_record",
    "find_records",
    "latest_header",
    "overview",
    "reinstate",
    "release",
    "rename_participant",
    "require_same_study",
    "study_changes",
    "texts_as_run",
    "withdraw",
    "write_payments",
]
