"""`estimate`, and the tables of an estimate."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ...data import InputError, cue_array
from ...data.trials import OPTIONS
from ...modelling import People
from ...modelling.arrays import Bools, sums
from ...modelling.fitting.free import situations_of
from ...modelling.mixture.traits import SQUARE, mean_landmarks
from ..classification import Classification, Settings
from ..classification.evidence import Evidence
from ..classification.mmml import FEW_TRIALS
from ..classification.responses import response_table
from ..process import SEARCH_PARAMETERS, SearchFit
from ..process.seen import as_seen, closed_cells, with_rates
from ..regression import Outcome, Plan, Regression, regression_of
from . import lookalikes, parameters, prediction
from .compensation import compensation
from .sample import Sample, prepared
from .strategies import Strategies

if TYPE_CHECKING:
    from ..process.switches import Switches


def estimate(
    trials: pd.DataFrame,
    settings: Settings | None = None,
    predictions: pd.DataFrame | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> "Estimate":
    """What each participant does and assumes, how common that is in each condition, and the tests of the formula.

    The model is a mixture of people who follow a rule with one error rate and people who weigh the cues and err
    where the options are close; docs/methods.md has the equations. The arguments are those of `classify`.

    >>> from cuelab.analysis import simulate
    >>> from cuelab.stimuli import load_study
    >>> found = estimate(simulate(load_study("jekel2014-exp2"), 20, "negative+graded").trials)
    >>> found.shares.query("part == 'inference' and share > .5")["name"].tolist()
    ['negative', 'negative']
    """
    settings = settings or Settings()
    return _fitted(prepared(trials, settings, predictions), trials, settings, predictions, progress)


def estimate_beside(
    classification: Classification,
    trials: pd.DataFrame,
    settings: Settings,
    progress: Callable[[int, int], None] | None = None,
) -> "Estimate":
    """The `estimate` of `trials` that were classified `by_id` with these `settings`, without gathering them again."""
    evidence = classification.evidence.measured(replace(settings, log_times=True))
    return _fitted(evidence, trials, settings, classification.predictions, progress)


def _fitted(
    evidence: Evidence,
    trials: pd.DataFrame,
    settings: Settings,
    predictions: pd.DataFrame | None,
    progress: Callable[[int, int], None] | None,
) -> "Estimate":
    if settings.formula or settings.covariates:
        Plan.of(trials, settings)  # A mistake in them is told before the fit.
    sample = Sample.of(evidence, settings.seed, progress, suspects=_saw_nothing(evidence))
    return Estimate(settings, predictions, trials, sample)


def _saw_nothing(evidence: Evidence) -> Bools | bool:
    """The units that left every cell of every board closed."""
    trials = evidence.trials
    if "search" not in trials or not evidence.repertoire.situations:
        return False
    visible = ~closed_cells(trials) & ~np.isnan(cue_array(trials))
    return np.asarray(sums(evidence.unit, visible.sum(axis=(1, 2))) == 0)


@dataclass(frozen=True, repr=False, eq=False)
class Estimate:
    """Each table is made when it is first asked for; docs/estimate.md describes their columns."""

    settings: Settings
    predictions: pd.DataFrame | None
    _all_trials: pd.DataFrame
    _sample: Sample
    """Fitted to the whole patterns."""

    @cached_property
    def seen_trials(self) -> pd.DataFrame:
        """The `trials` with cells that stayed closed as missing. Where none did, it is that same table."""
        if self.predictions is not None or "search" not in self.trials or not closed_cells(self.trials).any():
            return self.trials
        return as_seen(with_rates(self.trials))

    @cached_property
    def _seen(self) -> Sample:
        """Fitted to what people saw. It tells what they assume of the rest."""
        if self.seen_trials is self.trials:
            return self._sample
        seen = prepared(self.seen_trials, self.settings, None)
        whole = self._sample.fit
        return Sample.of(seen, self.settings.seed, suspects=whole.suspects | (whole.status == "guesses"))

    @cached_property
    def _strategies(self) -> Strategies:
        return Strategies(self._sample, self._seen)

    @cached_property
    def _search(self) -> SearchFit:
        return SearchFit(self.trials, self._sample.evidence.unit)

    @cached_property
    def _switches(self) -> "Switches":
        from ..process.switches import Switches  # numba is slow to import

        return Switches(self._sample)

    @property
    def trials(self) -> pd.DataFrame:
        """The trials that were used."""
        return self._sample.evidence.trials

    @property
    def evidence(self) -> Evidence:
        """The same as arrays."""
        return self._sample.evidence

    @property
    def measures(self) -> tuple[str, ...]:
        """Those that were used for anyone."""
        return self._sample.evidence.cells.used

    @property
    def notes(self) -> list[str]:
        """What was done to the data, in sentences."""
        evidence = self._sample.evidence
        notes = list(evidence.notes)
        if few := int((evidence.cells.unit_trials < FEW_TRIALS).sum()):
            notes.append(
                f"In {few:,} of {len(evidence.units):,} cases a participant has under {FEW_TRIALS} trials "
                "in a condition, so their probabilities say more about the sample than about them."
            )
        elsewhere = {*self._sample.fit.candidates.rules, *evidence.repertoire.left_out}
        if others := [rule for rule in evidence.repertoire.rules if rule not in elsewhere]:
            notes.append(f"These rules are fitted by MM-ML only: {', '.join(others)}.")
        return notes

    @property
    def strategies(self) -> pd.DataFrame:
        """The `people` without the columns on how compensatory they are, which take longer."""
        return self._strategies.people()

    @cached_property
    def people(self) -> pd.DataFrame:
        """One row a participant and condition: what is most probable, and how compensatory they are."""
        verdicts = compensation(self._sample, self._histograms, self._seen.fit.status)
        trials = self._sample.evidence.cells.unit_trials.astype(int)
        return self.strategies.join(verdicts).assign(predicted=self._seen.fit.predicted, trials=trials)

    @cached_property
    def conflicts(self) -> pd.Series:
        """For each of `trials` in which the other cues outvote the best one, the option that it takes; else ""."""
        evidence = self._sample.evidence
        best = self._sample.conflicts
        letters = np.take(list(OPTIONS), evidence.order[np.arange(len(best)), best])
        return pd.Series(np.where(best >= 0, letters, ""), self.trials.index, name="best_cue")

    @property
    def probabilities(self) -> pd.DataFrame:
        """One row a participant, condition and mechanism (`part` is inference) or rule (integration)."""
        return self._strategies.probabilities()

    @cached_property
    def models(self) -> pd.DataFrame:
        """One row a participant, condition and model that is not ruled out (probability .001 or more)."""
        return self._strategies.models()

    @cached_property
    def shares(self) -> pd.DataFrame:
        """Each condition's shares of mechanisms and rules, with 95% intervals."""
        return self._strategies.shares()

    @cached_property
    def _histograms(self) -> list[dict[str, parameters.Histogram]]:
        return parameters.histograms(self._sample, without=SQUARE if self._seen is not self._sample else ())

    @cached_property
    def _described(self) -> list[tuple[Sample, list[dict[str, parameters.Histogram]]]]:
        """Each fit, with the parameters that are read from it."""
        if self._seen is self._sample:
            return [(self._sample, self._histograms)]
        return [
            (self._sample, self._histograms),
            (self._seen, parameters.histograms(self._seen, only=SQUARE)),
        ]

    def parameters_named(self, names: Collection[str]) -> pd.DataFrame:
        """Some `parameters` of choice. Without those of noise, such as `consistency`, that is far quicker."""
        of_seen = set(names) & set(SQUARE) if self._seen is not self._sample else set()
        parts = (self._sample, set(names) - of_seen), (self._seen, of_seen)
        found = [
            parameters.of_people(sample, parameters.histograms(sample, own)) for sample, own in parts if own
        ]
        return pd.concat([pd.DataFrame(), *found])

    @cached_property
    def parameters(self) -> pd.DataFrame:
        """One row a participant, condition and parameter, with its 95% credible interval."""
        parts = [parameters.of_people(*each) for each in self._described]
        if len(searched := self._search.parameters(self._sample.cases)):
            parts.append(searched)
        return pd.concat(parts).sort_index(kind="stable").reset_index(drop=True)

    @cached_property
    def population(self) -> pd.DataFrame:
        """Each condition's mean of each behavioural parameter, with its 95% interval."""
        parts = [parameters.of_conditions(*each) for each in self._described]
        parts.append(self._search.population(self._sample.cases["condition"]))
        table = pd.concat([part for part in parts if len(part)] or parts[:1])
        return table.sort_values("condition", kind="stable", ignore_index=True)

    @cached_property
    def landmarks(self) -> pd.DataFrame:
        """Where the paper's five mechanisms, `neutral` and the `rational` value lie on each condition's square."""
        sample, rows = self._seen, []
        for group in np.flatnonzero(sample.infers).tolist():
            situations = situations_of(sample.fit.candidates.situations, np.flatnonzero(sample.shown[group]))
            rows += [
                (sample.conditions[group], name, *place) for name, place in mean_landmarks(situations).items()
            ]
        return pd.DataFrame(rows, columns=["condition", "name", *SQUARE])

    @property
    def coupling(self) -> pd.DataFrame:
        """For time and confidence, the `share` of people in whom it follows the same strategy as their choices."""
        rows = [(name, each.own) for name, each in self._seen.fit.coupling.items() if name in self.measures]
        return pd.DataFrame(rows, columns=["measure", "share"])

    @property
    def switches(self) -> pd.DataFrame:
        """One row a participant and condition: the probability of a switch, its trial, and both halves."""
        return self._switches.people

    @property
    def course(self) -> pd.DataFrame:
        """One row for each of `trials`: the most probable strategy, `best_cue`, and the probability of a switch."""
        return self._switches.course

    @property
    def hazards(self) -> pd.DataFrame:
        """One row a condition: how often its people switch."""
        return self._switches.hazards

    @cached_property
    def regression(self) -> Regression:
        """All tests, with the formula and the hypothesis that are in force."""
        return self.regressed()

    def regressed(self, only: Outcome | None = None) -> Regression:
        """The `regression` or, far quicker, that of `only` one outcome."""
        search = self._search if not only or only.name in SEARCH_PARAMETERS else None
        plan = Plan.of(self._all_trials, self.settings)
        return regression_of(plan, self._sample.evidence, self._sample.fit, search, self.settings, only)

    @property
    def scores(self) -> pd.DataFrame:
        """One row a participant and cell, and one column an outcome: what the regression saw."""
        return self.regression.scores

    @property
    def effects(self) -> pd.DataFrame:
        """Each outcome's main effects, interactions and trends."""
        return self.regression.effects

    @property
    def means(self) -> pd.DataFrame:
        """Each outcome's mean score in each cell, with its 95% interval."""
        return self.regression.means

    @property
    def tests(self) -> pd.DataFrame:
        """Pairs of conditions, as contrasts of the regression."""
        return self.regression.tests

    @property
    def covariates(self) -> pd.DataFrame:
        """The same for each of `settings.covariates`."""
        return self.regression.covariates

    @cached_property
    def responses(self) -> pd.DataFrame:
        """Each type's observed share of A beside the predicted one. Times are logged and detrended."""
        cells = self._sample.evidence.cells
        return response_table(self._sample.evidence, self._sample.fit.chances(cells.unit, cells.pattern), {})

    @cached_property
    def cross_validation(self) -> pd.DataFrame:
        """How well odd trials predict the even ones and the reverse, by this estimate and by MM-ML's best model."""
        return prediction.cross_validate(
            self._all_trials, self._sample.evidence, self.settings, self.predictions
        )

    def chances(self, trials: pd.DataFrame, given_search: bool = False) -> pd.DataFrame:
        """For each row of other `trials` of the same people, the probability of each option: columns A, B, …

        No response is read, but with `given_search` those trials' `search`.
        """
        if not given_search or self._seen is self._sample:
            return prediction.chances(trials, self._sample, self.settings, self.predictions)
        if "search" not in trials:
            raise InputError("To predict choices given the search, the trials need the column search.")
        unstated = [name for name in trials.filter(regex="_rate$|^scale_") if trials[name].isna().all()]
        return prediction.chances(as_seen(trials.drop(columns=unstated)), self._seen, self.settings, None)

    def predict(self, trials: pd.DataFrame) -> pd.Series:
        """The `chances` of A."""
        return self.chances(trials)["A"].rename("probability")

    def draw(self, count: int, rng: np.random.Generator, condition: str | None = None) -> list[People]:
        """`count` simulated people like those of a `condition`, or of all, in groups by model."""
        return lookalikes.draw(self._sample, count, rng, condition)
