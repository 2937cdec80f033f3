"""What lies in a folder, at any depth and inside zip files, before any record is read."""

import hashlib
import os
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from ...errors import InputError
from ..disk import damaged_list, read_list
from ..ids import folded
from ..reading import HEADER, PLAN, is_record
from ..record import Header
from .serving import SERVED, Served, read_served

DELETED = "deleted.json"
"""All that is kept of deleted records: each ID, so that it stays taken, and what is owed."""
PSEUDONYMS = "pseudonyms.json"
"""Who has which pseudonym in exports. It stays with the records, and is no part of the data set."""
PAID = "paid.json"
"""How much each session has been paid, as the experimenter has noted it."""
LISTS = (DELETED, PSEUDONYMS, PAID, SERVED)
MAX_UNPACKED_BYTES = 2_000_000_000
OTHER_ARCHIVES = (".7z", ".rar", ".tar", ".tar.gz", ".tgz")


def session_of(header: Header) -> str:
    """What all copies of one session share, even after a change of ID, and no other session has."""
    first = hashlib.sha256(f"{header.participant}/{header.mark}".encode()).hexdigest()[:16]
    return str(header.station.get("session", first))


def originals_first(path: Path, participant: str) -> tuple[bool, bool, int]:
    """The order of a session's copies: unzipped, named by the ID, and not in a subfolder."""
    return not path.is_dir(), path.name != participant, len(path.parts)


@dataclass
class Contents:
    records: dict[Path, Path] = field(default_factory=dict)
    """Each record's folder as its user knows it, and where it can be read: a zipped one has been unpacked."""
    zips: set[Path] = field(default_factory=set)
    """Those that hold records."""
    deleted: list[tuple[Path, dict[str, str]]] = field(default_factory=list)
    """The rows of every deleted.json, each with its folder."""
    pseudonyms: dict[str, str] = field(default_factory=dict)
    """IDs by pseudonym."""
    paid: list[tuple[datetime, str, Decimal]] = field(default_factory=list)
    """When each payment was noted, its session, and how much that had been paid by then."""
    served: Served = field(default_factory=Served)
    """That of the first folder that a server has used."""
    unopened: list[Path] = field(default_factory=list)
    """Archives and forbidden folders, which could hold records."""

    def is_deleted(self, path: Path, participant: str, session: str) -> bool:
        """A row that names no session goes for whoever has its ID in or below its folder."""
        return any(
            row["session"] == session
            if "session" in row
            else folded(row["participant"]) == folded(participant)
            and path.resolve().is_relative_to(home.resolve())
            for home, row in self.deleted
        )

    def read_lists(self, folder: Path, known_as: Path) -> None:
        rows = read_list(folder / DELETED, list[dict[str, str]])
        if not all({"participant", "source"} <= row.keys() for row in rows):
            raise damaged_list(folder / DELETED)
        self.deleted += [(known_as, row) for row in rows]
        names = read_list(folder / PSEUDONYMS, dict[str, str])
        self.pseudonyms |= {pseudonym: participant for participant, pseudonym in names.items()}
        try:
            for row in read_list(folder / PAID, list[dict[str, str]]):
                self.paid.append((datetime.fromisoformat(row["time"]), row["session"], Decimal(row["paid"])))
        except (LookupError, ValueError, ArithmeticError):
            raise damaged_list(folder / PAID) from None
        if not self.served.study:
            self.served = read_served(folder)


@contextmanager
def contents_of(paths: Iterable[Path]) -> Iterator[Contents]:
    """The contents of folders and zip files. What was unpacked lasts as long as the block."""
    contents, seen = Contents(), set()

    def search(path: Path, known_as: Path) -> None:
        if (real := os.path.realpath(path)) in seen:  # Given twice, or reached again by a link.
            return
        seen.add(real)
        if not path.is_dir():
            if path.suffix.lower() == ".zip":
                search_zip(path, known_as)
            elif path.name.lower().endswith(OTHER_ARCHIVES):
                contents.unopened.append(known_as)
        elif is_record(path):
            contents.records[known_as] = path
        else:
            contents.read_lists(path, known_as)
            for entry in sorted(os.scandir(path), key=lambda entry: entry.name):
                is_archive = entry.name.lower().endswith((".zip", *OTHER_ARCHIVES))
                leads_up = entry.is_symlink() and Path(real).is_relative_to(os.path.realpath(entry))
                if (is_archive or entry.is_dir()) and not entry.name.startswith(".") and not leads_up:
                    try:
                        search(path / entry.name, known_as / entry.name)
                    except PermissionError:
                        contents.unopened.append(known_as / entry.name)

    def search_zip(path: Path, known_as: Path) -> None:
        unpacked, before = Path(scratch.enter_context(TemporaryDirectory())), len(contents.records)
        try:
            _unpack(path, unpacked)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):  # The last is for a password.
            contents.unopened.append(known_as)
            return
        search(unpacked, known_as)
        if len(contents.records) > before:
            contents.zips.add(known_as)

    with ExitStack() as scratch:
        for path in paths:
            if path.exists():
                search(path, path)
        yield contents


def _unpack(path: Path, into: Path) -> None:
    """Only what records are read from."""
    with zipfile.ZipFile(path) as archive:
        members = [
            member
            for member in archive.infolist()
            if (name := PurePosixPath(member.filename).name) in (HEADER, PLAN, *LISTS) or "answers" in name
        ]
        if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
            raise InputError(f"{path} holds more than {MAX_UNPACKED_BYTES / 1e9:g} GB of records. Unpack it.")
        archive.extractall(into, members)
