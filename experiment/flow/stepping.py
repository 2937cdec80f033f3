"""The one way in which a session advances, whoever asks the questions: window, browser or simulation."""

from ...data import InputError
from ...data.sessions import Record
from ...data.sessions.record import cell_text
from ...data.sessions.recorder import Scribe
from ...stimuli.screens import TIMEOUT, Answer, Choice, Closed, Screen, Value
from .context import context_of
from .script import script

MOST_OPENINGS = 500
"""In one trial. Beyond it, only the first opening of a cell is recorded."""


class Session:
    """`screen` is the first one that the record has no answer to, or None after the last.

    It follows from the record alone, so a session that is taken up again stands where it stood. Everything goes
    into the record at once; whoever holds a `Recorder` saves it before showing `screen`.
    """

    def __init__(self, record: Record | Scribe) -> None:
        self._scribe = record if isinstance(record, Scribe) else Scribe(record)
        self.record = self._scribe.record
        context, self.texts = context_of(self._scribe)
        self._script = (
            screen for screen in script(context, self.texts) if screen.key not in self.record.answers
        )
        self.asked: Screen | None = None
        """The screen as it first appeared, before any cell was opened."""
        self._advance()

    def _advance(self) -> None:
        self.asked = None if "end" in self.record.answers else next(self._script, None)
        if self.asked and self.asked.event and self.record.status in ("unfinished", "abandoned"):
            self._scribe.event(self.asked.event)

    @property
    def screen(self) -> Screen | None:
        if self.asked and self.asked.searched and (openings := self.record.opened.get(self.asked.key)):
            return self.asked.searched({opening.cell for opening in openings})
        return self.asked

    def answer(self, key: str, answer: Answer) -> Screen | None:
        """Take the answer to the screen `key`, and give the next screen.

        A repeated answer changes nothing. A choice that comes after its deadline is a timeout.
        """
        if key not in self.record.answers:
            screen, value = self._current(key), cell_text(answer.value)
            if not screen.response.accepts(value):
                raise InputError(f"{value[:60]!r} is no answer to the screen {key}.")
            _require_seconds(answer.rt or 0)
            deadline = screen.response.deadline if isinstance(screen.response, Choice) else None
            timed_out = deadline is not None and (value == TIMEOUT or (answer.rt or 0) > deadline)
            completes = int(key.split("/")[1]) if timed_out else screen.completes
            self._scribe.answer(key, TIMEOUT if timed_out else value, answer.rt, completes, answer.clock)
            self._advance()
        return self.screen

    def following(self, value: str) -> Screen | None:
        """The screen that would follow this answer, if it gives nothing away. Nothing is recorded."""
        screen = self.asked
        return screen.then(value) if screen and screen.then and screen.response.accepts(value) else None

    def open(self, key: str, cell: str, onset: float) -> Value:
        """Open a cell such as a1, `onset` seconds into the screen `key`. Repeating the call changes nothing."""
        screen, openings = self._current(key), self.record.opened.get(key, [])
        board = screen.slides[0].board
        values = [value for cue in (board.cues if board else ()) for value in cue.values]
        cells = {value.name: value.value for value in values if isinstance(value, Closed)}
        if not isinstance(screen.response, Choice) or cell not in cells:
            raise InputError(f"The screen {key} has no cell {cell[:60]!r} to open.")
        _require_seconds(onset)
        earlier = [each.onset for each in openings if each.cell == cell]
        limit = screen.response.limit
        if not earlier and limit is not None and len({each.cell for each in openings}) >= limit:
            raise InputError(f"The screen {key} allows no more than {limit} openings.")
        again = screen.response.closes and round(onset, 4) not in earlier and len(openings) < MOST_OPENINGS
        if again or not earlier:
            self.close(key, onset)
            self._scribe.event("opened", key, cell, onset)
        return cells[cell]

    def close(self, key: str, offset: float) -> None:
        """Close the open cell, on a board whose cells close again. The choice closes all that is still open."""
        response, openings = self._current(key).response, self.record.opened.get(key)
        _require_seconds(offset)
        if isinstance(response, Choice) and response.closes and openings and openings[-1].offset is None:
            self._scribe.event("closed", key, openings[-1].cell, offset)

    def _current(self, key: str) -> Screen:
        if not self.asked or self.asked.key != key:
            raise InputError(f"The session is not at the screen {key[:60]!r}.")
        return self.asked


def _require_seconds(seconds: float) -> None:
    if not 0 <= seconds < 1e9:
        raise InputError(f"{seconds} is not a time in seconds.")
