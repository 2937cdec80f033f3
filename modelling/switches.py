"""Changes of strategy within a session, as a hidden Markov model over candidate people.

Candidates are grouped into strategies. Before each trial but the first, a person may *switch* to another strategy, or
*drift* within their own, as when they get less noisy. Either way they become a new draw from that strategy's
candidates. Since a draw forgets the old candidate, the forward-backward algorithm takes time linear in the
candidates, and not quadratic.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numba import njit

from .arrays import Floats, Ints

PRIOR_PEOPLE = 5
USUAL_SWITCHES, USUAL_DRIFTS = 0.05, 0.2
"""The priors count as `PRIOR_PEOPLE` people with this many changes in a session."""
MOST_ROUNDS = 60
SETTLED = 0.002
"""EM ends when a round moves no hazard by this many changes in a session."""


class Choices(NamedTuple):
    """People's choices in their order, as each candidate's chance of making them."""

    chances: Floats
    """Shape (row, candidate)."""
    row: Ints
    """For each trial."""
    people: Ints
    """Where each person's trials begin, and where the last one's end."""


class Course(NamedTuple):
    """For each trial, given all of a person's choices."""

    strategy: Floats
    """Each one's probability, of shape (trial, strategy)."""
    moves: Floats
    """Shape (trial, from, to): the probability of each switch just before the trial, and on the diagonal of a drift."""
    trait: Floats
    """Its posterior mean."""
    predicted: Floats
    """The probability of the choice, given only the earlier ones."""

    @property
    def switches(self) -> Floats:
        """`moves` without the drifts."""
        return np.asarray(self.moves * (1 - np.eye(self.moves.shape[1])))


@dataclass(frozen=True)
class Chain:
    """The candidates are sorted by strategy."""

    bounds: Ints
    """Where each strategy's candidates begin, and where the last one's end."""
    shares: Floats
    """Each candidate's share within its strategy."""
    first: Floats
    """Each strategy's share in the first trial."""
    hazards: Floats
    """Shape (from, to): the chance of each switch before a trial, and on the diagonal of a drift."""

    @staticmethod
    def learn(bounds: Ints, shares: Floats, usual: Floats, choices: Choices) -> "Chain":
        """By EM: a hazard is the expected number of such changes, over that of the trials at risk of them.

        All switches to one strategy have one hazard, and so have all drifts. `usual` is each strategy's share a priori.
        """
        session, drifts = np.diff(choices.people).mean(), np.eye(len(usual), dtype=bool)
        # EM leaves a hazard near 0 only slowly, so it starts where half of the people change.
        chain = Chain(bounds, shares, usual, np.where(drifts, 0.5, usual) / (session + 1))
        followed = np.delete(np.arange(len(choices.row)), choices.people[1:] - 1)
        for _ in range(MOST_ROUNDS):
            course = chain.course(choices, np.zeros(len(shares)))
            moves, at_risk = course.moves.sum(axis=0), course.strategy[followed].sum(axis=0)
            switch = (moves.sum(axis=0) - moves.diagonal() + PRIOR_PEOPLE * USUAL_SWITCHES * usual) / (
                at_risk.sum() - at_risk + PRIOR_PEOPLE * session
            )
            drift = (moves.trace() + PRIOR_PEOPLE * USUAL_DRIFTS) / (at_risk.sum() + PRIOR_PEOPLE * session)
            first = course.strategy[choices.people[:-1]].sum(axis=0) + PRIOR_PEOPLE * usual
            previous = chain.hazards
            chain = Chain(bounds, shares, first / first.sum(), np.where(drifts, drift, switch))
            if np.abs(chain.hazards - previous).max() * session < SETTLED:
                break
        return chain

    def course(self, choices: Choices, trait: Floats) -> Course:
        """By the forward-backward algorithm. `trait` has a value for each candidate."""
        masses, posterior, drawn, means = self._passes(choices, self.hazards, trait)
        predicted = masses.sum(axis=1)
        before = np.roll(masses / predicted[:, None], 1, axis=0)
        before[choices.people[:-1]] = 0
        return Course(posterior, before[:, :, None] * self.hazards * drawn[:, None], means, predicted)

    def switched(self, choices: Choices, course: Course) -> Floats:
        """Each person's probability of at least one switch: 1 − P(choices, and no switch) / P(choices)."""
        kept = self._passes(choices, np.diag(self.hazards.diagonal()), None)[0].sum(axis=1)
        logs = np.add.reduceat(np.log(kept / course.predicted), choices.people[:-1])
        return np.asarray(np.maximum(-np.expm1(logs), 0))

    def _passes(
        self, choices: Choices, hazards: Floats, trait: Floats | None
    ) -> tuple[Floats, Floats, Floats, Floats]:
        """Forward and, given a `trait`, backward through each person's trials, moving only by these `hazards`."""
        masses, posterior, drawn = np.zeros((3, len(choices.row), len(self.first)))
        means = np.zeros(len(choices.row))
        beliefs = np.zeros((np.diff(choices.people).max() + 1, len(self.shares)))
        model = choices.chances, self.bounds, self.shares, 1 - self.hazards.sum(axis=1), hazards
        for own in map(slice, choices.people[:-1], choices.people[1:]):
            person = choices.row[own], beliefs, masses[own]
            _forward(*model, *person, self.first.copy())
            if trait is not None:
                ahead, moved = np.zeros(len(trait)), np.ones(len(self.first))
                _backward(*model, *person, trait, ahead, moved, posterior[own], drawn[own], means[own])
        return masses, posterior, drawn, means


# The two passes fill arrays that they are given, in plain loops: anything else takes numba long to compile.


@njit(cache=True, fastmath=True, nogil=True)
def _forward(
    chances: Floats,
    bounds: Ints,
    shares: Floats,
    stay: Floats,
    hazards: Floats,
    row: Ints,
    beliefs: Floats,
    masses: Floats,
    arriving: Floats,
) -> None:
    """Row t + 1 of `beliefs` becomes P(candidate, choice t | earlier choices), and `masses` its sums by strategy."""
    scale, strategies = 0.0, range(len(stay))
    for trial in range(len(row)):
        total = 0.0
        for strategy in strategies:
            own = slice(bounds[strategy], bounds[strategy + 1])
            old, new = beliefs[trial][own], beliefs[trial + 1][own]
            share, chance = shares[own], chances[row[trial]][own]
            kept, arrived, mass = stay[strategy] * scale, arriving[strategy], 0.0
            for each in range(len(new)):
                new[each] = (kept * old[each] + arrived * share[each]) * chance[each]
                mass += new[each]
            masses[trial, strategy] = mass
            total += mass
        scale = 1 / total
        for strategy in strategies:
            arriving[strategy] = 0
            for source in strategies:
                arriving[strategy] += scale * masses[trial, source] * hazards[source, strategy]


@njit(cache=True, fastmath=True, nogil=True)
def _backward(
    chances: Floats,
    bounds: Ints,
    shares: Floats,
    stay: Floats,
    hazards: Floats,
    row: Ints,
    beliefs: Floats,
    masses: Floats,
    trait: Floats,
    ahead: Floats,
    moved: Floats,
    posterior: Floats,
    drawn: Floats,
    means: Floats,
) -> None:
    """Fills each trial's `posterior` of the strategies, `means` of the trait, and `drawn`.

    `ahead` is each candidate's chance of this choice and the later ones, over their chance given the earlier ones.
    `drawn` is its mean over a strategy, and `moved` the part of it that goes through a change.
    """
    strategies = range(len(stay))
    for trial in range(len(row) - 1, -1, -1):
        total = 0.0
        for strategy in strategies:
            total += masses[trial, strategy]
        for strategy in strategies:
            own = slice(bounds[strategy], bounds[strategy + 1])
            belief, later, chance = beliefs[trial + 1][own], ahead[own], chances[row[trial]][own]
            share, values = shares[own], trait[own]
            kept, anew = stay[strategy] / total, moved[strategy] / total
            mass = mean = fresh = 0.0
            for each in range(len(belief)):
                weight = kept * later[each] + anew
                mass += belief[each] * weight
                mean += belief[each] * weight * values[each]
                later[each] = weight * chance[each]
                fresh += share[each] * later[each]
            posterior[trial, strategy], drawn[trial, strategy] = mass, fresh
            means[trial] += mean
        for strategy in strategies:
            moved[strategy] = 0
            for target in strategies:
                moved[strategy] += hazards[strategy, target] * drawn[trial, target]
