"""A conditional logit for each person, shrunk to the sample's by empirical Bayes.

P(alternative j) = exp(βᵢ·xⱼ) / Σₖ exp(βᵢ·xₖ), with βᵢ ~ N(μ, diag σ²). Each person's posterior is taken as normal
around its mode (Laplace), and μ and σ are learned by EM.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from ..arrays import Floats, Ints

MEAN_SD, USUAL_SD = 5.0, 2.0
"""The prior SD of μ, and the σ that counts as much as one person. Features span about 1."""
MOST_ROUNDS, MOST_STEPS = 25, 50
SETTLED = 0.02
"""EM ends when no mean or SD moves by more than this share of its SD."""


class Decisions(NamedTuple):
    """Sorted by person."""

    features: Floats
    """Shape (alternative, feature), best in single precision; a decision's alternatives follow each other."""
    bounds: Ints
    """Where each decision's alternatives begin, and where the last one's end."""
    chosen: Ints
    """For each decision, the row of `features` that was taken."""
    person: Ints


class Normal(NamedTuple):
    """A prior, or with a first axis for the person, posteriors."""

    mean: Floats
    covariance: Floats


class _Curve(NamedTuple):
    """Each person's log density at some coefficients, with its gradient and its negative Hessian."""

    at: Floats
    height: Floats
    slope: Floats
    information: Floats

    def of(self, who: Ints) -> "_Curve":
        return _Curve(*(each[who] for each in self))

    def times(self, mean: Floats, precision: Floats) -> "_Curve":
        """From likelihoods to posteriors, with a normal prior."""
        pull = (self.at - mean) @ precision
        height = self.height - np.vecdot(pull, self.at - mean) / 2
        return _Curve(self.at, height, self.slope - pull, self.information + precision)


def posteriors(decisions: Decisions, people: int, prior: Normal) -> Normal:
    """Each person's posterior."""
    return _climb(
        decisions, _likelihoods(decisions, np.arange(people), np.tile(prior.mean, (people, 1))), prior
    )


def _climb(decisions: Decisions, known: _Curve, prior: Normal) -> Normal:
    """Newton's method, which moves the `known` likelihoods to the posteriors' modes."""
    precision = np.asarray(np.linalg.inv(prior.covariance), float)
    who, reach = np.arange(len(known.at)), np.ones(len(known.at))
    for _ in range(MOST_STEPS):
        here = known.of(who).times(prior.mean, precision)
        step = np.linalg.solve(here.information, here.slope[..., None])[..., 0]
        moving = np.vecdot(step, here.slope) > 1e-3
        if not len(who := who[moving]):
            break
        tried = _likelihoods(decisions, who, known.at[who] + reach[who, None] * step[moving])
        # A step that overshoots is tried again at half its length.
        better = tried.times(prior.mean, precision).height >= here.height[moving]
        reach[who] = np.where(better, 1, reach[who] / 2)
        for old, new in zip(known, tried, strict=True):
            old[who[better]] = new[better]
    return Normal(known.at, np.asarray(np.linalg.inv(known.information + precision), float))


def learn(decisions: Decisions, people: int) -> Normal:
    """The population's means and variances."""
    size = decisions.features.shape[1]
    prior = Normal(np.zeros(size), MEAN_SD**2 * np.eye(size))
    present = np.bincount(decisions.person, minlength=people) > 0
    if not present.any():
        return prior
    known = _likelihoods(decisions, np.arange(people), np.zeros((people, size)))
    for _ in range(MOST_ROUNDS):
        means, covariances = _climb(decisions, known, prior)
        variance = np.diag(prior.covariance)
        mean = means[present].sum(axis=0) / (present.sum() + variance / MEAN_SD**2)
        squares = (means - mean) ** 2 + np.diagonal(covariances, axis1=1, axis2=2)
        spread = np.sqrt((squares[present].sum(axis=0) + USUAL_SD**2) / (present.sum() + 1))
        change = np.abs([mean - prior.mean, spread - np.sqrt(variance)]) / spread
        prior = Normal(mean, np.diag(spread**2))
        if change.max() < SETTLED:
            break
    return prior


def log_chances(decisions: Decisions, coefficients: Floats) -> Floats:
    """The log probability of each decision as it was made, given each person's row of coefficients."""
    features, bounds, chosen, person = decisions
    utility = (features * coefficients[person.repeat(np.diff(bounds))]).sum(axis=1)
    return np.asarray(utility[chosen] - np.logaddexp.reduceat(utility, bounds[:-1]))


def _likelihoods(decisions: Decisions, who: Ints, at: Floats) -> _Curve:
    """Of the people `who`, each `at` their own coefficients."""
    features, bounds, chosen, person = decisions
    firsts, ends = np.searchsorted(person, [who, who + 1])
    rows, size = bounds[ends] - bounds[firsts], at.shape[1]
    found = _Curve(at, np.zeros(len(at)), np.zeros(at.shape), np.zeros((len(at), size, size)))
    work = np.empty(rows.max()), np.empty(size), np.empty((rows.max(), size))
    for place, (first, end) in enumerate(zip(firsts.tolist(), ends.tolist(), strict=True)):
        found.height[place] = _likelihood(
            features, bounds, chosen, first, end, at[place], found.slope[place], *work
        )
        root = work[-1][: rows[place]]
        np.dot(root.T, root, out=found.information[place])
    return found


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _likelihood(
    features: Floats,
    bounds: Ints,
    chosen: Ints,
    first: int,
    end: int,
    coefficients: Floats,
    slope: Floats,
    chance: Floats,
    expected: Floats,
    root: Floats,
) -> float:
    """The log likelihood of the decisions from `first` to `end`. Plain loops compile fastest.

    Its gradient is added to `slope`. Each row of `root` becomes √chance · (features − their expectation), so that
    rootᵀ root is the negative Hessian.
    """
    size, offset, height = len(slope), bounds[first], 0.0
    for decision in range(first, end):
        start, count, top, total = bounds[decision], bounds[decision + 1] - bounds[decision], -1e300, 0.0
        for row in range(count):
            utility = 0.0
            for feature in range(size):
                utility += features[start + row, feature] * coefficients[feature]
            chance[row], top = utility, max(top, utility)
        height += chance[chosen[decision] - start] - top
        for row in range(count):
            chance[row] = math.exp(chance[row] - top)
            total += chance[row]
        height -= math.log(total)
        for feature in range(size):
            expected[feature] = 0
        for row in range(count):
            share = chance[row] / total
            for feature in range(size):
                expected[feature] += share * features[start + row, feature]
        for feature in range(size):
            slope[feature] += features[chosen[decision], feature] - expected[feature]
        for row in range(count):
            weight = math.sqrt(chance[row] / total)
            for feature in range(size):
                root[start - offset + row, feature] = weight * (
                    features[start + row, feature] - expected[feature]
                )
    return height
