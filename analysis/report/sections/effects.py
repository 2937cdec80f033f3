"""The regression: the planned test, and the exploratory ones."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ....stimuli.hypothesis.outcomes import declared
from ...group.statistics import ALPHA
from ...regression.design import column_of
from ...results import Results
from ..findings import effects as findings
from ..findings.phrases import Row
from ..kit import ReportPage, panels, shared_legend, shortened
from ..kit.plots import look
from ..wording import bayes_factor, capitalised, p_value, strategy
from .tables import MOST_DRAWN

MEANS = "Points are the means of participants' scores, and lines their 95% confidence intervals."


def hypothesis(page: ReportPage, results: Results) -> None:
    page.section("The hypothesis")
    page.state(findings.hypothesis(results, in_full=True))
    show_planned(page, results)


def show_planned(page: ReportPage, results: Results) -> None:
    effects = results.regression.effects
    planned = effects[effects["planned"] & effects["comparable"]].to_dict("records")
    if not page.shows("hypothesis") and (figure := _means_figure(results, planned)):
        page.figure(figure, f"The outcome of the hypothesis. {MEANS}", "hypothesis")


def exploratory(page: ReportPage, results: Results) -> None:
    regression = results.regression
    page.section("Exploratory tests")
    page.state(note for note in regression.notes if "planned test" not in note)
    tests = regression.effects[~regression.effects["planned"]]
    if tests.empty:
        return
    if made := tests["comparable"].sum():
        page.text(
            f"These tests are of the formula “{regression.formula}”. They were not planned, so their p values are "
            "adjusted together. A Bayes factor (BF₁₀) above 3 speaks for an effect, and one below 1/3 against."
        )
    stated = findings.reliable(results)[: findings.MOST_STATED]
    for test in stated:
        page.state(findings.exploratory(results, test, in_full=True))
    page.state(findings.open_questions(results, in_full=True))
    if made and not (tests["p_adjusted"] < ALPHA).any():
        page.state([f"No exploratory test ({made:,} in all) was significant after adjustment."])
    leading = [test for test in findings.leading(results) if test["comparable"]]
    if figure := _means_figure(results, stated or leading):
        page.figure(figure, f"Exploratory effects. {MEANS}", "effects")

    outcomes, told = regression.outcomes, {(test["outcome"], test["term"]) for test in stated}
    shown = [
        test
        for test in tests[tests["comparable"]].to_dict("records")
        if findings.topic(test) == test["outcome"]
        or findings.topic(test) not in outcomes
        or (test["outcome"], test["term"]) in told
    ]
    caption = (
        "Exploratory tests. Differences in shares are in percentage points. The p values, but not the intervals, are "
        f"adjusted for all {made:,} tests"
    )
    caption += f", of which {made - len(shown):,} are on details and not shown." if len(shown) < made else "."
    if any(_is_joint(test) for test in shown):
        caption += (
            " A test of several levels or mechanisms at once shows its largest difference, with an interval that is "
            "wider for that."
        )
    if any(test["by_itself"] for test in shown):
        caption += (
            " † marks a measure that a difference in the task can move even if nobody changes strategy."
        )
    page.table(pd.DataFrame([_row(results, test) for test in shown]), caption, "effects", regression.effects)


def _is_joint(test: Row) -> bool:
    return bool(test["df"] > 1 or test["name"] != test["outcome"])


def _row(results: Results, test: Row) -> dict[str, str]:
    outcome, contrast = declared(test["outcome"]), findings.contrast(results, test)
    if test["name"] != test["outcome"]:
        contrast += f", for “{strategy(test['name'])}”"
    estimate, low, high = (
        findings.amount(test, test[key], unit=False) for key in ("estimate", "low", "high")
    )
    unit = f" ({outcome.unit})" if outcome.unit == "s" else ""
    return {
        "outcome": _title(results, outcome.name) + unit + ("\u00a0†" if test["by_itself"] else ""),
        "contrast": f"largest: {contrast}" if _is_joint(test) else contrast,
        "difference [95%\u00a0CI]": f"{estimate}\u00a0[{low},\u00a0{high}]",
        "adjusted p": p_value(test["p_adjusted"]),
        "BF₁₀": bayes_factor(test["bayes_factor"]),
    }


def _title(results: Results, outcome: str) -> str:
    return findings.named(results, declared(outcome).words.removeprefix("the "))


def _means_figure(results: Results, tests: Sequence[Row]) -> Figure | None:
    """A panel for each tested outcome. A number, or else the last factor, runs along x; the others make lines."""
    regression = results.regression
    cells, means = regression.cell_variables, regression.means
    names = list(dict.fromkeys(test["name"] for test in tests if set(test["term"].split(":")) <= set(cells)))
    if not names:
        return None
    columns = [column_of(means, name) for name in cells]
    for name in means[columns].select_dtypes(exclude="number").columns:
        order = results.design.in_order(means[name].unique())
        means = means.assign(**{name: pd.Categorical(means[name], order)})
    means = means.sort_values(columns, kind="stable")
    *others, along = sorted(columns, key=lambda name: means[name].dtype.kind in "if")
    if means[along].nunique() > MOST_DRAWN and means[along].dtype.kind not in "if":
        return None
    titles = [capitalised(_title(results, name)) for name in names]
    figure, axes = panels(titles, 2.3, columns=2, sharey=False)
    labels = results.design.level_labels
    for panel, name in zip(axes, names, strict=True):
        own = means[means["outcome"] == name]
        x = _along(panel, means[along], along, labels)[own.index]
        lines = list(own.groupby(others or np.zeros(len(own)), observed=True))[:MOST_DRAWN]
        for number, (levels, line) in enumerate(lines):
            label = ", ".join(labels.get(level, str(level)) for level in levels) if others else None
            at = x[line.index] + 0.08 * (number - (len(lines) - 1) / 2)
            panel.vlines(at, line["low"], line["high"], color=look(number)["color"], linewidth=1.2)
            panel.plot(at, line["mean"], label=label, linewidth=1, **look(number))
        if declared(name).unit in ("share", "of the scale"):
            panel.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
            panel.yaxis.set_major_formatter(lambda share, _: f"{100 * share:.4g}%".replace("-", "−"))
        else:
            panel.set_ylabel(declared(name).unit)
        panel.grid(axis="y", color="#e6e6e6", linewidth=0.6)
    shared_legend(figure)
    return figure


def _along(axes: Axes, values: pd.Series, name: str, labels: dict[str, str]) -> "pd.Series[float]":
    """Label the x axis, and give each value its place on it."""
    if values.dtype.kind in "if":
        axes.set_xlabel(capitalised(name))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        return values
    if name != "condition":
        axes.set_xlabel(capitalised(name.removeprefix("factor_").replace("_", " ")))
    places, levels = pd.factorize(values)
    width = int(60 / len(axes.figure.axes[:2]) / len(levels)) + 5
    axes.set_xticks(range(len(levels)), shortened([labels.get(level, level) for level in levels], width))
    axes.set_xlim(-0.5, len(levels) - 0.5)
    return pd.Series(places, values.index, float)
