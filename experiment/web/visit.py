"""A session while its participant is at it: what each message from the browser does to the record."""

import json
import time
from itertools import islice

from ...data import InputError
from ...data.sessions import Recorder
from ...stimuli import Study
from ...stimuli.screens import NOT_IN_A_LINE, TIMEOUT, Answer, Choice, Closed, Ending, Screen
from ..flow import Session
from . import stopwatch
from .messages import Answered, Join, Moved, Ready, Step
from .page.views import Json, consent_mark, ending_view, listed, opened_view, screen_view
from .recruiting import way_out
from .stopwatch import Stopwatch, seconds_since

MOST_ENTRIES = 100_000


class Visit:
    """Every step may come twice, and then changes nothing. The caller saves before it replies.

    A choice whose time the server cannot vouch for is `disrupted`. It is also `voided`, and so neither paid nor
    charged, if its deadline may have passed meanwhile. A cell that never showed is `unseen`, and costs nothing.
    """

    def __init__(self, recorder: Recorder, study: Study) -> None:
        self.recorder, self.record, self._study = recorder, recorder.record, study
        self.session = Session(recorder)
        self.screen = self._current()
        self.seen = time.monotonic()
        self._busy = 0.0
        self._is_timed = self.record.source != "robot"  # A robot states its times without taking them.

    @property
    def number(self) -> int:
        """What the page knows its screen by. A name could tell an attention check from an item."""
        return len(self.record.answers)

    def take(self, step: Step) -> Json:
        self.seen = time.monotonic()
        if isinstance(self.screen.response, Ending):
            return self.standing()
        if len(self.record.entries) > MOST_ENTRIES:
            raise InputError(f"A session's record takes at most {MOST_ENTRIES:,} entries.")
        if isinstance(step, Join):
            return self._join(step)
        if step.screen > self.number:
            raise InputError("The session is not at that screen.")
        if self.record.status == "abandoned":
            self.recorder.event("resumed", self.screen.key)
        if isinstance(step, Answered):
            return self._answer(step) if step.screen == self.number else self._answered_before(step)
        if step.screen < self.number or not isinstance(self.screen.response, Choice):
            return self.standing()
        return self._ready(self.screen.response) if isinstance(step, Ready) else self._move(step)

    def replied(self) -> None:
        """The time that the server takes, as for a slow disk, counts against nobody."""
        self._busy += time.monotonic() - self.seen

    def hold(self) -> None:
        """If a trial comes next, and has not been sent, it waits until the participant is ready."""
        if isinstance(self.screen.response, Choice) and not self._watch().is_held:
            self.recorder.event("held")

    def standing(self) -> Json:
        """The screen at which the session stands."""
        screen = self.screen
        if isinstance(screen.response, Ending):
            out = way_out(self._study, screen.response.name, self.record.participant)
            view = ending_view(screen, self.session.texts, out, self.record.header.station)
            return {"view": view | {"number": self.number}}
        if not isinstance(screen.response, Choice):
            return {"view": screen_view(self.session, screen, self.number)}
        if (watch := self._watch()).is_held:
            return {"view": {"number": self.number, "held": True}}
        view = screen_view(self.session, screen, self.number)
        if screen.key in self.record.opened or ("disrupted", screen.key) in self.record.events:
            view["elapsed"] = max(self._latest_move(), watch.seconds)  # A reload wins no time.
        return {"view": view}

    def _current(self) -> Screen:
        screen = self.session.screen
        assert screen  # The last one is never answered.
        return screen

    def _watch(self) -> Stopwatch:
        return Stopwatch.read(self.record, self.screen.key, self._busy)

    def _latest_move(self) -> float:
        """When a cell of this screen was last opened or closed."""
        openings = self.record.opened.get(self.screen.key)
        return max(openings[-1].onset, openings[-1].offset or 0) if openings else 0

    def _disrupt(self, cause: str, *, void: bool = False) -> None:
        for event in ("disrupted", "voided") if void else ("disrupted",):
            if (event, self.screen.key) not in self.record.events:
                self.recorder.event(event, self.screen.key, cause)

    def _join(self, step: Join) -> Json:
        station = json.dumps({"visit": step.visit, **step.station.model_dump(exclude={"browser"})})
        known = step.visit == self.record.header.station.get("visit") or any(
            entry.value == station for entry in self.record.entries
        )
        if self.record.status == "abandoned" or (self.record.status == "unfinished" and not known):
            self.recorder.event("resumed", self.screen.key, station)
        if isinstance(choice := self.screen.response, Choice) and not (watch := self._watch()).is_held:
            is_over = choice.deadline is not None and watch.seconds >= choice.deadline
            self._disrupt("reload", void=is_over)
            if is_over:
                self.recorder.event("held")
        return self.standing()

    def _ready(self, choice: Choice) -> Json:
        watch = self._watch()
        # A trial that was sent may have been looked at, whatever the page says.
        is_stale = not watch.is_held and watch.seconds > stopwatch.LINE
        if is_stale:
            self._disrupt("outage", void=choice.deadline is not None)
        if watch.is_held or is_stale:
            self.recorder.event("ready", value=f"{self._latest_move():.4f}")
            self._busy = 0
        return self.standing()

    def _answer(self, step: Answered) -> Json:
        screen, value = self.screen, self._value(step)
        if step.joined and value == screen.expected and step.consent != consent_mark(screen):
            # The place that was free in the end has another form, which is yet to be read.
            return self.standing()
        rt = self._choice_time(step, screen.response) if isinstance(screen.response, Choice) else None
        is_late = step.late or (self._is_timed and self.number > 0 and self._watch().is_late(step.rt))
        if step.away:
            self.recorder.event("away", screen.key, f"{self._bounded(step.away):.3f}")
        self.session.answer(screen.key, Answer(value, self._bounded(step.rt) if rt is None else rt))
        self.screen, self._busy = self._current(), 0
        if is_late:
            self.hold()
        return {} if step.ahead and self.record.answers[screen.key] == value else self.standing()

    def _answered_before(self, step: Answered) -> Json:
        """A choice that is sent again leaves the page where it has gone on to, unless another tab chose otherwise."""
        if step.ahead and step.screen + 1 == self.number:
            board = self.screen.slides[0].board
            if board and board.chosen == step.place:
                return {}
        return self.standing()

    def _value(self, step: Answered) -> str:
        response = self.screen.response
        if not (replies := listed(response)):
            value = NOT_IN_A_LINE.sub(" ", step.value)  # A pasted tab must not make an answer impossible.
        elif step.place is not None and step.place < len(replies):
            value = replies[step.place]
        else:
            value = TIMEOUT if step.value == TIMEOUT else ""
        if not response.accepts(value):
            raise InputError("That is no answer to this screen.")
        return value

    def _choice_time(self, step: Answered, choice: Choice) -> float:
        watch = self._sent()
        if step.unseen and watch.cells:
            self._disrupt("unseen cell")
            *_, last = dict.fromkeys(opening.cell for opening in self.record.opened[self.screen.key])
            self.recorder.event("unseen", self.screen.key, last)
        if self._is_timed and watch.is_impossible(step.rt):
            self._disrupt("impossible time")
            return watch.limit
        if self._is_timed and watch.is_unexplained(step.rt, choice.deadline):
            self._disrupt("outage", void=choice.deadline is not None and watch.limit > choice.deadline)
        return step.rt

    def _sent(self) -> Stopwatch:
        if (watch := self._watch()).is_held:
            raise InputError("This trial has not been shown yet.")
        return watch

    def _bounded(self, seconds: float) -> float:
        """No screen was sent before the last answer but one, though it may have been sent ahead of the last."""
        marks = (entry for entry in reversed(self.record.entries) if entry.event == "answer")
        earlier = next(islice(marks, 1, None), None)
        return min(seconds, seconds_since(earlier.time)) if earlier and self._is_timed else seconds

    def _move(self, step: Moved) -> Json:
        key, watch, moment = self.screen.key, self._sent(), step.time
        latest = self._latest_move()
        if round(moment, 4) < latest or (step.kind == "close" and round(moment, 4) == latest):
            return self.standing()  # It comes from another tab, or for the second time.
        cell = self._closed_cell(step) if step.kind == "open" else None
        if self._is_timed and watch.is_impossible(moment):
            self._disrupt("impossible time")
            moment = max(watch.limit, latest)
        if not cell:
            self.session.close(key, moment)
            return {}
        value = self.session.open(key, cell, moment)
        self.screen = self._current()
        return opened_view(self.screen, self.session.texts, value)

    def _closed_cell(self, step: Moved) -> str:
        """Its name in the record, also if this very step has opened it before."""
        board = self.session.asked.slides[0].board if self.session.asked else None
        cues = board.cues if board else ()
        values = cues[step.row].values if step.row < len(cues) else ()
        if step.column < len(values) and isinstance(cell := values[step.column], Closed):
            return cell.name
        raise InputError("There is no cell to open at that place.")
