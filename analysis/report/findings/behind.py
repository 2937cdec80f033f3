"""The raw counts or means behind a test, in the cells that it compares."""

import numpy as np
import pandas as pd

from ....stimuli.hypothesis import outcome_named
from ...results import Results
from ..wording import capitalised, listed, number, percent, strategy
from .phrases import Row

MOST_CELLS = 4
MOST_STEPS = 12
"""A number with more values than this is cut at its median. Of one with fewer, the first and the last are shown."""
SHOWN_BY = {"threshold": "cells_opened", "direction": "payne_index"}
"""The raw measure that shows a parameter of search."""
PLACES = {"beside_plus": ("between_1_0", "between_-1_0"), "beside_minus": ("between_0_1", "between_0_-1")}


def raw_counts(results: Results, test: Row) -> list[str]:
    """One sentence, or none where no plain count shows the outcome."""
    outcome = outcome_named(SHOWN_BY.get(test["name"]) or test["name"])
    if outcome and outcome.raw and outcome.name in (scores := results.regression.scores):
        cells = _cells(results, test, results.score_variables)
        means = scores[outcome.name].groupby(cells, observed=True).mean().dropna()
        spelt = (
            percent(mean) if outcome.unit == "share" else f"{number(mean, 2)} {outcome.unit}".strip()
            for mean in means
        )
        parts = [f"{mean} {cell}" for mean, cell in zip(spelt, means.index, strict=True)]
        score = " (each person's geometric mean)" if outcome.name == "time" else ""
        return [f"{capitalised(outcome.words)}{score} averaged {_listed(parts)}."]
    if not (found := _choices(results, test)):
        return []
    subject, noun, followed = found
    counts = followed.groupby(_cells(results, test, results.trial_variables), observed=True).agg(
        ["sum", "count"]
    )
    parts = [
        f"{count:,.0f} of {total:,}{'' if place else f' {noun}'} ({percent(count / total)}) {cell}"
        for place, (cell, count, total) in enumerate(counts[counts["count"] > 0].itertuples())
    ]
    return [f"{subject} {_listed(parts)}."] if parts else []


def _listed(cells: list[str]) -> str:
    """More than two get a line each, as in `each_condition`."""
    return listed([f"\n{cell}" for cell in cells] if len(cells) > 2 else cells, MOST_CELLS)


def _choices(results: Results, test: Row) -> "tuple[str, str, pd.Series[float]] | None":
    """The beginning of the sentence, what is counted, and for each trial whether it counts as a hit."""
    counts, name = results.counts, test["name"]
    if name == "steepness" and not results.people["conflicts"].any():
        name = f"weight_{results.design.best_cue + 1}"
    if name in ("best_cue", "steepness"):
        return "The best cue was followed in", "conflicts", counts.followed(counts.conflicts)
    if name == "consistency":
        # The fit knows each person's hits for a whole condition only.
        if results.trial_variables[test["term"].split(":")].groupby(counts.case).nunique().max().max() > 1:
            return (
                "The option favoured by a person's own strategy was chosen in",
                "trials",
                counts.followed(counts.own),
            )
        return (
            "People's own strategies agree with",
            "choices",
            results.people["predicted"].take(counts.case).reset_index(drop=True),
        )
    if name == "delta":
        # One yardstick for all cells: whoever has a lower Δ follows it less often.
        delta = results.regression.means.query("outcome == 'delta'")["mean"].max()
        subject = (
            f"Where a Δ of {percent(delta, 1)} and TTB lead to different options, that Δ was followed in"
        )
        return subject, "trials", counts.followed(counts.at_threshold(delta))
    if name.startswith("weight_"):
        cue = int(name.removeprefix("weight_")) - 1
        return (
            f"The option favoured by {results.design.cue_name(cue)} was chosen in",
            "trials",
            counts.followed(counts.cues[cue]),
        )
    if name == "attraction":
        return "Once an option led, the next cell opened was one of its own in", "trials", counts.attracted
    if name in PLACES:
        subject = "Where the choice turned on that value, it was taken as positive in"
        return subject, "trials", counts.followed(counts.mechanisms(*PLACES[name]))
    if not (rival := _rival(results, test)):
        return None
    subject = f"Where “{strategy(name)}” and “{strategy(rival)}” lead to different options, the former was followed in"
    return subject, "trials", counts.followed(counts.mechanisms(name, rival))


def _rival(results: Results, test: Row) -> str:
    """The named mechanism whose share moves most against that of the tested one, over the cells compared."""
    regression, name = results.regression, test["name"]
    names = [each.name for each in regression.outcomes.values() if each.kind == "mechanism"]
    if name not in names:
        return ""
    means = (
        regression.scores[names].groupby(_cells(results, test, results.score_variables), observed=True).mean()
    )
    moves = means - means.mean()
    together = moves.mul(moves[name], axis=0).sum().drop([name, "between"], errors="ignore")
    return str(together.idxmin()) if len(together) else ""


def _are_conditions(variables: pd.DataFrame, term: list[str]) -> bool:
    """Whether the term's cells are the conditions themselves, which have names of their own."""
    cells = variables.groupby(term, observed=True)["condition"].nunique()
    return bool(cells.max() == 1 and len(cells) == variables["condition"].nunique())


def _cells(results: Results, test: Row, variables: pd.DataFrame) -> "pd.Series[str]":
    """For each row of the variables, its cell in words, as an ordered category; none if the test is not about it."""
    parts, term = [], test["term"].split(":")
    crossed = len(term) > 1 and all(variables[name].dtype == "category" for name in term)
    if crossed and len(results.conditions) <= MOST_CELLS and _are_conditions(variables, term):
        term = ["condition"]
    for name in term:
        values = variables[name]
        if values.dtype == "category":
            compared = [test["first"], test["second"]]
            levels = compared if set(compared) <= set(values.cat.categories) else values.cat.categories
            levels = results.design.in_order(levels)
            words = [f"in “{results.design.level_labels.get(level, level)}”" for level in levels]
            parts.append(values.cat.set_categories(levels).cat.rename_categories(words))
        elif values.nunique() <= MOST_STEPS:
            ends = {end: f"at {name} {end:g}" for end in (values.min(), values.max())}
            parts.append(values.map(ends).astype(pd.CategoricalDtype(list(ends.values()))))
        else:
            middle = values.median()
            halves = [f"at {name} up to {middle:g}", f"at {name} above {middle:g}"]
            parts.append(pd.cut(values, [-np.inf, middle, np.inf], labels=halves))
    parts.sort(key=lambda part: part.cat.categories[0].startswith("at "))
    groups = pd.concat(parts, axis=1).groupby([part.name for part in parts], observed=True)
    names = [" ".join(key) if isinstance(key, tuple) else str(key) for key in groups.size().index]
    names = [name.replace("” in “", ", ") for name in names]
    return pd.Series(
        pd.Categorical.from_codes(groups.ngroup().fillna(-1).astype(int), pd.Index(names)), variables.index
    )
