"""Δ-inference as a model of each participant."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from .....modelling.arrays import ROUNDING, Floats
from ....group.conditions import CASE
from ....results import Results
from ...findings.phrases import each_condition, of_people
from ...kit import ReportPage
from ...kit.plots import distributions, label_x, panels
from ...wording import percent, printed, strategy
from ..tables import VIOLINS, by_condition, captioned, drawn, labelled, show_means

GRID = 50
"""Likelihoods are drawn on this many cells from Δ = 0 to 1."""
DEPTH = 15
"""…and down to this far below the best log likelihood."""
WHAT_IT_IS = (
    "Δ-inference (Luan et al., 2014) searches the cues by validity and stops at the first on which "
    "the options differ by more than Δ, a share of the scale's range. At Δ = 0 it is TTB."
)
_tenths = partial(percent, decimals=1)


def likelihoods(results: Results) -> Floats:
    """For each row of `results.papers.deltas` and each cell of Δ, how far the log likelihood falls short of its best.

    A cell holds the best of all steps that touch it, under any mechanism, so no narrow peak is lost. On
    binary cues Δ matters only with the base rate, so that mechanism is taken alone.
    """
    steps = results.classification.delta_profiles
    steps = steps if results.design.graded else steps[steps["inference"] == "base_rate"]
    row = pd.MultiIndex.from_frame(results.papers.deltas[CASE]).get_indexer(
        pd.MultiIndex.from_frame(steps[CASE])
    )
    start = np.minimum(steps["delta"].to_numpy(float) * GRID + ROUNDING, GRID - 1).astype(int)
    cells = np.clip(
        np.ceil(steps["delta_high"].to_numpy(float) * GRID - ROUNDING).astype(int) - start, 1, GRID - start
    )
    step = np.repeat(np.arange(len(steps)), cells)
    column = start[step] + np.arange(len(step)) - (np.cumsum(cells) - cells)[step]
    best = np.full((len(results.papers.deltas), GRID), -np.inf)
    np.maximum.at(best, (row[step], column), steps["log_likelihood"].to_numpy(float)[step])
    return np.asarray(np.minimum(best.max(axis=1, keepdims=True) - best, DEPTH))


def delta_inference(page: ReportPage, results: Results) -> None:
    if not results.papers.reports_delta:
        return
    page.section("Δ-inference")
    if results.design.graded:
        page.text(WHAT_IT_IS)
        _thresholds(page, results)
        _cross_validation(page, results)
    else:
        page.text(
            f"{WHAT_IT_IS} These cues are binary, so Δ is known only as an interval: the only graded value is a "
            "filled-in base rate. With --models delta it competes in the classification."
        )
        _who_is_described(page, results)


def _who_is_described(page: ReportPage, results: Results) -> None:
    deltas = results.papers.deltas
    better = deltas[deltas["bic_difference"] < -ROUNDING].sort_values("bic_difference")

    def clause(rows: pd.DataFrame, where: str) -> str:
        return of_people((rows["bic_difference"] < -ROUNDING).sum(), len(rows)) + where

    whom = each_condition(results, deltas, clause)
    page.state(
        [f"By the BIC, Δ-inference described {whom} better than any model of Jekel et al. (2014) did."]
    )

    def span(low: str, high: str) -> "pd.Series[str]":
        return printed(better[low], _tenths) + " to " + printed(better[high], _tenths)

    shown = labelled(results, better[CASE])
    if results.design.incomplete:
        shown["inference"] = better["inference"].map(strategy)
    shown["Δ"] = printed(better["delta"], _tenths)
    shown["equally good"] = span("delta_low", "delta_high")
    shown["95% likelihood interval"] = span("likelihood_low", "likelihood_high")
    shown["error rate"], shown["lead in BIC"] = better["error_rate"], -better["bic_difference"]
    with page.folded("Who is described better by Δ-inference"):
        page.table(shown, "Their Δ, as a share of the scale.", "better_with_delta", saved=better)
    page.attach(deltas, "deltas")


def _thresholds(page: ReportPage, results: Results) -> None:
    deltas = results.papers.deltas
    _who_is_described(page, results)
    searchers = deltas[deltas["delta"].notna() & deltas["searches"]]
    if (searchers["delta_low"] > 0).any():  # Else everyone's choices are those of TTB.
        figure = distributions({"": by_condition(results, searchers, "delta")}, "Δ, as a share of the scale")
        caption = (
            "The Δ of those whose best model by MM-ML is Δ-inference or TTB. Each is the middle of the values that "
            "fit equally well, and so above 0 even for TTB."
        )
        page.figure(figure, captioned(results, f"{caption} {VIOLINS}"), "delta_by_condition")
        with page.folded("Δ: means"):
            show_means(page, results, searchers, "delta", caption, spell=_tenths)
    with page.folded("Everyone's likelihood over Δ"):
        caption = (
            "Each participant's likelihood over Δ, one row each, sorted by their best Δ. Dark is likely."
        )
        page.figure(_likelihood_figure(results), captioned(results, caption), "delta_likelihoods")


def _likelihood_figure(results: Results) -> Figure:
    shortfall, deltas = likelihoods(results), results.papers.deltas
    order = np.argsort((deltas["delta_low"] + deltas["delta_high"]).to_numpy(), kind="stable")
    figure, axes = panels(list(drawn(results).values()), min(2.6, 1.2 + len(deltas) / 30))
    for panel, condition in zip(axes, drawn(results), strict=True):
        rows = shortfall[order[deltas["condition"].to_numpy()[order] == condition]]
        image = panel.imshow(
            -rows, "Blues", vmin=-DEPTH, vmax=0, aspect="auto", extent=(0, 1, 1, 0), interpolation="nearest"
        )
        panel.set_yticks([])
    figure.colorbar(image, ax=axes, label="Log likelihood − best", aspect=14)
    axes[0].set_ylabel("Participants")
    label_x(figure, "Δ, as a share of the scale")
    return figure


def _cross_validation(page: ReportPage, results: Results) -> None:
    if "choice" not in results.classification.measures:
        return
    scores = results.ordered(results.classification.cross_validation)
    scores = scores[scores["integration"] != "random"]
    overall = scores.groupby("integration")["accuracy"].mean()
    if "delta" in overall and len(rivals := overall.drop("delta")):
        rival = f"({strategy(str(rivals.idxmax()))}) {_tenths(rivals.max())}"
        own = _tenths(overall["delta"])
        page.state([f"Δ-inference predicted {own} of held-out choices, and the best other rule {rival}."])
    with page.folded("Each rule on held-out choices"):
        page.text(
            "A free Δ can fit noise. So each participant's patterns are dealt into five folds, and the mechanism and Δ "
            "that do best on four predict the fifth."
        )
        rules = scores.rename(columns={"integration": "rule"})
        show_means(page, results, rules, "accuracy", "Held-out choices predicted.", ("rule",), _tenths)
        page.attach(scores, "cross_validation")
