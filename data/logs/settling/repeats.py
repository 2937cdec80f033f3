"""Trials that occur twice, a person's visits, and the order of each participant's trials."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...trials import take_rows
from ..cells.header import CUE
from ..layout import Layout
from ..log import Account

_SLOT = ["person", "session", "condition", "phase", "block", "place"]
_VARIED = 5
"""So many different times tell a person's trials apart."""


def _is_in_order(trials: pd.DataFrame) -> bool:
    """Whether each person's logged `number` only rises, so that no trial can stand twice."""
    people, numbers = np.diff(trials["person"]), trials["number"].to_numpy()
    return not np.isnan(numbers).any() and bool(((people > 0) | (people == 0) & (np.diff(numbers) > 0)).all())


def _marked(trials: pd.DataFrame) -> pd.DataFrame:
    """With each trial's `place` in its file, and its time and confidence as any program would save them."""
    place = trials["number"]
    if place.hasnans:
        place = place.fillna(trials.groupby(["person", "file"]).cumcount() + 1)
    measures = trials.reindex(columns=["rt", "confidence"]).round(4)
    return trials.assign(place=place, time=measures["rt"], confidence=measures["confidence"])


def marks_of(trials: pd.DataFrame) -> pd.DataFrame:
    """The trials of `suspect` people, with a number for their `slot` in the session and one for their `content`."""
    content = [*filter(CUE.fullmatch, trials.columns), "choice", "time", "confidence"]
    marks = _marked(trials).filter(["file", "number", "own", *_SLOT, *content])[trials["suspect"]]
    return marks.assign(
        slot=marks.groupby(list(marks.filter(_SLOT)), sort=False, dropna=False).ngroup(),
        content=marks.groupby(content, sort=False, dropna=False).ngroup(),
    )


def _share(marked: "pd.Series[bool]", marks: pd.DataFrame) -> NDArray[np.float64]:
    """For each row, the share of its person's rows that are marked."""
    person = marks["person"].to_numpy()
    return np.asarray(np.bincount(person, marked) / np.maximum(np.bincount(person), 1))[person]


def _anywhere(marked: "pd.Series[bool]", marks: pd.DataFrame) -> NDArray[np.bool_]:
    """All rows of those who have a marked one."""
    return _share(marked, marks) > 0


def _often(marked: "pd.Series[bool]", marks: pd.DataFrame) -> "pd.Series[bool]":
    """The marked rows, where they are a quarter of a person's. Two trials can agree by chance, but not so many."""
    return marked & (_share(marked, marks) >= 0.25)


def _copies(marks: pd.DataFrame) -> tuple["pd.Series[bool]", "pd.Series[bool]"]:
    """The rows that certainly give a trial a second time, and those that may.

    It is certain where each slot holds one trial, and the time agrees too or cuelab wrote the row.
    """
    alike, echoes = marks.duplicated(["slot", "content"]), marks.duplicated(["person", "number", "content"])
    one_a_slot = ~_anywhere(marks.duplicated("slot") & ~alike, marks)
    certain = alike & one_a_slot & _anywhere(marks["own"] | marks["time"].notna(), marks)
    elsewhere = alike & ~marks.duplicated(["slot", "content", "file"])
    if (echoes := _often(echoes & ~certain, marks)).any():
        echoes &= marks["time"].groupby(marks["person"]).transform("nunique") >= _VARIED
    return certain, ~certain & (alike & one_a_slot | elsewhere | echoes)


def without_copies(trials: pd.DataFrame, layout: Layout, account: Account) -> pd.DataFrame:
    """The trials without copies. Rows that may be some are marked as `doubtful`, unless the layout drops them."""
    if _is_in_order(trials):
        return trials.assign(suspect=False, doubtful=False)
    # Only people who have a number and time twice, or a slot in two files, need a closer look.
    times = trials[["person", "number"]].assign(time=np.round(trials.get("rt", np.nan), 4))
    repeated = times.duplicated()
    repeated = repeated & times["number"].notna() | _often(repeated & times["time"].notna(), trials)
    if np.ptp(trials["file"]):
        repeated |= _marked(trials).filter(_SLOT).duplicated()
    if not repeated.any():
        return trials.assign(suspect=False, doubtful=False)
    trials = trials.assign(suspect=_anywhere(repeated, trials))
    certain, doubtful = (rows.reindex(trials.index, fill_value=False) for rows in _copies(marks_of(trials)))
    copied = certain | doubtful if layout.repeats == "drop" else certain
    return account.without(trials.assign(doubtful=doubtful), copied, "Trials that occur twice", "read once")


def with_visits(trials: pd.DataFrame, paths: Sequence[Path], layout: Layout) -> pd.DataFrame:
    """The trials with a `session` if somebody came twice: the log's own, or else the folder's or file's place.

    `paths` has each source's file, or its record's folder.
    """
    if "session" in trials and (trials.groupby("person")["session"].nunique() > 1).any():
        return trials
    if "session" in trials and "session" not in (*layout.columns, *layout.keep, *layout.covariates):
        trials = trials.drop(columns="session")  # PsychoPy and oTree write such a column into every log.
    if layout.repeats != "keep":
        return trials
    visits = trials[["person", "file"]].drop_duplicates().sort_values("file")
    visits["folder"] = [paths[file].parent for file in visits["file"]]
    if not visits["person"].duplicated().any():
        return trials
    latest: dict[int, int] = {}
    sessions: dict[int, int] = {}
    # Whoever missed the first week still has session 2 in the second week's folder.
    for _, visit in visits.groupby(
        "file" if visits.duplicated(["person", "folder"]).any() else "folder", sort=False
    ):
        number = 1 + max(latest.get(person, 0) for person in visit["person"])
        latest |= dict.fromkeys(visit["person"], number)
        sessions |= dict.fromkeys(visit["file"], number)
    return trials.assign(session=trials["file"].map(sessions))


def in_order(trials: pd.DataFrame, account: Account) -> pd.DataFrame:
    """Sorted by participant and trial. Numbers that start again are counted through, by block or else by row."""
    if _is_in_order(trials):
        return trials.assign(restarts=False)
    marks = trials[["person", "number"]].assign(session=0, block=np.nan)
    if "session" in trials:  # Those that are no numbers stand in the order in which they first appear.
        marks["session"] = pd.factorize(trials["session"], sort=trials["session"].dtype.kind in "if")[0]
    if "block" in trials:
        marks["block"] = pd.to_numeric(trials["block"], errors="coerce")
    unnumbered = _anywhere(marks["number"].isna(), marks)

    def repeating(among: NDArray[np.bool_], *names: str) -> NDArray[np.bool_]:
        """Of these people, those whose numbers stand twice beside the same values of `names`."""
        if not among.any() or (names and names[-1] not in trials):
            return among
        return among & _anywhere(marks.duplicated(["person", "number", *names]), marks)

    renumbered = repeating(~unnumbered)
    restarting = repeating(renumbered, "session")
    blockless = _anywhere(marks["block"].isna(), marks)
    restarts = repeating(restarting, "session", "block") | restarting & blockless
    renumbered, by_row = renumbered | unnumbered, restarts | unnumbered
    keys = marks.assign(
        block=marks["block"].where(restarting & ~restarts), number=marks["number"].mask(by_row)
    )
    order = keys.sort_values(["person", "session", "block", "number"], kind="stable").index.to_numpy()
    trials = trials.assign(restarts=restarts)
    if (np.diff(order) != 1).any():
        trials = take_rows(trials, order)
    action = "numbered in the order of the rows; check that no two people share an ID"
    account.note(
        "Participants whose trial numbers repeat", trials["person"][trials["restarts"]].nunique(), action
    )
    if renumbered.any():
        trials["trial"] = trials["number"].mask(renumbered[order], trials.groupby("person").cumcount() + 1)
    return trials
