"""The analyses on tables small enough to work out by hand."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

from cuelab.analysis import Settings, group
from cuelab.analysis.group.conditions import planned_pairs
from cuelab.data import cue_table
from cuelab.stimuli import load_study, plan

NAN = np.nan
RATES = {"br": (0.73, 0.55), "eq": (0.67, 0.67), "dr": (0.55, 0.9)}
INDICATOR = [[NAN, 1], [1, -1], [1, 1], [1, 1]]  # Table B.1's first type: A with the base rate


def trials(cues, condition="dr", participant="p", **columns):
    rates = dict(zip(["base_rate", "discrimination_rate"], RATES[condition], strict=True))
    validities = {"v1": 0.9, "v2": 0.8, "v3": 0.7, "v4": 0.65}
    labels = {"participant": participant, "condition": condition}
    return cue_table(np.array(cues, float)).assign(**labels, **validities, **rates, **columns)


@pytest.fixture
def conditions():
    return group.describe_conditions(pd.concat(trials([INDICATOR], name) for name in ["dr", "eq", "br"]))


def classified(counts, condition):
    rows = [
        (model, *model.split("+"), "classified", 0.5) for model, count in counts.items() for _ in range(count)
    ]
    table = pd.DataFrame(rows, columns=["best_models", "inference", "integration", "status", "misfit_p"])
    table["best_rules"] = table["integration"]
    return table.assign(condition=condition, participant=condition + table.index.astype(str), error_rate=0.1)


def test_the_papers_conditions_match_the_papers_mechanisms(conditions):
    assert conditions["matching"].to_dict() == {"br": "base_rate", "eq": "", "dr": "discrimination_rate"}
    assert planned_pairs(conditions) == ([("br", "dr")], True)


def test_a_base_rate_below_a_half_is_as_informative_as_one_above():
    rare = trials([INDICATOR], "br").assign(base_rate=0.27)
    assert group.describe_conditions(rare)["matching"].tolist() == ["base_rate"]


def test_means_have_scipys_95_per_cent_intervals():
    shares = np.array([0.4, 0.5, 0.55, 0.7, 0.45])
    row = group.summarise(pd.DataFrame({"condition": "a", "share": shares}), "share").iloc[0]
    assert (row["low"], row["high"]) == pytest.approx(stats.ttest_1samp(shares, 0).confidence_interval(0.95))
    row = group.summarise(pd.DataFrame({"condition": "a", "share": [0, 1]}), "share").iloc[0]
    assert (row["low"], row["high"]) == (0, 1)


def test_conditions_without_rates_are_all_compared_two_tailed():
    rng = np.random.default_rng(0)
    values = pd.DataFrame({"participant": range(60), "condition": np.repeat(["a", "b", "c"], 20)})
    values["adherence"] = rng.normal(np.repeat([0, 0.3, 1], 20))
    a, b, c = values["adherence"].to_numpy().reshape(3, 20)
    raw = [stats.ttest_ind(*pair).pvalue for pair in [(a, b), (a, c), (b, c)]]
    tests = group.adherence_tests(values, group.describe_conditions(values))
    holm = np.maximum.accumulate(np.sort(raw) * [3, 2, 1])
    assert tests["p"].to_numpy()[np.argsort(raw)] == pytest.approx(holm)
    assert tests["holm"].all()
    assert (tests["tails"] == 2).all()


def test_adherence_counts_indicator_patterns_and_their_mirror_images_only():
    other = [[-1, 1], [1, -1], [1, -1], [NAN, -1]]
    shown = [INDICATOR, INDICATOR, np.flip(INDICATOR, 1), np.flip(INDICATOR, 1), other]
    found = group.adherence(trials(shown, choice=list("ABBBA")))
    assert found[["trials", "adherence"]].to_numpy().tolist() == [[4, 0.75]]


def test_performance_takes_either_choice_at_even_odds():
    clear, even = [[1, -1]] * 4, [[1, 1]] * 4
    shown = trials([clear, clear, even, even], participant="dr0", choice=list("ABAB"))
    assert group.performance(shown, classified({"ignore+ttb": 1}, "dr"))["performance"].tolist() == [0.75]


def test_performance_is_tested_where_a_mechanism_matches(conditions):
    scores = classified({"discrimination_rate+wadd": 20, "negative+ttb": 30}, "dr")
    scores["performance"] = np.random.default_rng(0).normal(np.repeat([0.8, 0.7], [20, 30]), 0.1)
    base, discrimination = group.performance_tests(scores, conditions).to_dict("records")
    groups = scores["performance"][:20], scores["performance"][20:]
    assert discrimination["p"] == pytest.approx(stats.ttest_ind(*groups, equal_var=False).pvalue / 2)
    assert "two participants" in base["reason"]
    assert (base["variable"], base["condition"], base["measure"]) == (
        "performance",
        "br",
        "performance in br",
    )
    scores["performance"] *= -1
    assert group.performance_tests(scores, conditions)["p"][1] > 0.95


def test_cross_table_and_shares_with_and_without_misfits():
    table = classified({"base_rate+wadd": 4, "negative+ttb": 3, "unidentified+random": 1}, "br")
    table.loc[0, "status"], table.loc[4, "misfit_p"], table.loc[5, "misfit_p"] = "unclassified", 0.01, NAN
    cross = group.cross_table(table).set_index("inference")
    assert cross.columns.tolist() == ["condition", "wadd", "ttb", "random", "unclassified", "total"]
    assert cross["total"].to_dict() == {"base_rate": 3, "negative": 3, "unidentified": 2}
    shares = group.strategy_shares(table, misfits=False)
    assert shares["count"].tolist() == [0, 3, 0, 2, 0, 2]
    assert shares[["low", "high"]].T.to_numpy() == pytest.approx(
        np.array(proportion_confint(shares["count"], 7, method="beta"))
    )


def test_rules_that_tie_are_named():
    table = classified({"negative+unidentified": 2, "negative+wadd": 1}, "br")
    table.loc[:1, "best_rules"] = "wadd|pcs"
    shares = group.strategy_shares(table, "integration")
    assert dict(zip(shares["integration"], shares["count"], strict=True)) == {"wadd": 1, "wadd|pcs": 2}


def test_the_design_chooses_between_stuart_maxwell_and_chi_squared(conditions):
    first = classified({"base_rate+wadd": 8, "discrimination_rate+wadd": 2}, "br")
    second = classified({"base_rate+wadd": 1, "discrimination_rate+wadd": 9}, "dr")
    between = group.strategy_tests(pd.concat([first, second]), conditions)
    assert between["test"].tolist() == ["χ²", ""]
    assert between["note"][1] == "Left out: everyone is in the same class."
    same_people = pd.concat([first, second.assign(participant=first["participant"])[:-1]])
    within = group.strategy_tests(same_people, conditions).iloc[0]
    assert (within["test"], within["n"], within["p"]) == ("Stuart–Maxwell", 9, pytest.approx(2 / 2**7))
    assert within["note"] == "1 in only one condition left out."


def test_classes_are_also_compared_without_misfits_and_among_the_identified(conditions):
    first = classified({"base_rate+wadd": 8, "unidentified+ttb": 3}, "br")
    table = pd.concat([first, classified({"negative+wadd": 9}, "dr")], ignore_index=True)
    table.loc[:1, "misfit_p"] = 0.04
    tests = group.strategy_tests(table, conditions).query("variable == 'inference'")
    assert dict(zip(tests["among"], tests["n"], strict=True)) == {
        "": 20,
        "without misfits": 18,
        "identified": 17,
    }
    assert group.fit_summary(table)["misfits"].tolist() == [2, 0]


def test_inferences_are_matched_to_their_question_marks():
    two = [[1, NAN], [NAN, -1], [1, 1], [1, 1]]
    one = [[1, 1], [1, 1], [NAN, 1], [1, 1]]
    found = group.inferences(trials([two, one, one], inferred1=[-1, 1, NAN], inferred2=[1, NAN, NAN]))
    assert found.iloc[0, 2:].tolist() == pytest.approx([2 / 3, 2 / 3, 1 / 2])


def test_always_answering_plus_is_no_adaptation_in_the_conflict_measure():
    study = load_study("jekel2014-exp2")
    asked = pd.concat(plan(study, slot).assign(participant=str(slot)) for slot in range(8))
    asked["inferred1"] = np.where(asked["phase"] == "inference", 1, NAN)
    means = group.inferences(asked).groupby("condition").mean(numeric_only=True)
    assert np.ptp(means["follows_discrimination_rate"]) > 0.1
    assert means["base_rate_in_conflict"].tolist() == [1, 1]


def test_learning_curves_follow_the_order_of_trials():
    shown = trials([[[1, -1], [1, -1], [1, -1], [1, NAN]]] * 20, trial=range(1, 21), better="B", hidden1=-1)
    shown = shown.assign(
        phase=np.repeat(["learning", "inference"], 10), choice=np.repeat(["B", "A"], [5, 15])
    )
    shown["inferred1"] = np.repeat([NAN, 1, -1], [10, 4, 6])
    curve = group.learning_curves(shown[::-1])
    assert curve["trial"].tolist() == list(range(2, 21, 2))
    assert curve["rational"].tolist() == [0, 0, 0.5] + [1] * 7 == (1 - curve["better"]).tolist()
    assert curve["inferred"].fillna(-1).tolist() == [-1] * 5 + [0, 0, 1, 1, 1]
    many = pd.concat(curve.assign(participant=str(i)) for i in range(6))
    assert group.learning_tests(many)[["difference", "p"]].to_numpy()[0].tolist() == [1, 2 / 2**6]


def test_among_three_options_every_choice_counts_towards_the_better_one():
    shown = trials([[[1, -1, -1]] * 4] * 40, "br", trial=range(1, 41), phase="learning", better="C")
    curve = group.learning_curves(shown.assign(choice=list("ABCC") * 10))
    assert curve["better"].tolist() == [0.5] * 10


def test_among_three_options_adherence_is_to_the_base_rates_option_wherever_it_stands():
    # The first option is worst on every cue. Beside two minuses, only the discrimination rate expects a plus.
    cues = [[-1, -1, NAN], [-1, 1, -1], [-1, 1, 1], [-1, 1, 1]]
    shown = trials([cues] * 5, choice=list("BBBCA")).assign(base_rate=0.4, discrimination_rate=0.6)
    assert group.adherence(shown)[["trials", "adherence"]].to_numpy().tolist() == [[4, 0.75]]


def test_estimates_are_set_against_the_conditions_rates(conditions):
    estimates = pd.DataFrame({"participant": list("abcdef"), "condition": ["br"] * 3 + ["dr"] * 3})
    estimates = estimates.assign(phase="test", base_rate_estimate=0.5, discrimination_rate_estimate=0.55)
    estimates.loc[3:, "discrimination_rate_estimate"] = 0.9
    rates = group.subjective_rates(estimates, conditions)
    assert rates["error"].tolist() == pytest.approx([-0.23] * 3 + [-0.05] * 3 + [0] * 6)
    tests = group.estimate_tests(rates, conditions).set_index("measure")
    assert tests.loc["discrimination_rate_estimate", "p"] == 2 / 20
    assert tests.loc["absolute error", "difference"] == pytest.approx(0.14)


def test_a_timeout_is_neither_an_error_nor_a_choice():
    shown = trials([INDICATOR] * 3, participant="dr0", choice=["B", None, ""], timeout=[0, 1, 1])
    assert group.adherence(shown)[["trials", "adherence"]].to_numpy().tolist() == [[1, 0]]
    assert group.performance(shown, classified({"ignore+ttb": 1}, "dr"))["trials"].tolist() == [1]


def test_raw_choices_on_adaptive_trials_are_not_compared():
    shown = pd.concat(trials([INDICATOR], name, f"{name}0", choice="A", adaptive=1) for name in ["br", "dr"])
    conditions, table = group.describe_conditions(shown), classified({"ignore+ttb": 1}, "dr")
    for tests in (
        group.adherence_tests(group.adherence(shown), conditions),
        group.performance_tests(group.performance(shown, table), conditions),
    ):
        assert tests["p"].isna().all()
        assert "adaptively" in tests["reason"][0]
    assert "adaptively" in group.confound(shown)


def test_conditions_are_confounded_by_other_patterns_or_validities_but_not_by_sides():
    first, other = trials([INDICATOR], "br"), [[1, -1]] * 4
    assert group.confound(pd.concat([first, trials([np.flip(INDICATOR, 1)] * 2)])) == ""
    assert "patterns" in group.confound(pd.concat([first, trials([INDICATOR, other])]))
    assert "validities" in group.confound(pd.concat([first, trials([INDICATOR]).assign(v1=0.95)]))
    assert not group.same_patterns(pd.DataFrame({"condition": ["a", "b"], "type": [1, 2]}))


@pytest.mark.parametrize("factors", [True, False])
def test_crossed_conditions_are_compared_with_all_else_equal(factors):
    cells = [
        trials([INDICATOR], rates, deadline=deadline, factor_rates=rates, factor_pace=pace).assign(
            condition=f"{rates} {pace}", condition_label=f"{rates.upper()}, {pace}"
        )
        for rates in ("dr", "br")
        for pace, deadline in (("fast", 2), ("slow", NAN))
    ]
    shown = pd.concat(cells)
    conditions = group.describe_conditions(shown if factors else shown.filter(regex="^(?!factor_)"))
    assert conditions.loc["br fast", ["label", "deadline", "v2"]].tolist() == ["BR, fast", 2, 0.8]
    assert planned_pairs(conditions) == ([("br fast", "dr fast"), ("br slow", "dr slow")], True)
    table = pd.concat(classified({"ignore+ttb": 3, "ignore+wadd": 3}, name) for name in conditions.index)
    tests = group.strategy_tests(table, conditions).query("variable == 'integration'")
    pairs = set(zip(tests["first"], tests["second"], strict=True))
    assert ("br fast", "br slow") in pairs
    assert (("br fast", "dr slow") in pairs) != factors


def test_the_summary_of_fits_has_the_error_rates_mean_and_sd():
    table = classified({"ignore+ttb": 3}, "dr").assign(error_rate=[0.1, 0.2, 0.3])
    assert group.fit_summary(table).iloc[0, -2:].tolist() == pytest.approx([0.2, 0.1])


def test_a_delta_covers_the_tied_mechanisms_and_counts_only_for_those_who_search():
    people = pd.DataFrame({"participant": ["tied", "erratic", "adder"], "condition": "c"})
    fits = people.iloc[[0, 0, 1, 2]].assign(inference=["ignore", "negative", "ignore", "ignore"], bic=10.0)
    fits = fits.assign(delta=[0.1, 0.2, 0.1, 0.1], error_rate=[0.1, 0.1, 0.4, 0.1], bic_difference=0)
    for name in ("delta", "likelihood"):
        fits[f"{name}_low"], fits[f"{name}_high"] = fits["delta"] - 0.05, fits["delta"] + 0.05
    table = people.assign(integration=["delta", "delta", "wadd"], bic=[10, 10, 5])
    found = group.best_deltas(SimpleNamespace(delta_fits=fits, table=table, settings=Settings()))
    assert found["searches"].tolist() == [True, False, False]
    tied = found.loc[0, ["delta", "delta_low", "delta_high", "likelihood_low", "likelihood_high"]]
    assert tied.tolist() == pytest.approx([NAN, 0.05, 0.25, 0.05, 0.25], nan_ok=True)
