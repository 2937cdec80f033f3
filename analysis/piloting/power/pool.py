"""A large simulated study, analysed once, from which any number of smaller studies are drawn and tested."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from ....data import InputError
from ....stimuli import Cell, Study, counterbalancing
from ....stimuli.hypothesis import Hypothesis
from ....stimuli.plans import cell_trials
from ...classification import Settings
from ...estimation import Estimate, estimate
from ...regression import Regression
from ..people import Cast, Shares, size
from ..simulation import play

ALPHA = 0.05
TIME = {"block", "repetition", "trial"}
TRIALS = 200_000
"""About so many make a pool…"""
PEOPLE = (400, 2000)
"""…within these numbers of participants."""
LARGER = 2
"""A pool is at least so many times a study drawn from it. In a smaller one, its own chance passes for an effect."""
NULL_LARGER = 20
"""The pool without differences is so many times the size needed, which it has to test, but no larger than the other."""
PICKS = 200_000
"""People drawn at a time."""


def orders(study: Study) -> list[Cell]:
    """A counterbalancing cell for each group, and for each order of conditions if the test is about time.

    Simulated people ignore the rest of the counterbalancing.
    """
    assert study.hypothesis
    cells, variables = counterbalancing(study), study.hypothesis.full_formula([]).variables
    if TIME.isdisjoint(map(str.casefold, variables)):
        return cells[: len(study.groups)]
    return list({cell.conditions: cell for cell in cells}.values())


def pool_size(study: Study, asked: Sequence[int]) -> int:
    """The people in the pool with the expected differences, which also serves the sizes `asked` for."""
    trials = (cell_trials(study, orders(study)[0])["role"] == "target").sum()
    return max(int(np.clip(TRIALS // trials, *PEOPLE)), LARGER * max(asked, default=0))


def alike(expected: Mapping[str, tuple[Shares, Shares]]) -> dict[str, tuple[Shares, Shares]]:
    """The null hypothesis: all conditions and blocks have the mean of the `expected` shares."""
    mixes = [shares for pair in expected.values() for shares in pair]
    mean = {model: sum(each.get(model, 0) for each in mixes) / len(mixes) for own in mixes for model in own}
    return dict.fromkeys(expected, (mean, mean))


def like_a_pilot(
    study: Study, pilot: Estimate, count: int, differing: bool, rng: np.random.Generator
) -> Cast:
    """`count` people in each condition, like the `pilot`'s in that condition or, unless `differing`, in all."""
    crowds = [pilot.draw(count, rng, each.name if differing else None) for each in study.conditions]
    persons = [number * count + rng.permutation(size(crowd)) for number, crowd in enumerate(crowds)]
    return Cast.of([people for crowd in crowds for people in crowd], np.column_stack(persons))


@dataclass(frozen=True)
class Pool:
    regression: Regression
    people: int
    cells: int
    """Participant i is in cell i modulo this."""

    @staticmethod
    def of(study: Study, cast: Cast, rng: np.random.Generator) -> "Pool":
        """Let the `cast` play the `study`, and analyse its trials as `cuelab classify` would."""
        cells, hypothesis = orders(study), _without_covariates(study)
        trials = play(study, cells, cast, rng, analysed_only=True).trials
        # Simulated times have neither outliers nor a trend.
        found = estimate(trials, Settings(winsorise=False, detrend=False, hypothesis=hypothesis))
        regression = found.regressed(only=hypothesis.measure)
        if regression.scores["participant"].nunique() < len(cast.start):
            raise InputError("Some simulated participants miss the deadline in every trial. Allow more time.")
        if regression.unplanned:
            raise InputError(f"On simulated people, the planned test cannot be made: {regression.unplanned}.")
        return Pool(regression, len(cast.start), len(cells))

    def significant(self, participants: int, studies: int, rng: np.random.Generator) -> int:
        """In how many of so many `studies`, each with so many `participants`, the planned test has p < .05."""
        found, batch = 0, PICKS // participants
        for done in range(0, studies, batch):
            turns = rng.integers(self.people // self.cells, size=(min(batch, studies - done), participants))
            picks = turns * self.cells + np.arange(participants) % self.cells
            found += int((self.regression.planned_p(picks) < ALPHA).sum())
        return found

    def margin(self, participants: int) -> float:
        """How far chance in the pool itself can move the test's mean z in studies of that size, in 95% of pools.

        The pool's z has a standard error of 1, and a study's is √(participants / people) times the pool's. This
        is an upper limit, since the pool holds each strategy in exactly its share.
        """
        return float(ndtri(0.975) * np.sqrt(participants / self.people))


def unsimulated(study: Study) -> list[str]:
    """The variables of the planned formula that are a person's own.

    Simulated people have no age, and their questionnaire scores have nothing to do with their strategy.
    """
    assert study.hypothesis
    known = {"condition", *TIME, *(factor.name.casefold() for factor in study.factors)}
    return [name for name in study.hypothesis.full_formula([]).variables if name.casefold() not in known]


def _without_covariates(study: Study) -> Hypothesis:
    assert study.hypothesis
    hypothesis, covariates = study.hypothesis, unsimulated(study)
    if own := [name for name in covariates if name.casefold() in map(str.casefold, hypothesis.variables)]:
        raise InputError(
            f"Power can be simulated for conditions, factors and blocks, but the hypothesis is about {own[0]}."
        )
    if not covariates:
        return hypothesis
    return hypothesis.model_copy(update={"formula": str(hypothesis.full_formula([]).without(covariates))})
