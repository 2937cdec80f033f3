"""Integration rules: each takes complete cues and their environment, and predicts choice, time and confidence."""

from dataclasses import replace

import numpy as np

from .arrays import Floats
from .environment import Environment, GradedEnvironment
from .errors import InapplicableError, ModelError
from .habits import AIMLESS, ATTRACTED, ELIMINATING, ELIMINATING_BY_SIGN, searches
from .lexicographic import eliminate
from .parameters import Fittable, Parameter, Rule
from .prediction import Prediction


@searches(ELIMINATING)
def _delta(cues: Floats, environment: Environment, delta: Floats) -> Prediction:
    return eliminate(cues[:, environment.search_order], environment.search_validities, delta)


DELTA = Fittable("delta", _delta, (Parameter("delta", 0, 0.5, lambda rng, n: rng.uniform(0, 0.4, n)),), True)


def Delta(delta: float | None = None) -> Fittable:
    """Δ-inference (Luan et al. 2014). Δ is a share of the scale's range; without a value it is to be fitted."""
    if delta is not None and not 0 <= delta < 1:
        raise ModelError(f"Δ is a share of the scale, from 0 to below 1, and cannot be {delta:g}.")
    return DELTA if delta is None else DELTA.at(delta=delta)


@searches(ELIMINATING_BY_SIGN)
def ttb(cues: Floats, environment: Environment) -> Prediction:
    """Take-the-best: Δ-inference with Δ = 0. Of a binary cue, even a filled-in one, only the sign counts."""
    values = cues if isinstance(environment, GradedEnvironment) else np.sign(cues)
    return _delta(values, environment, np.zeros(1))


def _weighted_sum(cues: Floats, weights: Floats) -> Prediction:
    return Prediction.among(np.einsum("pco,c->po", cues, weights))


def wadd(cues: Floats, environment: Environment) -> Prediction:
    """Weighted additive: the highest Σ (validity − .5) · value. Confidence is its lead."""
    return _weighted_sum(cues, np.array(environment.validities) - 0.5)


@searches(ATTRACTED)
def pcs(cues: Floats, environment: Environment, exponent: float = 1.9) -> Prediction:
    """Parallel constraint satisfaction: time is the number of updates, confidence the winner's lead.

    A cue's weight is (validity − .5) to the power of `exponent`.
    """
    from .network import settle  # numba is slow to import

    weights = (np.array(environment.validities) - 0.5) ** exponent
    activations, updates = settle(cues, weights)
    return Prediction.among(activations, updates)


fitted_pcs = Fittable("fitted_pcs", pcs, (Parameter("exponent", 0, 5),))
"""PCS with the exponent as a free parameter (Glöckner, Hilbig & Jekel 2014)."""


@searches(AIMLESS)
def random(cues: Floats, environment: Environment) -> Prediction:
    """Always guess."""
    return Prediction.among(np.zeros((len(cues), cues.shape[-1])))


def equal_weights(cues: Floats, environment: Environment) -> Prediction:
    """Add up each option's cue values."""
    return _weighted_sum(cues, np.ones(cues.shape[1]))


def log_odds(cues: Floats, environment: Environment) -> Prediction:
    """Weighted additive, with the validities' log odds as weights."""
    validities = np.array(environment.validities)
    if validities.max() == 1:
        raise InapplicableError("log-odds weights need validities below 1")
    return _weighted_sum(cues, np.log(validities / (1 - validities)))


def probabilistic_wadd(cues: Floats, environment: Environment) -> Prediction:
    """`log_odds`, with more errors where the options are closer (Heck, Hilbig & Moshagen 2017)."""
    prediction = log_odds(cues, environment)
    return replace(prediction, difficulty=-prediction.confidence)


@searches(ELIMINATING_BY_SIGN)
def probabilistic_ttb(cues: Floats, environment: Environment) -> Prediction:
    """`ttb`, with more errors where more cues are inspected (Heck, Hilbig & Moshagen 2017)."""
    prediction = ttb(cues, environment)
    return replace(prediction, difficulty=prediction.time)


def saturated(cues: Floats, environment: Environment) -> Prediction:
    """Predicts nothing; it is fitted with free choice rates for each type."""
    return random(cues, environment)


RULES: tuple[Rule, ...] = (ttb, wadd, pcs, random)
FURTHER_RULES: tuple[Rule, ...] = (equal_weights, log_odds, probabilistic_wadd, probabilistic_ttb, saturated)
