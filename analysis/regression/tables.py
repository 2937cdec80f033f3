"""`regress`, and the tables of a regression."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations, product
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from ...data import InputError
from ...modelling.arrays import Floats, Ints
from ...stimuli.hypothesis import OUTCOMES, Formula, Hypothesis, Outcome, outcome_named
from ..group.statistics import holm
from .design import Design, Pairs, column_of, predictors
from .effects import Fit, Question
from .overlap import ALIKE, Overlap

RESULTS = [
    *("name", "contrast", "first", "second", "estimate", "se", "low", "high", "bound", "n"),
    *("statistic", "df", "df_error", "tails", "p", "bayes_factor", "shared", "comparable", "by_itself"),
]
MEANS = "outcome", "n", "mean", "low", "high"
"""The columns of `means`. A variable of such a name is `factor_NAME` there."""
MOST_CONDITIONS = 16
"""Beyond this, their pairs are not tested."""


def regress(
    scores: pd.DataFrame, formula: str = "condition", hypothesis: Hypothesis | None = None
) -> "Regression":
    """Test each outcome in a table of scores against a formula, with errors clustered by participant.

    `scores` is like `Estimate.scores`: it has `participant`, the formula's variables, and columns named after
    outcomes. The `hypothesis` marks one test as planned. docs/methods.md has the equations.

    >>> scores = pd.DataFrame({"participant": [1, 2, 3] * 2, "condition": list("aaabbb"), "time": [3, 5, 7, 2, 3, 4]})
    >>> regress(scores).effects[["term", "contrast", "estimate", "p"]].round(3).to_numpy().tolist()
    [['condition', 'a − b', 2.0, 0.074]]
    """
    parsed = Formula.parse(formula)
    variables = {column_of(scores, name) for name in ("participant", *parsed.variables)}
    declared = [outcome_named(str(name)) for name in scores.columns if name not in variables]
    return Regression(scores, parsed, hypothesis, [outcome for outcome in declared if outcome])


@dataclass(frozen=True, repr=False, eq=False)
class Regression:
    """Each table is made when it is first asked for; docs/hypotheses.md describes their columns."""

    scores: pd.DataFrame
    formula: Formula
    hypothesis: Hypothesis | None
    _measured: Sequence[Outcome]
    reliability: Mapping[str, float] = field(default_factory=dict)
    """For each estimated outcome, the share of its variance that the trials tell."""
    _overlap: Overlap | None = None
    _notes: Sequence[str] = ()
    _compared: dict[object, tuple[float, list[str]]] = field(default_factory=dict)

    @cached_property
    def outcomes(self) -> dict[str, Outcome]:
        """The declarations of those that were scored."""
        outcomes = list(self._measured)
        if len(self._mechanisms) > 1:
            outcomes.insert([each.kind for each in outcomes].index("mechanism"), OUTCOMES["inference"])
        return {each.name: each for each in outcomes}

    @property
    def _mechanisms(self) -> list[str]:
        return [each.name for each in self._measured if each.kind == "mechanism"]

    @cached_property
    def _table(self) -> pd.DataFrame:
        return predictors(self.scores, self.formula)

    @cached_property
    def _within(self) -> list[str]:
        counts = self._table.groupby("participant")[self.formula.variables].nunique()
        return [name for name in self.formula.variables if counts[name].max() > 1]

    @cached_property
    def cell_variables(self) -> list[str]:
        """The formula's factors, and its numbers that vary within people."""
        table = self._table
        return [
            name for name in self.formula.variables if table[name].dtype == "category" or name in self._within
        ]

    @cached_property
    def _fits(self) -> dict[str, Fit]:
        """An outcome that some cells lack is fitted to the others."""
        designs: dict[bytes, Design | None] = {}
        fits = {}
        for outcome in self.outcomes.values():
            names = self._mechanisms if outcome.kind == "mechanisms" else [outcome.name]
            values = self.scores[names].to_numpy(float)[self._table.index]
            known = np.isfinite(values).all(axis=1)
            if (key := known.tobytes()) not in designs:
                design = Design.of(self.formula, self._table[known])
                designs[key] = design if design.formula.terms and not design.problem() else None
            if usable := designs[key]:
                emphasis = np.array([self.reliability.get(name, 1) for name in names])
                fits[outcome.name] = Fit(usable, names, values[known], emphasis)
        return fits

    def _tested(self, outcome: str, question: Question) -> dict[str, Any]:
        """The outcome's test, and whether the cells that it compares had like trials."""
        fit = self._fits[outcome]
        cells = [name for name in question.term if name in (*self.cell_variables, "condition")]
        if (key := (id(fit.design), *cells, *question.pairs.items())) not in self._compared:
            self._compared[key] = self._compare(fit.design.table, cells, question.pairs)
        shared, differing = self._compared[key]
        return fit.answer(question) | {
            "shared": shared,
            "comparable": shared >= ALIKE,
            "by_itself": ", ".join(name for name in self.outcomes[outcome].depends_on if name in differing),
        }

    def _compare(self, table: pd.DataFrame, variables: list[str], pairs: Pairs) -> tuple[float, list[str]]:
        if not (self._overlap and variables):
            return 1.0, []
        for name, levels in pairs.items():
            table = table[table[name].isin(levels)]
        cell = np.full(len(self.scores), -1)
        cell[table.index] = table.groupby(variables).ngroup()
        return self._overlap.shared(cell), self._overlap.differing(cell)

    @cached_property
    def _planned(self) -> tuple[str, Question] | str:
        """The planned test's outcome and question, or why it cannot be made."""
        if not (hypothesis := self.hypothesis):
            return "there is no hypothesis"
        if not (fit := self._fits.get(hypothesis.outcome)):
            return f"these trials allow no comparison of {hypothesis.outcome}"
        if not (term := fit.design.formula.find(hypothesis.variables)):
            return f"{hypothesis.term} is not among the terms that could be fitted"
        levels = {name.casefold(): (name, own) for name, own in fit.design.levels.items()}
        factors = [levels[name] for name in map(str.casefold, hypothesis.variables) if name in levels]
        try:
            question = Question.of(fit.design, term, hypothesis.contrast(dict(factors)), hypothesis.sign)
        except InputError as error:
            return f"it does not fit these trials ({error})"
        if not fit.answer(question):
            return f"too few people vary in {hypothesis.outcome}"
        return hypothesis.outcome, question

    @property
    def unplanned(self) -> str:
        """Why no test is planned, though there is a hypothesis; else nothing."""
        return self._planned if self.hypothesis and isinstance(self._planned, str) else ""

    @property
    def planned(self) -> dict[str, Any]:
        """The planned test's row of `effects`, without working out the others; empty if there is none."""
        if isinstance(self._planned, str):
            return {}
        outcome, question = self._planned
        return {"outcome": outcome, "term": ":".join(question.term)} | self._tested(outcome, question)

    @property
    def notes(self) -> list[str]:
        """What a reader of the tests should know, in sentences."""
        notes = list(self._notes)
        if self.unplanned:
            notes.append(f"The planned test could not be made: {self.unplanned}.")
        if lacking := self.scores["participant"].nunique() - self._table["participant"].nunique():
            notes.append(
                f"The tests leave out {lacking:,} of the participants, who lack a value for {self.formula}"
                + (f" or are in too small a group ({', '.join(rare)})." if (rare := self._rare) else ".")
            )
        if problem := Design.of(self.formula, self._table).problem():
            notes.append(f"Nothing was tested against {self.formula}: {problem}.")
        elif untested := [name for name in self.formula.names if name not in set(self.effects["term"])]:
            notes.append(f"There are too few people for a test of {', '.join(untested)}.")
        if len(self._conditions) > MOST_CONDITIONS:
            notes.append(
                f"Pairs of conditions were not compared, as there are over {MOST_CONDITIONS} conditions."
            )
        return notes

    @property
    def _rare(self) -> list[str]:
        """The groups that the tests leave out."""
        return [
            f"{name} {level}"
            for name in self._table.select_dtypes("category")
            for level in self._table[name].cat.categories.difference(self._table[name].unique())
            if name in self.formula.variables and name != "condition"
        ]

    @cached_property
    def effects(self) -> pd.DataFrame:
        """One row an outcome and term. The planned test comes first, and the others are corrected together."""
        questions = {}
        if not isinstance(self._planned, str):
            outcome, question = self._planned
            questions[outcome, question.term] = question, True
        for term in self.formula.terms:
            for outcome, fit in self._fits.items():
                if term in fit.design.columns and (outcome, term) not in questions:
                    questions[outcome, term] = Question.of(fit.design, term), False
        rows = [
            {"outcome": outcome, "term": ":".join(term), "planned": planned} | self._tested(outcome, question)
            for (outcome, term), (question, planned) in questions.items()
        ]
        table = _as_table(rows, ["outcome", "term", "planned"]).astype({"planned": bool})
        stated = table[table["comparable"]]
        return table.assign(p_adjusted=stated.groupby("planned")["p"].transform(holm))

    @cached_property
    def _conditions(self) -> pd.DataFrame:
        """One row a condition, with the variables that it fixes."""
        if "condition" not in self._table:
            return pd.DataFrame()
        groups = self._table.groupby("condition")[self.formula.variables]
        return groups.first().loc[:, groups.nunique().max() == 1]

    @property
    def _parts(self) -> dict[str, Fit]:
        """The mechanisms count as one."""
        return {name: fit for name, fit in self._fits.items() if self.outcomes[name].kind != "mechanism"}

    @cached_property
    def tests(self) -> pd.DataFrame:
        """Pairs of conditions, first minus second; of crossed factors, those that differ in one."""
        conditions = self._conditions if len(self._conditions) <= MOST_CONDITIONS else pd.DataFrame()
        chosen = [
            (first, second)
            for first, second in combinations(conditions.index, 2)
            if (conditions.loc[first] != conditions.loc[second]).sum() == 1
        ]
        rows = []
        for outcome, fit in self._parts.items() if chosen else ():
            present = conditions[conditions.index.isin(fit.design.table["condition"])]
            at = dict(zip(present.index, fit.design.rows(present), strict=True))
            for first, second in (pair for pair in chosen if set(pair) <= set(at)):
                difference, pairs = (at[first] - at[second])[None], {"condition": (first, second)}
                question = Question(("condition",), pairs, difference, [pairs], difference)
                rows.append({"part": outcome} | self._tested(outcome, question))
        table = _as_table(rows, ["part"]).rename(columns={"estimate": "difference"})
        return table.assign(p=table.groupby("part")["p"].transform(holm)).drop(columns=["contrast", "tails"])

    @cached_property
    def covariates(self) -> pd.DataFrame:
        """The main effects of what is a person's own: for one SD more of a number, or between groups."""
        own = [name for name in self.formula.variables if name not in (*self._within, *self._conditions)]
        rows = []
        for name, (outcome, fit) in product(own, self._parts.items()):
            if (name,) not in fit.design.columns:
                continue
            levels = fit.design.levels.get(name, [])
            pairs = {name: (levels[1], levels[0])} if len(levels) == 2 else {}
            question = Question.of(fit.design, (name,), pairs)
            if not levels:
                spread = self._table.groupby("participant")[name].first().std()
                question = replace(
                    question, differences=question.differences * spread, span=question.span / spread
                )
            row = self._tested(outcome, question)
            per = f"{row.get('first')} against {row.get('second')}" if levels else "SD"
            rows.append({"covariate": name, "part": outcome, "per": per} | row)
        table = _as_table(rows, ["covariate", "part", "per"])
        return table.rename(columns={"estimate": "difference"}).drop(columns=["contrast", "tails"])

    @cached_property
    def means(self) -> pd.DataFrame:
        """One row an outcome and cell: the mean score with its 95% t interval. Unshrunk, it may pass a bound."""
        cells, names = self.cell_variables, [each.name for each in self._measured]
        scores = self.scores[names].iloc[self._table.index].set_axis(self._table.index)
        keys = self._table[["participant", *cells]].rename(columns={name: f"factor_{name}" for name in MEANS})
        people, cells = scores.groupby([keys[name] for name in keys]).mean(), list(keys.columns[1:])
        groups = people.groupby(cells or np.zeros(len(people)))
        tables = []
        for name in names:
            table = groups[name].agg(n="count", mean="mean", se="sem").query("n > 0")
            margin = stdtrit(table["n"] - 1, 0.975) * table.pop("se")
            table = table.assign(low=table["mean"] - margin, high=table["mean"] + margin)
            tables.append(table.reset_index(drop=not cells).assign(outcome=name))
        columns = [MEANS[0], *cells, *MEANS[1:]]
        return pd.concat(tables, ignore_index=True)[columns] if tables else pd.DataFrame(columns=columns)

    def planned_p(self, picks: Ints) -> Floats:
        """The planned test's p in studies made of these people; 1 where it cannot be made.

        `picks` has the shape (study, person), and counts the participants in the order of `scores`.
        Whoever is picked twice counts as two people.
        """
        if isinstance(self._planned, str):
            raise InputError(f"The planned test cannot be made: {self._planned}.")
        outcome, question = self._planned
        fit = self._fits[outcome]
        person = pd.factorize(self.scores["participant"])[0][fit.design.table.index]
        return fit.resampled_p(question, person, picks)


def _as_table(rows: list[dict[str, Any]], labels: list[str]) -> pd.DataFrame:
    table = pd.DataFrame([row for row in rows if "p" in row], columns=[*labels, *RESULTS])
    return table.astype({"p": float, "bayes_factor": float, "comparable": bool})
