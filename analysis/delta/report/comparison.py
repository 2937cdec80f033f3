"""The report on real environments: Appendix C and Figures 4 and 6 to 10 of Luan et al. (2014)."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ....modelling.delta.inference import ORDERS
from ...report.kit import COLOURS, MARKERS, ReportPage, panels, shared_legend, shortened
from ...report.wording import capitalised, counted, number, printed, with_interval
from ..comparison import Tournament
from ..findings import against, comparison_findings, single_peaked, size_text
from ..models import REORDERED, label
from .figures import (
    WHAT_IS_DELTA,
    curves_figure,
    delta_axis,
    peaks_figure,
    show_categories,
    show_correlations,
    tenths,
)


def comparison_report(comparison: Tournament, folder: Path | str) -> Path:
    """Report on the result of `compare`."""
    names = comparison.environments["environment"]
    subject = names.iloc[0] if len(names) == 1 else counted(len(names), "environment")
    objects = counted(comparison.environments["objects"].sum(), "object")
    page = ReportPage("Δ-inference and its rivals", folder, f"{subject} · {objects}")
    page.findings(comparison_findings(comparison))
    return page.write((_lead, _models, _differences, _deltas, _cues, _data, _method), comparison)


def _usual_size(comparison: Tournament) -> float | str:
    return 0.5 if 0.5 in comparison.plan.sizes else comparison.plan.sizes[0]


def _main(models: pd.DataFrame) -> pd.DataFrame:
    """Without the variants that only order the cues otherwise, unless there is nothing else."""
    main = models[~models["model"].isin(REORDERED)]
    return models if main.empty else main


def _lead(page: ReportPage, comparison: Tournament) -> None:
    size, main = _usual_size(comparison), _main(comparison.models)
    own = main[main["train"] == size].set_index("model")[["fitting", "prediction"]].rename(index=label)
    own = own.sort_values(["prediction", "fitting"], ascending=False, kind="stable")
    caption = (
        f"Pairs of objects ordered correctly, with {size_text(size)}: fitting is on the objects that a model learned "
        "from, prediction on the others. Δ is the least difference on a cue that decides. After Figure 8 of Luan et "
        "al. (2014)."
    )
    page.figure(_dots({"": own}), caption, "figure8_models")


def _models(page: ReportPage, comparison: Tournament) -> None:
    means, main = comparison.models, _main(comparison.models)
    page.section("The models")
    page.text(WHAT_IS_DELTA)
    caption = "Pairs ordered correctly, and the cues looked up for one."
    if main["fitting"].isna().any():
        caption += " A model that gave no estimate in some environment has no mean."
    page.table(_accuracies(main, comparison), caption, "models", saved=means)
    by_size = _by_size(main).rename(index=label)
    if by_size.shape[1] > 1:
        caption = "Prediction by training size. After Figure 9 of Luan et al. (2014)."
        page.figure(_dots({"": by_size}), caption, "figure9_training_sizes")
    if len(main) == len(means):
        return
    with page.folded("With the cues in another order"):
        if len(by_size):
            orders = {
                label(model): _by_size(means).reindex([model, *(f"{model}_{order}" for order in ORDERS[1:])])
                for model in ("delta_peak", "delta_zero")
            }
            figure = _dots({title: table.set_axis(ORDERS) for title, table in orders.items()})
            caption = "Prediction by the measure that orders the cues. After Figure 10 of Luan et al. (2014)."
            page.figure(figure, caption, "figure10_cue_orders")
        page.table(_accuracies(means.drop(main.index), comparison), "Pairs ordered correctly.")


def _accuracies(means: pd.DataFrame, comparison: Tournament) -> pd.DataFrame:
    return _labels(means, comparison).assign(
        fitting=printed(means["fitting"], tenths),
        prediction=printed(means["prediction"], tenths),
        cues_searched=printed(means["cues_searched"], partial(number, decimals=1)),
    )


def _labels(table: pd.DataFrame, comparison: Tournament) -> pd.DataFrame:
    """The columns that say what a row is about, where rows differ in that."""
    labels = pd.DataFrame(index=table.index)
    if len(comparison.plan.sizes) > 1:
        labels["training"] = table["train"].map(size_text)
    if "environment" in table and len(comparison.environments) > 1:
        labels["environment"] = table["environment"]
    if "model" in table:
        labels["model"] = table["model"].map(label)
    return labels


def _by_size(means: pd.DataFrame) -> pd.DataFrame:
    groups = means[means["train"] != 1].groupby("train", sort=False)
    return pd.DataFrame({size_text(size): own.set_index("model")["prediction"] for size, own in groups})


def _dots(tables: dict[str, pd.DataFrame]) -> Figure:
    """A panel for each table of accuracies, with a line for each row and a marker for each column."""
    rows = max(map(len, tables.values()))
    figure, axes = panels(list(tables), 0.4 + 0.25 * rows)
    figure.set_figwidth(6.4)
    for panel, table in zip(axes, tables.values(), strict=True):
        for place, (name, values) in enumerate(table.dropna(axis=1, how="all").items()):
            panel.plot(
                100 * values.to_numpy(), range(rows), MARKERS[place % len(MARKERS)], label=name, alpha=0.85
            )
        for row in np.flatnonzero(table.isna().all(axis=1)).tolist():
            panel.text(
                0.02, row, "no result", transform=panel.get_yaxis_transform(), va="center", color=COLOURS[-1]
            )
        panel.set_yticks(range(rows), shortened(list(table.index), 34))
        panel.set(xlabel="Accuracy (%)", ylim=(rows - 0.5, -0.5))
        panel.grid(axis="y", color="0.9")
    shared_legend(figure)
    return figure


def _differences(page: ReportPage, comparison: Tournament) -> None:
    models = list(comparison.plan.named_models)
    reference = "delta_zero" if "delta_zero" in models else models[0]
    gaps = _main(against(comparison.differences, reference)).dropna(subset="difference")
    if gaps.empty:
        return
    page.section(f"Against {label(reference)}")
    if len(comparison.environments) == 1:
        page.text(
            "The intervals allow for the splits sharing their objects (Nadeau & Bengio, 2003), so they concern "
            "new objects of the same kind, and more splits hardly narrow them."
        )
    else:
        page.text(
            "The intervals are paired t intervals over the environments in which both models have a result."
        )
    shown = _labels(gaps, comparison)
    shown["points ahead [95% interval]"] = with_interval(gaps, "difference", lambda gap: number(100 * gap, 1))
    shown["splits" if len(comparison.environments) == 1 else "environments"] = gaps["n"]
    caption = (
        f"How much better each model predicts than {label(reference)}. The file has every pair of models."
    )
    page.table(shown, caption, "differences", saved=comparison.differences)


def _deltas(page: ReportPage, comparison: Tournament) -> None:
    means, peaks, units = comparison.models, comparison.peaks, comparison.plan.units
    page.section("Accuracy as Δ grows")
    peak = means[means["model"] == "delta_peak"].set_index("train")["prediction"].to_dict()
    curves = {
        capitalised(size_text(size)): (curve, peak.get(size, np.nan))
        for size, curve in comparison.curve.groupby("train", sort=False)
    }
    caption = "Accuracy at each fixed Δ. After Figure 6 of Luan et al. (2014)."
    page.figure(curves_figure(curves, units), caption, "figure6_fixed_and_peak")
    for size, own in peaks.groupby("train", sort=False):
        known = [measure for measure in ("fitting", "prediction") if own[f"dip_{measure}"].notna().any()]
        opening = [f"{capitalised(size_text(size))}:"] if known and len(curves) > 1 else []
        page.state([*opening, *(single_peaked(own, measure) for measure in known)])
    if len(comparison.environments) > 1:
        size = _usual_size(comparison)
        figure = peaks_figure(comparison.environments, peaks[peaks["train"] == size], units)
        caption = (
            f"Peak Δ with {size_text(size)}, by kind of environment. After Figure 4 of Luan et al. (2014)."
        )
        page.figure(figure, caption, "figure4_peak_delta")
    factor, unit = delta_axis(units)
    shown = _labels(peaks, comparison).join(peaks[["training_objects", "splits"]])
    shown[f"mean Peak Δ ({unit})"] = printed(factor * peaks["peak_delta"], partial(number, decimals=2))
    for measure in "fitting", "prediction":
        shown[f"dip in {measure} (points)"] = printed(
            100 * peaks[f"dip_{measure}"], partial(number, decimals=2)
        )
    caption = (
        "A dip is how far the mean curve sinks below higher ground on both sides; a single peak has none."
    )
    page.table(shown, caption, "peaks", saved=peaks)
    page.attach(comparison.curves, "curves")


def _cues(page: ReportPage, comparison: Tournament) -> None:
    environments = comparison.environments
    page.section("The best cues")
    ranks = []
    for rank in 1, 2, 3:
        direction = environments[f"direction_{rank}"]
        cues = {
            "cue": environments[f"cue_{rank}"],
            "correlation": direction * environments[f"correlation_{rank}"],
            "partial correlation": direction * environments[f"partial_{rank}"],
        }
        ranks.append(_names(environments).assign(**cues)[direction.notna()])
    caption = (
        "The cues that go most closely with the criterion, best first. With a negative correlation, the object with "
        "the lower value is chosen. A partial correlation holds the better cues constant."
    )
    page.table(pd.concat(ranks).sort_index(kind="stable"), caption, "best_cues")
    if len(environments) > 1:
        show_correlations(page, environments)
        show_categories(page, environments)
    else:
        with page.folded("As a figure"):
            show_correlations(page, environments)


def _names(environments: pd.DataFrame) -> pd.DataFrame:
    return environments[["environment"] if len(environments) > 1 else []]


def _data(page: ReportPage, comparison: Tournament) -> None:
    environments, columns = comparison.environments, comparison.columns
    page.section("The data")
    page.bullets(comparison.notes)
    about = ["criterion", "objects", "rows_dropped", "cues", "binary_cues", "dispersion", "redundancy"]
    shown = _names(environments).join(environments[[*about, "predictability"]])
    caption = (
        "Rows with a missing value are dropped. Dispersion says how unequal the three best cues are, redundancy is "
        "their mean absolute correlation, and predictability is R² with all cues. After Appendix C of Luan et al. "
        "(2014)."
    )
    page.table(shown, caption, "environments", saved=environments)
    if len(environments) == 1:
        page.table(
            columns.drop(columns="environment"), "What became of each column.", "columns", saved=columns
        )
    else:
        with page.folded("Columns that were coded or left out"):
            page.table(
                columns[columns["note"] != ""], "The file lists all columns.", "columns", saved=columns
            )


def _method(page: ReportPage, comparison: Tournament) -> None:
    plan = comparison.plan
    grid = "0 to 50% of each cue's range" if plan.units == "range" else "0 to 1.5 standard deviations"
    if plan.sizes == [1]:
        learning = "All models were fitted to the whole sample"
    else:
        learning = f"All models learned from the same random training sets (seed {plan.seed})"
    about_rivals = {
        "take_the_best": "Take-the-best splits each non-binary cue at its training median.",
        "tallying": "Tallying counts the cues for each object, each non-binary one split at its training median.",
        "bayesian_regression": "Bayesian regression has a conjugate prior whose strength maximises the marginal "
        "likelihood.",
        "gemm": "GeMM, the general monotone model, gives no estimate from too few objects, or where no cue is worth "
        "its BIC penalty. A model is reported where at least three splits in five give an estimate.",
    }
    page.section("Method")
    page.bullets(
        [
            f"The design follows Luan, Schooler and Gigerenzer (2014). {learning}, and were scored on all pairs that "
            "differ on the criterion. A guess earns .5.",
            f"Δ runs from {grid}. Order, direction, units and Peak Δ come from the training set alone.",
            *(text for model, text in about_rivals.items() if model in plan.named_models),
        ]
    )
