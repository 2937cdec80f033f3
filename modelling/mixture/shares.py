"""How many people are of each kind, from every person's evidence for each.

The kinds are drawn by Gibbs sampling, because a variational solution is too sure of weak evidence. Estimates are of
the drawn *people*, so no prior is added to what the sample shows clearly.
"""

import numba
import numpy as np

from ..arrays import Floats

SWEEPS, BURN_IN = 3_000, 200
PRECISION = 0.01
"""The Monte Carlo error of a share at which a chain is long enough."""
THINNINGS = (1, 4, 16, 64)
TAIL = 0.025

Pair = tuple[Floats, Floats]


@numba.njit(cache=True, nogil=True, fastmath=True)
def _gibbs(
    evidence: Floats,
    rows: int,
    prior: Floats,
    shares: Floats,
    counts: Floats,
    thinning: int,
    rng: np.random.Generator,
) -> None:
    """Fill `counts` and `shares` (not yet scaled) with the last of every so many sweeps, from the first `shares` on.

    `evidence` has the shape (kind, unit), and its kinds run row by row. Each unit's kind is that at which its running
    sum passes a random share of its total. With the units in the inner loops, several are done at a time.
    """
    kinds, units = evidence.shape
    columns, joint, left = kinds // rows, np.empty(kinds), np.empty(units)
    for sweep in range(thinning, thinning * len(shares)):
        before, draw = (sweep - 1) // thinning, sweep // thinning
        left[:] = 0
        for kind in range(kinds):
            share = joint[kind] = shares[before, kind // columns] * shares[before, rows + kind % columns]
            for unit in range(units):
                left[unit] += evidence[kind, unit] * share
        for unit in range(units):
            left[unit] *= rng.random()
        people, undrawn = prior.copy(), units
        for kind in range(kinds):
            share, still = joint[kind], 0
            if kind < kinds - 1:
                for unit in range(units):
                    left[unit] -= evidence[kind, unit] * share
                    still += left[unit] >= 0
            counts[draw, kind], undrawn = undrawn - still, still
            people[kind // columns] += counts[draw, kind]
            people[rows + kind % columns] += counts[draw, kind]
        for place in range(len(prior)):
            shares[draw, place] = rng.standard_gamma(people[place])


def expected_shares(evidence: Floats, priors: Pair, rounds: int = 50) -> Pair:
    """The shares of rows and of columns by EM: quick, and without intervals. The arguments are `draw_kinds`'."""
    rows, columns = priors
    flat = evidence.reshape(len(evidence), rows.size * columns.size)
    for _ in range(rounds):
        shares = np.outer(rows, columns).ravel()
        people = (shares * (1 / (flat @ shares) @ flat)).reshape(evidence.shape[1:])
        rows, columns = priors[0] + people.sum(axis=1), priors[1] + people.sum(axis=0)
    return rows / rows.sum(), columns / columns.sum()


def draw_kinds(
    evidence: Floats, priors: Pair, rng: np.random.Generator, values: Floats | None = None
) -> Pair:
    """Draws of how many units are of each kind, and of the kinds' shares; both of shape (draw, row, column).

    `evidence` is the likelihood, of shape (unit, row, column). Rows and columns are independent in the population,
    and their shares have the Dirichlet `priors`. Many people with weak evidence hold each other in place, so the chain
    is lengthened until the shares are precise; or, if the rows have `values` from 0 to 1, until their mean is.
    """
    sweeps = BURN_IN + int(np.clip(SWEEPS * 100 // max(len(evidence), 1), SWEEPS // 6, SWEEPS))
    units, height, width = evidence.shape
    counts, shares = np.zeros((sweeps, height * width)), np.zeros((sweeps, height + width))
    shares[0] = np.concatenate(expected_shares(evidence, priors))
    flat = np.ascontiguousarray(evidence.reshape(units, height * width).T, float)
    for thinning in THINNINGS:
        _gibbs(flat, height, np.concatenate(priors), shares, counts, thinning, rng)
        people = counts[BURN_IN:].reshape(-1, height, width)
        by_row = people.sum(axis=2) if values is None else people.sum(axis=2) @ values[:, None]
        if _monte_carlo_error(np.hstack([by_row, people.sum(axis=1)])).max() <= PRECISION * units:
            break
    rows, columns = np.split(shares[BURN_IN:], [height], axis=1)
    joint = rows[:, :, None] * columns[:, None]
    return people, joint / joint.sum(axis=(1, 2), keepdims=True)


def _monte_carlo_error(draws: Floats, batches: int = 10) -> Floats:
    """Of each column's mean, by batch means."""
    means = [batch.mean(axis=0) for batch in np.array_split(draws, batches)]
    return np.asarray(np.std(means, axis=0, ddof=1) / np.sqrt(batches))


def averaged_posterior(evidence: Floats, shares: Floats) -> Floats:
    """Each unit's probabilities, averaged over drawn `shares`."""
    priors, flat = shares.reshape(len(shares), -1), evidence.reshape(len(evidence), shares[0].size)
    return np.asarray((flat * (1 / (flat @ priors.T) @ priors) / len(priors)).reshape(evidence.shape))


def mean_with_interval(counts: Floats, values: Floats, rng: np.random.Generator) -> Floats:
    """The mean of a value over people, and its 95% interval, from draws of how many people have each of `values`.

    Each bound is that of a Bayesian bootstrap with one more person, at that end of the scale (Gaffke's bound). For a
    share, with values of 0 and 1, and people whose kind is certain, this is the Clopper–Pearson interval.
    """
    weights, unseen = rng.standard_gamma(counts), rng.standard_exponential(len(counts))
    low, high = (
        (weights @ values + unseen * end) / (weights.sum(axis=1) + unseen)
        for end in (values.min(), values.max())
    )
    mean = counts.sum(axis=0) @ values / counts.sum() if counts.any() else np.nan
    return np.array([mean, np.quantile(low, TAIL), np.quantile(high, 1 - TAIL)])
