"""The tables of a recovery, from what was found of each simulated person."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from ....modelling.arrays import Floats

KIND = ["condition", "people"]
GOOD = {"share": 0.75, "correlation": 0.7}
"""From these on a design is good: three people in four are found, or half of their variance. Both are conventions."""


def scored(calls: pd.DataFrame, infers: bool) -> pd.DataFrame:
    """The `calls` of `analysed` with the models' names, and whether the mechanism, the rule and both are right.

    Guessers have no mechanism to find, nor has anyone unless the study `infers`. Those between the landmarks are
    judged by their place on the square instead.
    """

    def named(inference: "pd.Series[str]", rule: "pd.Series[str]") -> "pd.Series[str]":
        return (inference + "+" + rule).where(infers & (rule != "random"), rule)

    true_model = named(calls["inference_true"], calls["integration_true"])
    classified_as = named(calls["inference"], calls["integration"])
    has_one = infers & (calls["integration_true"] != "random") & (calls["inference_true"] != "between")
    return calls.assign(
        true_model=true_model,
        classified_as=classified_as,
        recovered=(true_model == classified_as) * 1.0,
        mechanism=((calls["inference"] == calls["inference_true"]) * 1.0).where(has_one),
        rule=((calls["integration"] == calls["integration_true"]) * 1.0).where(
            calls["integration_true"] != "graded"
        ),
        stated=calls["stated"].where(has_one),
    )


def summary(calls: pd.DataFrame) -> pd.DataFrame:
    """One row a condition and kind of people: the shares who get their own model (`recovered`) and `mechanism`.

    Each has its interval, and MM-ML's figure beside it, but MM-ML has no model for graded people. `stated` is the
    mean probability of the likeliest mechanism.
    """
    people = calls[calls["analysis"] == "estimate"].groupby(KIND, sort=False)
    table = people.agg(
        recovered=("recovered", "mean"),
        models=("true_model", "nunique"),
        mechanism=("mechanism", "mean"),
        stated=("stated", "mean"),
        mean_trials=("trials", "mean"),
    )
    table["low"], table["high"] = wilson(table["recovered"].to_numpy(), people.size().to_numpy())
    table["mechanism_low"], table["mechanism_high"] = wilson(
        table["mechanism"].to_numpy(), people["mechanism"].count().clip(lower=1).to_numpy()
    )
    mmml = calls[calls["analysis"] == "mmml"]
    for name in "recovered", "mechanism":
        own = mmml.dropna(subset=name)
        sums = own.assign(hits=own[name] * own["weight"]).groupby(KIND)[["hits", "weight"]].sum()
        table[f"{name}_mmml"] = sums["hits"] / sums["weight"]
    table = table.reset_index()
    table["recovered_mmml"] = table["recovered_mmml"].where(table["people"] == "constant")
    ends = ["mechanism", "mechanism_low", "mechanism_high", "stated", "mechanism_mmml", "mean_trials"]
    return table[[*KIND, "recovered", "low", "high", "models", "recovered_mmml", *ends]]


def confusion(calls: pd.DataFrame) -> pd.DataFrame:
    """The `share` of each `true_model`'s users who are `classified_as` each model, and MM-ML's as `mmml`."""
    counts = calls.pivot_table(
        "weight", [*KIND, "true_model", "classified_as"], "analysis", "sum", fill_value=0
    )
    users = counts["estimate"].groupby(level=[*KIND, "true_model"]).transform("sum")
    share = counts["estimate"] / users
    low, high = wilson(share.to_numpy(), users.to_numpy())
    return pd.DataFrame(
        {"share": share, "low": low, "high": high, "mmml": counts["mmml"] / users}
    ).reset_index()


def parameter_table(parameters: pd.DataFrame) -> pd.DataFrame:
    """For each condition and parameter: the correlation with the truth, the typical error, and the intervals' coverage.

    A parameter that the trials give no estimate of has a correlation of 0.
    """
    rows = []
    for (condition, name), own in parameters.groupby(["condition", "parameter"], sort=False):
        if own["true"].nunique() < 2:
            continue
        own = own.dropna(subset="estimate")
        true, found = own["true"], own["estimate"]
        varies = len(own) > 2 and true.nunique() > 1 and found.nunique() > 1
        # Steepness and users' own parameters may be spread over ratios, where only ranks compare.
        pair = own[["true", "estimate"]]
        r = (pair if true.abs().max() <= 1 else pair.rank()).corr().iloc[0, 1] if varies else 0.0
        covered = true.between(own["low"] - 0.005, own["high"] + 0.005).mean()
        rows.append((condition, name, r, (true - found).abs().median(), covered))
    return pd.DataFrame(rows, columns=["condition", "parameter", "correlation", "median_error", "covered"])


def verdicts(calls: pd.DataFrame, parameters: pd.DataFrame, asks_best_cue: bool) -> pd.DataFrame:
    """One row a question and condition: its `measure` (a share or a correlation), the `value`, and if it is `good`.

    The square's two values, and the cues' weights, count by their mean correlation.
    Where trials hold no conflict, `best_cue` has no value and is not good.
    """
    people = calls[calls["analysis"] == "estimate"]
    shares = people.groupby("condition", sort=False)[["mechanism", "rule"]].mean()
    found = parameter_table(parameters).query("parameter != 'steepness'")
    question = found["parameter"].replace({r"^beside_.*": "square", r"^weight_\d+$": "weights"}, regex=True)
    correlations = found.groupby([question.rename("question"), "condition"], sort=False)["correlation"].mean()
    rows = [
        (name, condition, "share", value)
        for name in shares
        for condition, value in shares[name].dropna().items()
    ]
    rows += [
        (name, condition, "correlation", r) for name, condition, r in correlations.reset_index().to_numpy()
    ]
    if asks_best_cue:
        without = [name for name in shares.index if ("best_cue", name) not in correlations]
        rows += [("best_cue", name, "correlation", np.nan) for name in without]
    table = pd.DataFrame(rows, columns=["question", "condition", "measure", "value"])
    return table.assign(good=table["value"] >= table["measure"].map(GOOD))


def wilson(share: Floats, count: np.ndarray) -> tuple[Floats, Floats]:
    """The 95% interval of a proportion: (p + z²/2n ± z √(p(1 − p)/n + z²/4n²)) / (1 + z²/n) (Wilson, 1927)."""
    spread = ndtri(0.975) ** 2 / count
    half = np.sqrt(spread * share * (1 - share) + spread**2 / 4)
    return (share + spread / 2 - half) / (1 + spread), (share + spread / 2 + half) / (1 + spread)
