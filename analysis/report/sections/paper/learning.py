"""What was learned: learning curves, stated inferences, and estimates of the rates."""

import pandas as pd

from .... import group
from ....group.conditions import CASE
from ....group.learning import INFERENCES, PROGRESS
from ....results import Results
from ...findings.classical import done, means, verdicts
from ...findings.phrases import each_condition
from ...kit import COLOURS, ReportPage
from ...kit.plots import curves, distributions
from ...wording import capitalised, listed, percent, strategy
from ..tables import VIOLINS, by_condition, captioned, drawn, show_means, show_tests, variable

INFERENCE_TITLES = (
    "In line with the discrimination rate",
    "In line with the base rate",
    "Base rate, where the two disagree",
)


def learning(page: ReportPage, results: Results) -> None:
    page.section("Learning")
    _curves(page, results)
    _stated_inferences(page, results)
    _subjective_rates(page, results)


def _tests(page: ReportPage, results: Results, name: str, caption: str) -> None:
    if name in results.papers.tests:
        show_tests(page, results, results.papers.tests[name], caption, f"{name}_tests")


def _curves(page: ReportPage, results: Results) -> None:
    bins, lines = results.papers.learning, {}
    for name in PROGRESS:
        if bins[name].notna().any():
            table = group.summarise(bins, name, ["condition", "trial"]).sort_values("trial")
            lines[capitalised(variable(name))] = {
                results.label(condition): table[table["condition"] == condition]
                for condition in drawn(results)
            }
    if not lines:
        return
    ends = each_condition(results, bins, _first_and_last)
    page.state([f"Between the first and the last bin of trials with feedback, the mean went {ends}."])
    caption = (
        "Learning curves. Points are means, at each bin's last trial; bands are 95% confidence intervals."
    )
    page.figure(curves(lines, "Trial with feedback"), captioned(results, caption), "learning_curves")
    with page.folded("Learning curves: tests"):
        _tests(page, results, "learning", "Learning from the first bin of trials to the last.")
        page.attach(bins, "learning_curves")


def _first_and_last(bins: pd.DataFrame, where: str) -> str:
    own = bins.sort_values("trial").groupby("participant")[list(PROGRESS)]
    first, last = own.first().mean().dropna(), own.last().mean()
    ends = [
        f"from {percent(first[name])} to {percent(last[name])} ({variable(name)})" for name in first.index
    ]
    return listed(ends) + where if ends else ""


def _stated_inferences(page: ReportPage, results: Results) -> None:
    shares, tests = results.papers.inferences, results.papers.tests.get("inference")
    if shares.empty:
        return
    page.text(
        "In the inference phase, participants named the missing value. The first two measures below are the paper's. "
        "They differ between conditions even for someone who never adapts, because the visible value is + more often "
        "in some. The third counts only inferences on which the two rates disagree, and is free of that."
    )
    name, subject = (
        "base_rate_in_conflict",
        "Where the two rates disagreed, the share of stated inferences by the base rate",
    )
    if tests is not None:
        page.state(verdicts(results, done(tests, name), subject, means(shares, name)))
    groups = {
        title: by_condition(results, shares, name)
        for title, name in zip(INFERENCE_TITLES, INFERENCES, strict=True)
    }
    caption = f"Stated inferences in line with each rate. {VIOLINS} After Figure 7 of Jekel et al. (2014)."
    page.figure(distributions(groups, "Share of inferences"), captioned(results, caption), "inferences")
    with page.folded("Stated inferences: tests"):
        _tests(page, results, "inference", "Stated inferences between conditions.")
        page.attach(shares, "inferences")


def _subjective_rates(page: ReportPage, results: Results) -> None:
    rates = results.papers.subjective_rates
    if rates.empty:
        return
    misses = rates["error"].abs().groupby(rates["rate"]).mean().dropna()
    if points := [f"the {strategy(str(rate))} by {100 * miss:.0f} points" for rate, miss in misses.items()]:
        page.state([f"On average, participants' estimates missed {listed(points)}."])
    own = rates.groupby([*CASE, "rate"], as_index=False)[["estimate"]].mean()
    groups = {str(rate): by_condition(results, rows, "estimate") for rate, rows in own.groupby("rate")}
    figure = distributions({capitalised(strategy(rate)): groups[rate] for rate in groups}, "Estimated rate")
    for panel, rate in zip(figure.axes, groups, strict=True):
        for row, true in enumerate(results.conditions.loc[list(drawn(results)), rate]):
            panel.vlines(true, row - 0.45, row + 0.45, color=COLOURS[1], linewidth=2)
    caption = f"Each participant's mean estimate; the orange line is the true rate. {VIOLINS}"
    page.figure(figure, captioned(results, caption), "subjective_rates")
    with page.folded("Estimated rates: means and tests"):
        show_means(page, results, rates, "estimate", "Estimates of the rates.", ("rate", "phase"))
        caption = "Estimates between conditions, and the two rates' absolute errors."
        _tests(page, results, "estimate", caption)
        page.attach(rates, "subjective_rates")
