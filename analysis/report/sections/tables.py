"""The kinds of table that several sections show."""

from collections.abc import Callable
from functools import partial

import pandas as pd

from ....modelling.arrays import Floats
from ....stimuli.hypothesis import outcome_named
from ... import group
from ...results import Results
from ..findings.classical import Test, qualifiers, statistic
from ..findings.effects import named
from ..findings.phrases import where
from ..kit import ReportPage
from ..wording import listed, number, p_value, percent, strategy, with_interval

MOST_DRAWN = 12
VIOLINS = "A diamond is a mean, a box holds the middle half, and any dots are single participants."
VARIABLES = {
    "adherence": "choices by the base rate",
    "inference": "inference mechanisms",
    "integration": "integration rules",
    "performance": "rational choices",
    "rational": "rational choices",
    "better": "better option chosen",
    "inferred": "values inferred correctly",
    "base_rate_in_conflict": "base rate, where the rates disagree",
}


def variable(name: str) -> str:
    return VARIABLES.get(name, name.replace("_", " "))


def labelled(results: Results, table: pd.DataFrame) -> pd.DataFrame:
    """With labels for the conditions, or without that column if there is only one."""
    if len(results.conditions) == 1:
        return table.drop(columns="condition")
    return table.assign(condition=table["condition"].map(results.label))


def drawn(results: Results) -> dict[str, str]:
    """The conditions that figures have room for, each with its label; a single one has none."""
    names = results.conditions.index[:MOST_DRAWN]
    return {name: results.label(name) if len(names) > 1 else "" for name in names}


def captioned(results: Results, text: str) -> str:
    """A caption for something that shows only the conditions `drawn`."""
    if len(results.conditions) > MOST_DRAWN:
        return f"{text} The first {MOST_DRAWN} of {len(results.conditions):,} conditions are shown."
    return text


def by_condition(results: Results, values: pd.DataFrame, column: str) -> dict[str, Floats]:
    """For a figure: a column's values under each condition's label."""
    return {
        label: values.loc[values["condition"] == name, column].to_numpy(float)
        for name, label in drawn(results).items()
    }


def side_by_side(results: Results, table: pd.DataFrame, rows: str, text: "pd.Series[str]") -> pd.DataFrame:
    """One row for each value of the column `rows`, and one column of `text` for each condition."""
    wide = table.assign(text=text).pivot(index=rows, columns="condition", values="text")
    wide = wide.reindex(table[rows].unique(), columns=list(drawn(results)))
    return wide.set_axis([label or "estimate [95% CI]" for label in drawn(results).values()], axis=1)


def parameter_name(results: Results, name: str) -> str:
    outcome = outcome_named(name)
    # The tests are of the logarithm of steepness, and the tables of steepness itself.
    return named(results, outcome.words.removeprefix("the ")) if outcome and name != "steepness" else name


def parameter_spelling(name: str) -> Callable[[float], str]:
    outcome = outcome_named(name)
    if outcome and outcome.unit in ("share", "of the scale"):
        return percent if outcome.unit == "share" else partial(percent, decimals=1)
    return partial(number, decimals=2)


def show_means(
    page: ReportPage,
    results: Results,
    values: pd.DataFrame,
    column: str,
    caption: str,
    by: tuple[str, ...] = (),
    spell: Callable[[float], str] = percent,
) -> None:
    """The mean of a column in each condition, saved as COLUMN_means.csv."""
    means = group.summarise(values, column, ["condition", *by])
    shown = labelled(results, means[["condition", *by, "n"]]).assign(
        **{name: means[name].map(strategy) for name in by}
    )
    shown["mean [95% CI]"] = with_interval(means, "mean", spell)
    page.table(shown, caption, f"{column}_means", saved=means)


def show_tests(page: ReportPage, results: Results, tests: pd.DataFrame, caption: str, name: str) -> None:
    """A table of tests, and why others are missing from it. With one condition, nobody looks for a comparison."""
    ran = tests["p"].notna()
    page.table(
        pd.DataFrame([_digest(results, test) for test in tests[ran].to_dict("records")]), caption, name, tests
    )
    if len(results.conditions) > 1:
        page.bullets(
            f"Not tested, because {reason}: "
            f"{listed(dict.fromkeys(_subject(results, test) for test in same.to_dict('records')), 4)}."
            for reason, same in tests[~ran].groupby("reason", sort=False)
        )


def _subject(results: Results, test: Test) -> str:
    among = {"": "", "without misfits": " without the misfits", "identified": " among those identified"}
    place = where(results, test["condition"]) if test["condition"] else ""
    return variable(test["variable"]) + among[test["among"]] + place


def _digest(results: Results, test: Test) -> dict[str, str]:
    def interval(name: str, decimals: int) -> str:
        return with_interval(
            pd.DataFrame([test]), name, lambda value: number(value, decimals), f"{name}_"
        ).iloc[0]

    first, second = (results.labels.get(name) or strategy(name) for name in (test["first"], test["second"]))
    effect = interval("effect", 2)
    return {
        "measure": _subject(results, test),
        "comparison": f"{first} against {second}",
        "test": "; ".join(
            filter(None, [", ".join([test["test"], *qualifiers(test)]), test["note"].rstrip(".")])
        ),
        "n": f"{test['n']:,}",
        "statistic": statistic(test),
        "p": p_value(test["p"]).replace(" ", "\u00a0"),
        "difference [95%\u00a0CI]": interval("difference", 2),
        "effect size [95%\u00a0CI]": f"{test['effect_name']}\u00a0{effect}" if effect else "",
    }
