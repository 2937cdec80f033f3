"""Δ-inference (Luan, Schooler & Gigerenzer, 2014): search the cues in order until a difference exceeds Δ."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..arrays import ROUNDING, Floats
from ..errors import ModelError
from .model import PairModel, Rule, Table
from .pairs import PairCounts
from .samples import Samples, ratio

ORDERS = ("correlation", "tau", "gamma", "success", "usefulness")
GRIDS = {"range": tuple(step / 100 for step in range(51)), "z": tuple(step / 10 for step in range(16))}
"""The values of Δ that the paper tries, by unit."""
MOST_COMBINATIONS = 16**3
"""Up to here every combination of one Δ for each cue is tried; beyond, one cue's Δ is changed at a time."""


@dataclass
class DeltaInference(PairModel):
    """Δ-inference, in the manner of scikit-learn.

    >>> model = DeltaInference(delta=2, units="raw", order=[0, 1]).fit([[16, 10], [14, 15]])
    >>> model.predict([16, 10], [14, 15])  # 2 on the first cue is not enough; the second decides
    array([-1.])
    """

    delta: float | Sequence[float] | str = 0.0
    """A number; one for each column; "peak", the smallest with the best fit; or "per_cue", a peak for each."""
    units: str = "range"
    """Δ is a share of each cue's "range" in the training set, in its "z" units, or in its "raw" ones."""
    order: str | Sequence[Any] = "correlation"
    """One of ORDERS, or the cues to search, by name or position."""
    adjust: bool = False
    """Δ-adjustment: instead of guessing, search once more with Δ = 0."""
    directions: str = "learned"
    """Or "positive", where more of every cue is known to be better."""
    grid: Sequence[float] | None = None
    """The values among which a peak is sought; by default the paper's."""

    def search(self, train: Samples) -> Rule:
        """The cues' order, directions and units, with Δ = 0."""
        self._check(train.cues.shape[1])
        if isinstance(self.order, str) and self.order != "correlation":
            direction = self._direction(train.concordance.direction)
            quality = train.concordance.measure(self.order, direction)
        else:
            correlations = train.correlations[:, 0, 1:]
            direction = self._direction(np.sign(correlations) * (np.abs(correlations) > ROUNDING))
            quality = correlations * direction
        if isinstance(self.order, str):
            # Cues that are equally good but for rounding stay in the order of their columns.
            order = np.argsort(np.where(direction == 0, np.inf, -quality.round(12)), kind="stable")
        else:
            order = np.tile(np.asarray(self.order), (len(direction), 1))
        if self.units != "raw":
            direction = ratio(
                direction, train.deviations if self.units == "z" else np.ptp(train.cues, axis=2)
            )
        weights = np.eye(direction.shape[1])[order] * direction[:, None, :]
        return Rule(np.tile(weights, (1, 2, 1)) if self.adjust else weights)

    def curve_counts(self, train: Samples, scored: Samples) -> PairCounts:
        """The decisions on `scored` at each Δ of the grid, with the search learned from `train`."""
        rule = self.search(train)
        return rule.count(scored, self._steps(self.deltas[:, None], rule))

    def learn(self, train: Samples) -> Rule:
        rule = self.search(train)
        if not isinstance(self.delta, str):
            deltas = np.atleast_2d(np.asarray(self.delta, dtype=float))
            if deltas.size > 1:
                deltas = deltas[0, np.abs(rule.weights[:, : self._length(rule)]).argmax(axis=2)]
        else:
            deltas = self.deltas[self.curve_counts(train, train).peak, None]
            if self.delta == "per_cue":
                deltas = np.array([self._per_cue(train, rule, i, start) for i, start in enumerate(deltas)])
        return replace(rule, deltas=self._steps(deltas, rule))

    def fit(self, cues: Table, criterion: ArrayLike | None = None) -> Self:
        """Learn from a table of objects. With a fixed Δ and a given order no criterion is needed: more is better."""
        if criterion is None and (isinstance(self.order, str) or isinstance(self.delta, str)):
            raise ModelError("Without a criterion, give both the order of the cues and a fixed Δ.")
        if criterion is None:
            positive = replace(self, directions="positive")
            self._fitted = positive.fit(cues, np.zeros(np.shape(cues)[:1]))._fitted
            return self
        return super().fit(cues, criterion)

    @property
    def deltas(self) -> Floats:
        """The grid, ascending."""
        if self.grid is None and self.units not in GRIDS:
            raise ModelError("In raw units, give the values of Δ to try as `grid`.")
        return np.unique(np.asarray(GRIDS[self.units] if self.grid is None else self.grid, dtype=float))

    @property
    def search_(self) -> pd.DataFrame:
        """The fitted search, one row a step: cue, direction, delta, and Δ in the cue's units as threshold."""
        weights = self.rule_.weights[0]
        columns = np.abs(weights).argmax(axis=1)
        weight, deltas = weights.sum(axis=1), np.broadcast_to(np.ravel(self.rule_.deltas), len(weights))
        steps = {
            "cue": [self.cues_[column] for column in columns],
            "direction": np.sign(weight).astype(int),
            "delta": deltas,
            "threshold": ratio(deltas, np.abs(weight)),
        }
        return pd.DataFrame(steps, index=pd.RangeIndex(1, len(weights) + 1, name="step")).query(
            "direction != 0"
        )

    @property
    def delta_(self) -> float:
        """The fitted Δ; with one for each cue, that of the first."""
        return float(np.ravel(self.rule_.deltas)[0])

    def measures(self, cues: Table, criterion: ArrayLike) -> pd.DataFrame:
        """Equation 1: decision rate, validity and usefulness of each step, given the earlier ones.

        The last row is guessing: its decision rate is the guessing rate. Usefulness sums to the accuracy.
        """
        counted, steps = self._count(cues, criterion), self.search_
        rates, useful = (part[0, 0, steps.index - 1] for part in (counted.decision_rate, counted.usefulness))
        guessing = 1 - counted.counts.sum() / counted.pairs[0]
        rates, useful = np.append(rates, guessing), np.append(useful, guessing / 2)
        columns = {"decision_rate": rates, "validity": ratio(useful, rates, np.nan), "usefulness": useful}
        return pd.DataFrame(columns, index=pd.Index([*steps["cue"], "guessing"], name="cue"))

    def curve(self, cues: Table, criterion: ArrayLike) -> pd.DataFrame:
        """The fitted search at each Δ of the grid: delta, accuracy, guessing_rate, cues_searched."""
        counted = self._count(cues, criterion, self._steps(self.deltas[:, None], self.rule_))
        columns = {
            "delta": self.deltas,
            "accuracy": counted.accuracy[0],
            "guessing_rate": 1 - counted.counts[0].sum(axis=(1, 2)) / counted.pairs[0],
            "cues_searched": self.rule_.cues_searched(counted)[0],
        }
        return pd.DataFrame(columns)

    def explain(self, first: Table, second: Table) -> pd.DataFrame:
        """One decision: the steps searched, both values, the threshold, and the outcome of each step."""
        (last, *others), (sign, *_) = self._decide(first, second)
        if others:
            raise ModelError("Give one object on each side to explain a decision.")
        steps = self.search_.loc[: last + 1].drop(columns="delta")
        columns = [self.cues_.index(cue) for cue in steps["cue"]]
        a, b = self._cues(first)[columns, 0], self._cues(second)[columns, 0]
        outcomes = ["search on"] * (len(steps) - 1) + [{1: "first", -1: "second", 0: "guess"}[int(sign)]]
        steps = steps.assign(first=a, second=b, difference=a - b, outcome=outcomes[: len(steps)])
        return steps[["cue", "direction", "first", "second", "difference", "threshold", "outcome"]]

    def _per_cue(self, train: Samples, rule: Rule, sample: int, start: Floats) -> Floats:
        """The values of Δ, one a step, that fit one sample best."""
        own = Rule(rule.weights[sample, None])
        grid, steps = self.deltas, self._length(rule)

        def best(tried: Floats) -> Floats:
            objects = Samples(train.values[sample, None])
            return np.array(tried[own.count(objects, self._steps(tried, own)).peak[0]])

        if len(grid) ** steps <= MOST_COMBINATIONS:
            return best(np.array(list(product(grid, repeat=steps))))
        deltas, before = np.repeat(start, steps), None
        # Each change improves the fit or lowers a Δ at equal fit, so this ends.
        while before is None or (deltas != before).any():
            before = deltas
            for step in range(steps):
                deltas = best(np.where(np.arange(steps) == step, grid[:, None], deltas))
        return deltas

    def _length(self, rule: Rule) -> int:
        return len(rule.weights[0]) // (2 if self.adjust else 1)

    def _steps(self, deltas: Floats, rule: Rule) -> Floats:
        """Rows of Δ for all steps of the rule: Δ-adjustment goes through the cues again with 0."""
        if not self.adjust:
            return deltas
        first = np.broadcast_to(deltas, (len(deltas), self._length(rule)))
        return np.hstack([first, np.zeros_like(first)])

    def _direction(self, learned: Floats) -> Floats:
        return learned if self.directions == "learned" else np.ones_like(learned)

    def _named(self, cues: list[Any]) -> Self:
        if isinstance(self.order, str):
            return self
        return replace(self, order=[cues.index(cue) if cue in cues else cue for cue in self.order])

    def _check(self, cues: int) -> None:
        choices = {
            "units": (*GRIDS, "raw"),
            "directions": ("learned", "positive"),
            "order": ORDERS,
            "delta": ("peak", "per_cue"),
        }
        for name, allowed in choices.items():
            value = getattr(self, name)
            if name in ("order", "delta") and not isinstance(value, str):
                continue
            if value not in allowed:
                raise ModelError(f"Unknown {name} {value!r}. Choose from {', '.join(allowed)}.")
        if not isinstance(self.order, str):
            if unknown := [cue for cue in self.order if cue not in range(cues)]:
                raise ModelError(f"The order names {unknown[0]!r}, which is not one of the cues.")
            if len(self.order) == 0:
                raise ModelError("The order names no cue.")
        if not isinstance(self.delta, str) and np.size(self.delta) not in (1, cues):
            raise ModelError(f"Give one Δ, or one for each of the {cues} cues, not {np.size(self.delta)}.")
        for given in (self.delta, self.grid):
            if given is not None and not isinstance(given, str):
                values = np.asarray(given, dtype=float)
                if not (values.size and np.isfinite(values).all() and (values >= 0).all()):
                    raise ModelError(f"Δ must be a number from 0 up, not {given}.")
