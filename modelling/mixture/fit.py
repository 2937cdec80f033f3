"""The mixture fitted to a sample."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..arrays import Bools, Floats, Ints, groups_of, single
from ..fitting.cells import Cells
from . import checks
from .candidates import Candidates
from .likelihood import Likelihood, chunks
from .measures import Coupling
from .population import Population

UNITS = 128
"""Worked on at a time."""
MOST_TO_LEARN_FROM = 900
"""Units. More would tell little more about the population. If that is all of them, their likelihoods are kept."""
MOST_KEPT = 10_000
"""Units. Up to so many, `Fit.over_noise` is kept, which takes an eighth of the memory of their likelihoods."""
GUESSING, MISFIT = np.log(10), np.log(100)
"""The log Bayes factors against the population's strategies from which a person gets none (Jeffreys' strong
and decisive evidence)."""
RULED_OUT = 1e-6
"""What is left of the likelihood of strategies where a suspected guesser proves to be one. At 0, they would have no
parameters "as if they used the rule"."""


@dataclass(frozen=True, eq=False)
class Weighed:
    """What the responses of a few units say."""

    units: Ints
    choices: Floats
    """Each candidate's relative likelihood of the choices, of shape (unit, noise level, variant)."""
    factors: Floats
    """By how much times and confidence multiply that, of shape (unit, variant)."""
    over_noise: Floats
    """The `choices` averaged over each variant's noise, of shape (unit, variant)."""
    log_best: Floats
    hits: Floats


@dataclass(eq=False)
class Fit:
    """Units are numbered from 0, and `group` numbers the condition of each from 0.

    Making one learns the population and weighs every unit; the rest is worked out when it is asked for.
    """

    candidates: Candidates
    cells: Cells
    group: Ints
    seed: int = 0
    progress: Callable[[int, int], None] | None = None
    suspects: Bools | bool = False
    """The units that other evidence takes for guessers. So does this fit, unless the strategies clearly beat chance:
    of somebody who opens hardly a cell of a board, every strategy predicts what chance does."""
    population: Population = field(init=False)
    coupling: dict[str, Coupling] = field(init=False)
    """Of time and of confidence."""
    evidence: Floats = field(init=False)
    """Shape (unit, mechanism, rule): the likelihood of all responses, averaged over the population's parameters."""
    status: np.ndarray = field(init=False)
    """From the choices alone: described, guesses (predicted no better than by chance) or misfit."""
    predicted: Floats = field(init=False)
    """The share of each unit's choices that go to the option which its strategy favours."""

    def __post_init__(self) -> None:
        candidates, count = self.candidates, len(self.group)
        self._strategic, self._blocks = candidates.rule != "random", self._in_blocks()
        self._learn()
        self._over_noise: list[tuple[Ints, Floats]] = []
        self._known_guessers = np.zeros(count, bool)
        self.evidence = np.zeros((count, len(candidates.mechanisms), len(candidates.rules)))
        log_strategies, guessing, self.predicted = np.zeros((3, count))
        usual = self.population.strategy * self._strategic
        for done, block in enumerate(self.weighed(), 1):
            units, likelihood = block.units, block.over_noise * block.factors
            self.evidence[units] = candidates.by_kind(likelihood * self.population.strategy)
            if count <= MOST_KEPT:
                self._over_noise.append((units, single(likelihood)))
            shares = self.population.kinds[self.group[units[0]]].ravel()[candidates.kind]
            posterior = block.over_noise * single(self.population.strategy * shares)
            strategic, total = posterior @ self._strategic, posterior.sum(axis=1)
            log_strategies[units] = block.log_best + np.log(strategic / (shares @ usual))
            guessing[units] = 1 - strategic / total
            self.predicted[units] = np.vecdot(posterior, block.hits) / total
            if self.progress:
                self.progress(done, len(self._blocks))
        self.predicted /= np.maximum(self.cells.unit_trials, 1)
        self.status = self._status(log_strategies, guessing)
        self.evidence *= self.competing[self.group, None]
        self._known_guessers = self.suspects & (self.status == "guesses")
        self.evidence[self._known_guessers] *= np.where(np.equal(candidates.rules, "random"), 1, RULED_OUT)
        for units, likelihood in self._over_noise:
            self._rule_out(units, likelihood)
        if count > MOST_TO_LEARN_FROM:
            self._kept.clear()

    def _in_blocks(self) -> list[Ints]:
        """Each group's units in blocks. The first `_sampled` of them are a random sample of every group."""
        rng, share = np.random.default_rng(0), min(MOST_TO_LEARN_FROM / len(self.group), 1)
        sample, rest = list[Ints](), list[Ints]()
        for units in groups_of(self.group):
            drawn, others = np.split(rng.permutation(units), [int(np.ceil(share * len(units)))])
            for blocks, part in (sample, np.sort(drawn)), (rest, np.sort(others)):
                blocks += [part[start : start + UNITS] for start in range(0, len(part), UNITS)]
        self._sampled = len(sample)
        return sample + rest

    @cached_property
    def _patterns(self) -> list[Ints]:
        """Those that each group saw."""
        return [np.unique(self.cells.pattern[own]) for own in groups_of(self.group[self.cells.unit])]

    @cached_property
    def competing(self) -> Bools:
        """Shape (group, rule)."""
        return np.array([self.candidates.competing(patterns) for patterns in self._patterns])

    def _likelihood(self, units: Ints) -> Likelihood:
        return Likelihood.of(self.candidates, self.cells, units, self._patterns[self.group[units[0]]])

    def _learn(self) -> None:
        sample = self._blocks[: self._sampled]
        self._kept = [self._likelihood(units) for units in sample]
        groups = self.group[[units[0] for units in sample]]
        choices = [(group, each.choices) for group, each in zip(groups, self._kept, strict=True)]
        self.population = Population.learn(self.candidates, choices, self.competing)
        self.coupling = self._coupling(groups) if self.cells.measures else {}

    def _coupling(self, groups: Ints) -> dict[str, Coupling]:
        """`groups` are those of the blocks that are kept."""
        from .shares import expected_shares  # numba is slow to import

        candidates, kept = self.candidates, list(zip(groups, self._kept, strict=True))
        gains = {name: np.vstack([each.gains[name] for each in self._kept]) for name in self.cells.measures}
        if not self.cells.uses_choice:  # The measures are then all that there is to go by.
            return {name: Coupling(1, np.zeros(own.shape[1])) for name, own in gains.items()}
        posterior = np.vstack([self._averaged(likelihood, group) for group, likelihood in kept])
        posterior = posterior * self.population.strategy
        # Only the measures can say which of several rules that choose alike is common, as with WADD and PCS.
        coupled = posterior * np.prod(
            [own[:, : posterior.shape[1]] for own in gains.values()], axis=0, dtype=float
        )
        evidence = candidates.by_kind(coupled / coupled.max(axis=1, keepdims=True)) + 1e-30
        group = np.repeat(groups, [len(each.hits) for each in self._kept])
        for number, units in enumerate(groups_of(group)):
            shares = np.outer(*expected_shares(evidence[units], self.priors(number)))
            posterior[units] *= shares.ravel()[candidates.kind] * self._strategic
        posterior /= posterior.sum(axis=1, keepdims=True)
        return {name: Coupling.learn(own, posterior.astype(np.float32)) for name, own in gains.items()}

    def _averaged(self, likelihood: Likelihood, group: int) -> Floats:
        return np.asarray(np.einsum("unv,nv->uv", likelihood.choices, self.population.noise[group]))

    def _factors(self, gains: dict[str, Floats], over_noise: Floats, group: int) -> Floats:
        """They average to 1 over each unit's strategies as their choices show them."""
        factors = np.ones(over_noise.shape)
        if gains:
            for name, own in gains.items():
                factors *= self.coupling[name].factors(own, self.candidates.shape[1])
            # Whether somebody guesses is for the choices alone to say.
            shares = self.population.kinds[group].ravel()[self.candidates.kind] * self._strategic
            prior = self.population.strategy * shares
            factors *= (over_noise @ prior / ((factors * over_noise) @ prior))[:, None]
            factors[:, ~self._strategic] = 1
        return factors

    def _rule_out(self, units: Ints, likelihood: Floats) -> None:
        """Leave known guessers hardly any `likelihood` of a strategy. It has the shape (unit, variant)."""
        likelihood[np.ix_(self._known_guessers[units], self._strategic)] *= RULED_OUT

    def weighed(self) -> Iterator[Weighed]:
        """All units, in blocks that each belong to one group."""
        for number, units in enumerate(self._blocks):
            group = self.group[units[0]]
            likelihood = self._kept[number] if number < len(self._kept) else self._likelihood(units)
            over_noise = self._averaged(likelihood, group)
            factors = self._factors(likelihood.gains, over_noise, group)
            self._rule_out(units, factors)
            yield Weighed(
                units, likelihood.choices, factors, over_noise, likelihood.log_best, likelihood.hits
            )

    def over_noise(self) -> Iterable[tuple[Ints, Floats]]:
        """Blocks of one group's units, with each variant's likelihood of all responses, averaged over its noise."""
        return self._over_noise or ((each.units, each.over_noise * each.factors) for each in self.weighed())

    def _status(self, log_strategies: Floats, guessing: Floats) -> np.ndarray:
        cells, situations = self.cells, self.candidates.situations
        if not cells.uses_choice:
            return np.full(len(guessing), "described")
        chance, otherwise = checks.by_chance(cells), checks.by_pattern(cells)
        if situations:
            otherwise = np.maximum(otherwise, checks.against_the_cues(cells, situations))
        misfit = otherwise - np.maximum(log_strategies, chance) > MISFIT
        least = np.where(self.suspects, GUESSING, -GUESSING)
        guesses = (guessing > 0.5) | (log_strategies - chance < least)
        return np.select([misfit, guesses], ["misfit", "guesses"], "described")

    def priors(self, group: int) -> tuple[Floats, Floats]:
        """The Dirichlet priors of a group's shares of mechanisms and of rules."""
        return self.candidates.priors(self.competing[group])

    @cached_property
    def draws(self) -> list[tuple[Floats, Floats]]:
        """For each group, `shares.draw_kinds` of those who do not misfit.

        Suspects who proved to guess are counted, but do not make guessing more probable for the others.
        """
        from .shares import draw_kinds  # numba is slow to import

        drawn, found = (self.status != "misfit") & ~self._known_guessers, []
        for group, units in enumerate(groups_of(self.group)):
            rng = np.random.default_rng([self.seed, group])
            counts, shares = draw_kinds(self.evidence[units[drawn[units]]], self.priors(group), rng)
            counts[:, 0] += self._known_guessers[units].sum() * np.equal(self.candidates.rules, "random")
            found.append((counts, shares))
        return found

    @cached_property
    def posterior(self) -> Floats:
        """Each unit's probabilities, of shape (unit, mechanism, rule)."""
        from .shares import averaged_posterior

        posterior = np.zeros(self.evidence.shape)
        for units, (_, shares) in zip(groups_of(self.group), self.draws, strict=True):
            posterior[units] = averaged_posterior(self.evidence[units], shares)
        return posterior

    @cached_property
    def kinds(self) -> Floats:
        """Each unit's prior over kinds, from the rest of its group, scaled so that it gives the `posterior`."""
        return np.asarray(self.posterior / np.maximum(self.evidence, 1e-300))

    def posteriors(self) -> Iterator[tuple[Ints, Floats]]:
        """Blocks of one group's units, with their posteriors of shape (unit, noise level, variant)."""
        for block in self.weighed():
            kinds = self.kinds[block.units].reshape(len(block.units), -1)[:, self.candidates.kind]
            variants = (kinds * block.factors * self.population.strategy).clip(1e-10, 1e30).astype(np.float32)
            posterior = block.choices * self.population.noise[self.group[block.units[0]]]
            posterior *= variants[:, None]
            yield block.units, posterior

    def variant_posteriors(self) -> Iterator[tuple[Ints, Floats]]:
        """The `posteriors` summed over the noise levels, of which they keep one. That is far quicker."""
        for units, likelihood in self.over_noise():
            kinds = self.kinds[units].reshape(len(units), -1).take(self.candidates.kind, axis=1)
            yield units, ((kinds * self.population.strategy) * likelihood)[:, None]

    def chances(self, unit: Ints, pattern: Ints, candidates: Candidates | None = None) -> Floats:
        """Each option's posterior probability of being chosen, for pairs of a `unit` and a `pattern`.

        `candidates` are the same people on other patterns.
        """
        candidates = candidates or self.candidates
        order, found = np.argsort(unit, kind="stable"), np.zeros((len(unit), candidates.options))
        unit, pattern = unit[order], pattern[order]
        for units, posterior in self.posteriors():
            flat = posterior.reshape(len(units), -1)
            for chunk in chunks(unit, pattern, units):
                chances = candidates.predict(chunk.patterns).chances.reshape(-1, flat.shape[1])
                table = (flat[chunk.rows] @ chances.T).reshape(-1, len(chunk.patterns), candidates.options)
                found[order[chunk.cells]] = table[chunk.row, chunk.column]
        return np.asarray(found / found.sum(axis=1, keepdims=True))
