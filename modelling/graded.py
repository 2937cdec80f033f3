"""Graded weighting: a rule for people who err, hesitate and doubt where the options are close."""

from dataclasses import replace

import numpy as np

from .arrays import ROUNDING, Floats, lead
from .environment import Environment
from .habits import ACCUMULATING, searches
from .parameters import Fittable, Parameter
from .prediction import Prediction

LOG_TIME_SD = 0.55
"""As in the data of Heck et al. (2017), where the closest patterns take about four seconds."""
CONFIDENCE_SD = 0.3


class Weighing(Prediction):
    """Time is in log seconds, and confidence is the best option's lead."""


def cue_weights(environment: Environment, steepness: Floats) -> Floats:
    """(validity − .5) to the power of a column of steepnesses, scaled to sum to 1."""
    worth = np.array(environment.validities) - 0.5 + ROUNDING**2
    # This is several times faster than a power, and than rows of a few cues each.
    weights = np.exp(np.multiply(steepness, np.log(worth / worth.max()), order="F"))
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))


def choice_probabilities(values: Floats, sensitivity: Floats | float, lapse: Floats | float) -> Floats:
    """lapse/K + (1 − lapse) · softmax(sensitivity · values), over the K options along the last axis.

    `sensitivity` and `lapse` broadcast against the other axes, and have no more of them.
    """
    # With the options first, each step runs through memory in one stretch.
    first = np.moveaxis(values, -1, 0)
    odds: Floats = np.multiply(sensitivity, first - first.max(axis=0), order="C")
    np.exp(odds, out=odds)
    odds *= (1 - lapse) / odds.sum(axis=0)
    odds += lapse / len(odds)
    return np.moveaxis(odds, 0, -1)


def weighing(cues: Floats, weights: Floats, sensitivity: Floats, lapse: Floats) -> Weighing:
    """What people do who each have a row of `weights`, and of the columns `sensitivity` and `lapse`.

    An option's value is Σ weight · cue value / 2, so two options differ by at most 1.
    """
    values = np.moveaxis(weights @ cues.T / 2, 0, -1)
    evidence = lead(values)
    return Weighing.of(choice_probabilities(values, sensitivity, lapse), np.log(4) - evidence, evidence)


@searches(ACCUMULATING)
def _graded(
    cues: Floats,
    environment: Environment,
    steepness: Floats,
    sensitivity: Floats,
    lapse: Floats,
    **own: Floats,
) -> Prediction:
    weights = cue_weights(environment, steepness)
    if own:
        strays = [
            np.random.default_rng(int(seed)).standard_normal(weights.shape[1]) for seed in own["seed"][:, 0]
        ]
        weights = weights * np.exp(own["weight_spread"] * np.array(strays))
        weights /= weights.sum(axis=1, keepdims=True)
    return weighing(cues, weights, sensitivity, lapse)


graded = Fittable(
    "graded",
    _graded,
    (
        Parameter("steepness", 1 / 16, 16, lambda rng, n: rng.lognormal(np.log(1.1), 0.5, n)),
        Parameter("sensitivity", 1, 200, lambda rng, n: rng.lognormal(np.log(14), 0.6, n)),
        Parameter("lapse", 0, 0.5, lambda rng, n: rng.beta(1.5, 20, n)),
    ),
    broadcasts=True,
)
"""Steepness 0 is tallying, 1 has WADD's weights, and a large one chooses like TTB."""

straying = replace(
    graded,
    parameters=(
        *graded.parameters,
        Parameter("weight_spread", 0, 1, lambda rng, n: np.full(n, 0.25)),
        Parameter("seed", 0, 2**31),
    ),
)
"""For simulation: graded people with weights of their own, each scaled by a lognormal factor."""
