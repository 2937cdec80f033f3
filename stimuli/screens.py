"""What a screen says and asks, apart from how it is drawn. Labels are ready to be shown as they are."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ..data.sessions.record import TIMEOUT as TIMEOUT

NOT_IN_A_LINE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
"""Tabs, line breaks and the like. Signs that join emoji, or are newer than Python, are text."""
BETWEEN_TRIALS = 0.4
"""Seconds for which the table is gone, so that a new trial is seen to be new."""
Place = tuple[int, int]
"""Where a value is on the board: its row, and its option's place from the left."""


class Picture(NamedTuple):
    name: str
    source: str
    """A PNG or JPEG file as a data: URI."""


Value = float | str | Picture | None
"""What a cue says of an option: a sign or rating, a word or symbol, a picture, or the question mark."""


class Closed(NamedTuple):
    """A cell whose value is to be seen only while it is open."""

    name: str
    """As in the trial table, such as a1."""
    value: Value
    paid: bool = False
    """Whether it has been opened before, so that opening it is free."""


@dataclass(frozen=True)
class CueRow:
    name: str
    facts: tuple[str, ...]
    """One for each of the board's columns."""
    values: tuple[Value | Closed, ...]
    """For each option, from left to right."""


class Captions(NamedTuple):
    """The words above the board's three parts, and on the tags under an option."""

    cues: str
    facts: str
    values: str
    chosen: str
    better: str


@dataclass(frozen=True)
class Board:
    """Two to six options by several cues (Jekel et al. 2014, Figure 2)."""

    options: tuple[str, ...]
    columns: tuple[str, ...]
    cues: tuple[CueRow, ...]
    captions: Captions
    scale: tuple[float, float] | None = None
    """The ends of the rating scale; None for + and −."""
    bars: bool = False
    explained: int | None = None
    """The column that the instructions are about."""
    chosen: int | None = None
    better: int | None = None
    marked: frozenset[Place] = frozenset()
    """The values that are being asked for, or have just been revealed."""


@dataclass(frozen=True)
class Slide:
    title: str
    text: str = ""
    board: Board | None = None


class Reply(NamedTuple):
    value: str
    label: str
    picture: Picture | None = None


@dataclass(frozen=True)
class _Listed:
    replies: tuple[Reply, ...]

    def accepts(self, answer: str) -> bool:
        return any(answer == reply.value for reply in self.replies)


@dataclass(frozen=True)
class Buttons(_Listed):
    """One click answers."""


@dataclass(frozen=True)
class Select(_Listed):
    """One reply of a list is marked, and then confirmed."""


@dataclass(frozen=True)
class Rating(_Listed):
    """One of 2 to 11 points in a row is marked, and then confirmed."""

    ends: tuple[str, str]


@dataclass(frozen=True)
class Choice:
    """A click under one of the board's options answers."""

    values: tuple[str, ...]
    """The options' letters, from left to right."""
    keys: tuple[str, ...] = ()
    """The keys that also take each option: letters, digits, left or right."""
    deadline: float | None = None
    """Seconds from the onset, shown as a countdown. Then the answer is TIMEOUT."""
    opens: Literal["click", "hover"] | None = None
    """What opens a closed cell."""
    closes: bool = False
    """Whether a cell closes again when the pointer leaves it, or another opens."""
    tally: str = ""
    """What the search has cost so far, and how many openings are left."""
    limit: int | None = None
    """How many more cells may be opened, besides those that have been before."""

    def accepts(self, answer: str) -> bool:
        return answer in self.values or (answer == TIMEOUT and self.deadline is not None)


def _within(answer: str, low: float, high: float, *, whole: bool = False) -> bool:
    spelling = r"-?[0-9]{1,12}" if whole else r"-?[0-9]{1,12}(\.[0-9]{1,20})?"
    return bool(re.fullmatch(spelling, answer)) and low <= float(answer) <= high


@dataclass(frozen=True)
class Slider:
    """It has no marker until it is touched, and cannot be confirmed before."""

    low: float
    high: float
    step: float
    ends: tuple[str, str]
    unit: str | None = None
    """What follows the number above the marker; None shows no number."""

    def accepts(self, answer: str) -> bool:
        return _within(answer, self.low, self.high)


@dataclass(frozen=True)
class Number:
    """A typed number, answered with a decimal point. It can be confirmed only while it is accepted."""

    low: float
    high: float
    whole: bool = True
    optional: bool = False

    def accepts(self, answer: str) -> bool:
        return _within(answer, self.low, self.high, whole=self.whole) or (self.optional and not answer)


@dataclass(frozen=True)
class Typing:
    """A line of text."""

    length: int
    optional: bool = True

    def accepts(self, answer: str) -> bool:
        is_one_line = not NOT_IN_A_LINE.search(answer)
        return len(answer) <= self.length and is_one_line and (self.optional or bool(answer.strip()))


@dataclass(frozen=True)
class Experimenter:
    """Only the experimenter's keys lead on."""

    def accepts(self, answer: str) -> bool:
        return answer in ("explained", "closed")


@dataclass(frozen=True)
class Ending:
    """The last screen of a session in a browser, which sends the participant back to the recruiter."""

    name: str
    """finished, declined (to consent) or failed (the control questions)."""

    def accepts(self, answer: str) -> bool:
        return answer == "closed"


Response = Buttons | Choice | Select | Rating | Slider | Number | Typing | Experimenter | Ending


@dataclass(frozen=True)
class Screen:
    """One question, with one answer. Several slides can be leafed through before it is given."""

    key: str
    """Its name in the record."""
    slides: tuple[Slide, ...]
    response: Response
    prompt: str = ""
    progress: float | None = None
    """How far the game has come, from 0 to 1. Only a trial's screens have it."""
    wait: float = 0
    """Seconds before it can be answered, as in a break."""
    expected: str = ""
    """The answer of somebody who has read everything and goes along with it. It is not for the participant."""
    completes: int | None = None
    """The trial whose last answer this is."""
    event: str = ""
    """What reaching this screen means for the session, such as finished."""
    reference: tuple[Slide, ...] = ()
    """What a control question is about. A browser keeps it at hand."""
    then: Callable[[str], "Screen | None"] | None = field(default=None, compare=False, repr=False)
    """The screen after a given answer, where that may be known before the answer is recorded."""
    searched: Callable[[Collection[str]], "Screen"] | None = field(default=None, compare=False, repr=False)
    """On an information board: this screen after these cells have been opened too."""


class Answer(NamedTuple):
    value: str | float
    rt: float | None = None
    clock: float | None = None
    """When it was given, as `time.time()` counts; without it, when it is recorded."""
