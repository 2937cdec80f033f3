"""Every way to be a participant that the estimate weighs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Bools, Floats, Ints, lead
from ..fitting.free import Situations, has_missing, situations_of
from ..fitting.repertoire import Repertoire, Strategy, predictor_of
from ..graded import graded
from ..mechanisms import Mechanism, between, ignore, neutral
from ..model import Model
from ..rules import DELTA, RULES, pcs, random, ttb, wadd
from .families import (
    NOISE_LEVELS,
    PLACES,
    WEIGHT_SETS,
    WEIGHT_SETS_ALONE,
    Family,
    Predicted,
    graded_family,
    rule_family,
)

NOISE = ("sensitivity", "lapse", "error_rate")
RESERVED = (*NOISE, "steepness", "weight_spread", "beside_plus", "beside_minus", "best_cue", "consistency")
"""A parameter of the user's that has one of these names gets its rule's name in front."""
PRIOR_SHARE = 0.5
"""Jeffreys' Dirichlet prior, for the shares of mechanisms and of rules."""


@dataclass(frozen=True, eq=False)
class Candidates:
    """Arrays over candidates have the `shape` (noise level, variant)."""

    families: Sequence[Family]
    situations: Situations
    options: int
    """The most that a pattern has."""

    @staticmethod
    def of(repertoire: Repertoire, infers: bool | None = None) -> "Candidates":
        """Graded weighting and the `repertoire`'s rules, with its mechanisms, `neutral`, and places between those.

        Unless it `infers`, as by default where no value is missing, `neutral` stands for all mechanisms.
        """
        situations = repertoire.situations
        if not situations:
            families = [
                rule_family(each.inference, each.integration, each.predicts, {})
                for each in repertoire.strategies
            ]
            example = next(families[0].predict(np.arange(1), np.arange(1)))
            return Candidates(families, (), example.chances.shape[1])
        if infers is None:
            infers = has_missing(situations)
        # Of MM-ML's models, those with a free place on the square have no part here: graded people cover it.
        named = {name: each for name, each in repertoire.mechanisms.items() if infers and each != between}
        mechanisms = named | {"neutral": neutral}
        size = WEIGHT_SETS if infers else WEIGHT_SETS_ALONE
        families = [graded_family(name, each, size, situations) for name, each in mechanisms.items()]
        if infers:
            families.append(graded_family("between", None, PLACES, situations))
        families += _rule_families(repertoire, mechanisms)
        # Whichever models were asked for, somebody may be guessing.
        asked = [each.predicts for each in repertoire.strategies if each.integration == "random"]
        guess = asked[0] if asked else predictor_of(Model(neutral, random), situations)
        names = dict.fromkeys(family.mechanism for family in families)
        families += [rule_family(name, "random", guess, {}) for name in names]
        return Candidates(families, situations, max(cues.shape[2] for _, cues in situations))

    @cached_property
    def mechanisms(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(family.mechanism for family in self.families))

    @cached_property
    def rules(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(family.rule for family in self.families))

    @cached_property
    def kind(self) -> Ints:
        """Each variant's place in the flattened table of mechanisms × rules."""
        rows = [self.mechanisms.index(family.mechanism) for family in self.families]
        columns = [self.rules.index(family.rule) for family in self.families]
        return np.repeat(np.multiply(rows, len(self.rules)) + columns, [each.size for each in self.families])

    @property
    def mechanism(self) -> np.ndarray:
        """Each variant's, by name; as is `rule`."""
        return np.take(self.mechanisms, self.kind // len(self.rules))

    @property
    def rule(self) -> np.ndarray:
        return np.take(self.rules, self.kind % len(self.rules))

    @property
    def shape(self) -> tuple[int, int]:
        return NOISE_LEVELS, len(self.kind)

    @cached_property
    def parameters(self) -> dict[str, Floats]:
        """Over variants or, for `NOISE`, over candidates. NaN for those whose rule lacks the parameter."""
        found: dict[str, Floats] = {}
        for family, own in zip(self.families, self._slices, strict=True):
            for name, values in family.parameters.items():
                found.setdefault(name, np.full((*values.shape[:-1], self.shape[1]), np.nan))[..., own] = (
                    values
                )
        return found

    @property
    def logarithmic(self) -> set[str]:
        """The parameters whose means are geometric."""
        return {name for family in self.families for name in family.logarithmic}

    @cached_property
    def _slices(self) -> list[slice]:
        ends = np.cumsum([family.size for family in self.families])
        return [slice(end - family.size, end) for family, end in zip(self.families, ends, strict=True)]

    @cached_property
    def _kinds(self) -> np.ndarray:
        return np.eye(len(self.mechanisms) * len(self.rules), dtype=np.float32)[self.kind]

    def by_kind(self, values: Floats) -> Floats:
        """The sums over variants, which are the last axis, in the shape (…, mechanism, rule)."""
        return np.asarray(values @ self._kinds, float).reshape(*values.shape[:-1], len(self.mechanisms), -1)

    def competing(self, patterns: Ints) -> Bools:
        """The rules that compete on any of these `patterns`."""
        present = {
            each.rule for each in self.families if each.absent is None or not each.absent[patterns].all()
        }
        return np.isin(self.rules, list(present))

    def priors(self, competing: Bools) -> tuple[Floats, Floats]:
        """Of the shares of mechanisms and of rules. Graded weighting weighs as much as the paper's rules together."""
        rules = np.where(np.equal(self.rules, graded.name), len(RULES), 1) * competing
        return np.full(len(self.mechanisms), PRIOR_SHARE), PRIOR_SHARE * rules

    def predict(self, patterns: Ints, variants: Ints | None = None) -> Predicted:
        """Each candidate's likelihood of each choice, and each variant's time and confidence.

        Both the `patterns` and the `variants`, by default all, are sorted.
        """
        variants = np.arange(self.shape[1]) if variants is None else variants
        chances: np.ndarray = np.zeros((len(patterns), self.options, NOISE_LEVELS, len(variants)), np.float32)
        time, confidence = np.zeros((2, len(patterns), len(variants)))
        for family, whole in zip(self.families, self._slices, strict=True):
            rows, own = slice(0, 0), slice(*np.searchsorted(variants, [whole.start, whole.stop]))
            if own.start == own.stop:
                continue
            for part in family.predict(patterns, variants[own] - whole.start):
                rows = slice(rows.stop, rows.stop + len(part.time))
                chances[rows, : part.chances.shape[1], :, own] = part.chances
                time[rows, own], confidence[rows, own] = part.time, part.confidence
        return Predicted(chances, time, confidence)

    def cue_counts(self, patterns: Ints) -> tuple[Floats, Floats]:
        """Time and confidence as they follow from counting, with no strategy; each of shape (pattern, count).

        The counts are the lead in visible values, the lead on complete cues, and the number of visible values.
        """
        parts = [np.zeros((len(patterns), 3))]
        if self.situations:
            parts = [
                np.column_stack(
                    [
                        lead(neutral(cues, environment).sum(axis=1)),
                        lead(ignore(cues, environment).sum(axis=1)),
                        np.isfinite(cues).sum(axis=(1, 2)),
                    ]
                )
                for environment, cues in situations_of(self.situations, patterns)
            ]
        counts = np.vstack(parts)
        return counts * [-1, -1, 1], counts


def _rule_families(repertoire: Repertoire, mechanisms: Mapping[str, Mechanism]) -> Iterator[Family]:
    """Graded weighting takes the place of rules with several error rates, and of those that lack their validities."""
    situations = repertoire.situations
    preferences = all(environment.preferences for environment, _ in situations)
    rules: dict[str, dict[str, Strategy]] = {}
    for each in repertoire.strategies:
        several_rates = each.saturated or getattr(each.predicts, "difficulty", None) is not None
        needs_validities = repertoire.rules[each.integration] in (ttb, wadd, pcs, DELTA)
        always_there = each.integration in (graded.name, "random")
        if not (several_rates or always_there or (preferences and needs_validities)):
            rules.setdefault(each.integration, {})[each.inference] = each

    taken, complete = set(RESERVED), not has_missing(situations)
    for name, users in rules.items():
        first, rule = next(iter(users.values())), repertoire.rules[name]
        free = {
            f"{name}_{each.name}" if each.name in taken else each.name: each
            for each in Model(neutral, rule).parameters
        }
        taken |= set(free)
        for inference, mechanism in mechanisms.items():
            known = first if complete else users.get(inference)
            if known or inference == "neutral":
                predictor = known.predicts if known else predictor_of(Model(mechanism, rule), situations)
                yield rule_family(inference, name, predictor, free, first.absent)
