import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cuelab.analysis import simulate
from cuelab.analysis.piloting.demo import expected_participants
from cuelab.analysis.piloting.people import redealt
from cuelab.data import InputError, cue_array
from cuelab.modelling import Noise
from cuelab.stimuli import AdaptiveDesign, Study, load_study


def follows_ttb(trials):
    """For each trial in which some option is lexicographically best, whether it was chosen. Cues are in order."""
    cues = cue_array(trials)
    ranks = np.einsum("tco,c->to", cues, 3.0 ** -np.arange(cues.shape[1]))
    chosen = ranks[np.arange(len(trials)), trials["choice"].map("ABCDEFGH".index)]
    return pd.Series(chosen == ranks.max(axis=1), trials.index)


def test_simulated_participants_fill_the_cells_and_infer_by_their_mechanism():
    trials = simulate("jekel2014-exp2", 8, "discrimination_rate+ttb", Noise(0)).trials
    assert (
        trials.groupby("participant")[["condition", "learning_set"]].first().value_counts().tolist()
        == [2] * 4
    )
    assert trials.loc[trials["phase"] != "test", "confidence"].isna().all()
    asked = trials[trials["inferred1"].notna()]
    cues = cue_array(asked)
    assert (set(asked["phase"]), len(asked)) == ({"inference"}, 800)
    assert np.array_equal(asked["inferred1"], -cues[..., ::-1][np.isnan(cues)])


@pytest.mark.parametrize(("people", "graded"), [("graded", 1), ("both", 0.5), ("constant", 0)])
def test_every_condition_gets_the_same_mix_of_people(people, graded):
    truth = simulate("jekel2014-exp3", 24, people=people).truth
    counts = pd.crosstab([truth["inference"], truth["integration"]], truth["condition"])
    assert (counts.nunique(axis=1) == 1).all()
    assert (truth["integration"] == "graded").mean() == graded


@pytest.mark.parametrize("people", [None, "graded", "both"])
def test_a_user_of_take_the_best_uses_it(people):
    trials = simulate("time-pressure", 6, "ignore+ttb", Noise(0), people=people).trials
    assert follows_ttb(trials.dropna(subset="choice")).all()


def test_among_four_options_too_with_the_cells_that_they_opened():
    trials = simulate("four-stocks", 10, "neutral+ttb", Noise(0)).trials.query("role == 'target'")
    assert set(trials["choice"]) == set("ABCD")
    assert follows_ttb(trials).mean() > 0.9


def test_the_hypothesis_gives_the_people_and_without_one_no_effect_is_made_up():
    study = load_study("time-pressure")
    shares = (
        simulate(study, 100).truth.groupby("condition")["integration"].agg(lambda own: own.eq("ttb").mean())
    )
    assert shares.to_dict() == pytest.approx({"no_deadline": 0.3, "deadline": 0.6})
    truth = simulate(study.model_copy(update={"hypothesis": None}), 10).truth
    assert len(truth.drop(columns="condition").drop_duplicates()) == 10


@pytest.mark.parametrize("stated", [True, False])
def test_ratings_get_people_with_a_delta(stated):
    study = load_study("graded-cues")
    truth = simulate(study if stated else study.model_copy(update={"hypothesis": None}), 8).truth
    assert truth["delta"].count() == (8 if stated else 4)


@given(st.integers(0, 1000), st.floats(0, 1), st.integers(1, 200))
def test_keeping_a_strategy_leaves_the_shares_as_given(seed, keep, count):
    rng = np.random.default_rng(seed)
    first, second = rng.dirichlet(np.ones(5), 2)
    before = redealt(np.full(count, -1), first, keep, rng)
    assert np.bincount(redealt(before, second, keep, rng), minlength=5) == pytest.approx(
        count * second, abs=1
    )
    fewest = redealt(before, second, 1, rng)
    surplus = np.bincount(before, minlength=5) - np.bincount(fewest, minlength=5)
    assert (fewest != before).sum() == surplus.clip(0).sum()


def test_people_change_in_the_block_that_the_truth_names():
    simulation = simulate("strategy-learning", 40, noise=Noise(0))
    trials = simulation.trials.query("phase == 'learning'").merge(
        simulation.truth, on=["participant", "condition"]
    )
    changed = trials["block_x"] >= trials["block_y"].fillna(99)
    rule = trials["integration"].mask(changed, trials["becomes"].str.split("+").str[-1])
    always = (
        follows_ttb(trials).groupby([trials["participant"], trials["block_x"], rule.rename("rule")]).all()
    )
    assert always.groupby("rule").mean().round(1).to_dict() == {"ttb": 1, "wadd": 0}
    assert simulation.truth["block"].nunique() > 2


def test_people_who_learn_a_rule_keep_their_mechanism():
    changing = simulate("strategy-learning", 40).truth.dropna(subset="becomes")
    assert len(changing) >= 12  # Of 20 and 20, .2 and .4 change.
    assert list(changing["becomes"].str.split("+").str[0]) == list(changing["inference"])


@pytest.mark.parametrize(
    ("first", "second", "kept", "other"),
    [("ttb", "wadd", "inference", "integration"), ("positive", "negative", "integration", "inference")],
)
def test_between_conditions_only_what_the_hypothesis_names_changes(first, second, kept, other):
    file = load_study("jekel2014-exp1").model_dump()
    shares = zip(file["hypothesis"]["people"], (0.2, 0.5, 0.8), strict=True)
    file["hypothesis"]["people"] = {name: {first: share, second: 1 - share} for name, share in shares}
    truth = simulate(Study.model_validate(file), 100).truth
    assert (truth.groupby("participant")[kept].nunique() == 1).all()
    assert sorted(truth[other].eq(first).groupby(truth["condition"]).sum()) == [20, 50, 80]
    assert truth[kept].value_counts().nunique() == 1  # Each alike.


def test_a_change_needs_blocks():
    file = load_study("time-pressure").model_dump()
    file["hypothesis"]["people_at_end"] = {"deadline": {"ttb": 1}}
    with pytest.raises(InputError, match="cannot change in deadline"):
        simulate(Study.model_validate(file), 10)


def test_people_on_a_board_keep_to_its_limit_and_leave_what_is_in_view():
    trials = simulate("attraction-search", 4).trials.query("role == 'target'")
    opened = trials["search"].str.replace("none", "").str.split()
    assert not (opened.str.len() > trials["opening_limit"]).any()
    assert all(set(own).isdisjoint(seen.split()) for own, seen in zip(opened, trials["in_view"], strict=True))
    assert opened.str.len().max() > 1


def test_a_missed_deadline_leaves_no_response():
    trials = simulate("time-pressure", 40).trials.query("phase == 'test'")
    late = trials["timeout"] == 1
    assert set(trials.loc[late, "condition"]) == {"deadline"}
    assert trials["choice"].isna().equals(late)
    assert not (trials["rt"] > trials["deadline"]).any()
    assert (trials.filter(like="score_").groupby(trials["participant"]).nunique() == 1).all(axis=None)


def test_simulated_adaptive_trials_are_those_of_a_session():
    file = load_study("adaptive").model_dump()
    test = {"kind": "test", "adaptive": "mechanism", "trials": 30, "least": 8, "until": 0.9, "fillers": 0}
    study = Study.model_validate(file | {"phases": [test], "deadline": 4.0})
    trials = simulate(study, 12).trials
    lengths = trials.groupby(["participant", "condition"]).size()
    assert 8 == lengths.min() < lengths.max() <= 30
    for (_, condition), own in trials.groupby(["participant", "condition"]):
        design = AdaptiveDesign(study.environment(condition))
        for cues, choice in zip(cue_array(own), own["choice"], strict=True):
            assert design.certainty < 0.9 or design.trials < 8
            np.testing.assert_array_equal(design.next_pattern(), cues)
            design.record({"A": 1, "B": -1}.get(choice, 0))


def test_the_demos_people_have_the_mechanisms_of_table_d1():
    people = pd.DataFrame(expected_participants(load_study("jekel2014-exp1"), 60))
    using = people.map(
        lambda model: model.inference == "discrimination_rate" and model.integration != "random"
    )
    assert using.sum().tolist() == [7, 9, 26]
