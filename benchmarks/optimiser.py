"""Equation 9 of Jekel et al. (2014) handed to a general optimiser: the closed form's baseline, and its check."""

from collections.abc import Iterator
from itertools import product
from time import perf_counter

import numpy as np
from scipy.optimize import minimize
from scipy.special import gammaln

from cuelab.analysis import classify, simulate
from cuelab.modelling import Noise, Prediction, combine, contrast, respond
from cuelab.modelling.arrays import Floats, Ints
from cuelab.stimuli import load_study

from .timing import Figure, seconds


def log_likelihood(
    prediction: Prediction, kind: Ints, choice: Floats, time: Floats, confidence: Floats
) -> float:
    """The maximum for one participant and one model; everything has one value a trial, and choices are ±1."""
    trials, chose_a = np.bincount(kind), np.bincount(kind, choice > 0)
    binomials = (gammaln(trials + 1) - gammaln(chose_a + 1) - gammaln(trials - chose_a + 1)).sum()
    agreement = choice * prediction.choice
    observed = np.array([time, confidence])
    predicted = contrast(np.array([prediction.time, prediction.confidence]))
    mean, sd = observed.mean(axis=1, keepdims=True), observed.std(axis=1, keepdims=True)

    def loss(parameters: Floats) -> float:
        mu, r, sigma = parameters[1:].reshape(3, 2, 1) * sd
        normal = (
            -np.log(sigma * np.sqrt(2 * np.pi)) - ((observed - mean - mu - r * predicted) / sigma) ** 2 / 2
        )
        return float(-np.log(0.5 + agreement * (0.5 - parameters[0])).sum() - normal.sum())

    bounds = [(1e-9, 0.5), *[(None, None)] * 2, *[(0, None)] * 2, *[(0.01, None)] * 2]
    return float(binomials - minimize(loss, [0.2, 0, 0, 0.5, 0.5, 1, 1], bounds=bounds).fun)


def _seconds_a_fit() -> float:
    """The mean over the 20 models, for three simulated participants on Table B.1 × 5."""
    environment, patterns = load_study("jekel2014-exp1").situations()[2]
    kind, rng = np.tile(np.arange(7), 5), np.random.default_rng(0)
    predictions = [model.predict(patterns[kind], environment) for model in combine()]
    people = [respond(true, rng, Noise()) for true in predictions[:3]]
    start = perf_counter()
    for given, prediction in product(people, predictions):
        log_likelihood(prediction, kind, 1 - 2 * given.choice, given.rt, given.confidence)
    return (perf_counter() - start) / (len(people) * len(predictions))


def run() -> Iterator[Figure]:
    trials = simulate("jekel2014-exp1", 1000, people="constant").trials
    ours, theirs = seconds(lambda: classify(trials).fits), 60_000 * _seconds_a_fit()
    yield Figure(
        "60,000 fits, from the trial table", ours, "s", theirs, "L-BFGS-B, scaled up", "200 times less"
    )
