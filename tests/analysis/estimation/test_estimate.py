"""`estimate` on simulated people who keep or break its assumptions."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import lifelike
from benchmarks.lifelike import parameter
from benchmarks.sample import PAPER, Sample, table_b1
from cuelab.analysis import Settings, analyse, bayes_factors, classify, estimate, simulate
from cuelab.data import InputError, cue_table
from cuelab.modelling import GradedEnvironment, Prediction, combine
from cuelab.stimuli import Study, load_study

CASE = ["participant", "condition"]
STUDY, B1 = load_study("jekel2014-exp1"), table_b1()
TABLES = ("probabilities", "parameters", "shares", "people", "population")


def people(kind, count, seed, mechanisms=PAPER, **how):
    sample = Sample.of(kind, count, np.random.default_rng(seed), mechanisms)
    return sample, sample.trials(*B1, **how)


def random_choices(trials, seed=0):
    return np.random.default_rng(seed).choice(["A", "B"], len(trials))


@pytest.mark.parametrize(("kind", "most"), [("graded", 0.12), ("constant", 0.11), ("own weights", 0.18)])
def test_mechanisms_are_found_as_often_as_the_probabilities_say(kind, most):
    sample, trials = people(kind, 800, 1)
    found = estimate(trials).people.query("status == 'described'")
    missed = (found["inference"] != sample.mechanism[found.index]).mean()
    assert len(found) > 770 and missed <= most
    assert 1 - found["inference_probability"].mean() == pytest.approx(missed, abs=0.05)


@pytest.mark.parametrize("kind", ["graded", "own weights"])
def test_neutral_people_are_not_taken_for_users_of_the_base_rate(kind):
    called = estimate(people(kind, 60, 2, ["neutral"])[1]).people["inference"]
    assert (called == "neutral").mean() >= 0.7 and (called == "base_rate").mean() <= 0.15


def test_places_on_the_square_are_recovered_within_their_intervals():
    sample, trials = people("graded", 400, 3, ["between"])
    found = estimate(trials)
    for true, name, least in zip(sample.place.T, ("beside_plus", "beside_minus"), (0.87, 0.75), strict=True):
        own = parameter(found, name)
        assert np.corrcoef(own["estimate"], true)[0, 1] >= least
        assert ((own["low"] <= true) & (true <= own["high"])).mean() > 0.88
    assert found.shares.set_index("name")["share"]["between"] > 0.6


def test_people_who_all_stand_at_one_place_between_the_mechanisms_get_none_of_them():
    sample, _ = people("graded", 200, 4)
    sample.place[:] = -0.4
    assert estimate(sample.trials(*B1)).shares.set_index("name")["share"]["between"] > 0.5


def test_places_on_the_square_are_recovered_from_ratings():
    rng = np.random.default_rng(12)
    sample, ratings = Sample.of("graded", 60, rng, ["between"]), rng.uniform(-1, 1, (80, 4, 2))
    ratings[np.arange(80), rng.integers(2, size=80), rng.integers(2, size=80)] = np.nan
    found = estimate(sample.trials(B1[0], ratings, repeats=1).assign(scale_low=-1, scale_high=1))
    for true, name in zip(sample.place.T, ("beside_plus", "beside_minus"), strict=True):
        assert np.corrcoef(parameter(found, name)["estimate"], true)[0, 1] > 0.8


@pytest.mark.parametrize("rule", ["wadd", "pcs"])
def test_times_and_confidence_still_count_where_everyone_is_alike(rule):
    found = estimate(simulate("jekel2014-exp2", 30, f"negative+{rule}").trials)
    assert (found.people["integration"] == rule).mean() > 0.9 and (found.coupling["share"] > 0.5).all()


@pytest.mark.parametrize(("times", "gain"), [("count", -0.01), ("evidence", 0.05)])
def test_times_and_confidence_help_only_as_far_as_they_follow_the_strategy(times, gain):
    sample, trials = people("own weights", 400, 5, times=times)
    found, alone = estimate(trials), estimate(trials, Settings(measures="choice"))
    assert lifelike.missed(alone, sample) - lifelike.missed(found, sample) >= gain
    assert ((found.coupling["share"] > 0.5) == (times == "evidence")).all()


def test_guessers_are_guessers_whatever_their_times():
    trials = people("graded", 30, 6, repeats=10)[1]
    found = estimate(trials.assign(choice=random_choices(trials)))
    assert (found.people["compensatory"] == "guesses").mean() > 0.9
    assert set(found.people.query("status == 'guesses'")["inference"]) == {"none"}
    assert found.shares.set_index("name")["share"]["random"] > 0.9 and found.population.empty


def test_a_few_guessers_and_people_who_go_against_the_cues_get_no_strategy():
    rng = np.random.default_rng(7)
    sample = Sample.of("graded", 30, rng)
    trials = sample.trials(B1[0], rng.choice([-1.0, 1.0], (80, 4, 2)), repeats=1)
    contrary = trials["choice"].map({"A": "B", "B": "A"})
    trials["choice"] = np.select(
        [trials["participant"] < 3, trials["participant"] < 5],
        [random_choices(trials), contrary],
        trials["choice"],
    )
    assert estimate(trials).people["status"].tolist() == ["guesses"] * 3 + ["misfit"] * 2 + ["described"] * 25


def test_intervals_cover_peoples_parameters():
    sample, trials = people("graded", 400, 8)
    found = estimate(trials)
    truth = {
        "steepness": sample.steepness,
        "sensitivity": sample.sensitivity,
        "weight_1": sample.weights[:, 0],
    }
    truth["consistency"] = np.maximum(sample.chance, 1 - sample.chance).mean(axis=1)
    for name, true in truth.items():
        own = parameter(found, name)
        assert 0.9 < ((own["low"] <= true) & (true <= own["high"])).mean() < 0.999, name
    weights = found.parameters[found.parameters["parameter"].str.fullmatch(r"weight_\d")]
    assert weights.groupby("participant")["estimate"].sum().to_numpy() == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize("mechanisms", [PAPER, ["negative"]])
def test_intervals_of_shares_and_means_cover_the_truth(mechanisms):
    studies = lifelike.studies("own weights", mechanisms, np.random.default_rng(9), 4)
    assert (
        np.mean([lifelike.covered(estimate(trials), sample, mechanisms) for sample, trials in studies]) >= 0.9
    )


def test_no_prior_shows_where_everyone_is_alike():
    found = estimate(simulate("graded-cues", 30, "ignore+delta_0.11").trials)
    delta, share = found.population.query("parameter == 'delta'"), found.shares.query("name == 'delta'")
    assert delta["estimate"].to_numpy() == pytest.approx(0.11, abs=0.01)
    assert (delta["low"] < 0.11).all() and (share["share"] > 0.98).all() and (share["high"] == 1).all()


@pytest.mark.parametrize(("model", "verdict"), [("ttb", "noncompensatory"), ("wadd", "compensatory")])
def test_the_verdict_follows_the_conflicts(model, verdict):
    found = estimate(simulate("jekel2014-exp2", 20, f"negative+{model}").trials)
    assert found.people["compensatory"].value_counts(normalize=True)[verdict] > 0.8


def test_siding_with_the_best_cue_in_exactly_four_of_five_conflicts_is_not_above_the_line():
    # Weighted by validity − .5, the best cue wins the first four conflicts, and loses the last.
    patterns = ["+-- ++- -+- -+-", "+-- ++- -++ -+-", "+-- +++ -+- -+-", "+-- --- -+- -+-", "+-- -++ -+- -+-"]
    keys = {"format": 3, "name": "five", "options": 3, "patterns": patterns}
    keys |= {"cues": {"validities": [0.82, 0.74, 0.68, 0.62]}, "phases": [{"kind": "test", "repeats": 6}]}
    people = estimate(simulate(Study.model_validate(keys), 12, "ignore+wadd").trials).people
    assert people["compensatory_probability"].median() > 0.9


def test_without_conflicts_it_cannot_be_told():
    obvious = pd.DataFrame({"participant": np.arange(200) // 20, "choice": "A"})
    found = estimate(obvious.assign(a1=1, a2=1, a3=1, b1=-1, b2=-1, b3=-1, v1=0.9, v2=0.8, v3=0.7))
    assert set(found.people["compensatory"]) == {"cannot tell"} and parameter(found, "best_cue").empty
    assert set(found.people["inference"]) == {"unidentified"}
    assert set(found.probabilities["part"]) == set(found.shares["part"]) == {"integration"}


def test_on_a_board_the_rule_is_read_from_the_whole_patterns():
    simulated = simulate("four-stocks", 12, ["ignore+ttb", "ignore+wadd"])
    assert (
        estimate(simulated.trials).people["integration"].tolist() == simulated.truth["integration"].tolist()
    )


def test_guessers_who_open_hardly_a_cell_of_a_board_get_no_strategy():
    simulated = simulate("four-stocks", 12, ["neutral+ttb", "neutral+wadd", "neutral+random"])
    guessers = simulated.truth.query("integration == 'random'")["participant"]
    trials = simulated.trials
    trials["search"] = trials["search"].mask(trials["participant"].isin(guessers), "none")
    trials.loc[trials["participant"].isin(guessers) & (trials["trial"] == 10), "search"] = "a1"
    found = estimate(trials)
    assert found.people.query("status == 'guesses'")["participant"].tolist() == guessers.tolist()
    assert (found.people.query("status == 'guesses'")["integration_probability"] > 0.9).all()


@pytest.mark.parametrize("models", [["negative+wadd", "positive+ttb"], ["negative+wadd", "between+wadd"]])
def test_guessers_are_found_whichever_models_are_asked_for(models):
    trials = people("graded", 12, 3)[1]
    guesses = trials["participant"].isin(trials["participant"].unique()[:6])
    trials["choice"] = trials["choice"].mask(guesses, random_choices(trials))
    found = estimate(trials, Settings(models=models, measures="choice"))
    guessers = found.people[found.people["participant"].isin(trials["participant"][guesses])]
    assert (guessers["integration"].eq("random") & (guessers["integration_probability"] > 0.5)).sum() >= 5
    assert sum(group.count for group in found.draw(50, np.random.default_rng(0))) == 50


def test_a_rule_for_two_options_is_said_to_be_left_out_of_four_and_nothing_else():
    def best_cue_only(cues, environment):
        return Prediction(choice=np.sign(cues[:, 0, 0] - cues[:, 0, 1]), time=0, confidence=0)

    trials = simulate("four-stocks", 2).trials.drop(columns="search")
    notes = estimate(trials, Settings(models=combine(rules=[best_cue_only]))).notes
    assert [("left out" in note) for note in notes if "best_cue_only" in note] == [True]


def test_trials_to_predict_need_the_columns_of_all_cues():
    trials = people("graded", 2, 0)[1]
    with pytest.raises(InputError, match="no column a4"):
        estimate(trials).chances(trials[["participant", "a1", "a2", "a3", "b1", "b2", "b3"]])


def test_nobody_meets_a_conflict_where_openings_are_limited():
    found = estimate(simulate("attraction-search", 6, "neutral+wadd").trials)
    limited = found.trials.dropna(subset="opening_limit")["condition"]
    assert set(found.people[found.people["condition"].isin(limited)]["conflicts"]) == {0}
    assert found.scores["best_cue"].isna().equals(found.scores["condition"].isin(limited))


def test_among_four_options_ttb_is_told_from_wadd_and_chances_follow_the_letters():
    rng = np.random.default_rng(10)
    cues, ttb = rng.choice([-1.0, 1.0], (40 * 80, 4, 4)), np.arange(40 * 80) // 80 % 2 == 0
    values = np.einsum("tco,tc->to", cues, np.where(ttb[:, None], [8, 4, 2, 1], [0.3, 0.25, 0.2, 0.15]))
    choice = (
        values + rng.random(values.shape) * np.where(rng.random((len(cues), 1)) < 0.1, 1e6, 1e-6)
    ).argmax(1)
    trials = cue_table(cues).assign(
        participant=np.arange(len(cues)) // 80, choice=np.take(list("ABCD"), choice)
    )
    found = estimate(trials.assign(v1=0.8, v2=0.75, v3=0.7, v4=0.65))
    assert ((found.people["compensatory"] == "noncompensatory") == ttb[::80]).mean() >= 0.9
    chances = found.chances(trials)
    assert list(chances) == list("ABCD") and chances.sum(axis=1).to_numpy() == pytest.approx(1)
    assert (chances.idxmax(axis=1) == trials["choice"]).mean() > 0.8


def test_preferences_have_free_weights_and_no_best_cue():
    rng = np.random.default_rng(11)
    cues, weights = rng.integers(1, 10, (20 * 60, 3, 3)).astype(float), rng.dirichlet(np.ones(3), 20)
    values = np.einsum("tco,tc->to", cues, weights.repeat(60, axis=0)) + rng.gumbel(0, 0.3, (len(cues), 3))
    trials = cue_table(cues).assign(participant=np.arange(len(cues)) // 60, preferences=1)
    found = estimate(trials.assign(choice=np.take(list("ABC"), values.argmax(axis=1))))
    assert parameter(found, "weight_3")["estimate"].to_numpy() == pytest.approx(weights[:, 2], abs=0.12)
    assert not {"best_cue", "steepness"} & set(found.parameters["parameter"])


@settings(max_examples=2)
@given(st.integers(0, 1000))
def test_no_order_of_rows_changes_a_result(seed):
    trials = simulate(STUDY, 5, ["base_rate+graded", "ignore+ttb"], seed=seed).trials
    one, other = estimate(trials), estimate(trials.sample(frac=1, random_state=seed))
    for name in TABLES:
        pd.testing.assert_frame_equal(getattr(one, name), getattr(other, name))
    totals = one.probabilities.groupby(["participant", "condition", "part"])["probability"].sum()
    assert totals.to_numpy() == pytest.approx(1)


def test_predictions_read_no_response_and_follow_a_swap_of_the_options():
    trials = people("graded", 8, 5)[1]
    found, new = estimate(trials), trials.sample(50, random_state=0)
    chance = found.predict(new)
    assert chance.index.equals(new.index) and ((chance > 0.5) == (new["choice"] == "A")).mean() > 0.7
    bare = new.filter(regex=r"^(participant|[ab]\d)$")
    assert found.predict(bare).to_numpy() == pytest.approx(chance.to_numpy())
    swapped = bare.rename(
        columns=lambda name: name if len(name) > 2 else {"a": "b", "b": "a"}[name[0]] + name[1]
    )
    assert found.predict(swapped).to_numpy() == pytest.approx(1 - chance.to_numpy(), abs=1e-6)
    with pytest.raises(InputError, match="No trial of 99"):
        found.predict(bare.assign(participant=99))


def test_delta_competes_only_on_ratings():
    ratings = simulate(load_study("graded-cues"), 4, "ignore+delta_0.2").trials
    binary = simulate(load_study("jekel2014-exp2"), 4, "ignore+ttb").trials
    trials = pd.concat([ratings, binary.assign(participant="b" + binary["participant"])])
    found, fits = estimate(trials), classify(trials).fits
    assert set(found.shares.query("name == 'delta'")["condition"]) == set(ratings["condition"])
    assert set(fits.query("integration == 'delta'").dropna(subset="bic")["condition"]) == set(
        ratings["condition"]
    )
    assert found.parameters.query("parameter == 'delta'")["estimate"].to_numpy() == pytest.approx(
        0.2, abs=0.05
    )


def test_no_delta_is_reported_or_tested_where_nobody_has_one():
    found = estimate(simulate(load_study("graded-cues"), 8, "ignore+graded_1_30_0.02").trials)
    assert "delta" not in {*found.population["parameter"], *found.effects["outcome"]}


def test_people_drawn_from_an_estimate_are_like_its_sample():
    trials = simulate(load_study("jekel2014-exp2"), 60, "negative+graded_2_20_0.02").trials
    groups = estimate(trials).draw(200, np.random.default_rng(0))
    most = max(groups, key=lambda group: group.count)
    assert sum(group.count for group in groups) == 200 and most.model.name == "negative+graded"
    assert np.median(most.values["steepness"]) == pytest.approx(2, rel=0.25)
    assert all(
        group.respond(B1[1], B1[0], np.random.default_rng(0)).choice.shape == (group.count, 7)
        for group in groups
    )


def test_people_drawn_from_a_study_of_preferences_have_its_peoples_weights():
    rng, weights = np.random.default_rng(12), np.array([0.1, 0.25, 0.65])
    cues = rng.uniform(-1, 1, (10 * 60, 3, 3))
    values = np.einsum("tco,c->to", cues, weights) + rng.gumbel(0, 0.07, (len(cues), 3))
    trials = cue_table(cues).assign(participant=np.arange(len(cues)) // 60, preferences=1)
    groups = estimate(trials.assign(choice=np.take(list("ABC"), values.argmax(axis=1)))).draw(100, rng)
    # The lead of an option that is better on one cue alone is that cue's weight.
    probes = np.stack([2 * np.eye(3) - 1, -np.ones((3, 3))], axis=-1)
    environment = GradedEnvironment((0.5,) * 3, preferences=True)
    drawn = np.vstack([group.predict(probes, environment).confidence for group in groups])
    assert drawn.mean(axis=0) == pytest.approx(weights, abs=0.05)


@pytest.mark.parametrize("analysis", [classify, estimate, bayes_factors])
@pytest.mark.parametrize("wrong", ["participant-choice.csv", Path("log.csv"), STUDY])
def test_anything_but_a_table_is_refused_with_the_way_on(analysis, wrong):
    with pytest.raises(InputError, match="read_trials"):
        analysis(wrong)


def test_no_verdict_is_borrowed_from_the_sample_against_a_persons_own_conflicts():
    rng = np.random.default_rng(13)
    conflict, plain = [[1, -1], [-1, 1], [-1, 1], [-1, 1]], [[1, -1], [1, -1], [1, 1], [-1, -1]]
    cues = np.array([conflict] * 3 + [plain] * 27 + [conflict, conflict, plain] * 10 * 79, float)
    trials = cue_table(cues).assign(participant=np.arange(len(cues)) // 30, v1=0.8, v2=0.75, v3=0.7, v4=0.65)
    takes_a = (cues[:, 1, 0] > 0) ^ (rng.random(len(cues)) < 0.25)
    takes_a[:3] = True
    first = estimate(trials.assign(choice=np.where(takes_a, "A", "B"))).people.iloc[0]
    assert first["followed_best_cue"] == first["conflicts"] == 3
    assert first["compensatory_probability"] > 0.8 and first["compensatory"] == "cannot tell"


def test_the_runners_up_are_the_next_most_probable_but_for_between():
    found = estimate(people("graded", 40, 5)[1])
    guessing = found.probabilities.query("name == 'random'").set_index(CASE)["probability"]
    sure = found.people.set_index(CASE)[guessing < 1e-4]
    assert len(sure) > 5
    for part, column in ("inference", "runner_up"), ("integration", "rule_runner_up"):
        own = found.probabilities.query("part == @part and name != 'between'").join(sure[part], on=CASE)
        best = own[own["name"] != own[part]].sort_values("probability").groupby(CASE).last().loc[sure.index]
        clear = best["probability"] > 1e-3
        assert sure[column][clear].tolist() == best["name"][clear].tolist()
        assert sure[f"{column}_probability"].tolist() == pytest.approx(best["probability"].tolist(), abs=1e-4)


def test_analyse_lists_people_by_id_in_every_table_and_agrees_with_estimate():
    trials = people("graded", 12, 5)[1]
    trials = trials.assign(participant="p" + trials["participant"].astype(str))
    tables = analyse(trials.sort_values("participant", ascending=False, kind="stable")).tables
    for name in "classification", "people", "scores":
        assert tables[name]["participant"].tolist() == [f"p{number}" for number in range(12)]
    pd.testing.assert_frame_equal(tables["people"], estimate(trials).people)
