"""Search on an information board, timeouts, and everyone's course over the session."""

import numpy as np
import pandas as pd
from matplotlib.colors import ListedColormap

from ...process import SEARCH_MEASURES
from ...results import Results
from ..findings import process as findings
from ..kit import ReportPage, panels, shared_legend
from ..kit.plots import MOST_POINTS, distribution, label_x, name_rows, show_as_percent
from ..wording import capitalised
from .tables import VIOLINS, by_condition, captioned, drawn, parameter_name

COURSE_COLOURS = ("#004488", "#F0C660", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#882255", "#BBBBBB")
"""The first two differ in print, too. The last is for all rarer strategies."""


def search(page: ReportPage, results: Results) -> None:
    measures = results.search
    if measures.empty:
        return
    page.section("Search")
    everyone = pd.Series(True, results.people.index)
    page.state([*findings.search(results), *findings.blind_choices(results, everyone, "\nOverall, they")])
    page.state(findings.stopping(results))
    page.text(
        "A cell counts once a trial, however often it was opened. Payne's index is +1 for search option by option, "
        "and −1 for search cue by cue. Search in the order of validity is +1 from the most valid cue down, and −1 for "
        "the reverse."
    )
    known = [name for name in SEARCH_MEASURES if measures[name].notna().any()]
    titles = [capitalised(parameter_name(results, name)) for name in known]
    figure, axes = panels(titles, 0.5 + 0.5 * len(drawn(results)), sharex=False)
    for panel, name in zip(axes, known, strict=True):
        groups = by_condition(results, measures, name)
        for row, values in enumerate(groups.values()):
            distribution(panel, row, values)
        name_rows(panel, list(groups))
        if name == "stopped_like_ttb":
            show_as_percent(panel)
    page.figure(figure, captioned(results, f"Each participant's search. {VIOLINS}"), "search")
    page.attach(measures, "search")


def timeouts(page: ReportPage, results: Results) -> None:
    page.section("Timeouts")
    page.state(findings.timeouts(results))
    if results.timeouts["timeouts"].any():
        page.attach(results.timeouts, "timeouts")


def many_changes(page: ReportPage, results: Results) -> None:
    """They come before the findings that pool the session."""
    if findings.many_switched(results):
        page.section("Change within the session")
        page.state(findings.switches(results))
        show_course(page, results)


def few_changes(page: ReportPage, results: Results) -> None:
    if not findings.many_switched(results):
        page.section("Change within the session")
        page.state(findings.switches(results))
        if results.switchers.empty and results.estimate.switches["probability"].notna().any():
            page.text("Nobody is more likely than not to have changed strategy.")
        with page.folded("Everyone's course over the session"):
            show_course(page, results)


def show_course(page: ReportPage, results: Results) -> None:
    course, switches = results.estimate.course, results.estimate.switches
    # Someone near the line between two strategies can cross it without a change, and keeps their more frequent one.
    named = pd.CategoricalDtype(sorted({*course["strategy"].cat.categories, *switches["before"]}))
    usual = pd.Categorical(switches["before"], dtype=named)[results.estimate.evidence.unit]
    changed = np.isin(results.counts.case, results.switchers.index)
    course = course.assign(strategy=course["strategy"].astype(named).where(changed, usual))
    course = course[course["strategy"] != ""]
    conditions = {
        name: label for name, label in drawn(results).items() if (course["condition"] == name).any()
    }
    if page.shows("course") or not conditions:
        return
    names = course["strategy"].cat.remove_unused_categories().value_counts().index[: len(COURSE_COLOURS) - 1]
    codes, strategies = pd.factorize(course["strategy"])
    course = course.assign(code=names.get_indexer(strategies)[codes] % len(COURSE_COLOURS))
    figure, axes = panels(list(conditions.values()), 2.4 + 0.07 * len(names), sharey=False)
    for panel, condition in zip(axes, conditions, strict=True):
        grid = course[course["condition"] == condition].pivot(
            index="participant", columns="step", values="code"
        )
        grid = grid.iloc[np.argsort(grid.mean(axis=1).to_numpy())[:: 1 + len(grid) // MOST_POINTS]]
        colours = ListedColormap(COURSE_COLOURS)(np.ma.masked_less(grid.fillna(-1).to_numpy(int), 0))
        panel.imshow(colours, aspect="auto", extent=(0, grid.shape[1], len(grid), 0), interpolation="nearest")
        panel.set_yticks([])
    labels = [findings.course_name(results, name) for name in names]
    keys = dict(zip(labels, COURSE_COLOURS, strict=False))
    if course["code"].max() >= len(names):
        keys["other"] = COURSE_COLOURS[-1]
    for label, colour in keys.items():
        axes[0].plot([], [], "s", color=colour, label=label)
    shared_legend(figure)
    axes[0].set_ylabel("Participants")
    label_x(figure, "Analysed trial", shares=False)
    caption = (
        "Strategies over the session. Each row is a participant, coloured by their most probable strategy. The colour "
        "changes only for those who probably changed."
    )
    page.figure(figure, captioned(results, caption), "course")
