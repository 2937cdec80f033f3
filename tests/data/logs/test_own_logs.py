"""cuelab's own records and exports are read with no layout."""

import shutil

import pandas as pd
import pytest

from cuelab.data import Exclusions, InputError, Layout, read_logs, read_trials
from cuelab.data.sessions import Recorder, export_dataset, withdraw
from cuelab.data.sessions.keys import help_key
from cuelab.experiment import simulate_session
from cuelab.stimuli import load_study

PEOPLE = ["007", "Müller", "NA"]


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    folder, study = tmp_path_factory.mktemp("played"), load_study("jekel2014-exp2")
    for slot, name in enumerate(PEOPLE):
        simulate_session(study, name, "base_rate+wadd", folder, slot=slot, seed=slot)
    return folder


@pytest.fixture
def records(played, tmp_path):
    return shutil.copytree(played, tmp_path / "records")


def test_a_record_and_its_trials_csv_hold_the_same(records, tmp_path):
    log = read_logs(records)
    assert log.sessions["participant"].sort_values().tolist() == PEOPLE
    assert log.quality.empty
    loose = [shutil.copy(records / name / "trials.csv", tmp_path / f"{name}.csv") for name in PEOPLE]
    pd.testing.assert_frame_equal(read_trials(loose), log.trials)
    pd.testing.assert_frame_equal(read_trials([records, *loose]), log.trials)


def test_an_earlier_online_trial_that_was_interrupted_under_a_deadline_is_disrupted(records):
    cases = [
        ("computer", 1, 3, None, 1),
        ("computer", 0, 3, None, 0),
        ("computer", 1, None, None, 0),
        ("", 1, 3, None, 0),  # In the window, a pause hides the trial.
        ("computer", 1, 3, 0, 0),  # The server has vouched for it.
        ("computer", 1, None, 1, 1),
    ]
    marks = pd.DataFrame(cases, columns=["device", "interrupted", "deadline", "disrupted", "expected"])
    log = pd.read_csv(records / "007/trials.csv").tail(len(cases)).reset_index(drop=True)
    trials = read_trials(log.assign(**marks.drop(columns="expected")))
    assert trials["disrupted"].tolist() == marks["expected"].tolist()


def test_an_export_holds_the_same_under_other_names(records, tmp_path):
    export_dataset(records, tmp_path / "export")
    original, exported = read_logs(records), read_logs(tmp_path / "export")

    def unnamed(table):
        table = table.drop(columns="participant")
        return table.sort_values(list(table), ignore_index=True)

    assert not original.estimates.empty and exported.quality.empty
    for table in "trials", "estimates", "sessions":
        pd.testing.assert_frame_equal(unnamed(getattr(exported, table)), unnamed(getattr(original, table)))
    withdraw(records, "NA")
    both = read_logs([tmp_path / "export", records])
    assert set(both.trials["participant"]) == {"007", "Müller"} and len(both.sessions) == 3


def test_a_session_cut_short_is_left_out_unless_asked_for(records):
    journal = records / "007" / "answers.csv"
    journal.with_suffix(".backup").unlink()
    journal.write_bytes(journal.read_bytes()[:-3000])
    log = read_logs(records)
    assert set(log.trials["participant"]) == {"Müller", "NA"}
    assert log.quality.values.tolist() == [["Participants: unfinished session", 1, "excluded"]]
    assert "007" in set(read_trials(records, Layout(exclude=Exclusions(unfinished=False)))["participant"])
    with pytest.raises(InputError, match="--keep-unfinished"):
        read_logs(records / "007" / "trials.csv")


def test_who_withdrew_is_never_read_and_who_failed_the_control_questions_by_rule(records):
    withdraw(records, "NA")
    with Recorder(records / "007") as recorder:
        recorder.answer(help_key("validity"), "continue", 1.0)
        recorder.save()
    assert set(read_trials(records)["participant"]) == {"007", "Müller"}
    log = read_logs(records, Layout(exclude=Exclusions(failed_control=True, unfinished=False)))
    assert set(log.trials["participant"]) == set(log.estimates["participant"]) == {"Müller"}


@pytest.mark.parametrize(
    "name",
    ["information-board", "time-pressure", "graded-cues", "hotels", "attraction-search", "four-stocks"],
)
def test_every_kind_of_study_reads_alike_from_record_table_and_export(tmp_path, name):
    simulate_session(load_study(name), "one", "ignore+ttb", tmp_path / "lab")
    export_dataset(tmp_path / "lab", tmp_path / "export")
    recorded = read_trials(tmp_path / "lab").drop(columns="participant")
    loose = shutil.copy(tmp_path / "lab" / "one" / "trials.csv", tmp_path)
    pd.testing.assert_frame_equal(read_trials(tmp_path / "export").drop(columns="participant"), recorded)
    without_scores = recorded.filter(regex="^(?!score_)")
    pd.testing.assert_frame_equal(read_trials(loose).drop(columns="participant"), without_scores)
