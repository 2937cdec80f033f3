"""What simulated people do on an information board, and under a deadline."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ..arrays import Bools, Floats, Ints, row_codes
from ..environment import Environment, GradedEnvironment, counted_rates
from ..graded import cue_weights
from ..habits import Habits, habits_of
from ..parameters import Fittable
from ..people import People
from ..prediction import Prediction
from .boards import NO_CELL, Boards, States

USUAL_SECONDS = 5
SHARE_OF_DEADLINE = 0.7
"""How much of a tight deadline a trial of usual length takes. This is an assumption, not a finding."""
SPREAD = 1.0
"""The SD of each coefficient between the users of a rule. Walsh & Gluck's (2016) people differ by 1 or more."""


def hurried(rt: Floats, deadline: Floats | float) -> Floats:
    """Times under a deadline (NaN for none). People speed up, and still miss it in their slowest trials."""
    return np.asarray(rt * np.fmin(1, SHARE_OF_DEADLINE * deadline / USUAL_SECONDS))


@dataclass(frozen=True)
class Searches:
    """Each of shape (person, pattern)."""

    paths: NDArray[np.object_]
    """The cells opened, in order, as the column `search` spells them."""
    prediction: Prediction
    """From what was seen: closed cells are missing values, which the person's mechanism fills in."""


def search(
    people: People,
    cues: Floats,
    environment: Environment,
    rng: np.random.Generator,
    in_view: Bools | None = None,
    limit: Floats | float | None = None,
    habits: int = 0,
) -> Searches:
    """Let `people` search boards with these `cues`, of shape (pattern, cue, option), by the habits of their rule.

    `in_view` marks the cells that are open from the start, and broadcasts against `cues`. `limit` is how many can be
    opened, for all patterns or for each. `habits` seeds how each person differs from the rule's typical user: with
    the same seed, they are the same searchers in another block.

    A rule's `delta` is the difference that rules an option out, and its `steepness` weighs the cues for the lead.
    """
    rule, values = people.model.rule, dict(people.values)
    if isinstance(rule, Fittable):
        values |= {name: np.array([value]) for name, value in rule.fixed}
        rule = rule.function
    typical, person = habits_of(rule), np.arange(people.count).repeat(len(cues))
    boards = _boards(people, cues, environment, values, typical)

    start = np.broadcast_to(False if in_view is None else in_view, (people.count, *cues.shape))
    seen = np.moveaxis(start.reshape(-1, *cues.shape[1:]), 0, -1).copy()
    limits = np.tile(np.zeros(len(cues)) + (np.nan if limit is None else limit), people.count)
    most = np.fmin((~seen).sum(axis=(0, 1)), limits)
    stopping, opening = _own(typical, people.count, np.random.default_rng(habits))

    opened = np.full((cues[0].size + 1, len(person)), NO_CELL)
    going = np.arange(len(person))
    for step in range(cues[0].size):
        going = going[most[going] > step]
        states = States(boards[going], seen.take(going, axis=-1), opened[step - 1, going])
        stops = _utility(states.stopping(), stopping, person[going]) > rng.logistic(size=len(going))
        # The largest of utilities with Gumbel noise is a draw from their logit.
        worth = _utility(states.opening(), opening, person[going]) + rng.gumbel(size=states.seen.shape)
        cell = np.where(states.closed, worth, -np.inf).reshape(cues[0].size, -1).argmax(axis=0)[~stops]
        going = going[~stops]
        opened[step, going] = cell
        seen[*np.divmod(cell, cues.shape[2]), going] = True

    visible = np.where(np.moveaxis(seen, -1, 0).reshape(start.shape), cues, np.nan)
    paths = _spelled(opened, cues.shape[2]).reshape(people.count, -1)
    return Searches(paths, _from_what_was_seen(people, visible, _with_rates(environment, cues)))


def _with_rates(environment: Environment, cues: Floats) -> Environment:
    """Closed cells are filled in by the two rates. Where a study states none, they are those of its complete `cues`."""
    stated = None not in (environment.base_rate, environment.discrimination_rate)
    if stated or isinstance(environment, GradedEnvironment):
        return environment
    return replace(environment, **counted_rates(cues))


def _boards(
    people: People, cues: Floats, environment: Environment, values: Mapping[str, Floats], habits: Habits
) -> Boards:
    """Every person's every pattern. A question mark counts as what they take it for."""
    filled = np.moveaxis(people.fill(cues, environment).reshape(-1, *cues.shape[1:]), 0, -1)
    if habits.signs_only and not isinstance(environment, GradedEnvironment):
        filled = np.sign(filled)
    steepness, delta = (
        np.broadcast_to(values.get(name, usual), people.count).repeat(len(cues))
        for name, usual in (("steepness", 1.0), ("delta", 0.0))
    )
    place = np.broadcast_to(np.linspace(0, 1, cues.shape[2])[:, None], filled.shape[1:])
    weights = cue_weights(environment, steepness[:, None]).T
    return Boards(filled.copy(), np.ones(filled.shape, bool), weights.copy(), place.copy(), delta)


def _own(typical: Habits, people: int, rng: np.random.Generator) -> list[dict[str, Floats]]:
    """Each person's coefficients of stopping, and of opening."""
    return [
        {name: rng.normal(value, SPREAD, people) for name, value in coefficients.items()}
        for coefficients in (typical.stopping, typical.opening)
    ]


def _utility(
    features: Mapping[str, Floats | Bools], coefficients: Mapping[str, Floats], person: Ints
) -> Floats:
    return np.asarray(sum(own[person] * features[name] for name, own in coefficients.items()))


def _spelled(opened: Ints, options: int) -> NDArray[np.object_]:
    codes, first = row_codes(*opened)
    names = [f"{chr(ord('a') + cell % options)}{cell // options + 1}" for cell in range(len(opened))]
    paths = [" ".join(names[cell] for cell in path if cell != NO_CELL) for path in opened.T[first].tolist()]
    return np.array([path or "none" for path in paths], object)[codes]


def _from_what_was_seen(people: People, visible: Floats, environment: Environment) -> Prediction:
    """`visible` has the shape (person, pattern, cue, option)."""
    if not people.values:
        together = people.model.predict(visible.reshape(-1, *visible.shape[2:]), environment)
        return together[np.arange(len(together.time)).reshape(visible.shape[:2])]
    models = (
        people.model.at(**{name: values[person] for name, values in people.values.items()})
        for person in range(people.count)
    )
    return Prediction.stacked(
        [model.predict(own, environment) for model, own in zip(models, visible, strict=True)]
    )
