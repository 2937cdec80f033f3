"""What times and confidence add to the choices.

A person's measure follows the evidence of their own strategy, or else something that says nothing of it: what other
people's measures follow, a count of cues, or nothing. The sample shows how common each is. That is judged with
each person's strategy as their choices show it, so a measure cannot vouch for itself.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats

EFFECT_SD = 0.5
"""The half-normal prior of how many residual SDs a time or a confidence moves with one SD of the prediction."""
UNSEEN = -60.0
"""A log likelihood this far below the best counts as this far: it weighs nothing, and smaller numbers are slow."""
ROUNDS = 200


def log_gain(correlation: Floats, count: Floats, g: Floats) -> Floats:
    """The log Bayes factor of a rising regression line against a flat one, from the correlation r in n trials.

    With R² = r² g/(1 + g), Zellner's g-prior gives (1 + g)^(−1/2) · (1 − R²)^(−(n − 1)/2). That
    is multiplied by twice the chance that the slope rises: Student's t, through its normal equivalent z.
    """
    squared = np.log(1 - correlation**2 * (g / (1 + g))) * -np.maximum(count - 1.5, 0)
    # Beyond 3 on the wrong side the factor hardly changes, and up to there this logistic is the normal integral.
    z = np.maximum(np.copysign(np.sqrt(squared), correlation), -3)
    capped = np.minimum(z, 5)
    rising = -np.log(1 + np.exp(capped * (-1.6 - 0.07 * capped**2)))
    return np.asarray(z**2 * ((count - 1) / np.maximum(2 * count - 3, 1)) + np.log(4 / (1 + g)) / 2 + rising)


def relative(logs: Floats, largest: Floats) -> Floats:
    """From log likelihoods, and each unit's `largest`, to likelihoods with a largest of 1, in place."""
    logs -= largest.reshape(-1, *[1] * (logs.ndim - 1))
    return np.exp(np.maximum(logs, UNSEEN, out=logs), out=logs)


@dataclass(frozen=True, eq=False)
class Coupling:
    """What one measure follows in a sample.

    Its `gains` have a column for each variant, then one for each count of cues and one for nothing.
    """

    own: float
    """The share of people in whom it follows their own strategy."""
    otherwise: Floats
    """The shares of those in whom it follows each column of the gains, whatever their strategy."""

    @staticmethod
    def learn(gains: Floats, posterior: Floats) -> "Coupling":
        """By EM, from the units' `gains` and their `posterior` over variants given the choices alone.

        Each unit is judged by what the *other* units' measures follow. So a measure counts as following one's own
        strategy only as far as it differs between people in the way that their choices do.
        """
        by_variant, by_count = np.split(gains, [posterior.shape[1]], axis=1)
        usual = posterior.mean(axis=0)
        followed = by_variant * usual
        followed /= followed.sum(axis=1, keepdims=True)
        others = (followed.sum(axis=0) - followed + usual) / len(gains)
        accounts = np.column_stack(
            [(by_variant * each).sum(axis=1) for each in (posterior, others)] + [by_count]
        )
        # Where everyone is alike, own and others' cannot be told apart, and the prior gives the simpler account.
        shares = prior = np.r_[2, np.full(accounts.shape[1] - 1, 1 / (accounts.shape[1] - 1))]
        for _ in range(ROUNDS):
            shares = (prior + shares * (1 / (accounts @ shares) @ accounts)) / (len(gains) + prior.sum())
        otherwise = np.r_[shares[1] * others.mean(axis=0), shares[2:]]
        return Coupling(float(shares[0]), otherwise.astype(np.float32))

    def factors(self, gains: Floats, variants: int) -> Floats:
        """By how much the measure multiplies the likelihood of each of the `variants`; shape (unit, variant)."""
        return np.asarray(self.own * gains[:, :variants] + (gains @ self.otherwise)[:, None])
