"""The mixture's parts against sums, integrals and distributions that are worked out another way."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.special import expit, logsumexp

from benchmarks.sample import Sample, table_b1
from cuelab.analysis import estimate
from cuelab.modelling import Environment
from cuelab.modelling.behaviour import conflicts
from cuelab.modelling.fitting.cells import Cells
from cuelab.modelling.fitting.repertoire import Repertoire
from cuelab.modelling.mixture import Candidates, fit, likelihood
from cuelab.modelling.mixture.families import weights_of
from cuelab.modelling.mixture.measures import log_gain
from cuelab.modelling.mixture.shares import draw_kinds, mean_with_interval
from cuelab.stimuli.patterns import parse

ENVIRONMENT, PATTERNS = table_b1()


def test_the_likelihood_of_places_on_the_square_equals_one_summed_trial_by_trial(monkeypatch):
    monkeypatch.setattr(likelihood, "PATTERNS", 3)
    rng, candidates = np.random.default_rng(0), Candidates.of(Repertoire.of((), [(ENVIRONMENT, PATTERNS)]))
    unit, pattern, choice = np.arange(30) // 10, rng.integers(7, size=30), rng.integers(2, size=30)
    cells = Cells.tally(unit, pattern, pattern, {"choice": 1.0 * choice}, True)
    ours = likelihood.Likelihood.of(candidates, cells, np.array([0, 2]))

    own = (candidates.mechanism == "between") & (candidates.rule == "graded")
    values = {name: each[..., own] for name, each in candidates.parameters.items()}
    plus, minus = (values[name][:, None, None] for name in ("beside_plus", "beside_minus"))
    logs = 0
    for cues, chosen in zip(PATTERNS[pattern[20:]], choice[20:], strict=True):
        filled = np.where(np.isnan(cues), np.where(cues[:, ::-1] > 0, plus, minus), cues)
        lead = (weights_of(values, ENVIRONMENT) * (filled[..., chosen] - filled[..., 1 - chosen])).sum(
            axis=1
        ) / 2
        logs += np.log(values["lapse"] / 2 + (1 - values["lapse"]) * expit(values["sensitivity"] * lead))
    expected = np.maximum(logs - ours.log_best[1], -60)
    assert np.log(ours.choices[1][:, own]) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("correlation", [-0.4, -0.1, 0.0, 0.2, 0.6])
def test_the_gain_of_a_rising_line_equals_its_numerical_integral(correlation):
    count, g = 35, 35 / 4
    # Standardised x and y, on a grid of the slope in residual SDs, and of the log of 1 / residual SD.
    effect, precision = (np.arange(400) + 0.5) / 100, np.exp(np.linspace(-1, 1.5, 400))[:, None]
    prior = -(effect**2) * count / g / 2
    flat = (count - 1) * np.log(precision) - count * precision**2 / 2
    sloped = flat + count * (correlation * precision * effect - effect**2 / 2) + prior - logsumexp(prior)
    assert log_gain(np.array(correlation), count, g) == pytest.approx(
        logsumexp(sloped) - logsumexp(flat), abs=0.1
    )


def test_both_sets_of_shares_are_drawn_from_their_beta_posteriors():
    evidence = np.repeat(np.eye(4).reshape(4, 2, 2), [9, 3, 2, 6], axis=0)
    counts, shares = draw_kinds(evidence, (np.ones(2), np.array([2, 0.5])), np.random.default_rng(0))
    assert (counts == [[9, 3], [2, 6]]).all()
    for drawn, beta in (shares.sum(axis=2), stats.beta(13, 9)), (shares.sum(axis=1), stats.beta(13, 9.5)):
        assert np.quantile(drawn[:, 0], [0.025, 0.5, 0.975]) == pytest.approx(
            beta.ppf([0.025, 0.5, 0.975]), abs=0.02
        )


@pytest.mark.parametrize("seed", range(3))
def test_many_people_who_say_nothing_leave_the_prior_as_it_is(seed):
    priors = np.array([1.0, 2.0]), np.ones(1)
    drawn = draw_kinds(np.ones((400, 2, 1)), priors, np.random.default_rng(seed))[1][:, 0, 0]
    quantiles = [0.025, 0.5, 0.975]
    assert np.quantile(drawn, quantiles) == pytest.approx(stats.beta(1, 2).ppf(quantiles), abs=0.08)


@given(st.integers(0, 40), st.integers(1, 40))
def test_the_share_of_people_whose_kind_is_certain_has_the_clopper_pearson_interval(some, others):
    found = mean_with_interval(np.tile([others, some], (20_000, 1)), np.arange(2.0), np.random.default_rng(0))
    exact = stats.binomtest(some, some + others).proportion_ci()
    assert found == pytest.approx([some / (some + others), *exact], abs=0.01)


def test_people_outside_the_sample_that_is_learned_from_are_estimated_alike(monkeypatch):
    trials = Sample.of("graded", 150, np.random.default_rng(1)).trials(ENVIRONMENT, PATTERNS)
    whole = estimate(trials)
    monkeypatch.setattr(fit, "MOST_TO_LEARN_FROM", 100)
    monkeypatch.setattr(fit, "UNITS", 16)
    part = estimate(trials)
    assert (part.probabilities["probability"] - whole.probabilities["probability"]).abs().mean() < 0.01
    both = pd.merge(whole.parameters, part.parameters, on=["participant", "parameter"]).query(
        "parameter == 'best_cue'"
    )
    assert both["estimate_x"].corr(both["estimate_y"]) > 0.98


@pytest.mark.parametrize("most_kept", [0, 100])
def test_parameters_come_out_the_same_when_noise_is_averaged_out_first(monkeypatch, most_kept):
    trials = Sample.of("graded", 40, np.random.default_rng(1)).trials(ENVIRONMENT, PATTERNS)
    monkeypatch.setattr(fit, "MOST_TO_LEARN_FROM", 16)
    monkeypatch.setattr(fit, "UNITS", 8)
    monkeypatch.setattr(fit, "MOST_KEPT", most_kept)
    found, names, key = estimate(trials), ["best_cue", "steepness"], ["participant", "parameter"]
    quick = found.parameters_named(names).set_index(key)
    assert len(quick) == len(names) * trials["participant"].nunique()
    pd.testing.assert_frame_equal(quick, found.parameters.set_index(key).loc[quick.index], atol=1e-4)


@pytest.mark.parametrize(
    ("pattern", "best"),
    [
        ("+- -+ -+", 0),
        ("++ -+ +- +-", 1),
        ("+- -+ ++", -1),  # A tie is no outvoting.
        ("-+ +- +- ?-", 1),
        ("+? -+ -+", -1),  # Whether the best cue discriminates depends on the ?.
        ("+- -+ -?", -1),
        ("-+- +-- +--", 1),
    ],
)
def test_in_a_conflict_the_best_cue_is_outvoted_whatever_is_missing(pattern, best):
    cues = parse(pattern)[None]
    environment = Environment((0.9, 0.8, 0.7, 0.6)[: cues.shape[1]], 0.5, 0.6, options=cues.shape[2])
    assert conflicts(cues, environment).tolist() == [best]


def test_some_variants_predict_as_they_do_among_all():
    candidates = Candidates.of(Repertoire.of(("delta", "fitted_pcs"), [(ENVIRONMENT, PATTERNS)]))
    patterns, variants = np.array([1, 4]), np.arange(0, candidates.shape[1], 7)
    for some, whole in zip(candidates.predict(patterns, variants), candidates.predict(patterns), strict=True):
        assert some == pytest.approx(whole[..., variants], abs=1e-6)
