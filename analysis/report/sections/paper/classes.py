"""H1: the classes that MM-ML gives, and how firm they are."""

import pandas as pd

from .... import group
from ....classification.names import CASE
from ....group.robustness import OUTCOMES
from ....group.statistics import ALPHA
from ....group.strategies import UNCLASSIFIED
from ....results import Results
from ...findings.phrases import each_condition, of_people
from ...kit import ReportPage
from ...wording import strategy
from ..strategies import share_figure
from ..tables import captioned, labelled


def best_models(results: Results) -> list[str]:
    """For each row of `results.papers.table`, its best models in words."""
    best = results.classification.best
    code, models = pd.factorize(best["model"])
    about = best.drop_duplicates("model").set_index("model").loc[models]
    # Few sets of models tie, so each is put into words once.
    ties: dict[tuple[str, str], list[int]] = {}
    for participant, condition, model in zip(
        best["participant"], best["condition"], code.tolist(), strict=True
    ):
        ties.setdefault((participant, condition), []).append(model)
    keys = [tuple(ties[case]) for case in zip(*(results.papers.table[name] for name in CASE), strict=True)]
    words = {key: _tie(about.iloc[list(key)]) for key in set(keys)}
    return [words[key] for key in keys]


def _tie(models: pd.DataFrame) -> str:
    """A rule stands alone if it ties with itself under every mechanism."""
    words = []
    for rule, same in models.groupby("integration", sort=False):
        words += [str(rule)] if len(same) >= 5 else list(same.index)
    return " or ".join(map(strategy, words))


def classes(page: ReportPage, results: Results) -> None:
    table, settings = results.papers.table, results.classification.settings
    page.section("MM-ML classes")
    page.text(
        "This is the classification of Jekel et al. (2014), for comparison with studies that use it. Multiple-measure "
        "maximum likelihood (MM-ML) gives each participant the one model with the lowest Bayesian information "
        "criterion (BIC), and assumes that they err equally often on every pattern. No finding above rests on it."
    )
    misfits = table["misfit_p"] < ALPHA
    page.state(_counts(results))
    _show_classes(page, results, misfits=True)
    page.attach(results.classification.responses.round(4), "responses")
    with page.folded("How well the best models fit"):
        fit = group.fit_summary(table)
        caption = (
            f"Unclassified: an error rate above {settings.cutoff:.2f}. A misfit: choices that the saturated model, "
            "with a probability of its own for each pattern, explains significantly better."
        )
        shown = fit.drop(columns=[] if fit["tested_for_misfit"].any() else ["tested_for_misfit", "misfits"])
        page.table(
            labelled(results, shown).rename(columns={"sd_error_rate": "SD"}), caption, "fit_summary", fit
        )
    if 0 < misfits.sum() < len(table):
        with page.folded("Without the misfits"):
            _show_classes(page, results, misfits=False)


def _counts(results: Results) -> list[str]:
    def clause(rows: pd.DataFrame, where: str) -> str:
        classified = rows[rows["status"] != UNCLASSIFIED]
        misfits = (classified["misfit_p"] < ALPHA).sum()
        misfitted = (
            f" (for {misfits:,} of them the best model misfitted, p\u00a0<\u00a0.05)" if misfits else ""
        )
        return f"{of_people(len(classified), len(rows))}{where}{misfitted}"

    return [f"MM-ML classified {each_condition(results, results.papers.table, clause)}."]


def _show_classes(page: ReportPage, results: Results, misfits: bool) -> None:
    suffix = "" if misfits else "_without_misfits"
    cross = group.cross_table(results.papers.table, misfits)
    shown = labelled(results, results.ordered(cross)).rename(columns=strategy)
    if results.design.incomplete:
        shown["inference"] = shown["inference"].map(strategy)
        caption = "Participants by mechanism and rule. A mechanism is unidentified where the best models differ in it."
    else:
        shown, caption = shown.drop(columns="inference"), "Participants by rule."
    page.table(
        shown[shown["total"] > 0],
        f"{caption} After Table D.1 of Jekel et al. (2014).",
        f"cross_table{suffix}",
        cross,
    )
    for part in ["inference", "integration"] if results.design.incomplete else ["integration"]:
        shares = group.strategy_shares(results.papers.table, part, misfits)
        page.attach(shares, f"{part}_shares{suffix}")
        if part == "inference" and misfits and len(results.design.sources) > 1:
            with page.folded("As a figure"):
                caption = (
                    "Classes of mechanisms, with exact 95% intervals. After Figure 4 of Jekel et al. (2014)."
                )
                figure = share_figure(results, shares.rename(columns={part: "name"}), "Share of participants")
                page.figure(figure, captioned(results, caption), "inference_shares")


def robustness(page: ReportPage, results: Results) -> None:
    """It takes three more classifications, which a manuscript has no use for."""
    again = results.papers.robustness
    counts = pd.crosstab(again["variant"], again["outcome"])
    counts = counts.reindex(index=again["variant"].unique(), columns=list(OUTCOMES), fill_value=0)
    headings = {"same": "same best models", "tie": "some in common", "changed": "other best models"}
    shown = counts.rename(columns=headings).rename_axis(index="classified with", columns=None)
    caption = (
        "How many classifications hold under other defensible settings. N is the sample size in the BIC."
    )
    with page.folded("Under other settings"):
        page.table(shown, caption, "robustness_summary", saved=counts.reset_index())
        page.attach(again, "robustness")
