"""Stepping through deadlines, boards, breaks, questionnaires and adaptive trials, with kills in between."""

from decimal import Decimal
from itertools import pairwise

import pytest

from cuelab.data import InputError, read_logs
from cuelab.data.sessions import Recorder, read_record
from cuelab.experiment import Setup, earnings, simulate_session
from cuelab.experiment.flow import Session
from cuelab.experiment.robot import Robot
from cuelab.experiment.session import start_session
from cuelab.modelling import Model, Noise
from cuelab.stimuli import AdaptiveDesign, Study
from cuelab.stimuli.screens import TIMEOUT, Answer, Closed, Ending, Experimenter

MODEL = Model.named("discrimination_rate+wadd")
TEST = {"kind": "test", "repeats": 2}


class Lab:
    def __init__(self, study, folder, **setup):
        self.recorder = start_session(study, folder, Setup("p", "simulated", seed=3, **setup))
        self.session = Session(self.recorder)

    def until(self, key=""):
        """A robot answers all before this screen; gives the screens that it met."""
        robot, met = Robot(self.record, MODEL), []
        while (screen := self.session.screen) and screen.key != key:
            met.append(screen)
            robot.act(self.session)
        return met

    def answer(self, *answer):
        return self.session.answer(self.session.screen.key, Answer(*answer))

    def restart(self):
        self.recorder.save()
        self.recorder.close()
        self.recorder = Recorder(self.record.folder)
        self.session = Session(self.recorder)

    @property
    def record(self):
        return self.recorder.record

    @property
    def values(self):
        return [value for cue in self.session.screen.slides[0].board.cues for value in cue.values]


@pytest.fixture
def lab(tmp_path, make_study):
    labs = []

    def start(*phases, online=False, **changes):
        payment = {"show_up": 8, "per_correct": 0.1} | changes.pop("payment", {})
        study = make_study(phases=phases or [TEST], payment=payment, **changes)
        labs.append(Lab(study, tmp_path / str(len(labs)), online=online))
        return labs[-1]

    yield start
    for each in labs:
        each.recorder.close()


def test_only_a_legal_answer_to_the_current_screen_counts_and_only_once(lab):
    lab = lab()
    lab.until("trial/1/choice")
    entries = len(lab.record.entries)
    for key, answer in [
        ("trial/1/choice", Answer("C")),
        ("trial/1/choice", Answer(TIMEOUT)),
        ("trial/1/choice", Answer("A", float("nan"))),
        ("trial/2/choice", Answer("A")),
    ]:
        with pytest.raises(InputError):
            lab.session.answer(key, answer)
    foreseen = lab.session.following("B")
    assert len(lab.record.entries) == entries
    assert lab.answer("B", 1.5, 1e9 + 0.25) == foreseen
    assert lab.session.answer("trial/1/choice", Answer("A")) == foreseen
    assert ":40.250" in lab.record.entries[-1].time
    for confidence in "100.1", "nan", "1e1", "":
        with pytest.raises(InputError):
            lab.answer(confidence)
    lab.answer(-100.0)
    assert [lab.record.rows[0][name] for name in ("choice", "rt", "confidence")] == ["B", 1.5, -100]


def test_feedback_is_never_foreseen(lab):
    lab = lab({"kind": "learning", "trials": 1, "confidence": False}, TEST)
    lab.until("trial/1/choice")
    assert lab.session.following("A") is None


@pytest.mark.parametrize(("reveal", "missing"), [(True, 0), (False, 1)])
def test_feedback_shows_a_missing_value_only_if_it_is_to(lab, reveal, missing):
    lab = lab({"kind": "learning", "trials": 1, "reveal": reveal}, TEST)
    lab.until("trial/1/feedback")
    assert lab.values.count(None) == missing


def test_a_timeout_is_recorded_and_costs(lab):
    lab = lab(deadline=2, payment={"timeout_cost": 0.03})
    for trial, answer in enumerate([(TIMEOUT, 2), ("A", 2.01), (None, 1.9), (None, 0.5)], 1):
        lab.until(f"trial/{trial}/choice")
        after = lab.answer(answer[0] or lab.record.plan[trial - 1]["rational"], answer[1])
        assert after.key.endswith("feedback" if trial < 3 else "confidence")
        assert all(isinstance(value, Closed) for value in lab.values)
    lab.until()
    lab.restart()
    trials = lab.record.trials
    assert trials["timeout"].tolist() == [1, 1, 0, 0]
    assert trials["choice"].eq("").tolist() == trials["rt"].isna().tolist() == [True, True, False, False]
    earned = earnings(lab.record)
    assert (earned.correct, earned.choices, earned.total) == (2, 4, Decimal("8.14"))


def test_a_timeout_skips_the_guesses_but_not_the_feedback(lab):
    lab = lab({"kind": "inference", "trials": 1}, TEST, deadline=2)
    lab.until("trial/1/choice")
    board = lab.answer(TIMEOUT, 2).slides[0].board
    assert (board.chosen, board.better in (0, 1), len(board.marked)) == (None, True, 1)
    assert earnings(lab.record).guesses == 0


def test_openings_survive_a_kill_and_are_paid_once(lab):
    lab = lab(board={"opens": "hover", "stays_open": False}, payment={"opening_cost": 0.01})
    lab.until(key := "trial/1/choice")
    row = lab.record.plan[0]
    assert lab.session.open(key, "b2", 0.5) == lab.session.open(key, "b2", 0.5) == row["b2"]
    lab.session.open(key, "a1", 0.75)
    lab.session.close(key, 1)
    lab.restart()
    assert {value.name for value in lab.values if value.paid} == {"a1", "b2"}
    assert lab.session.screen.response.tally.endswith("€0.02")
    with pytest.raises(InputError, match="no cell"):
        lab.session.open(key, "a4", 1)
    lab.session.open(key, "b2", 1.25)
    lab.answer(row["rational"], 2)
    assert lab.values == [Closed(value.name, None) for value in lab.values]
    lab.answer(0)
    lab.answer(lab.record.plan[1]["rational"], 1)
    lab.answer(0)
    lab.restart()
    search = [
        [row[name] for name in ("search", "search_onsets", "search_offsets")] for row in lab.record.rows
    ]
    assert search == [["b2 a1 b2", "0.5 0.75 1.25", "0.75 1 2"], ["none", "", ""]]
    assert lab.record.openings.iloc[1].tolist() == ["p", 1, 2, "a1", 0.75, 1]
    assert earnings(lab.record).total == Decimal("8.18")


def test_costs_spare_the_show_up_fee_and_unpaid_phases(lab):
    lab = lab({"kind": "learning", "trials": 1}, TEST, board={"opens": "click"}, payment={"opening_cost": 5})
    lab.until(key := "trial/1/choice")
    assert lab.session.screen.response.tally == ""
    lab.session.open(key, "a1", 1)
    lab.answer("A", 2)
    lab.answer(0)
    assert sum(isinstance(value, Closed) for value in lab.values) == 5
    lab.until()
    earned = earnings(lab.record)
    assert (earned.for_choices, earned.costs, earned.total) == (Decimal("0.4"), Decimal("0.4"), 8)


def test_a_phase_pays_by_its_own_terms(lab):
    lab = lab({"kind": "learning", "trials": 3, "payment": {"per_correct": 1}}, TEST)
    for row in lab.record.plan[:3]:
        lab.until(f"trial/{row['trial']}/choice")
        lab.answer(row["better"], 1)
    lab.until()
    assert earnings(lab.record).for_choices == Decimal("3.4")


def test_breaks_fall_between_trials(lab):
    met = lab({"kind": "test", "repeats": 3, "break_every": 2, "break_seconds": 20}).until()
    assert [(screen.key, screen.wait) for screen in met if screen.wait] == [("break/3", 20), ("break/5", 20)]


def test_rows_show_their_own_names_and_words_in_any_order(lab):
    names, words = ["x", "y", "z"], [["hi", "lo"], ["up", "down"], ["yes", "no"]]
    lab = lab(
        TEST | {"cues": {"names": names, "values": words}, "display": {"order": "each_trial"}, "fillers": 6}
    )
    for row in lab.record.plan:
        lab.until(f"trial/{row['trial']}/choice")
        sides = "ab" if row["left"] == "A" else "ba"
        for cue, line in zip(
            map(int, row["rows"].split()), lab.session.screen.slides[0].board.cues, strict=True
        ):
            shown = dict(zip((1, -1), words[cue - 1], strict=True))
            assert (line.name, *line.values) == (
                names[cue - 1],
                *(shown.get(row[f"{x}{cue}"]) for x in sides),
            )


def test_a_questionnaire_scores_checks_and_keeps_free_text_apart(lab):
    items = [
        "a",
        {"text": "b", "reversed": True},
        {"text": "c", "expect": 2},
        {"text": "d", "name": "hours", "range": [0, 24], "decimals": True, "score": "sleep"},
        {"text": "e", "choices": ["left", {"en": "right", "de": "rechts"}], "expect": "right"},
        {"text": "f", "free_text": True},
    ]
    lab = lab(
        {"kind": "questionnaire", "name": "q", "points": 5, "items": items}, TEST, {"kind": "demographics"}
    )
    assert [screen.key for screen in lab.until("questionnaire/q/1")] == ["consent"]
    for refused, given in ("6", "4"), ("0", "1"), ("", "3"), ("25", "7.5"), ("x", "right"), (" ", "=Ann"):
        with pytest.raises(InputError):
            lab.answer(refused)
        lab.answer(given)
        lab.restart()
    assert (lab.record.scores, lab.record.attention_failed) == ({"q": 4.5, "sleep": 7.5}, 1)
    assert lab.record.questionnaires["answer"].tolist() == ["4", "1", "3", "7.5", "right"]
    assert sum(entry.event == "scored" for entry in lab.record.entries) == 2
    lab.until("demographics/age")
    with pytest.raises(InputError):
        lab.answer("250")


@pytest.mark.parametrize("stays_open", [True, False])
def test_no_cell_closes_before_it_opened_when_the_clock_starts_again(lab, stays_open):
    lab = lab(board={"opens": "click", "stays_open": stays_open})
    lab.until("trial/1/choice")
    lab.session.open("trial/1/choice", "a1", 3.0)
    lab.restart()
    lab.session.open("trial/1/choice", "b1", 0.5)
    lab.answer("A", 1.0)
    lab.until()
    lab.restart()
    first = read_logs([lab.record.folder]).trials.iloc[0]
    assert first[["search", "search_onsets", "search_offsets"]].tolist() == ["a1 b1", "3 0.5", "3 1"]


def test_questions_come_once_or_in_each_condition(tmp_path):
    record = simulate_session("time-pressure", "p", MODEL, tmp_path, slot=1)
    assert list(record.scores) == ["pressure_deadline", "pressure_no_deadline", "deliberation"]
    assert record.attention_failed == 0


@pytest.mark.parametrize(("second", "scores"), [("within", {"q_x", "q_y"}), ("between", {"q"})])
def test_all_groups_share_their_scores_names(make_study, tmp_path, second, scores):
    factors = [
        {"name": "group", "assignment": "between", "levels": [{"name": "a"}, {"name": "b"}]},
        {"name": "other", "assignment": second, "levels": [{"name": "x"}, {"name": "y"}]},
    ]
    asked = {"kind": "questionnaire", "name": "q", "each_condition": True, "items": ["Calm?"]}
    file = make_study(phases=[{"kind": "test", "repeats": 1}, asked], payment={}).model_dump(
        exclude_defaults=True
    )
    (only,) = file.pop("conditions")
    study = Study.model_validate(only | file | {"factors": factors})
    for slot in 0, 1, 3:
        assert set(simulate_session(study, f"p{slot}", MODEL, tmp_path, slot=slot).scores) == scores


def test_an_adaptive_trial_is_chosen_once(lab, monkeypatch):
    phase = {"kind": "test", "adaptive": "mechanism", "trials": 8, "fillers": 3}
    steady, killed = lab(phase), lab(phase)
    steady.until()
    for trial in range(1, 12):
        killed.until(f"trial/{trial}/choice")
        screen = killed.session.screen
        with monkeypatch.context() as elsewhere:
            elsewhere.setattr(AdaptiveDesign, "next_pattern", None)
            killed.restart()
        assert killed.session.screen == screen
    killed.until()
    assert killed.record.rows == steady.record.rows
    shown = steady.record.trials.filter(regex=r"^[ab]\d").fillna(0).to_numpy().tolist()
    assert all(one != next_one and one.count(0) == 1 for one, next_one in pairwise(shown))
    assert (steady.record.trials["adaptive"].sum(), steady.record.trials["interrupted"].sum()) == (8, 0)


def test_an_adaptive_block_ends_once_it_is_sure_but_not_before_its_least(make_study, tmp_path, monkeypatch):
    for least in 0, 25:
        phase = {"kind": "test", "adaptive": "mechanism", "trials": 60, "until": 0.8, "least": least}
        study = make_study(phases=[phase, TEST], payment={})
        record = simulate_session(study, str(least), "negative+wadd", tmp_path, noise=Noise(0, 0, 0))
        played = record.trials["adaptive"].sum()
        assert played == 25 if least else 1 < played < 25
        assert (record.status, len(record.rows)) == ("finished", played + 4)
    monkeypatch.setattr(AdaptiveDesign, "__init__", None)
    assert Session(read_record(record.folder)).screen is None


def test_online_nobody_calls_an_experimenter(lab):
    passing, failing = lab(online=True), lab(online=True)
    met = passing.until()
    words = " ".join(slide.text for screen in met for slide in screen.slides)
    assert "experimenter" not in words.lower()
    assert met[-1].response == Ending("finished")
    assert not any(isinstance(screen.response, Experimenter) for screen in met)
    for attempt in 1, 2, 3:
        failing.until(f"control/game/{attempt}/binary")
        failing.answer("wrong1")
    assert failing.until()[-1].response == Ending("failed")
    failing.recorder.event("resumed")
    failing.restart()
    record = failing.record
    assert (record.status, record.control_failed, earnings(record).total, failing.session.screen) == (
        "failed",
        True,
        8,
        None,
    )


def test_time_away_marks_its_trial(lab):
    lab = lab(online=True)
    lab.until("trial/2/choice")
    lab.recorder.event("away", "trial/2/choice", "3.5")
    lab.until()
    assert [(row["away"], row["interrupted"]) for row in lab.record.rows[:2]] == [(0, 0), (3.5, 1)]
    assert lab.record.away == 3.5


def test_conditions_may_differ_in_their_number_of_cues(lab, make_study):
    three = make_study().conditions[0].model_dump()
    two = three | {"name": "two", "cues": {"validities": [0.8, 0.6]}, "patterns": ["+? -+"]}
    lab = lab({"kind": "inference", "trials": 1}, TEST, assignment="within", conditions=[three, two])
    rows = [len(screen.slides[0].board.cues) for screen in lab.until() if screen.key.endswith("choice")]
    assert (rows, earnings(lab.record).guesses) == ([3] * 5 + [2] * 3, 2)
