"""Who answered, in which condition and phase."""

from collections.abc import Callable

import pandas as pd

from ...trials import DEFAULTS, id_ranks
from ..cells.column import plain, plain_id
from ..cells.convert import TEXT
from ..cells.header import CARRIED
from ..layout import Layout
from ..log import Account


def settle_labels(trials: pd.DataFrame, account: Account) -> pd.DataFrame:
    """The trials with a source, condition and phase. A condition stays empty only where its phase has others."""
    logged = trials.columns
    if "phase" in trials and (trials["phase"].fillna("") != "").any():
        action = "left out; --column phase= takes all rows as test trials"
        trials = account.without(
            trials, trials["phase"] == "", "Rows without a phase, where others have one", action
        )
    for name, default in DEFAULTS.items():
        if name not in trials:
            trials[name] = pd.Series(default, trials.index, dtype="str")
        elif (blank := trials[name].isna() | (trials[name] == "")).any():
            if name == "condition" and not blank.all():
                phases = trials.get("phase", pd.Series("", trials.index))
                blank = trials[name].isna() | blank.groupby(phases, dropna=False).transform("all")
                account.note("Trials without a condition", blank.sum(), f"put into one called {default}")
            trials[name] = trials[name].mask(blank, default)
    for name in set(TEXT).intersection(logged) - {"study", "search"}:
        trials[name] = trials[name].fillna("")
    # High and high are one condition or group, and so are 1 and 1.0.
    for name in logged:
        if name in ("condition", "phase") or (name.startswith(CARRIED) and trials[name].dtype == "str"):
            trials[name] = _respelt(trials[name], spellings(trials[name], plain))
    return trials


def spellings(names: "pd.Series[str]", key: Callable[[str], str]) -> dict[str, str]:
    """For each name that has the same key as a shorter one, the shortest."""
    shortest: dict[str, str] = {}
    ordered = sorted(names.dropna().unique().tolist(), key=lambda name: (len(name), name))
    return {name: usual for name in ordered if (usual := shortest.setdefault(key(name), name)) != name}


def _respelt(names: "pd.Series[str]", usual: dict[str, str]) -> "pd.Series[str]":
    return names.map(usual).fillna(names) if usual else names


def settle_ids(trials: pd.DataFrame, layout: Layout, account: Account) -> pd.DataFrame:
    """The trials with a number for each `person`, in the order of their IDs."""
    if layout.similar_ids == "same":
        alike = spellings(trials["participant"], plain_id)
        trials["participant"] = _respelt(trials["participant"], alike)
        account.note("IDs that are spelt in several ways", len({*alike.values()}), "taken as one person each")
    sources, kinds = pd.factorize(trials["source"], sort=True)
    return trials.assign(person=id_ranks(trials["participant"]) * len(kinds) + sources)
