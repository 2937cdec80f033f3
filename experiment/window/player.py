"""Asking a session's screens on a display: timing, pauses, and what happens when an answer cannot be saved."""

import math
import time
from collections.abc import Callable
from contextlib import suppress

from ...data import InputError
from ...data.sessions import Recorder, SaveError
from ...data.sessions.record import cell_text
from ...stimuli.screens import TIMEOUT, Answer, Buttons, Choice, Experimenter, Reply, Screen, Slide
from ..flow import Session
from ..layout import Pace, between_trials
from ..robot import planned_row
from ..texts import Texts
from .display import Display
from .events import Event, Key, Mouse
from .form import Form
from .markers import Marker, Markers

Watcher = Callable[[Form], None]
"""Called each time the picture has changed, and the window is ready for a click or a key."""


class Stopped(Exception):
    """The experimenter stopped the session."""


def pause_screen(texts: Texts) -> Screen:
    slide, onwards = Slide(texts("pause_title"), texts("pause")), Buttons((Reply("on", texts("continue")),))
    return Screen("pause", (slide,), onwards, texts("pause_keys"), expected="on")


def unsaved_screen(texts: Texts, error: SaveError) -> Screen:
    slide = Slide(texts("unsaved_title"), texts("unsaved", cause=error.detail))
    return Screen("unsaved", (slide,), Experimenter(), texts("unsaved_keys"))


class Player:
    """Puts a record's remaining screens on a display."""

    def __init__(
        self,
        recorder: Recorder,
        display: Display,
        pace: Pace,
        watch: Watcher | None = None,
        markers: Markers | None = None,
    ) -> None:
        self.recorder, self.display, self.pace, self.watch = recorder, display, pace, watch
        self.session = Session(recorder)
        self.texts = self.session.texts
        self._markers = markers
        self._marker_error: Exception | None = None
        self._last_press = Mouse("press", 0, 0, -math.inf)

    def play(self) -> None:
        with suppress(Stopped):
            self._save()
            while screen := self.session.screen:
                self.session.answer(screen.key, self._ask(screen))
                self._save()
                if (error := self._marker_error) and self.session.screen:
                    raise InputError(
                        f"The marker function failed at {screen.key}: {type(error).__name__}: {error}. "
                        "All answers are safe. Mend the cause, and resume the session."
                    )

    def _ask(self, screen: Screen) -> Answer:
        form = Form(screen, self.texts)
        while True:
            if isinstance(screen.response, Choice) and self.pace.between_trials:
                self.display.show(between_trials(screen, self.texts).shapes)
                time.sleep(self.pace.between_trials)
            try:
                if answer := self._attend(form, "escape"):
                    return answer
            except SaveError:  # Of a cell's opening.
                self.recorder.event("interrupted", screen.key)
                self._save()
            else:
                if screen.key == "end":
                    return Answer(screen.expected)
                self._pause(screen)
            if isinstance(screen.response, Choice) or screen.wait:  # Their time starts again.
                form = Form(self.session.screen or screen, self.texts)

    def _pause(self, screen: Screen) -> None:
        self.recorder.event("paused", screen.key)
        self._save()
        if not self._attend(Form(pause_screen(self.texts), self.texts), "ctrl+q"):
            self.recorder.event("stopped", screen.key)
            self._save()
            raise Stopped
        self.display.cover_desktop()

    def _save(self) -> None:
        """The answer waits in memory while the experimenter makes room, or closes Excel."""
        while True:
            try:
                self.recorder.save()
            except SaveError as error:
                form = Form(unsaved_screen(self.texts, error), self.texts)
                if self.recorder.record.header.robot or not self._attend(form, "ctrl+q"):
                    self.recorder.save()  # A last try, whose error ends the session.
                    raise Stopped from None
            else:
                self.display.cover_desktop()
                return

    def _attend(self, form: Form, way_out: str) -> Answer | None:
        """Show a form until it is answered, or the key `way_out` is pressed."""
        onset = self.display.show(form.shapes())
        self.display.forget()
        self._mark("onset", form, onset)
        while True:
            if self.watch:
                self.watch(form)
            page, cells = form.page, form.open
            event = self._await_change(form, onset, way_out)
            if form.answer is not None:
                moment = self.display.blank() if self._timed_out(form) else event.time
                self._mark("response", form, moment, cell_text(form.answer))
                return Answer(form.answer, moment - onset, clock=self._clock_time(moment))
            if isinstance(event, Key) and event.name == way_out:
                if form.open:
                    self.session.close(form.screen.key, event.time - onset)
                return None
            shown = self.display.show(form.shapes(), wait=form.page != page or form.open != cells)
            if form.page != page:
                self.display.forget()
            if form.open != cells:
                self._record_search(form, cells, shown, onset)

    @staticmethod
    def _timed_out(form: Form) -> bool:
        return isinstance(form.screen.response, Choice) and form.answer == TIMEOUT

    def _await_change(self, form: Form, onset: float, way_out: str) -> Event:
        """Let the form take events until it has to be shown again or left. Gives the last one taken."""
        state, page = form.state, form.page
        while True:
            for event in self.display.events(until=onset + form.next_step):
                key = event.name if isinstance(event, Key) else ""
                if key == way_out:
                    return event
                if key == "ctrl+d" and way_out == "ctrl+q":  # These screens are the experimenter's.
                    self.display.reveal_desktop()
                    return event
                form.pass_time(event.time - onset)
                if form.answer is None and not self._is_second_click(event):
                    form.take(event)
                if form.answer is not None or form.page != page:
                    if isinstance(event, Mouse):
                        self._last_press = event
                    return event
            if form.state != state:
                return event

    def _record_search(self, form: Form, before: tuple[str, ...], shown: float, onset: float) -> None:
        """A cell counts as open from the flip that shows its value to the flip that hides it."""
        for cell in set(before) - set(form.open):
            self._mark("closed", form, shown, cell)
            self.session.close(form.screen.key, shown - onset)
        for cell in form.open:
            if cell not in before:
                self._mark("opened", form, shown, cell)
                self.session.open(form.screen.key, cell, shown - onset)
        form.seen.update(form.open)
        self.recorder.save()

    def _mark(self, event: str, form: Form, moment: float, value: str = "") -> None:
        """An error waits until the screen's answer is saved."""
        if self._markers:
            row = planned_row(self.recorder.record, form.screen)
            try:
                self._markers(
                    Marker(event, form.screen.key, self._clock_time(moment), value, row and dict(row))
                )
            except Exception as error:  # The lab's own code can raise anything.
                self._marker_error = self._marker_error or error

    def _clock_time(self, moment: float) -> float:
        return time.time() - (self.display.clock() - moment)

    def _is_second_click(self, event: Event) -> bool:
        last = self._last_press
        return (
            isinstance(event, Mouse)
            and event.action == "press"
            and event.time - last.time < self.pace.double_click
            and math.hypot(event.x - last.x, event.y - last.y) < 5
        )
