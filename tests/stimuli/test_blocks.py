"""More options, marks in patterns, feedback, repeated blocks, missing values by rate, and preferences."""

import numpy as np
import pandas as pd
import pytest
import tomlkit

from cuelab.data import InputError, cue_array
from cuelab.stimuli import Study, environments, load_study, plan, read_patterns, starter
from cuelab.stimuli.sections.spelling import marked, read_pattern

RATES = {"base_rate": 0.5, "discrimination_rate": 0.5}
LIKED = {"preferences": True, "names": ["Price", "Stars"], "scale": [[160, 60, 5], [1, 5, 0.5]]}


def keys(**changes):
    usual = {
        "cues": {"validities": [0.9, 0.7]},
        "patterns": ["+- -+"],
        "phases": [{"kind": "test", "repeats": 1}],
    }
    return {"format": 3, "name": "made-up"} | usual | changes


def planned(seed=0, **changes):
    return plan(Study.model_validate(keys(**changes)), seed=seed)


@pytest.mark.parametrize("seed", range(15))
def test_each_option_is_in_each_place_equally_often(seed):
    rng = np.random.default_rng(seed)
    options, (repeats, blocks, patterns, fillers) = 2 + seed % 5, rng.integers(1, 6, 4).tolist()
    stated = [" ".join("".join(cue) for cue in rng.choice(list("+-"), (2, options))) for _ in range(patterns)]
    phase = {"kind": "test", "repeats": repeats, "blocks": blocks, "fillers": fillers}
    trials = planned(seed, options=options, patterns=stated, phases=[phase], **RATES)
    places = trials["places"].str.split(expand=True) if options > 2 else trials[["left"]]
    assert (places[0 if options > 2 else "left"] == trials["left"]).all()
    for by in (["block"], ["block", "type"], ["type"]):
        for _, letters in places.items():
            counts = pd.crosstab([trials[name] for name in by], letters)
            counts = counts.reindex(columns=list("ABCDEF"[:options]), fill_value=0)
            assert (counts.max(axis=1) - counts.min(axis=1)).max() <= 1
    assert (trials.filter(like="name_").nunique(axis=1) == options).all()


def test_conditions_may_differ_in_options_and_cues():
    conditions = [
        {"name": "small"},
        {"name": "large", "options": 3, "cues": {"validities": [0.9, 0.7, 0.6]}, "patterns": ["+-- -++ -+-"]},
    ]
    trials = planned(conditions=conditions, assignment="within")
    assert [cues.shape[1:] for _, _, cues in environments(trials)] in ([(2, 2), (3, 3)], [(3, 3), (2, 2)])
    assert trials["places"].str.split().map(len).tolist() == trials["options"].tolist() == [2, 3]


def test_feedback_is_stated_or_drawn_from_the_validities():
    phase = {"kind": "learning", "repeats": 100, "blocks": 2}
    trials = planned(patterns=["+- -+", "+- ++ > B"], phases=[phase])
    assert trials.groupby("block")["repetition"].agg(["size", "max"]).values.tolist() == [[200, 1], [200, 2]]
    wins = (trials["better"] == "A").groupby([trials["block"], trials["type"]]).sum().unstack()
    # By Bayes' rule, the odds for A are .9/.1 × .3/.7, or a probability of 27/34.
    assert (abs(wins["1"] - 100 * 27 / 34) < 1).all()
    assert (wins["2"] == 0).all()
    assert trials["rational"].fillna("").tolist() == trials["type"].map({"1": "A", "2": ""}).tolist()
    assert set(trials["role"]) == {"target"}


@pytest.mark.parametrize(
    ("rates", "expected"),
    [
        ({"missing_rate": [0.1, 0.5]}, {"cue": [0.1, 0.5], "negative": [0.3, 0.3], "worse": [0.3, 0.3]}),
        ({"missing_rate": 0.1, "missing_if_negative": 0.6}, {"negative": [0.1, 0.6]}),
        ({"missing_if_worse": 0.4}, {"worse": [0, 0.4]}),
    ],
)
def test_values_go_missing_at_the_stated_rates(rates, expected):
    cues = {"validities": [0.9, 0.7]} | rates
    trials = planned(options=3, cues=cues, phases=[{"kind": "learning", "trials": 1500}], **RATES)
    values = cue_array(trials)
    missing, hidden = np.isnan(values), trials.filter(like="hidden").to_numpy()
    values[missing] = hidden[~np.isnan(hidden)]
    is_worse = np.array(list("ABC")) != trials["better"].to_numpy()[:, None, None]
    kinds = {"cue": np.arange(2)[:, None], "negative": values < 0, "worse": is_worse}
    for kind, shares in expected.items():
        level = np.broadcast_to(kinds[kind], values.shape)
        assert [missing[level == each].mean() for each in (0, 1)] == pytest.approx(shares, abs=0.03)
    assert trials["rational"].isna().all() == ("cue" not in expected)


def test_all_conditions_go_by_the_outcome_if_gaps_are_evidence_in_one():
    conditions = [{"name": "random"}, {"name": "telling", "cues": {"missing_if_worse": 0.5}}]
    trials = planned(
        conditions=conditions, assignment="within", phases=[{"kind": "test", "trials": 4}], **RATES
    )
    assert trials["better"].notna().all()
    assert trials["rational"].notna().tolist() == (trials["condition"] == "random").tolist()


def test_a_conditions_count_of_missing_values_replaces_the_studys_rates():
    conditions = [{"name": "gaps"}, {"name": "complete", "cues": {"missing": 0}}]
    trials = planned(
        cues={"validities": [0.9, 0.7], "missing_rate": 0.3, "missing_if_negative": 0.6},
        conditions=conditions,
        assignment="within",
        phases=[{"kind": "test", "trials": 30}],
        **RATES,
    )
    lacking = pd.Series(np.isnan(cue_array(trials)).any(axis=(1, 2))).groupby(trials["condition"]).any()
    assert lacking.to_dict() == {"gaps": True, "complete": False}


def test_preferences_keep_their_own_scales_and_have_no_right_answer():
    phase = {"kind": "test", "repeats": 1, "trials": 200}
    trials = planned(cues=LIKED, patterns=["60/160 1/4.5"], phases=[phase], redundancy=0)
    assert trials["rational"].isna().all()
    assert trials.filter(regex=r"^v\d").empty
    assert not (trials["a1"].dropna() % 5).any()
    assert set(trials["a2"].dropna() % 1) == {0, 0.5}
    [(environment, _, cues)] = environments(trials[trials["type"] == "1"])
    assert environment.preferences
    assert cues.tolist() == [[[1, -1], [-1, 0.75]]]


def test_rates_that_nothing_uses_are_neither_needed_nor_recorded():
    assert planned()["base_rate"].isna().all()
    assert planned(**RATES)["base_rate"].isna().all()
    assert planned(patterns=["+? -+"], **RATES)["base_rate"].tolist() == [0.5]


@pytest.mark.parametrize("text", ["+*-? -+*?* > C", "70*/?/5 1.5/2/?*", "+- -+"])
def test_marks_are_written_as_they_are_read(text):
    graded = "/" in text
    pattern = read_pattern(text, (0, 100) if graded else None)
    plain = text.replace("*", "").partition(" >")[0]
    assert len(pattern.in_view) == text.count("*")
    assert marked(plain, list(pattern.in_view), pattern.better, graded=graded) == text


def test_a_sheet_takes_further_options_and_marks(tmp_path):
    sheet = tmp_path / "patterns.csv"
    sheet.write_text('a1,a2,b1,b2,c1,c2,In View,better\n+,-,-,?,-,+,"A1, c2",c\n+,+,-,-,+,-,,\n')
    assert read_patterns(sheet)["pattern"].tolist() == ["+*-- -?+* > C", "+-+ +--"]
    sheet.write_text("a1,a2,b1,b2,better\n+,-,-,+,C\n")
    with pytest.raises(InputError, match="row 2, column better"):
        read_patterns(sheet)
    sheet.write_text("a1;a2;b1;b2\n120;4,5;1.300;3\n")
    assert read_patterns(sheet, graded=True)["pattern"].tolist() == ["120/1300 4.5/3"]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"options": 7}, "options: should be less than or equal to 6"),
        ({"options": 3}, r"patterns\[1\]: .* has 2 values for each cue, but options is 3"),
        ({"patterns": ["+- -++"]}, r"patterns\[1\]: every cue needs one value for each option"),
        ({"patterns": ["+- -+ > C"]}, r"patterns\[1\]: after > comes the better option"),
        ({"patterns": ["*+- -+"]}, r"patterns\[1\]: .* does not follow a value"),
        ({"patterns": ["+*- -+"]}, "patterns: .* no phase has a board"),
        ({"patterns": ["+- -+ > A"]}, "patterns: .* no phase shows them with feedback"),
        ({"patterns": ["+? -+"]}, "base_rate: is needed for patterns with missing values"),
        ({"phases": [{"kind": "test", "trials": 5}]}, "base_rate: is needed for random"),
        (
            {"phases": [{"kind": "practice", "repeats": 1}]},
            "phases: a study needs a test or a learning phase",
        ),
        ({"phases": [{"kind": "learning"}]}, r"phases\[1\].repeats: give"),
        ({"phases": [{"kind": "test", "repeats": 1, "blocks": 0}]}, r"phases\[1\].blocks: should be greater"),
        ({"board": {"limit": 2}}, "board.limit: no phase has a board"),
        ({"board": {"opens": "click", "limit": 5}}, "board.limit: the board has only 4 cells"),
        (
            {"payment": {"opening_cost": [0.1, 0.1, 0.1]}},
            "payment.opening_cost: give one amount for all cues, or 2",
        ),
        ({"payment": {"opening_cost": [0.1, "x"]}}, r"payment.opening_cost\[2\]: should be a valid number"),
        ({"display": {"keys": ["f", "g", "j"]}}, "display.keys: give 2 different"),
        ({"display": {"keys": [1, 2]}}, r"display.keys\[1\]: should be text in quotation marks"),
        ({"cues": {}}, "cues.validities: is missing"),
        (
            {"cues": {"validities": [0.9, 0.7], "missing_rate": 0.3}},
            "cues.missing_rate: is for random trials",
        ),
        (
            RATES
            | {
                "phases": [
                    {"kind": "test", "adaptive": "rule", "trials": 5, "cues": {"missing_if_worse": 0.3}}
                ]
            },
            "cues.missing_if_worse: is for random trials",
        ),
        ({"cues": {"validities": [0.9, 0.7], "missing_rate": 30}}, "cues.missing_rate: should be less"),
        ({"cues": {"validities": [0.9, 0.7], "missing_rate": [0.1]}}, "cues.missing_rate: give one rate"),
        ({"cues": {"validities": [0.9, 0.7], "units": ["€", ""]}}, "cues.units: only numbers have units"),
        ({"cues": LIKED | {"validities": [0.9, 0.7]}}, "cues.validities: a study of preferences has none"),
        ({"cues": LIKED | {"scale": [[1, 5], [0.5, 4]]}}, r"cues.scale\[2\]: the ends are not multiples"),
        ({"cues": LIKED, "patterns": ["50/160 1/4"]}, r"patterns\[1\]: .* outside the scale from 60 to 160"),
        (
            {"cues": LIKED, "patterns": ["60/70 1/4"], "payment": {"per_correct": 1}},
            "payment: .* no choice is correct",
        ),
        (
            {"cues": LIKED, "patterns": ["60/70 1/4"], "phases": [{"kind": "learning", "repeats": 1}]},
            r"phases\[1\].feedback: a study of preferences",
        ),
    ],
)
def test_a_mistake_is_named_with_its_key(tmp_path, changes, message):
    (tmp_path / "study.toml").write_text(tomlkit.dumps(keys(**changes)), encoding="utf-8")
    with pytest.raises(InputError, match=message):
        load_study(tmp_path / "study.toml")


def test_a_starter_keeps_open_cells_for_other_validities_of_the_same_order(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text(starter("attraction-search", "mine", [0.8, 0.75, 0.7, 0.55]), "utf-8")
    mine, original = load_study(path), load_study("attraction-search")
    assert mine.cues.validities == (0.8, 0.75, 0.7, 0.55)
    assert mine.conditions[0].patterns == original.conditions[0].patterns
    with pytest.raises(InputError, match="falling validity"):
        starter("attraction-search", "mine", [0.7, 0.8, 0.6, 0.55])


def test_a_starter_names_a_validity_that_cannot_be():
    with pytest.raises(InputError, match="validities"):
        starter("jekel2014-exp1", "mine", [0.8, 0.3])


@pytest.mark.parametrize("name", ["four-stocks", "strategy-learning", "attraction-search", "hotels"])
def test_a_starter_does_not_replace_patterns_that_carry_the_design(name):
    with pytest.raises(InputError, match="are made for its cues"):
        starter(name, "mine", missing=1)


def test_the_feedback_of_strategy_learning_rewards_one_strategy_and_meets_the_validities():
    study = load_study("strategy-learning")
    for slot, right in enumerate([(14, 22), (22, 14)]):
        trials = plan(study, slot).query("block == 1")
        cues = cue_array(trials)
        for_better = np.sign(cues[..., 0] - cues[..., 1]) * np.where(trials[["better"]] == "A", 1, -1)
        ttb, wadd = for_better @ 0.5 ** np.arange(6), for_better @ (np.array(study.cues.validities) - 0.5)
        assert ((ttb > 0).sum(), (wadd > 0).sum()) == right
        met = (for_better > 0).sum(axis=0) / (for_better != 0).sum(axis=0)
        assert met == pytest.approx(study.cues.validities, abs=0.04)
