"""Whom to simulate. A *crowd* is a list of `People`, whose members are numbered through."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from ...data import read_trials
from ...modelling import MECHANISMS, Model, ModelError, Noise, People, competing
from ...modelling.arrays import Floats, Ints
from ...modelling.graded import graded, straying
from ...modelling.mechanisms import Mechanism, between, neutral
from ...modelling.rules import probabilistic_ttb, probabilistic_wadd, random, saturated, wadd
from ...stimuli import Study
from ...stimuli.review import infers
from ...stimuli.selection.crowd import kinds_of
from ..estimation import Estimate, estimate

Crowd = Sequence[People]
Shares = Mapping[Model, float]

GOLDEN = (1 + 5**0.5) / 2
OWN_WEIGHTS = straying.at(steepness=1, weight_spread=0.8)
"""People with preferences of their own. Of four cues, the most important typically has 46% of the weight."""


def size(crowd: Crowd) -> int:
    return sum(people.count for people in crowd)


def members(crowd: Crowd, persons: Ints) -> tuple[list[People], Ints]:
    """These persons as a crowd of their own, and where each of them stands in it."""
    order = np.argsort(persons, kind="stable")
    found, start = [], 0
    for people in crowd:
        own = persons[order] - start
        own = own[(own >= 0) & (own < people.count)]
        if len(own):
            values = {name: drawn[own] for name, drawn in people.values.items()}
            found.append(replace(people, count=len(own), values=values))
        start += people.count
    return found, np.argsort(order)


def described(crowd: Crowd) -> pd.DataFrame:
    """One row a person: inference, integration, and each parameter, fixed or drawn. `delta` is always there."""
    tables = []
    for people in crowd:
        model = people.model
        columns = {
            "inference": model.inference,
            "integration": getattr(model.rule, "family", model.integration),
            "delta": np.nan,
            **dict(getattr(model.rule, "fixed", ())),
            **people.values,
        }
        tables.append(pd.DataFrame(columns, range(people.count)))
    table = pd.concat(tables, ignore_index=True)
    return table.drop(columns=table.filter(regex=r"^(seed|stray_\d+)$").columns)


def usual_models(study: Study, kind: str, wanted: Sequence[Model | str] = ()) -> list[Model]:
    """The `graded` or `constant` people who could take part in a study, given the `wanted` models to compete."""
    models = competing(wanted, bool(study.cues.scale))
    if several := [m for m in models if m.rule in (probabilistic_ttb, probabilistic_wadd, saturated)]:
        raise ModelError(
            f"{several[0].integration} has several free rates, so it can be fitted but not piloted. "
            "Of the further models, equal_weights and log_odds can."
        )
    possible: list[Mechanism] = [*(model.mechanism for model in models), neutral, between]
    mechanisms: list[Mechanism] = list(dict.fromkeys(possible)) if infers(study) else [neutral]
    if study.cues.preferences:  # Without validities, no rule says which cue matters.
        return [Model(mechanism, OWN_WEIGHTS) for mechanism in mechanisms]
    if kind == "graded":
        return [Model(mechanism, graded) for mechanism in mechanisms]
    rules = [rule for rule in dict.fromkeys(model.rule for model in models) if rule is not random]
    # Take-the-best reads only the sign of a value, so a place between the landmarks would not show in it.
    users = [Model(mechanism, rule) for mechanism in mechanisms if mechanism != between for rule in rules]
    return [*users, Model(mechanisms[0], random)]


def as_simulated(shares: Shares, study: Study, people: str | None) -> dict[Model, float]:
    """The users of these models. Everyone uses the rule that is named.

    With `people` set to `graded`, users of WADD err more where the options are close; with `both`, half of them do.
    In a study of preferences, graded people have weights of their own.
    """
    kinds, found = kinds_of(people or "constant"), dict[Model, float]()
    for model, share in shares.items():
        for kind in kinds:
            rule = model.rule
            if study.cues.preferences and rule == graded:
                rule = OWN_WEIGHTS
            elif kind == "graded" and rule is wadd:
                rule = graded.at(steepness=1)
            user = Model(model.mechanism, rule)
            found[user] = found.get(user, 0) + share / len(kinds)
    return found


@dataclass(frozen=True)
class Cast:
    """Which member of a crowd answers for each participant. The arrays have the shape (participant, condition)."""

    crowd: Crowd
    start: Ints
    end: Ints
    """Whom they have become by the condition's last block."""
    moment: Floats
    """When they do, from 0 (at the second block) to 1 (at the last)."""

    @staticmethod
    def of(crowd: Crowd, persons: Ints) -> "Cast":
        """Nobody changes within a condition."""
        return Cast(crowd, persons, persons, np.zeros(persons.shape))

    @staticmethod
    def dealt(
        study: Study,
        participants: int,
        expected: Mapping[str, tuple[Shares, Shares]],
        noise: Noise,
        keep: float,
        rng: np.random.Generator,
    ) -> "Cast":
        """Participants who join the study's groups in turn, in the shares `expected` at a condition's start and end.

        The shares hold as exactly as whole people allow. From one condition to the next, `keep` is the share who
        keep their model, of those whom the two sets of shares allow to. Over blocks, as few change as must.
        Where the shares speak only of rules, everyone keeps their mechanism.
        """
        models = list(
            dict.fromkeys(model for pair in expected.values() for shares in pair for model in shares)
        )
        names, groups = [condition.name for condition in study.conditions], study.groups
        start, end = np.zeros((2, participants, len(names)), np.int64)
        only_rules = all(_only_rules(shares) for pair in expected.values() for shares in pair)
        for number, group in enumerate(groups):
            rows = rng.permutation(np.arange(number, participants, len(groups)))
            own = np.full(len(rows), -1)
            for name in group:
                first, last = (np.array([each.get(model, 0) for model in models]) for each in expected[name])
                own = redealt(own, first, keep, rng)
                # Those with the same models so far stand together.
                rows, own = rows[own.argsort(kind="stable")], np.sort(own)
                start[rows, names.index(name)], end[rows, names.index(name)] = own, redealt(own, last, 1, rng)
            if only_rules and _fills_in(study):
                theirs = rows[:, None], [names.index(name) for name in group]
                at_first = start[theirs][:, :1]
                for dealt in start, end:
                    dealt[theirs] = _combined(models)[at_first, dealt[theirs]]
        # Every model draws from one seed, so that someone who changes mechanism keeps their other parameters.
        seed, row = rng.integers(2**31), np.arange(participants)[:, None]
        crowd = [People.draw(model, participants, np.random.default_rng(seed), noise) for model in models]
        return Cast(crowd, start * participants + row, end * participants + row, rng.random(start.shape))

    def changes_at(self, blocks: int) -> Ints:
        """Of so many blocks, counted from 0, the first in which each participant is who they are at the end."""
        return 1 + (self.moment * (blocks - 1)).astype(np.int64)


def _only_rules(shares: Shares) -> bool:
    """Whether each rule's users have each mechanism alike, as when a hypothesis names the rule alone."""
    return all(
        model.mechanism in MECHANISMS and np.isclose(shares.get(Model(mechanism, model.rule), -1), share)
        for model, share in shares.items()
        for mechanism in MECHANISMS
    )


def _fills_in(study: Study) -> bool:
    """Whether a mechanism has anything to do: a value is missing, or a cell may stay closed."""
    return infers(study) or any(setting.board.closed for _, setting in study.settings())


def _combined(models: Sequence[Model]) -> Ints:
    """The number of the model that has the row's mechanism and the column's rule."""
    numbers = {(model.mechanism, model.rule): number for number, model in enumerate(models)}
    return np.array([[numbers[row.mechanism, column.rule] for column in models] for row in models])


def redealt(before: Ints, shares: Floats, keep: float, rng: np.random.Generator) -> Ints:
    """Each person's next model, so that the models have these `shares`; `before` is their last one, or −1.

    Of those who could stay with their model, the share `keep` do. The others get the remaining places. Both are
    spread evenly along the row of people, so that each sequence of models has its expected share too.

    >>> redealt(np.array([0, 0, 1, 1]), np.array([0.5, 0.5]), 1, np.random.default_rng(0))
    array([0, 0, 1, 1])
    """
    places = np.diff(np.rint(len(before) * shares.cumsum() / shares.sum()), prepend=0).astype(np.int64)
    after = np.full(len(before), -1)
    for model in range(len(shares)):
        users = _interleaved(np.flatnonzero(before == model), rng)
        staying = users[: round(keep * min(len(users), places[model]))]
        after[staying] = model
        places[model] -= len(staying)
    after[_interleaved(np.flatnonzero(after < 0), rng)] = np.repeat(np.arange(len(shares)), places)
    return after


def _interleaved(persons: Ints, rng: np.random.Generator) -> Ints:
    """In an order of which any stretch is spread evenly over them all: by the golden ratio, from a random start."""
    return persons[np.argsort((rng.random() + np.arange(len(persons)) * GOLDEN) % 1)]


def population(
    logs: Path | str | Sequence[Path | str] | pd.DataFrame, mapping: Path | None = None
) -> Estimate:
    """The people in the `logs` of a pilot or an earlier study, read with a `mapping` file, as `like` takes them."""
    if isinstance(logs, pd.DataFrame):
        return estimate(logs)
    return estimate(read_trials([logs] if isinstance(logs, Path | str) else list(logs), mapping))
