"""Those who withdrew stay out of the trials, and their IDs out of the results."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from ...sessions.folder import Found
from ...sessions.ids import folded
from ..cells.column import plain_id
from ..log import WITHHELD
from .exclusions import SESSION_COLUMNS


@dataclass(frozen=True)
class Barred:
    """The IDs of those who declined, withdrew or were deleted."""

    spelt: frozenset[str]
    ids: frozenset[str]
    """Without what Excel may change."""
    others: frozenset[str]
    """The IDs of the other records. Beside a withdrawn 007, a record 7 is somebody else."""

    @staticmethod
    def of(found: Found) -> "Barred":
        declined = {record.participant for record in found.records if record.status == "declined"}
        others = {record.participant for record in found.records} - declined - found.barred
        ids = found.barred | declined
        return Barred(frozenset(map(folded, ids)), frozenset(map(plain_id, ids)), frozenset(others))

    def __contains__(self, participant: str) -> bool:
        return bool(self.ids) and participant not in self.others and plain_id(participant) in self.ids

    def among(self, participants: "pd.Series[str]") -> "pd.Series[bool]":
        names = participants.unique().tolist() if self.ids else []
        return participants.isin([name for name in names if name in self])

    def removed(self, participants: Iterable[str]) -> tuple[str, ...]:
        return tuple(name for name in participants if name not in self)

    def hidden_in(self, path: str) -> str:
        """A path without those of its parts that hold one of the IDs, as `ben - Copy` and `ben_notes.txt` do."""
        if not self.ids:
            return path
        return "/".join(WITHHELD if self._is_in(part) else part for part in path.split("/"))

    def _is_in(self, name: str) -> bool:
        """A short ID must stand there as a word of its own, so that the ID 1 does not hide exp1 or 001."""
        name, is_another = folded(name), name in self.others
        words = re.findall(r"[^\W_]+", name) + re.findall(r"^\d+", name)
        return not is_another and any(one in (name if len(one) > 2 else words) for one in self.spelt)


def without_ids(sessions: pd.DataFrame, found: Found) -> pd.DataFrame:
    """The sessions with those who declined, withdrew or were deleted at the end: counted, but not named."""
    refused = sessions["status"] == "declined"
    gone = [(source, "declined") for source in sessions["source"][refused]]
    gone += [(record.source, "withdrawn") for record in found.withdrawn]
    gone += [(row["source"], "withdrawn") for row in found.deleted]
    if not gone:
        return sessions
    blank = SESSION_COLUMNS | {"participant": WITHHELD, "trials": 0, "device": ""}
    rows = pd.DataFrame([blank | {"source": source, "status": status} for source, status in gone])
    return pd.concat([sessions[~refused], rows], ignore_index=True)
