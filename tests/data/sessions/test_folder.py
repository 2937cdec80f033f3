from collections import Counter
from unittest.mock import ANY

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cuelab.data import InputError, read_table
from cuelab.data.sessions import Recorder, delete_record, overview, read_record, reinstate, release, withdraw
from cuelab.data.sessions.folder.roster import next_slot


def slot_of(start, participant, trials=0, **options):
    with start(participant, trials, **options) as recorder:
        return recorder.record.header.slot


@pytest.mark.parametrize(
    "participant", ["007", "Müller", "NA", "1e3", "=cmd", "a,b", "O'Neil 2", "李明", "con-1"]
)
def test_ids_survive_unchanged(start, tmp_path, participant):
    slot_of(start, participant, 1)
    assert read_record(tmp_path / "lab" / participant).trials["participant"].tolist() == [participant]
    assert read_table(tmp_path / "lab" / participant / "trials.csv")["participant"].tolist() == [participant]


@pytest.mark.parametrize(
    "participant",
    ["", " ", "..", "a/b", "a\\b", "a:b", "why?", "a\nb", "CON", "nul.txt", "LPT1", "p.", " p", "x" * 61],
)
def test_ids_that_are_unsafe_on_windows_are_refused(start, tmp_path, participant):
    with pytest.raises(InputError, match="ID"):
        start(participant)
    assert not (tmp_path / "lab").exists()


@pytest.mark.parametrize(
    ("again", "message"), [("Müller", "exists"), ("Mu\u0308ller", "exists"), ("MÜLLER", "only in case")]
)
def test_an_id_is_given_out_once(start, tmp_path, again, message):
    slot_of(start, "Müller", 2)
    with pytest.raises(InputError, match=message):
        start(again)
    assert len(read_record(tmp_path / "lab" / "Müller").trials) == 2


def test_a_running_session_has_one_writer(start, tmp_path):
    with start("p") as recorder:
        assert overview(tmp_path / "lab").sessions["status"].tolist() == ["running"]
        with pytest.raises(InputError, match="is running"):
            Recorder(recorder.record.folder)
    assert overview(tmp_path / "lab").sessions["status"].tolist() == ["unfinished"]


@given(st.sets(st.integers(0, 40)), st.integers(1, 12))
def test_new_slots_even_out_any_cells(held, cells):
    slots = list(held)
    fullest = max(Counter(slot % cells for slot in slots).values(), default=1)
    while len(slots) < fullest * cells:
        slots.append(next_slot(slots, cells))
    assert len(set(slots)) == len(slots)
    assert Counter(slot % cells for slot in slots) == dict.fromkeys(range(cells), fullest)


def test_only_people_of_the_same_study_hold_slots(start):
    for source in ("robot", "pilot", "simulated"):
        slot_of(start, source, source=source)
    slot_of(start, "elsewhere", study={"name": "other"})
    assert [slot_of(start, name) for name in "abc"] == [0, 1, 2]


def test_a_station_can_be_given_a_slot_but_not_a_held_one(start):
    assert slot_of(start, "a", slot=4) == 4
    assert slot_of(start, "b") == 1
    with pytest.raises(InputError, match="Slot 4 is held by a"):
        start("c", slot=4)


def test_abandoned_and_withdrawn_sessions_free_their_slots(start, tmp_path):
    lab = tmp_path / "lab"
    for name, trials in zip("abcd", (3, 1, 3, 1), strict=True):
        slot_of(start, name, trials)
    with pytest.raises(InputError, match="is finished"):
        release(lab, "a")
    release(lab, "b")
    withdraw(lab, "c")
    found = overview(lab)
    assert found.sessions["status"].tolist() == ["finished", "abandoned", "withdrawn", "unfinished"]
    assert found.cells[["finished", "in_progress"]].to_numpy().tolist() == [[1, 0], [0, 0], [0, 0], [0, 1]]
    assert [slot_of(start, name) for name in "efg"] == [1, 2, 4]
    assert reinstate(lab, "c").status == "finished"


def test_a_damaged_record_is_reported_and_stops_nobody_else(start, tmp_path):
    slot_of(start, "a", 1)
    for path in (tmp_path / "lab" / "a").glob("answers.*"):
        path.write_bytes(b"\0" * 100)
    assert slot_of(start, "b") == 1
    found = overview(tmp_path / "lab")
    assert found.sessions["participant"].tolist() == ["b"]
    assert "answers.csv" in found.problems[0]


def test_deleting_leaves_only_the_id_and_the_debt(start, tmp_path):
    lab = tmp_path / "lab"
    slot_of(start, "a", 3)
    delete_record(lab, "a", lambda record: {"owed": "8.00"})
    assert sorted(path.name for path in lab.iterdir()) == [".locks", "deleted.json"]
    (kept,) = overview(lab).deleted
    assert kept == {"participant": "a", "source": "person", "study": "tiny", "session": ANY, "owed": "8.00"}
    with pytest.raises(InputError, match="deleted"):
        start("A")
    assert slot_of(start, "b") == 0


def test_only_a_record_can_be_deleted(start, tmp_path):
    slot_of(start, "a")
    (tmp_path / "lab" / "notes").mkdir()
    for name in ("notes", "..", "A"):
        with pytest.raises(InputError):
            delete_record(tmp_path / "lab", name, lambda record: {})
    assert {"a", "notes"} <= {path.name for path in (tmp_path / "lab").iterdir()}


def test_the_folder_above_points_to_its_studies(start, tmp_path):
    slot_of(start, "a")
    with pytest.raises(InputError, match=r"holds no sessions\. Try .*lab"):
        overview(tmp_path)
