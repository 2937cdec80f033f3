"""Reloads, second tabs, slow lines and outages."""

import time

import pytest
from playwright.sync_api import expect

from cuelab.experiment import earnings
from cuelab.stimuli.screens import Answer

from .people import CHOICE, CONFIDENCE, DEVICES, ONE_TRIAL, SECOND, interrupted, place


def answered(person, key):
    return [entry.value for entry in person.record.entries if entry.event == "answer" and entry.screen == key]


def on_a_slow_line(person):
    """The page's messages, each waiting for its `continue_()`."""
    waiting = []
    person.page.route("**/step", lambda route: waiting.append(route))

    def deliver():
        while not waiting:
            person.page.wait_for_timeout(20)
        waiting.pop(0).continue_()

    return deliver


def test_a_reload_and_back_lead_to_the_same_screen(serve, small_study, arrive):
    person = arrive(server := serve(small_study(phases=[{"kind": "test", "repeats": 2}])), CHOICE)
    shown = person.page.inner_text("#stage")
    person.page.reload()
    person.wait_for()
    assert person.page.inner_text("#stage") == shown
    person.play("trial/3/choice")
    person.page.goto(f"{server.url}static/page.css")
    with person.page.expect_response("**/step"):
        person.page.evaluate("history.back()")
    assert interrupted(person) == [1, 0, 1, 0]
    assert [row["disrupted"] for row in person.record.rows] == [1, 0, 1, 0]
    person.page.reload()
    expect(person.page.get_by_text("DONE-123")).to_be_visible()
    assert person.record.status == "finished"


def test_a_second_tab_takes_over_and_can_hand_back(serve, small_study, arrive):
    person = arrive(serve(small_study()), CHOICE)
    first, person.page = person.page, person.page.context.new_page()
    person.page.goto(first.url)
    person.play(SECOND)
    first.click("[data-screen=elsewhere] .gate")
    person.wait("[data-screen=elsewhere]")
    person.page = first
    assert interrupted(person) == [1, 1]


def test_a_hidden_tab_and_a_closed_laptop_count_as_time_away(serve, small_study, arrive, clock):
    person = arrive(serve(small_study(phases=[{"kind": "test", "repeats": 2}])), CHOICE)
    # Under remote control a tab is always visible, and the computer stays awake: the page is told otherwise.
    hide = """hidden => {
        Object.defineProperty(document, "hidden", {value: hidden, configurable: true});
        document.dispatchEvent(new Event("visibilitychange"));
    }"""

    def later(seconds):
        person.page.evaluate(
            "seconds => { const now = Date.now; Date.now = () => now() + 1000 * seconds }", seconds
        )
        clock.now += seconds

    person.page.evaluate(hide, True)
    later(4)
    person.page.evaluate(hide, False)
    person.play("trial/3/confidence")
    later(3600)
    person.play()
    assert [row["away"] for row in person.record.rows] == pytest.approx([4, 0, 3600, 0], abs=0.01)


def test_answers_wait_out_a_dropped_connection_and_the_next_trial_waits_for_the_person(
    serve, small_study, arrive
):
    person = arrive(serve(small_study()), CHOICE)
    page, url = person.page, person.page.url
    page.context.set_offline(True)
    person.step()
    person.step()  # So the step from choice to confidence needs no line.
    expect(page.locator("#waiting")).to_be_visible()
    assert CHOICE not in person.record.answers
    person.page = page.context.new_page()
    page.close()
    page.context.set_offline(False)
    person.page.goto(url)
    person.wait("[data-screen=ready]")
    assert answered(person, CHOICE) == [person.copy.record.answers[CHOICE]]
    assert len(answered(person, CONFIDENCE)) == 1
    person.play()
    assert person.record.rows[1]["disrupted"] == 0


def test_a_lost_reply_doubles_nothing(serve, small_study, arrive):
    person, replies = arrive(serve(small_study(board={"opens": "click"})), CHOICE), []

    def lose_every_other(route):
        replies.append(route.fetch())
        route.abort() if len(replies) % 2 else route.fulfill(response=replies[-1])

    person.page.route("**/step", lose_every_other)
    assert interrupted(person) == [0, 0]
    assert [len(answered(person, key)) for key in person.record.answers] == [1] * len(person.record.answers)
    assert [row["search"] for row in person.record.rows] == [row["search"] for row in person.copy.record.rows]
    expect(person.page.locator("#waiting")).to_be_hidden()


def test_the_page_waits_for_a_killed_server(small_study, arrive, tmp_path, server_process):
    server = server_process(small_study(), tmp_path)
    person = arrive(server, CONFIDENCE)
    server.kill()
    person.step()
    expect(person.page.locator("#waiting")).to_be_visible()
    server.start()
    person.play()
    assert len(answered(person, CONFIDENCE)) == 1


def test_on_a_slow_line_each_tap_counts_and_the_wait_is_no_part_of_a_response_time(
    serve, small_study, arrive
):
    study = small_study(**ONE_TRIAL, board={"opens": "click"})
    person, cells = (
        arrive(serve(study), "instructions/block1/1", **DEVICES["tablet"]),
        ["a1", "b1", "a2", "b2"],
    )
    begun = time.monotonic()
    person.play(CHOICE)
    deliver = on_a_slow_line(person)
    for cell in cells:
        person.press(person.cell(cell))
    expect(person.page.locator(".cell.asked")).to_have_count(4)
    person.page.wait_for_timeout(1000)
    for _ in cells:
        deliver()
    expect(person.page.locator(".cell.on")).to_have_count(4)
    person.page.unroute("**/step")
    person.robot.openings = lambda screen: []
    person.step()
    taken = time.monotonic() - begun
    person.play()
    (row,) = person.record.rows
    assert (row["search"].split(), len(set(row["search_onsets"].split()))) == (cells, 4)
    assert 0 < row["rt"] < taken - 1 - 0.4


def test_looking_again_jams_no_slow_line_and_a_lost_reply_changes_no_time(serve, small_study, arrive):
    person = arrive(serve(small_study(**ONE_TRIAL, board={"opens": "click", "stays_open": False})), CHOICE)
    replies, cells = [], ["a1", "b1", "a1", "b1", "a1", "a2"]

    def lose_every_other(route):
        replies.append(route.fetch())
        route.abort() if len(replies) % 2 else route.fulfill(response=replies[-1])

    person.page.route("**/step", lose_every_other)
    for cell in cells:
        place(person, cell).dispatch_event("pointerdown", {"isPrimary": True, "pointerType": "touch"})
        person.wait(f"{person.cell(cell)}.on")
    assert len(replies) == 2 * len(set(cells))
    (openings,) = person.record.opened.values()
    assert [each.cell for each in openings] == cells
    assert [each.offset for each in openings] == [each.onset for each in openings[1:]] + [None]


def test_cells_that_have_not_shown_at_the_choice_cost_nothing(serve, small_study, arrive):
    payment = {"per_correct": 0.25, "opening_cost": 0.01}
    person = arrive(serve(small_study(**ONE_TRIAL, board={"opens": "click"}, payment=payment)), CHOICE)
    person.press(person.cell("a1"))
    person.wait(".cell.on")
    person.page.context.set_offline(True)
    for cell in ("b1", "a2", "b2"):
        person.press(person.cell(cell))
    person.give(person.copy.screen.response, person.record.plan[0]["rational"])
    person.page.context.set_offline(False)
    person.copy.answer(CHOICE, Answer(person.record.plan[0]["rational"]))
    person.play()
    assert (person.record.rows[0]["search"], str(earnings(person.record).total)) == ("a1 b1", "0.24")
