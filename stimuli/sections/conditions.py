"""Conditions, the factors that are crossed into them, and all that holds in one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from math import prod
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from ...modelling import Environment, GradedEnvironment, ModelError
from ...modelling.arrays import Floats
from ..patterns import as_shown, standardised
from .cues import MISSING_RATES, Cues
from .keys import MOST_OPTIONS, RATES, Identifier, Section, Share, found
from .settings import Display, InformationBoard, Overrides, Payment
from .spelling import Pattern, read_pattern

MOST_CONDITIONS = 16
MOST_PATTERNS = 500


class Material(Section):
    """The options, rates and patterns, which a study states once for all conditions or in each."""

    options: Annotated[int, Field(ge=2, le=MOST_OPTIONS, strict=True)] | None = None
    """How many there are to choose from, if not two."""
    base_rate: Share | None = None
    discrimination_rate: Share | None = None
    redundancy: Annotated[float, Field(gt=-1, lt=1, strict=True)] | None = None
    patterns: Annotated[tuple[str, ...], Field(max_length=MOST_PATTERNS)] = ()


class Level(Overrides, Material):
    name: Annotated[str, Field(min_length=1, max_length=60)]
    label: Annotated[str, Field(max_length=120)] = ""
    """For figures. Participants see neither."""


class Condition(Level):
    levels: dict[str, str] = Field(default_factory=dict)
    """Its level of each factor."""


class Factor(Section):
    name: Identifier
    assignment: Literal["within", "between"]
    levels: Annotated[tuple[Level, ...], Field(min_length=2)]


class Crossing(Section):
    """A study's factors. Each combination of their levels is a condition."""

    factors: tuple[Factor, ...]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if (count := prod(len(factor.levels) for factor in self.factors)) > MOST_CONDITIONS:
            raise ValueError(
                f"factors: they make {count} conditions, and a study has at most {MOST_CONDITIONS}"
            )
        if len({factor.name.casefold() for factor in self.factors}) < len(self.factors):
            raise ValueError("factors: two have the same name")
        setters: dict[tuple[str, ...], str] = {}
        for factor in self.factors:
            for key in (key for level in factor.levels for key, _ in _leaves(_stated(level))):
                if (other := setters.setdefault(key, factor.name)) != factor.name:
                    raise ValueError(f"factors: {other} and {factor.name} both set {'.'.join(key)}")
        return self

    @property
    def assignment(self) -> str:
        kinds = {factor.assignment for factor in self.factors}
        return kinds.pop() if len(kinds) == 1 else "mixed"

    def conditions(self) -> Iterator[dict[str, Any]]:
        for levels in product(*(factor.levels for factor in self.factors)):
            condition: dict[str, Any] = {
                "name": "_".join(level.name for level in levels),
                "label": ", ".join(level.label or level.name for level in levels),
                "levels": {
                    factor.name: level.name for factor, level in zip(self.factors, levels, strict=True)
                },
            }
            for (*path, key), value in (leaf for level in levels for leaf in _leaves(_stated(level))):
                table = condition
                for step in path:
                    table = table.setdefault(step, {})
                table[key] = value
            yield condition


def _stated(level: Level) -> dict[str, Any]:
    return level.model_dump(exclude_defaults=True, exclude={"name", "label"})


def _leaves(table: dict[str, Any], *path: str) -> Iterator[tuple[tuple[str, ...], Any]]:
    for key, value in table.items():
        yield from _leaves(value, *path, key) if isinstance(value, dict) else [((*path, key), value)]


@dataclass(frozen=True)
class Setting:
    """What holds in one phase of one condition: the study's keys, then the condition's, then the phase's."""

    condition: Condition
    cues: Cues
    display: Display
    board: InformationBoard
    payment: Payment
    deadline: float
    """Seconds for a choice; 0 is no limit."""
    texts: Sequence[dict[str, dict[str, str]]] = ()
    """The overrides of the study's texts, by language."""
    analysed: bool = False
    """Whether the phase is one of the study's `tests`, which the study's payment is for."""
    by_outcome: bool = False
    """Whether a choice in a random trial is correct if its option turns out best, even without feedback."""

    def overridden(self, by: Overrides) -> "Setting":
        own = {"cues": by.cues, "display": by.display, "board": by.board, "payment": by.payment}
        if "missing" in by.cues:  # It takes the place of the rates that held so far.
            own["cues"] = dict.fromkeys(MISSING_RATES) | by.cues
        sections = {
            name: type(section := getattr(self, name)).model_validate(section.model_dump() | changes)
            for name, changes in own.items()
            if changes
        }
        deadline = self.deadline if by.deadline is None else by.deadline
        return replace(self, **sections, deadline=deadline, texts=(*self.texts, by.texts))

    def paying(self, per_correct: float) -> "Setting":
        return replace(self, payment=self.payment.model_copy(update={"per_correct": per_correct}))

    @property
    def environment(self) -> Environment:
        cues, condition = self.cues, self.condition
        validities = cues.validities or (0.5,) * cues.count  # Of preferences, only their number counts.
        kind: dict[str, Any] = {"options": self.options, "preferences": cues.preferences}
        if cues.scale:
            return GradedEnvironment(validities, redundancy=condition.redundancy or 0, **kind)
        return Environment(validities, condition.base_rate, condition.discrimination_rate, **kind)

    @property
    def options(self) -> int:
        return self.condition.options or 2

    @property
    def stated(self) -> list[Pattern]:
        """The condition's patterns, as the study file states them."""
        return [read_pattern(pattern, self.cues.scale) for pattern in self.condition.patterns]

    @property
    def patterns(self) -> Floats:
        """As the models take them: (pattern, cue, option), on −1…+1."""
        shown = [pattern.values for pattern in self.stated]
        return standardised(np.reshape(shown, (-1, self.cues.count, self.options)), self.cues.scale)

    @property
    def rate_keys(self) -> tuple[str, ...]:
        """The keys that say how the values of such cues are distributed."""
        return ("redundancy",) if self.cues.scale else RATES

    def problems(self) -> list[str]:
        """Each begins with its key."""
        if problems := self.cues.problems(self.options):
            return [f"cues.{problem}" for problem in problems]
        displayed = [f"display.{problem}" for problem in self.display.problems(self.cues, self.options)]
        count, costs = self.cues.count, self.payment.opening_cost
        rules = {
            f"payment.opening_cost: give one amount for all cues, or {count} amounts": (
                isinstance(costs, tuple) and len(costs) != count
            ),
            f"board.limit: the board has only {count * self.options} cells": (
                self.board.limit > count * self.options
            ),
        }
        return self._rate_problems() + displayed + found(rules)

    def _rate_problems(self) -> list[str]:
        problems = [
            f"{key}: {'graded' if self.cues.scale else 'binary'} cues have no {key}"
            for key in (*RATES, "redundancy")
            if key not in self.rate_keys and getattr(self.condition, key) is not None
        ]
        try:
            if not problems and isinstance(environment := self.environment, GradedEnvironment):
                environment.draw(1, np.random.default_rng(0))
        except ModelError as error:
            return [f"{' and '.join(self.rate_keys)}: {error}"]
        return problems

    def pattern_problems(self) -> list[str]:
        if not self.condition.patterns:
            return ["patterns: there are none; `cuelab design select` finds some"]
        problems = []
        for number, text in enumerate(self.condition.patterns, 1):
            try:
                self._check(text)
            except ValueError as error:
                problems.append(f"patterns[{number}]: {error}")
        return problems

    def _check(self, text: str) -> None:
        scale = self.cues.scale
        pattern = read_pattern(text, scale)
        count, options = pattern.values.shape
        if count != self.cues.count:
            counted = "names" if self.cues.preferences else "validities"
            raise ValueError(f"{text!r} has {count} cues, but there are {self.cues.count} {counted}")
        if options != self.options:
            raise ValueError(f"{text!r} has {options} values for each cue, but options is {self.options}")
        in_steps = as_shown(standardised(pattern.values, scale), scale)
        if self.cues.own_scales and not np.allclose(in_steps, pattern.values, rtol=0, equal_nan=True):
            raise ValueError(f"{text!r} has a value between two steps of cues.scale")
        if pattern.better and self.cues.preferences:
            raise ValueError("in a study of preferences no option is the better one")
