"""The two ways to select patterns: the paper's ranking, and the least expected misclassification."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import tomlkit
from tomlkit.items import Array

from ...data import cue_table
from ...modelling import (
    MEASURES,
    Environment,
    GradedEnvironment,
    Model,
    ModelError,
    Noise,
    People,
    indicator,
    measure_set,
)
from ...modelling.arrays import Bools, Floats, Ints
from ..patterns import Scales, as_shown, candidates, distinct, possible, spell
from ..sections.conditions import MOST_PATTERNS
from ..sections.cues import Cues
from ..sections.keys import MOST_TRIALS
from .crowd import graded_crowd, kinds_of, overlaps
from .rivals import Rivals

METHODS = ("optimal", "euclidean")
MECHANISM_STAKE = 4
"""For both kinds, taking one mechanism for another costs this many times as much as mistaking only the rule."""
SAMPLED_WEIGHT = 30
"""The mean overlap of the sampled people counts as much as this many pairs for each rival."""


@dataclass(frozen=True)
class Goal:
    """What the patterns are for. The Euclidean method uses only `patterns`, `models` and `measures`."""

    patterns: int = 7
    repeats: int = 5
    models: tuple[Model | str, ...] = ()
    measures: tuple[str, ...] = MEASURES
    noise: Noise = field(default_factory=Noise)
    indicators: int = 1
    """How many indicator patterns to include, where binary values are missing."""
    separate: bool = True
    """Keep every separable pair of models apart in choices alone."""
    method: str = "optimal"
    people: str = "both"
    """Whom to select for: `graded` people, `constant` ones or `both`."""
    like: Sequence[People] = ()
    """A sample of the people expected, in place of those kinds."""

    @staticmethod
    def of(scale: Scales | None, repeats: int = 0) -> "Goal":
        """The usual one for binary cues or for ratings, which need more patterns."""
        return Goal(60 if scale else 7, repeats or 5)

    def __post_init__(self) -> None:
        if not 1 <= self.patterns <= MOST_PATTERNS or self.repeats < 1 or self.indicators < 0:
            raise ModelError(f"A design has 1 to {MOST_PATTERNS} patterns, each shown at least once.")
        if self.patterns * self.repeats > MOST_TRIALS:
            raise ModelError(f"Patterns × repeats can be at most {MOST_TRIALS:,}, the trials of a session.")
        if self.method not in METHODS:
            raise ModelError(f"The methods are {' and '.join(METHODS)}, not {self.method!r}.")
        kinds_of(self.people)
        object.__setattr__(self, "measures", measure_set(self.measures))


@dataclass(frozen=True)
class Selection:
    patterns: pd.DataFrame
    """Columns a1…ak, b1…bk, …; indicator patterns come first."""
    cues: Floats
    """The same patterns as the models take them."""
    spelt: tuple[str, ...]
    """As a study file spells them."""
    notes: tuple[str, ...]
    """What was asked for and could not be had."""

    @property
    def array(self) -> Array:
        return tomlkit.item(list(self.spelt)).multiline(True)

    @property
    def toml(self) -> str:
        """The lines to put under a condition in a study file."""
        return tomlkit.dumps({"patterns": self.array}).strip()


def select_patterns(
    environment: Environment | Sequence[Environment],
    goal: Goal | None = None,
    *,
    missing: int = 1,
    scale: Scales | None = None,
    seed: int = 0,
) -> Selection:
    """Choose, from the patterns that the environment can produce, those that best tell the models apart.

    Several environments get one set that serves them all. Each pattern has so many `missing` values; ratings need
    their `scale`. The same `goal` and `seed` give the same patterns.

    >>> len(select_patterns(Environment((0.9, 0.8, 0.7, 0.65), 0.55, 0.9)).patterns)
    7
    """
    environments = [environment] if isinstance(environment, Environment) else list(dict.fromkeys(environment))
    goal, graded = goal or Goal(), isinstance(environments[0], GradedEnvironment)
    if graded != (scale is not None):
        raise ModelError("Graded cues need a scale, and binary cues have none.")
    if problem := Cues.problem(len(environments[0].validities), missing, scale, environments[0].options):
        raise ModelError(problem)
    rng = np.random.default_rng(seed)
    cues = shared_candidates(environments, missing, scale, rng)
    if len(cues) < goal.patterns:
        raise ModelError(f"This environment produces only {len(cues)} different patterns; ask for fewer.")
    rivals = Rivals.joined([Rivals.on(cues, each, goal.models, goal.measures) for each in environments])
    if not len(rivals.pairs):
        raise ModelError("These models predict the same on every pattern, so no design can tell them apart.")
    indicators = _indicators(cues, environments)
    differ = rivals.differ_in_choice()
    if goal.method == "euclidean":
        chosen = _euclidean(rivals, differ, goal.patterns)
    else:
        chosen = _optimal(cues, environments, rivals, indicators, goal, rng)
    chosen = chosen[np.argsort(~indicators[chosen], kind="stable")]

    notes = []
    if len(chosen) > goal.patterns:
        notes.append(f"It took {len(chosen)} patterns to separate every pair of models by a choice.")
    if missing and not graded and (found := indicators[chosen].sum()) < goal.indicators:
        notes.append(
            f"Indicator patterns: {found} of the {goal.indicators} wanted; {indicators.sum()} exist."
        )
    names, unseparated = rivals.names, differ.any(axis=1) & ~differ[:, chosen].any(axis=1)
    if joined := list(dict.fromkeys(f"{names[i]} and {names[j]}" for i, j in rivals.pairs[unseparated])):
        examples = "; ".join(joined if len(joined) <= 5 else [*joined[:5], "…"])
        notes.append(
            f"These {len(chosen)} patterns leave {len(joined)} separable pairs of models with the same choices "
            f"({examples})."
        )
    shown = as_shown(cues[chosen], scale)
    return Selection(
        cue_table(shown).convert_dtypes(), cues[chosen], tuple(spell(p, graded) for p in shown), tuple(notes)
    )


def shared_candidates(
    environments: Sequence[Environment], missing: int, scale: Scales | None, rng: np.random.Generator
) -> Floats:
    """The patterns that all these environments can produce. Of a sample, each environment gives an equal part."""
    pools = [candidates(environment, missing, scale, rng) for environment in environments]
    pools = [pool[np.all([possible(pool, each) for each in environments], axis=0)] for pool in pools]
    turns = np.concatenate([np.arange(len(pool)) for pool in pools]).argsort(kind="stable")
    if not len(turns):
        return pools[0]
    return distinct(np.concatenate(pools)[turns], environments[0])[0][: max(map(len, pools))]


def _indicators(cues: Floats, environments: Sequence[Environment]) -> Bools:
    """The patterns that are indicators in as many of the environments as any is."""
    counts = np.sum([indicator(cues, environment) != 0 for environment in environments], axis=0)
    return np.asarray(counts >= max(counts.max(), 1))


def _euclidean(rivals: Rivals, differ: Bools, size: int) -> Ints:
    """Jekel et al. (2014, section 2.1.5). What is left of `size` goes to the next most diagnostic patterns."""
    # Opposite choices lie 1 apart, as do the ends of a contrast.
    choices = np.moveaxis(rivals.best / rivals.best.sum(axis=-1, keepdims=True), -1, 0) / np.sqrt(2)
    scaled = np.array(
        [*choices, *(rows - rows.min(axis=1, keepdims=True) for rows in rivals.contrasts.values())]
    )
    diagnosticity = sum(
        np.linalg.norm(scaled[:, one] - scaled[:, other], axis=0) for one, other in rivals.pairs
    )
    ranking = np.argsort(-np.round(diagnosticity, 9), kind="stable")
    # Going down the ranking, a pattern is added if it is the first to separate some pair.
    needed = np.unique(differ[differ.any(axis=1)][:, ranking].argmax(axis=1))
    spare = np.delete(np.arange(len(ranking)), needed)[: max(size - len(needed), 0)]
    return ranking[np.union1d(needed, spare)]


def _stakes(rivals: Rivals, goal: Goal) -> Floats:
    """What it costs to confuse each pair of rivals among constant people."""
    if goal.like or goal.people != "both":
        return np.full(len(rivals.pairs), 0.0 if goal.like or goal.people == "graded" else 1.0)
    mechanisms = [{model.mechanism for model in group} for group in rivals.models]
    only_rule = np.array([bool(mechanisms[i] & mechanisms[j]) for i, j in rivals.pairs])
    # Where nothing is missing, the rule is all there is to find.
    return np.where(only_rule & ~only_rule.all(), 1.0, MECHANISM_STAKE)


def _optimal(
    cues: Floats,
    environments: Sequence[Environment],
    rivals: Rivals,
    indicators: Bools,
    goal: Goal,
    rng: np.random.Generator,
) -> Ints:
    from .exchange import Problem, exchange  # numba is slow to import

    # Without any noise every distance would be infinite, and all designs equal.
    error_rate = max(goal.noise.error_rate, 0.01)
    sds = np.maximum([getattr(goal.noise, measure) for measure in rivals.contrasts], 0.2)
    chances = np.stack([each.chances(error_rate) for each in rivals.predictions], axis=1).clip(0.01, 0.99)
    if "choice" not in goal.measures:
        chances[:] = 1
    predicted = np.array(list(rivals.contrasts.values())).reshape(len(sds), *rivals.best.shape[:2])
    sampled = np.empty((0, len(cues)), np.float32)
    if goal.like or goal.people != "constant":
        mechanisms = list(dict.fromkeys(model.mechanism for group in rivals.models for model in group))
        sampled = overlaps(
            cues,
            environments,
            goal.like or graded_crowd(mechanisms, cues, environments, rng),
            goal.repeats,
            goal.measures,
            rng,
        )
    problem = Problem(
        roots=np.array(np.sqrt(chances / chances.sum(axis=-1, keepdims=True)), order="C"),
        choice=np.array(np.packbits(rivals.best, axis=-1)[..., 0].T, order="C"),
        repeats=goal.repeats,
        predicted=np.array(predicted.transpose(2, 0, 1), order="C"),
        weights=goal.repeats / (8 * sds**2),
        pairs=rivals.pairs,
        separate=np.asarray(rivals.differ_in_choice().any(axis=1) & goal.separate),
        indicator=indicators,
        indicators=min(goal.indicators, goal.patterns, int(indicators.sum())),
        stakes=_stakes(rivals, goal),
        overlap=sampled,
        overlap_weight=SAMPLED_WEIGHT * len(rivals.models) / max(len(sampled), 1),
    )
    return exchange(problem, goal.patterns, rng)
