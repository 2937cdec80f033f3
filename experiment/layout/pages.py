"""Screens of running text, with an example or a question below it."""

from typing import NamedTuple

from ...stimuli.screens import (
    Board,
    Buttons,
    Number,
    Rating,
    Reply,
    Response,
    Screen,
    Select,
    Slide,
    Slider,
    Typing,
)
from ..texts import Texts
from .board import HEAD, draw_board
from .lettering import fitted, flowed
from .scene import FULL, MARGIN, MUTED, Control, Rect, Scene, Shape, Style, around, moved
from .sketch import Sketch, card
from .trial import trial_scene

_CARD = Rect(MARGIN, 96, FULL, 572)
_BODY = _CARD.inset(40, 30)
_GAP = 20
_FAULT = Style(17, bold=True, align=0)
_EXAMPLE_ROW, _OPTION, _POINT = 42, 60, 92


class _Part(NamedTuple):
    """As much of a page as fits the display at once."""

    title: str
    lines: list[Shape]
    board: Board | None = None

    @property
    def text_height(self) -> float:
        return self.lines[-1].rect.bottom + _GAP if self.lines else 0


def _example_height(board: Board | None) -> float:
    return HEAD + min(_EXAMPLE_ROW * len(board.cues), 400) + 10 + _GAP if board else 0


def _response_height(response: Response) -> float:
    match response:
        case Select(replies):
            return _OPTION * len(replies) + _GAP - 8
        case Rating():
            return _POINT + 52 + _GAP
        case Slider():
            return 110
        case Typing() | Number():
            return 56 + _GAP
    return 0


def _split(page: Slide, below: float, font: str) -> list[_Part]:
    room = _BODY.height + _GAP - _example_height(page.board) - below
    for size in (21, 20, 19, 18):
        lines = flowed(page.text, _BODY.width, Style(size, align=0), font)
        if (whole := _Part(page.title, list(lines), page.board)).text_height <= room:
            return [whole]
    parts: list[list[Shape]] = [[]]
    top = 0.0
    for line in lines:
        if line.rect.bottom - top > _BODY.height:
            parts.append([])
            top = line.rect.y
        parts[-1].append(moved(line, 0, -top))
    if _Part(page.title, parts[-1]).text_height > room:
        parts.append([])
    return [_Part(page.title, part, page.board if part is parts[-1] else None) for part in parts]


def lay_out(screen: Screen, texts: Texts) -> list[Scene]:
    """A scene for each of the screen's pages; one that is too long goes on over several."""
    if screen.progress is not None and (board := screen.slides[0].board):
        return [trial_scene(screen, board, texts)]
    below = _response_height(screen.response)
    parts = [part for page in screen.slides for part in _split(page, below, texts("font"))]
    heights = [part.text_height + _example_height(part.board) for part in parts]
    # The card is as tall as the screen's tallest part, so that the buttons stay put while one leafs through.
    spare = round(_BODY.height + _GAP - max(*heights, heights[-1] + below, 110))
    frame = Rect(_CARD.x, _CARD.y + round(0.4 * spare), _CARD.width, _CARD.height - spare)
    foot, top = Rect(MARGIN, frame.bottom + _GAP, FULL, 52), frame.y + _BODY.y - _CARD.y
    scenes = []
    for number, part in enumerate(parts, 1):
        sketch = Sketch(texts)
        sketch.label(part.title, Rect(MARGIN, frame.y - 66, FULL - 170, 48), Style(30, bold=True, align=0))
        sketch.add(card(frame))
        sketch.scene.shapes.extend(moved(line, _BODY.x, top) for line in part.lines)
        if part.board:
            example = Rect(_BODY.x, top + part.text_height, _BODY.width, _example_height(part.board) - _GAP)
            sketch.add(card(example))
            draw_board(sketch, part.board, example._replace(height=example.height - 10))
        if len(parts) > 1:
            count = texts("page", page=number, pages=len(parts))
            sketch.label(count, Rect(frame.right - 160, frame.y - 60, 160, 44), Style(17, MUTED, align=1))
        if number > 1:
            sketch.button("back", Reply("", texts("back")), foot._replace(width=160), filled=False)
        if number < len(parts):
            sketch.button("next", Reply("", texts("next")), _foot_button(foot))
        else:
            _response(sketch, screen, Rect(_BODY.x, top + heights[-1], _BODY.width, below), foot)
        scenes.append(sketch.scene)
    return scenes


def _foot_button(foot: Rect, place: int = 0) -> Rect:
    """Counted from the right."""
    return Rect(foot.right - 240 - place * 256, foot.y, 240, foot.height)


def _response(sketch: Sketch, screen: Screen, rect: Rect, foot: Rect) -> None:
    hint, line = Style(16, MUTED, align=1), rect._replace(height=56)
    match response := screen.response:
        case Buttons(replies):
            for i, reply in enumerate(replies):
                sketch.button("answer", reply, _foot_button(foot, i), filled=i == 0)
            sketch.label(screen.prompt, foot._replace(x=MARGIN + 180, width=480), hint)
            if screen.wait:
                sketch.countdown(screen.wait, around(*foot.centre, 320, 14))
        case Select(replies):
            for i, reply in enumerate(replies):
                sketch.option(reply, Rect(rect.x, rect.y + i * _OPTION, rect.width, _OPTION - 8))
        case Rating():
            _rating(sketch, response, rect._replace(height=_POINT))
        case Slider():
            sketch.slider(response, around(*rect.centre, rect.width, 56))
        case Number(low, high, whole):
            sketch.field(response, line._replace(width=200))
            lowest, highest = map(sketch.texts.number, (low, high))
            fault = sketch.texts("online_number_refused", whole=whole, lowest=lowest, highest=highest)
            beside = line._replace(x=line.x + 224, width=line.width - 224)
            sketch.control(Control("fault", beside, active=fitted(fault, beside, _FAULT, sketch.font)))
        case Typing():
            sketch.field(response, line)
        case _:
            sketch.label(screen.prompt, foot._replace(x=MARGIN + 180, width=FULL - 180), hint)
            sketch.control(Control("experimenter", Rect(0, 0, 0, 0), value=screen.expected, key="ctrl+enter"))
    if isinstance(response, Select | Rating | Slider | Number | Typing):
        sketch.confirm(_foot_button(foot), key="enter")


def _rating(sketch: Sketch, rating: Rating, row: Rect) -> None:
    for reply, place in zip(rating.replies, row.inset(-4, 0).columns(len(rating.replies)), strict=True):
        sketch.option(reply, place.inset(4, 0), upright=True)
    below = Rect(row.x, row.bottom + 6, row.width, 46).columns(3)
    sketch.label(rating.ends[0], below[0], Style(17, MUTED, align=0))
    sketch.label(rating.ends[1], below[2], Style(17, MUTED, align=1))
