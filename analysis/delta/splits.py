"""Repeated splits of one environment into training and test objects, and how the models do on them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...modelling.arrays import Floats
from ...modelling.delta import DeltaInference, GeMM, PairModel, Samples
from ...modelling.delta.gemm import MOST_CUES, MOST_PAIRS

NUMBERS_AT_ONCE = 1_000_000
WORK_AT_ONCE = 1e9


class Scores(NamedTuple):
    """What happened on each split."""

    models: Floats
    """(split, model, fitting | prediction | cues searched); NaN without an estimate or a pair to score."""
    curve: Floats
    """(split, Δ, the same three)."""
    peaks: Floats


@dataclass(frozen=True)
class Splits:
    """Some of an environment's splits. A split depends on the seed, the table's length and its own number."""

    values: Floats
    """The criterion and then the cues, by object in the criterion's order, which spares the counting a sort."""
    training: int
    """The number of objects to learn from; with all of them nothing is predicted."""
    numbers: range
    seed: int

    @property
    def objects(self) -> int:
        return int(self.values.shape[1])

    @property
    def cues(self) -> int:
        return len(self.values) - 1

    def samples(self) -> tuple[Samples, Samples | None]:
        if self.training == self.objects:
            return Samples(self.values[None]), None
        # Split i takes the i-th run of one stream, so batches do not matter.
        stream = np.random.PCG64(self.seed).advance(self.numbers.start * self.objects)
        order = np.random.Generator(stream).random((len(self.numbers), self.objects)).argsort()
        train, test = (
            self.values[:, np.sort(part)].transpose(1, 0, 2).copy()
            for part in np.hsplit(order, [self.training])
        )
        return Samples(train), Samples(test)

    def work(self, models: Mapping[str, PairModel]) -> float:
        """Roughly the nanoseconds that one split takes. It is a formula, so that any machine scales down alike."""
        cues, objects = self.cues, self.objects

        def counting(size: int, deltas: float) -> float:
            return cues * size * (1 + size / 2000) * (4 * deltas + 40)

        train, test = self.training, objects - self.training
        total = counting(train, 51) + counting(test, 51)
        for model in models.values():
            total += counting(train, 1) + counting(test, 1) + 70 * cues**2 + cues**2 * objects / 10
            if isinstance(model, DeltaInference) and isinstance(model.delta, str):
                total += counting(train, 51 if model.delta == "peak" else 150 * max(cues, 18))
        if cues <= min(train - 1, MOST_CUES) and any(isinstance(model, GeMM) for model in models.values()):
            total += (min(train**2 / 2, MOST_PAIRS) + 600) * cues**2 * (20 + cues / 4)
        return total

    def batches(self, models: Mapping[str, PairModel]) -> list["Splits"]:
        """The same splits in pieces that are small in memory and short enough to interrupt."""
        variables, objects = self.values.shape
        numbers = variables * (objects + variables + 250)
        size = int(max(1, min(NUMBERS_AT_ONCE / numbers, WORK_AT_ONCE / self.work(models), 250)))
        starts = range(0, len(self.numbers), size)
        return [replace(self, numbers=self.numbers[i : i + size]) for i in starts]

    def run(self, models: Mapping[str, PairModel], units: str) -> Scores:
        train, test = self.samples()
        scores = np.full((len(self.numbers), len(models), 3), np.nan)
        for place, model in enumerate(models.values()):
            rule = model.learn(train)
            counted = rule.count(train)
            scores[:, place, 0] = counted.accuracy[:, 0]
            if test:
                counted = rule.count(test)
                scores[:, place, 1] = counted.accuracy[:, 0]
            scores[:, place, 2] = rule.cues_searched(counted)[:, 0]
        inference = DeltaInference(units=units)
        fitted = inference.curve_counts(train, train)
        predicted = inference.curve_counts(train, test) if test else fitted
        searched = inference.search(train).cues_searched(predicted)
        prediction = predicted.accuracy if test else np.full_like(searched, np.nan)
        curve = np.stack([fitted.accuracy, prediction, searched], axis=2)
        return Scores(scores, curve, inference.deltas[fitted.peak])
