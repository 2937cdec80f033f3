"""Who has which ID and which counterbalancing slot."""

import math
import secrets
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

import pandas as pd

from ...errors import InputError
from ..disk import LOCKS, folder_lock
from ..ids import checked_id, folded
from ..journal import Entry, fullest, read_journal
from ..reading import ANSWERS, HEADER, is_record, read_header
from ..record import Header, Record, status_of
from ..recorder import Recorder, create_record
from .contents import LISTS, Contents, contents_of, originals_first, session_of
from .payments import PAYMENT_FILES

HOLDS_SLOT = ("unfinished", "finished")
CHANGED = f"{LOCKS}/changed"
"""Holds another word after each change of an ID or a slot, which tells other processes to look again."""

Plan = Callable[[int], pd.DataFrame]
"""The trials for a slot."""


class StudyFull(InputError):
    """Every place is taken."""


@dataclass(frozen=True)
class Seat:
    """What the roster knows of a session."""

    participant: str
    study: str
    source: str
    slot: int
    status: str
    """A record's status, or deleted."""
    session: str = ""
    started: str = ""
    folders: tuple[Path, ...] = ()
    """Its copies, the fullest first. That of a zipped one does not exist."""
    key: str = ""
    """The fingerprint of its browser's key, which outlasts a change of ID."""


def quotas(places: int, cells: int) -> list[int]:
    """Each cell's places. Those that cannot be shared out evenly go to the first cells."""
    return [len(range(cell, places, cells)) for cell in range(cells)]


def open_cells(held: Iterable[int], cells: int, places: int | None) -> dict[int, int]:
    """How many of the `held` slots are in each cell that still has a place."""
    filled = Counter([slot % cells for slot in held])
    limits = quotas(places, cells) if places else [math.inf] * cells
    return {cell: filled[cell] for cell in range(cells) if filled[cell] < limits[cell]}


def next_slot(held: Iterable[int], cells: int, places: int | None = None) -> int:
    """The first free slot in one of the emptiest cells that still have a place."""
    taken = list(held)
    if not (filled := open_cells(taken, cells, places)):
        raise StudyFull(f"All {places} places of the study are taken.")
    fewest, used = min(filled.values()), set(taken)
    emptiest = [cell for cell, people in filled.items() if people == fewest]
    return min(next(slot for slot in count(cell, cells) if slot not in used) for cell in emptiest)


def announce_change(folder: Path) -> bytes:
    """The caller holds the folder's lock."""
    (folder / CHANGED).write_bytes(word := secrets.token_hex(8).encode())
    return word


class Roster:
    """A folder's IDs and slots. One that is kept reads each record once, so a start costs the same at any N."""

    def __init__(self, folder: str | Path, *, names_only: bool = False) -> None:
        """With `names_only` no record is read, which is enough to start sessions that take no slot."""
        self.folder, self._names_only = Path(folder), names_only
        if self.folder.exists() and not self.folder.is_dir():
            raise InputError(f"{folder} is a file, but sessions need a folder.")
        if is_record(self.folder):
            raise InputError(f"{folder} is one participant's record. Name the folder that it lies in.")
        self._seats: dict[str, Seat] = {}
        self._names: dict[str, str] = {}
        """Every ID and file name that is in use, by its folded form."""
        self._read: dict[Path, tuple[object, Seat]] = {}
        """Each copy as it was read, with its files' sizes and times."""
        self._change: bytes | None = None

    def seats(self) -> Mapping[str, Seat]:
        """Every session by its ID. Of two with one ID, the second goes by its folder's path."""
        change = (self.folder / CHANGED).read_bytes() if (self.folder / CHANGED).is_file() else b""
        if change != self._change:
            self._look_again()
            self._change = change
        return self._seats

    def seat(self, participant: str) -> Seat | None:
        """The session that has this ID, in any letter case."""
        return self.seats().get(self._names.get(folded(participant), ""))

    def session(self, name: str) -> Seat:
        """The one session that an experimenter means by an ID, or by the folder of its record."""
        seats = self.seats().values()
        meant = [seat for seat in seats if seat.participant == name]
        if len(meant) > 1:
            folders = " and ".join(
                str(seat.folders[0]) if seat.folders else "a deleted record" for seat in meant
            )
            raise InputError(f"{folders} both have the ID {name}. First give one another: cuelab rename.")
        if seat := meant[0] if meant else self.in_folder(name):
            return seat
        if not (alike := self.seat(name)):
            if is_record(path := self.folder / checked_id(name)):
                read_header(path)  # Says what is wrong with it.
            raise InputError(f"{self.folder} has no session of {name}.")
        if alike.participant == checked_id(name):
            return alike
        raise InputError(f"{self.folder} has no session of {name}. Did you mean {alike.participant}?")

    def in_folder(self, name: str) -> Seat | None:
        """The session with a copy in this subfolder. As text, since on Windows the paths a and A are equal."""
        path = str(self.folder / name)
        return next((seat for seat in self.seats().values() if path in map(str, seat.folders)), None)

    def free_id(self, participant: str) -> str:
        """The ID, once it is known to be safe and not yet used in this folder."""
        participant = checked_id(participant)
        seat, name = self.seat(participant), self._names.get(folded(participant))
        if seat and seat.status == "deleted":
            raise InputError(f"The ID {participant} belonged to a record that was deleted. Choose another.")
        if folded(participant) in (*LISTS, *PAYMENT_FILES):
            raise InputError(f"The ID {participant} is the name of one of cuelab's files. Choose another.")
        if name not in (None, participant):
            raise InputError(
                f"The ID {participant} differs only in case from {name} in {self.folder}. Choose another."
            )
        if name or (self.folder / participant).exists():
            remedy = "Choose another ID, or add --resume to go on with that session."
            raise InputError(f"The ID {participant} exists in {self.folder}. {remedy}")
        return participant

    def holders(self, study: str) -> list[Seat]:
        """The people who hold a slot of this study."""
        return [
            seat
            for seat in self.seats().values()
            if seat.status in HOLDS_SLOT and seat.source == "person" and seat.study == study
        ]

    def start(
        self, header: Header, plan: Plan, *, any_slot: bool = True, places: int | None = None
    ) -> Recorder:
        """Claim the header's ID and the next free slot, or without `any_slot` its own, and open the new record.

        Only people hold slots. Once each cell has its share of `places`, the next gets `StudyFull`.
        """
        header = replace(header, participant=self.free_id(header.participant))
        path = self.folder / header.participant
        with folder_lock(self.folder):
            self.free_id(header.participant)
            if header.source == "person":
                header = replace(header, slot=self._slot_for(header, any_slot, places))
            create_record(path, header, plan(header.slot))
            try:
                recorder = Recorder(path)
            except BaseException:
                announce_change(self.folder)
                raise
            self._change = announce_change(self.folder)
            self._add(_seat(recorder.record.header, "unfinished", path))
            return recorder

    def note(self, record: Record) -> None:
        """Take notice that a session which this process holds open has changed its status."""
        if seat := self._seats.get(record.participant):
            self._seats[record.participant] = replace(seat, status=record.status)

    def held(self, study: str, cells: int, places: int | None) -> list[int]:
        """The slots that people hold. Another process frees one without a word, so a full cell gets a second look."""
        slots = [seat.slot for seat in self.holders(study)]
        if len(open_cells(slots, cells, places)) == cells:
            return slots
        self._look_again()
        return [seat.slot for seat in self.holders(study)]

    def _slot_for(self, header: Header, any_slot: bool, places: int | None) -> int:
        if any_slot:
            cells = len(header.cells)
            return next_slot(self.held(header.study_name, cells, places), cells, places)
        holders = self.holders(header.study_name)
        if names := [seat.participant for seat in holders if seat.slot == header.slot]:
            raise InputError(
                f"Slot {header.slot} is held by {names[0]}. Choose another, or leave out --slot."
            )
        return header.slot

    def _add(self, seat: Seat) -> None:
        self._seats[str(seat.folders[0]) if seat.participant in self._seats else seat.participant] = seat
        self._names[folded(seat.participant)] = seat.participant

    def _look_again(self) -> None:
        files = self.folder.iterdir() if self.folder.is_dir() else ()
        self._seats, self._names = {}, {folded(path.name): path.name for path in files}
        with contents_of([] if self._names_only else [self.folder]) as contents:
            if self._names_only:
                contents.read_lists(self.folder, self.folder)
            for _, row in contents.deleted:
                if row["participant"] not in self._seats:
                    self._add(Seat(row["participant"], row.get("study", ""), row["source"], 0, "deleted"))
            sessions = defaultdict(list)
            for path in contents.records:
                # Somebody else's damaged record must not keep a participant waiting.
                with suppress(InputError, OSError):
                    seat = self._copy(path, contents)
                    if not contents.is_deleted(path, seat.participant, seat.session):
                        sessions[seat.session].append(seat)
            for copies in sessions.values():
                self._add(copies[0] if len(copies) == 1 else _merged(copies, contents))

    def _copy(self, path: Path, contents: Contents) -> Seat:
        readable = contents.records[path]
        files = [file.stat() for file in (readable / HEADER, readable / ANSWERS) if file.exists()]
        state = [(file.st_size, file.st_mtime_ns) for file in files]
        if path not in self._read or self._read[path][0] != state:
            self._read[path] = state, _seat(read_header(readable), status_of(_entries(readable)), path)
        return self._read[path][1]


def _seat(header: Header, status: str, path: Path) -> Seat:
    known = header.participant, header.study_name, header.source, header.slot
    return Seat(*known, status, session_of(header), header.started, (path,), header.station.get("key", ""))


def _entries(record: Path) -> list[Entry]:
    """Whoever has a damaged journal counts as unfinished, and so keeps their slot."""
    with suppress(InputError):
        return read_journal(record / ANSWERS)
    return []


def _merged(copies: list[Seat], contents: Contents) -> Seat:
    copies.sort(key=lambda copy: originals_first(copy.folders[0], copy.participant))
    best = copies.pop(fullest([_entries(contents.records[copy.folders[0]]) for copy in copies]))
    return replace(best, folders=tuple(copy.folders[0] for copy in [best, *copies]))


def writable(seat: Seat) -> Path:
    """The folder to write a session's next entry into."""
    if seat.status == "deleted":
        raise InputError(f"The record of {seat.participant} was deleted.")
    if not seat.folders[0].is_dir():
        raise InputError(f"{seat.folders[0]} is in a zip file. Unpack it first.")
    return seat.folders[0]


def find_record(folder: Path, participant: str) -> Path:
    """The folder of an existing record."""
    return writable(Roster(folder).session(participant))
