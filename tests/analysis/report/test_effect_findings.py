"""What the report says of the planned test and the exploratory ones."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from cuelab.analysis import Settings, analyse, simulate
from cuelab.analysis.manuscript.methods import methods_paragraphs
from cuelab.analysis.report.findings import effects, strategies
from cuelab.analysis.report.findings.behind import raw_counts
from cuelab.stimuli import Study, remarks

from .said import BASE, IN_BASE, IN_RATE, RATE, Altered, Said, mostly, plain


def test_the_hypothesis_comes_first_and_the_rest_is_exploratory(adapting):
    assert re.match(
        rf"As hypothesised, the share of people who use the discrimination rate was \d\d\.\d percentage points "
        rf"higher in {IN_RATE} than in {IN_BASE} \(95% CI \[\S+ \S+\]; one-sided p < .001\)\. Where “discrim",
        adapting.headlines[0],
    )
    assert adapting.statements.startswith("As hypothesised")
    assert all("adjusted p" not in line or line.startswith("Exploratory") for line in adapting.headlines)
    assert re.search(rf"base rate was higher in {IN_BASE} \(\d+%\) than in {IN_RATE}", adapting.statements)


@pytest.mark.parametrize(
    ("row", "said", "unsaid"),
    [
        (
            {"p": 0.3, "p_adjusted": 0.3, "estimate": 0.02, "low": -0.05, "high": 0.09, "bound": 0.09},
            "was not supported: .* 2.0 percentage points higher in “Mostly unlike”.* up to 9.0 percentage points",
            "the same",
        ),
        (
            {"p": 0.9, "p_adjusted": 0.9, "estimate": -0.04, "low": -0.09, "high": 0.01, "bound": 0.09},
            "not supported: .* in the hypothesised direction, the data allow a difference of up to 1.0 percentage",
            "up to 9.0",
        ),
        (
            {"p": 0.99, "p_adjusted": 0.99, "estimate": -0.2, "low": -0.3, "high": -0.1},
            r"was contradicted: .* 20.0 percentage points higher in “Mostly good” .*\[10.0, 30.0\]",
            "As hypothesised",
        ),
        (
            {"p": 0.4, "p_adjusted": 0.4, "estimate": 0.1, "low": -1.7, "high": 1.9, "bound": 1.9},
            "too few to rule out a difference of any size",
            "up to",
        ),
        (
            {"term": "pace:pay", "contrast": "(fast − free) × (low − high)", "estimate": -0.2},
            "difference in .*, “fast” minus “free”, was 20.0 percentage points higher in “high” than in “low”",
            "×",
        ),
        (
            {"name": "weight_1", "outcome": "weight_1", "p_adjusted": 0.3, "low": -0.05, "high": 0.09},
            "up to 9.0 percentage points, as far as these patterns tell weights apart",
            "As hypothesised",
        ),
        ({"comparable": False, "shared": 0.1}, "cannot be judged: .* had 10% of their patterns", "points"),
        (
            {"by_itself": "validities"},
            "As hyp.* the validities can move this measure even if nobody",
            "not supp",
        ),
    ],
)
def test_each_result_of_the_planned_test_has_its_words(adapting, monkeypatch, row, said, unsaid):
    monkeypatch.setattr(effects, "raw_counts", lambda results, test: [])
    estimate = adapting.results.estimate
    regression = Altered(estimate.regression, effects=estimate.effects.assign(**row))
    text = plain(
        effects.hypothesis(replace(adapting.results, estimate=Altered(estimate, regression=regression)))
    )
    assert re.search(said, text)
    assert unsaid not in text


def test_the_joint_test_of_mechanisms_is_not_listed_as_one_mechanisms(adapting):
    """Else the table has the hypothesis a second time, with another interval and p."""
    rows = {row[0]: row[1] for row in adapting.tables["effects"].rows}
    assert re.fullmatch(
        "largest: .*, for “(base|discrimination) rate”", rows["way of filling in missing values"]
    )
    assert not any("use the discrimination rate" in outcome for outcome in rows)


def test_conditions_keep_the_studys_order_and_consistency_has_a_count_in_each_block():
    trials = (
        simulate("time-pressure", 4, "ignore+ttb")
        .trials.query("phase == 'test'")
        .drop(columns="planned_test")
    )
    trials["block"] = 1 + trials.groupby(["participant", "condition"]).cumcount() % 2
    results = analyse(trials, Settings(measures="choice", formula="condition * block"))
    assert list(results.labels) == list(trials["condition"].unique()) != sorted(results.labels)
    (test,) = results.regression.effects.query("outcome == 'consistency' and term == 'block'").to_dict(
        "records"
    )
    stated = re.findall(r"(\d+) of (\d+)", plain(raw_counts(results, test)))
    answered = trials[trials["choice"].isin(["A", "B"]) & (trials["role"] == "target")]
    lead = answered.filter(regex=r"^a\d$").to_numpy() - answered.filter(regex=r"^b\d$").to_numpy()
    first = lead[np.arange(len(lead)), (lead != 0).argmax(axis=1)]
    hits = (
        (answered["choice"] == np.where(first > 0, "A", "B")).groupby(answered["block"]).agg(["sum", "size"])
    )
    assert np.array(stated, int) == pytest.approx(hits.to_numpy(), rel=0.05)


def test_the_count_beside_a_difference_in_delta_shows_it():
    results = analyse(simulate("graded-cues", 12).trials, Settings(measures="choice", misfit="chi2"))
    text = plain(effects.hypothesis(results))
    higher, lower = map(int, re.search(r"that Δ was followed in .*?\((\d+)%\).*?\((\d+)%\)", text).groups())
    assert "higher in “compensatory” than" in text.partition("(95")[0].rpartition(":")[2]
    assert higher > lower + 10


def test_the_cells_of_an_interaction_are_named_and_counted_as_the_conditions_are(study):
    parts = [study("negative+ttb", "negative+wadd", 4), study("negative+wadd", "negative+wadd", 4)]
    trials = (
        pd.concat(parts, keys=["low", "high"], names=["factor_pay"]).reset_index(0).reset_index(drop=True)
    )
    trials["factor_pace"] = trials["condition"].map({BASE: "fast", RATE: "free"})
    trials["condition"] = trials["condition_label"] = trials["factor_pay"] + " and " + trials["factor_pace"]
    trials["participant"] += trials["factor_pay"]
    results = analyse(trials, Settings(measures="choice", misfit="chi2"))
    (test,) = results.regression.effects.query("outcome == 'best_cue' and term.str.contains(':')").to_dict(
        "records"
    )
    beside, overall = (
        re.findall(r"(\d+) of (\d+)[^“]*“(.*?)”", plain(sentences))
        for sentences in (raw_counts(results, test), strategies.compensation(results))
    )
    assert beside == overall
    assert len(beside) == 4


def test_without_a_hypothesis_none_is_invented_and_no_difference_is_not_the_same(study):
    said = Said(study(mostly("base_rate"), mostly("base_rate")))
    assert not re.search("ypothesi[sz]ed|The hypothesis|was the same|Exploratory: the way", said.all)
    assert re.search(
        r"No reliable effect of condition on the way of .*? up to [\d.]+ percentage points", said.all
    )


def test_conditions_with_other_patterns_give_no_finding(study):
    trials = study("negative+ttb", "negative+wadd")
    odd = pd.to_numeric(trials["type"]) % 2 == 1
    said = Said(trials[odd == (trials["condition"] == BASE)])
    assert re.search("cannot be told: the cells compared had (0|<1)% of their patterns", said.statements)
    assert not re.search("adjusted p|These tests are of|On indicator patterns|The mix of MM-ML's", said.all)


@pytest.mark.parametrize(("sign", "words"), [(1, "rose"), (-1, "fell")])
def test_a_covariate(planted, sign, words):
    steep, flat = (
        planted("jekel2014-exp1", 12, seed, **{BASE: f"negative+{rule}"})
        for seed, rule in enumerate(["ttb", "wadd"])
    )
    trials = pd.concat([steep, flat.assign(participant=flat["participant"] + "b")], ignore_index=True)
    number = pd.factorize(trials["participant"])[0]
    trials = trials.assign(age=40 + sign * (20 - number))
    said = Said(trials, covariates=("age",))
    assert re.search(
        rf"Reliance on the best cue {words} by \S+ percentage points per unit of age", said.statements
    )
    low, high = map(
        int, re.search(r"\((\d+)%\) at age up to .*\((\d+)%\) at age above", said.statements).groups()
    )
    assert np.sign(high - low) == sign


def test_random_patterns_that_differ_between_cells_are_named_as_a_cause_of_raw_differences():
    keys = {"format": 3, "name": "races", "options": 4, "base_rate": 0.5, "discrimination_rate": 0.5}
    keys["cues"] = {"names": ["Ann", "Bob", "Cem"], "validities": [0.8, 0.7, 0.6], "missing_rate": 0.4}
    keys["conditions"] = [{"name": "even"}, {"name": "telling", "cues": {"missing_if_negative": 0.6}}]
    keys["phases"] = [{"kind": "learning", "trials": 20, "blocks": 2}]
    keys["hypothesis"] = {"outcome": "best_cue", "term": "block", "direction": "increase"}
    study = Study.model_validate(keys)
    results = analyse(simulate(study, 8).log, Settings(misfit="chi2", measures="choice"))
    tests = results.regression.effects.query("term == 'block'").set_index("outcome", drop=False)
    assert tests["by_itself"][["time", "confidence", "weight_1"]].tolist() == ["patterns", "patterns", ""]
    assert "geometric mean" in raw_counts(results, tests.loc["time"])[0]
    assert "“Ann”" in raw_counts(results, tests.loc["weight_1"])[0]
    # So many gaps leave no trial that is a conflict for every way of filling them.
    assert "whatever a missing value is taken for" in strategies.compensation(results)[0]
    assert raw_counts(results, tests.loc["steepness"]) == raw_counts(results, tests.loc["weight_1"])
    assert [each.split(",")[0] for each in remarks(study)] == [
        f"{name}: the hypothesis is about best_cue" for name in ("even", "telling")
    ]
    method = " ".join(methods_paragraphs(results))
    assert "That was not defined in “telling”." in method
    assert "40 cue patterns in each condition. They were not the same" in method
