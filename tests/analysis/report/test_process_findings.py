"""What the report says of search, deadlines, learning and change."""

import re

import numpy as np
import pandas as pd

from cuelab.analysis import Settings, analyse, simulate
from cuelab.analysis.report import findings
from cuelab.analysis.report.findings import effects, person, strategies

from .said import BASE, IN_BASE, IN_RATE, RATE, Said, mostly, plain


def test_many_switchers_are_said_first_and_a_card_shows_both_halves():
    first, second = (simulate("time-pressure", 8, f"ignore+{rule}").trials for rule in ("wadd", "ttb"))
    trials = pd.concat([first, second]).query("condition == 'no_deadline' and phase == 'test'")
    said = Said(trials.drop(columns=["trial", "planned_test"]))
    assert re.match(
        r"A change of strategy .* for [78] of 8 people\. These [78] came to rely more on the best cue",
        said.headlines[0],
    )
    assert "who changed" in said.headlines[1]
    card = person.switch(said.results, said.results.switchers.to_dict("records")[0])
    before, after = map(
        int, re.search(r"conflicts \((\d+)%\) before and in .*\((\d+)%\) after", card).groups()
    )
    assert before < 40 < 70 < after


def test_one_opening_shows_attraction_but_not_how_compensatory_people_are():
    results = analyse(simulate("attraction-search", 6).trials, Settings(measures="choice"))
    (limited,) = results.design.limited
    assert results.label(limited) not in plain(strategies.compensation(results))
    assert results.label(limited) in plain(findings.process.search(results))
    hits = []
    for trial in results.estimate.trials.query("condition == @limited and search != 'none'").to_dict(
        "records"
    ):
        shown = [cell for cell in trial["in_view"].split() if not np.isnan(trial[cell])]
        lead = sum(
            (1 if cell[0] == "a" else -1) * trial[cell] * (trial[f"v{cell[1:]}"] - 0.5) for cell in shown
        )
        if round(lead, 9):
            hits.append(trial["search"][0] == ("a" if lead > 0 else "b"))
    assert f"{sum(hits)} of {len(hits)} " in plain(effects.hypothesis(results))


def test_raw_choices_are_not_compared_in_adaptive_sessions(study):
    said = Said(study(mostly("base_rate"), mostly("discrimination_rate"), 4).assign(adaptive=1))
    assert not re.search("indicator|rational", said.statements)


def test_a_deadline_moves_times_by_itself_and_timeouts_are_counted():
    trials = simulate("time-pressure", 8).trials
    said = Said(trials)
    timed = trials[(trials["phase"] == "test") & trials["deadline"].notna()]
    assert f"passed on {timed['timeout'].sum():.0f} of {len(timed)} trials" in said.statements
    assert re.search(
        r"The decision time was \S+ s longer [^A]*A change in the deadline can move this measure",
        said.statements,
    )


def test_learning_is_stated_from_the_first_bin_to_the_last(planted):
    trials = planted("jekel2014-exp2", 4, **{BASE: "negative+wadd", RATE: "negative+wadd"})
    late = trials.groupby(["participant", "phase"]).cumcount() >= 50
    taught = trials["phase"].isin(["learning", "inference"])
    late |= (trials["phase"] == "inference") | (trials["condition"] == RATE)
    better = trials["choice"].where(late, trials["choice"].map({"A": "B", "B": "A"})).where(taught)
    said = Said(trials.assign(better=better)).statements
    assert re.findall(r"from (\d+)% to 100% \(better option chosen\)[^“]*(“.*?”)", said) == [
        ("0", IN_BASE),
        ("100", IN_RATE),
    ]
