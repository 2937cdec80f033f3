"""Writing a record. A `Recorder` is the only writer of its participant's folder while it is open."""

import json
import shutil
from contextlib import ExitStack
from dataclasses import asdict, replace
from datetime import datetime
from pathlib import Path
from typing import Self

import pandas as pd

from ..errors import InputError
from ..files.moving import rename
from ..files.tables import as_text
from .disk import BOM, GrowingFile, csv_line, hold, sync_folder, write_whole
from .journal import Entry, backup_of, journal_content, journal_line
from .reading import ANSWERS, FORMAT, HEADER, PLAN, TRIALS, read_record
from .record import Header, Record, Row, cell_text


class SaveError(InputError):
    """The record could not be written. `Recorder.save` tries again."""

    def __init__(self, path: Path, cause: OSError) -> None:
        self.detail = f"{path} ({cause.strerror or cause})"
        super().__init__(
            f"Cannot write {self.detail}. "
            "Is the disk full, the network drive gone, or the file open in Excel? "
            "All earlier answers are safe, and the session can be resumed."
        )


def now(clock: float | None = None) -> str:
    """The local time, or that of a reading of `time.time()`."""
    moment = datetime.now() if clock is None else datetime.fromtimestamp(clock)
    return moment.astimezone().isoformat(timespec="milliseconds")


def plan_rows(plan: pd.DataFrame) -> list[Row]:
    """A trial table in Python's own types, with None for an empty cell."""
    cells = plan.to_numpy(object, na_value=None).tolist()  # type: ignore[arg-type]
    names = list(plan.columns)
    return [dict(zip(names, row, strict=True)) for row in cells]


def create_record(folder: Path, header: Header, plan: pd.DataFrame) -> None:
    """Make the folder appear with all its files, or not at all. The caller holds the study folder's lock."""
    scratch = folder.with_name(".starting")
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir()
    header = replace(header, started=now())
    rows = [list(row.values()) for row in plan_rows(plan)]
    planned = {"format": FORMAT, "session": header.mark, "columns": list(plan), "rows": rows}
    journal, _ = journal_content([Entry(header.started, "started", value=header.mark)])
    described = json.dumps({"format": FORMAT, **asdict(header)}, indent=1, ensure_ascii=False)
    try:
        write_whole(scratch / PLAN, json.dumps(planned).encode())
        write_whole(scratch / ANSWERS, journal)
        write_whole(scratch / HEADER, described.encode())
        rename(scratch, folder)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    sync_folder(folder.parent)


class Scribe:
    """Adds answers and events to a record in memory."""

    def __init__(self, record: Record) -> None:
        self.record = record

    def answer(
        self,
        screen: str,
        value: str | float,
        rt: float | None,
        completes: int | None = None,
        clock: float | None = None,
    ) -> None:
        """Record an answer; `completes` is the trial whose last answer it is."""
        self._add(Entry(now(clock), "answer", screen, _one_line(value), _seconds(rt), cell_text(completes)))

    def event(self, name: str, screen: str = "", value: str = "", seconds: float | None = None) -> None:
        """Record what is no answer. An event that befalls a trial's screen marks that trial as interrupted."""
        self._add(Entry(now(), name, screen, _one_line(value), _seconds(seconds)))

    def _add(self, entry: Entry) -> None:
        self.record.add(entry)


def _one_line(value: str | float) -> str:
    return " ".join(cell_text(value).splitlines())


def _seconds(seconds: float | None) -> str:
    return "" if seconds is None else cell_text(round(seconds, 4))


class Recorder(Scribe):
    """Holds a participant's lock. Answers and events go into `record` at once, and to disk with `save`."""

    def __init__(self, folder: Path) -> None:
        self._lock = ExitStack()
        self._lock.enter_context(hold(folder))
        try:
            super().__init__(read_record(folder))
            durable = self.record.source != "simulated"
            journal, self._check = journal_content(self.record.entries)
            table = BOM + csv_line(self.record.columns) + b"".join(map(self._trial_line, self.record.rows))
            twins = folder / ANSWERS, backup_of(folder / ANSWERS)
            self._journals = [GrowingFile(path, journal, durable=durable) for path in twins]
            self._trials = GrowingFile(folder / TRIALS, table, durable=durable)
        except BaseException as error:
            self.close()
            if isinstance(error, OSError):
                raise SaveError(folder, error) from None
            raise
        self._unsaved: dict[GrowingFile, list[bytes]] = {file: [] for file in (*self._journals, self._trials)}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._lock.close()

    def save(self) -> None:
        """Return once every entry is on disk. After a `SaveError` the rest is kept for another try."""
        for file, waiting in self._unsaved.items():
            if lines := waiting.copy():
                try:
                    file.append(b"".join(lines))
                except OSError as error:
                    raise SaveError(file.path, error) from None
                del waiting[: len(lines)]

    def _add(self, entry: Entry) -> None:
        line, self._check = journal_line(entry, self._check)
        self.record.add(entry)
        for journal in self._journals:
            self._unsaved[journal].append(line)
        if entry.completes:
            self._unsaved[self._trials].append(self._trial_line(self.record.rows[-1]))

    def _trial_line(self, row: Row) -> bytes:
        return csv_line(as_text(cell_text(row[name])) for name in self.record.columns)
