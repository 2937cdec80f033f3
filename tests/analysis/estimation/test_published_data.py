"""`estimate` on real people."""

import numpy as np
import pandas as pd
import pytest

from benchmarks import lifelike
from benchmarks.lifelike import parameter
from benchmarks.published import real_people
from cuelab.analysis import Settings, classify, estimate
from cuelab.data import cue_array
from cuelab.stimuli.hypothesis import outcome_named

CASE = ["participant", "condition"]
REAL = ["Heck", "Brusovansky, 3 cues", "Brusovansky, 4 cues", "Walsh & Gluck", "Rieskamp & Otto"]


@pytest.fixture(scope="module")
def real(shared):
    return real_people(shared / "people")


@pytest.mark.parametrize("name", REAL)
def test_real_peoples_choices_are_predicted_as_well_as_by_logistic_regression(real, name):
    found = lifelike.held_out(real[name], Settings())
    assert found["estimate"] <= found["regression"]


@pytest.mark.parametrize("name", REAL)
def test_what_is_said_of_real_people_agrees_with_their_raw_conflicts(real, name):
    trials, found = real[name], estimate(real[name])
    lead = -np.diff(cue_array(trials))[..., 0]
    best = np.sign(lead[np.arange(len(lead)), (lead != 0).argmax(axis=1)])
    followed = pd.Series((trials["choice"] == "A") == (best > 0))[best * lead.sum(axis=1) < 0]
    raw = (
        followed.groupby(trials["participant"]).agg(["sum", "size", "mean"]).loc[found.people["participant"]]
    )
    assert (found.people[["followed_best_cue", "conflicts"]].to_numpy() == raw[["sum", "size"]]).all(
        axis=None
    )
    verdict = found.people["compensatory"].to_numpy()
    assert raw["mean"][verdict == "compensatory"].max() < 0.9
    assert not (raw["mean"][verdict == "noncompensatory"] < 0.2).any()
    assert (verdict == "cannot tell").mean() < 0.15
    assert np.corrcoef(parameter(found, "best_cue")["estimate"], raw["mean"])[0, 1] > 0.9


def test_hecks_times_follow_the_count_of_cues_and_leave_the_weights_alone(real):
    both = [estimate(real["Heck"], Settings(measures=measures)) for measures in ("choice", "choice,time")]
    without, with_times = (each.population.set_index("parameter")["estimate"] for each in both)
    assert with_times["steepness"] == pytest.approx(without["steepness"], rel=0.25)
    assert both[1].coupling["share"].item() < 0.5


def test_cross_validation_gives_the_known_loss_of_mmml_on_heck(real):
    trials = real["Heck"]
    losses = (
        estimate(trials, Settings(measures="choice")).cross_validation.groupby("method")["log_loss"].mean()
    )
    # Both from a separate implementation.
    assert losses["mmml"] == pytest.approx(0.246, abs=0.005)
    assert losses["estimate"] < 0.201


def test_nobody_gets_a_strategy_from_four_boards_that_they_left_closed(shared):
    trials = pd.read_csv(shared / "people/callaway2023.csv").query("participant <= 12")
    found = estimate(trials.assign(scale_low=0, scale_high=10, search=trials["search"].fillna("none")))
    opened = found.trials["search"].ne("none").groupby([found.trials[name] for name in CASE]).sum()
    opened = found.people.join(opened, on=CASE)["search"]
    assert (opened == 0).sum() > 3 and set(found.people["status"][opened == 0]) == {"guesses"}
    assert (found.people["status"][opened == 4] == "described").mean() > 0.9
    guessing = found.probabilities.query("name == 'random'").merge(found.people)
    assert guessing.query("status == 'described'")["probability"].max() < 0.5
    chances = guessing.groupby("condition")["probability"].mean()
    assert found.shares.query("name == 'random'")["share"].to_numpy() == pytest.approx(chances, abs=0.03)


@pytest.mark.parametrize("formula", ["condition", "condition + half"])
def test_lucky_choices_on_closed_boards_give_no_score_of_a_strategy(shared, formula):
    trials = pd.read_csv(shared / "people/callaway2023.csv").query("participant <= 12")
    trials = trials.assign(scale_low=0, scale_high=10, search=trials["search"].fillna("none"))
    trials["half"] = np.where(trials.groupby(CASE).cumcount() < 2, "first", "second")
    found = estimate(trials, Settings(formula=formula))
    for regression in found.regression, found.regressed(only=outcome_named("best_cue")):
        scores = regression.scores
        blind = scores.groupby(CASE)["cells_opened"].transform("max") == 0
        # A guesser has no reliance on the best cue, and is given their cell's usual one whatever they chose.
        spread = scores[blind].groupby(formula.split(" + "))["best_cue"].agg(np.ptp)
        assert spread.median() < 0.01  # Two hits among five options can still beat chance.


def test_ones_own_table_of_predictions_is_mixed_too(shared):
    raw = pd.read_csv(shared / "people/glockner2009.csv")
    trials = raw.set_axis(["participant", "dec", "type", "choice", "rt", "confidence"], axis=1)
    trials = trials.assign(choice=np.where(trials["choice"] == 1, "A", "B"), rt_prepared=1)
    predictions = pd.read_csv(shared / "people/glockner2009_predictions.csv")
    found, paper = estimate(trials, predictions=predictions), classify(trials, predictions=predictions).table
    # In this table only TTB chooses differently from WADD and PCS.
    assert ((found.people["integration"] == "TTB") == (paper["integration"] == "TTB")).mean() >= 0.9
    assert found.cross_validation["log_loss"].between(0, np.log(2) + 0.1).all() and len(found.responses) == 60
