"""What the report says of mechanisms, rules and people without a strategy."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from cuelab.analysis import analyse, simulate
from cuelab.analysis.report.findings import person, strategies
from cuelab.analysis.report.kit.plots import intervals

from .said import ADAPTING, IN_BASE, IN_RATE, LABELS, RATE, Altered, Said, plain


def test_a_mechanism_stands_beside_the_choices_that_set_it_apart(adapting):
    found = re.search(
        rf"most often inferred from the discrimination rate in {IN_RATE} \((\d+)% of those with a strategy; "
        r"it fits (\d+) of (\d+) choices that set it apart from “negative”\)",
        adapting.headlines[1],
    )
    trials = adapting.results.estimate.trials.query("condition == @RATE")
    a, b = (trials.filter(regex=rf"^{option}\d$").to_numpy() for option in "ab")
    weights = trials.filter(regex=r"^v\d$").to_numpy() - 0.5
    opposite = np.where(np.isnan(a), -b, a) - np.where(np.isnan(b), -a, b)
    negative = np.nan_to_num(a, nan=-1) - np.nan_to_num(b, nan=-1)
    ours, theirs = (np.sign((lead * weights).sum(axis=1).round(9)) for lead in (opposite, negative))
    differ = ours * theirs < 0
    won = (differ & (ours == np.where(trials["choice"] == "A", 1, -1))).sum()
    assert int(found[1]) == pytest.approx(75, abs=10)
    assert [int(found[2]), int(found[3])] == pytest.approx([won, differ.sum()], rel=0.1)


def test_tables_and_figures_agree_with_the_estimate(adapting):
    shares = adapting.results.estimate.shares.set_index(["part", "condition", "name"]).sort_index()
    share, low, high = shares.loc[("inference", RATE, "discrimination_rate"), ["share", "low", "high"]]
    assert f"{share:.0%} of those with a strategy, 95% CI [{low:.0%}, {high:.0%}]" in adapting.statements
    (axes,) = adapting.charts["population_inference"].axes
    place = [label.get_text() for label in axes.get_yticklabels()].index("discrimination rate")
    assert (axes.lines[1].get_label(), axes.lines[1].get_xdata()[place]) == (LABELS[RATE], share)
    assert axes.collections[1].get_segments()[place][:, 0].tolist() == [low, high]
    assert len({line.get_marker() for line in axes.lines}) == 2
    square = adapting.charts["square"].axes[1]
    assert np.median(square.lines[0].get_xydata(), axis=0) == pytest.approx([-1, 1], abs=0.15)
    assert {"discrimination rate", "base rate", "neutral", "ignore"} < {
        text.get_text() for text in square.texts
    }


def test_a_mechanism_that_most_choices_went_against_does_not_lead_whatever_its_share(adapting):
    estimate = adapting.results.estimate
    shares = estimate.shares.copy()
    shares.loc[shares["name"] == "ignore", ["share", "low", "high"]] = 0.95, 0.94, 0.96
    text = plain(strategies.mechanisms(replace(adapting.results, estimate=Altered(estimate, shares=shares))))
    assert "most often" not in text
    assert re.search(r"it fits only \d+ of", text)


def test_an_even_mix_has_no_leader(study):
    even = ["base_rate+wadd", "negative+wadd"]
    assert "most often" not in plain(strategies.mechanisms(analyse(study(even, even, 12))))


def test_people_are_counted_by_condition_beside_their_conflicts(study):
    said = Said(study("negative+ttb", "negative+wadd", 12))
    assert re.search(
        rf"times in {IN_BASE} \([5-9]\d%; participants: (\d compensatory\W+(and )?)?(9|1\d) noncompensatory"
        rf".* times in {IN_RATE} \([1-4]?\d%; participants: 1\d compensatory",
        said.statements,
    )
    kinds = re.findall(r"participants: (.*?)\)", said.statements)
    assert [sum(map(int, re.findall(r"\d+", each))) for each in kinds] == [12, 12]
    assert "population_integration" not in said.tables or "most common rule" in said.statements
    assert re.search(
        rf"(?i)reliance on the best cue was \S+ percentage points higher in {IN_BASE}", said.statements
    )


@pytest.mark.parametrize(("source", "cause"), [("person", "--sides"), ("simulated", "misunderstood")])
def test_a_sample_of_guessers_is_said_first_with_its_likely_causes(study, source, cause):
    said = Said(study("ignore+random", "ignore+random", 8).assign(source=source), hypothesis=ADAPTING)
    assert re.match(rf"No strategy was found for [78] of 8 people in {IN_BASE}.* guessers", said.headlines[0])
    assert cause in said.headlines[1]
    assert not re.search("most often|most common rule", said.all)


def test_preferences_among_three_options_are_never_rational_or_compensatory():
    said = Said(simulate("hotels", 12).trials)
    assert "The largest mean weight went to cue" in said.all
    assert not re.search("rational (choice|expect)|compensatory|best cue", said.all + str(said.tables))
    assert "value assumed beside the best value" in [row[0] for row in said.tables["population"].rows]
    assert "Tests after Jekel et al. (2014)" not in said.sections


def test_a_legend_of_long_names_stays_within_its_figure():
    shares = pd.DataFrame({"value": [0.5] * 5, "low": 0.4, "high": 0.6})
    figure = intervals({f"{name} of a condition " * 6: shares for name in ("one", "two", "six")}, "abcde", "")
    figure.draw_without_rendering()
    assert figure.legends[0].get_window_extent().width <= figure.bbox.width


def test_a_mechanism_does_not_lead_on_a_handful_of_choices(adapting, monkeypatch):
    """Four of four happen by chance once in 16 times."""
    counts = type(adapting.results.counts)
    chosen = np.where(adapting.results.estimate.trials["choice"] == "A", 0, 1)
    rows = np.flatnonzero(adapting.results.estimate.trials["condition"] == RATE)
    for trials, leads in (4, False), (8, True):
        few = np.where(np.isin(np.arange(len(chosen)), rows[:trials]), chosen, -1)
        monkeypatch.setattr(counts, "mechanisms", lambda *_, few=few: few)
        text = plain(strategies.mechanisms(adapting.results))
        assert f"it fits {trials} of {trials} choices" in text
        assert ("most often" in text) is leads


def test_a_rule_is_counted_only_for_those_who_more_probably_than_not_use_it(adapting):
    people = adapting.results.people.query("condition == @RATE").head(5)
    people = people.assign(
        integration=["ttb"] * 3 + ["pcs"] * 2, integration_probability=[0.4, 0.6, 0.9, 0.9, 0.9]
    )
    text = plain(strategies.rules(Altered(adapting.results, people=people)))
    assert f"rule was TTB in {IN_RATE} (probable for 2 of 5 people" in text


def test_a_card_does_not_put_a_rule_ahead_of_a_more_probable_one():
    row = {"status": "described", "predicted": 0.5, "trials": 4, "integration": "ttb"}
    row |= {
        "integration_probability": 0.2,
        "rule_runner_up": "random",
        "rule_runner_up_probability": 0.7,
    }
    assert "TTB (20% probable), behind “guessing” (70%)" in person.status(row)
