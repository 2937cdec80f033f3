"""Whose records a folder holds. Every command that lists, pays, analyses or exports asks `find_records`."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path

from ...errors import InputError
from ..ids import folded
from ..journal import fullest, journal_copies
from ..reading import ANSWERS, HEADER, is_record, read_header, read_record
from ..record import Record
from .contents import Contents, contents_of, originals_first, session_of
from .serving import Served


@dataclass
class Found:
    """Each session once, however often it was copied."""

    records: list[Record] = field(default_factory=list)
    """The fullest copy of each session that is neither withdrawn nor deleted."""
    withdrawn: list[Record] = field(default_factory=list)
    deleted: list[dict[str, str]] = field(default_factory=list)
    """What is kept of each deleted session: participant, source, owed and currency."""
    barred: set[str] = field(default_factory=set)
    """The IDs and pseudonyms of those who withdrew or were deleted, which no other table may bring back."""
    pseudonyms: dict[str, str] = field(default_factory=dict)
    """IDs by their pseudonyms in exports."""
    paid: dict[str, Decimal] = field(default_factory=dict)
    """How much each session has been paid."""
    served: Served = field(default_factory=Served)
    copies: list[Path] = field(default_factory=list)
    """Further copies of `records`."""
    claimed: set[Path] = field(default_factory=set)
    """The full paths of all folders and zip files that hold a record or what is left of one."""
    notes: list[str] = field(default_factory=list)
    """What the experimenter should look into. These name deleted IDs, so they belong in no result."""
    problems: list[str] = field(default_factory=list)
    """Damaged records and IDs that two people have, which have to be mended before an analysis."""

    def holds(self, path: Path) -> bool:
        """Whether a file or folder belongs to a record, and so is no log of its own."""
        path = path.resolve()
        return not self.claimed.isdisjoint((path, *path.parents))


def find_records(paths: str | Path | Iterable[str | Path], visits: bool = False) -> Found:
    """The records in folders and zip files, at any depth. A record's file stands for its record.

    Withdrawals in the folders above count as well, so that naming a backup or an export brings nobody back.
    With `visits`, sessions in different folders may have one ID.
    """
    given = [Path(paths)] if isinstance(paths, str | Path) else [Path(path) for path in paths]
    with_records = {folder for folder in {path.parent for path in given} if is_record(folder)}
    given = [path.parent if path.parent in with_records and path.is_file() else path for path in given]
    found = Found()
    with contents_of(given) as contents:
        deleted = {(row.get("session"), row["participant"]): row for _, row in contents.deleted}
        found.deleted = list(deleted.values())
        above = list(_withdrawn_above(given, contents))
        sessions = _read_copies(contents, found)
    for record in above:
        found.barred.add(record.participant)
        if session_of(record.header) in sessions:
            sessions[session_of(record.header)].append(record)
    for copies in sessions.values():
        _choose_among(copies, found)
    found.barred |= {row["participant"] for _, row in contents.deleted}
    found.barred |= {alias for alias, name in contents.pseudonyms.items() if name in found.barred}
    found.pseudonyms, found.served = contents.pseudonyms, contents.served
    found.paid = {session: amount for _, session, amount in sorted(contents.paid)}
    found.claimed |= {path.resolve() for path in (*contents.records, *contents.zips)}
    found.notes += [f"{path} cannot be opened. Any records in it are left out." for path in contents.unopened]
    found.problems += _shared_ids(found, visits)
    return found


def _withdrawn_above(given: list[Path], contents: Contents) -> Iterator[Record]:
    """The withdrawn records that lie directly in the folders above, whose lists are added to `contents`."""
    for home in {parent for path in given for parent in path.resolve().parents}:
        with suppress(OSError):  # Not every folder above is ours to read.
            contents.read_lists(home, home)
            for path in home.iterdir():
                with suppress(InputError, OSError):
                    journals = journal_copies(path / ANSWERS) if is_record(path) else []
                    # Looking for the word is a hundred times faster than reading the record.
                    marked = any(b",withdrawn," in copy.read_bytes() for copy in journals if copy.exists())
                    if marked and (record := read_record(path)).status == "withdrawn":
                        yield record


def _read_copies(contents: Contents, found: Found) -> dict[str, list[Record]]:
    """The copies of each session that has not been deleted."""
    sessions = defaultdict(list)
    # What a deletion that was cut short has left may be no record any more.
    homes = {home / row["participant"]: row["participant"] for home, row in contents.deleted}
    leftovers = {path: name for path, name in homes.items() if path.is_dir() and not (path / HEADER).exists()}
    for path, readable in contents.records.items():
        if path in leftovers:
            continue
        try:
            header = read_header(readable) if contents.deleted else None
            if header and contents.is_deleted(path, header.participant, session_of(header)):
                leftovers[path] = header.participant
                continue
            record = read_record(readable)
            record.folder = path
            sessions[session_of(record.header)].append(record)
        except (InputError, OSError) as error:
            found.problems.append(str(error).replace(str(readable), str(path)))
    found.barred |= set(leftovers.values())
    found.claimed |= {path.resolve() for path in leftovers}
    found.notes += [
        f"{path} still holds data of {participant}, who was deleted. It is not used; please delete it."
        for path, participant in leftovers.items()
    ]
    return sessions


def _choose_among(copies: list[Record], found: Found) -> None:
    copies.sort(key=lambda copy: originals_first(copy.folder, copy.participant))
    record = copies[fullest([copy.entries for copy in copies])]
    if record.status == "withdrawn":
        found.withdrawn.append(record)
        found.barred |= {copy.participant for copy in copies}
    else:
        found.records.append(record)
        found.copies += [copy.folder for copy in copies if copy is not record]


def _shared_ids(found: Found, visits: bool) -> Iterator[str]:
    owners = {(row.get("study"), folded(row["participant"]), ""): "a deleted record" for row in found.deleted}
    for record in sorted(found.withdrawn + found.records, key=lambda record: record.header.started):
        key = (
            record.header.study_name,
            folded(record.participant),
            str(record.folder.parent) if visits else "",
        )
        if key in owners:
            yield (
                f"{owners[key]} and {record.folder} are different sessions with the ID {record.participant}. "
                f'Give one another ID: cuelab rename "{record.folder.parent}" "{record.folder.name}" NEW_ID\n'
                "If they are one person's two visits, keep them in two folders and classify with --repeats keep."
            )
        owners[key] = str(record.folder)
