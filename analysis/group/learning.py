"""What participants learned: their inferences, their progress, and their estimates of the rates."""

from functools import partial
from itertools import chain

import numpy as np
import pandas as pd

from ...data import numbered
from ...data.trials import positions, take_rows, with_defaults
from ...modelling import GradedEnvironment
from ...modelling.arrays import row_codes
from ...modelling.mechanisms import base_rate, discrimination_rate
from ...stimuli.situations import environments
from .choices import chose, is_rational
from .conditions import CASE, RATES
from .statistics import Permutations, mixed_model
from .tables import Row, as_table, attempt, compare_means, left_out

INFERENCES = {
    "follows_discrimination_rate": "discrimination_rate",
    "follows_base_rate": "base_rate",
    "base_rate_in_conflict": "base_rate",
}
"""The measures of `inferences`, and the rate with which each should rise."""
PROGRESS = ("rational", "better", "inferred")
BINS = 10


def inferences(trials: pd.DataFrame) -> pd.DataFrame:
    """Figure 7: the shares of stated inferences that agree with each rate, for binary cues.

    Both depend on how often the visible value is +, which differs between conditions whatever people do.
    `base_rate_in_conflict` does not: it is the base rate's share of the inferences on which the two disagree.
    """
    columns = numbered(trials, "inferred")
    asked = take_rows(with_defaults(trials), np.flatnonzero(trials[columns].notna().any(axis=1)))
    parts = []
    for environment, rows, cues in environments(asked) if len(asked) else ():
        if isinstance(environment, GradedEnvironment):
            continue
        missing = np.isnan(cues)
        trial = np.nonzero(missing)[0]
        mark = np.arange(len(trial)) - np.searchsorted(trial, trial)
        said = asked.reindex(columns=[f"inferred{i + 1}" for i in range(mark.max(initial=0) + 1)])
        answer = said.to_numpy(float)[rows[trial], mark]
        by_base, by_other = (
            np.sign(fill(cues, environment)[missing]) for fill in (base_rate, discrimination_rate)
        )
        expected = [by_other, by_base, by_base * (by_base == -by_other)]
        agrees = {
            name: np.where(sign == 0, np.nan, (1 + sign * answer) / 2)
            for name, sign in zip(INFERENCES, expected, strict=True)
        }
        parts.append(asked[CASE].iloc[rows[trial]].assign(**agrees))
    if not parts:
        return pd.DataFrame(columns=[*CASE, *INFERENCES])
    return pd.concat(parts).groupby(CASE, as_index=False).mean()


def inference_tests(shares: pd.DataFrame, conditions: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
    """For each measure of `inferences`, the mixed model, one-tailed."""
    if shares.empty:
        return as_table(left_out("inferences", "nobody was asked for a missing binary value"))
    tests = (compare_means(shares, name, conditions, seed, rate) for name, rate in INFERENCES.items())
    return as_table(chain(*tests))


def learning_curves(trials: pd.DataFrame) -> pd.DataFrame:
    """Each participant's progress over their trials with feedback in a condition, in up to ten equal bins.

    The bins divide the condition's median number of such trials.
    `trial` is a bin's last trial. The shares are of `rational` choices, of choices of the option that turned out
    `better`, and of binary values `inferred` correctly.
    """
    trials = with_defaults(trials)
    order = np.argsort(positions(trials), kind="stable")
    rows = order[trials["phase"].isin(["learning", "inference"]).to_numpy()[order]]
    answers = trials.filter(regex=r"^(participant|condition|choice|better|scale_high|(inferred|hidden)\d+)$")
    taught = take_rows(answers, rows)
    if taught.empty:
        return pd.DataFrame(columns=[*CASE, "trial", *PROGRESS])
    case, first = row_codes(*(taught[name] for name in CASE))
    cases = taught[CASE].iloc[first].reset_index(drop=True)
    position = pd.Series(case).groupby(case).cumcount().to_numpy()
    sizes = pd.Series(np.bincount(case)).groupby(cases["condition"])
    length = np.asarray(sizes.transform("quantile", 0.5, interpolation="higher"), int)[case]
    width = -(-length // BINS)
    marks = range(1, len(numbered(taught, "inferred")) + 1)
    said, hidden = (taught.reindex(columns=[f"{name}{i}" for i in marks]) for name in ("inferred", "hidden"))
    optional = taught.reindex(columns=["better", "scale_high"])
    correct = ((1 + said * hidden.to_numpy(float)) / 2).mean(axis=1)
    scored = pd.DataFrame({"case": case}).assign(
        trial=np.minimum((position // width + 1) * width, length),
        rational=is_rational(trials)[rows],
        better=chose(taught, optional["better"].replace("", np.nan)),
        inferred=np.where(optional["scale_high"].isna() & (hidden.abs() == 1).all(axis=1), correct, np.nan),
    )
    means = scored[position < length].groupby(["case", "trial"]).mean().reset_index("trial")
    return cases.join(means).sort_values([*CASE, "trial"], ignore_index=True)


def learning_tests(curves: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
    """In each condition, the last bin of each curve against its first, two-tailed."""
    rows: list[Row] = []
    for condition, curve in curves.groupby("condition", sort=False):
        for measure in PROGRESS:
            wide = curve.pivot(index="participant", columns="trial", values=measure).dropna(axis=1, how="all")
            if wide.shape[1] > 1:
                ends = wide.iloc[:, [-1, 0]].to_numpy(float).T
                test = partial(mixed_model, ends[0], ends[1], Permutations.seeded(seed), False)
                labels = {"variable": measure, "condition": str(condition)}
                rows.append(attempt(test, 2, **labels, first="last bin", second="first bin"))
    return as_table(rows or left_out("learning", "there are too few trials with feedback"))


def subjective_rates(estimates: pd.DataFrame, conditions: pd.DataFrame) -> pd.DataFrame:
    """Each estimate beside the true rate: participant, condition, phase, rate, estimate, true, error."""
    long = estimates.rename(columns={f"{rate}_estimate": rate for rate in RATES})
    long = long.reindex(columns=[*CASE, "phase", *RATES])
    long = long.melt([*CASE, "phase"], var_name="rate", value_name="estimate").dropna(subset="estimate")
    truth = conditions[RATES].reset_index().melt("condition", var_name="rate", value_name="true")
    # Two blocks of one kind count as one, so that each participant has one value a cell.
    long = long.groupby([*CASE, "phase", "rate"], as_index=False, sort=False).mean()
    long = long.astype({"condition": truth["condition"].dtype, "rate": str}).merge(truth)
    return long.assign(error=long["estimate"] - long["true"])


def estimate_tests(rates: pd.DataFrame, conditions: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
    """On means over the phases: do estimates differ by condition, and is one rate judged more accurately?"""
    if rates.empty:
        return as_table(left_out("estimates", "nobody estimated the rates"))
    rows: list[Row] = []
    for rate, asked in rates.groupby("rate"):
        means = asked.groupby(CASE)["estimate"].mean().reset_index(name=f"{rate}_estimate")
        rows += compare_means(means, f"{rate}_estimate", conditions, seed)
    misses = rates["error"].abs().groupby([rates["participant"], rates["rate"]]).mean()
    both = misses.unstack().reindex(columns=RATES).to_numpy(float).T
    test = partial(mixed_model, both[0], both[1], Permutations.seeded(seed), False)
    return as_table([*rows, attempt(test, variable="absolute error", first=RATES[0], second=RATES[1])])
