"""What a decision maker knows about the cues, and the rational choice that follows."""

from dataclasses import dataclass, field, replace
from functools import cache
from math import comb
from typing import Any

import numpy as np

from .arrays import MOST_OPTIONS, ROUNDING, Bools, Floats, Ints, highest
from .errors import ModelError

STATED_TO = 0.005 + ROUNDING
"""Rates are stated in whole per cent: the paper's base rate of .73 beside a DR of .55 means .725."""
PREFERENCE_VALIDITY = 0.75
"""Stands in for every cue's validity where there is none, so that rules weigh all cues alike."""


@dataclass(frozen=True)
class Environment:
    """Binary cues. The rates hold for every cue, and are needed only where values are missing."""

    validities: tuple[float, ...]
    """For each cue, how often the best option has the + where it differs from another option."""
    base_rate: float | None = None
    """The share of positive values."""
    discrimination_rate: float | None = None
    """The share of pairs of options that differ on a cue."""
    options: int = field(default=2, kw_only=True)
    preferences: bool = field(default=False, kw_only=True)
    """No option is right. Of the validities only their number counts; they are made alike."""

    def __post_init__(self) -> None:
        validities = (PREFERENCE_VALIDITY if self.preferences else float(each) for each in self.validities)
        object.__setattr__(self, "validities", tuple(validities))
        if not self.validities or not all(0.5 <= validity <= 1 for validity in self.validities):
            raise ModelError(f"Validities lie between .5 and 1; these are {list(self.validities)}.")
        if not 2 <= self.options <= MOST_OPTIONS:
            raise ModelError(f"There are 2 to {MOST_OPTIONS} options, not {self.options}.")
        base, discrimination = self.base_rate, self.discrimination_rate
        for name, rate in ("base rate", base), ("discrimination rate", discrimination):
            if rate is not None and not 0 <= rate <= 1:
                raise ModelError(f"The {name} lies between 0 and 1, and cannot be {rate:g}.")
        if base is None or discrimination is None:
            return
        if discrimination > (most := _differing_pairs(self.options).max()) + STATED_TO:
            raise ModelError(
                f"Among {self.options} options at most {most:.2f} of all pairs can differ on a cue, "
                f"so the discrimination rate cannot be {discrimination:g}."
            )
        if abs(base - 0.5) > 0.5 - self._least_base_rate + STATED_TO:
            raise ModelError(
                f"A base rate of {base:g} is impossible with a discrimination rate of {discrimination:g}: "
                f"every discriminating pair holds one + and one −, so the base rate lies between "
                f"{self._least_base_rate:g} and {1 - self._least_base_rate:g}."
            )

    @property
    def search_order(self) -> Ints:
        """The cues from most to least valid; equally valid ones as listed."""
        return np.argsort(np.negative(self.validities), kind="stable")

    @property
    def search_validities(self) -> Floats:
        return np.take(self.validities, self.search_order)

    @property
    def rates(self) -> tuple[float, float]:
        """Base rate and discrimination rate, for what cannot do without them."""
        if self.base_rate is None or self.discrimination_rate is None:
            raise ModelError("Cue values are missing, so the base rate and discrimination rate are needed.")
        return self.base_rate, self.discrimination_rate

    @property
    def _least_base_rate(self) -> float:
        pluses = np.arange(self.options // 2 + 1)
        return float(np.interp(self.rates[1], _differing_pairs(self.options)[pluses], pluses / self.options))

    @property
    def positive_share(self) -> float:
        """The share of ++ among the pairs that do not discriminate: pos in Jekel et al.'s Equation 1."""
        base, discrimination = self.rates
        if discrimination == 1:
            return 0.5
        return min(max(round((base - discrimination / 2) / (1 - discrimination), 9), 0.0), 1.0)

    @property
    def typical_values(self) -> Floats:
        """What the base rate suggests for each cue: the more frequent sign, weighted by its frequency."""
        base, _ = self.rates
        return np.full(len(self.validities), np.sign(base - 0.5) * max(base, 1 - base))

    @property
    def dependence(self) -> float:
        """+1 if two options' values on a cue tend to agree, −1 if they tend to be opposite, 0 if neither."""
        return float(np.sign(0.5 - self.rates[1]))

    def plus_counts(self) -> Floats:
        """The probability that 0, 1, … of the options have a + on a cue.

        Two options have only one distribution with the two rates. For more, it is the binomial one, mixed with
        "all alike" to lower the discrimination rate or with "as evenly split as can be" to raise it.
        """
        base = np.clip(self.rates[0], self._least_base_rate, 1 - self._least_base_rate)
        pluses, differing = np.arange(self.options + 1), _differing_pairs(self.options)
        binomial = _binomials(self.options)[-1] * base**pluses * (1 - base) ** pluses[::-1]
        if self.rates[1] <= binomial @ differing:
            extreme = (1 - base) * (pluses == 0) + base * (pluses == self.options)
        else:
            extreme = np.maximum(1 - np.abs(pluses - base * self.options), 0)
        room = (extreme - binomial) @ differing
        share = min((self.rates[1] - binomial @ differing) / room, 1) if room else 0
        mixed = binomial + share * (extreme - binomial)
        return np.where(mixed > ROUNDING, mixed, 0)

    def value_probabilities(self) -> Floats:
        """Of shape (cue, the best option's value with − before +, the number of other options with a +).

        With n pluses among K options, the best has one with the probability nv / (nv + (K − n)(1 − v)).
        """
        validity, pluses = np.array(self.validities)[:, None], np.arange(self.options + 1)
        has_plus = pluses * validity / np.maximum(pluses * validity + pluses[::-1] * (1 - validity), ROUNDING)
        counts = self.plus_counts()
        return np.stack([(counts * (1 - has_plus))[:, :-1], (counts * has_plus)[:, 1:]], axis=1)

    def draw(self, trials: int, rng: np.random.Generator) -> tuple[Floats, Ints]:
        """So many random `trials`: their complete cues, and the index of each one's best option.

        Values are counted out and then shuffled, so that the trials meet the stated rates as nearly as they can.
        """
        cues = np.empty((trials, len(self.validities), self.options))
        for cue, chances in enumerate(self.value_probabilities()):
            places = (rng.permutation(trials) + rng.random()) / max(trials, 1) * chances.sum()
            has_plus, others = np.divmod(np.searchsorted(chances.cumsum(), places, "right"), self.options)
            rest = rng.permuted(np.arange(self.options - 1) < others[:, None], axis=1)
            cues[:, cue] = np.where(np.column_stack([has_plus, rest]), 1, -1)
        best = rng.permutation(np.resize(rng.permutation(self.options), trials))
        turned = (np.arange(self.options) - best[:, None]) % self.options
        return np.take_along_axis(cues, turned[:, None], axis=-1), best

    def chances_of_best(self, cues: Floats) -> Floats:
        """Each option's probability of being the best given the visible `cues`, of shape (pattern, option)."""
        from scipy.special import softmax

        return np.asarray(softmax(self._merits(cues), axis=-1))

    def rational_options(self, cues: Floats) -> Bools:
        """Of shape (pattern, option): those that are best to choose, given the visible `cues`."""
        if self.preferences:
            raise ModelError("Preferences have no right answer, so no choice is rational.")
        return highest(self._merits(cues))

    def rational_choice(self, cues: Floats) -> Floats:
        """`rational_options` for two options: +1 for A, −1 for B, 0 at even odds."""
        for_a, for_b = self.rational_options(cues).T
        return np.asarray(for_a.astype(float) - for_b)

    def _merits(self, cues: Floats) -> Floats:
        """Naïve Bayes: log P(visible values | this option is the best), with missing values summed out."""
        options, missing, plus = cues.shape[-1], np.isnan(cues), cues > 0
        # The rates cancel out of the odds of complete cues.
        base, discrimination = self.rates if missing.any() else (0.5, 0.5)
        known = replace(self, base_rate=base, discrimination_rate=discrimination, options=options)
        binomials = _binomials(options - 1)
        one_way = known.value_probabilities() / binomials[-1]
        # By the cue, the best option's value (−, + or missing), and the others' visible pluses and missing values.
        table = np.zeros((cues.shape[1], 3, options, options))
        for seen in range(options):
            table[:, :2, seen] = one_way[..., seen:] @ binomials[:, : options - seen].T
        table[:, 2] = table[:, 0] + table[:, 1]
        pluses, hidden = (each.sum(axis=-1, keepdims=True) - each for each in (plus, missing))
        chances = table[np.arange(cues.shape[1])[:, None], plus + 2 * missing, pluses, hidden]
        return np.asarray(np.log(np.maximum(chances, 1e-300)).sum(axis=1))


def counted_rates(cues: Floats) -> dict[str, Any]:
    """The base rate and the discrimination rate of binary `cues`, over the complete pairs of options, if any."""
    pairs = cues[..., np.transpose(np.triu_indices(cues.shape[-1], 1))]
    pairs = pairs[~np.isnan(pairs).any(axis=-1)]
    if not len(pairs):
        return {}
    differ = pairs[:, 0] != pairs[:, 1]
    return {"base_rate": float(np.mean(pairs > 0)), "discrimination_rate": float(differ.mean())}


def _differing_pairs(options: int) -> Floats:
    """The share of pairs of options that differ, if 0, 1, … of them have a +."""
    pluses = np.arange(options + 1.0)
    return pluses * pluses[::-1] / comb(options, 2)


@cache
def _binomials(most: int) -> Floats:
    """Pascal's triangle, with the rows 0 to `most`."""
    return np.array([[comb(n, k) for k in range(most + 1)] for n in range(most + 1)], float)


@dataclass(frozen=True)
class GradedEnvironment(Environment):
    """Ratings, jointly normal with the criterion, on a scale that spans ±3 SD and is mapped to −1…+1."""

    redundancy: float = 0.0
    """The correlation between any two cues."""
    means: tuple[float, ...] | float = 0.0

    @property
    def typical_values(self) -> Floats:
        return np.zeros(len(self.validities)) + self.means

    @property
    def dependence(self) -> float:
        return -1.0

    def correlations(self) -> Floats:
        """The correlation matrix of the criterion (first) and the cues; validity = .5 + arcsin(ρ)/π.

        Preferences have no criterion to correlate with.
        """
        matrix = np.full((len(self.validities) + 1,) * 2, self.redundancy)
        with_criterion = np.sin(np.pi * (np.array(self.validities) - 0.5))
        matrix[0, 1:] = matrix[1:, 0] = 0 if self.preferences else with_criterion
        np.fill_diagonal(matrix, 1)
        return matrix

    def draw(self, trials: int, rng: np.random.Generator) -> tuple[Floats, Ints]:
        """So many random `trials`: their ratings, and the index of the option with the highest criterion."""
        try:
            root = np.linalg.cholesky(self.correlations())
        except np.linalg.LinAlgError:
            raise ModelError(
                f"No cues can have the validities {list(self.validities)} and a redundancy of "
                f"{self.redundancy:g}: together they would explain more than all of the criterion."
            ) from None
        z = root @ rng.standard_normal((trials, len(root), self.options))
        return np.clip(self.typical_values[:, None] + z[:, 1:] / 3, -1, 1), z[:, 0].argmax(axis=-1)

    def chances_of_best(self, cues: Floats) -> Floats:
        """∫ fᵢ(y) Πⱼ Fⱼ(y) dy over the options' normal criteria given their ratings, by Gauss–Hermite quadrature."""
        from scipy.special import ndtr

        mean, sd = self._criterion(cues)
        nodes, weights = np.polynomial.hermite_e.hermegauss(41)
        levels = mean[..., None] + sd[..., None] * nodes
        below = ndtr((levels[:, :, None] - mean[:, None, :, None]) / sd[:, None, :, None])
        itself = np.eye(cues.shape[-1], dtype=bool)[..., None]
        chances = np.where(itself, 1, below).prod(axis=2) @ weights
        return np.asarray(chances / chances.sum(axis=-1, keepdims=True))

    def _merits(self, cues: Floats) -> Floats:
        return self._criterion(cues)[0]

    def _criterion(self, cues: Floats) -> tuple[Floats, Floats]:
        """The mean and SD of each option's criterion, by regression on its visible ratings."""
        matrix, shape = self.correlations(), (len(cues), cues.shape[-1])
        z = 3 * (cues - self.typical_values[:, None]).transpose(0, 2, 1).reshape(-1, cues.shape[1])
        masks, mask_of = np.unique(~np.isnan(z), axis=0, return_inverse=True)
        weights = np.zeros(masks.shape)
        for row, visible in zip(weights, masks, strict=True):
            row[visible] = np.linalg.solve(matrix[1:, 1:][np.ix_(visible, visible)], matrix[0, 1:][visible])
        sd = np.sqrt(np.maximum(1 - weights @ matrix[0, 1:], ROUNDING))
        return (weights[mask_of] * np.nan_to_num(z)).sum(axis=1).reshape(shape), sd[mask_of].reshape(shape)
