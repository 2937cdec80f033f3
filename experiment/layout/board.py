"""The table of options by their cues."""

from ...stimuli.screens import Board, Closed, Picture, Value
from .lettering import fitted, width
from .scene import (
    ACCENT,
    COVER,
    MARK,
    MUTED,
    PAPER,
    RULE,
    STRIPE,
    TINT,
    Box,
    Control,
    Icon,
    Line,
    Rect,
    Shape,
    Style,
    around,
)
from .sketch import Sketch, card

HEAD = 72
_NAMES = Style(19, align=0)
_WIDEST_OPTION, _NARROWEST_FACT, _FACTS_CAPTION = 172, 84, 218


def option_columns(board: Board, rect: Rect) -> list[Rect]:
    """At the right of the rectangle. Many options leave the cues' names and facts only what they need."""
    count = len(board.options)
    room = rect.width - 12 - 172 - _NARROWEST_FACT * min(len(board.columns), 3)
    wide = min(count * _WIDEST_OPTION, room)
    return rect._replace(x=rect.right - 12 - wide, width=wide).columns(count)


def spanning(columns: list[Rect]) -> Rect:
    return columns[0]._replace(width=columns[-1].right - columns[0].x)


def _facts_width(board: Board, room: float, font: str) -> float:
    """The facts make way for long names of cues, as far as their own headings allow."""
    count = len(board.columns)
    spare = room - max(width(cue.name, _NAMES, font) for cue in board.cues)
    widest = _FACTS_CAPTION if count == 1 else 128 * count
    return min(max(spare, min(_NARROWEST_FACT * count, 0.7 * room)), widest)


def draw_board(sketch: Sketch, board: Board, rect: Rect, *, opens: bool = False) -> None:
    """The headings and a row for each cue, filling the rectangle. The caller draws the card behind it."""
    captions, count = board.captions, len(board.cues)
    body = Rect(rect.x, rect.y + HEAD, rect.width, rect.height - HEAD)
    options = option_columns(board, body)
    wide = _facts_width(board, options[0].x - body.x - 40, sketch.font)
    facts = body._replace(x=options[0].x - 8 - wide, width=wide)
    names = body._replace(x=body.x + 24, width=facts.x - body.x - 24)
    columns = [column.inset(4, 0) for column in facts.columns(len(board.columns))]

    for row in body.inset(2, 0).rows(count)[::2]:
        sketch.box(row, STRIPE)
    if board.chosen is not None:
        sketch.box(options[board.chosen], TINT)
    if board.explained is not None:
        sketch.box(columns[board.explained], TINT)
    for y in (body.y, body.bottom):
        sketch.box(Rect(rect.x, y, rect.width, 1), RULE)
    sketch.box(Rect(options[0].x - 1, rect.y + 12, 1, rect.height - 12), RULE)

    def heading(column: Rect) -> Rect:
        return Rect(column.x, rect.y + 31, column.width, HEAD - 32)

    small, strong = Style(15, MUTED), Style(18, bold=True)
    if columns:
        above = max(facts.width, _FACTS_CAPTION)
        sketch.label(captions.facts, Rect(facts.right - above, rect.y + 8, above, 24), small)
    sketch.label(captions.values, spanning(options)._replace(y=rect.y + 8, height=24), small)
    sketch.label(captions.cues, heading(names), strong._replace(align=0))
    sketch.labels([cue.name for cue in board.cues], names.rows(count), _NAMES)
    sketch.labels(board.columns, [heading(column) for column in columns], strong)
    for i, column in enumerate(columns):
        sketch.labels([cue.facts[i] for cue in board.cues], column.rows(count), Style(20))
    sketch.labels(board.options, [heading(column).inset(6, 0) for column in options], strong)
    _draw_values(sketch, board, [column.rows(count) for column in options], opens)


def _draw_values(sketch: Sketch, board: Board, cells: list[list[Rect]], opens: bool) -> None:
    for row, cue in enumerate(board.cues):
        for place, value in enumerate(cue.values):
            cell = cells[place][row]
            if (row, place) in board.marked:
                sketch.box(cell.inset(4, min(4, cell.height / 14)), MARK, 6)
            if not isinstance(value, Closed):
                sketch.scene.shapes.extend(_value_look(sketch, board, value, cell))
                continue
            # The gaps let the pointer reach a cell without opening others on its way.
            lid = cell.inset(cell.width / 12, min(6, cell.height / 10))
            if opens:
                inside = card(lid, radius=6), *_value_look(sketch, board, value.value, cell)
                sketch.control(Control("cell", lid, value.name, idle=(Box(lid, COVER, 6),), active=inside))
            else:
                sketch.box(lid, COVER, 6)


def _value_look(sketch: Sketch, board: Board, value: Value, cell: Rect) -> tuple[Shape, ...]:
    """+, − and ? share one colour and one weight, so that none draws the eye."""
    size = min(28, int(cell.height / 1.25))
    if isinstance(value, Picture):
        return (Icon(cell.inset(cell.width / 10, min(8, cell.height / 8)), value.source),)
    if value is None or isinstance(value, str):
        text = "?" if value is None else value
        style = Style(size if len(text) == 1 else min(size, 19), bold=True)
        return fitted(text, cell.inset(cell.width / 10, 0), style, sketch.font)
    if board.scale is None:
        return (Line(cell, "+" if value > 0 else "−", Style(1.4 * size, bold=True), sketch.font),)
    if not board.bars:
        return fitted(sketch.texts.number(value), cell, Style(min(size, 24), bold=True), sketch.font)
    low, high = board.scale
    track = around(*cell.centre, 0.76 * cell.width, min(22, cell.height - 12))
    bar = track._replace(width=track.width * (value - low) / (high - low))
    return card(track, PAPER, MUTED, radius=0), Box(bar, ACCENT)
