"""What is said of the published data sets, held against counts that plain pandas takes from the raw file."""

import re
from functools import cache

import numpy as np
import pandas as pd
import pytest

from cuelab.analysis import Settings, analyse
from cuelab.analysis.report import headlines
from cuelab.analysis.report.kit import ReportPage
from cuelab.analysis.report.kit.blocks import Statement, Table
from cuelab.analysis.report.sections import classes, cues, delta_inference
from cuelab.analysis.report.sections import search as search_section
from cuelab.analysis.report.sections.process import show_course
from cuelab.data import Layout, read_logs, read_predictions

DATA = {
    "heck2017_raw": {"validities": (0.9, 0.8, 0.7, 0.6), "columns": {"participant": "vp"}, "rt_unit": "ms"},
    "rieskamp_otto2006": {"validities": (0.9, 0.85, 0.78, 0.75, 0.7, 0.6)},
    "walsh_gluck2016": {"validities": (0.8, 0.75, 0.7, 0.69)},
    "brusovansky2018_3cues": {"validities": (0.8, 0.7, 0.6), "scale": (1, 9)},
    "brusovansky2018_4cues": {"validities": (0.9, 0.8, 0.7, 0.6), "scale": (1, 9)},
    "callaway2023": {"scale": (0, 10)},
}
MOST_ROWS = {"callaway2023": 480}
"""The first 30 people. Its weights are new in each trial, which makes the fit slow."""


def counted(raw):
    """For each answered trial: whether it is a conflict, and whether the best cue, cue 1 and the sum were followed."""
    raw = raw.dropna(subset="choice").rename(columns={"vp": "participant"}).reset_index(drop=True)
    options = [letter for letter in "abcde" if f"{letter}1" in raw]
    values = np.stack([raw.filter(regex=rf"^{letter}\d$") for letter in options], axis=-1).astype(float)
    chosen = raw["choice"].str.lower().map(options.index).to_numpy()
    left = ~np.isnan(values[:, 0])
    for cue in np.moveaxis(np.nan_to_num(values), 1, 0):
        left &= cue == np.where(left, cue, -np.inf).max(axis=1, keepdims=True)
    sums, first = np.where(np.isnan(values[:, 0]), -np.inf, np.nansum(values, axis=1)), values[:, 0]
    most, tops = sums == sums.max(axis=1, keepdims=True), first == np.nanmax(first, axis=1, keepdims=True)
    conflict = (left.sum(axis=1) == 1) & ~(left & most).any(axis=1)
    search = raw["search"].fillna("").str.split().map(set).map(len) if "search" in raw else None
    return raw.assign(
        participant=raw["participant"].astype(str),
        condition=raw.get("condition", "all"),
        conflict=conflict,
        followed=conflict & (left.argmax(axis=1) == chosen),
        plain_rule=(left.sum(axis=1) == 1) & (left.argmax(axis=1) == chosen),
        chance=1 / (~np.isnan(first)).sum(axis=1),
        told=tops.sum(axis=1) == 1,
        first_cue=(tops.sum(axis=1) == 1) & (tops.argmax(axis=1) == chosen),
        opened=raw.filter(regex=r"^search_[ab]\d$").notna().sum(axis=1) if search is None else search,
    )


def fractions(text):
    return [tuple(map(int, pair)) for pair in re.findall(r"(\d+) of (\d+)", text)]


def by_condition(raw, columns):
    return [tuple(row) for row in raw.groupby("condition")[columns].sum().to_numpy()]


def conflicts(text, raw, results):
    assert fractions(text) == by_condition(raw, ["followed", "conflict"])
    assert ("outvoted" in text) == (raw["a1"].nunique() == 2)  # Ratings are summed, not counted.
    own = raw.groupby(["participant", "condition"], as_index=False)[["followed", "conflict"]].sum()
    people = results.people.merge(own)
    share = people["followed"] / people["conflict"]
    assert not (share[people["compensatory"] == "compensatory"] > 0.9).any()
    assert not (share[people["compensatory"] == "noncompensatory"] < 0.2).any()
    steady = results.people.drop(results.switchers.query("shows == 'best_cue'").index)
    for kind in "compensatory", "noncompensatory":
        assert sum(map(int, re.findall(rf"(\d+) {kind}\b", text))) == (steady["compensatory"] == kind).sum()
    kinds = " ".join(re.findall(r"participants: (.*?)\)", text))
    assert sum(map(int, re.findall(r"\d+", kinds))) == len(own)


def undescribed(text, raw, results):
    whom, *why = re.split(r"(?<=\.) ", text)
    lacking = results.people.query("status != 'described'")[["participant", "condition", "status"]]
    sizes = raw.groupby("condition")["participant"].nunique()
    counts = lacking.groupby("condition").size()
    assert fractions(whom) == [(count, sizes[name]) for name, count in counts.items()]
    if "without opening" in text:
        guessers = raw.merge(lacking.query("status == 'guesses'"))
        assert fractions(why.pop(1)) == [((guessers["opened"] == 0).sum(), len(guessers))]
    for sentence, (status, theirs) in zip(why, raw.merge(lacking).groupby("status"), strict=True):
        if status == "guesses":
            assert fractions(sentence) == [tuple(theirs[["first_cue", "told"]].sum())]
            assert f"chance is {theirs.loc[theirs['told'], 'chance'].mean():.0%}" in sentence
        else:
            (agreed, trials), others = fractions(sentence)
            assert theirs["plain_rule"].sum() * 0.95 <= agreed <= trials == len(theirs)
            assert agreed / trials < others[0] / others[1] - 0.1


def agreement(text, raw, results):
    """A person's own strategy does at least as well as take-the-best for everyone."""
    for (agreed, trials), (plain, total) in zip(
        fractions(text), by_condition(raw.assign(one=1), ["plain_rule", "one"]), strict=True
    ):
        assert plain <= agreed <= trials == total


def search(text, raw, results):
    stated = [tuple(map(int, pair)) for pair in re.findall(r"\((\d+) in (\d+) trials", text)]
    assert stated == by_condition(raw.assign(one=1), ["opened", "one"])


def switches(text, raw, results):
    switchers = results.switchers.query("after == 'noncompensatory'")
    theirs = raw.merge(switchers[["participant", "trial"]].rename(columns={"trial": "at"}))
    later = theirs.groupby("participant").cumcount() + 1 >= theirs["at"]
    before, after = (tuple(theirs.loc[half, ["followed", "conflict"]].sum()) for half in (~later, later))
    assert fractions(text.partition("more on the best cue")[2])[:2] == [before, after]
    assert before[0] / before[1] < 0.5 < 0.7 < after[0] / after[1]  # Mostly against it, then mostly with it.


def interaction(text, raw, results):
    cells = raw.groupby(["condition", "block"])[["followed", "conflict"]].sum()
    assert sorted(fractions(text)) == sorted(map(tuple, cells.query("block in (1, 7)").to_numpy()))
    shares = (cells["followed"] / cells["conflict"]).unstack("condition")
    slope = np.polyfit(shares.index, shares["noncompensatory"] - shares["compensatory"], 1)[0]
    stated = float(re.search(r"([\d.]+) percentage points per block in “noncompensatory”", text)[1])
    assert stated == pytest.approx(100 * slope, rel=0.35)  # Slips pull the raw shares together.


def no_effect(text, raw, results):
    shares = [followed / total for followed, total in by_condition(raw, ["followed", "conflict"])]
    assert 100 * np.ptp(shares) < float(re.search(r"up to ([\d.]+) percentage", text)[1])


def incomparable(text, raw, results):
    patterns = raw.filter(regex=r"^[a-e]\d$|^condition$").drop_duplicates().drop(columns="condition")
    assert patterns.duplicated().mean() < 0.05


CHECKS = {
    "Where the other cues": conflicts,
    "Where the plain sum": conflicts,
    "No strategy was found": undescribed,
    "The strategy fitted": agreement,
    "People opened": search,
    "A change of strategy": switches,
    "Exploratory: reliance on the best cue gained": interaction,
    "No reliable effect of condition on reliance on the best cue": no_effect,
    "Whether reliance on the best cue depends on condition cannot be told": incomparable,
}


def plain(lines):
    return [re.sub(r"(?<=\d),(?=\d{3})", "", line).replace("\u00a0", " ") for line in lines]


def shown(section, results):
    page = ReportPage("", "")
    section(page, results)
    return page


def stated(section, results):
    return plain(block.text for block in shown(section, results).blocks if isinstance(block, Statement))


@pytest.fixture(scope="module")
def analysed(shared, tmp_path_factory):
    """A data set's results, and its raw trials with their counts."""

    @cache
    def analysed(name):
        path = shared / "people" / f"{name}.csv"
        if name in MOST_ROWS:
            lines = path.read_text("utf-8").splitlines(keepends=True)
            path = tmp_path_factory.mktemp(name) / "first.csv"
            path.write_text("".join(lines[: 1 + MOST_ROWS[name]]), "utf-8")
        settings = Settings(formula="condition * block" if name == "rieskamp_otto2006" else "")
        return analyse(read_logs(path, Layout(**DATA[name])), settings), counted(pd.read_csv(path))

    return analysed


@pytest.mark.parametrize("name", DATA)
def test_every_headline_is_true_of_the_raw_file(analysed, name):
    results, raw = analysed(name)
    lines = plain(headlines(results))
    checks = [
        next((each for start, each in CHECKS.items() if line.startswith(start)), line) for line in lines
    ]
    assert [line for line in checks if not callable(line)] == []
    for check, line in zip(checks, lines, strict=True):
        check(line, raw, results)
    assert conflicts in checks
    if name == "rieskamp_otto2006":
        assert checks[0] is switches
        assert interaction in checks


@pytest.mark.parametrize("name", ["walsh_gluck2016", "callaway2023"])
def test_choices_without_a_look_are_counted(analysed, name):
    results, raw = analysed(name)
    assert fractions(stated(search_section, results)[0]) == [((raw["opened"] == 0).sum(), len(raw))]


def test_the_figure_shows_as_many_changes_as_the_sentence_counts(analysed):
    results, _ = analysed("walsh_gluck2016")
    (chart,) = shown(show_course, results).blocks
    rows = [row[row[:, 3] > 0] for axes in chart.figure.axes for row in axes.images[0].get_array()]
    assert sum(len(np.unique(row, axis=0)) > 1 for row in rows) == len(results.switchers) > 0


def test_the_weights_of_conditions_with_more_cues_stand_with_the_others(analysed):
    blocks = shown(cues, analysed("callaway2023")[0]).blocks
    (table,) = (block for block in blocks if isinstance(block, Table) and block.name == "population")
    assert np.ptp([place for place, row in enumerate(table.rows) if row[0].startswith("weight")]) == 4


def test_the_misfits_named_beside_the_classified_are_among_them(analysed):
    results, _ = analysed("heck2017_raw")
    misfits = results.classification.table.query("misfit_p < 0.05")
    assert (unclassified := (misfits["error_rate"] > 0.3).sum())
    assert f"for {len(misfits) - unclassified} of them" in stated(classes, results)[0]


@pytest.mark.parametrize(("cue_count", "has_thresholds"), [(3, False), (4, True)])
def test_users_of_take_the_best_alone_get_no_figure_of_thresholds(analysed, cue_count, has_thresholds):
    results, _ = analysed(f"brusovansky2018_{cue_count}cues")
    assert results.classification.table["integration"].eq("delta").any() == has_thresholds
    assert shown(delta_inference, results).shows("delta_by_condition") is has_thresholds


def test_the_headlines_on_a_table_of_predictions_are_true_of_the_raw_file(shared):
    path, table = (shared / "people" / f"glockner2009{end}.csv" for end in ("", "_predictions"))
    results = analyse(read_logs(path, Layout(cues=False)), Settings(detrend=False), read_predictions(table))
    rule, fit = plain(headlines(results))
    raw = (
        pd.read_csv(path)
        .astype({"PARTICIPANT": str})
        .rename(columns={"PARTICIPANT": "participant", "TYPE": "type"})
    )
    raw = raw.merge(results.people[["participant", "integration"]].rename(columns={"integration": "model"}))
    raw = raw.merge(pd.read_csv(table), on=["model", "type"])
    raw["agrees"] = (
        raw["choice"].map({"A": raw["ACHOICES"].max(), "B": raw["ACHOICES"].min()}) == raw["ACHOICES"]
    )
    users = raw[raw["model"] == re.search(r"rule was (\w+)", rule)[1]]
    assert fractions(rule)[0] == (users["participant"].nunique(), 10)
    stated = tuple(map(int, re.search(r"(\d+) of their (\d+)", rule).groups()))
    assert stated == pytest.approx((users["agrees"].sum(), len(users)), rel=0.01)
    assert fractions(fit)[0] == pytest.approx((raw["agrees"].sum(), len(raw)), rel=0.01)
