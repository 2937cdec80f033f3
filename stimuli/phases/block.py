"""What all phases of trials share: their keys, their columns, and the way through a block."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile
from typing import Annotated, ClassVar

import numpy as np
import pandas as pd
from pydantic import Field

from ...data.sessions.record import Row
from ..screens import Screen
from ..sections.conditions import Setting
from ..sections.design import Design
from ..sections.keys import RATES, Count, Seconds, Words, found, is_picture
from ..sections.settings import Overrides, Payment
from .phase import Context, Phase, Stage, reading, slide
from .rows import pattern_rows, random_rows
from .trial import Rules, Trial

MOST_BLOCKS = 50
PILOT_TRIALS = 2
"""How many trials of each block a pilot plays."""


class TrialPhase(Overrides, Phase):
    repeats: Count = 0
    """How often a block shows each of the condition's patterns."""
    trials: Count = 0
    """How many random trials a block has."""
    fillers: Count = 0
    """Further random trials, which are not analysed."""
    blocks: Annotated[int, Field(ge=1, le=MOST_BLOCKS, strict=True)] = 1
    feedback: bool = False
    reveal: bool = True
    """Whether feedback shows the values that a random trial was missing."""
    confidence: bool = True
    break_every: Count = 0
    break_seconds: Seconds = 0

    stream: ClassVar[int]
    """Keeps its random trials apart from those of other kinds."""
    is_round: ClassVar[bool] = True

    def is_repeated(self, study: Design) -> bool:
        return True

    @property
    def is_random(self) -> bool:
        """Whether any of its trials come from the environment rather than from the study file."""
        return bool(self.trials or self.fillers)

    @property
    def draws(self) -> bool:
        """Whether any of its trials are drawn by chance, rather than stated or chosen adaptively."""
        return self.is_random

    @property
    def is_learning_set(self) -> bool:
        """Whether its random trials change places with those of other such phases, from cell to cell."""
        return False

    def length(self, setting: Setting) -> int:
        """The number of trials in one block."""
        return self.repeats * len(setting.condition.patterns) + self.trials + self.fillers

    def table(self, setting: Setting, rng: np.random.Generator) -> pd.DataFrame:
        """The trials of one block, not yet shuffled."""
        targets = self._targets(setting, rng)
        if not self.fillers:
            return targets.assign(role="target") if setting.analysed else targets
        fillers = random_rows(setting, self.fillers, rng, feedback=self.feedback)
        return pd.concat([targets.assign(role="target"), fillers.assign(role="filler")], ignore_index=True)

    def _targets(self, setting: Setting, rng: np.random.Generator) -> pd.DataFrame:
        parts = []
        if self.repeats:
            parts.append(pattern_rows(setting, self.repeats, rng, feedback=self.feedback))
        if self.trials:
            parts.append(random_rows(setting, self.trials, rng, feedback=self.feedback))
        return pd.concat(parts, ignore_index=True)

    def has_missing(self, setting: Setting) -> bool:
        stated = self.repeats and any("?" in pattern for pattern in setting.condition.patterns)
        return bool(stated or (self.is_random and setting.cues.any_missing))

    def use_of_rates(self, setting: Setting) -> str:
        uses = {
            f"{'random' if self.draws else 'adaptive'} trials, as in the {self.kind} phase": self.is_random,
            "display.columns": set(RATES) & set(setting.display.columns),
            "patterns with missing values": self.has_missing(setting) and not setting.cues.scale,
            "the rational choice among ratings": setting.cues.scale and not setting.cues.preferences,
        }
        return next(iter(found(uses)), "")

    def guesses(self, setting: Setting) -> int:
        """How many missing values a block asks for."""
        return 0

    def payoffs(self, setting: Setting) -> Payment:
        """A phase that is not analysed has only the payoffs that are set in the phase itself."""
        return setting.payment if setting.analysed else Payment(**self.payment)

    def answers(self, setting: Setting) -> list[str]:
        """The columns of the trial table that its answers fill."""
        columns = ["choice", "rt", "confidence"]
        if setting.deadline:
            columns.append("timeout")
        if setting.board.closed:
            columns += ["search", "search_onsets", "search_offsets"]
        return columns

    def explanation(self, stage: Stage) -> list[str]:
        """The paragraphs that introduce a block."""
        parts = [stage.texts(f"round_{self.kind}", trials=len(stage.rows), at_most=self.stops_early)]
        if self.feedback and self.reveal and self.is_random and stage.setting.cues.any_missing:
            parts.append(stage.texts("round_revealed", partly=self.repeats))
        return parts

    def wording(self, setting: Setting) -> list[Words]:
        values = [words for pair in setting.cues.values for words in pair if not is_picture(words)]
        return [*setting.cues.names, *setting.cues.units, *values]

    def problems(self, study: Design, setting: Setting) -> list[str]:
        payoffs, cues = self.payoffs(setting), setting.cues
        costs = (payoffs.opening_cost and setting.board.closed) or (payoffs.timeout_cost and setting.deadline)
        return found(
            {
                "repeats: give the repeats of each pattern, or a number of random trials": (
                    not self.repeats and not self.trials
                ),
                "cues.validities: all phases of a condition have the same number of cues": (
                    cues.count != study.condition_setting(setting.condition).cues.count
                ),
                "payment.per_correct: is needed, as costs come out of what the choices earn": (
                    costs and not payoffs.per_correct and not cues.preferences
                ),
                "payment: in a study of preferences no choice is correct, so none earns or costs money": (
                    cues.preferences and (costs or payoffs.per_correct)
                ),
                "feedback: a study of preferences has no right answer to tell": (
                    self.feedback and cues.preferences
                ),
                "break_seconds: needs break_every": self.break_seconds and not self.break_every,
            }
        )

    def playing(self, context: Context, stage: Stage) -> Iterator[Row]:
        """Its trials, each when it is due."""
        return iter(stage.rows)

    def screens(self, context: Context, stage: Stage) -> Iterator[Screen]:
        before, count = _counting(context, stage)
        setting = stage.setting
        rules = Rules(
            self.confidence, self.guesses(setting) > 0, self.feedback, self.reveal, self.payoffs(setting)
        )
        heading = "trial_title" if self.is_round else "practice_trial_title"
        for done, row in enumerate(self.playing(context, stage)):
            if done and self.break_every and done % self.break_every == 0:
                rest = slide(
                    stage.texts,
                    "break",
                    seconds=stage.texts.number(self.break_seconds),
                    timed=self.break_seconds > 0,
                )
                yield replace(reading(stage.texts, f"break/{row['trial']}", rest), wait=self.break_seconds)
            number = before + done + 1
            title = stage.texts(heading, trial=number, trials=count, at_most=self.stops_early)
            yield from Trial(rules, context, stage, row, title, number / count).screens()
            if context.record.source == "pilot" and done + 1 == PILOT_TRIALS:
                return


def _counting(context: Context, stage: Stage) -> tuple[int, int]:
    """The trials before a block, and in all, counted through its like as in the paper's "Trial 1 of 105"."""

    def alike(other: Stage) -> bool:
        return other.phase.kind == stage.phase.kind and not (
            other.phase.stops_early or stage.phase.stops_early
        )

    earlier = context.before(stage)
    before, after = (
        sum(len(block.rows) for block in takewhile(alike, blocks))
        for blocks in (earlier[::-1], context.blocks[len(earlier) + 1 :])
    )
    return before, before + len(stage.rows) + after
