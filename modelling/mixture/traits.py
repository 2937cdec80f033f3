"""What each candidate does, in terms that can be held against the trials."""

from collections.abc import Iterable

import numpy as np

from ..arrays import Floats, Ints
from ..behaviour import conflicts
from ..environment import Environment
from ..fitting.free import has_missing, situations_of
from ..graded import cue_weights
from ..mechanisms import landmarks
from .candidates import Candidates
from .families import weights_of
from .likelihood import PATTERNS, favoured

STEEPNESS_OF = {"equal_weights": 1 / 16, "wadd": 1, "log_odds": 1, "pcs": 1.9, "fitted_pcs": 1.9, "ttb": 16}
"""The steepness whose weights come closest to each rule's."""
SQUARE = ["beside_plus", "beside_minus"]
MOST_PATTERNS = 256
"""Traits are averaged over this many, spread evenly over those that were shown."""


def best_cues(candidates: Candidates) -> Ints:
    """`behaviour.conflicts` for all patterns."""
    return np.concatenate([conflicts(cues, environment) for environment, cues in candidates.situations])


def best_cue(candidates: Candidates, shown: Floats, best: Ints) -> Floats | None:
    """For each variant, the share of conflicts in which it sides with the best cue; None without conflicts.

    `shown` is each pattern's weight, and `best` its `best_cues`.
    """
    parts = [
        weights @ favoured(candidates.predict(patterns).chances)[np.arange(len(patterns)), best[patterns]]
        for patterns, weights in _sampled(shown * (best >= 0))
    ]
    return np.sum(parts, axis=0) if parts else None


def consistency(candidates: Candidates, shown: Floats) -> Floats:
    """For each candidate, the chance of taking the option that it favours, averaged with the weights `shown`."""
    parts = [
        np.tensordot(weights, candidates.predict(patterns).chances.max(axis=1), 1)
        for patterns, weights in _sampled(shown)
    ]
    return np.asarray(np.sum(parts, axis=0))


def _sampled(shown: Floats) -> list[tuple[Ints, Floats]]:
    """Chunks of patterns, with weights that sum to 1 over all of them."""
    if np.count_nonzero(shown) > MOST_PATTERNS:
        points = (np.arange(MOST_PATTERNS) + 0.5) / MOST_PATTERNS * shown.sum()
        shown = np.bincount(np.searchsorted(shown.cumsum(), points)).astype(float)
    patterns = np.flatnonzero(shown)
    parts = (patterns[start : start + PATTERNS] for start in range(0, len(patterns), PATTERNS))
    return [(part, shown[part] / shown.sum()) for part in parts]


def traits(candidates: Candidates, shown: Floats, best: Ints | None = None) -> dict[str, Floats]:
    """Each trait and parameter over variants or over candidates, NaN for those who have none.

    `shown` is each pattern's weight, such as how often a condition showed it. `best` saves working out `best_cues`.
    What these patterns cannot tell is left out.
    """
    found = {"consistency": consistency(candidates, shown)}
    parameters = {name: own for name, own in candidates.parameters.items() if not name.startswith("stray_")}
    if not candidates.situations:
        return found | parameters
    sides = best_cue(candidates, shown, best_cues(candidates) if best is None else best)
    if sides is not None:
        found = {"best_cue": sides, **found}

    patterns = np.concatenate([patterns for patterns, _ in _sampled(shown)])
    environments = [environment for environment, _ in situations_of(candidates.situations, patterns)]
    steepness = np.array([STEEPNESS_OF.get(rule, np.nan) for rule in candidates.rule])
    found |= _weights(candidates, environments, steepness)
    parameters["steepness"] = np.fmax(parameters["steepness"], steepness)
    if all(len(set(environment.validities)) == 1 for environment in environments):
        del parameters["steepness"]

    others = {name: own for name, own in parameters.items() if name not in SQUARE}
    return found | places(candidates, shown) | others


def places(candidates: Candidates, shown: Floats) -> dict[str, Floats]:
    """Those of the `traits` that are each variant's place on the square."""
    if "between" not in candidates.mechanisms or not candidates.situations:
        return {}
    situations = list(situations_of(candidates.situations, np.flatnonzero(shown)))
    if not has_missing(situations):
        return {}
    marks = mean_landmarks(situations)
    of_mechanism = np.array([marks.get(name, (np.nan, np.nan)) for name in candidates.mechanism])
    place = np.fmax([candidates.parameters[name] for name in SQUARE], of_mechanism.T)
    return dict(zip(SQUARE, np.where(candidates.rule == "random", np.nan, place), strict=True))


def _weights(candidates: Candidates, environments: list[Environment], steepness: Floats) -> dict[str, Floats]:
    """Averaged over the `environments`. A rule's are those of its `steepness`."""
    cues = max(len(environment.validities) for environment in environments)
    total, graded = np.zeros((candidates.shape[1], cues)), candidates.rule[:, None] == "graded"
    for environment in environments:
        own, usual = (
            weights_of(candidates.parameters, environment),
            cue_weights(environment, steepness[:, None]),
        )
        total[:, : own.shape[1]] += np.where(graded, own, usual)
    total[~graded[:, 0] & np.isnan(steepness)] = np.nan
    return {f"weight_{cue}": values for cue, values in enumerate(total.T / len(environments), 1)}


def mean_landmarks(situations: Iterable[tuple[Environment, Floats]]) -> dict[str, Floats]:
    """Each of `mechanisms.landmarks`, averaged over those of the `situations` in which values are missing."""
    each = [landmarks(environment) for environment, cues in situations if np.isnan(cues).any()]
    return {name: np.mean([marks[name] for marks in each], axis=0) for name in each[0]}
