"""What an experimenter does to a record: release, withdraw, reinstate, delete and rename."""

import json
import shutil
from collections.abc import Callable
from contextlib import nullcontext, suppress
from pathlib import Path

from ...errors import InputError
from ...files.moving import Held, patiently, remove, rename
from ..disk import folder_lock, hold, read_list, write_list, write_whole
from ..reading import HEADER, TRIALS
from ..record import Record
from ..recorder import Recorder
from .contents import DELETED, PSEUDONYMS, contents_of, originals_first
from .roster import Roster, Seat, announce_change, writable

Owed = Callable[[Path], dict[str, str]]
"""What to keep for the payment list, given where a session's fullest copy can be read."""


def _mark(folder: str | Path, participant: str, event: str, only_if: str = "") -> Record:
    """Every copy is marked, so that it does not matter which of them somebody tidies away later."""
    seat = Roster(folder).session(participant)
    if only_if not in ("", seat.status):
        raise InputError(f"The session of {participant} is {seat.status}, not {only_if}.")
    record = _add_event(writable(seat), event)
    with folder_lock(Path(folder)):
        announce_change(Path(folder))
    for copy in filter(Path.is_dir, seat.folders[1:]):
        with suppress(InputError, OSError):  # The fullest copy's word goes for one that cannot be changed.
            _add_event(copy, event)
    return record


def _add_event(path: Path, event: str) -> Record:
    with Recorder(path) as recorder:
        recorder.event(event)
        recorder.save()
        return recorder.record


def release(folder: str | Path, participant: str) -> Record:
    """Mark an unfinished session as abandoned, so that its slot is given out again."""
    return _mark(folder, participant, "abandoned", only_if="unfinished")


def withdraw(folder: str | Path, participant: str) -> Record:
    """Mark a participant as withdrawn: their data are not analysed or exported, and their slot is free."""
    return _mark(folder, participant, "withdrawn")


def reinstate(folder: str | Path, participant: str) -> Record:
    """Undo a withdrawal that was entered by mistake."""
    return _mark(folder, participant, "reinstated", only_if="withdrawn")


def delete_record(folder: str | Path, participant: str, owed: Owed) -> None:
    """Delete a participant's folder, damaged or not. Only the ID and what is `owed` are kept.

    The deletion is noted first. From then on no copy counts, and one that was cut short can be repeated.
    """
    folder = Path(folder)
    roster = Roster(folder)
    seat = roster.session(participant)
    if seat.status == "deleted":
        path = folder / seat.participant
        if any(path in other.folders for other in roster.seats().values()):
            raise InputError(f"The record of {participant} was deleted, and {path} is somebody else's.")
    else:
        path = min(seat.folders, key=lambda copy: originals_first(copy, seat.participant))
    with hold(path) if path.is_dir() else nullcontext(), folder_lock(folder):
        if seat.status != "deleted":
            _note_deletion(folder, seat, path, owed)
        if path.is_dir():
            _erase(path)


def _note_deletion(folder: Path, seat: Seat, path: Path, owed: Owed) -> None:
    with contents_of([folder]) as contents:
        debt = owed(contents.records[seat.folders[0]])
    row = {
        "participant": seat.participant,
        "source": seat.source,
        "study": seat.study,
        "session": seat.session,
    }
    for home in {folder, path.parent} if path.is_dir() else {folder}:
        write_list(home / DELETED, [*read_list(home / DELETED, list[dict[str, str]]), row | debt])
    announce_change(folder)


def _erase(path: Path) -> None:
    """As much as possible goes, even if Excel holds one of the files."""
    shutil.rmtree(path, ignore_errors=True)
    try:
        for file in filter(Path.is_file, path.rglob("*")):
            remove(file)
        if path.exists():
            patiently(lambda: shutil.rmtree(path), path)
    except Held as error:
        raise InputError(
            f"{error} The record counts as deleted. To remove what is left of it, repeat the command."
        ) from None


def rename_participant(folder: str | Path, participant: str, new: str) -> Record:
    """Give a session another ID. Where two have the same, `participant` is the name of one's folder."""
    roster = Roster(folder)
    seat = roster.in_folder(participant) or roster.session(participant)
    path = writable(seat)
    with hold(path), folder_lock(roster.folder):
        target = path.with_name(roster.free_id(new))
        stored = json.loads((path / HEADER).read_bytes())
        stored |= {"participant": target.name, "station": stored["station"] | {"session": seat.session}}
        remove(path / TRIALS)  # It follows from the rest, and is written again.
        rename(path, target)
        write_whole(target / HEADER, json.dumps(stored, indent=1, ensure_ascii=False).encode())
        announce_change(roster.folder)
        # Of two with one ID, only the one in the ID's own folder can have been exported.
        names = read_list(path.parent / PSEUDONYMS, dict[str, str])
        if path.name == seat.participant and seat.participant in names:
            names[target.name] = names.pop(seat.participant)
            write_list(path.parent / PSEUDONYMS, names)
    return _add_event(target, "renamed")  # With this entry it is fuller than any copy under the old ID.
