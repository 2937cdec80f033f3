"""What participants knew about the cues, and what the cues' values mean."""

import re
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...trials import cue_columns, numbered
from ..cells.column import code
from ..layout import LETTERS, Layout
from ..log import Account

RATES = ["base_rate", "discrimination_rate"]


def columns_of(trials: pd.DataFrame, cue: int) -> list[str]:
    """The cue's column for each option."""
    return [names[cue - 1] for names in cue_columns(trials)]


def _stated_for(condition: str, layout: Layout) -> dict[str, float]:
    """The validities and rates that the layout states for this condition, or else for all."""
    own = {code(name): known for name, known in layout.conditions.items()}.get(code(condition), layout)
    stated = {
        f"v{cue}": value for cue, value in enumerate(own.validities or layout.validities or (), start=1)
    }
    return stated | {
        name: rate for known in (layout, own) for name in RATES if (rate := vars(known)[name]) is not None
    }


def declare(trials: pd.DataFrame, layout: Layout, account: Account) -> None:
    """Give each trial the validities, rates and scales that the layout states. They count before the log's own."""
    condition_of, names = pd.factorize(trials["condition"])
    stated = pd.DataFrame([_stated_for(name, layout) for name in names], dtype=float)
    replaced = np.zeros(len(trials), dtype=bool)
    for name, values in stated.items():
        given = values.to_numpy()[condition_of]
        if name in trials:
            replaced |= np.abs(trials[name].to_numpy() - given) > 1e-9
            given = np.where(np.isnan(given), trials[name], given)
        trials[name] = given
    account.note("Trials with other validities or rates than stated", replaced.sum(), "the stated ones count")
    if layout.cue_order:
        trials["cue_order"] = " ".join(map(str, layout.cue_order))
    if layout.preferences:
        trials["preferences"] = 1
        for name in numbered(trials, "v"):
            del trials[name]
    if layout.scale:
        trials["scale_low"], trials["scale_high"] = map(float, layout.scale)
    for cue, ends in layout.cue_scales.items():
        trials[f"worst{cue}"], trials[f"best{cue}"] = map(float, ends)


def ends_of(trials: pd.DataFrame, cue: int) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The cue's worst and best possible value in each trial; NaN where it has no scale."""

    def end(own: str, usual: str) -> NDArray[np.float64]:
        values = np.asarray(trials[usual]) if usual in trials else np.broadcast_to(np.nan, len(trials))
        return np.where(trials[own].isna(), values, trials[own]) if own in trials else values

    return end(f"worst{cue}", "scale_low"), end(f"best{cue}", "scale_high")


def settle_cues(trials: pd.DataFrame, has_zeros: bool, layout: Layout) -> None:
    """Turn cues without a scale into 1 and -1, and give each cue its direction."""
    for cue in range(1, len(numbered(trials, "a")) + 1) if has_zeros else ():
        binary = np.isnan(ends_of(trials, cue)[1])
        for name in columns_of(trials, cue):
            trials[name] = trials[name].mask(binary & (trials[name] == 0), -1)
    for cue in set(layout.lower_is_better):
        worst, best = ends_of(trials, cue)
        for name in columns_of(trials, cue):
            trials[name] = trials[name].mask(np.isnan(best), -trials[name])
        if not np.isnan(best).all():
            trials[f"worst{cue}"], trials[f"best{cue}"] = np.maximum(worst, best), np.minimum(worst, best)


def order_tied_cues(trials: pd.DataFrame, layout: Layout, account: Account) -> None:
    """Renumber equally valid cues in the order shown, which is that in which take-the-best looks them up."""
    names = numbered(trials, "v")
    tied = np.zeros(len(trials), dtype=bool)
    for one, other in combinations(names, 2):
        tied |= trials[one].to_numpy() == trials[other].to_numpy()
    if "cue_order" not in trials:
        action = "searched in the order of their columns; --cue-order gives the order shown"
        account.note("Trials with equally valid cues", (tied & ~trials["own"]).sum(), action)
        return
    for (shown, *listed), group in trials[tied].groupby(["cue_order", *names], dropna=False):
        validities = pd.Series(listed).dropna().to_numpy(float)
        order = [cue - 1 for cue in cue_numbers(str(shown)) if cue <= len(validities)]
        places = np.argsort(-validities, kind="stable").tolist()
        origins = sorted(order or places, key=lambda cue: -validities[cue])
        _renumber(trials, group.index, dict(zip(places, origins, strict=True)))


def cue_numbers(order: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", order)]


def _renumber(trials: pd.DataFrame, rows: pd.Index, old: dict[int, int]) -> None:
    """In these rows, each cue takes the values of its `old` one."""
    for stem in (*LETTERS, "worst", "best"):
        if any(f"{stem}{cue + 1}" in trials for cue in old):
            targets, origins = ([f"{stem}{cue + 1}" for cue in cues] for cues in (old, old.values()))
            trials.loc[rows, targets] = trials.loc[rows].reindex(columns=origins).to_numpy()
    new = {str(origin + 1): str(target + 1) for target, origin in old.items()}
    for name in trials.columns.intersection(["search", "in_view"]):
        cells = trials.loc[rows, name]
        trials.loc[rows, name] = cells.str.replace(r"\d+", lambda cue: new.get(cue[0], cue[0]), regex=True)
