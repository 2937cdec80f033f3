"""Slips in logs and records that would change a result without anyone noticing."""

import shutil

import pandas as pd
import pytest

from cuelab.data import InputError, Layout, read_trials
from cuelab.data.sessions import overview
from cuelab.experiment import payment_list, simulate_session
from cuelab.stimuli import load_study

TWO_CUES = Layout(validities=(0.8, 0.7))


@pytest.fixture
def records(tmp_path):
    for seed, participant in enumerate(["one", "two"]):
        simulate_session(load_study("jekel2014-exp1"), participant, "ignore+ttb", tmp_path, seed=seed)
    return tmp_path


def test_a_record_without_its_header_is_not_passed_over_or_read_as_a_plain_log(records):
    (records / "one/session.json").unlink()
    assert "session.json does not exist" in overview(records).problems[0]
    with pytest.raises(InputError, match=r"session\.json does not exist"):
        read_trials(records)


@pytest.mark.parametrize("names", [["plan.json"], ["answers.csv", "answers.backup"], ["session.json"]])
def test_a_file_of_another_session_is_refused(records, names):
    for name in names:
        shutil.copy(records / "two" / name, records / "one" / name)
    with pytest.raises(InputError, match="is not of this session"):
        read_trials(records / "one")


def test_a_dry_run_shows_what_people_would_be_owed(records):
    owed = payment_list(overview(records))
    assert set(owed["status"]) == {"simulated, not to be paid"}
    assert (owed["total"] > 8).all()


def test_cues_numbered_from_zero_keep_their_first(tmp_path):
    (tmp_path / "log.csv").write_text("participant,a0,a1,b0,b1,choice\n1,1,-1,-1,1,A\n")
    assert read_trials(tmp_path / "log.csv", TWO_CUES).loc[0, ["a1", "a2", "b1", "b2"]].tolist() == [
        1,
        -1,
        -1,
        1,
    ]


def test_a_code_for_no_answer_among_ratings_of_confidence_gets_a_question(tmp_path):
    rows = "".join(f"1,1,-1,-1,1,A,{rating}\n" for rating in (1, 7, -99, 4))
    (tmp_path / "log.csv").write_text("participant,a1,a2,b1,b2,choice,confidence\n" + rows)
    with pytest.raises(InputError, match=r"(?s)row 4: is the confidence -99.*--missing=-99"):
        read_trials(tmp_path / "log.csv", TWO_CUES)


def test_a_unit_for_times_that_were_not_found_is_an_error(tmp_path):
    (tmp_path / "log.csv").write_text("participant,a1,a2,b1,b2,choice,RT (ms)\n1,1,-1,-1,1,A,950\n")
    with pytest.raises(InputError, match="--column rt=NAME"):
        read_trials(tmp_path / "log.csv", Layout(validities=(0.8, 0.7), rt_unit="ms"))


def test_none_names_a_group_and_pythons_none_does_not():
    groups = {"factor_load": ["None", "high", "NA"], "pets": ["none", "cat", "None"]}
    log = pd.DataFrame({"participant": [1, 2, 3], "a1": 1, "b1": -1, "choice": "A", **groups})
    trials = read_trials(log, Layout(validities=(0.8,), covariates=("pets",)))
    assert trials[list(groups)].T.values.tolist() == [["None", "high", ""], ["none", "cat", ""]]


def test_a_choice_is_not_taken_for_its_own_confidence(save):
    path = save("participant,a1,b1,response", "1,+,-,0", "1,,,100")
    layout = Layout((0.8,), columns={"Choice": "response", "Confidence": "response"}, choices=("0", "1"))
    with pytest.raises(InputError, match="--confidence-row 1"):
        read_trials(path, layout)


@pytest.mark.parametrize(
    ("names", "columns"),
    [("FACTOR_LOAD,Score_Need", {}), ("group,nfc", {"factor_load": "group", "score_need": "nfc"})],
)
def test_factors_and_scores_are_found_and_named_like_any_column(save, names, columns):
    path = save(f"participant,a1,b1,choice,{names}", "1,+,-,A,high,3.5")
    trials = read_trials(path, Layout(validities=(0.8,), columns=columns))
    assert trials.loc[0, ["factor_load", "score_need"]].tolist() == ["high", 3.5]


def test_a_single_opening_keeps_its_time_through_a_german_excel(save):
    path = save("participant;a1;b1;choice;search;search_onsets", "1;+;-;A;a1;2,5", "1;+;-;A;a1 b1;0.5 1.5")
    assert read_trials(path, Layout(validities=(0.8,)))["search_onsets"].tolist() == ["2.5", "0.5 1.5"]
