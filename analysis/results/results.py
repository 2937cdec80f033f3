"""`analyse`, and what it found."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from ...data import Log
from ...stimuli.hypothesis import outcome_named
from .. import estimation, group
from ..checks import check_log
from ..classification import Classification, Settings, classify
from ..classification.names import CASE
from ..estimation.estimate import estimate_beside
from ..group.conditions import in_order
from ..regression import Regression
from ..regression.design import predictors
from ..regression.plan import variables_of
from .counts import Counts
from .design import DesignFacts
from .papers import Papers

OF_THE_FIT = ("steepness", "sensitivity", "lapse", "weight_spread", "error_rate")
"""The parameters that serve the fit, and describe nobody in a finding."""
OF_THE_ESTIMATE = (
    *("people", "probabilities", "parameters", "shares", "population", "landmarks", "coupling"),
    *("scores", "effects", "means", "tests", "switches", "course", "hazards"),
)
OF_MMML = {"classification": "table", "fits": "fits", "delta_fits": "delta_fits"}
OF_THE_LOG = ("quality", "files", "rows")

Progress = Callable[[str], AbstractContextManager[Callable[[int, int], None] | None]]


def analyse(
    log: Log | pd.DataFrame,
    settings: Settings | None = None,
    predictions: pd.DataFrame | None = None,
    progress: Progress = lambda step: nullcontext(),
) -> "Results":
    """Everything that `cuelab classify` finds in a log.

    `log` comes from `read_logs`, or is a bare trial table. `settings` and `predictions` are those of `classify`.
    `progress` takes the name of a step, and gives a context with the function `(done, total)` that reports on it.

    >>> from cuelab.analysis import simulate
    >>> results = analyse(simulate("jekel2014-exp2", 4).trials)
    >>> results.design.assignment, len(results.tables["people"])
    ({'condition': 'between'}, 4)
    """
    log = check_log(log) if isinstance(log, Log) else Log.of(log)
    with progress("Classifying") as report:
        classification = classify(log.trials, settings, predictions, report, by_id=True)
    with progress("Estimating") as report:
        estimate = estimate_beside(classification, log.trials, settings or Settings(), report)
    return Results(log, classification, estimate)


def search_table(log: Log, classification: Classification) -> pd.DataFrame:
    """`group.search` of the phases that were classified."""
    return group.search(log.trials, classification.trials["phase"].unique().tolist())


def mmml_tables(
    log: Log, classification: Classification, search: pd.DataFrame
) -> Iterator[tuple[str, pd.DataFrame]]:
    """The tables that need no estimate, with the names of their files. `search` is the `search_table`."""
    for name, attribute in OF_MMML.items():
        yield name, getattr(classification, attribute)
    if len(search):
        yield "search", search
    for name in OF_THE_LOG:
        yield name, getattr(log, name)


@dataclass(frozen=True, repr=False, eq=False)
class Results:
    """A log, its classification by MM-ML, and its estimate. All else is worked out when it is first asked for."""

    log: Log
    classification: Classification
    estimate: estimation.Estimate

    @staticmethod
    def of(
        log: Log | pd.DataFrame, classification: Classification, estimate: estimation.Estimate | None = None
    ) -> "Results":
        """From finished analyses. Without an `estimate`, one is made with the classification's settings."""
        log = log if isinstance(log, Log) else Log.of(log)
        estimate = estimate or estimation.estimate(
            log.trials, classification.settings, classification.predictions
        )
        return Results(log, classification, estimate)

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """What `cuelab classify` writes as CSV files, by name."""
        return dict(self.each_table())

    def each_table(self) -> Iterator[tuple[str, pd.DataFrame]]:
        """The `tables` one by one, so that the largest need not be in memory together."""
        for name in OF_THE_ESTIMATE:
            yield name, getattr(self.estimate, name)
        if self.estimate.settings.covariates:
            yield "covariates", self.estimate.covariates
        yield from mmml_tables(self.log, self.classification, self._search)

    @cached_property
    def design(self) -> DesignFacts:
        trials = self.classification.trials
        facts = DesignFacts.of(self.log, trials["phase"].unique().tolist())
        return facts if self.classification.settings.fillers else replace(facts, classified=trials)

    @cached_property
    def papers(self) -> Papers:
        return Papers(self.log, self.classification, self.design)

    @cached_property
    def counts(self) -> Counts:
        return Counts(self.estimate, self.people)

    @property
    def regression(self) -> Regression:
        return self.estimate.regression

    # The conditions.

    @cached_property
    def conditions(self) -> pd.DataFrame:
        """Those with an answered trial."""
        table = self.design.conditions
        return table[table.index.isin(self.estimate.people["condition"])]

    @property
    def labels(self) -> dict[str, str]:
        return self.design.labels

    def label(self, condition: object) -> str:
        return self.labels.get(str(condition), str(condition))

    def ordered(self, table: pd.DataFrame) -> pd.DataFrame:
        return in_order(table, self.conditions)

    # The people.

    @cached_property
    def people(self) -> pd.DataFrame:
        """`Estimate.people`, with a column for each `parameter`."""
        wide = self._parameters.pivot(index=CASE, columns="parameter", values="estimate")
        return self.ordered(self.estimate.people).join(wide[self._parameters["parameter"].unique()], on=CASE)

    @cached_property
    def _parameters(self) -> pd.DataFrame:
        columns = [*CASE, "parameter", "estimate", "low", "high", "probability"]
        parameters, people = self.estimate.parameters.reindex(columns=columns), self.estimate.people
        probable = parameters[parameters["probability"] > 0.5].astype(people[CASE].dtypes)
        return probable.merge(people.loc[people["status"] == "described", CASE])

    def parameter(self, name: str) -> pd.DataFrame:
        """Of those who are described, and more probably than not use a rule that has it."""
        return self._parameters[self._parameters["parameter"] == name]

    @cached_property
    def own_parameters(self) -> list[str]:
        """Those of the user's own rules, and the exponent of a fitted PCS."""
        names = self._parameters["parameter"].unique()
        return [name for name in names if name not in OF_THE_FIT and not outcome_named(name)]

    def shares(self, part: str) -> pd.DataFrame:
        """Of the mechanisms, if `part` is inference, or of the rules."""
        shares = self.estimate.shares
        return self.ordered(shares[shares["part"] == part])

    @cached_property
    def infers(self) -> bool:
        """Whether any value was missing or left closed, so that inference mechanisms can differ."""
        return bool(len(self.shares("inference")))

    @cached_property
    def switchers(self) -> pd.DataFrame:
        """Those who probably changed strategy and are no guessers, with `Counts.halves`. The index is `people`'s."""
        columns = [*CASE, "probability", "trial", "before", "after"]
        switches = self.people[CASE].merge(self.estimate.switches[columns], how="left")
        switchers = switches[switches["trial"].notna() & (self.people["status"] != "guesses")]
        return switchers.join(self.counts.halves(switchers))

    @cached_property
    def verdicts(self) -> "pd.Series[str]":
        """The column `compensatory` of `people`, or `changed`: no one verdict holds for whoever crossed the line."""
        changed = self.switchers["shows"].reindex(self.people.index) == "best_cue"
        return self.people["compensatory"].mask(changed, "changed")

    @cached_property
    def _search(self) -> pd.DataFrame:
        return search_table(self.log, self.classification)

    @cached_property
    def search(self) -> pd.DataFrame:
        return self.ordered(self._search)

    @cached_property
    def timeouts(self) -> pd.DataFrame:
        return self.ordered(group.timeouts(self.log.trials, self.design.phases))

    # The tests.

    @cached_property
    def score_variables(self) -> pd.DataFrame:
        """The formula's variables for each row of `Regression.scores`."""
        return predictors(self.regression.scores, self.regression.formula).sort_index()

    @cached_property
    def trial_variables(self) -> pd.DataFrame:
        """The same for each of `Estimate.trials`."""
        variables = variables_of(self.estimate.trials, self.regression.formula)
        return predictors(variables, self.regression.formula).reindex(variables.index)
