"""Boards, deadlines, keys, breaks and questionnaires in the real window, worked through the system."""

import base64
import errno
import io
import os
import time

import pytest
from PIL import Image

from cuelab.data.sessions import read_record
from cuelab.experiment.layout.scene import Line
from cuelab.experiment.window.events import Key, Mouse, Typed
from cuelab.experiment.window.paint import picture
from cuelab.stimuli import Study

STOP = [Key("escape")], [Key("ctrl+q")]
AWAY = Mouse("move", 200, 700)
PAID = {"per_correct": 0.2, "opening_cost": 0.01}


def study_with(*phases, **keys):
    """Both trials show one pattern, whose best cue is + for A and − for B."""
    return Study.model_validate(
        {
            "format": 2,
            "name": "short",
            "cues": {"validities": [0.8, 0.7], "missing": 0},
            "conditions": [
                {"name": "only", "base_rate": 0.5, "discrimination_rate": 0.6, "patterns": ["+- ++"]}
            ],
            "phases": phases or [{"kind": "test", "repeats": 2, "confidence": False}],
        }
        | keys
    )


def words(form):
    return [shape.text for shape in form.shapes() if isinstance(shape, Line)]


def signs(form):
    return "".join(sorted(word for word in words(form) if word in ("+", "−")))


def at(cell, action="press", then=None):
    """A step that points at a cell; `then` looks at the form first."""

    def step(form):
        if then:
            then(form)
        return [Mouse(action, *form.find("cell", cell).rect.centre)]

    return step


def seconds(row, column):
    return [float(word) for word in str(row[column]).split()]


def test_cells_open_on_a_click_stay_open_and_cost_once(begin, play):
    recorder, seen = begin(study_with(board={"opens": "click"}, payment=PAID)), []

    def look(form):
        saved = read_record(recorder.record.folder).opened.get("trial/1/choice", [])
        seen.append((signs(form), [word[-5:] for word in words(form) if "€" in word], len(saved)))

    def point_click_again_and_choose(form):
        look(form)
        return [*at("a2", "move")(form), *at("a1")(form), "answer 0"]

    play(recorder, at("b1", then=look), at("a1", then=look), point_click_again_and_choose, *STOP)
    assert seen == [("", ["€0.00"], 0), ("−", ["€0.01"], 1), ("+−", ["€0.02"], 2)]
    row = recorder.record.rows[0]
    first, second = seconds(row, "search_onsets")
    assert row["search"] == "b1 a1"
    assert 0 < first < second < row["rt"]
    assert seconds(row, "search_offsets") == [row["rt"]] * 2


def test_cells_open_under_the_pointer_and_close_when_it_leaves(begin, play):
    recorder, seen, markers = begin(study_with(board={"opens": "hover", "stays_open": False})), [], []

    def look(form):
        seen.append(signs(form))

    def leave(form):
        look(form)
        return [AWAY]

    steps = at("a1", "move", look), at("b1", "move", look), leave, at("a1", "move", look), leave, ["answer 1"]
    play(recorder, *steps, *STOP, markers=markers.append)
    assert seen == ["", "+", "−", "", "+"]
    row = recorder.record.rows[0]
    onsets, offsets = seconds(row, "search_onsets"), seconds(row, "search_offsets")
    assert row["search"] == "a1 b1 a1"
    assert onsets[0] < offsets[0] == onsets[1] < offsets[1] < onsets[2] < offsets[2] < row["rt"]
    assert [marker.value for marker in markers if marker.event == "opened"] == ["a1", "b1", "a1"]


@pytest.mark.parametrize("stays_open", [True, False])
def test_what_was_opened_before_a_stop_is_kept_and_not_paid_again(begin, play, stays_open):
    recorder, seen = begin(study_with(board={"opens": "click", "stays_open": stays_open}, payment=PAID)), []
    play(recorder, at("b1"), *STOP)

    def look(form):
        seen.append((signs(form), [word[-5:] for word in words(form) if "€" in word]))

    play(recorder, at("a1", then=look), lambda form: look(form) or ["answer 0"], *STOP)
    assert seen == (
        [("−", ["€0.01"]), ("+−", ["€0.02"])] if stays_open else [("", ["€0.01"]), ("+", ["€0.02"])]
    )
    assert (recorder.record.rows[0]["search"], recorder.record.rows[0]["interrupted"]) == ("b1 a1", 1)


def test_a_deadline_counts_down_and_a_later_click_does_not_choose(begin, play):
    recorder, steps_left = begin(study_with(deadline=1)), []

    def too_slow(form):
        steps_left.append(sum(shape in form.shapes() for shape in form.find("countdown").idle))
        if len(steps_left) == 2:
            time.sleep(1)
            return ["answer 0"]
        return []

    met = play(recorder, too_slow, too_slow, *STOP)
    assert met == ["choice", "choice", "feedback", "pause"]
    assert steps_left[0] == 10 > steps_left[1]
    assert recorder.record.answers["trial/1/choice"] == "timeout"
    assert recorder.record.rows[0]["timeout"] == 1


@pytest.mark.parametrize(
    ("keys", "pressed"), [(["f", "j"], "J"), (["1", "2"], "2"), (["left", "right"], "right")]
)
def test_a_key_chooses(begin, play, keys, pressed):
    recorder = begin(study_with(display={"keys": keys}, deadline=600))
    play(recorder, [Key("x"), Key("enter"), Key(pressed)], [Key(keys[0])], *STOP)
    assert [row["choice"] == row["left"] for row in recorder.record.rows] == [False, True]
    assert [row["timeout"] for row in recorder.record.rows] == [0, 0]


def test_a_break_cannot_be_cut_short(begin, play, display):
    phase = {"kind": "test", "repeats": 2, "confidence": False, "break_every": 1, "break_seconds": 100}
    recorder, ahead = begin(study_with(phase), "break"), [0]
    display.clock = lambda: time.perf_counter() + ahead[0]

    def click_and_wait(seconds):
        def step(form):
            button = form.find("answer")
            assert ("Continue" in words(form)) == (ahead[0] == 100)
            ahead[0] += seconds
            return [Mouse("press", *button.rect.centre)] if seconds != 50 else []

        return step

    met = play(recorder, click_and_wait(20), click_and_wait(30), click_and_wait(50), click_and_wait(0), *STOP)
    assert met[-2:] == ["choice", "pause"]


def test_a_questionnaire_takes_ratings_choices_numbers_and_text(begin, play):
    items = [
        {"text": "Rate", "points": 5},
        {"text": "Pick", "choices": ["tea", "coffee"]},
        {"text": "Hours", "range": [0, 24], "decimals": True},
        {"text": "Why", "free_text": True},
    ]
    test = {"kind": "test", "repeats": 1}
    recorder = begin(
        study_with({"kind": "questionnaire", "name": "q", "items": items}, test), "questionnaire"
    )
    hours = [
        [Typed("7")],
        [Typed("5")],
        [Key("enter"), Key("backspace")],
        [Typed(",")],
        [Typed("5")],
        ["confirm"],
    ]
    why = [[Key("enter"), Key("x")], [Key("backspace")], [Typed("<")], [Typed("B")], [Key("enter")]]
    play(recorder, ["confirm", "option 3"], ["confirm"], ["option 1"], [Key("enter")], *hours, *why, *STOP)
    assert list(recorder.record.answers.values())[-4:] == ["4", "coffee", "7.5", "<B"]


def test_a_picture_stands_for_a_value(begin, play):
    def plain(colour):
        Image.new("RGB", (30, 20), colour).save(file := io.BytesIO(), "png")
        return "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()

    cues = {"validities": [0.8, 0.7], "missing": 0, "values": ["up.png", "down.png"]}
    pictures = {"up.png": plain("#00ff00"), "down.png": plain("#ff0000")}
    recorder, colours = begin(study_with(cues=cues, pictures=pictures, board={"opens": "click"})), []

    def look(form):
        colours.append(picture(form.shapes(), (1024, 768)).getpixel(form.find("cell", "b1").rect.centre))

    play(recorder, at("b1", then=look), lambda form: look(form) or [Key("escape")], STOP[1])
    assert colours[0] != colours[1] == (255, 0, 0)


@pytest.mark.parametrize("key", ["ctrl+enter", "ctrl+q"])
def test_an_opening_that_cannot_be_saved_waits_and_is_not_lost(begin, play, monkeypatch, key):
    recorder, fsync = begin(study_with(board={"opens": "click"})), os.fsync

    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    def make_room(form):
        monkeypatch.setattr(os, "fsync", fsync)
        return [Key(key)]

    monkeypatch.setattr(os, "fsync", full)
    met = play(recorder, at("a2"), make_room, *(STOP if key == "ctrl+enter" else ()))
    assert met[:2] == ["choice", "unsaved"]
    assert [opening.cell for opening in read_record(recorder.record.folder).opened["trial/1/choice"]] == [
        "a2"
    ]
