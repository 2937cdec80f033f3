"""Participants in a browser, and the devices that they use."""

import json

from cuelab.data.sessions import read_record
from cuelab.data.sessions.record import cell_text
from cuelab.experiment.flow import Session
from cuelab.experiment.robot import Robot
from cuelab.experiment.web.page.views import listed
from cuelab.experiment.web.robots import place_of
from cuelab.stimuli.screens import TIMEOUT, Buttons, Choice, Ending, Number, Slider, Typing

from ..helpers import MODEL, wait_until

CHOICE, CONFIDENCE, SECOND = "trial/1/choice", "trial/1/confidence", "trial/2/choice"
ONE_TRIAL = {"patterns": ["+? -+ ++"]}
MOBILE = {"is_mobile": True, "has_touch": True}
DEVICES = {
    "phone": {"viewport": {"width": 360, "height": 640}, **MOBILE},
    "tablet": {"viewport": {"width": 712, "height": 1138}, **MOBILE},
    "computer": {
        "viewport": {"width": 640, "height": 300},
        "device_scale_factor": 2,
    },  # 1280 × 600 at 200% zoom.
}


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
        wait_until(lambda: self.has(selector))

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


def interrupted(person):
    person.play()
    return [row["interrupted"] for row in person.record.rows]


def place(person, name):
    return person.page.locator(person.cell(name))
