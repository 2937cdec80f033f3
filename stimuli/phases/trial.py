"""The screens of one trial: choice, confidence, guesses at what is hidden, feedback."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

from ...data.sessions.keys import trial_key
from ...data.sessions.record import Row
from ..screens import TIMEOUT, Board, Buttons, Choice, Picture, Reply, Response, Screen, Slide, Slider
from ..sections.settings import Payment
from .phase import Context, Stage
from .table import Table, face


def tolerance(low: float, high: float) -> int:
    """How far off a guessed rating may be and still count as right: a tenth of the scale."""
    return round((high - low) / 10)


def is_right(row: Row, guess: float, hidden: float) -> bool:
    graded = row.get("scale_low") is not None
    return abs(guess - hidden) <= (tolerance(row["scale_low"], row["scale_high"]) if graded else 0)


class Rules(NamedTuple):
    """What follows a choice in a block, and what is at stake."""

    confidence: bool
    guessing: bool
    feedback: bool
    reveal: bool
    payoffs: Payment


class Trial:
    def __init__(
        self, rules: Rules, context: Context, stage: Stage, row: Row, title: str, progress: float
    ) -> None:
        self.rules, self.context, self.stage, self.row = rules, context, stage, row
        self.title, self.progress = title, progress
        has_board, costs = stage.setting.board.closed, rules.payoffs.opening_cost
        prices = costs if has_board and isinstance(costs, tuple) else ()
        self.texts, self.table = stage.texts, Table(context, stage, row, prices)
        in_view = (row.get("in_view") or "").split()
        self.closed = set(self.table.cells).difference(in_view) if has_board else set()
        self.covered = set(self.table.cells) if stage.setting.deadline else self.closed
        """After the choice. Under a deadline, nobody gets to study the values at leisure."""
        self.guessed = self.table.hidden if rules.guessing else []

    def screens(self) -> Iterator[Screen]:
        yield self._choice()
        choice = self._answer("choice")
        if choice == TIMEOUT:
            yield self._feedback(None)
            return
        if confidence := self._confidence(choice):
            yield confidence
        chosen = self.table.places.index(choice)
        for number, cell in enumerate(self.guessed, 1):
            yield self._guess(number, cell, chosen)
        if self.rules.feedback:
            yield self._feedback(chosen)

    def _answer(self, column: str) -> str:
        return self.context.record.answers[trial_key(self.row["trial"], column)]

    def _screen(self, column: str, board: Board, response: Response, prompt: str) -> Screen:
        last = "confidence" if self.rules.confidence else "choice"
        if self.guessed:
            last = f"inferred{len(self.guessed)}"
        return Screen(
            trial_key(self.row["trial"], column),
            (Slide(self.title, board=board),),
            response,
            prompt,
            progress=self.progress,
            expected="read" if column == "feedback" else "",
            completes=self.row["trial"] if column == last else None,
        )

    def _choice(self, opened: frozenset[str] = frozenset()) -> Screen:
        setting = self.stage.setting
        choice = Choice(self.table.places, setting.display.keys, setting.deadline or None)
        closed = self.closed - opened if setting.board.stays_open else self.closed
        board = self.table.board(closed, paid=opened)
        screen = replace(self._screen("choice", board, choice, self.texts("choice")), then=self._confidence)
        if setting.board.opens == "none":
            return screen
        left = setting.board.limit - len(opened) if setting.board.limit else None
        choice = replace(
            choice,
            opens=setting.board.opens,
            closes=not setting.board.stays_open,
            tally=self._tally(opened, left),
            limit=left,
        )
        return replace(screen, response=choice, searched=lambda cells: self._choice(opened.union(cells)))

    def _tally(self, opened: frozenset[str], left: int | None) -> str:
        payoffs, parts = self.rules.payoffs, []
        if payoffs.opening_cost:
            spent = sum(Decimal(str(payoffs.cost(cell))) for cell in opened)
            parts.append(self.texts("tally", amount=self.texts.money(spent)))
        if left is not None:
            parts.append(self.texts("tally_limit", count=left))
        return " · ".join(parts)

    def _confidence(self, choice: str) -> Screen | None:
        """It shows no more than the choice did at its onset."""
        if not self.rules.confidence or choice == TIMEOUT:
            return None
        board = replace(self.table.board(self.covered), chosen=self.table.places.index(choice))
        slider = Slider(-100, 100, 0.1, (self.texts("confidence_low"), self.texts("confidence_high")))
        return self._screen("confidence", board, slider, self.texts("confidence"))

    def _guess(self, number: int, cell: str, chosen: int) -> Screen:
        table, cue = self.table, int(cell[1:])
        board = replace(table.board(set()), chosen=chosen, marked=frozenset([table.place(cell)]))
        prompt = self.texts(
            "guess", cue_name=self.stage.cue_names[cue - 1], option_name=table.option_name(cell[0])
        )
        return self._screen(f"inferred{number}", board, self._guessing(cue), prompt)

    def _guessing(self, cue: int) -> Response:
        if self.stage.setting.cues.scale:
            low, high, step = self.stage.setting.cues.ends(cue - 1)
            return Slider(low, high, step, (self.texts.number(low), self.texts.number(high)), unit="")
        replies = []
        for value, sign in (1, "+"), (-1, "−"):
            match face(self.context, self.stage, cue, value):
                case Picture() as picture:
                    replies.append(Reply(str(value), picture.name, picture))
                case shown:
                    replies.append(Reply(str(value), shown if isinstance(shown, str) else sign))
        return Buttons(tuple(replies))

    def _feedback(self, chosen: int | None) -> Screen:
        """Also what follows a timeout. A cell that was not opened stays closed."""
        texts, table = self.texts, self.table
        if not self.rules.feedback:
            board, lines = table.board(self.covered), [texts("too_late")]
        else:
            openings = self.context.record.opened.get(trial_key(self.row["trial"], "choice"), [])
            closed = set() if self.guessed else self.closed - {opening.cell for opening in openings}
            known = [cell for cell in table.hidden if self.rules.reveal and table.behind(cell) is not None]
            revealed = [cell for cell in known if cell not in closed]
            better = table.places.index(self.row["better"])
            board = replace(table.board(closed, revealed), chosen=chosen, better=better)
            lines = self._outcome(board)
        return self._screen("feedback", board, Buttons((Reply("read", texts("continue")),)), "\n".join(lines))

    def _outcome(self, board: Board) -> list[str]:
        texts, name = self.texts, self.table.option_name(self.row["better"])
        if board.chosen is None:
            return [texts("too_late"), texts("feedback_late", option_name=name)]
        lines = [
            texts("feedback_right" if board.chosen == board.better else "feedback_wrong", option_name=name)
        ]
        if board.marked:
            lines.append(texts("feedback_revealed"))
        right = [
            is_right(self.row, float(self._answer(f"inferred{i}")), self.row[f"hidden{i}"])
            for i in range(1, len(self.guessed) + 1)
        ]
        if len(right) == 1:
            lines.append(texts("feedback_guess_right" if right[0] else "feedback_guess_wrong"))
        elif right:
            lines.append(texts("feedback_guesses", right=sum(right), count=len(right)))
        return lines
