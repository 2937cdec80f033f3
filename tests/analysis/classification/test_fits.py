import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, optimize, stats

from benchmarks.optimiser import log_likelihood as by_optimiser
from cuelab.analysis import Settings, bayes_factors, classify, simulate
from cuelab.analysis.classification.bayes import log_marginal
from cuelab.analysis.classification.times import prepare_times
from cuelab.data import InputError, cue_array
from cuelab.modelling import RULES, Model, ModelError, Noise, combine
from cuelab.modelling.fitting.likelihood import ordered_rates
from cuelab.stimuli import load_study

AS_THEY_ARE = {"winsorise": False, "detrend": False}
FLAWLESS = Noise(0, 0, 0)
EXP2 = load_study("jekel2014-exp2")
TABLE_B1 = EXP2.model_copy(update={"conditions": EXP2.conditions[1:], "phases": EXP2.phases[2:]})


def targets(participants, models=(), noise=None, seed=0):
    trials = simulate(TABLE_B1, participants, models, noise, seed, "constant").trials
    return trials[trials["role"] == "target"].reset_index(drop=True)


@pytest.fixture(scope="module")
def heck(shared):
    raw = pd.read_csv(shared / "people/heck2017_raw.csv")
    return raw.assign(participant=raw["vp"].astype(str), rt=raw["rt"] / 1000, v1=0.9, v2=0.8, v3=0.7, v4=0.6)


def test_the_closed_form_agrees_with_a_general_optimiser():
    trials = targets(3, ["base_rate+pcs", "negative+ttb", "ignore+random"])
    fits = classify(trials, Settings(**AS_THEY_ARE)).fits.set_index(["participant", "model"])
    for participant, own in trials.groupby("participant"):
        observed = (
            own["type"].astype(int).to_numpy(),
            np.where(own["choice"] == "A", 1, -1),
            own["rt"],
            own["confidence"],
        )
        for model in combine():
            prediction = model.predict(cue_array(own), TABLE_B1.environment(TABLE_B1.conditions[0]))
            expected = by_optimiser(prediction, *observed)
            assert fits.loc[(participant, model.name), "log_likelihood"] == pytest.approx(expected, abs=1e-4)


def test_bics_equal_those_of_the_authors_r_function(shared):
    raw = pd.read_csv(shared / "people/glockner2009.csv")
    trials = raw.set_axis(["participant", "dec", "type", "choice", "rt", "confidence"], axis=1)
    trials["choice"] = np.where(trials["choice"] == 1, "A", "B")
    predictions = pd.read_csv(shared / "people/glockner2009_predictions.csv")
    fits = classify(trials, Settings(bic_n="types", **AS_THEY_ARE), predictions).fits
    both = pd.read_csv(shared / "expected/glockner2009_bic.csv").merge(fits, on=["participant", "model"])
    assert len(both) == 38
    assert both["bic_y"].to_numpy() == pytest.approx(both["bic_x"].to_numpy(), abs=1e-3)


def test_time_residuals_equal_lme4s(heck, shared):
    settings = Settings(log_times=True, winsorise=False)
    prepared = prepare_times(
        heck["rt"].to_numpy(), heck["vp"].to_numpy(), heck["trial"].to_numpy(float), settings
    )
    both = heck.assign(ours=prepared.values).merge(
        pd.read_csv(shared / "expected/heck2017_time_residuals.csv")
    )
    assert len(both) == len(heck)
    assert np.abs(both["ours"] - both["resid"]).max() < 1e-3


def test_below_ten_participants_each_gets_an_own_line():
    rng = np.random.default_rng(0)
    person, position = np.repeat([4, 7], 30), np.tile(np.arange(30.0), 2)
    rt = 5 - person * position / 100 + rng.normal(0, 0.3, 60)
    prepared = prepare_times(rt, person, position, Settings(winsorise=False))
    assert prepared.values[:30] == pytest.approx(
        rt[:30] - np.polyval(np.polyfit(position[:30], rt[:30], 1), position[:30])
    )
    assert "own line" in prepared.note


def test_posteriors_equal_multinomineqs(heck, shared):
    ours = bayes_factors(heck.assign(type=heck["itemtype"])).pivot(
        index="participant", columns="model", values="posterior"
    )
    theirs = pd.read_csv(shared / "expected/heck2017_posteriors.csv", index_col="vp").rename(index=str)
    names = [
        "saturated",
        "log_odds",
        "probabilistic_wadd",
        "ttb",
        "probabilistic_ttb",
        "equal_weights",
        "random",
    ]
    assert np.abs(ours.loc[theirs.index, names].to_numpy() - theirs.to_numpy()).max() < 1e-4


def test_marginal_likelihood_equals_numerical_integration():
    def likelihood(first, second):
        return 8 * first**2 * (1 - first) ** 8 * second**3 * (1 - second) ** 2

    expected = integrate.dblquad(likelihood, 0, 0.5, 0, lambda second: second, epsabs=1e-14)[0]
    assert log_marginal([(2, 10), (3, 5)]) == pytest.approx(np.log(expected))


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(1, 9)), min_size=1, max_size=8))
def test_ordered_rates_equal_scipys_isotonic_regression(counts):
    errors, correct = np.array(counts, float).T
    expected = optimize.isotonic_regression(errors / (errors + correct), weights=errors + correct).x
    assert ordered_rates(errors, errors + correct) == pytest.approx(np.minimum(expected, 0.5))


def test_further_models_count_their_error_rates(heck):
    one = heck[heck["vp"] == 103].assign(type=lambda rows: rows["itemtype"])
    fits = (
        classify(one, Settings(models=("ttb", "further"), measures=("choice",)))
        .fits.groupby("integration")
        .first()
    )
    assert fits["parameters"].to_dict() == {
        "ttb": 1,
        "equal_weights": 1,
        "log_odds": 1,
        "probabilistic_wadd": one["logoddsdiff"].abs().round(6).nunique(),
        "probabilistic_ttb": one["ttbsteps"].nunique(),
        "saturated": 4,
    }
    likelihood = fits["log_likelihood"]
    assert likelihood["saturated"] >= likelihood["probabilistic_wadd"] > likelihood["log_odds"]


def test_flawless_participants_get_their_models_and_finite_fits():
    simulation = simulate(TABLE_B1, 15, combine(rules=RULES[:3]), FLAWLESS)
    result = classify(simulation.trials)
    for (_, true), best in zip(simulation.truth.iterrows(), result.table["best_models"], strict=True):
        assert f"{true['inference']}+{true['integration']}" in best.split("|")
    assert np.isfinite(result.fits["bic"]).all()
    flat = result.table.set_index("best_models").loc["discrimination_rate+ttb"]
    assert (flat["measures"], flat["error_rate"]) == ("choice", 0)
    assert "Time is constant" in flat["note"]
    assert "Confidence is constant" in flat["note"]


def test_identical_models_tie_and_share_one_prior():
    result = classify(targets(1, "positive+ttb", Noise(0.05)))
    assert result.table.loc[0, ["inference", "integration", "best_models"]].tolist() == [
        "unidentified",
        "ttb",
        "base_rate+ttb|positive+ttb",
    ]
    fits = result.fits.set_index("model")
    assert fits.loc[["positive+ttb", "ignore+random", "ignore+pcs"], "prior"].tolist() == pytest.approx(
        [1 / 30, 1 / 75, 1 / 15]
    )
    weights = fits["prior"] * np.exp(-(fits["bic"] - fits["bic"].min()) / 2)
    assert fits["posterior"].to_numpy() == pytest.approx(weights / weights.sum())
    assert result.table.loc[0, "posterior"] == pytest.approx(2 * fits.loc["positive+ttb", "posterior"])


@pytest.mark.parametrize(("errors", "status"), [(21, "classified"), (22, "unclassified")])
def test_the_cut_off_is_above_thirty_per_cent(errors, status):
    trials = targets(1, "base_rate+pcs", Noise(0, 0.2, 0.2))
    trials.loc[: errors - 1, "choice"] = trials["choice"].map({"A": "B", "B": "A"})
    assert classify(trials).table.loc[0, ["best_models", "status"]].tolist() == ["base_rate+pcs", status]


@given(st.integers(0, 99))
def test_neither_the_side_called_a_nor_the_order_of_rows_matters(seed):
    rng = np.random.default_rng(seed)
    trials = ONE_STUDY.copy()
    swapped, (a, b) = (
        rng.random(len(trials)) < 0.5,
        ([f"{option}{i}" for i in range(1, 5)] for option in "ab"),
    )
    trials.loc[swapped, a + b] = trials.loc[swapped, b + a].to_numpy()
    trials.loc[swapped, "choice"] = trials["choice"].map({"A": "B", "B": "A"})
    other = classify(trials.drop(columns="type").sample(frac=1, random_state=seed)).table
    pd.testing.assert_frame_equal(other.sort_values("participant", ignore_index=True), ITS_TABLE)


ONE_STUDY = targets(4)
ITS_TABLE = classify(ONE_STUDY).table


def test_g_squared_equals_scipys():
    trials = targets(1, "base_rate+wadd", seed=3)  # This model always chooses A.
    row = classify(trials, Settings(models=("base_rate+wadd",), misfit="chi2")).table.loc[0]
    counts = pd.crosstab(trials["type"], trials["choice"])
    expected = stats.chi2_contingency(counts, lambda_="log-likelihood")
    assert (row["misfit_g2"], row["misfit_p"]) == pytest.approx((expected.statistic, expected.pvalue))


def test_the_simulated_misfit_test_keeps_its_level_where_chi2_does_not_and_finds_a_misfit():
    study = load_study("graded-cues")
    trials = simulate(
        study.model_copy(update={"phases": study.phases[2:]}), 400, "ignore+ttb", Noise(0.25)
    ).trials

    def rejected(model, method):
        return (
            classify(trials, Settings((model,), ("choice",), misfit=method)).table["misfit_p"] <= 0.05
        ).mean()

    assert rejected("ignore+ttb", "simulation") < 0.07 < 0.15 < rejected("ignore+ttb", "chi2")
    wrong = classify(targets(20, "discrimination_rate+ttb", Noise(0.05)), Settings(("base_rate+ttb",))).table
    assert (wrong["misfit_p"] < 0.01).all()


def test_without_repeats_there_is_no_misfit_test_and_no_saturated_model():
    result = classify(ONE_STUDY.drop_duplicates(["participant", "type"]), Settings(("saturated",)))
    assert result.table["misfit_p"].isna().all()
    assert result.fits.query("integration == 'saturated'")["bic"].isna().all()
    assert any("No type of trial repeats" in note for note in result.notes)


def test_times_of_robots_and_interrupted_trials_are_not_used():
    assert set(classify(ONE_STUDY.assign(source="robot")).table["measures"]) == {"choice|confidence"}
    paused = np.arange(len(ONE_STUDY)) % 9 == 0
    marked = classify(ONE_STUDY.assign(rt=ONE_STUDY["rt"] + 500 * paused, interrupted=paused.astype(int)))
    pd.testing.assert_frame_equal(
        marked.table, classify(ONE_STUDY.assign(rt=ONE_STUDY["rt"].mask(paused))).table
    )


def test_confidence_at_one_end_of_the_slider_is_flagged():
    trials = ONE_STUDY.assign(confidence=ONE_STUDY["confidence"].mask(ONE_STUDY.index < 60, 100))
    assert classify(trials).table["note"].str.contains("end of the slider").tolist() == [
        True,
        False,
        False,
        False,
    ]


def test_studies_with_different_numbers_of_cues_classify_together_as_apart():
    other = simulate(load_study("jekel2014-exp3"), 3).trials
    other["participant"] += "x"
    together, apart = classify(pd.concat([ONE_STUDY, other])), [classify(ONE_STUDY), classify(other)]
    for name in "table", "delta_fits":
        expected = pd.concat([getattr(result, name) for result in apart], ignore_index=True)
        pd.testing.assert_frame_equal(getattr(together, name), expected)


def test_observed_and_predicted_responses():
    trials = targets(1, "discrimination_rate+pcs", Noise(0.1, 0.1, 0.1))
    responses = classify(trials, Settings(**AS_THEY_ARE)).responses.set_index("type").sort_index()
    means = (
        trials.assign(share_a=trials["choice"] == "A", time=trials["rt"])
        .groupby("type")[["share_a", "time"]]
        .mean()
    )
    pd.testing.assert_frame_equal(responses[["share_a", "time"]], means, check_index_type=False)
    assert "".join(np.where(responses["predicted_choice"] > 0.5, "A", "B")) == "BBABBAA"
    assert responses["predicted_time"].to_numpy() == pytest.approx(responses["time"], abs=0.3)


def test_a_users_own_mechanism_competes():
    def half_negative(cues, environment):
        return np.nan_to_num(cues, nan=-0.3)

    own = Model(half_negative, Model.named("ignore+wadd").rule)
    result = classify(targets(2, own, Noise(0.05, 0.1, 0.1)), Settings((own,)))
    assert set(result.table["best_models"]) == {"half_negative+wadd"}
    assert "half_negative" in set(result.delta_fits["inference"])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda trials: trials.drop(columns="base_rate"), "base rate and discrimination rate are needed"),
        (lambda trials: trials.drop(columns="v4"), "as many validities"),
        (lambda trials: trials.assign(choice="left"), "Choices are A or B"),
        (lambda trials: trials.assign(phase="main"), "Phases: main"),
        (lambda trials: trials.replace(-1, 0), "coded 1 and -1"),
    ],
)
def test_unusable_tables_are_refused(change, message):
    with pytest.raises((InputError, ModelError), match=message):
        classify(change(ONE_STUDY))
