"""Bayes factors from choices alone, as in the R package multinomineq (Heck, Hilbig & Moshagen 2017)."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import gammaln

from ...modelling import Prediction
from ...modelling.arrays import Floats, row_codes
from ...modelling.fitting.cells import Cells
from ...modelling.fitting.comparison import unit_fingerprint, weigh
from ...modelling.fitting.likelihood import (
    by_level,
    chance_error_rate,
    choice_terms,
    levels,
    stated_likelihood,
)
from ...modelling.prediction import twins
from .evidence import gather
from .names import UNIDENTIFIED
from .settings import Settings

MULTINOMINEQ = ("ttb", "random", "further")


def bayes_factors(
    trials: pd.DataFrame, settings: Settings | None = None, predictions: pd.DataFrame | None = None
) -> pd.DataFrame:
    """Each model's marginal likelihood, with error rates uniform from 0 to chance, and saturated rates uniform.

    By default multinomineq's seven models compete; one with free parameters never does. One row a participant,
    condition and model: log_marginal_likelihood, log_bayes_factor (against the best) and posterior. Without missing
    values there is one row a rule.
    """
    settings = settings or Settings()
    evidence = gather(
        trials, replace(settings, models=settings.models or MULTINOMINEQ, measures=("choice",)), predictions
    )
    cells = evidence.cells
    labels, marginals, fingerprints = [], [], []
    complete = not evidence.units["incomplete"].any()
    for entry in {entry.predicts: entry for entry in evidence.repertoire.strategies}.values():
        if isinstance(entry.predicts, Prediction):
            predicted = entry.predicts[cells.pattern]
            names = (entry.integration, UNIDENTIFIED) if complete else (entry.name, entry.inference)
            labels.append((*names, entry.integration))
            marginals.append(
                cells.log_coefficients
                + (_saturated(cells) if entry.saturated else _ordered(cells, predicted))
            )
            fingerprints.append(unit_fingerprint(cells, predicted, entry.saturated))
    marginal = np.array(marginals)
    models = pd.DataFrame(labels, columns=["model", "inference", "integration"])
    return (
        evidence.units[["participant", "condition"]]
        .merge(models, how="cross")
        .assign(
            log_marginal_likelihood=marginal.T.ravel(),
            log_bayes_factor=(marginal - marginal.max(axis=0)).T.ravel(),
            posterior=weigh(marginal, twins(np.array(fingerprints)))[1].T.ravel(),
        )
        .replace(-np.inf, np.nan)
    )


def _saturated(cells: Cells) -> Floats:
    """Each type's Dirichlet integral: Π n! · (K − 1)! / (N + K − 1)!"""
    options, trials = cells.type_options, cells.per_type(cells.trials)
    integrals = gammaln(cells.type_chosen + 1).sum(axis=1) + gammaln(options) - gammaln(trials + options)
    return np.where(cells.repeats_a_type, cells.over_types(integrals), -np.inf)


def _ordered(cells: Cells, prediction: Prediction) -> Floats:
    if prediction.probability is not None:
        return stated_likelihood(cells, prediction)
    errors, trials = by_level(cells, prediction, levels(cells, prediction))
    ceilings = chance_error_rate(cells, prediction)
    which, first = row_codes(ceilings, *errors.T, *trials.T)
    integrals = []
    for unit in first:
        counts = [(int(e), int(n)) for e, n in zip(errors[unit], trials[unit], strict=True) if n]
        integrals.append(log_marginal(counts, ceilings[unit]))
    return np.asarray(np.take(integrals, which) + cells.per_unit(choice_terms(cells, prediction)[-1]))


def log_marginal(counts: list[tuple[int, int]], ceiling: float = 0.5) -> float:
    """The log mean of Π ε^errors (1 − ε)^(trials − errors) over 0 ≤ ε₁ ≤ ε₂ ≤ … ≤ `ceiling`.

    `counts` holds (errors, trials) for each level.
    The nested integrals are exact: each is a polynomial Σ cⱼ xʲ (1 − x)^(n − j) with no negative cⱼ, in which
    multiplying by the next level's likelihood is a shift and integrating is a running sum.
    """
    log_c = np.zeros(1)
    log_factorial = gammaln(np.arange(1, sum(trials + 1 for _, trials in counts) + 2))
    for errors, trials in counts:
        log_c = np.concatenate([np.full(errors, -np.inf), log_c, np.full(trials - errors, -np.inf)])
        n = len(log_c) - 1
        log_beta = log_factorial[: n + 1] + log_factorial[n::-1] - log_factorial[n + 1]  # B(j + 1, n − j + 1)
        running = np.logaddexp.accumulate(log_c + log_beta)
        log_c = np.append(-np.inf, running - log_beta - np.log(np.arange(1, n + 2)))
    prior, j = gammaln(len(counts) + 1) - len(counts) * np.log(ceiling), np.arange(len(log_c))
    return float(np.logaddexp.reduce(log_c + j * np.log(ceiling) + j[::-1] * np.log1p(-ceiling)) + prior)
