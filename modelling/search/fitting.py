"""Each person's search, fitted: whether to stop, and if not, which closed cell to open."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv, expit, ndtri

from ..arrays import ROUNDING, Bools, Floats, Ints, in_shares, single
from . import SEARCH_PARAMETERS, logit
from .boards import NO_CELL, Boards, States
from .logit import Decisions, Normal

TRIALS_AT_A_TIME = 10_000
"""This bounds the memory. The population is learned from one such share of the people."""
WIDENING = 4
"""Unshrunk fits have a prior this many times as wide as the population, which only keeps them finite."""
STANDARD_BOARDS = 200
"""Thresholds are read off on this many of the sample's boards."""
INTERVAL = ndtri([[0.5], [0.025], [0.975]])


@dataclass(frozen=True)
class Paths:
    """How boards were searched. Only the first look at a cell opens it."""

    boards: Boards
    in_view: Bools
    """Shape (cue, option, trial)."""
    opened: Ints
    """Shape (step, trial): the cells in order of opening, and then `NO_CELL` at least once."""
    last: Ints
    """Of the same shape: the cell looked at just before, which may have been a repeated look."""
    limit: Floats
    """For each trial, how many cells could be opened; NaN for all."""
    ordered: Bools
    """Where this is false, `opened` is in an assumed order, and says only when search stopped."""
    person: Ints

    def __getitem__(self, trials: Ints) -> "Paths":
        arrays = {name: each.take(trials, axis=-1) for name, each in vars(self).items() if name != "boards"}
        return Paths(self.boards[trials], **arrays)

    def shares(self) -> Iterator[tuple[Ints, "Paths"]]:
        """Every so-manyth person, and their trials with the persons numbered from 0."""
        for trials in in_shares(self.person, TRIALS_AT_A_TIME):
            share = self[trials]
            people, share.person[:] = np.unique(share.person, return_inverse=True)
            yield people, share


class Actions:
    """Every free action of some paths, as decisions for the logit. A stop that the board forces is none."""

    def __init__(self, paths: Paths) -> None:
        cues, options, trials = paths.in_view.shape
        count = (paths.opened != NO_CELL).sum(axis=0)
        most = np.fmin((paths.boards.exists & ~paths.in_view).sum(axis=(0, 1)), paths.limit)
        steps = np.arange(len(paths.opened))
        trial, step = np.nonzero(
            (steps < count[:, None]) | ((steps == count[:, None]) & (count < most)[:, None])
        )

        opened_at = np.full((cues * options + 1, trials), len(steps))  # The extra row takes NO_CELL.
        opened_at[paths.opened, np.arange(trials)] = steps[:, None]
        seen = paths.in_view[..., trial] | (opened_at[:-1].reshape(paths.in_view.shape)[..., trial] < step)
        self.states = States(paths.boards[trial], seen, paths.last[step, trial])
        self.action, self.person = paths.opened[step, trial], paths.person[trial]
        self._opens = (self.action != NO_CELL) & paths.ordered[trial]
        self.telling = most[trial] > 1, self._opens & (step > 0), self._opens
        """The actions that bear on each parameter. A single opening shows no threshold and no direction."""

    @cached_property
    def stopping(self) -> Decisions:
        """Going on, whose features are 0, against stopping."""
        stop = single(np.stack(list(self.states.stopping().values()), axis=-1))
        features = np.stack([np.zeros_like(stop), stop], axis=1).reshape(-1, stop.shape[-1])
        bounds = np.arange(0, len(features) + 1, 2)
        return Decisions(features, bounds, bounds[:-1] + (self.action == NO_CELL), self.person)

    @cached_property
    def opening(self) -> Decisions:
        """Among the closed cells."""
        closed = self.states.closed & self._opens
        cells = closed.shape[0] * closed.shape[1]
        state, cell = np.nonzero(closed.reshape(cells, -1).T)
        places = cell * closed.shape[2] + state
        columns = [np.broadcast_to(each, closed.shape).take(places) for each in self.cells.values()]
        features: np.ndarray = np.array(columns, np.float32).T.copy()
        bounds = np.append(np.searchsorted(state, np.flatnonzero(self._opens)), len(state))
        return Decisions(
            features, bounds, np.flatnonzero(cell == self.action[state]), self.person[self._opens]
        )

    @cached_property
    def cells(self) -> dict[str, np.ndarray]:
        return self.states.opening()


class Estimates(NamedTuple):
    """Each of shape (person, parameter); NaN for what a person's trials cannot tell."""

    estimate: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True)
class SearchModel:
    """The population, and the situations in which everyone's parameters are read off."""

    stopping: Normal
    opening: Normal
    standard: States
    """Where an option leads in a standard search: cue by cue, the most valid first, to the end."""
    within_option: Floats
    """The mean features of the next cell of the same option, less those of the same cue's cells."""
    leading: Floats
    """The features of a cell of the leading option, less those of another."""

    @staticmethod
    def learn(paths: Paths) -> "SearchModel":
        """The population of these `paths`."""
        people, share = next(paths.shares())
        actions, trials = Actions(share), len(share.person)
        return SearchModel(
            logit.learn(actions.stopping, len(people)),
            logit.learn(actions.opening, len(people)),
            _standard(share.boards[np.random.default_rng(0).permutation(trials)[:STANDARD_BOARDS]]),
            _within_option(actions),
            np.array([name == "leading" for name in actions.cells], float),
        )

    def _posteriors(self, actions: Actions, people: int, shrunk: bool) -> tuple[Normal, Normal]:
        widening = 1 if shrunk else WIDENING**2
        stopping, opening = (
            logit.posteriors(decisions, people, Normal(prior.mean, widening * prior.covariance))
            for decisions, prior in ((actions.stopping, self.stopping), (actions.opening, self.opening))
        )
        return stopping, opening

    def parameters(self, paths: Paths, shrunk: bool = True) -> Estimates:
        """Each person's `SEARCH_PARAMETERS`, with 95% credible intervals.

        - threshold: someone who stopped just when the lead reached it would go on as often in the `standard` states.
        - direction = (odds − 1) / (odds + 1), for the odds of a move within the option against one within the cue.
        - attraction = (odds − 1) / (odds + 1), for the odds of a cell of the leading option against another.

        Unless `shrunk`, each person is fitted all but alone.
        """
        found = np.full((3, paths.person.max() + 1, len(SEARCH_PARAMETERS)), np.nan)
        for people, share in paths.shares():
            actions = Actions(share)
            stopping, opening = self._posteriors(actions, len(people), shrunk)
            contrasts = self.within_option, self.leading
            own = np.stack([self._threshold(stopping), *(_balance(opening, each) for each in contrasts)], -1)
            for parameter, shown in enumerate(actions.telling):
                own[:, ~np.isin(np.arange(len(people)), actions.person[shown]), parameter] = np.nan
            found[:, people] = own
        return Estimates(*found)

    def _threshold(self, posterior: Normal) -> Floats:
        """The quantile of the leads at the mean chance of going on, with the delta method on that chance's log odds.

        Binary cues give few different leads, so their distribution is smoothed: a beta with their mean and variance.
        """
        if not len(leads := self.standard.lead):
            return np.full((3, len(posterior.mean)), np.nan)
        features = np.stack(list(self.standard.stopping().values()), axis=-1)
        going = expit(-posterior.mean @ features.T).clip(ROUNDING, 1 - ROUNDING)
        share = going.mean(axis=1)
        slope = (going * (1 - going)) @ features / (len(features) * share * (1 - share))[:, None]
        error = np.sqrt(np.einsum("pi,pij,pj->p", slope, posterior.covariance, slope))
        shares = expit(np.log(share / (1 - share)) + INTERVAL * error)
        mean = leads.mean()
        size = mean * (1 - mean) / max(leads.var(), ROUNDING) - 1
        return np.asarray(betaincinv(mean * size, (1 - mean) * size, shares))

    def log_loss(self, known: Paths, new: Paths) -> float:
        """The mean of −ln P(action) over the free actions of `new`, from the same people's `known` paths."""
        people = max(known.person.max(), new.person.max()) + 1
        fitted, actions = (Actions(each[np.argsort(each.person, kind="stable")]) for each in (known, new))
        stopping, opening = self._posteriors(fitted, people, shrunk=True)
        total = logit.log_chances(actions.stopping, stopping.mean).sum()
        total += logit.log_chances(actions.opening, opening.mean).sum()
        return float(-total / len(actions.action))


def _standard(boards: Boards) -> States:
    cues, options, trials = boards.values.shape
    worth = np.where(boards.exists, boards.weights[:, None], -1).reshape(-1, trials)
    order = np.argsort(-worth, axis=0, kind="stable")
    step, trial = np.nonzero(np.arange(1, len(order) + 1)[:, None] < boards.exists.sum(axis=(0, 1)))
    seen = (order.argsort(axis=0)[:, trial] <= step).reshape(cues, options, -1)
    leads = States(boards[trial], seen, order[step, trial]).lead > ROUNDING
    return States(boards[trial[leads]], seen[..., leads], order[step, trial][leads])


def _within_option(actions: Actions) -> Floats:
    closed, cells = actions.states.closed, actions.cells
    moves = closed & cells["same_option"] & cells["best_of_option"], closed & cells["same_cue"]
    both = moves[0].any(axis=(0, 1)) & moves[1].any(axis=(0, 1))
    if not both.any():
        return np.full(len(cells), np.nan)
    option, cue = (move * both / np.maximum(move.sum(axis=(0, 1)), 1) for move in moves)
    return np.array([((option - cue) * values).sum() / both.sum() for values in cells.values()])


def _balance(posterior: Normal, contrast: Floats) -> Floats:
    """(odds − 1) / (odds + 1) for the log odds that `contrast` gives, and its interval."""
    error = np.sqrt(contrast @ posterior.covariance @ contrast)
    return np.asarray(np.tanh((posterior.mean @ contrast + INTERVAL * error) / 2))
