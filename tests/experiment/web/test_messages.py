"""What a browser's messages do to a record, and what the browser is told."""

import base64
import errno
import hashlib
import json
import os
import re
from http.client import HTTPConnection
from io import BytesIO
from urllib.parse import urlsplit

import pytest
from PIL import Image

from cuelab.data.sessions import read_record
from cuelab.experiment.web import Server, desk

from .helpers import CHOICE, FIRST, answer, fetch, files


def test_every_message_can_be_sent_twice(serve, small_study, enter, clock):
    server = serve(small_study(board={"opens": "click", "stays_open": False}))
    caller = enter(server, "ann", CHOICE).caller
    clock.now += 3
    station = {"device": "tablet", "browser": "", "width": 1, "height": 1}
    steps = [
        {"kind": "join", "visit": "second", "link": "", "station": station},
        {"kind": "open", "screen": FIRST, "row": 0, "column": 0, "time": 0.5},
        {"kind": "close", "screen": FIRST, "time": 0.7},
        {"kind": "open", "screen": FIRST, "row": 0, "column": 1, "time": 0.9},
        answer(FIRST, 0, rt=1.5, away=2.5),
    ]
    for number, step in enumerate(steps, 1):
        before = files(server.folder)
        assert caller.post(step)[0] == 200
        saved = files(server.folder)
        assert saved != before
        for earlier in steps[:number]:  # As when a request is overtaken by those that follow it.
            assert caller.post(earlier)[0] == 200
            assert files(server.folder) == saved
    caller.send(answer(FIRST + 1, "50"))
    (row,) = read_record(server.folder / "ann").rows
    left, right = ("A", "B") if row["left"] == "A" else ("B", "A")
    assert (row["search"], row["choice"]) == (f"{left}1 {right}1".lower(), left)
    assert (row["rt"], row["away"]) == (1.5, 2.5)


def test_the_first_answer_stands_and_another_tab_is_told_so(serve, small_study, enter):
    caller = enter(server := serve(small_study()), "ann", CHOICE).caller
    for _ in range(2):
        assert caller.send(answer(FIRST, 0, ahead=True)) == {}
    assert caller.send(answer(FIRST, 1, ahead=True))["view"]["number"] == FIRST + 1
    record = read_record(server.folder / "ann")
    assert record.answers[CHOICE] == record.plan[0]["left"]


@pytest.mark.parametrize(
    "step",
    [
        answer(FIRST, 2, away=1),
        answer(FIRST, "A"),
        answer(FIRST, "timeout"),
        answer(FIRST, 0, rt=-1),
        answer(FIRST, 0, rt=float("nan")),
        answer(FIRST + 2, 0),
        {"kind": "open", "screen": FIRST, "row": 0, "column": 0, "time": 100},
        {"kind": "open", "screen": FIRST, "row": 9, "column": 0, "time": 0},
        {"kind": "finish"},
    ],
)
def test_an_impossible_answer_is_refused(serve, small_study, enter, step):
    caller = enter(server := serve(small_study()), "ann", CHOICE).caller
    before = files(server.folder)
    assert caller.post(step)[0] == 422
    assert files(server.folder) == before


def test_the_code_comes_only_when_all_is_on_disk(serve, small_study, enter, monkeypatch):
    player = enter(server := serve(small_study()), "ann", "debriefing")
    assert "DONE-123" not in json.dumps(player.view)

    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        for _ in range(2):
            code, reply = player.caller.post(answer(player.view["number"], 0))
            assert (code, list(reply)) == (503, ["error"])
    assert "DONE-123" in json.dumps(player.caller.send(answer(player.view["number"], 0)))
    assert [entry.screen for entry in read_record(server.folder / "ann").entries].count("debriefing") == 1


@pytest.mark.parametrize(("kind", "opens"), [("inference", "none"), ("learning", "click")])
def test_a_browser_is_told_nothing_of_what_is_hidden(small_study, tmp_path, enter, stack, clock, kind, opens):
    """Two sessions whose plans differ in all that is hidden look the same, until it is revealed."""
    phases = [{"kind": kind, "trials": 1}, {"kind": "test", "repeats": 1}]
    study = small_study(phases=phases, board={"opens": opens})
    first = Server(study, tmp_path / "first", port=0)
    with first.running():
        caller = enter(first, "ann", CHOICE).caller
    for path, content in files(first.folder).items():
        (copy := tmp_path / "second" / path.relative_to(first.folder)).parent.mkdir(
            parents=True, exist_ok=True
        )
        copy.write_bytes(content)
    plan = json.loads((path := tmp_path / "second/ann/plan.json").read_bytes())
    row = dict(zip(plan["columns"], plan["rows"][0], strict=True))
    hidden = ["hidden1", *(["a1", "a2", "a3", "b1", "b2", "b3"] if opens == "click" else [])]
    turned = {name: -row[name] for name in hidden if row[name]}
    turned |= {name: {"A": "B"}.get(row[name], "A") for name in ("better", "rational")}
    plan["rows"][0] = list((row | turned).values())
    path.write_text(json.dumps(plan))

    seen = []
    for folder in ("first", "second"):
        server = stack.enter_context(Server(study, tmp_path / folder, port=0).running())
        again = type(caller)(server.url, "ann")
        stack.callback(again.close)
        again.key = caller.key
        steps = [answer(FIRST, 0), answer(FIRST + 1, "0"), answer(FIRST + 2, 0)]
        seen.append([again.join(), *map(again.send, steps if kind == "inference" else steps[:2])])
    assert seen[0][:-1] == seen[1][:-1]
    assert "tag better" in seen[0][-1]["view"]["html"]
    assert seen[0][-1] != seen[1][-1]


def test_the_page_knows_only_places(serve, small_study, enter):
    """No letter of an option, number of a cue, name of a reply or name of a screen."""
    check = {"text": "Take the second.", "name": "trap", "choices": ["one", "two"], "expect": "two"}
    phases = [{"kind": "test", "repeats": 1}, {"kind": "questionnaire", "name": "secret", "items": [check]}]
    study = small_study(
        phases=phases, control_questions=True, board={"opens": "click"}, display={"columns": []}
    )
    player, told = enter(serve(study), "ann"), ""
    while player.step():
        told += json.dumps(player.view)
    assert "data-column" in told and "type='radio'" in told
    assert re.findall(r"""['"]([AB]|[ab][0-9]|right|wrong.?)['"]|trial/|trap|secret""", told) == []


def test_limits(serve, small_study, enter, call, monkeypatch):
    monkeypatch.setattr(desk, "STARTS_A_MINUTE", 2)
    server = serve(small_study())
    ann, _ = enter(server, "ann"), enter(server, "bob")
    station = {"device": "computer", "browser": "", "width": 1, "height": 1}
    joined = {"kind": "join", "visit": "", "link": "", "station": station}
    assert call(server, "cy").post(answer(0, 0, joined=joined))[0] == 429
    assert ann.caller.post(answer(1, "y" * 16_000))[0] == 413
    connection = HTTPConnection(urlsplit(server.url).netloc)
    connection.request("POST", "/step", b"{}", {"Content-Type": "text/plain"})
    assert connection.getresponse().status == 415
    connection.close()
    assert ann.step()


def test_a_picture_is_there_before_any_screen_has_shown_it(serve, small_study):
    """As after a restart, when a page still waits for it."""
    Image.new("RGB", (3, 5), "teal").save(file := BytesIO(), "png")
    source = "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()
    cues = {"validities": [0.85, 0.7, 0.6], "values": ["good.png", "bad"]}
    server = serve(small_study(cues=cues, pictures={"good.png": source}))
    assert fetch(f"{server.url}picture/{hashlib.sha256(source.encode()).hexdigest()[:32]}") == file.getvalue()
