from collections import Counter
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cuelab.data import cue_array
from cuelab.modelling import Environment, ModelError, combine, indicator
from cuelab.stimuli import (
    BUILT_IN,
    Goal,
    counterbalancing,
    inseparable,
    learning_set,
    load_study,
    pattern_table,
    plan,
    remarks,
    select_patterns,
)
from cuelab.stimuli.patterns import candidates, distinct, possible
from cuelab.stimuli.plans import _orders

HIGH_DR = Environment((0.9, 0.8, 0.7, 0.65), 0.55, 0.9)


@st.composite
def binary_environments(draw):
    rate, share = draw(st.floats(0, 1)), draw(st.floats(0, 1))
    validities = draw(st.lists(st.floats(0.5, 1), min_size=2, max_size=12))
    return Environment(validities, min(rate / 2 + (1 - rate) * share, 1), rate)


@given(
    binary_environments() | st.just(Environment((0.9, 0.6), 0.725, 0.55)),
    st.integers(1, 300),
    st.integers(0, 99),
)
def test_learning_sets_meet_every_rate_to_the_nearest_trial(environment, trials, seed):
    cues, better = learning_set(environment, trials, np.random.default_rng(seed))
    pointing = np.sign(cues[..., 0] - cues[..., 1]) * better[:, None]
    differing, nearest = (pointing != 0).sum(axis=0), 0.5 + 1e-6
    assert (np.abs(differing - environment.discrimination_rate * trials) <= nearest).all()
    assert (np.abs((pointing > 0).sum(axis=0) - differing * environment.validities) <= nearest).all()
    assert (np.abs((cues > 0).sum(axis=(0, 2)) / 2 - environment.base_rate * trials) <= nearest).all()
    assert possible(cues, environment).all()


@pytest.mark.parametrize(
    ("environment", "count"),
    [(HIGH_DR, 216), (Environment((0.9, 0.8, 0.75, 0.7, 0.65, 0.6), 0.6, 0.6), 12_288)],
)
def test_number_of_candidates(environment, count):
    # One cue has 4 ways to miss a value, the others 3 or 4 pairs each, and mirror images count once.
    assert len(candidates(environment, 1, None, np.random.default_rng(0))) == count


@pytest.mark.parametrize("method", ["optimal", "euclidean"])
def test_selected_patterns_are_possible_distinct_and_separate_the_models(method):
    cues = select_patterns(HIGH_DR, Goal(method=method)).cues
    assert possible(cues, HIGH_DR).all()
    assert len(distinct(cues, HIGH_DR)[0]) == len(cues) == 7
    assert len({tuple(model.predict(cues, HIGH_DR).choice) for model in combine()}) == 15


def test_selection_for_twelve_cues_with_several_missing_follows_the_seed():
    environment, goal = (
        Environment(np.linspace(0.9, 0.55, 12), 0.6, 0.7),
        Goal(4, models=("ttb", "wadd"), indicators=2, people="constant"),
    )
    one, other = (select_patterns(environment, goal, missing=3, seed=1) for _ in range(2))
    assert one.spelt == other.spelt
    assert [pattern.count("?") for pattern in one.spelt] == [3] * 4
    assert indicator(one.cues, environment)[:2].all()


def test_selection_says_what_the_budget_does_not_allow():
    assert "the same choices" in select_patterns(HIGH_DR, Goal(2)).notes[0]
    assert "Indicator patterns: 2 of the 3 wanted" in select_patterns(HIGH_DR, Goal(2, indicators=3)).notes[0]
    with pytest.raises(ModelError, match="only 216"):
        select_patterns(HIGH_DR, Goal(217))


@pytest.mark.parametrize("name", BUILT_IN)
def test_built_in_studies_call_for_no_remark(name):
    assert remarks(name) == []


@pytest.mark.parametrize("name", sorted(set(BUILT_IN) - {"adaptive", "four-stocks", "hotels"}))
def test_built_in_pairs_separate_all_but_the_twins_of_footnote_7(name):
    study = load_study(name)
    pairs = inseparable(study).query("by == 'any measure'")[["model", "other"]].to_numpy().tolist()
    assert pairs == [["base_rate+ttb", "positive+ttb"]] * study.cues.missing * len(study.conditions)


def test_a_remark_points_out_conditions_with_different_patterns():
    study = load_study("jekel2014-exp2")
    own = study.conditions[0].patterns
    mirrored = [" ".join(pair[::-1] for pair in pattern.split()) for pattern in reversed(own)]
    assert remarks(study.with_patterns("high_base_rate", mirrored)) == []
    assert "confounded" in remarks(study.with_patterns("high_base_rate", own[1:]))[0]


def test_remarks_point_out_unlike_test_phases_and_validities_that_nobody_can_know():
    study = load_study("information-board")
    test = study.tests[0]
    hurried = test.model_copy(update={"deadline": 3.0})
    assert "analysed as one" in remarks(study.model_copy(update={"phases": (*study.phases, hurried)}))[0]
    assert "neither shown nor learned" in remarks(study.model_copy(update={"phases": (test,)}))[0]


def test_table_b1_does_not_suit_the_high_base_rate():
    study = load_study("jekel2014-exp1")
    high = study.conditions[0].model_copy(update={"patterns": study.conditions[2].patterns})
    pairs = inseparable(study.model_copy(update={"conditions": (high,)})).query("by == 'choices'")
    assert pairs[["model", "other"]].to_numpy().tolist() == [["base_rate+pcs", "positive+wadd"]]


def test_experiment_1_has_twelve_cells_and_three_blocks_of_35():
    study = load_study("jekel2014-exp1")
    plans = [plan(study, slot, seed=slot) for slot in range(12)]
    assert len({(*trials["condition"].unique(), trials["columns"][0]) for trials in plans}) == 12
    trials = plans[5]
    assert trials.groupby("block").size().tolist() == [3, 35, 35, 35]
    assert set(trials.groupby(["condition", "type"]).size()) == {5}
    assert set(trials["left"]) == {"A", "B"}
    assert pd.concat([trials["name_a"], trials["name_b"]]).is_unique
    pd.testing.assert_frame_equal(plan(study, 17, seed=5), trials)
    assert not plan(study, 5, seed=6)["type"].equals(trials["type"])


@pytest.mark.parametrize("name", ["jekel2014-exp2", "jekel2014-exp3"])
def test_learning_sets_are_the_same_for_everyone_and_counterbalanced(name):
    study = load_study(name)
    assert [cell.learning_sets for cell in counterbalancing(study)] == [(1, 2), (1, 2), (2, 1), (2, 1)]
    one, other = plan(study, 0, seed=1), plan(study, 2, seed=2)

    def shown(trials, phase):
        return Counter(map(bytes, np.nan_to_num(cue_array(trials[trials["phase"] == phase]))))

    assert shown(one, "learning") == shown(other, "inference") != shown(one, "inference")
    assert one["role"].value_counts().to_dict() == {"target": 70, "filler": 30}
    learning = one[one["phase"] == "learning"]
    cues = cue_array(learning)
    cues[np.isnan(cues)] = learning["hidden1"]
    pointing = np.sign(cues[..., 0] - cues[..., 1]) * np.where(learning["better"] == "A", 1, -1)[:, None]
    assert set((pointing != 0).sum(axis=0)) == {55}
    assert (pointing > 0).sum(axis=0) == pytest.approx(55 * np.array(study.cues.validities), abs=0.5 + 1e-9)
    assert not (cues == -1).all(axis=-1).any()


@pytest.mark.parametrize("count", range(2, 9))
def test_each_condition_follows_each_other_equally_often(count):
    follows = Counter(pair for order in _orders(list("abcdefgh")[:count]) for pair in pairwise(order))
    assert len(follows) == count * (count - 1)
    assert len(set(follows.values())) == 1


def test_no_choice_is_listed_as_rational_where_the_feedback_is_stated():
    assert pattern_table("strategy-learning")["rational"].isna().all()
    assert pattern_table("four-stocks")["rational"].notna().all()
