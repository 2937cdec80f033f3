"""What a page claims of time, held against the server's clock; and what a trial then earns."""

import os
from decimal import Decimal
from unittest.mock import Mock

import pytest

from cuelab.data.sessions import overview, read_record
from cuelab.experiment import Ledger, earnings
from cuelab.experiment.web import Server

BLANK = 0.4


class Trial:
    """The second of three easy trials. The first has earned 0.25, from which costs can be taken."""

    def __init__(self, server, enter, clock):
        self.folder, self.clock = server.folder / "ann", clock
        self.caller = enter(server, "ann", "trial/1/choice").caller
        self.number = len(read_record(self.folder).answers)
        self.choose(0)

    def wait(self, seconds):
        self.clock.now += seconds

    def send(self, kind, **step):
        return self.caller.send({"kind": kind, "screen": self.number, **step})

    @property
    def right(self):
        record = read_record(self.folder)
        row = record.plan[len(record.rows)]
        return {"place": int(row["left"] != row["rational"])}

    def choose(self, rt, **more):
        reply = self.send("answer", **self.right, rt=rt, **more)
        self.number = reply["view"]["number"]
        return reply["view"]

    @property
    def outcome(self):
        """Whether it is disrupted, and what it has added to the pay."""
        record = read_record(self.folder)
        return record.rows[1]["disrupted"], float(earnings(record).total - Decimal("0.25"))


@pytest.fixture
def study(small_study):
    def make(deadline=3, opening_cost=0.01):
        return small_study(
            patterns=["+- +- +?", "-+ -+ ?+", "+- +- ?-"],
            phases=[{"kind": "test", "repeats": 1, "confidence": False}],
            board={"opens": "click", "stays_open": False},
            deadline=deadline,
            payment={
                "per_correct": 0.25,
                "opening_cost": opening_cost,
                "timeout_cost": 0.1 if deadline else 0,
            },
        )

    return make


@pytest.fixture
def trial(serve, study, enter, clock):
    return lambda *terms, **named: Trial(serve(study(*terms, **named)), enter, clock)


@pytest.mark.parametrize(
    ("deadline", "taken", "claimed", "outcome"),
    [
        (3, 2.9 + 0.8, 2.9, (0, 0.25)),  # An honest person on a slow line.
        (3, 3, 0.5, (1, 0)),
        (3, 20, 1, (1, 0)),
        (3, 2, 0.5, (1, 0.25)),  # In time by either clock.
        (0, 20, 1, (1, 0.25)),  # Without a deadline, time buys nothing, so an outage costs nothing.
        (0, 20, 19, (0, 0.25)),
    ],
)
def test_a_claimed_time_gains_nothing(trial, deadline, taken, claimed, outcome):
    trial = trial(deadline)
    trial.wait(BLANK + taken)
    trial.choose(claimed)
    assert trial.outcome == outcome


def test_no_time_is_longer_than_the_server_allows(trial):
    trial = trial(deadline=0)
    trial.wait(2)
    trial.send("open", time=50)
    trial.choose(60, away=70)
    row = read_record(trial.folder).rows[1]
    assert row["disrupted"] == 1
    assert [row["rt"], float(row["search_onsets"]), row["away"]] == pytest.approx([2, 2, 2], abs=0.01)


def test_a_reload_does_not_turn_the_clock_back(trial):
    trial = trial()
    trial.wait(BLANK + 2)
    assert trial.caller.join()["view"]["elapsed"] == pytest.approx(2, abs=0.01)
    trial.wait(1)
    trial.send("answer", value="timeout", rt=3)
    assert trial.outcome == (1, -0.1)


def test_a_trial_whose_deadline_has_passed_unseen_is_neither_paid_nor_charged(trial):
    trial = trial()
    trial.send("open", time=0.2)
    for _ in range(2):
        trial.wait(2)
        view = trial.caller.join()["view"]
    assert view == {"number": trial.number, "held": True}
    assert "error" in trial.send("open", row=1, time=0.3)
    assert "html" in trial.send("ready")["view"]
    trial.choose(0.3)
    assert trial.outcome == (1, 0)
    assert "neither paid nor charged: 1." in trial.choose(0)["html"]


def test_a_search_goes_on_from_where_it_stood_before_the_wait(trial):
    trial = trial()
    trial.wait(BLANK + 2)
    trial.send("open", time=2)
    trial.wait(60)
    trial.caller.join()
    assert trial.send("ready")["view"]["elapsed"] == 2
    trial.wait(0.5)
    trial.choose(2.5)
    assert read_record(trial.folder).rows[1]["rt"] == 2.5


def test_costs_never_reach_the_show_up_fee(trial):
    trial = trial()
    for _ in range(2):
        trial.wait(BLANK + 2)
        for cell in range(6):
            trial.send("open", row=cell // 2, column=cell % 2, time=2)
        trial.wait(1)
        trial.send("answer", value="timeout", rt=3)
        trial.send("answer", screen=trial.number + 1, place=0, rt=0)  # "Too late"
        trial.number += 2
    earned = earnings(read_record(trial.folder))
    assert (earned.void, earned.costs, earned.total) == (0, Decimal("0.25"), 0)


def test_an_outage_on_a_board_gives_no_thinking_time(trial):
    trial = trial()
    trial.wait(BLANK + 0.5)
    trial.send("open", time=0.5)
    trial.wait(15)
    trial.send("open", row=1, time=1)
    trial.choose(1.04)
    assert trial.outcome == (1, 0)
    assert "would change: ann (+0.23 €)" in Ledger(overview(trial.folder.parent)).remarks[0]


@pytest.mark.parametrize(("ending", "spared"), [("a wrong choice", "0.03"), ("a timeout", "0.13")])
def test_a_trial_that_can_earn_nothing_costs_nothing_and_the_lab_is_told(trial, ending, spared):
    trial = trial()
    for row in range(3):
        trial.send("open", row=row, time=0)
    trial.wait(60)
    given = {"value": "timeout"} if ending == "a timeout" else {"place": 1 - trial.right["place"]}
    trial.send("answer", **given, rt=1)
    assert trial.outcome == (1, 0)
    ledger = Ledger(overview(trial.folder.parent))
    assert f"ann (-{spared} €)" in ledger.remarks[0]
    assert ledger.payments["void"].tolist() == [1]


def test_each_cell_may_take_its_time_on_a_slow_line(trial):
    trial = trial()
    trial.wait(BLANK)
    for cell in range(6):
        trial.wait(0.3 + 0.4)
        trial.send("open", row=cell // 2, column=cell % 2, time=0.3 * (cell + 1))
    trial.wait(1 + 0.4)
    trial.choose(2.8)
    assert trial.outcome == (0, 0.19)


def test_opening_cells_again_buys_no_time(trial):
    trial = trial()
    trial.wait(BLANK + 1)
    for number in range(20):
        trial.send("open", column=number % 2, time=number / 20)
    trial.wait(6)
    trial.choose(1)
    assert len(read_record(trial.folder).rows[1]["search"].split()) == 20
    assert trial.outcome == (1, 0)


def test_a_slow_disk_counts_against_nobody_and_buys_no_time_in_the_next_trial(trial, monkeypatch):
    trial = trial()
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", lambda _: trial.wait(10))
        trial.send("open", time=0)
    trial.wait(BLANK + 1)
    trial.choose(1)
    trial.wait(BLANK + 10)
    trial.choose(1)
    assert [row["disrupted"] for row in read_record(trial.folder).rows] == [0, 0, 1]
    assert trial.outcome == (0, 0.24)


def test_a_cell_that_never_showed_is_not_charged_and_costs_no_reward(trial):
    trial = trial(deadline=0, opening_cost=[0.01, 0.02, 0.04])
    for row in range(3):
        trial.send("open", row=row, time=0)
    trial.choose(0, unseen=True)
    assert trial.outcome == (1, 0.22)


@pytest.mark.parametrize("cause", ["sent again", "stalled on the line", "a full disk"])
def test_after_an_outage_the_next_trial_waits_unsent_and_then_counts(trial, cause, monkeypatch):
    trial = trial(deadline=30)
    if cause == "stalled on the line":
        trial.wait(10)
    if cause == "a full disk":
        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", Mock(side_effect=OSError("No space left on device")))
            assert (
                trial.caller.post({"kind": "answer", "screen": trial.number, **trial.right, "rt": 0})[0]
                == 503
            )
        view = trial.send("answer", place=0, rt=0)["view"]
        trial.number += 1
    else:
        view = trial.choose(0, late=cause == "sent again")
    assert view == {"number": trial.number, "held": True}
    trial.wait(600)
    for _ in range(2):
        assert "elapsed" not in trial.send("ready")["view"]
    trial.wait(BLANK + 1)
    trial.choose(1)
    assert trial.outcome[1] == 0.5
    assert read_record(trial.folder).rows[2]["disrupted"] == 0


def test_asking_again_for_a_trial_that_was_sent_gains_nothing(trial):
    trial = trial()
    trial.wait(2.5)
    trial.send("ready")
    trial.choose(0)
    assert trial.outcome == (1, 0)


def test_the_clock_outlasts_the_server(study, tmp_path, enter, clock, serve, call):
    with Server(study(), tmp_path / "lab", port=0).running() as first:
        trial = Trial(first, enter, clock)
    key, trial.caller = trial.caller.key, call(serve(study()), "ann")
    trial.caller.key = key
    trial.wait(30)
    trial.choose(1)
    assert trial.outcome == (1, 0)
