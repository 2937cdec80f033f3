"""Raw measures of search on an information board."""

import numpy as np
import pandas as pd

from ...data import cue_array, numbered
from ...modelling.arrays import Bools, Floats, Ints
from .looks import NEVER, Looks, on_board, ordered

SEARCH_MEASURES = ("cells_opened", "payne_index", "validity_order", "stopped_like_ttb")
TRIALS_AT_A_TIME = 50_000


def search_measures(trials: pd.DataFrame) -> pd.DataFrame:
    """One row for each row of a trial table; empty unless it was on a board and ended in a choice.

    - `cells_opened` counts each cell once, however often it was opened.
    - `payne_index` is (moves within an option − moves within a cue) / their sum (Payne, 1976).
    - `validity_order` is +1 if cues were opened from the most valid down, and −1 if from the least valid up.
    - `stopped_like_ttb` is 1 if just those cells were opened that take-the-best needs. It is for two options, with
      no cell in view from the start.
    """
    measures = np.full((len(trials), len(SEARCH_MEASURES)), np.nan)
    searched = np.flatnonzero(on_board(trials))
    needed = trials.filter(regex=r"^([a-hv]\d+|search|search_ordered|in_view)$")
    for start in range(0, len(searched), TRIALS_AT_A_TIME):
        rows = searched[start : start + TRIALS_AT_A_TIME]
        measures[rows] = _measures(needed.iloc[rows]).reindex(columns=SEARCH_MEASURES)
    return pd.DataFrame(measures, trials.index, SEARCH_MEASURES)


def _measures(trials: pd.DataFrame) -> pd.DataFrame:
    validities = trials[numbered(trials, "v")].to_numpy(float)
    cues = cue_array(trials) if numbered(trials, "a") else np.empty((len(trials), 0, 0))
    looks = Looks.of(trials, "search", *cues.shape[1:])
    first_look = looks.first_look
    opened = first_look != NEVER

    measures = pd.DataFrame({"cells_opened": opened.sum(axis=(1, 2)), "payne_index": _payne_index(looks)})
    if validities.shape[1] == cues.shape[1] > 0:
        measures["validity_order"] = _validity_order(first_look.min(axis=2), validities)
        in_view = Looks.of(trials, "in_view", *cues.shape[1:]).listed.any(axis=(1, 2))
        pair = np.isnan(cues[..., 2:]).all(axis=(1, 2))
        stopped = _stopped_like_ttb(opened[..., :2], cues[..., :2], validities)
        measures["stopped_like_ttb"] = np.where(pair & ~in_view, stopped, np.nan)
    measures.loc[~ordered(trials), ["payne_index", "validity_order"]] = np.nan
    return measures


def _payne_index(looks: Looks) -> Floats:
    """Opening a cell again, and a move that changes both cue and option, count for neither side."""
    same_path, same_cue, same_option = (
        np.diff(steps) == 0 for steps in (looks.path, looks.cue, looks.option)
    )
    within_option = np.bincount(looks.path[1:], same_path & same_option & ~same_cue, looks.shape[0])
    within_cue = np.bincount(looks.path[1:], same_path & same_cue & ~same_option, looks.shape[0])
    return _balance(within_option, within_cue)[looks.path_of_trial]


def _validity_order(first_step: Ints, validities: Floats) -> Floats:
    """Goodman and Kruskal's γ over pairs of cues; one that stayed closed comes after all that were opened."""
    earlier = first_step[:, :, None] < first_step[:, None, :]
    more_valid = validities[:, :, None] > validities[:, None, :]
    return _balance(
        (earlier & more_valid).sum(axis=(1, 2)), (earlier & more_valid.swapaxes(1, 2)).sum(axis=(1, 2))
    )


def _balance(pro: Ints | Floats, contra: Ints | Floats) -> Floats:
    return np.asarray((pro - contra) / np.where(pro + contra > 0, pro + contra, np.nan))


def _stopped_like_ttb(opened: Bools, cues: Floats, validities: Floats) -> Bools:
    """Equally valid cues may come in any order, and a cue with a missing value may decide or be passed over."""
    missing, looked_at = np.isnan(cues), opened.any(axis=2)
    incomplete = missing.any(axis=2)
    differs = looked_at & ~incomplete & (cues[..., 0] != cues[..., 1])
    last = np.where(looked_at, validities, np.inf).min(axis=1, keepdims=True)
    unread = np.asarray(~looked_at & ~missing.all(axis=2))

    skipped = (unread & (validities > last)) | (looked_at & ~(opened | missing).all(axis=2))
    went_on = (differs & (validities > last)).any(axis=1) | (differs.sum(axis=1) > 1)
    decided = (differs | (looked_at & incomplete & (validities == last))).any(axis=1)
    return np.asarray(~skipped.any(axis=1) & ~went_on & (decided | ~unread.any(axis=1)))
