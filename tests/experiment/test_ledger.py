"""Who is owed what, on which list, and what has been paid."""

import shutil
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from cuelab.cli.app import app
from cuelab.data import InputError, read_table
from cuelab.data.sessions import Recorder, StudyFull, overview, release, rename_participant
from cuelab.data.sessions.folder.roster import next_slot
from cuelab.experiment import Ledger, Setup
from cuelab.experiment.flow import Session
from cuelab.experiment.robot import Robot
from cuelab.experiment.session import start_session
from cuelab.modelling import Model
from cuelab.stimuli.screens import Answer

TYPED = "5f3a" * 6


@pytest.fixture
def lab(tmp_path):
    return tmp_path / "lab"


@pytest.fixture
def take_part(lab, make_study):
    """Each of two choices is easy, and earns 0.25."""

    def play(participant, until="end", currency="£", source="person", cells=1, **station):
        easy = {"base_rate": 0.55, "discrimination_rate": 0.8, "patterns": ["+- +- +-", "-+ -+ -+"]}
        study = make_study(
            missing=0,
            conditions=[easy | {"name": f"{source}{cell}"} for cell in range(cells)],
            phases=[{"kind": "test", "repeats": 1}],
            payment={"currency": currency, "show_up": 2, "per_correct": 0.25},
        )
        with start_session(study, lab, Setup(participant, source, online=True), station) as recorder:
            go_on(recorder, until)

    return play


def go_on(recorder, until):
    session, robot = Session(recorder), Robot(recorder.record, Model.named("ignore+ttb"))
    while session.screen.key != until:
        robot.act(session)
    recorder.save()


def command(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False).output


def test_everyone_who_is_owed_a_bonus_is_on_a_list_or_is_named(lab, take_part):
    prolific = {"recruiter": "prolific", "study_id": "s1"}
    take_part("linked", **prolific)
    take_part(TYPED)
    take_part("closedthetab", "summary", **prolific)
    take_part("left", "trial/2/choice", **prolific)
    release(lab, "left")
    take_part("busy", "trial/2/choice", **prolific)
    take_part("euros", currency="€", **prolific)
    for forged in ("5f3a,99.00", "=1+1"):
        take_part(forged, **prolific)
    take_part("student")
    ledger = Ledger(overview(lab))
    assert ledger.bonuses == {
        "prolific-bonuses.txt": f"linked,0.50\n{TYPED},0.50\nclosedthetab,0.50\nleft,0.25\n"
    }
    for name in (
        "busy (0.25 £)",
        "euros (0.50 €)",
        "5f3a,99.00 (0.50 £)",
        "=1+1 (0.50 £)",
        "student (0.50 £)",
    ):
        assert name in " ".join(ledger.unlisted)
    assert ledger.account("closedthetab").status == "finished"
    assert ledger.due == {"£": Decimal("19.50"), "€": Decimal("2.50")}


def test_a_bonus_outlasts_a_withdrawal_and_is_paid_once(lab, take_part):
    for participant in ("ann", "bob", "cy"):
        take_part(participant, recruiter="prolific", study_id="s1")
    command("paid", lab, "cy")
    assert "2.50 £" in command("withdraw", lab, "ann")
    for participant, owed in ("bob", "2.50"), ("cy", "0.00"):
        assert f"Owed: {owed} £" in command("withdraw", lab, participant, "--delete", "--yes")
    assert Ledger(overview(lab)).bonuses == {"prolific-bonuses.txt": "ann,0.50\nbob,0.50\n"}


def test_each_prolific_study_has_its_own_list(lab, take_part):
    for participant, study in ("ann", "s1"), ("bob", "s2"), ("cy", "../s3"):
        take_part(participant, recruiter="prolific", study_id=study)
    ledger = Ledger(overview(lab))
    assert ledger.bonuses == {
        "prolific-bonuses-s1.txt": "ann,0.50\n",
        "prolific-bonuses-s2.txt": "bob,0.50\n",
    }
    assert "cy" in ledger.unlisted[0]


def test_nobody_is_paid_twice(lab, take_part, tmp_path):
    for participant in ("ann", "bob"):
        take_part(participant, recruiter="prolific")
    command("sessions", lab)
    given_to_prolific = shutil.copy(lab / "prolific-bonuses.txt", tmp_path)
    take_part("cy", recruiter="prolific")
    for _ in range(2):
        assert "Owed in all: 2.50 £" in command("paid", lab, given_to_prolific)
    rename_participant(lab, "ann", "anna")
    command("sessions", lab)
    assert (lab / "prolific-bonuses.txt").read_text() == "cy,0.50\n"
    assert read_table(lab / "payments.csv")["due"].tolist() == ["0.00", "0.00", "2.50"]
    command("paid", lab, "cy")
    assert not (lab / "prolific-bonuses.txt").exists()
    shutil.make_archive(lab / "backup", "zip", lab, "paid.json")
    command("paid", lab, "bob", "--undo")
    assert (lab / "prolific-bonuses.txt").read_text() == "bob,0.50\n"
    with pytest.raises(InputError, match="Nobody with the ID dan"):
        command("paid", lab, "bob", "dan")
    with pytest.raises(InputError, match="row 1"):
        command("paid", lab, lab / "payments.csv")


@pytest.mark.parametrize("lines", ["ann,0.75\n", "ann,0.50\nann,0.25\n"])
def test_a_bonus_that_the_lab_has_raised_is_noted_once_and_lessens_no_other_debt(
    lab, take_part, tmp_path, lines
):
    take_part("ann", recruiter="prolific")
    take_part("bob", recruiter="prolific")
    (raised := tmp_path / "raised.txt").write_text(lines)
    assert command("paid", lab, raised).startswith("Noted as paid: ann.\nOwed in all: 2.50 £")
    assert command("paid", lab, raised).startswith("Taken as noted before: ann.")
    command("paid", lab, "ann")
    assert Ledger(overview(lab)).account("ann").paid == Decimal("2.75")
    assert (lab / "prolific-bonuses.txt").read_text() == "bob,0.50\n"
    assert "Owed in all: 5.00 £" in command("paid", lab, raised, "--undo")


def test_no_payment_is_noted_for_an_id_that_two_people_have(lab, take_part, tmp_path):
    take_part("ann")
    other = lab.rename(tmp_path / "other station")
    take_part("ann")
    shutil.move(other, lab)
    with pytest.raises(InputError, match="Two people have the ID ann"):
        command("paid", lab, "ann")


def test_whoever_is_at_the_study_right_now_is_on_no_bonus_list_yet(lab, take_part):
    take_part("ann", "trial/2/choice", recruiter="prolific")
    with Recorder(lab / "ann"):
        ledger = Ledger(overview(lab))
    assert (ledger.account("ann").status, ledger.bonuses) == ("running", {})


def test_a_pilot_is_owed_nothing_even_from_prolific_or_once_deleted(lab, take_part):
    take_part("pilot", source="pilot", recruiter="prolific")
    assert Ledger(overview(lab)).bonuses == {}
    take_part("ann")
    command("withdraw", lab, "pilot", "--delete", "--yes")
    assert Ledger(overview(lab)).due == {"£": Decimal("2.50")}


def test_whoever_declines_is_owed_the_fee(lab, make_study):
    with start_session(make_study(), lab, Setup("ann")) as recorder:
        Session(recorder).answer("consent", Answer("no"))
        recorder.save()
    ann = Ledger(overview(lab)).account("ann")
    assert (ann.status, ann.due) == ("declined", 8)


def test_one_too_many_in_a_cell_fills_no_place_of_another(lab, make_study):
    study = make_study(missing=0, online={"participants": 2})
    for slot in (0, 2):
        start_session(study, lab, Setup(f"p{slot}", slot=slot)).close()
    free, beyond = Ledger(overview(lab)).recruitment
    assert free == "Free places: 1 of 2."
    assert beyond.endswith(": 1.")


def test_whoever_returns_after_a_payment_is_owed_only_the_rest(lab, take_part):
    take_part("ann", "trial/2/choice", recruiter="prolific")
    release(lab, "ann")
    bonuses = lab / "prolific-bonuses.txt"
    command("sessions", lab)
    command("paid", lab, bonuses)
    with Recorder(lab / "ann") as recorder:
        go_on(recorder, "end")
    command("sessions", lab)
    assert bonuses.read_bytes() == b"ann,0.25\n"
    assert "Owed in all: 0.00 £" in command("paid", lab, bonuses)


def test_a_zip_file_gives_the_lists_of_its_folder(lab, take_part, tmp_path):
    for participant in ("ann", "bob"):
        take_part(participant, recruiter="prolific")
    command("paid", lab, "ann")
    command("sessions", shutil.make_archive(tmp_path / "download", "zip", lab))
    for name in ("payments.csv", "prolific-bonuses.txt"):
        assert (tmp_path / "download-payments" / name).read_bytes() == (lab / name).read_bytes()


def test_the_cells_of_an_old_pilot_are_not_listed(lab, take_part):
    take_part("old", source="pilot", cells=3)
    take_part("ann")
    assert {cell.partition(",")[0] for cell in Ledger(overview(lab)).places["cell"]} == {"person0"}


@given(st.integers(1, 6), st.integers(1, 20), st.sets(st.integers(0, 40)))
def test_a_study_closes_only_when_every_cell_has_its_share(cells, places, held):
    """Whoever holds slots at first, as after late returns."""
    slots = list(held)
    with pytest.raises(StudyFull):
        for _ in range(places + 1):
            slots.append(next_slot(slots, cells, places))
    for cell in range(cells):
        before, after = (sum(slot % cells == cell for slot in each) for each in (held, slots))
        assert after == max(before, places // cells + (cell < places % cells))
