"""Choices from what was seen: closed cells as missing values, and the check that they played no part."""

import numpy as np
import pandas as pd

from ...data import InputError, cue_array, cue_table
from ...data.trials import option_counts, option_indices
from ...modelling.arrays import Bools, Floats, row_codes, single
from ...modelling.environment import counted_rates
from .looks import Looks, has_cues, on_board

MOST_FROM_CLOSED = 1 / 3
"""How much closed cells may count in choices, as a share of what open ones do. Real logs give .03 or less, and
the same logs with their search scrambled .5 to 1."""
STANDARD_ERRORS = 3


def closed_cells(trials: pd.DataFrame) -> Bools:
    """Shape (trial, cue, option): the cells that had a value, and stayed closed. A trial without `search` has none."""
    cues = cue_array(trials)
    seen = (
        Looks.of(trials, "search", *cues.shape[1:]).listed
        | Looks.of(trials, "in_view", *cues.shape[1:]).listed
    )
    search = trials.reindex(columns=["search"])["search"]
    return np.asarray(~seen & ~np.isnan(cues) & (search.notna() & (search != "")).to_numpy()[:, None, None])


def as_seen(trials: pd.DataFrame) -> pd.DataFrame:
    """The `trials` with the cells that stayed closed as missing values."""
    cues = cue_table(np.where(closed_cells(trials), np.nan, cue_array(trials))).set_index(trials.index)
    return trials.assign(**{str(name): cues[name] for name in cues}, options=option_counts(trials))


def with_rates(trials: pd.DataFrame) -> pd.DataFrame:
    """The `trials` with what mechanisms need: the scale of ratings, or binary cues' base rate and discrimination rate.

    What the table does not state is counted in each condition's whole patterns.
    """
    everyones = cue_array(trials)
    counted = {
        condition: _counted(cue_array(own), everyones) for condition, own in trials.groupby("condition")
    }
    found = (
        pd.DataFrame(list(counted.values()), list(counted))
        .reindex(trials["condition"])
        .set_index(trials.index)
    )
    stated = trials.reindex(columns=found.columns).astype(float)
    return trials.assign(**{str(name): stated[name].fillna(found[name]) for name in found})


def _counted(cues: Floats, everyones: Floats) -> dict[str, float]:
    values = cues[~np.isnan(cues)]
    if (np.abs(values) != 1).any():
        return {"scale_low": np.nanmin(everyones), "scale_high": np.nanmax(everyones)}
    return counted_rates(cues)


def check_search(trials: pd.DataFrame) -> None:
    """Raise `InputError` if choices clearly follow the cells that `search` calls closed."""
    trials = trials[on_board(trials)]
    if trials.empty or not has_cues(trials) or not closed_cells(trials).any():
        return
    (closed, opened), covariance = influence_of_cells(trials)
    excess = np.array([1, -MOST_FROM_CLOSED])
    if closed - MOST_FROM_CLOSED * max(opened, 0) > STANDARD_ERRORS * np.sqrt(excess @ covariance @ excess):
        how = f"{closed / opened:.0%} as much as" if closed < opened else "no less than"
        raise InputError(
            f"The choices follow cells that the log calls closed: those count {how} the "
            "opened ones, and should not count at all. The search columns are probably wrong, for instance numbered "
            "by row on the screen rather than by cue. Mend them, or remove them to analyse the choices alone."
        )


def influence_of_cells(trials: pd.DataFrame) -> tuple[Floats, Floats]:
    """How far choices follow the closed cells and the open ones, and the covariance of these two.

    One conditional logit for everyone learns each cue's weight from the full patterns. A second splits each option's
    weighted sum into its closed and its open cells, and gives the two coefficients. The closed part is centred among
    trials that looked the same: in a small set of patterns, it could otherwise stand in for what was seen.
    """
    from ...modelling.search.logit import Decisions, Normal, posteriors  # numba is slow to import
    from .paths import boards_of

    boards, closed = boards_of(trials), closed_cells(trials)
    trial, option = np.nonzero(boards.exists[0].T)
    values = (np.nan_to_num(boards.values) * boards.weights[:, None])[:, option, trial].T
    bounds = np.searchsorted(trial, np.arange(len(trials) + 1))
    chosen = bounds[:-1] + option_indices(trials["choice"])

    def fitted(features: Floats) -> Normal:
        flat = Normal(np.zeros(features.shape[1]), 100**2 * np.eye(features.shape[1]))
        return posteriors(Decisions(single(features).copy(), bounds, chosen, np.zeros_like(chosen)), 1, flat)

    values = values * fitted(values).mean
    unseen, seen = ((values * cells[trial, :, option]).sum(axis=1) for cells in (closed, ~closed))
    visible = np.where(np.moveaxis(closed, 0, -1), np.inf, boards.values).reshape(-1, len(trials))
    alike = pd.Series(unseen).groupby([row_codes(*visible, *boards.weights)[0][trial], option])
    unseen = unseen - alike.transform("mean").where(alike.transform("size") > 1, 0).to_numpy()
    means, covariances = fitted(np.stack([unseen, seen], axis=1))
    return means[0], covariances[0]
