"""What a screen is drawn from. Positions are on a stage of 1024 × 768, from its top left corner."""

from typing import NamedTuple

from ...stimuli.screens import BETWEEN_TRIALS, Number, Slider, Typing

WIDTH, HEIGHT = 1024, 768
MARGIN = 48
FULL = WIDTH - 2 * MARGIN
GRIP = 18  # How far beyond its ends a slider takes a click.

BACKGROUND = "#eef1f5"
PAPER = "#ffffff"
STRIPE = "#f6f8fa"
RULE = "#d3dae3"
INK = "#1b2733"
MUTED = "#566575"
ACCENT = "#1d5c9e"
TINT = "#e2edf9"
MARK = "#ffe9a8"
GOOD = "#17714a"
COVER = "#a9b8c9"


class Rect(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    def inset(self, x: float, y: float) -> "Rect":
        return Rect(self.x + x, self.y + y, self.width - 2 * x, self.height - 2 * y)

    def columns(self, count: int) -> list["Rect"]:
        return [
            Rect(self.x + i * self.width / count, self.y, self.width / count, self.height)
            for i in range(count)
        ]

    def rows(self, count: int) -> list["Rect"]:
        return [
            Rect(self.x, self.y + i * self.height / count, self.width, self.height / count)
            for i in range(count)
        ]

    def holds(self, x: float, y: float) -> bool:
        return self.x <= x <= self.right and self.y <= y <= self.bottom


def around(x: float, y: float, width: float, height: float) -> Rect:
    return Rect(x - width / 2, y - height / 2, width, height)


class Style(NamedTuple):
    size: float = 20
    colour: str = INK
    bold: bool = False
    align: float = 0.5
    """0 is flush left, 1 flush right."""


class Box(NamedTuple):
    rect: Rect
    colour: str
    radius: float = 0
    edge: str = ""
    edge_width: float = 1


class Line(NamedTuple):
    """One line of text, in the middle of its rectangle's height."""

    rect: Rect
    text: str
    style: Style
    font: str


class Icon(NamedTuple):
    """A picture, as large as fits its rectangle."""

    rect: Rect
    source: str
    """A data: URI."""


Shape = Box | Line | Icon


def moved(shape: Shape, x: float, y: float) -> Shape:
    return shape._replace(rect=shape.rect._replace(x=shape.rect.x + x, y=shape.rect.y + y))


class Control(NamedTuple):
    """A part that takes input or changes. It brings its looks, so that the window only chooses between them.

    | Kind | A press | `active` |
    |---|---|---|
    | answer, experimenter | answers with `value` | |
    | next, back | turns the page | |
    | option | marks `value` | while marked |
    | slider | moves the marker | the marker at the left end; its line gets the number before its text |
    | field | | an empty line, for what is typed |
    | fault | | what is wrong with a number that was to be confirmed |
    | confirm | answers with what is marked or typed | while that is an answer |
    | cell | opens the cell named `value` | while open |
    | tally | | the line in `idle` follows the search |
    | countdown | | `idle` loses its steps from the end, evenly over `value` seconds |
    """

    kind: str
    rect: Rect
    value: str = ""
    key: str = ""
    """The key that presses it, too."""
    idle: tuple[Shape, ...] = ()
    active: tuple[Shape, ...] = ()
    asks: Slider | Number | Typing | None = None


class Pace(NamedTuple):
    """In seconds."""

    between_trials: float = BETWEEN_TRIALS
    double_click: float = 0.3
    """A second press on the same spot this soon belongs to the screen that the first one left."""


class Scene(NamedTuple):
    """As much of a screen as fits the display at once: shapes from back to front, and controls above them."""

    shapes: list[Shape]
    controls: list[Control]
