"""What people assumed of missing values, and how they weighed the cues."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...group.strategies import ordered
from ...results import Results
from ..findings import strategies as findings
from ..findings.process import many_switched
from ..kit import COLOURS, ReportPage, panels
from ..kit.plots import MOST_POINTS, distributions, intervals
from ..wording import percent, strategy, with_interval
from .tables import VIOLINS, by_condition, captioned, drawn, parameter_name, parameter_spelling, side_by_side

MEANINGS = {
    "ttb": "Take-the-best (TTB) follows the most valid cue that tells the options apart.",
    "wadd": "Weighted adding (WADD) sums all cues, weighted by their validity.",
    "pcs": "Parallel constraint satisfaction (PCS) settles on the most coherent reading of all cues.",
    "delta": "Δ-inference follows the most valid cue on which the options differ by more than a threshold Δ.",
    "graded": "Graded weighting sums all cues with weights of the person's own, and errs most on close calls.",
}
PARTS = {"inference": "inference mechanism", "integration": "integration rule"}
SCALES = {
    "steepness": "Steepness is 0 if all cues count alike, and 1 if they count by their validities.",
    "beside_plus": "An assumed value runs from −1 (the worst) to +1 (the best).",
    "threshold": "The evidence needed to stop is a share of the largest lead that an option can have.",
    "direction": "Search is −1 if cue by cue, and +1 if option by option.",
    "attraction": "A pull above 0 is a preference for the leading option's cells.",
}
SQUARE = ["beside_plus", "beside_minus"]


def undescribed(page: ReportPage, results: Results) -> None:
    page.section("People without a strategy")
    page.state(findings.undescribed(results))
    if findings.mostly_undescribed(results):
        page.text(" ".join(findings.causes(results)))


def mechanisms(page: ReportPage, results: Results) -> None:
    if not results.infers:
        return
    page.section("Inferring missing values" if results.design.incomplete else "Cells that stayed closed")
    usual = "the cue's mean" if results.design.graded else "the most frequent value"
    high, low = _ends(results)
    page.text(
        f"Someone who uses the base rate assumes {usual}. Someone who uses the discrimination rate "
        "looks at the other options' values, and at how often values differ. Each of these mechanisms is a place on "
        f"a square: what is assumed beside {high}, and what beside {low}."
    )
    page.state(findings.mechanisms(results, in_full=True))
    show_shares(page, results, "inference")
    _show_square(page, results)
    with page.folded("The shares as a table"):
        _share_table(page, results, "inference")


def _ends(results: Results) -> tuple[str, str]:
    return ("the best value", "the worst value") if results.design.graded else ("a +", "a −")


def cues(page: ReportPage, results: Results) -> None:
    page.section("Combining the cues")
    page.state(findings.weights(results) if results.design.preferences else findings.compensation(results))
    page.state(findings.consistency(results))
    if results.people["conflicts"].any():
        page.text(
            "The best cue is the most valid one that tells the options apart. In a conflict, the plain sum of all cues "
            "favours another option. Reliance on the best cue is how often a person's own weights side with it in "
            "conflicts, slips aside. Consistency is how often they take the option that their own strategy favours."
        )
    show_best_cue(page, results)
    show_weights(page, results)
    _population_table(page, results)
    names = ordered(results.shares("integration")["name"])
    page.text(" ".join(MEANINGS[name] for name in names if name in MEANINGS))
    stated = [finding(results) for finding in (findings.rules, findings.threshold, findings.own_parameters)]
    for sentences in stated:
        page.state(sentences)
    if any(stated) or "graded" not in names:
        _share_table(page, results, "integration")
    else:  # It would say that nobody uses TTB, of people who choose just as TTB does.
        with page.folded("The rules' shares"):
            _share_table(page, results, "integration")


def share_figure(results: Results, shares: pd.DataFrame, label: str) -> Figure:
    """From a table of condition, name, share, low and high."""
    names = ordered(shares["name"])
    return _intervals(
        results, shares.rename(columns={"share": "value"}), {n: strategy(n) for n in names}, label
    )


def _intervals(results: Results, table: pd.DataFrame, names: dict[str, str], label: str) -> Figure:
    groups = {
        title: table[table["condition"] == condition].set_index("name").reindex(list(names))
        for condition, title in drawn(results).items()
    }
    return intervals(groups, list(names.values()), label)


def _shares_caption(results: Results, part: str) -> str:
    if part == "integration":
        return "The estimated share of people who combine the cues by each rule."
    unknown = "missing values" if results.design.incomplete else "closed cells"
    return f"How {unknown} were treated. Shares are of the people with a strategy."


def show_shares(page: ReportPage, results: Results, part: str) -> None:
    if len(shares := results.shares(part)) and not page.shows(name := f"population_{part}"):
        caption = f"{_shares_caption(results, part)} Lines are 95% intervals."
        page.figure(share_figure(results, shares, "Share of people"), captioned(results, caption), name)


def _share_table(page: ReportPage, results: Results, part: str) -> None:
    if (shares := results.shares(part)).empty:
        return
    table = side_by_side(results, shares, "name", with_interval(shares, "share", percent))
    table = table.reindex(ordered(shares["name"])).rename(index=strategy).rename_axis(index=PARTS[part])
    caption = f"{_shares_caption(results, part)} Brackets hold 95% intervals."
    if "graded" in set(shares["name"]):
        caption += " Graded weighting can take in people who choose much as TTB or WADD do."
    page.table(table, captioned(results, caption), f"population_{part}", shares)


def _population_table(page: ReportPage, results: Results) -> None:
    population = results.estimate.population.dropna(subset="estimate")
    if population.empty:
        return
    groups = population.groupby("parameter")
    text = pd.concat(with_interval(rows, "estimate", parameter_spelling(str(name))) for name, rows in groups)
    table = side_by_side(results, population, "parameter", text)
    # Conditions with more cues add their weights last.
    kinds = pd.factorize(table.index.str.replace(r"^weight_\d+$", "weight", regex=True))[0]
    table = table.iloc[np.argsort(kinds, kind="stable")]
    caption = "Mean estimates for people with a strategy. Brackets hold 95% intervals."
    if len(results.search):
        caption += " Reliance, consistency and weights refer to all cells, opened or not."
    if many_switched(results):
        caption += (
            " Each person has one strategy here, so those who changed appear less consistent than they were."
        )
    caption = " ".join([caption, *(SCALES[name] for name in table.index if name in SCALES)])
    table = table.rename(index=lambda name: parameter_name(results, name)).rename_axis(index="measure")
    page.table(table, captioned(results, caption), "population", population)


def show_best_cue(page: ReportPage, results: Results) -> None:
    people = results.people
    if page.shows("best_cue") or "best_cue" not in people:
        return
    people = people.assign(followed=people["followed_best_cue"] / people["conflicts"])
    titles = {"followed": "Conflicts in which it was followed", "best_cue": "Reliance on it, slips aside"}
    groups = {title: by_condition(results, people, name) for name, title in titles.items()}
    figure = distributions(groups, "The best cue")
    figure.axes[0].set_xlim(-0.04, 1.04)
    caption = f"How often each participant sided with the best cue against the others. {VIOLINS}"
    page.figure(figure, captioned(results, caption), "best_cue")


def show_weights(page: ReportPage, results: Results) -> None:
    population = results.estimate.population.rename(columns={"parameter": "name", "estimate": "value"})
    names = [name for name in population["name"].unique() if name.startswith("weight_")]
    if names and not page.shows("weights"):
        labels = {
            name: parameter_name(results, name).removeprefix("weight of ").strip("“”") for name in names
        }
        figure = _intervals(results, population, labels, "Share of all weight")
        page.figure(figure, captioned(results, "The cues' mean weights. Lines are 95% intervals."), "weights")


def _show_square(page: ReportPage, results: Results) -> None:
    people, landmarks = results.people, results.estimate.landmarks
    conditions = {
        name: label for name, label in drawn(results).items() if name in set(landmarks["condition"])
    }
    if not conditions or SQUARE[0] not in people:
        return
    figure, axes = panels(list(conditions.values()), 3.1 if len(conditions) < 3 else 2.25)
    for panel, condition in zip(axes, conditions, strict=True):
        places = people.loc[people["condition"] == condition, SQUARE].dropna().to_numpy()
        places = places[:: 1 + len(places) // MOST_POINTS]
        jittered = places + np.random.default_rng(0).uniform(-0.04, 0.04, places.shape)
        panel.plot(*jittered.T, "o", color=COLOURS[0], markersize=4, alpha=0.45, markeredgewidth=0)
        _mark(panel, landmarks[landmarks["condition"] == condition])
        panel.set(
            xlim=(-1.15, 1.15), ylim=(-1.35, 1.35), xticks=[-1, 0, 1], yticks=[-1, 0, 1], aspect="equal"
        )
    high, low = _ends(results)
    figure.supxlabel(f"Value assumed beside {high}", fontsize=10)
    axes[0].set_ylabel(f"Value assumed beside {low}")
    unknown = "a missing value" if results.design.incomplete else "a closed cell"
    caption = (
        f"What each participant assumed of {unknown}. −1 is the worst value and +1 the best. Dots are people, "
        "slightly jittered; squares are the named mechanisms, and the star is the value to be expected if gaps "
        "fall at random."
    )
    page.figure(figure, captioned(results, caption), "square")


def _mark(axes: Axes, landmarks: pd.DataFrame) -> None:
    """Landmarks that coincide share a label."""
    rational = landmarks["name"] == "rational"
    axes.plot([-1, 1, 1, -1, -1], [-1, -1, 1, 1, -1], color="#d0d5da", linewidth=0.8, zorder=0)
    axes.plot(
        *landmarks.loc[rational, SQUARE].to_numpy().T,
        "*",
        color=COLOURS[1],
        markersize=12,
        mec="white",
        mew=0.5,
    )
    named = landmarks[~rational]
    for _, close in named.groupby([named[axis].round(1) for axis in SQUARE]):
        (x, y), label = close[SQUARE].mean(), ", ".join(map(strategy, close["name"]))
        axes.plot(x, y, "s", markersize=8, markerfacecolor="none", color="#1d2630", markeredgewidth=0.9)
        side = {-1: "left", 1: "right"}.get(x, "center")
        offset = (5 * int(x) if side != "center" else 0, 7 if y == 1 else -13)
        axes.annotate(label, (x, y), offset, textcoords="offset points", ha=side, size=7.5)
