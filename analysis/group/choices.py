"""Choices on indicator patterns (H2), and agreement with the rational choice (H3)."""

from functools import partial

import numpy as np
import pandas as pd

from ...data import numbered
from ...data.trials import OPTIONS, named_options, option_indices, option_letters, with_defaults
from ...modelling import GradedEnvironment, indicator
from ...modelling.arrays import Floats
from ...modelling.mechanisms import base_rate, discrimination_rate
from ...modelling.rules import wadd
from ...stimuli.situations import distinct_trials, environments
from .conditions import ADAPTIVE, CASE
from .statistics import Permutations, welch
from .strategies import classes
from .tables import Row, as_table, attempt, compare_means, left_out


def per_case(trials: pd.DataFrame, name: str, scores: Floats) -> pd.DataFrame:
    """Each participant's mean score in each condition, over the trials that have one.

    Adaptive trials have none: their patterns depend on the choices so far, so scores would not compare.
    """
    adaptive = trials.reindex(columns=["adaptive"])["adaptive"].isin([1]).to_numpy()
    scored = with_defaults(trials)[CASE].assign(score=scores)[~np.isnan(scores) & ~adaptive]
    return scored.groupby(CASE, as_index=False).agg(**{"trials": ("score", "size"), name: ("score", "mean")})


def adherence(trials: pd.DataFrame) -> pd.DataFrame:
    """Figure 3: the share of choices on indicator patterns that follow the base rate.

    The other choices follow the discrimination rate; those of a third option do not count. One row a participant and
    condition that had such patterns.
    """
    examples, codes = distinct_trials(trials)
    expected = np.full((2, len(examples)), np.nan)
    for environment, rows, cues in environments(examples) if numbered(trials, "a") else ():
        if np.isnan(cues).any() and not isinstance(environment, GradedEnvironment):
            filled = (mechanism(cues, environment) for mechanism in (base_rate, discrimination_rate))
            options = [wadd(each, environment).best.argmax(axis=-1) for each in filled]
            expected[:, rows] = np.where(indicator(cues, environment), options, np.nan)
    follows_base, follows_other = expected[:, codes] == option_indices(trials["choice"])
    return per_case(trials, "adherence", np.where(follows_base | follows_other, follows_base, np.nan))


def adherence_tests(shares: pd.DataFrame, conditions: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
    """H2: the mixed model on `adherence`, one-tailed for more of it where the base rate is more informative."""
    if shares.empty:
        reason = ADAPTIVE if conditions["adaptive"].any() else "no trial shows an indicator pattern"
        return as_table(left_out("adherence", reason))
    shown = conditions[conditions.index.isin(shares["condition"])]
    if len(shown) == 1 < len(conditions):
        return as_table(left_out("adherence", "only one condition has indicator patterns"))
    return as_table(compare_means(shares, "adherence", shown, seed, higher_with="base_rate"))


def is_rational(trials: pd.DataFrame) -> Floats:
    """1 where the choice is the rational one, or one of several at even odds; 0 where not.

    NaN without cues, among preferences, and for ratings without a `rational` column: theirs depends on correlations
    that no log states. Also where a study names only the `better` option, because its gaps are evidence too.
    """
    given = trials.reindex(columns=["rational", "better"]).replace("", np.nan)
    rational = given["rational"].to_numpy(object, copy=True)
    unknown = np.flatnonzero(given["rational"].isna() & (given["better"].isna() | ("rational" not in trials)))
    if len(unknown) and numbered(trials, "a"):
        for environment, rows, cues in environments(trials.iloc[unknown]):
            if not (isinstance(environment, GradedEnvironment) or environment.preferences):
                rational[unknown[rows]] = option_letters(environment.rational_options(cues))
    return chose(trials, pd.Series(rational))


def chose(trials: pd.DataFrame, options: "pd.Series[str]") -> Floats:
    """1 where the choice is among that trial's `options`, 0 where not, and NaN where either is lacking."""
    chosen = option_indices(trials["choice"])
    is_among = named_options(options, len(OPTIONS))[np.arange(len(trials)), chosen]
    return np.where(options.isna().to_numpy() | (chosen < 0), np.nan, is_among)


def performance(trials: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """Figures 5 and 6: the share of rational choices, beside each participant's class in that condition."""
    return per_case(trials, "performance", is_rational(trials)).merge(classes(table), on=CASE)


def performance_tests(scores: pd.DataFrame, conditions: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
    """H3: in each condition, users of the matching mechanism against everyone else, one-tailed."""
    if scores.empty and conditions["adaptive"].any():
        return as_table(left_out("performance", ADAPTIVE))
    rows: list[Row] = []
    for condition, matching in conditions.loc[conditions["matching"] != "", "matching"].items():
        here = scores[scores["condition"] == condition]
        values, matches = here["performance"].to_numpy(), (here["inference"] == matching).to_numpy()
        test = partial(welch, values[matches], values[~matches], Permutations.seeded(seed), True)
        rows.append(
            attempt(
                test, 1, variable="performance", condition=str(condition), first=matching, second="others"
            )
        )
    return as_table(rows or left_out("performance", "no condition's rates favour one mechanism"))
