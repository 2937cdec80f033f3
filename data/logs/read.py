"""Reading logs, step by step. The files themselves are never changed.

Every file and row is either used or counted with its reason, and what could mean two things is asked about.
"""

import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ..errors import InputError
from ..files.grid import Table
from ..sessions import Record, find_records
from ..sessions.folder import Found
from ..sessions.ids import folded
from ..trials import COLUMNS
from .cells.choices import NEITHER
from .cells.convert import convert
from .cells.header import CARRIED
from .checks import run_checks
from .checks.reading import Reading
from .layout import Layout, folded_name
from .log import WITHHELD, Account, Log
from .mapping import read_layout
from .participants.covariates import check_covariates, join_people, with_people
from .participants.exclusions import UNFINISHED, WHO, exclude, session_table
from .participants.privacy import Barred, without_ids
from .paths import Given, expand
from .questions import Question, Questions
from .records import known_of, named_by_hypotheses, record_trials, studies_of
from .settling.boards import settle_search
from .settling.cues import declare, order_tied_cues, settle_cues
from .settling.labels import settle_ids, settle_labels
from .settling.repeats import in_order, with_visits, without_copies
from .settling.responses import settle_responses
from .sources import Source, file_table, open_sources

Paths = str | Path | pd.DataFrame | Iterable[str | Path | pd.DataFrame]
_FLAGS = ("interrupted", "timeout", "adaptive", "rt_prepared", "search_ordered", "preferences", "disrupted")
_WHOLE = ["session", "block", "repetition", "trial", "options", *_FLAGS]


class LeftoverWarning(UserWarning):
    """A folder still holds data that should have been deleted. This names them, so it is no part of a `Log`."""


def read_trials(paths: Paths, layout: Layout | str | Path | None = None) -> pd.DataFrame:
    """The trial table from files, folders, patterns or DataFrames. `read_logs` also tells what was left out."""
    return read_logs(paths, layout).trials


def read_logs(
    paths: Paths,
    layout: Layout | str | Path | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Log:
    """Trial logs, session records, exports or simulations, from files, folders, patterns or DataFrames.

    `layout` is a `Layout` or the path of a mapping file. `progress` is told how many files of how many are read.
    Whatever is ambiguous raises one `InputError`, which has all the questions.
    """
    layout = read_layout(layout) if isinstance(layout, str | Path) else layout or Layout()
    inputs = [paths] if isinstance(paths, str | Path | pd.DataFrame) else list(paths)
    given = expand(path for path in inputs if not isinstance(path, pd.DataFrame))
    found, account = _records([one.path for one in given], layout), Account()
    layout, barred = replace(layout, keep=layout.keep + named_by_hypotheses(found.records)), Barred.of(found)
    frames = [frame for frame in inputs if isinstance(frame, pd.DataFrame)]
    sources = open_sources(given, frames, found, layout, account, progress)
    known = known_of(sources)
    trials = _pooled(sources, layout, account)

    sessions, rules = pd.DataFrame(), tuple[str, ...]()
    if "participant" in trials:
        trials = _each_trial_once(trials, sources, found, layout, account)
        sessions = _sessions(trials, known.sessions, found, layout)
        with account.asking():
            exclusions = replace(layout.exclude, participants=barred.removed(layout.exclude.participants))
            rules = exclude(
                sessions, exclusions, account, "adaptive" in trials and bool(trials["adaptive"].any())
            )
            trials = _included(trials, sessions, account)
    else:  # A question is open, and the others are still looked for.
        trials = settle_labels(trials, account).assign(person=trials["file"])
    included = set(trials["participant"].unique()) if found.records and "participant" in trials else set()
    records = [record for record in found.records if record.participant in included and record.rows]
    if trials.empty:
        raise Questions(account.questions or [Question("No trial with a choice is left to classify.")])
    declare(trials, layout, account)
    reading = Reading(trials, layout, [source.path for source in sources], records)
    run_checks(reading, account)
    if not (layout.people and account.questions):  # The table of people may be what could not be read.
        with account.asking():
            check_covariates(trials, known.people, layout)
    if account.questions:
        raise Questions(account.questions, account.columns)

    settle_responses(trials, layout, account)
    if "a1" in trials:
        settle_cues(trials, 0 in reading.values, layout)
        settle_search(trials, layout, account)
        order_tied_cues(trials, layout, account)
    files, foreign = file_table(sources, trials["file"], barred, account), not trials["own"].all()
    trials, participants = with_people(_finished(trials), known.people, layout)
    pa.default_memory_pool().release_unused()  # It would keep as much as the files' text took.
    estimates = known.estimates[known.estimates["participant"].isin(participants["participant"])]
    return Log(
        trials,
        estimates.drop_duplicates(ignore_index=True),
        sessions,
        files,
        account.quality(),
        rules,
        account.rows(len(trials)),
        participants,
        studies_of(records, sources),
        _asked(given, layout, barred),
        foreign,
    )


def _records(paths: list[Path], layout: Layout) -> Found:
    found = find_records(paths, visits=layout.repeats == "keep")
    if found.problems:
        raise InputError(found.problems[0])
    for note in found.notes:
        warnings.warn(note, LeftoverWarning, stacklevel=3)
    if layout.repeats == "keep":  # Whoever withdraws at one visit withdraws from all.
        gone = set(map(folded, found.barred))
        found.records = [record for record in found.records if folded(record.participant) not in gone]
    return found


def _pooled(sources: list[Source], layout: Layout, account: Account) -> pd.DataFrame:
    """All trials in one table. The sources let go of their cells, which take as much memory as the table."""
    alike: dict[object, dict[int, Any]] = defaultdict(dict)
    unfinished = np.zeros(len(sources), dtype=bool)
    for key, source in enumerate(sources):
        if isinstance(content := source.content, Table):
            alike[frozenset(source.columns.items()), content.separator, repr(content.labels)][key] = content
        elif content:
            alike[tuple(content.columns)][key] = content
            unfinished[key] = content.status in UNFINISHED
        source.content = content = None
    tables = []
    while alike:
        group = alike.pop(next(iter(alike)))
        read = record_trials if isinstance(group[min(group)], Record) else convert
        tables.append(read(group, sources[min(group)].columns, layout, account))
    if all(table.empty for table in tables) and all(source.is_table or source.note for source in sources):
        first = next(source.path for source in sources if source.is_table)
        account.ask(Question(f"No row of {first} is a trial: none has cue values and matches --where."))
        raise Questions(account.questions, account.columns)
    trials = tables[0]
    if len(tables) > 1:
        # A column that could not be read in some files would seem empty there.
        trials = pd.concat(tables, join="inner" if account.questions else "outer")
        trials = trials.sort_values("file", kind="stable", ignore_index=True)
    return trials.assign(
        own=np.array([source.is_own for source in sources])[trials["file"]],
        unfinished=unfinished[trials["file"]],
        number=trials.get("trial", np.nan),
    )


def _each_trial_once(
    trials: pd.DataFrame, sources: list[Source], found: Found, layout: Layout, account: Account
) -> pd.DataFrame:
    """The trials in their order, each with its person, and without copies."""
    trials = _without_withdrawn(trials, sources, Barred.of(found), account)
    twice = trials["participant"].isin(_exported_beside_records(found))
    trials = account.without(trials, twice, "Trials of an export whose records are there", "read once")
    if layout.people:
        with account.asking():
            join_people(trials, layout, account)
    trials = without_copies(settle_ids(settle_labels(trials, account), layout, account), layout, account)
    homes = [source.path if source.is_table else source.path.parent for source in sources]
    trials = with_visits(trials, homes, layout)
    if "session" in trials and layout.exclude.unfinished:
        spare = trials["unfinished"] & ~trials["unfinished"].groupby(trials["person"]).transform("all")
        trials = account.without(
            trials, spare, "Trials of an unfinished visit", "left out; see --keep-unfinished"
        )
    return in_order(trials, account)


def _exported_beside_records(found: Found) -> list[str]:
    recorded = {record.participant for record in found.records}
    return [alias for alias, name in found.pseudonyms.items() if name in recorded]


def _sessions(trials: pd.DataFrame, known: pd.DataFrame, found: Found, layout: Layout) -> pd.DataFrame:
    ids, recorded = known["participant"], {record.participant for record in found.records}
    listed = ids.isin(recorded) | ~(ids.isin(_exported_beside_records(found)) | Barred.of(found).among(ids))
    return without_ids(session_table(trials, known[listed], 0.001 if layout.rt_unit == "ms" else 1), found)


def _without_withdrawn(
    trials: pd.DataFrame, sources: list[Source], barred: Barred, account: Account
) -> pd.DataFrame:
    """A leftover table or an earlier export may still hold them. A file with nobody else loses its name."""
    gone = barred.among(trials["participant"])
    if not gone.any():
        return trials
    gone &= trials["file"].isin([key for key, source in enumerate(sources) if source.is_table])
    for key in set(trials["file"][gone].unique()) - set(trials["file"][~gone].unique()):
        sources[key] = replace(sources[key], shown=WITHHELD, sha256="", note="of someone who withdrew")
    return account.without(trials, gone, "Rows of those who withdrew, in copies or exports", "never used")


def _included(trials: pd.DataFrame, sessions: pd.DataFrame, account: Account) -> pd.DataFrame:
    if (sessions["excluded"] != "").any():
        kept = pd.MultiIndex.from_frame(sessions.loc[sessions["excluded"] == "", WHO])
        excluded = ~pd.MultiIndex.from_frame(trials[WHO]).isin(kept)
        trials = account.without(trials, excluded, "Trials of excluded participants")
    trials = account.without(
        trials, trials["choice"] == NEITHER, "Choices of none of the options", "left out"
    )
    unanswered = trials["choice"] == ""
    timed_out = unanswered & (trials.reindex(columns=["timeout"])["timeout"] == 1)
    account.note("Trials whose deadline passed", timed_out.sum(), "kept, but have no choice to classify")
    return account.without(trials, unanswered & ~timed_out, "Trials without a choice", "left out")


def _asked(given: list[Given], layout: Layout, barred: Barred) -> dict[str, Any]:
    where = {name: np.ravel(values).astype(str).tolist() for name, values in layout.where.items()}
    ids = folded_name(layout.columns.get("participant", "participant"))
    return {
        "paths": [barred.hidden_in(one.shown(one.path)) for one in given],
        "cue_scales": {cue: list(ends) for cue, ends in layout.cue_scales.items()},
        **{
            key: list(vars(layout)[key] or ()) for key in ("lower_is_better", "cue_order", "choices", "sides")
        },
        "insist": layout.insist,
        "exclude": barred.removed(layout.exclude.participants),
        "where": {
            name: barred.removed(values) if folded_name(name) == ids else values
            for name, values in where.items()
        },
    }


def _finished(trials: pd.DataFrame) -> pd.DataFrame:
    """The columns of the trial table in their order, with counts as integers, and then those carried along."""
    for name in trials.columns.intersection(_WHOLE):
        if trials[name].dtype == float and np.array_equal(trials[name], trials[name].round()):
            trials[name] = trials[name].astype(int)
    cues = range(1, len(trials.columns))
    order = [name.replace("#", str(cue)) for name in COLUMNS for cue in (cues if "#" in name else [0])]
    return trials.filter([*order, *(name for name in trials.columns if name.startswith(CARRIED))])
