"""One participant's record: what was planned, and what has happened since."""

import json
import math
import zlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from .journal import Entry
from .keys import demographic_key, estimate_key, help_key, trial_key

ESTIMATES = ["base_rate_estimate", "discrimination_rate_estimate"]

TIMEOUT = "timeout"
"""The answer to a choice whose deadline has passed."""

Row = dict[str, Any]
"""A row of the trial table; None stands for an empty cell."""


@dataclass(frozen=True)
class Header:
    """What session.json holds."""

    participant: str
    source: str
    """person, pilot, robot or simulated."""
    slot: int
    cells: list[str]
    """The study's counterbalancing cells."""
    seed: int
    language: str
    study: dict[str, Any]
    texts: dict[str, str]
    robot: str = ""
    started: str = ""
    station: dict[str, Any] = field(default_factory=dict)
    """Software versions, and the display's size and refresh rate."""
    online: bool = False
    answers: list[str] = field(default_factory=lambda: ["choice", "rt", "confidence", "interrupted"])
    """The columns that the journal adds to the plan's."""

    @property
    def study_name(self) -> str:
        return str(self.study["name"])

    @property
    def mark(self) -> str:
        """What the plan and the journal carry, to show that they are of this session."""
        return str(zlib.crc32(f"{self.seed}/{self.started}".encode()))

    @property
    def cell(self) -> str:
        return self.cells[self.slot % len(self.cells)]


@dataclass
class Opening:
    """A look into one cell of an information board, in seconds from the onset of the trial."""

    cell: str
    onset: float
    offset: float | None = None
    """None while it is open."""


def cell_text(cell: object) -> str:
    """A value as the record spells it: 1 rather than 1.0, and nothing for None."""
    return "" if cell is None else str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def status_of(entries: Iterable[Entry]) -> str:
    """unfinished, finished, abandoned, declined (to consent), failed (the control questions) or withdrawn."""
    status, withdrawn = "unfinished", False
    for entry in entries:
        if entry.event in ("finished", "declined", "failed", "abandoned"):
            status = entry.event
        elif entry.event == "resumed" and status == "abandoned":
            status = "unfinished"
        elif entry.event in ("withdrawn", "reinstated"):
            withdrawn = entry.event == "withdrawn"
    return "withdrawn" if withdrawn else status


class Record:
    """A session's plan and journal, and the tables that follow from them."""

    def __init__(self, folder: Path, header: Header, plan: list[Row]) -> None:
        self.folder, self.header, self.plan = folder, header, plan
        self.participant, self.source = header.participant, header.source
        self.entries: list[Entry] = []
        self.answers: dict[str, str] = {}
        """The answers by screen."""
        self.rows: list[Row] = []
        """The finished trials."""
        self.opened: dict[str, list[Opening]] = {}
        """The openings by screen."""
        self.events: dict[tuple[str, str], str] = {}
        """The value of each event, by its name and screen."""
        self.columns = list(dict.fromkeys(["participant", "study", "source", *plan[0], *header.answers]))
        self._planned = {str(row["trial"]): row for row in plan}
        self._befallen: list[Entry] = []
        self._times: dict[str, str] = {}
        self._interrupted: set[str] = set()
        self._away: dict[str, float] = defaultdict(float)

    def add(self, entry: Entry) -> None:
        """Take in the journal's next entry."""
        self.entries.append(entry)
        if entry.event == "answer":
            self.answers[entry.screen], self._times[entry.screen] = entry.value, entry.rt
        elif entry.event == "opened":
            self.opened.setdefault(entry.screen, []).append(Opening(entry.value, float(entry.rt)))
        elif entry.event == "closed":
            self.opened[entry.screen][-1].offset = float(entry.rt)
        else:
            self._befall(entry)
        if entry.completes:
            self.rows.append(self._row(entry.completes))

    def _befall(self, entry: Entry) -> None:
        self._befallen.append(entry)
        self.events[entry.event, entry.screen] = entry.value
        trial = entry.screen.split("/")[1] if entry.screen.startswith("trial/") else ""
        if entry.event == "shown":
            self._planned[trial].update(json.loads(entry.value))
        else:
            self._interrupted.add(trial)
        if entry.event == "away":
            self._away[trial] += float(entry.value)

    def _row(self, trial: str) -> Row:
        planned, choice = self._planned[trial], trial_key(int(trial), "choice")
        late, seconds = self.answers[choice] == TIMEOUT, self._times[choice]
        known: Row = {
            "choice": None if late else self.answers[choice],
            "rt": float(seconds) if seconds and not late else None,
            "timeout": int(late),
            "interrupted": int(trial in self._interrupted),
            "disrupted": int(("disrupted", choice) in self.events),
            "away": round(self._away.get(trial, 0.0), 3),
            "device": self.header.station.get("device", ""),
        }
        if planned.get("board"):
            cells, onsets, offsets = (
                " ".join(cell_text(each[i]) for each in self._search(trial)) for i in range(3)
            )
            known |= {"search": cells or "none", "search_onsets": onsets, "search_offsets": offsets}
        row = {
            **planned,
            "participant": self.participant,
            "study": self.header.study_name,
            "source": self.source,
        }
        for name in self.header.answers:
            # Any other column is the number given on the trial's screen of that name.
            number = None if name in known else self.answers.get(trial_key(int(trial), name))
            row[name] = float(number) if number else known.get(name)
        return row

    def _search(self, trial: int | str) -> list[tuple[str, float, float]]:
        """Each opening's cell, onset and offset. The choice closes what is still open."""
        choice = trial_key(int(trial), "choice")
        end = float(self._times[choice] or 0)
        return [
            (each.cell, each.onset, max(each.onset, end if each.offset is None else each.offset))
            for each in self.opened.get(choice, [])
        ]

    def is_void(self, trial: int) -> bool:
        """Whether the trial is neither paid nor charged, as the server could not vouch for it."""
        return ("voided", trial_key(trial, "choice")) in self.events

    @property
    def status(self) -> str:
        return status_of(self._befallen)

    @property
    def trials(self) -> pd.DataFrame:
        """The finished trials, as in trials.csv."""
        text = {name for row in self.plan for name, cell in row.items() if isinstance(cell, str)}
        text |= {"participant", "study", "source", "choice", "search", "search_onsets", "search_offsets"}
        return pd.DataFrame(
            {
                name: [
                    ("" if name in text else math.nan) if row[name] is None else row[name]
                    for row in self.rows
                ]
                for name in self.columns
            }
        )

    @property
    def estimates(self) -> pd.DataFrame:
        """The participant's estimates of the two rates, as shares, a row for each block asked about."""
        rows = []
        for block, first in {row["block"]: row for row in self.plan}.items():
            keys = [estimate_key(block, name.removesuffix("_estimate")) for name in ESTIMATES]
            if keys[0] in self.answers:
                shares = [float(self.answers.get(key, "nan")) / 100 for key in keys]
                rows.append((self.participant, first["condition"], first["phase"], *shares))
        return pd.DataFrame(rows, columns=["participant", "condition", "phase", *ESTIMATES])

    @property
    def demographics(self) -> Mapping[str, str]:
        prefix = demographic_key("")
        return {
            key.removeprefix(prefix): text for key, text in self.answers.items() if key.startswith(prefix)
        }

    @property
    def questionnaires(self) -> pd.DataFrame:
        """A row for each answered item, without free text."""
        rows = [
            (self.participant, *key.removeprefix("questionnaire/").rsplit("/", 1), answer)
            for key, answer in self.answers.items()
            if key.startswith("questionnaire/")
        ]
        return pd.DataFrame(rows, columns=["participant", "questionnaire", "item", "answer"])

    @property
    def scores(self) -> dict[str, float]:
        """Those of the questionnaires that were finished."""
        return {name: float(value) for (event, name), value in self.events.items() if event == "scored"}

    @property
    def attention_failed(self) -> int:
        """How many attention checks were answered wrongly."""
        return sum(event == "inattentive" for event, _ in self.events)

    @property
    def openings(self) -> pd.DataFrame:
        """A row for each opening of a cell in the finished trials."""
        rows = [
            (self.participant, row["trial"], number, *opening)
            for row in self.rows
            for number, opening in enumerate(self._search(row["trial"]), 1)
        ]
        return pd.DataFrame(rows, columns=["participant", "trial", "opening", "cell", "onset", "offset"])

    @property
    def away(self) -> float:
        """Seconds for which the browser's page was hidden."""
        return round(sum(self._away.values()), 3)

    @property
    def control_attempts(self) -> int:
        """The most attempts that any set of control questions took; 0 if none was asked."""
        return max((int(key.split("/")[2]) for key in self.answers if key.startswith("control/")), default=0)

    @property
    def control_failed(self) -> bool:
        """Whether the experimenter had to be called or, online, the session ended."""
        return any(entry.screen.startswith(help_key("")) or entry.event == "failed" for entry in self.entries)

    @property
    def interruptions(self) -> int:
        """How often the session was paused or resumed."""
        return sum(entry.event in ("paused", "resumed") for entry in self.entries)
