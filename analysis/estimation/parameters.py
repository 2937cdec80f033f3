"""The traits and parameters of people and of conditions."""

import re
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from ...modelling.arrays import ROUNDING, Floats, Ints, groups_of, single
from ...modelling.mixture.traits import SQUARE, places
from .sample import Sample

BINS = 50
TAILS = (0.025, 0.975)
OF_CONDITIONS = re.compile(r"best_cue|consistency|weight_\d+|beside_plus|beside_minus|steepness|delta")
FEWEST_USERS = 0.2
"""A condition has a mean only if this share of its people more probably than not use a rule with the parameter."""
MOST_AVERAGED = 1_000
"""People of a condition, drawn at random from a larger sample."""
PRIOR_PEOPLE = 2.0


@dataclass(frozen=True, eq=False)
class Histogram:
    """One parameter's posterior for the units of one condition. The last bin holds the candidates that lack it."""

    name: str
    units: Ints
    values: Floats
    """Each bin's, and for a `logarithmic` parameter its logarithm."""
    ends: tuple[float, float]
    logarithmic: bool
    bins: csr_array
    """Shape (variant or candidate, bin)."""
    masses: Floats
    """Shape (unit, bin), in single precision."""

    @staticmethod
    def empty(name: str, trait: Floats, logarithmic: bool, units: Ints) -> "Histogram":
        trait = np.log(trait.ravel()) if logarithmic else trait.ravel()
        known = ~np.isnan(trait)
        low, high = trait[known].min(), trait[known].max()
        step = max((high - low) / (BINS - 1), ROUNDING)
        place = np.unique(np.rint((trait[known] - low) / step), return_inverse=True)[1]
        values = np.bincount(place, trait[known]) / np.bincount(place)
        column = np.full(len(trait), len(values))
        column[known] = place
        shape = len(trait), len(values) + 1
        bins = csr_array((np.ones(len(trait), np.float32), (np.arange(len(trait)), column)), shape)
        masses = single(np.zeros((len(units), shape[1])))
        return Histogram(name, units, values, (low, high), logarithmic, bins, masses)

    @property
    def posterior(self) -> Floats:
        """The `masses`, of which none has been rounded to 0."""
        return np.asarray(np.add(self.masses, 1e-300, dtype=float))

    def unscaled(self, values: Floats) -> Floats:
        return np.exp(values) if self.logarithmic else values

    @property
    def probability(self) -> Floats:
        """Of using a rule that has the parameter."""
        posterior = self.posterior
        return np.asarray(posterior[:, :-1].sum(axis=1) / posterior.sum(axis=1))

    @property
    def weights(self) -> Floats:
        """The posterior of someone who uses such a rule."""
        posterior = self.posterior[:, :-1]
        return np.asarray(posterior / posterior.sum(axis=1, keepdims=True))

    def widened(self, mean: Floats, low: Floats, high: Floats) -> dict[str, Floats]:
        """A bin stands for the stretch halfway to its neighbours."""
        half = (self.ends[1] - self.ends[0]) / (BINS - 1) / 2
        found = {"estimate": mean, "low": np.minimum(low, mean) - half, "high": np.maximum(high, mean) + half}
        return {name: self.unscaled(np.clip(values, *self.ends)) for name, values in found.items()}


def histograms(
    sample: Sample, only: Collection[str] = (), without: Collection[str] = ()
) -> list[dict[str, Histogram]]:
    """For each condition and parameter, or `only` some, or `without` some."""
    fit, logarithmic = sample.fit, sample.fit.candidates.logarithmic
    only_places = bool(only) and set(only) <= set(SQUARE)  # These need no predictions.
    found = []
    for group, units in enumerate(groups_of(fit.group)):
        possible = fit.competing[group][fit.candidates.kind % len(fit.candidates.rules)]
        values = places(fit.candidates, sample.shown[group]) if only_places else sample.traits[group]
        traits = {name: np.where(possible, trait, np.nan) for name, trait in values.items()}
        found.append(
            {
                name: Histogram.empty(name, trait, name in logarithmic, units)
                for name, trait in traits.items()
                if name in (only or traits) and name not in without and not np.isnan(trait).all()
            }
        )
    of_noise = any(each.bins.shape[0] > fit.candidates.shape[1] for own in found for each in own.values())
    for units, posterior in fit.posteriors() if of_noise else fit.variant_posteriors():
        over_candidates = np.ascontiguousarray(posterior.reshape(len(units), -1).T)
        over_variants = np.ascontiguousarray(posterior.sum(axis=1).T)
        for each in found[fit.group[units[0]]].values():
            weights = over_variants if each.bins.shape[0] == len(over_variants) else over_candidates
            each.masses[np.searchsorted(each.units, units)] = (each.bins.T @ weights).T
    return found


def of_people(sample: Sample, found: list[dict[str, Histogram]]) -> pd.DataFrame:
    """A parameter is estimated as if the person used a rule that has it; `probability` is that of doing so."""
    tables = []
    for each in (histogram for condition in found for histogram in condition.values()):
        weights = each.weights
        low, high = (each.values[(weights.cumsum(axis=1) >= tail).argmax(axis=1)] for tail in TAILS)
        columns = each.widened(weights @ each.values, low, high)
        tables.append(
            sample.cases.iloc[each.units].assign(parameter=each.name, **columns, probability=each.probability)
        )
    return pd.concat(tables) if tables else pd.DataFrame()


def of_conditions(sample: Sample, found: list[dict[str, Histogram]]) -> pd.DataFrame:
    """Each condition's mean over those who are described.

    A person's evidence for each bin is their posterior divided by their prior. The bins' shares are then drawn like
    those of the mechanisms, so the mean is of people's values, and the population's shape is not assumed.
    """
    from ...modelling.mixture.shares import draw_kinds, mean_with_interval  # numba is slow to import

    fit, rows = sample.fit, []
    for group, condition in enumerate(sample.conditions):
        rng = np.random.default_rng([fit.seed, group])
        within_kind = fit.population.noise[group] * fit.population.strategy
        for name in filter(OF_CONDITIONS.fullmatch, found[group]):
            each = found[group][name]
            described = np.flatnonzero(fit.status[each.units] == "described")
            users = int((each.probability[described] > 0.5).sum())
            if users < max(FEWEST_USERS * len(each.units), 1):
                continue
            drawn = np.sort(rng.permutation(described)[:MOST_AVERAGED])
            weights = (
                within_kind.ravel() if each.bins.shape[0] == within_kind.size else within_kind.sum(axis=0)
            )
            kind = np.resize(fit.candidates.kind, len(weights))
            by_kind = csr_array((weights, (kind, np.arange(len(weights)))), (fit.kinds[0].size, len(weights)))
            prior = fit.kinds[each.units[drawn]].reshape(len(drawn), -1) @ (by_kind @ each.bins).toarray()
            evidence = each.posterior[drawn] / np.where(prior > 0, prior, np.inf)
            usual = (prior / prior.sum(axis=1, keepdims=True)).mean(axis=0)
            scaled = np.append(np.interp(each.values, each.ends, (0, 1)), 0.5)
            counts, _ = draw_kinds(evidence[..., None], (PRIOR_PEOPLE * usual, np.ones(1)), rng, scaled)
            summary = each.widened(*mean_with_interval(counts[:, :-1, 0], each.values, rng))
            rows.append((condition, name, *map(float, summary.values()), users))
    return pd.DataFrame(rows, columns=["condition", "parameter", "estimate", "low", "high", "people"])
