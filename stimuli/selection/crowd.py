"""Sampled people, and how alike they respond to each pattern."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ...modelling import MECHANISMS, Environment, Model, ModelError, People
from ...modelling.arrays import Floats
from ...modelling.graded import CONFIDENCE_SD, LOG_TIME_SD, Weighing, graded
from ...modelling.mechanisms import Mechanism, neutral

KINDS = ("graded", "constant")
SAMPLE = (100, 1000)
"""The fewest and most graded people for each mechanism. Few patterns leave room for more."""
MOST_PREDICTIONS = 400_000
MOST_OVERLAPS = 30_000_000
MOST_PAIRS = 30_000


def kinds_of(people: str) -> tuple[str, ...]:
    """The kinds that `--people` names."""
    if people not in (*KINDS, "both"):
        raise ModelError(f"Simulated people are graded, constant or both, not {people!r}.")
    return KINDS if people == "both" else (people,)


def graded_crowd(
    mechanisms: Sequence[Mechanism],
    cues: Floats,
    environments: Sequence[Environment],
    rng: np.random.Generator,
) -> list[People]:
    """Graded users of each mechanism. Beside all of the paper's five come neutral people, and those in between."""
    square = np.isnan(cues).any() and set(MECHANISMS) <= set(mechanisms)
    count = int(np.clip(MOST_PREDICTIONS // len(cues), *SAMPLE))
    named = dict.fromkeys([*mechanisms, neutral]) if square else mechanisms
    crowd = [People.draw(Model(mechanism, graded), count, rng) for mechanism in named]
    return [*crowd, People.between(environments, count, rng)] if square else crowd


def overlaps(
    cues: Floats,
    environments: Sequence[Environment],
    crowd: Sequence[People],
    repeats: int,
    measures: Sequence[str],
    rng: np.random.Generator,
) -> NDArray[np.float32]:
    """The Bhattacharyya coefficient of the responses of two people who differ, of shape (pair, pattern).

    They differ in their mechanism or, where no value is missing, in their rule or by a factor of 2 in steepness.
    """
    mechanism, rule = (
        np.concatenate([[getattr(people.model, part)] * people.count for people in crowd])
        for part in ("inference", "integration")
    )
    steepness = np.concatenate([people.values.get("steepness", np.ones(people.count)) for people in crowd])
    count = min(MOST_OVERLAPS // len(cues), MOST_PAIRS) // len(environments)
    one, other = rng.integers(len(mechanism), size=(2, 10 * count))
    differ = mechanism[one] != mechanism[other]
    if not np.isnan(cues).any() or not differ.any():
        differ = (rule[one] != rule[other]) | (steepness[one] > 2 * steepness[other])
    pairs = np.column_stack([one, other])[differ][:count]
    precision = sum(
        sd**-2 for name, sd in (("time", LOG_TIME_SD), ("confidence", CONFIDENCE_SD)) if name in measures
    )
    found = np.empty((len(environments), len(pairs), len(cues)), np.float32)
    # One group is predicted at a time, and kept in single precision: all together would take gigabytes.
    roots = np.empty((len(mechanism), cues.shape[2], len(cues)), np.float32)
    evidence = np.empty((len(mechanism), len(cues)), np.float32)
    ends = np.cumsum([people.count for people in crowd])
    for rows, environment in zip(found, environments, strict=True):
        for people, end in zip(crowd, ends, strict=True):
            own, predicted = slice(end - people.count, end), people.predict(cues, environment)
            roots[own] = predicted.chances(people.noise.error_rate).swapaxes(1, 2)
            # Graded people's time and confidence both follow the size of their evidence.
            evidence[own] = predicted.confidence if isinstance(predicted, Weighing) else 0
        np.sqrt(roots, out=roots)
        for row, (i, j) in zip(rows, pairs, strict=True):
            distance = precision / 8 * (evidence[i] - evidence[j]) ** 2
            if "choice" in measures:
                distance -= np.log(np.einsum("op,op->p", roots[i], roots[j]))
            row[:] = np.exp(-repeats * distance)
    return found.reshape(-1, len(cues))
