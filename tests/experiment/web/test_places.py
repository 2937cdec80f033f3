"""Who holds a place, and when it is given out again."""

from collections import Counter
from random import Random
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

import pytest

from cuelab.data.sessions import Recorder, overview, read_record, release, withdraw
from cuelab.experiment import delete_session
from cuelab.experiment.session import Setup, start_session
from cuelab.experiment.web import Server
from cuelab.experiment.web.recruiting import Link

from .helpers import CHOICE, FIRST, answer, fetch, files, status, wait_until


def test_a_look_at_the_link_takes_nothing(serve, small_study, enter, call):
    server = serve(small_study(online={"participants": 1}))
    before = files(server.folder)
    fetch(f"{server.url}?participant=ann")
    looks = {name: (caller := call(server, name), caller.join()["view"]) for name in ("ann", "bob")}
    assert files(server.folder) == before
    enter(server, "ann")
    caller, view = looks["bob"]
    assert caller.consent(view)["view"]["ending"] == "full"
    assert not (server.folder / "bob").exists()


def test_pilots_need_their_link_and_take_no_place(serve, small_study, enter, call):
    server = serve(small_study(2, online={"participants": 1}))
    assert call(server, "curious", pilot="guess").join()["view"]["ending"] == "closed"
    enter(server, "try", pilot=server.keys.pilot)
    enter(server, "ann", slot=1, seed=5, robot="ignore+ttb")
    enter(server, "try again", pilot=server.keys.pilot)
    records = {record.participant: record for record in overview(server.folder).records}
    assert {name: record.source for name, record in records.items()} == {
        "try": "pilot",
        "ann": "person",
        "try again": "pilot",
    }
    assert (records["ann"].header.slot, records["ann"].header.robot) == (0, "")
    assert records["ann"].header.seed != 5


def test_another_slot_in_an_opened_pilot_link_shows_that_cell(serve, small_study, call):
    server, opener = serve(small_study(2)), build_opener(ProxyHandler({}))
    with opener.open(server.pilot_url) as first, opener.open(first.url + "&slot=1") as second:
        links = [Link.read(urlsplit(page.url).query, server.study) for page in (first, second)]
    assert links[0].participant != links[1].participant
    caller = call(server, links[1].participant, pilot=server.keys.pilot, slot=links[1].slot)
    assert "Pilot, slot 1: c1" in caller.join()["view"]["html"]


def test_places_are_counted_for_each_cell_whoever_frees_them(serve, small_study, enter, call, tmp_path):
    study = small_study(2, online={"participants": 2, "full": "FULL"})
    with Server(study, tmp_path / "lab", port=0).running() as first:
        keys = {"back": enter(first, "back", CHOICE).caller.key, "gone": enter(first, "gone").caller.key}
    server = serve(study)
    assert call(server, "early").join()["view"]["ending"] == "full"

    def leave(participant):
        """As another process notes it."""
        with Recorder(server.folder / participant) as recorder:
            recorder.event("abandoned")
            recorder.save()

    leave("back")
    enter(server, "second", "end")
    enter(server, "back", "end", key=keys["back"])
    leave("gone")
    enter(server, "third", "end")
    (too_late := call(server, "gone")).key = keys["gone"]
    assert too_late.join()["view"]["ending"] == "full"  # No trial of theirs is lost.
    assert overview(server.folder).cells["finished"].tolist() == [2, 1]


def test_cells_end_up_even_when_a_third_leaves(serve, small_study, enter, call):
    target, rng = 26, Random(3)
    server = serve(small_study(4, online={"participants": target, "release_after": 0.02}))
    arrivals, finished, left = (f"p{number}" for number in range(1000)), 0, 0
    while finished < target:
        # Places are given out one at a time, so that nobody who stays is silent for long.
        caller = call(server, next(arrivals))
        wait_until(lambda caller=caller: "ending" not in caller.join()["view"])
        player = enter(server, caller.participant, key=caller.key)
        if rng.random() < 1 / 3:
            left += 1
            for _ in range(rng.randrange(5)):
                player.step()
        else:
            finished += 1
            while player.step():
                pass
    assert call(server, "one too many").join()["view"]["ending"] == "full"
    cells = overview(server.folder).cells["finished"]
    assert left >= target / 3
    assert (cells.sum(), len(cells), cells.max() - cells.min()) == (target, 4, 1)


def test_a_slot_is_freed_also_after_a_restart_and_a_late_finisher_is_kept(
    small_study, tmp_path, enter, serve
):
    with Server(small_study(2), tmp_path / "lab", port=0).running() as first:
        slow = enter(first, "slow", CHOICE)
    server = serve(small_study(2, online={"participants": 1, "release_after": 0.01}))
    wait_until(lambda: status(server, "slow") == "abandoned")
    enter(server, "quick", "end")
    enter(server, "slow", "end", key=slow.caller.key)
    records = overview(server.folder).records
    assert Counter((record.status, record.header.slot) for record in records) == {("finished", 0): 2}
    assert read_record(server.folder / "slow").rows[0]["interrupted"] == 1


def test_whoever_paused_in_the_instructions_goes_on_while_their_cell_has_a_place(serve, small_study, enter):
    server = serve(small_study(online={"participants": 1, "release_after": 0.01}))
    caller = enter(server, "ann").caller
    wait_until(lambda: status(server, "ann") == "abandoned")
    assert caller.join()["view"]["number"] == 1


@pytest.mark.parametrize("until", ["trial/1/confidence", "instructions/block2/1"])
def test_whoever_has_seen_a_trial_goes_on_in_their_open_page_and_holds_a_place_again(
    serve, small_study, enter, call, tmp_path, until
):
    study = small_study(phases=[{"kind": "test", "repeats": 1, "blocks": 2}], online={"participants": 1})
    with Server(study, tmp_path / "lab", port=0).running() as first:
        ann = enter(first, "ann", until)
    release(first.folder, "ann")
    enter(server := serve(study), "bob")
    (again := call(server, "ann")).key = ann.caller.key
    ann.caller = again
    ann.step()
    assert status(server, "ann") == "unfinished"


def test_a_deleted_session_is_closed_and_does_not_start_again(serve, small_study, enter, call):
    server = serve(small_study())
    caller = enter(server, "ann", "end").caller
    delete_session(server.folder, "ann")
    for each in (caller, call(server, "ann")):
        assert each.join()["view"]["ending"] == "closed"
    assert not (server.folder / "ann").exists()


def test_somebody_can_be_withdrawn_while_the_server_runs(serve, small_study, enter):
    server = serve(small_study(online={"release_after": 0.01}))
    caller = enter(server, "ann", CHOICE).caller
    wait_until(lambda: status(server, "ann") == "abandoned")
    withdraw(server.folder, "ann")
    assert caller.send(answer(FIRST, 0))["view"]["ending"] == "closed"
    assert CHOICE not in read_record(server.folder / "ann").answers


def test_an_interrupted_session_of_a_lab_station_keeps_its_slot(serve, small_study, enter, tmp_path):
    study = small_study(online={"release_after": 0.01})
    start_session(study, tmp_path / "lab", Setup("in the lab")).close()
    enter(server := serve(study), "online")
    wait_until(lambda: status(server, "online") == "abandoned")
    assert status(server, "in the lab") == "unfinished"
