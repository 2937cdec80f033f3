"""A screen while it is being answered: what the pointer, the keys and time do to it."""

import math
import re

from ...stimuli.screens import TIMEOUT, Choice, Number, Screen, Slider, Typing
from ..layout import lay_out
from ..layout.lettering import width
from ..layout.scene import ACCENT, GRIP, Box, Control, Line, Rect, Shape, moved
from ..texts import Texts
from .events import Event, Key, Mouse, Typed

_LONGEST_NUMBER = 13


class Form:
    def __init__(self, screen: Screen, texts: Texts) -> None:
        self.screen, self.texts = screen, texts
        self.scenes, self.page = lay_out(screen, texts), 0
        self.value: str | float | None = "" if isinstance(screen.response, Typing | Number) else None
        """What is marked, typed or set, and not yet confirmed."""
        self.answer: str | float | None = None
        self.open: tuple[str, ...] = ()
        self.seen: set[str] = set()
        """The cells that have been open on the display. Whoever shows the form adds them."""
        self._steps_gone = 0
        self._was_refused = False
        self._dragged: Control | None = None

    @property
    def state(self) -> object:
        """It changes when the picture does."""
        return self.page, self.value, self.open, self._steps_gone, self._was_refused

    @property
    def controls(self) -> list[Control]:
        controls = self.scenes[self.page].controls
        resting = self.screen.wait and self.next_step < math.inf
        return [control for control in controls if not (resting and control.kind == "answer")]

    def find(self, kind: str, value: str = "") -> Control | None:
        controls = self.scenes[self.page].controls
        return next((each for each in controls if each.kind == kind and value in ("", each.value)), None)

    @property
    def next_step(self) -> float:
        """How long after the onset the countdown changes next."""
        countdown = self.find("countdown")
        if not countdown or self._steps_gone == len(countdown.idle):
            return math.inf
        return float(countdown.value) * (self._steps_gone + 1) / len(countdown.idle)

    def pass_time(self, since_onset: float) -> None:
        while since_onset + 1e-7 >= self.next_step:
            self._steps_gone += 1
            if isinstance(self.screen.response, Choice) and self.next_step == math.inf:
                self.answer = TIMEOUT

    def shapes(self) -> list[Shape]:
        """What is on the display."""
        return self.scenes[self.page].shapes + [shape for each in self.controls for shape in self._look(each)]

    def _look(self, control: Control) -> tuple[Shape, ...]:
        match control.kind, control.asks, control.active, self.value:
            case "slider", Slider(low, high), (knob, *readout), float(value):
                x = (control.rect.width - 2 * GRIP) * (value - low) / (high - low)
                number = self.texts.number(value)
                lines = [line._replace(text=number + line.text) for line in readout if isinstance(line, Line)]
                return tuple(moved(shape, x, 0) for shape in [knob, *lines])
            case "field", _, (Line(rect, _, style, font),), str(typed):
                while width(typed, style, font) > rect.width:  # A long text scrolls out to the left.
                    typed = typed[1:]
                caret = Rect(rect.x + 2 + width(typed, style, font), rect.y + 10, 2, 28)
                return Line(rect, typed, style, font), Box(caret, ACCENT)
            case "countdown", *_:
                return control.idle[: len(control.idle) - self._steps_gone]
            case "tally", *_:
                tally = self._searched(*self.open).tally
                return tuple(line._replace(text=tally) for line in control.idle if isinstance(line, Line))
        active = {
            "confirm": self._confirmable() is not None,
            "fault": self._was_refused and self._confirmable() is None,
            "option": self.value == control.value,
            "cell": control.value in self.open,
        }
        return control.active if active.get(control.kind) else control.idle

    def _searched(self, *cells: str) -> Choice:
        """The choice after these cells, and all that have been seen, were opened."""
        assert self.screen.searched
        choice = self.screen.searched({*self.seen, *cells}).response
        assert isinstance(choice, Choice)
        return choice

    def _confirmable(self) -> str | float | None:
        response = self.screen.response
        if not isinstance(response, Typing | Number):
            return self.value
        typed = str(self.value).strip()
        if isinstance(response, Number):
            # A keypad may have only the other decimal mark. Before three digits that could part thousands.
            if (mark := re.search(r"([.,])\d{3}$", typed)) and mark[1] != self.texts("decimal_mark"):
                return None
            typed = typed.replace(",", ".")
        return typed if response.accepts(typed) else None

    def take(self, event: Event) -> None:
        field = self.find("field")
        match event:
            case Mouse():
                self._point(event)
            case Key("backspace") if field:
                self.value = str(self.value)[:-1]
            case Key(name):
                for control in self.controls:
                    if name == control.key:
                        self._press(control)
            case Typed(sign) if field:
                self._type(sign)

    def _point(self, event: Mouse) -> None:
        under = next((control for control in self.controls if control.rect.holds(event.x, event.y)), None)
        if isinstance(choice := self.screen.response, Choice):
            self._search(choice, under.value if under and under.kind == "cell" else None, event.action)
        if event.action != "drag":
            self._dragged = None
        if under and event.action == "press":
            self._press(under)
        if self._dragged and isinstance(slider := self._dragged.asks, Slider):
            track = self._dragged.rect.inset(GRIP, 0)
            share = min(max((event.x - track.x) / track.width, 0), 1)
            steps = round(share * (slider.high - slider.low) / slider.step)
            self.value = min(round(slider.low + steps * slider.step, 6), slider.high) + 0.0

    def _search(self, choice: Choice, cell: str | None, action: str) -> None:
        """`cell` is the one under the pointer."""
        if cell in self.open:
            return
        if choice.closes:
            self.open = ()
        if cell and (action == "press" or choice.opens == "hover"):
            is_beyond_limit = choice.limit is not None and (self._searched(*self.open, cell).limit or 0) < 0
            if not is_beyond_limit:
                self.open += (cell,)

    def _press(self, control: Control) -> None:
        match control.kind:
            case "next" | "back":
                self.page += 1 if control.kind == "next" else -1
            case "answer" | "experimenter":
                self.answer = control.value
            case "option":
                self.value = control.value
            case "slider":
                self._dragged = control
            case "confirm":
                self.answer = self._confirmable()
                self._was_refused = self.answer is None

    def _type(self, sign: str) -> None:
        typed = str(self.value)
        match self.screen.response:
            case Typing(length) if len(typed) < length:
                self.value = typed + sign
            # Even a sign that will be refused is taken: dropped, it would turn 7.5 into 75, and 1/2 into 12.
            case Number() if len(typed) < _LONGEST_NUMBER:
                self.value = typed + sign

    def step_towards(self, answer: str | float) -> Event:
        """The next click or key of somebody who means to give this answer."""
        if isinstance(self.screen.response, Number):
            answer = str(answer).replace(".", self.texts("decimal_mark"))
        for control in self.scenes[self.page].controls:
            rect, click = control.rect, Mouse("press", *control.rect.centre)
            match control.kind, control.asks:
                case "experimenter", _:
                    return Key(control.key)
                case "answer" | "option" | "cell", _ if control.value == answer != self.value:
                    return click
                case "slider", Slider(low, high) if self.value is None:
                    x = GRIP + (rect.width - 2 * GRIP) * (float(answer) - low) / (high - low)
                    return Mouse("press", rect.x + x, click.y)
                case "field", _ if self.value != answer:
                    return Typed(str(answer)[len(str(self.value))])
                case "next" | "confirm", _:
                    return click
        raise ValueError(f"{answer!r} is no answer to {self.screen.key}.")
