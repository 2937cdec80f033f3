"""More options, surveys, tables of people and second visits: each shape gives the trials of the plain one."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cuelab.data import Exclusions, InputError, Layout, cue_table, read_logs, read_trials
from cuelab.data.logs.layout import names_in
from cuelab.data.sessions import withdraw
from cuelab.data.trials import option_counts
from cuelab.experiment import simulate_session
from cuelab.stimuli import load_study

TWO = Layout(validities=(0.8, 0.7))
HEADER = "participant,a1,a2,b1,b2,choice"


@given(
    seed=st.integers(0, 2**32),
    most=st.integers(2, 8),
    shape=st.sampled_from(["rows", "bits", "ids", "places"]),
)
def test_any_number_of_options_in_any_shape(tmp_path_factory, seed, most, shape):
    rng, letters = np.random.default_rng(seed), np.array(list("ABCDEFGH"[:most]))
    counts = np.append(most, rng.integers(2, most + 1, 5))
    offered, bits = np.arange(most) < counts[:, None], rng.integers(2, size=(6, 2, most))
    chosen, layout = rng.integers(counts), TWO
    log = pd.DataFrame({"participant": "p", "trial": range(1, 7), "choice": letters[chosen]})
    expected = log.join(cue_table(np.where(offered[:, None], 2.0 * bits - 1, np.nan)))
    trial, option = np.nonzero(offered)
    options = pd.DataFrame(bits[trial, :, option], columns=["cue1", "cue2"]).assign(option=letters[option])
    if shape == "rows":
        log = options.assign(participant="p", trial=trial + 1, chosen=option == chosen[trial])
        log = log.sample(frac=1, random_state=rng)
    elif shape == "bits":
        log[np.char.lower(letters)] = np.where(offered, np.char.add(*bits.astype(str).swapaxes(0, 1)), "")
    elif shape == "ids":
        layout = replace(TWO, options=tmp_path_factory.mktemp("options") / "options.csv")
        options.assign(option=trial * 10 + option).to_csv(layout.options, index=False)
        ids = np.arange(6)[:, None] * 10 + np.arange(most)
        log[[f"option_{letter.lower()}" for letter in letters]] = np.where(offered, ids, np.nan)
        log["choice"] = ids[range(6), chosen]
    else:
        places, layout = (
            [rng.permutation(count).tolist() for count in counts],
            replace(TWO, sides=tuple("12345678")),
        )
        keys = [order.index(one) + 1 for order, one in zip(places, chosen, strict=True)]
        log = expected.assign(choice=keys, places=[" ".join(letters[order]) for order in places])
    pd.testing.assert_frame_equal(read_trials(log, layout)[expected.columns], expected)


def test_callaway_et_al_are_read_as_saved(shared):
    path = shared / "people" / "callaway2023.csv"
    trials, raw = read_trials(path, Layout(scale=(0, 10))), pd.read_csv(path)
    assert len(trials) == 6400 and (option_counts(trials) == raw["condition"].str[0].astype(int)).all()
    assert trials["search"].tolist() == raw["search"].fillna("none").tolist()
    pd.testing.assert_frame_equal(
        trials.filter(regex=r"^\w\d$"), raw.filter(regex=r"^\w\d$"), check_dtype=False
    )


@pytest.mark.parametrize(("nothing", "cells"), [("", "a1 b1"), ("[]", "\"['a1', 'B1']\""), ("NA", "a1;b1")])
def test_on_a_board_an_empty_search_opened_nothing(save, nothing, cells):
    lines = f"1,1,0,0,1,A,board,{nothing}", f"1,1,0,0,1,A,board,{cells}", "2,1,0,0,1,A,open,"
    assert read_trials(save(f"{HEADER},condition,search", *lines), TWO)["search"].tolist() == [
        "none",
        "a1 b1",
        "",
    ]


def test_preferences_need_no_validities_and_units_are_no_obstacle(save):
    layout = Layout(preferences=True, cue_scales={1: (0, 5), 2: (50, 150)}, lower_is_better=(1, 2))
    trials = read_trials(save(HEADER, '1,"1,6 km",€ 80,"0,2km",120 €,A'), layout)
    assert trials.loc[0, ["a1", "b1", "a2", "b2", "preferences"]].tolist() == [1.6, 0.2, 80, 120, 1]
    assert "v1" not in trials


def test_what_a_formula_names_survives(save):
    layout = replace(TWO, keep=names_in("condition * block + C(hand) + `time of day`"))
    trials = read_trials(save(f"{HEADER},block,Hand,time of day,other", "1,1,0,0,1,A,2,left,9.5,x"), layout)
    assert (
        trials.loc[0, ["block", "hand", "time of day"]].tolist() == [2, "left", 9.5] and "other" not in trials
    )


SURVEYS = {
    "Qualtrics": [
        "StartDate,ResponseId,age,Q1,Q2,T1_Page Submit",
        "Start Date,Response ID,Your age,Which hotel?,Which hotel?,Timing",
        ",".join(['"{""ImportId"":""x""}"'] * 6),
        *("2024-05-01,7,31,1,2,2.5", "2024-05-01,8,45,,1,"),
    ],
    "SoSci Survey": [
        "CASE\tage\tQ1\tQ2\tT1_Page Submit",
        "Interview-Nummer (fortlaufend)\tAlter\tWahl 1\tWahl 2\tZeit",
        *("7\t31\t1\t2\t2,5", "8\t45\t-9\t1\t"),
    ],
    "Unipark": ["lfdn;age;Q1;Q2;T1_Page Submit", "7;31;1;2;2,5", "8;45;-77;1;-77"],
}


@pytest.mark.parametrize("program", SURVEYS)
def test_a_survey_has_a_trial_for_each_answer(save, tmp_path, program):
    questions = save(
        "question,rt,a1,a2,b1,b2", "Q1,T1_Page Submit,+,-,-,+", "Q2,,-,-,+,+", name="questions.csv"
    )
    layout = replace(TWO, questions=questions, choices=("1", "2"), missing=("-9", "-77"), covariates=("age",))
    survey = save(*SURVEYS[program])
    log = read_logs(tmp_path, layout)
    assert log.trials[["participant", "trial", "a1", "b2", "choice", "rt", "age"]].fillna(
        0
    ).values.tolist() == [
        ["7", 1, 1, 1, "A", 2.5, 31],
        ["7", 2, -1, 1, "B", 0, 31],
        ["8", 2, -1, 1, "A", 0, 45],
    ]
    assert log.rows["count"].sum() == log.files["rows"].sum()
    with pytest.raises(InputError, match="--questions FILE"):
        read_logs(survey, TWO)
    save("question,a1,b1", "Q1,+,-", "Q3,-,+", name="questions.csv")
    with pytest.raises(InputError, match="no column Q3"):
        read_logs(survey, layout)


@pytest.mark.parametrize(
    ("price", "answer", "message"),
    [
        ("950", "X", "survey.csv, row 2, column Q2: 'X'"),
        ("dear", "B", "questions.csv, row 3, column a1: 'dear'"),
        ("1.100", "B", "questions.csv, row 3, column a1: is '1.100' 1100"),
    ],
)
def test_a_surveys_two_files_are_each_read_and_named_as_saved(save, price, answer, message):
    questions = save("question;a1;b1", "Q1;800;900", f"Q2;{price};700", name="questions.csv")
    survey = save("ResponseId,Q1,Q2", f"R_1,A,{answer}", name="survey.csv")
    with pytest.raises(InputError, match=message):
        read_logs(survey, Layout(preferences=True, scale=(0, 2000), questions=questions))


def test_a_survey_may_hold_what_each_person_saw(save):
    questions = save("choice,a1,b1", "Q1,F_1_1,F_1_2", "Q2,F_2_1,F_2_2", name="questions.csv")
    survey = save("participant,Q1,Q2,F_1_1,F_1_2,F_2_1,F_2_2", "1,A,B,+,-,-,+", "2,B,A,-,-,+,+")
    trials = read_trials(survey, Layout(validities=(0.8,), questions=questions))
    assert trials[["a1", "b1"]].values.tolist() == [[1, -1], [-1, 1], [-1, -1], [1, 1]]


def test_covariates_and_conditions_come_from_a_table_of_people(save):
    log = save(HEADER, *(f"{name},1,0,0,1,A" for name in ("007", "008", "p9")))
    layout = replace(TWO, covariates=("age",), missing=("-99",))
    people = save("age;ID;condition", "31;7;old", "-99;8;young", "40;10;old", name="people.csv")
    with pytest.raises(InputError, match="give the condition of p9"):
        read_logs(log, replace(layout, people=people))
    found = read_logs(log, replace(layout, people=people, exclude=Exclusions(participants=("p9",))))
    assert found.trials[["age", "condition"]].fillna(0).values.tolist() == [[31, "old"], [0, "young"]]
    assert ["Participants without a row in the table of people", 1] in found.quality.values[:, :2].tolist()
    for lines, message in (
        (["7,31", "7,32"], "row 3.*stands twice"),
        (["x,31"], "has the participants x"),
        (["7,31", "8,45", "p9,about 30"], "'about 30' is not a number"),
    ):
        with pytest.raises(InputError, match=message):
            read_logs(log, replace(layout, people=save("participant,age", *lines, name="people.csv")))


def test_people_are_joined_by_their_ids_and_never_by_a_row_number(save):
    logs = [save("a1,a2,b1,b2,choice", "1,0,0,1,A", name=f"{name}.csv") for name in (1, 2)]
    layout = replace(TWO, covariates=("age",), columns={"participant": "@file"})
    people = save("X,participant,age", "1,2,45", "2,1,31", name="people.csv")
    assert read_trials(logs, replace(layout, people=people))["age"].tolist() == [31, 45]
    people = save("X,subject,age", "1,2,45", "2,1,31", name="people.csv")
    with pytest.raises(InputError, match="needs a column participant"):
        read_logs(logs, replace(layout, people=people))


def test_two_logs_of_one_person_are_two_sessions(save, tmp_path):
    for week, names in ("week1", "ab"), ("week2", "bc"):
        for name in names:
            lines = (f"{name},1,0,0,1,A,{trial},{trial}.{week[-1]},001" for trial in (1, 2))
            save(f"{HEADER},trial,rt,session", *lines, name=f"{week}/{name}.csv")
    with pytest.raises(InputError, match="came twice: --repeats keep"):
        read_logs(tmp_path, TWO)
    trials = read_trials(tmp_path, replace(TWO, repeats="keep"))
    assert trials["session"].tolist() == [1, 1, 1, 1, 2, 2, 2, 2]
    assert trials["trial"].tolist() == [1, 2, 1, 2, 3, 4, 1, 2]
    assert read_trials(trials)[["session", "trial"]].equals(trials[["session", "trial"]])


def test_two_records_of_one_person_are_two_sessions_and_are_withdrawn_together(tmp_path):
    weeks, keep = [tmp_path / "week1", tmp_path / "week2"], Layout(repeats="keep")
    for seed, (week, name) in enumerate([(0, "anna"), (0, "ben"), (1, "anna")]):
        simulate_session(load_study("jekel2014-exp2"), name, "ignore+ttb", weeks[week], seed=seed)
    with pytest.raises(InputError, match="--repeats keep"):
        read_logs(weeks)
    log = read_logs(weeks, keep)
    counts = log.trials.groupby(["participant", "session"]).size()
    assert list(counts.index) == [("anna", 1), ("anna", 2), ("ben", 1)] and counts.nunique() == 1
    assert len(log.participants) == 2 and log.quality.empty

    journal = weeks[1] / "anna" / "answers.csv"
    journal.with_suffix(".backup").unlink()
    journal.write_bytes(journal.read_bytes()[:-3000])
    assert set(read_trials(weeks, keep)["session"]) == {1}
    withdraw(weeks[0], "anna")
    assert set(read_trials(weeks, keep)["participant"]) == {"ben"}
