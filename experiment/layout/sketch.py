"""A scene in the making, with the parts that screens are built from."""

from collections.abc import Sequence
from itertools import zip_longest

from ...stimuli.screens import Number, Reply, Slider, Typing
from ..texts import Texts
from .lettering import fitted, shrunk, width
from .scene import (
    ACCENT,
    GRIP,
    INK,
    MUTED,
    PAPER,
    RULE,
    TINT,
    Box,
    Control,
    Icon,
    Line,
    Rect,
    Scene,
    Shape,
    Style,
    around,
)

_COUNTDOWN_STEPS = 10  # Few, because a click that falls into a redrawing is timed less exactly.


def card(rect: Rect, colour: str = PAPER, edge: str = RULE, radius: float = 12) -> Box:
    return Box(rect, colour, radius, edge, 2 if edge == ACCENT else 1)


def _label_room(button: Rect) -> Rect:
    return button.inset(min(10, button.width / 20), 2)


class Sketch:
    def __init__(self, texts: Texts) -> None:
        self.texts, self.font, self.scene = texts, texts("font"), Scene([], [])
        self.add, self.control = self.scene.shapes.append, self.scene.controls.append

    def box(self, rect: Rect, colour: str, radius: float = 0) -> None:
        self.add(Box(rect, colour, radius))

    def label(self, text: str, rect: Rect, style: Style) -> None:
        self.scene.shapes.extend(fitted(text, rect, style, self.font))

    def labels(self, texts: Sequence[str], rects: list[Rect], style: Style) -> None:
        """All in one size, so that none stands out."""
        pairs = list(zip(texts, rects, strict=True))
        style = min((shrunk(text, rect, style, self.font) for text, rect in pairs), default=style)
        for text, rect in pairs:
            self.label(text, rect, style)

    def _face(self, box: Box, text: str, colour: str, size: float = 19) -> tuple[Shape, ...]:
        return box, *fitted(text, _label_room(box.rect), Style(size, colour, bold=True), self.font)

    def button(
        self, kind: str, reply: Reply, rect: Rect, *, filled: bool = True, key: str = "", size: float = 19
    ) -> None:
        ground, ink = (ACCENT, PAPER) if filled else (PAPER, ACCENT)
        look = self._face(card(rect, ground, ACCENT, 8), reply.label, ink, size)
        if reply.picture:
            look = look[0], Icon(rect.inset(10, 6), reply.picture.source)
        self.control(Control(kind, rect, reply.value, key, look))

    def alternatives(self, replies: Sequence[Reply], rects: list[Rect], keys: Sequence[str] = ()) -> None:
        """Buttons that answer. Their labels have one size and break alike, so that none stands out."""
        style = Style(36 if all(len(reply.label) == 1 for reply in replies) else 19, bold=True)
        room = _label_room(rects[0])
        style = min(shrunk(reply.label, room, style, self.font) for reply in replies)
        labels = self._broken_alike([reply.label for reply in replies], room, style)
        for reply, label, rect, key in zip_longest(replies, labels, rects, keys):
            reply = reply._replace(label=label)
            self.button("answer", reply, rect, filled=False, key=key or "", size=style.size)

    def _broken_alike(self, texts: Sequence[str], room: Rect, style: Style) -> Sequence[str]:
        """If one name needs a second line for its last word, all get one."""
        broken = ["\n".join(text.rsplit(" ", 1)) for text in texts]
        is_needed = any(width(text, style, self.font) > room.width for text in texts)
        fits = all(shrunk(text, room, style, self.font) == style for text in broken)
        return broken if is_needed and fits else texts

    def confirm(self, rect: Rect, key: str = "") -> None:
        """It is greyed out until there is an answer to confirm."""
        text = self.texts("continue")
        grey, ready = (
            self._face(Box(rect, RULE, 8), text, MUTED),
            self._face(Box(rect, ACCENT, 8), text, PAPER),
        )
        self.control(Control("confirm", rect, key=key, idle=grey, active=ready))

    def option(self, reply: Reply, rect: Rect, *, upright: bool = False) -> None:
        """The label stands beside its dot, or below it if the option is upright."""
        if upright:
            dot = around(rect.centre[0], rect.y + 24, 22, 22)
            words, style = Rect(rect.x + 4, rect.y + 40, rect.width - 8, rect.height - 44), Style(18)
        else:
            dot = around(rect.x + 28, rect.centre[1], 22, 22)
            words, style = Rect(rect.x + 54, rect.y + 2, rect.width - 66, rect.height - 4), Style(19, align=0)
        lines = fitted(reply.label, words, style, self.font)
        idle: tuple[Shape, ...] = card(rect, radius=8), card(dot, PAPER, MUTED, 11), *lines
        marked = card(rect, TINT, ACCENT, 8), card(dot, PAPER, ACCENT, 11), Box(dot.inset(5, 5), ACCENT, 6)
        self.control(Control("option", rect, reply.value, idle=idle, active=(*marked, *lines)))

    def slider(self, slider: Slider, rect: Rect) -> None:
        track, middle = rect.inset(150, rect.height / 2 - 4), rect.centre[1]
        self.box(track, RULE, 4)
        for x in (track.x, track.right):
            self.box(around(x, middle, 3, 24), MUTED, 1)
        self.label(slider.ends[0], rect._replace(width=126), Style(17, MUTED, align=1))
        self.label(slider.ends[1], rect._replace(x=rect.right - 126, width=126), Style(17, MUTED, align=0))
        marker: tuple[Shape, ...] = (Box(around(track.x, middle, 26, 26), ACCENT, 13),)
        if slider.unit is not None:
            above = around(track.x, middle - 27, 120, 24)
            marker += (Line(above, slider.unit, Style(18, ACCENT, bold=True), self.font),)
        area = around(*track.centre, track.width + 2 * GRIP, rect.height)
        self.control(Control("slider", area, active=marker, asks=slider))

    def field(self, asks: Number | Typing, rect: Rect) -> None:
        self.add(card(rect, edge=ACCENT, radius=8))
        line = Line(rect.inset(16, 4), "", Style(22, align=0), self.font)
        self.control(Control("field", rect, active=(line,), asks=asks))

    def countdown(self, seconds: float, rect: Rect) -> None:
        steps = [step.inset(2, 0) for step in rect.columns(_COUNTDOWN_STEPS)]
        for step in steps:
            self.box(step, RULE, 3)
        look = tuple(Box(step, INK, 3) for step in steps)
        self.control(Control("countdown", rect, str(seconds), idle=look))
