"""Robots that take part through HTTP, with the messages that a browser sends."""

import json
import secrets
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from itertools import count, islice
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from ...data import InputError
from ...data.sessions import Record, Roster, read_record
from ...data.sessions.record import cell_text
from ...modelling import Model
from ...stimuli.screens import Closed, Ending, Screen
from ..flow import Session
from ..robot import Robot
from ..session import require_playable
from .page.views import Json, listed
from .server import Server

AT_ONCE = 16
PATIENCE = 120  # Seconds, after which a robot gives up on a server that does not answer.


class Caller:
    """A participant's browser, without the page."""

    def __init__(self, url: str, participant: str, **link: object) -> None:
        self.participant, self.key = participant, secrets.token_hex(16)
        self.link = urlencode({"participant": participant, **link})
        self._joined: Json = {}
        # Like a page, it drops a connection that has fallen silent, and tries another.
        self._connection = HTTPConnection(urlsplit(url).netloc, timeout=PATIENCE / 4)

    def close(self) -> None:
        self._connection.close()

    def post(self, step: Json) -> tuple[int, Json]:
        body = json.dumps({"participant": self.participant, "key": self.key, "step": step})
        self._connection.request("POST", "/step", body.encode(), {"Content-Type": "application/json"})
        response = self._connection.getresponse()
        return response.status, json.loads(response.read())

    def send(self, step: Json) -> Json:
        """The reply, once the step has been acknowledged or refused for good."""
        end = time.monotonic() + PATIENCE
        while time.monotonic() < end:
            try:
                status, reply = self.post(step)
                if status in (200, 403, 422):
                    return reply
            except (OSError, HTTPException):
                self.close()
            time.sleep(0.25)
        raise InputError(f"The server has not taken the answer of {self.participant} for {PATIENCE} seconds.")

    def join(self, device: str = "computer") -> Json:
        station = {"device": device, "browser": "robot", "width": 1024, "height": 768}
        self._joined = {"kind": "join", "visit": secrets.token_hex(8), "link": self.link, "station": station}
        return self.send(self._joined)

    def consent(self, view: Json, place: int = 0) -> Json:
        """Answer the form that `join` brought, which begins the session."""
        step = {"kind": "answer", "screen": 0, "place": place, "rt": 0}
        return self.send(step | {"joined": self._joined, "consent": view["consent"]})


class Player:
    """A robot at a caller. To know what it is asked, it follows the session on a copy of the record."""

    def __init__(self, caller: Caller, folder: Path, model: Model) -> None:
        self.caller = caller
        self.view: Json = {}
        self._see(caller.join())
        while "consent" in self.view:
            self._see(caller.consent(self.view))
        self.copy = Session(read_record(folder / caller.participant))
        self._robot = Robot(self.copy.record, model)

    def step(self) -> bool:
        """Answer a screen; False at the end."""
        screen = self.copy.screen
        if not screen or len(self.copy.record.answers) != self.view["number"]:
            raise InputError(f"{self.caller.participant} was shown a screen that it did not expect.")
        if isinstance(screen.response, Ending):
            return False
        self._see(self._answer(screen))
        self._robot.act(self.copy)
        return True

    def _see(self, reply: Json) -> None:
        if "error" in reply:
            raise InputError(reply["error"])
        self.view = reply["view"]
        if self.view.get("held"):
            self._see(self.caller.send({"kind": "ready", "screen": self.view["number"]}))

    def _answer(self, screen: Screen) -> Json:
        number = self.view["number"]
        for cell, onset in self._robot.openings(screen):
            self.caller.send({"kind": "open", "screen": number, "time": onset, **place_of(screen, cell)})
        answer, replies = self._robot(screen), listed(screen.response)
        value = cell_text(answer.value)
        given = {"place": replies.index(value)} if value in replies else {"value": value}
        return self.caller.send({"kind": "answer", "screen": number, "rt": answer.rt or 0, **given})


def place_of(screen: Screen, cell: str) -> dict[str, int]:
    """The row and the column of a closed cell such as a1."""
    board = screen.slides[0].board
    assert board
    return next(
        {"row": row, "column": column}
        for row, cue in enumerate(board.cues)
        for column, value in enumerate(cue.values)
        if isinstance(value, Closed) and value.name == cell
    )


def play_robots(
    server: Server,
    number: int,
    model: Model | str,
    seed: int = 0,
    progress: Callable[[], object] = lambda: None,
) -> list[Record]:
    """Let robots play at a running server. The nth has slot n and the seed `seed` + n, both counted from 0."""
    model = Model.named(model) if isinstance(model, str) else model
    require_playable(server.study, model)
    roster = Roster(server.folder)
    names = (name for n in count(1) if not roster.seat(name := f"robot-{n}"))

    def play(slot: int, name: str) -> Record:
        link = {"pilot": server.keys.pilot, "robot": model.name, "slot": slot, "seed": seed + slot}
        with closing(Caller(server.url, name, **link)) as caller:
            player = Player(caller, server.folder, model)
            while player.step():
                pass
        progress()
        return read_record(server.folder / name)

    with ThreadPoolExecutor(AT_ONCE) as pool:
        return list(pool.map(play, range(number), list(islice(names, number))))
