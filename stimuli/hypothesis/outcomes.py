"""Every outcome, declared once. Study files, tests, power, reports and manuscripts all read this."""

import re
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Outcome:
    name: str
    words: str
    """What a sentence calls it, as in "… was higher under a deadline"."""
    unit: str
    """`share` for 0 to 1, whose differences are percentage points; else a word to follow a number, or nothing."""
    kind: Literal["parameter", "mechanism", "mechanisms", "raw"]
    """Parameters and mechanisms are estimated, and a raw measure is a mean over trials. `mechanisms` is all at once."""
    changed_by: tuple[str, ...] = ()
    """What changes it by itself, though nobody changes strategy: `validities`, `rates`, `deadline` or `board`."""

    @property
    def raw(self) -> bool:
        return self.kind == "raw"

    @property
    def depends_on(self) -> tuple[str, ...]:
        """`changed_by`, and the `patterns` for a raw measure: only estimates allow for how hard they are."""
        return (*self.changed_by, "patterns") if self.raw else self.changed_by


def _mechanism(name: str, habit: str) -> Outcome:
    return Outcome(name, f"the share of people who {habit}", "share", "mechanism")


_WEIGHING = ("validities", "board")
_SEARCH = ("validities", "deadline", "board")
_DECLARED = (
    Outcome("best_cue", "reliance on the best cue", "share", "parameter", _WEIGHING),
    Outcome("consistency", "the consistency of choices", "share", "parameter", (*_WEIGHING, "rates")),
    Outcome("steepness", "the logarithm of the weights' steepness", "", "parameter", _WEIGHING),
    Outcome("delta", "the threshold Δ", "of the scale", "parameter"),
    Outcome("inference", "the way of filling in missing values", "share", "mechanisms"),
    _mechanism("base_rate", "use the base rate"),
    _mechanism("discrimination_rate", "use the discrimination rate"),
    _mechanism("positive", "take a missing value as positive"),
    _mechanism("negative", "take a missing value as negative"),
    _mechanism("ignore", "ignore a cue with a missing value"),
    _mechanism("neutral", "take a missing value as neutral"),
    _mechanism("between", "assume values between those of the named mechanisms"),
    Outcome("beside_plus", "the value assumed beside a plus", "", "parameter", ("rates",)),
    Outcome("beside_minus", "the value assumed beside a minus", "", "parameter", ("rates",)),
    Outcome("threshold", "the evidence needed to stop searching", "", "parameter", _SEARCH),
    Outcome("direction", "search within options rather than within cues", "", "parameter", ("board",)),
    Outcome("attraction", "the pull of search toward the leading option", "", "parameter", ("board",)),
    Outcome("cells_opened", "the number of cells opened", "cells", "raw", _SEARCH),
    Outcome("payne_index", "Payne's index of search direction", "", "raw", _SEARCH),
    Outcome("validity_order", "search in the order of validity", "", "raw", _SEARCH),
    Outcome(
        "stopped_like_ttb", "the share of searches that stopped like take-the-best", "share", "raw", _SEARCH
    ),
    Outcome("rational_choices", "the share of rational choices", "share", "raw", (*_WEIGHING, "rates")),
    Outcome("timeouts", "the share of trials that timed out", "share", "raw", ("deadline", "board")),
    Outcome("time", "the decision time", "s", "raw", ("validities", "rates", "deadline", "board")),
    Outcome("confidence", "confidence", "points", "raw", (*_WEIGHING, "rates")),
)
OUTCOMES = {outcome.name: outcome for outcome in _DECLARED}
"""In the order in which they are reported. Each cue's weight, `weight_1`, …, is an outcome too."""


def outcome_named(name: str) -> Outcome | None:
    """The outcome of this name, if there is one.

    >>> outcome_named("weight_2").words
    'the weight of cue 2'
    """
    if cue := re.fullmatch(r"weight_([1-9]\d?)", name):
        return Outcome(name, f"the weight of cue {cue[1]}", "share", "parameter", _WEIGHING)
    return OUTCOMES.get(name)


def declared(name: str) -> Outcome:
    """The outcome behind a column of scores. One that cuelab does not know is a mechanism of the user's."""
    return outcome_named(name) or _mechanism(name, f"use {name}")
