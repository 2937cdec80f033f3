"""From a trial table back to what the models need: environments and cues on −1…+1."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from ..data import InputError, cue_array, numbered
from ..data.trials import cue_columns, option_counts
from ..modelling import Environment, GradedEnvironment
from ..modelling.arrays import ROUNDING, Bools, Floats, Ints, groups_of, row_codes
from .patterns import Scale, standardised

SHOWN = r"[a-h]\d+|type|options"
STATED = r"(v|worst|best)\d+|condition|(base|discrimination)_rate|redundancy|scale_(low|high)|preferences"
"""The columns that hold a trial's pattern, and those that hold its environment."""


def environments(trials: pd.DataFrame) -> Iterator[tuple[Environment, Ints, Floats]]:
    """Each environment of a trial table, the positions of its rows, and their cues on −1…+1.

    Cues are graded when the table states a scale or holds values other than ±1; an unstated scale is the range
    of all values. Where no base rate is stated, a rating's typical value is its cue's mean in the condition.
    """
    preferences = _columns(trials, "preferences")[:, 0] == 1
    count = _cue_count(trials, preferences)
    if trials.empty:
        return
    cues, options = cue_array(trials), option_counts(trials)
    if (wrong := (options < 2) | (options > cues.shape[2])).any():
        raise InputError(
            f"The column options says {options[wrong][0]}, but the cues are of {cues.shape[2]} options."
        )
    numbers = range(1, count + 1)
    validities = _columns(trials, *(f"v{cue}" for cue in numbers))
    rates, scales = _columns(trials, "base_rate", "discrimination_rate"), _scales(trials, cues)
    names = trials.reindex(columns=["study", "condition"])
    condition = row_codes(*(pd.factorize(names[column])[0] for column in names))[0]

    # Conditions with fewer cues leave the last columns of a joint table empty.
    used = ~np.isnan(validities)
    if preferences.any():
        seen = (
            pd.DataFrame(np.asarray(~np.isnan(cues).all(axis=-1)))
            .groupby(condition)
            .transform("any")
            .to_numpy()
        )
        used[preferences] = seen[preferences]
    if not used.all() and (strays := ~np.isnan(cues).all(axis=-1) & ~used).any():
        cue = strays.any(axis=0).argmax()
        raise InputError(f"Cue {cue + 1} has values but no validity in {strays[:, cue].sum()} trials.")

    ends = () if scales is None else scales.reshape(len(trials), -1).T
    unstated = np.where(np.isnan(rates[:, 0]), condition, -1)
    found = []
    for alike in groups_of(row_codes(*used.T, *rates.T, *ends, options, preferences, unstated)[0]):
        first = alike[0]
        values = cues[alike[:, None], used[first], : options[first]]
        scale = None if scales is None else scales[first, used[first]]
        kind, values, known = _on_unit_scale(values, scale, rates[first])
        known |= {"options": int(options[first]), "preferences": bool(preferences[first])}
        for rows in groups_of(row_codes(*validities[alike].T)[0]):
            environment = kind(tuple(validities[alike[rows[0]], used[first]]), **known)
            found.append((environment, alike[rows], values[rows]))
    yield from sorted(found, key=lambda each: each[1][0])


def distinct_trials(trials: pd.DataFrame) -> tuple[pd.DataFrame, Ints]:
    """The cues and environments that occur, as a table for `environments`, and each trial's row in it.

    A large log repeats few patterns, so what follows from them alone is worked out on these.
    """
    shown = trials.filter(regex=f"^({SHOWN}|{STATED}|study)$")
    if shown.columns.empty:
        return shown.head(1), np.zeros(len(trials), np.int64)
    codes, first = row_codes(*(values for _, values in shown.items()))
    return shown.iloc[first], codes


def _columns(trials: pd.DataFrame, *names: str) -> Floats:
    return trials.reindex(columns=list(names)).to_numpy(float, na_value=np.nan)


def _cue_count(trials: pd.DataFrame, preferences: Bools) -> int:
    a, b, *_ = map(len, cue_columns(trials))
    validities = len(numbered(trials, "v"))
    if not a or a != b or (validities != a and not (preferences.any() and validities < a)):
        raise InputError(
            "The trials need the cue columns a1…ak and b1…bk and as many validities (--validities, or columns "
            f"v1…vk); they have {a}, {b} and {validities}."
        )
    return a


def _scales(trials: pd.DataFrame, cues: Floats) -> Floats | None:
    """Of shape (trial, cue, worst or best), NaN for a binary cue; None if all are binary."""
    if trials.filter(regex=r"^(scale_high|best\d+)$").empty and not _range_of_ratings(cues):
        return None
    scales = np.repeat(_columns(trials, "scale_low", "scale_high")[:, None], cues.shape[1], axis=1)
    for cue in range(cues.shape[1]):
        if f"best{cue + 1}" in trials:
            own = _columns(trials, f"worst{cue + 1}", f"best{cue + 1}")
            scales[:, cue] = np.where(np.isnan(own), scales[:, cue], own)
    unscaled = np.isnan(scales[..., 1])
    if found := _range_of_ratings(cues if unscaled.all() else cues[unscaled]):
        scales[unscaled] = found
    return None if unscaled.all() and not found else scales


def _range_of_ratings(cues: Floats) -> Scale | None:
    if (np.isnan(cues) | (cues == 1) | (cues == -1)).all():
        return None
    if len(values := pd.unique(cues[~np.isnan(cues)])) <= 2:
        raise InputError(f"Binary cues are coded 1 and -1, but these hold {sorted(values.tolist())}.")
    return float(values.min()), float(values.max())


def _on_unit_scale(
    cues: Floats, scale: Floats | None, rates: Floats
) -> tuple[type[Environment], Floats, dict[str, Any]]:
    """The kind of environment, the cues on −1…+1, and what the environment knows besides its validities."""
    base_rate, discrimination_rate = (None if np.isnan(rate) else float(rate) for rate in rates)
    if scale is None or np.isnan(scale).all():
        return Environment, cues, {"base_rate": base_rate, "discrimination_rate": discrimination_rate}
    scale = np.where(np.isnan(scale), (-1, 1), scale)
    with np.errstate(divide="ignore", invalid="ignore"):
        values = standardised(cues, tuple(map(tuple, scale)))
    outside = (np.abs(values) > 1 + ROUNDING).any(axis=(0, 2)) | (scale[:, 0] == scale[:, 1])
    if outside.any():
        worst, best = scale[outside.argmax()]
        raise InputError(f"Some ratings lie outside the scale from {worst:g} to {best:g}.")
    if base_rate is not None:
        return GradedEnvironment, values, {"means": 2 * base_rate - 1}
    means = np.nansum(values, axis=(0, 2)) / np.maximum((~np.isnan(values)).sum(axis=(0, 2)), 1)
    return GradedEnvironment, values, {"means": tuple(means)}
