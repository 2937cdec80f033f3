"""Each rule's candidates, and what they predict."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import count, islice
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from ..arrays import ROUNDING, Bools, Floats, Ints, lead, single
from ..environment import Environment
from ..fitting.free import FreeModel, Situations, by_situation, situations_of
from ..fitting.repertoire import Predictor
from ..fitting.steps import DeltaSearch
from ..graded import choice_probabilities, cue_weights, graded
from ..mechanisms import Mechanism, neutral, visible_mean
from ..model import Model
from ..parameters import Parameter
from ..prediction import Prediction

ERROR_RATES = np.array([0.005, 0.02, 0.05, 0.09, 0.14, 0.2, 0.27, 0.35])[:, None]
NOISE_LEVELS = len(ERROR_RATES)
WEIGHT_SETS, PLACES = 192, 512
"""Graded variants for each mechanism, and between the mechanisms."""
WEIGHT_SETS_ALONE = 2_304
"""With no mechanisms to tell apart, the same work buys a closer look at the weights."""
FLAT = 0.25
"""Below this steepness, weights are as good as equal."""
GRID = {0: 1, 1: 50, 2: 10, 3: 5, 4: 4}
"""The values tried for each free parameter of another rule, by their number."""


class Predicted(NamedTuple):
    chances: Floats
    """Shape (pattern, option, noise level, variant)."""
    time: Floats
    """Shape (pattern, variant), as is confidence."""
    confidence: Floats


@dataclass(frozen=True, eq=False)
class Family:
    """The variants of one rule with one mechanism."""

    mechanism: str
    rule: str
    size: int
    predict: Callable[[Ints, Ints], Iterator[Predicted]]
    """For sorted numbers of patterns and of variants; the patterns in one part or several."""
    parameters: Mapping[str, Floats] = field(default_factory=dict)
    """Each of shape (variant) or, for noise, (noise level, variant)."""
    logarithmic: tuple[str, ...] = ()
    absent: Bools | None = None
    """The patterns of environments in which the rule does not compete."""


def graded_family(name: str, mechanism: Mechanism | None, size: int, situations: Situations) -> Family:
    """People who weigh the cues. Without a `mechanism`, each has a place of their own on the square.

    They are spread evenly over the usual distributions by a Kronecker sequence, which is the same for each mechanism.
    """
    cues = max(len(environment.validities) for environment, _ in situations)
    primes = (number for number in count(2) if all(number % other for other in range(2, number)))
    even = np.outer(np.sqrt(list(islice(primes, 6 + cues))), np.arange(1, size + 1)) % 1
    level = np.arange(NOISE_LEVELS)[:, None]
    lapse_level = (3 * level + np.arange(size)) % NOISE_LEVELS
    parameters = {
        "steepness": (1.3 * np.exp(1.1 * ndtri(even[0]))).clip(1 / 16, 16),
        "weight_spread": even[1] ** 2,
        "sensitivity": (14 * np.exp(ndtri((level + even[4]) / NOISE_LEVELS))).clip(2, 200),
        "lapse": 0.004 * 100 ** ((lapse_level + even[5]) / NOISE_LEVELS),
        **{f"stray_{cue}": ndtri(values) for cue, values in enumerate(even[6:], 1)},
    }
    if mechanism is None:
        parameters |= {"beside_plus": 2 * even[2] - 1, "beside_minus": 2 * even[3] - 1}
    predict = partial(_weighed, mechanism, parameters, situations)
    return Family(name, graded.name, size, predict, parameters, ("steepness", "sensitivity", "lapse"))


def weights_of(parameters: Mapping[str, Floats], environment: Environment) -> Floats:
    """Of shape (variant, cue). The weight of a cue that the `parameters` do not know does not stray."""
    cues, unknown = range(1, len(environment.validities) + 1), np.zeros(len(parameters["steepness"]))
    strays = np.transpose([parameters.get(f"stray_{cue}", unknown) for cue in cues])
    spread = parameters["weight_spread"][:, None]
    if environment.preferences:  # No validities hold the weights together.
        spread = 0.5 + 1.5 * spread
    else:
        # Straying towards steeper or flatter weights is a change of steepness. Only beyond its flat end does straying
        # take over, for people who weigh the weaker cues more.
        steeper = np.log(np.array(environment.validities) - 0.499)
        steeper -= steeper.mean()
        along = strays @ steeper / max(steeper @ steeper, ROUNDING)
        removed = np.where(parameters["steepness"] < FLAT, np.maximum(2 * along, 0), along)
        strays = strays - np.outer(steeper, removed).T
    weights = cue_weights(environment, parameters["steepness"][:, None]) * np.exp(spread * strays)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def _weighed(
    mechanism: Mechanism | None,
    parameters: Mapping[str, Floats],
    situations: Situations,
    patterns: Ints,
    variants: Ints,
) -> Iterator[Predicted]:
    parameters = {name: values.take(variants, axis=-1) for name, values in parameters.items()}
    sensitivity, lapse = single(parameters["sensitivity"]), single(parameters["lapse"])
    for environment, cues in situations_of(situations, patterns):
        weights = weights_of(parameters, environment)
        filled = Model(mechanism or neutral, graded).fill(cues, environment)
        if mechanism is None:
            # A place adds a level and a slope to each missing value, so these act as two more sets of cues.
            plus, minus = parameters["beside_plus"][:, None], parameters["beside_minus"][:, None]
            filled = np.concatenate([filled, np.isnan(cues), np.isnan(cues) * visible_mean(cues)], axis=1)
            weights = np.hstack([weights, weights * (plus + minus) / 2, weights * (plus - minus) / 2])
        values = single(np.moveaxis(filled.transpose(2, 0, 1) @ (weights.T / 2), 0, -1))
        chances, evidence = choice_probabilities(values[:, None], sensitivity, lapse), lead(values)
        yield Predicted(np.moveaxis(chances, -1, 1), -evidence, evidence)


def rule_family(
    mechanism: str,
    rule: str,
    predictor: Predictor,
    free: Mapping[str, Parameter],
    absent: Bools | None = None,
) -> Family:
    """People who follow a rule with one error rate, or with the rule's own probabilities.

    Its `free` parameters lie on a grid, and are known here by their keys.
    """
    steps = (np.arange(GRID[len(free)]) + 0.5) / GRID[len(free)]
    grid = [points.ravel() for points in np.meshgrid(*(each.at(steps) for each in free.values()))]

    def prediction(patterns: Ints, variants: Ints | slice) -> Prediction:
        """Of shape (variant, pattern)."""
        values = {each.name: points[variants] for each, points in zip(free.values(), grid, strict=True)}
        if isinstance(predictor, FreeModel):
            return by_situation(predictor.situations, patterns, partial(predictor.model.predict, **values))
        if isinstance(predictor, DeltaSearch):
            return predictor.predict(patterns, values["delta"][:, None])
        return predictor[patterns[None]]

    def predict(patterns: Ints, variants: Ints) -> Iterator[Predicted]:
        found = prediction(patterns, variants)
        chances = np.broadcast_to(found.chances(ERROR_RATES[..., None]), (NOISE_LEVELS, *found.best.shape))
        yield Predicted(chances.transpose(2, 3, 0, 1), found.time.T, found.confidence.T)

    parameters, example = dict(zip(free, grid, strict=True)), prediction(np.arange(1), slice(None))
    guesses = isinstance(predictor, Prediction) and not predictor.others.any()
    if example.probability is None and not guesses:
        parameters["error_rate"] = ERROR_RATES.repeat(len(example.best), axis=1)
    logarithmic = ("error_rate", *(name for name, each in free.items() if each.logarithmic))
    return Family(mechanism, rule, len(example.best), predict, parameters, logarithmic, absent)
