import json
import multiprocessing
import shutil
import socket
import sys
import time
from contextlib import ExitStack, closing
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import pytest

from cuelab.data.sessions import read_record, recorder
from cuelab.data.sessions.record import cell_text
from cuelab.experiment.flow import Session
from cuelab.experiment.robot import Robot
from cuelab.experiment.web import Server, stopwatch, visit
from cuelab.experiment.web.page.views import listed
from cuelab.experiment.web.robots import Caller, Player, place_of
from cuelab.modelling import Model
from cuelab.stimuli import Study
from cuelab.stimuli.screens import TIMEOUT, Buttons, Choice, Ending, Number, Slider, Typing

MODEL = Model.named("base_rate+ttb")
PATIENCE = 120
AXE = Path(sys.prefix) / "node_modules/axe-core/axe.min.js"
QUIET = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
QUIET += ["--disable-component-update", "--disable-sync"]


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


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@pytest.fixture
def free_port():
    return _free_port


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def listening():
    return lambda port: _eventually(lambda: _listens(port))


class ServerProcess:
    """A server to kill. Each is a copy of a process that has done the imports, which would take most of the time."""

    def __init__(self, study, folder):
        self.study, self.folder, self.port = study, folder, _free_port()
        self.url = f"http://127.0.0.1:{self.port}/"
        self.processes = multiprocessing.get_context("forkserver")
        self.processes.set_forkserver_preload(["cuelab.experiment.web"])
        self.start()

    def start(self):
        program = "from cuelab.experiment.web import Server; Server(study, folder, port=port).run()"
        names = {"study": self.study, "folder": self.folder, "port": self.port}
        self.process = self.processes.Process(target=exec, args=(program, names))
        self.process.start()
        _eventually(lambda: _listens(self.port))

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
    monkeypatch.setattr(visit.Visit, "replied", lambda self: None)
    return clock


@pytest.fixture
def any_line(monkeypatch):
    """A busy machine is not taken for an outage."""
    for allowance in ("LINE", "OUTAGE", "LATE"):
        monkeypatch.setattr(stopwatch, allowance, PATIENCE)


def _eventually(condition):
    end = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < end, "It did not happen in two minutes."
        time.sleep(0.03)
    return result


@pytest.fixture
def eventually():
    return _eventually


class Person:
    """Does with a pointer and keys what a robot decides. A subclass brings the browser."""

    def __init__(self, server, participant):
        self.folder = server.folder / participant
        self.wait("#stage[data-screen='0']")
        self.press(".answer[data-place='0']")
        self.wait("#stage[data-screen='1']")
        self.copy = Session(self.record)
        self.robot = Robot(self.copy.record, MODEL)

    @property
    def record(self):
        return read_record(self.folder)

    def wait_for(self, further=0):
        """For the screen at which the robot stands. On a busy machine the page may first ask whether one is ready."""
        wanted = f"#stage[data-screen='{len(self.copy.record.answers) + further}']"
        self.wait(f"{wanted}, #stage[data-screen=ready]")
        if not self.has(wanted):
            self.press(".gate")
            self.wait(wanted)

    def press(self, selector, share=0.5):
        self.click(f"#stage[data-screen] > :not([hidden]) {selector}", share)

    def cell(self, name):
        return ".cell[data-row='{row}'][data-column='{column}']".format(**place_of(self.copy.asked, name))

    def play(self, until="end", each=lambda: None):
        while self.copy.screen.key != until:
            self.step(each)
        self.wait_for()

    def step(self, each=lambda: None):
        """`each` is called on every page, before it is answered."""
        screen = self.copy.screen
        assert not isinstance(screen.response, Ending)
        self.wait_for()
        for _ in screen.slides[1:]:
            each()
            self.press(".next")
        for cell, _ in self.robot.openings(screen):
            self.press(self.cell(cell))
            self.wait(f"{self.cell(cell)}.on")
        each()
        self.give(screen.response, cell_text(self.robot(screen).value))
        self.robot.act(self.copy)

    def give(self, response, value):
        match response:
            case Choice() if value == TIMEOUT:
                return
            case Choice() | Buttons():
                self.press(f"button:enabled[data-place='{listed(response).index(value)}']")
                return
            case Slider(low, high):
                self.press(".slider", (float(value) - low) / (high - low))
            case Number() | Typing():
                self.type(value)
            case _:
                self.press(f"input[data-place='{listed(response).index(value)}']")
        self.press(".confirm[aria-disabled=false]")

    def has(self, selector):
        return self.script(f"return document.querySelector({json.dumps(selector)}) !== null")

    def wait(self, selector):
        _eventually(lambda: self.has(selector))

    def point(self, selector, share=0.5):
        """Where it is in the window, once it has been scrolled to."""
        self.wait(selector)
        return self.script(f"""
            const element = document.querySelector({json.dumps(selector)});
            element.scrollIntoView({{block: "center"}});
            const {{x, y, width, height}} = element.getBoundingClientRect();
            return [x + {share} * width, y + height / 2];""")


class InChromium(Person):
    def __init__(self, page, server, participant, touch=False):
        self.page, self.touch = page, touch
        super().__init__(server, participant)

    def script(self, text):
        return self.page.evaluate(f"() => {{ {text} }}")

    def wait(self, selector):
        self.page.wait_for_selector(selector, state="attached")

    def click(self, selector, share):
        point = self.point(selector, share)
        self.script("tap = null")  # As if it had paused, so that no press is a double tap.
        (self.page.touchscreen.tap if self.touch else self.page.mouse.click)(*point)

    def type(self, text):
        self.page.keyboard.insert_text(text)


class Driven(Person):
    """In a browser that takes WebDriver's commands. A subclass brings `script` and `perform`."""

    def click(self, selector, share):
        x, y = map(round, self.point(selector, share))
        moves = [{"type": "pause", "duration": 310}, {"type": "pointerMove", "x": x, "y": y}]
        moves += [{"type": f"pointer{way}", "button": 0} for way in ("Down", "Up")]
        self.perform([{"type": "pointer", "id": "mouse", "actions": moves}])

    def type(self, text):
        keys = [{"type": f"key{way}", "value": sign} for sign in text for way in ("Down", "Up")]
        self.perform([{"type": "key", "id": "keys", "actions": keys}])


@pytest.fixture
def driven():
    return Driven


@pytest.fixture(scope="package")
def chromium():
    if not (program := shutil.which("chromium")):
        pytest.skip("needs Chromium: apt-get install chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program,
            args=QUIET,
            ignore_default_args=["--disable-back-forward-cache"],
        )


@pytest.fixture
def browse(chromium, serve, stack, any_line):
    """A page in a browser of its own. Its script must not fail, and it must ask nobody but loopback."""
    faults = []

    def watch(page):
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: "//127.0.0.1:" in request.url or faults.append(request.url))

    def browse(url, **options):
        context = chromium.new_context(**{"viewport": {"width": 1024, "height": 768}} | options)
        stack.callback(context.close)
        context.set_default_timeout(1000 * PATIENCE)
        context.on("page", watch)
        page = context.new_page()
        page.goto(url)
        return page

    yield browse
    assert faults == []


@pytest.fixture
def arrive(browse):
    """Somebody who opens the study in Chromium, and plays up to the screen `until`."""
    numbers = count(1)

    def arrive(server, until="instructions/game/1", link="", page=None, **options):
        participant = f"p{next(numbers)}"
        url = f"{server.url}?participant={participant}{link}"
        page.goto(url) if page else (page := browse(url, **options))
        person = InChromium(page, server, participant, options.get("has_touch", False))
        person.play(until)
        return person

    return arrive


@pytest.fixture(scope="package")
def axe():
    """The serious findings of axe-core on a page."""
    if not AXE.exists():
        pytest.skip("needs axe-core: python start.py test")

    def findings(page):
        if not page.evaluate("'axe' in window"):
            page.evaluate(AXE.read_text(encoding="utf-8"))
        found = page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
        serious = [each for each in found if each["impact"] in ("serious", "critical")]
        return [(each["id"], each["nodes"][0]["html"]) for each in serious]

    return findings
