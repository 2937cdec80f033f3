from decimal import Decimal

import pytest

from cuelab.data.sessions import overview, withdraw
from cuelab.experiment import Setup, delete_session, earnings, payment_list, simulate_session
from cuelab.experiment.flow import Session
from cuelab.experiment.session import start_session
from cuelab.stimuli import load_study
from cuelab.stimuli.screens import TIMEOUT, Answer


def play(study, out, choose, guess=None, participant="p", source="simulated"):
    """`choose(row)` and `guess(row)` answer the trials."""
    with start_session(study, out, Setup(participant, source, seed=1)) as recorder:

        def ask(screen):
            if not screen.key.startswith("trial/") or screen.expected:
                return Answer(screen.expected)
            _, trial, step = screen.key.split("/")
            row = recorder.record.plan[int(trial) - 1]
            return Answer(choose(row) if step == "choice" else 0 if step == "confidence" else guess(row))

        session = Session(recorder)
        while screen := session.screen:
            session.answer(screen.key, ask(screen))
        recorder.save()
    return recorder.record


def rational(row):
    return row["rational"].replace("either", "B")


def test_experiment_1_pays_the_papers_8_euros_and_up_to_5_25(tmp_path):
    earned = earnings(play(load_study("jekel2014-exp1"), tmp_path, rational))
    assert (earned.show_up, earned.for_choices, earned.total) == (8, Decimal("5.25"), Decimal("13.25"))


@pytest.mark.parametrize(
    ("name", "right", "total"),
    [("jekel2014-exp2", 75, 23), ("jekel2014-exp2", 74, 22), ("jekel2014-exp3", 100, 13)],
)
def test_the_bonus_comes_at_75_right_and_only_the_test_phase_is_paid(tmp_path, name, right, total):
    def guess(row):
        return row["hidden1"] * (1 if row["trial"] <= 100 + right else -1)

    earned = earnings(play(load_study(name), tmp_path, rational, guess))
    assert (earned.right, earned.choices, earned.total) == (right, 100, total)


@pytest.mark.parametrize(("choice", "correct"), [("B", 1), (TIMEOUT, 0)])
def test_at_even_odds_either_choice_is_correct_but_no_timeout(tmp_path, make_study, choice, correct):
    even = {
        "name": "even",
        "base_rate": 0.55,
        "discrimination_rate": 0.8,
        "patterns": ["++ ++ ++", "+- ++ ++"],
    }
    earned = earnings(
        play(make_study(missing=0, conditions=[even], deadline=5), tmp_path, lambda row: choice)
    )
    assert (earned.correct, earned.choices) == (correct, 2)


def test_the_sum_is_rounded_once_and_half_a_cent_goes_up(tmp_path, make_study):
    earned = earnings(play(make_study(missing=0, payment={"per_correct": 0.0125}), tmp_path, rational))
    assert (earned.correct, earned.total) == (2, Decimal("0.03"))


@pytest.mark.parametrize(("miss", "right"), [(10, 2), (-10, 2), (11, 0)])
def test_a_guessed_rating_may_be_off_by_a_tenth_of_the_scale(tmp_path, make_study, miss, right):
    record = play(make_study(scale=[0, 100]), tmp_path, rational, lambda row: row["hidden1"] + miss)
    assert earnings(record).right == right


def test_the_payment_list_has_people_only_and_a_withdrawal_takes_nothing_back(tmp_path, make_study):
    study = make_study(missing=0)
    for name in ("done", "withdrew", "deleted", "damaged"):
        play(study, tmp_path, rational, participant=name, source="person")
    simulate_session(study, "sim", "ignore+ttb", tmp_path)
    withdraw(tmp_path, "withdrew")
    (tmp_path / "damaged/plan.json").write_text("{")
    for name in ("deleted", "damaged"):
        delete_session(tmp_path, name)
    owed = payment_list(overview(tmp_path)).set_index("participant")["total"].astype(str)
    assert owed.to_dict() == {"done": "8.10", "withdrew": "8.10", "deleted": "8.10", "damaged": "8.00"}
