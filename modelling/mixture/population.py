"""How common each candidate is, learned from the sample's choices by EM."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints, single
from .candidates import NOISE, Candidates

PRIOR_PEOPLE = 8
"""The usual distribution of a parameter counts as much as this many participants."""
OWN, PRIOR_OF_OWN = "stray_", 40
"""Each person shows little of how each weight strays, so it takes a larger sample to move them."""
LEVELS = 8
"""A parameter's distribution is learned as the shares of this many of its usual quantiles."""
ROUNDS = 30


@dataclass(frozen=True, eq=False)
class Population:
    """Groups share their strategies' parameters. Each has its own noise, so more errors are not read as another
    strategy, and its own shares of mechanisms and rules."""

    strategy: Floats
    """Each variant's share among those of its mechanism and rule."""
    noise: Floats
    """Shape (group, noise level, variant): each level's share within the variant."""
    kinds: Floats
    """Shape (group, mechanism, rule): the shares as the choices alone show them."""

    def prior(self, candidates: Candidates, group: int, kinds: Floats | None = None) -> Floats:
        """Each candidate's share in a group, of shape (noise level, variant); with other `kinds` if given."""
        kinds = self.kinds[group] if kinds is None else kinds
        return np.asarray(self.noise[group] * (self.strategy * kinds.ravel()[candidates.kind]), np.float32)

    @staticmethod
    def learn(candidates: Candidates, blocks: Sequence[tuple[int, Floats]], competing: Bools) -> "Population":
        """From `blocks` of a group's number and likelihoods (unit, noise level, variant), and each group's rules.

        People who are all at one place between the mechanisms can pass for users of a named one with other weights.
        So EM also starts from there, and that solution is taken if it is better by the BIC of the place's two numbers.
        """
        starts = [np.ones(len(candidates.mechanisms))]
        if "between" in candidates.mechanisms:
            starts.append(np.where(np.equal(candidates.mechanisms, "between"), 1, 1e-4))
        runs = [_Em(candidates, competing, start) for start in starts]
        for _ in range(ROUNDS):
            for run in runs:
                run.begin()
            for group, likelihood in blocks:  # Reading them is most of the work, so the runs share it.
                for run in runs:
                    run.expect(group, likelihood)
            for run in runs:
                run.maximise()
        better = runs[-1].log_likelihood - runs[0].log_likelihood > np.log(
            sum(len(each) for _, each in blocks)
        )
        return runs[-1 if better else 0].population


class _Em:
    """One run of EM, from these shares of the mechanisms at the `start`."""

    def __init__(self, candidates: Candidates, competing: Bools, start: Floats) -> None:
        free = {name: values for name, values in candidates.parameters.items() if name not in NOISE}
        noisy = {name: values for name, values in candidates.parameters.items() if name in NOISE}
        self._candidates, self._strategy = candidates, _Distribution(free, candidates.kind)
        self._usual = _Distribution(noisy, np.broadcast_to(np.arange(candidates.shape[1]), candidates.shape))
        self._noise = [copy(self._usual) for _ in competing]
        self._priors = [candidates.priors(rules) for rules in competing]
        self._kinds = [np.outer(start, rules) for _, rules in self._priors]

    def begin(self) -> None:
        """Start a round, with the population that the last one gave."""
        noise = single(np.array([each.shares for each in self._noise]))
        kinds = np.array([each / each.sum() for each in self._kinds])
        self.population, self.log_likelihood = Population(self._strategy.shares, noise, kinds), 0.0
        self._shares = [self.population.prior(self._candidates, group).ravel() for group in range(len(noise))]
        self._ratios = np.zeros(noise.shape, np.float32).reshape(len(noise), -1)

    def expect(self, group: int, likelihood: Floats) -> None:
        """Add some units' posteriors, as their ratio to the prior."""
        flat = likelihood.reshape(len(likelihood), -1)
        total = flat @ self._shares[group]
        self._ratios[group] += 1 / total @ flat
        self.log_likelihood += np.log(total).sum(dtype=float)

    def maximise(self) -> None:
        people = np.multiply(self._shares, self._ratios, dtype=float).reshape(-1, *self._candidates.shape)
        everyone = people.sum(axis=0)
        self._strategy.move_to(self._strategy.counted(everyone.sum(axis=0)), everyone.sum(axis=0))
        pooled = self._usual.counted(everyone)
        for group, own in enumerate(people):
            self._noise[group].move_to(self._usual.counted(own, pooled), own)
            counts, (mechanisms, rules) = self._candidates.by_kind(own.sum(axis=0)), self._priors[group]
            self._kinds[group] = np.outer(mechanisms + counts.sum(1), rules + counts.sum(0))


class _Distribution:
    """Shares that sum to 1 within each set, and are fitted to each parameter's histogram by iterative scaling."""

    def __init__(self, parameters: Mapping[str, Floats], sets: Ints) -> None:
        self._sets, self._shape = sets.ravel(), sets.shape
        self._levels = [_levels(values.ravel()) for values in parameters.values()]
        self._priors = [PRIOR_OF_OWN if name.startswith(OWN) else PRIOR_PEOPLE for name in parameters]
        self._shares = 1 / np.bincount(self._sets)[self._sets]
        self._usual = [_histogram(levels, self._shares) for levels in self._levels]

    @property
    def shares(self) -> Floats:
        return np.asarray(self._shares.reshape(self._shape))

    def counted(self, people: Floats, usual: list[Floats] | None = None) -> list[Floats]:
        """Each parameter's histogram among the expected `people`, with its prior's worth of `usual` ones."""
        return [
            _histogram(levels, people.ravel()) + weight * prior / prior.sum()
            for levels, weight, prior in zip(self._levels, self._priors, usual or self._usual, strict=True)
        ]

    def move_to(self, histograms: list[Floats], people: Floats) -> None:
        expected = self._shares * (np.bincount(self._sets, people.ravel())[self._sets] + 1e-9)
        for levels, wanted in zip(self._levels, histograms, strict=True):
            present = _histogram(levels, expected)
            self._shares = self._shares * np.r_[1, wanted / wanted.sum() * present.sum() / present][levels]
        self._shares = self._shares / np.bincount(self._sets, self._shares)[self._sets]


def _levels(values: Floats) -> Ints:
    """From 1; 0 for a candidate without this parameter. A value is never split between two levels."""
    known = ~np.isnan(values)
    edges = np.quantile(values[known], np.arange(1, LEVELS) / LEVELS)
    levels = np.zeros(len(values), np.int64)
    levels[known] = np.unique(np.searchsorted(edges, values[known]), return_inverse=True)[1] + 1
    return levels


def _histogram(levels: Ints, weights: Floats) -> Floats:
    return np.asarray(np.bincount(levels, weights)[1:], float)
