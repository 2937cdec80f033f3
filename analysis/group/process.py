"""How people searched an information board, and how often a deadline passed."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ...data.trials import take_rows, with_defaults
from ..process.looks import on_board
from ..process.measures import SEARCH_MEASURES, search_measures
from .conditions import CASE


def search(trials: pd.DataFrame, phases: Sequence[str] = ("test",)) -> pd.DataFrame:
    """Each participant's search in each condition, as means over the board's trials that ended in a choice.

    `cuelab.analysis.process.search_measures` defines the measures.

    >>> trial = dict(participant="1", a1=1, b1=1, a2=1, b2=-1, a3=1, b3=1, v1=0.9, v2=0.8, v3=0.7, choice="A")
    >>> search(pd.DataFrame([trial | {"search": "a1 b1 b2 a2"}])).iloc[0, 3:].tolist()
    [4.0, -0.3333333333333333, 1.0, 1.0]
    """
    if "search" not in trials:
        return pd.DataFrame(columns=[*CASE, "trials", *SEARCH_MEASURES])
    trials = with_defaults(trials)
    wanted = on_board(trials) & trials["phase"].isin(phases)
    trials = take_rows(trials, np.flatnonzero(wanted))
    groups = trials[CASE].join(search_measures(trials)).groupby(CASE)
    return groups.size().to_frame("trials").join(groups.mean()).reset_index()


def timeouts(trials: pd.DataFrame, phases: Sequence[str] = ("test",)) -> pd.DataFrame:
    """For each participant and condition: `trials` with a deadline, `timeouts`, and their `timeout_share`."""
    timed = with_defaults(trials.filter([*CASE, "phase", "deadline", "timeout"]))
    timed = timed.reindex(columns=[*CASE, "phase", "deadline", "timeout"])
    timed["timeout"] = timed["timeout"].isin([1])
    # Another lab's log may mark its timeouts without stating the deadline.
    unstated = timed["condition"].isin(timed.loc[timed["timeout"] & timed["deadline"].isna(), "condition"])
    timed = timed[(timed["deadline"].notna() | unstated) & timed["phase"].isin(phases)]
    return (
        timed.groupby(CASE)["timeout"].agg(trials="size", timeouts="sum", timeout_share="mean").reset_index()
    )
