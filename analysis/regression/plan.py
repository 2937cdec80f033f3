"""Which formula and hypothesis are in force, and the cells into which they divide the trials."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ...data import InputError
from ...data.trials import id_ranks, take_rows, with_defaults
from ...modelling.arrays import Ints, row_codes
from ...stimuli.hypothesis import PLANNED_TEST, Formula, Hypothesis, outcome_named
from ..classification import Settings
from ..group.conditions import describe_conditions, factors
from .design import Design, column_of, is_label, predictors, typed

MOST_LEVELS = 50
"""Of a variable within one participant. Each makes a cell, and is scored from its own trials."""


@dataclass(frozen=True, eq=False)
class Plan:
    """What is tested on some trials, and how they are divided into rows of scores."""

    trials: pd.DataFrame
    """All of the analysed phases, with fillers and timeouts."""
    formula: Formula
    hypothesis: Hypothesis | None
    variables: pd.DataFrame
    """For each trial: participant, condition, and the formula's variables under the names that they have in scores."""

    @staticmethod
    def of(trials: pd.DataFrame, settings: Settings) -> "Plan":
        """For a whole table of `trials`. A formula or covariate of the `settings` that does not fit them is refused."""
        trials = with_defaults(trials)
        wanted = trials["phase"].isin(settings.phases_of(trials))
        if "disrupted" in trials and not settings.disrupted:
            wanted &= ~trials["disrupted"].isin([1])
        order = np.argsort(id_ranks(trials["participant"]), kind="stable")
        trials = take_rows(trials, order[wanted.to_numpy()[order]])
        hypothesis = settings.hypothesis or _carried(trials)
        formula = _formula(trials, settings, hypothesis)
        plan = Plan(trials, formula, hypothesis, variables_of(trials, formula))
        plan._check(settings)
        return plan

    def _check(self, settings: Settings) -> None:
        """What the user asked for must be possible."""
        covariates = settings.covariates
        asked = self.formula.variables if settings.formula else covariates
        by_person = self.variables.groupby("participant", sort=False).nunique()
        for name in self.formula.variables:
            column = column_of(self.variables, name)
            counts = by_person[column]
            if name in covariates and counts.max() > 1:
                raise InputError(
                    f"A covariate has one value a person, but {name} varies within {counts.idxmax()}. "
                    "Put it into the formula instead."
                )
            if name in asked and self.variables[column].nunique() < 2:
                raise InputError(f"{name} has the same value for everyone, so nothing can depend on it.")
            if counts.max() > MOST_LEVELS and column != "condition":
                raise InputError(
                    f"{name} takes {counts.max():,} values within {counts.idxmax()}, and each would need trials of "
                    f"its own. Use at most {MOST_LEVELS}, such as blocks."
                )
        if asked and (problem := Design.of(self.formula, predictors(self.rows, self.formula)).problem()):
            raise InputError(f"The formula {self.formula} cannot be fitted: {problem}.")

    @property
    def notes(self) -> list[str]:
        """Where the tests depart from the study's plan, in sentences."""
        if not self.hypothesis:
            changed = len(_stated(self.trials)) > 1
            return (
                ["Not all sessions state the same hypothesis, so all tests are exploratory."]
                if changed
                else []
            )
        planned = self.hypothesis.full_formula(_factors(self.trials))
        if not self.formula.find(self.hypothesis.variables):
            return []  # The regression says why the test cannot be made.
        if len(planned.terms) == len(self.formula.terms) and all(map(self.formula.find, planned.terms)):
            return []
        return [f"The hypothesis was planned with the formula {planned}, not {self.formula}."]

    @cached_property
    def _numbered(self) -> tuple[Ints, Ints]:
        return row_codes(*(self.variables[name] for name in self.variables))

    @property
    def row(self) -> Ints:
        """Each trial's row of scores."""
        return self._numbered[0]

    @cached_property
    def rows(self) -> pd.DataFrame:
        """One for each participant and cell."""
        return self.variables.take(self._numbered[1]).reset_index(drop=True)

    @cached_property
    def cell(self) -> Ints:
        """Each row's cell: its condition, its groups, and its values of the numbers that vary within people."""
        rows = self.rows.drop(columns="participant")
        within = self.rows.groupby("participant").nunique().max() > 1
        columns = [name for name in rows.columns if rows[name].dtype == "category" or within[name]]
        return np.asarray(rows.groupby(columns, dropna=False).ngroup(), np.int64)

    def rows_of(self, trials: pd.DataFrame) -> Ints:
        """The row of scores of each of some `trials` that are among the plan's."""
        columns = [
            "participant",
            "condition",
            *(column_of(self.trials, name) for name in self.formula.variables),
        ]
        codes, first = row_codes(*(pd.concat([self.trials[name], trials[name]]) for name in columns))
        return self.row[first[codes[len(self.trials) :]]]


def _stated(trials: pd.DataFrame) -> list[str]:
    """The different entries of the column `planned_test`."""
    stated = trials.reindex(columns=[PLANNED_TEST])[PLANNED_TEST].drop_duplicates()
    return list(stated.astype(object).fillna("").unique())


def _carried(trials: pd.DataFrame) -> Hypothesis | None:
    """The hypothesis that all trials state. One that was changed or added while the study ran was not planned."""
    lines = _stated(trials)
    return Hypothesis.from_line(lines[0]) if len(lines) == 1 and lines[0] else None


def _formula(trials: pd.DataFrame, settings: Settings, hypothesis: Hypothesis | None) -> Formula:
    """That of the settings, else of the hypothesis, else the factors crossed; and the covariates."""
    names = _factors(trials)
    formula = Formula().plus([tuple(names)])
    if settings.formula:
        formula = Formula.parse(settings.formula)
    elif hypothesis:
        stated = hypothesis.full_formula(names)
        try:
            variables_of(trials, stated)
            formula = stated
        except InputError:
            if settings.hypothesis:
                raise
    by_default = not (settings.formula or (hypothesis and hypothesis.formula))
    if by_default and not formula.find(["session"]) and _has_sessions(trials):
        formula = formula.plus([(*formula.variables, "session")])
    return formula.plus((name,) for name in settings.covariates if not formula.find([name]))


def _factors(trials: pd.DataFrame) -> list[str]:
    """The study's factors if they are fully crossed; else the condition, if there are several."""
    conditions = trials[["condition", *factors(trials)]].drop_duplicates()
    varying = [name for name in factors(trials) if conditions[name].nunique() > 1]
    levels = conditions[varying]
    if varying and not levels.duplicated().any() and len(levels) == levels.nunique().prod():
        return [name.removeprefix("factor_") for name in varying]
    return ["condition"] if len(conditions) > 1 else []


def _has_sessions(trials: pd.DataFrame) -> bool:
    """Whether most people came again, and every session had every condition."""
    if "session" not in trials:
        return False
    repeated = trials.groupby("participant")["session"].nunique().median() > 1
    return bool(repeated and pd.crosstab(trials["session"], trials["condition"]).all(axis=None))


def variables_of(trials: pd.DataFrame, formula: Formula) -> pd.DataFrame:
    """`Plan.variables` of these `trials` for this `formula`."""
    order = pd.CategoricalDtype(describe_conditions(trials).index)
    table = trials[["participant"]].assign(condition=trials["condition"].astype(order))
    for name in formula.variables:
        if (column := column_of(trials, name)) == "participant":
            raise InputError(
                "Each participant's trials count together as it is; leave participant out of the formula."
            )
        if column == "choice":
            raise InputError("The choices are what is explained; leave choice out of the formula.")
        if column == "condition":
            continue
        values = trials[column]
        if column == "deadline" and values.isna().any():
            values = values.map("{:g}".format).where(values.notna(), "none").astype("category")
        values = typed(values, name in formula.groups or is_label(column))
        # What is written on only some of a person's rows, such as their age, holds for all of them.
        by_person = values.groupby(trials["participant"])
        if values.isna().any() and by_person.nunique().max() == 1:
            values = by_person.transform("first")
        table[f"factor_{name}" if outcome_named(name) else name] = values
    return table
