"""What a test returns, and intervals."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from math import isfinite, nan, sqrt

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from ....modelling.arrays import Floats, Ints

ALPHA = 0.05
TAILS = (1 - ALPHA / 2, ALPHA / 2)
"""Every interval is a two-sided 95% interval."""


class UnsupportedError(Exception):
    """The data cannot support a test; the message is the reason."""


@dataclass(frozen=True)
class Result:
    """A test of means (`difference` is given, `statistic` is t) or of counts (`statistic` is χ²).

    `sd` is the standard deviation in which `effect_name` measures the difference.
    """

    test: str
    n: int
    statistic: float
    df: float
    p: float
    p_from: str
    effect_name: str
    difference: float = nan
    standard_error: float = nan
    sd: float = nan
    note: str = ""

    def row(self) -> dict[str, object]:
        margin = t_margin(self.standard_error, self.df)
        effect, low, high = self._standardised_difference() if isfinite(self.difference) else self._w()
        return asdict(self) | {
            "difference_low": self.difference - margin,
            "difference_high": self.difference + margin,
            "effect": effect,
            "effect_low": low,
            "effect_high": high,
        }

    def _standardised_difference(self) -> tuple[float, ...]:
        """Cohen's d, with the interval that inverts the noncentral t distribution (Steiger, 2004)."""
        if not isfinite(self.statistic):
            return nan, nan, nan
        t = self.statistic
        reach = 6 * sqrt(1 + t**2 / (2 * self.df))

        def below(noncentrality: float) -> float:
            share = float(special.nctdtr(self.df, noncentrality, t))
            return share if isfinite(share) else float(noncentrality < t)  # SciPy gives up far in the tails.

        limits = [_solve(below, tail, t - reach, t + reach) for tail in TAILS]
        return tuple(value * self.standard_error / self.sd for value in (t, *limits))

    def _w(self) -> tuple[float, ...]:
        """√(χ²/n), with the interval that inverts the noncentral χ² distribution."""
        most = (sqrt(self.statistic) + 6) ** 2
        limits = [
            _solve(lambda value: float(special.chndtr(self.statistic, self.df, value)), tail, 0, most)
            for tail in TAILS
        ]
        # The lower limit allows for the df that chance alone adds to χ²; the estimate does not.
        low, high = limits[0], max(limits[1], self.statistic)
        return tuple(min(1.0, sqrt(value / self.n)) for value in (self.statistic, low, high))


def _solve(falling: Callable[[float], float], target: float, low: float, high: float) -> float:
    from scipy.optimize import brentq  # slow to import

    return low if falling(low) <= target else float(brentq(lambda x: falling(x) - target, low, high))


def t_margin(standard_error: ArrayLike, df: ArrayLike) -> Floats:
    """Half the width of a mean's interval."""
    return np.asarray(special.stdtrit(np.asarray(df, float), TAILS[0]) * np.asarray(standard_error))


def exact_interval(count: Ints | int, n: Ints | int) -> tuple[Floats, Floats]:
    """Clopper and Pearson's interval for a share, from the quantiles of the beta distribution."""
    low = special.betaincinv(count, n - count + 1, ALPHA / 2)
    high = special.betaincinv(count + 1, n - count, 1 - ALPHA / 2)
    return np.where(count == 0, 0, low), np.where(count == n, 1, high)


def holm(p: ArrayLike) -> Floats:
    """Holm's (1979) adjusted p-values. statsmodels' imports scipy.stats and collects garbage, which is slow."""
    values = np.asarray(p, float)
    order = np.argsort(values)
    adjusted = np.maximum.accumulate(values[order] * np.arange(len(values), 0, -1))
    return np.asarray(np.minimum(adjusted, 1)[np.argsort(order)])
