import multiprocessing
import sys
import time
from contextlib import ExitStack, closing
from types import SimpleNamespace

import pytest

from cuelab.data.sessions import recorder
from cuelab.experiment.web import Server, stopwatch, visit
from cuelab.experiment.web.robots import Caller, Player
from cuelab.stimuli import Study

from .helpers import MODEL, PATIENCE, free_port, wait_for_port


@pytest.fixture
def small_study():
    """Consent, instructions, two trials with confidence, the result and the end."""

    def make(conditions=1, **changes):
        study = {
            "format": 2,
            "name": "small",
            "control_questions": False,
            "base_rate": 0.55,
            "discrimination_rate": 0.8,
            "patterns": ["+? -+ ++", "-? +- +-"],
            "cues": {"validities": [0.85, 0.7, 0.6]},
            "conditions": [{"name": f"c{number}"} for number in range(conditions)],
            "phases": [{"kind": "test", "repeats": 1}],
            "payment": {"show_up": 2, "per_correct": 0.25},
            "online": {"finished": "DONE-123"},
        }
        return Study.model_validate(study | changes)

    return make


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def serve(tmp_path, stack):
    return lambda study, **options: stack.enter_context(
        Server(study, tmp_path / "lab", port=0, **options).running()
    )


class ServerProcess:
    """A server to kill. Each is a copy of a process that has done the imports, which would take most of the time."""

    def __init__(self, study, folder):
        self.study, self.folder, self.port = study, folder, free_port()
        self.url = f"http://127.0.0.1:{self.port}/"
        self.processes = multiprocessing.get_context("spawn" if sys.platform == "win32" else "forkserver")
        self.processes.set_forkserver_preload(["cuelab.experiment.web"])
        self.start()

    def start(self):
        program = "from cuelab.experiment.web import Server; Server(study, folder, port=port).run()"
        names = {"study": self.study, "folder": self.folder, "port": self.port}
        self.process = self.processes.Process(target=exec, args=(program, names))
        self.process.start()
        wait_for_port(self.port)

    def kill(self):
        self.process.kill()
        self.process.join()


@pytest.fixture
def server_process(stack):
    def start(study, folder):
        stack.callback((server := ServerProcess(study, folder)).kill)
        return server

    return start


@pytest.fixture
def call(stack):
    return lambda server, participant, **link: stack.enter_context(
        closing(Caller(server.url, participant, **link))
    )


@pytest.fixture
def enter(call):
    """Somebody who takes part through HTTP, brought to the screen `until`."""

    def enter(server, participant, until="instructions/game/1", key=None, **link):
        caller = call(server, participant, **link)
        caller.key = key or caller.key
        player = Player(caller, server.folder, MODEL)
        while player.copy.screen.key != until:
            assert player.step(), f"There is no screen {until}."
        return player

    return enter


@pytest.fixture
def clock(monkeypatch):
    """The server's clock, which moves only by `clock.now += seconds`."""
    clock, stamp = SimpleNamespace(now=time.time()), recorder.now
    monkeypatch.setattr(recorder, "now", lambda moment=None: stamp(clock.now))
    monkeypatch.setattr(stopwatch, "time", SimpleNamespace(time=lambda: clock.now))
    monkeypatch.setattr(visit, "time", SimpleNamespace(monotonic=lambda: clock.now))
    return clock


@pytest.fixture
def any_line(monkeypatch):
    """A busy machine is not taken for an outage."""
    for allowance in ("LINE", "OUTAGE", "LATE"):
        monkeypatch.setattr(stopwatch, allowance, PATIENCE)
