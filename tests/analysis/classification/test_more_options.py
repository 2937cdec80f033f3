"""MM-ML among more than two options, and the trial table's newer columns."""

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats

from cuelab.analysis import Settings, classify, simulate
from cuelab.analysis.classification import bayes_factors
from cuelab.analysis.classification.evidence import gather
from cuelab.data import InputError, cue_array, cue_table
from cuelab.data.trials import named_options, option_letters
from cuelab.modelling import Environment, GradedEnvironment, Model
from cuelab.modelling.responses import choose
from cuelab.stimuli import environments
from cuelab.stimuli.patterns import parse
from cuelab.stimuli.situations import distinct_trials

VALIDITIES = (0.8, 0.75, 0.7, 0.65, 0.6)
CHOICES = Settings(measures=("choice",))


def answered(model, environment, cues, rng, lapse=0.1):
    """`cues` has the shape (person, trial, cue, option)."""
    people, trials, _, options = cues.shape
    cues = np.concatenate(cues)
    best = Model.named(model).predict(cues, environment).best
    chances = lapse / options + (1 - lapse) * best / best.sum(axis=1, keepdims=True)
    return cue_table(cues).assign(
        participant=np.repeat([f"{model} {person}" for person in range(people)], trials),
        choice=np.array(list("ABCDEFGH"))[choose(chances, rng)],
        **{f"v{cue}": validity for cue, validity in enumerate(environment.validities, 1)},
    )


def one_type(counts, pattern="-+-- ++++"):
    cues = np.repeat(parse(pattern)[None], sum(counts), axis=0)
    return cue_table(cues).assign(participant="1", v1=0.8, v2=0.7, choice=np.repeat(list("ABCD"), counts))


@pytest.mark.parametrize("rule", ["ttb", "wadd"])
def test_among_four_options_ttb_and_wadd_are_told_apart_nine_times_in_ten(rule):
    rng, environment = np.random.default_rng(0), Environment(VALIDITIES, options=4)
    trials = answered(f"ignore+{rule}", environment, rng.choice([-1.0, 1.0], (100, 80, 5, 4)), rng)
    fits = classify(trials, CHOICES).fits.query("inference == 'ignore'")
    bic = fits.pivot(index="participant", columns="integration", values="bic")
    assert (bic[rule] < bic[{"ttb": "wadd", "wadd": "ttb"}[rule]]).mean() >= 0.9


def test_the_likelihood_is_multinomial_with_errors_spread_evenly():
    counts = [3, 9, 0, 1]
    result = classify(one_type(counts), Settings(models=("saturated",)))
    fits = result.fits.query("inference == 'ignore'").set_index("integration")
    rates = {"ttb": np.array([4, 27, 4, 4]) / 39, "random": [0.25] * 4, "saturated": np.divide(counts, 13)}
    for rule, chances in rates.items():
        assert fits.loc[rule, "log_likelihood"] == pytest.approx(
            stats.multinomial.logpmf(counts, 13, chances)
        )
    assert fits.loc[list(rates), "parameters"].tolist() == [1, 0, 3]
    shares = result.responses[["share_a", "share_b", "share_c", "share_d"]]
    assert shares.to_numpy()[0] == pytest.approx(rates["saturated"])


def test_the_marginal_likelihood_is_the_integral_up_to_chance():
    counts = [3, 9, 0, 1]
    found = bayes_factors(one_type(counts)).set_index("model")["log_marginal_likelihood"]
    area = integrate.quad(lambda e: stats.multinomial.pmf(counts, 13, [e / 3, 1 - e, e / 3, e / 3]), 0, 0.75)[
        0
    ]
    assert found["ttb"] == pytest.approx(np.log(area / 0.75))
    assert found["saturated"] == pytest.approx(stats.dirichlet_multinomial.logpmf(counts, [1] * 4, 13))


@pytest.mark.parametrize(("wrong", "status"), [(14, "classified"), (16, "unclassified")])
def test_the_cutoff_rises_with_the_error_rate_of_guessing(wrong, status):
    table = classify(one_type([wrong, 100 - 3 * wrong, wrong, wrong])).table  # .3 becomes .45.
    assert (table.loc[0, "status"], table.loc[0, "error_rate"]) == (status, pytest.approx(0.03 * wrong))


def test_misfit_keeps_its_level_and_sees_errors_that_all_go_one_way():
    rng, environment = np.random.default_rng(1), Environment(VALIDITIES, options=4)
    patterns = rng.choice([-1.0, 1.0], (6, 5, 4))
    patterns[0], patterns[1, :, 0] = 1, patterns[1, :, 1]
    trials = answered("ignore+wadd", environment, np.tile(patterns, (300, 6, 1, 1)), rng, lapse=0.3)
    assert 0.015 < (classify(trials, CHOICES).table["misfit_p"] < 0.05).mean() < 0.085
    assert classify(one_type([12, 40, 0, 0])).table.loc[0, "misfit_p"] < 0.01


def test_conditions_with_other_options_and_cues_are_fitted_as_if_alone():
    rng, parts = np.random.default_rng(2), []
    for count, options in (2, 5), (4, 2), (3, 3):
        environment = GradedEnvironment(VALIDITIES[:count], options=options)
        cues = rng.integers(-5, 6, (3, 60, count, options)) / 5
        part = answered("ignore+delta_0.25", environment, cues, rng, lapse=0.05)
        parts.append(part.assign(condition=options, scale_low=-1, scale_high=1, confidence=rng.random(180)))
    settings = Settings(models=("delta", "fitted_pcs"))
    joint = classify(pd.concat(parts), settings)
    for part in parts:
        alone = classify(part, settings)
        for name, column in ("fits", "bic"), ("delta_fits", "delta_low"), ("cross_validation", "accuracy"):
            ours = getattr(joint, name).query(f"condition == {part['condition'][0]}")
            assert ours[column].to_numpy() == pytest.approx(getattr(alone, name)[column].to_numpy())
    deltas = joint.delta_fits
    assert ((deltas["likelihood_low"] <= 0.25) & (deltas["likelihood_high"] > 0.25)).all()
    assert deltas["delta"].median() == pytest.approx(0.25)


def test_callaways_trials_are_classified_and_the_fit_counts_their_errors(shared):
    trials = pd.read_csv(shared / "people/callaway2023.csv").assign(scale_low=0, scale_high=10)
    trials = trials.query("participant <= 40")
    fits = (
        classify(trials, CHOICES).fits.query("model == 'ignore+wadd'").set_index(["participant", "condition"])
    )
    weights = trials.filter(regex=r"^v\d").to_numpy() - 0.5
    values = np.transpose([np.nansum(trials.filter(regex=rf"^{o}\d") * weights, axis=1) for o in "abcde"])
    top = values > values.max(axis=1, keepdims=True) - 1e-9
    wrong = ~top[np.arange(len(trials)), trials["choice"].map("ABCDE".index)]
    raw = pd.Series(wrong, trials.index).groupby([trials["participant"], trials["condition"]]).mean()
    clear = raw[(raw < 0.5) & raw.index.get_level_values(1).str.startswith("5 options")]
    assert len(clear) > 10
    assert fits.loc[clear.index, "error_rate"].to_numpy() == pytest.approx(clear.to_numpy())


def test_own_predictions_may_name_any_option():
    trials = pd.DataFrame({"participant": "1", "type": list("112233"), "choice": list("CCAACB")})
    predictions = pd.DataFrame({"model": "mine", "type": list("123"), "choice": ["C", "A|B", "guess"]})
    fit = classify(trials, CHOICES, predictions).fits.iloc[0]
    assert (fit["error_rate"], fit["log_likelihood"]) == pytest.approx((0, np.log(1 / 4 * 2 / 9)))


def test_a_price_is_turned_round_and_preferences_need_no_validities():
    trials = cue_table(np.array([[[50, 150, 100], [5, 1, np.nan]]])).assign(
        preferences=1, worst1=150, best1=50, scale_low=1, scale_high=5
    )
    ((environment, _, cues),) = environments(trials)
    assert environment.preferences and environment.options == 3 and len(set(environment.validities)) == 1
    np.testing.assert_array_equal(cues[0], [[1, -1, 0], [1, -1, np.nan]])


def test_an_option_without_any_value_counts_only_where_the_table_says_so():
    trials = one_type([1, 1, 1, 1], "-+-? +++?").assign(base_rate=0.5, discrimination_rate=0.5)
    with pytest.raises(InputError, match="column named options"):
        classify(trials)
    assert gather(trials.assign(options=4), CHOICES, None).options.tolist() == [4] * 4


def test_units_phases_and_disrupted_trials_are_the_callers_choice():
    trials = one_type([1, 5, 1, 1]).assign(phase="learning", block=[1, 2] * 4, disrupted=[1, *[None] * 7])
    evidence = gather(trials, CHOICES, None, by=("participant", "block"))
    assert dict(zip(evidence.units["block"], evidence.cells.unit_trials, strict=True)) == {1: 3, 2: 4}
    assert "left out: 1" in evidence.notes[0]
    assert classify(trials, Settings(disrupted=True)).table["trials"].tolist() == [8]
    assert len(classify(pd.concat([trials, trials[1:3].assign(phase="test")])).trials) == 2


def test_tied_options_are_spelt_and_read_back():
    marked = np.array([[0, 1, 0], [1, 0, 1], [1, 1, 1]], bool)
    assert option_letters(marked).tolist() == ["B", "A|C", "either"]
    assert (named_options(pd.Series(option_letters(marked)), 3) == marked).all()


@pytest.mark.parametrize("study", ["jekel2014-exp1", "four-stocks", "hotels"])
def test_patterns_and_distinct_trials_give_back_every_trials_cues(study):
    evidence = gather(simulate(study, 4).trials, CHOICES, None)
    pairs = zip(evidence.environments(), environments(evidence.trials), strict=True)
    for (environment, rows, cues), expected in pairs:
        assert environment == expected[0] and (rows == expected[1]).all()
        np.testing.assert_allclose(cues, expected[2])
    examples, codes = distinct_trials(evidence.trials)
    assert len(examples) < len(codes)
    np.testing.assert_array_equal(cue_array(examples)[codes], cue_array(evidence.trials))
