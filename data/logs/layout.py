"""What a log does not say about itself, as options or a mapping file give it."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, Literal

from ..errors import InputError
from ..trials import COLUMNS, OPTIONS, describe
from .participants.exclusions import Exclusions

LETTERS = OPTIONS.lower()
_OF_LOGS_ONLY = re.compile(
    rf"(option_)?[{LETTERS}]|(opened_(time_)?)?[{LETTERS}][#\d]+|option|cue[#\d]+|cue_order|practice"
)
_ONE_OF = {
    "rt_unit": ("s", "ms"),
    "lists": ("first", "last"),
    "repeats": ("keep", "drop"),
    "similar_ids": ("same", "different"),
}


@dataclass(frozen=True)
class CueKnowledge:
    """What participants knew about the cues, in one condition or in all."""

    # Read by pydantic, which is imported only when there is a mapping file.
    __pydantic_config__: ClassVar = {"extra": "forbid", "coerce_numbers_to_str": True, "allow_inf_nan": False}

    validities: tuple[float, ...] | None = None
    base_rate: float | None = None
    discrimination_rate: float | None = None

    def __post_init__(self) -> None:
        for name, rate in ("base_rate", self.base_rate), ("discrimination_rate", self.discrimination_rate):
            if rate is not None and not 0 <= rate <= 1:
                raise InputError(f"{name} is a share from 0 to 1, and cannot be {rate:g}.")


@dataclass(frozen=True)
class Layout(CueKnowledge):
    """How to read a log. cuelab's own logs need nothing of this.

    >>> Layout(validities=(0.9, 0.8, 0.7, 0.6), columns={"participant": "vp"}, rt_unit="ms").rt_unit
    'ms'
    """

    preferences: bool = False
    """True where the cues have no validities, and no choice is the right one."""
    columns: dict[str, str] = field(default_factory=dict)
    """The log's name for each of our columns. # stands for the cue's number, and "" hides a column."""
    where: dict[str, str | tuple[str, ...]] = field(default_factory=dict)
    """Only rows with these values, or in ranges such as "13-24", in these of the log's columns are trials."""
    choices: tuple[str, ...] | None = None
    """The codes for option A, option B and so on."""
    neither: tuple[str, ...] = ()
    """The codes for choosing none of the options."""
    sides: tuple[str, ...] | None = None
    """The codes for the places from left to right, where `left` or `places` says which option stood there."""
    options: str | Path | None = None
    """A table of each option's cues, for a log that gives the options by their IDs."""
    questions: str | Path | None = None
    """A table of what each question showed, for a survey with one row a participant."""
    people: str | Path | None = None
    """A table with one row a participant, which holds covariates or the condition."""
    cue_codes: tuple[str, ...] | None = None
    """The codes for a positive, a negative and, if there is a third, a missing cue value."""
    missing: tuple[str, ...] = ()
    """Further codes for no value, such as -99, in cues, choices, times and confidence."""
    scale: tuple[float, ...] | None = None
    """The lowest and highest possible rating, for graded cues."""
    cue_scales: dict[int, tuple[float, ...]] = field(default_factory=dict)
    """The same for cues that have a scale of their own, by their number."""
    units: dict[str, float] = field(default_factory=dict)
    """What each unit is worth, where a cue's values come in several."""
    lower_is_better: tuple[int, ...] = ()
    """The numbers of cues such as a price."""
    cue_order: tuple[int, ...] = ()
    """The cues' numbers in the order shown, which settles the order of equally valid ones."""
    confidence_scale: tuple[float, ...] | None = None
    confidence_row: int = 0
    """How many rows below its choice a confidence rating stands."""
    rt_unit: Literal["s", "ms"] | None = None
    lists: Literal["first", "last"] | None = None
    """Which item counts in a cell such as [0.8, 1.3]."""
    fill_down: tuple[str, ...] = ()
    """The log's columns in which an empty cell means the same as the cell above."""
    sheet: str | None = None
    encoding: str | None = None
    covariates: tuple[str, ...] = ()
    """Further columns about the participants."""
    keep: tuple[str, ...] = ()
    """Further columns to carry along if the logs have them, such as those that a formula names."""
    repeats: Literal["keep", "drop"] | None = None
    """Whether rows that look like copies of others are trials of their own, as in a second visit."""
    similar_ids: Literal["same", "different"] | None = None
    """Whether IDs such as 1 and 1.0, or p1 and P1, are one person."""
    insist: bool = False
    """Accept choices that are far below chance or go against a cue, and a scale that a cue hardly uses."""
    pool: bool = False
    """Analyse several studies, or versions of one, together."""
    cues: bool = True
    """False where trials are known by their type alone, as they are for a table of one's own predictions."""
    conditions: dict[str, CueKnowledge] = field(default_factory=dict)
    exclude: Exclusions = field(default_factory=Exclusions)

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(
            self, "columns", {folded_name(name): theirs for name, theirs in self.columns.items()}
        )
        for name, theirs in self.columns.items():
            if not (name in COLUMNS or describe(name) or _OF_LOGS_ONLY.fullmatch(name)):
                known = "participant, condition, trial, a#, b#, choice, rt or confidence"
                raise InputError(
                    f"cuelab has no column {name!r}. Write OURS=THEIRS, with OURS such as {known}."
                )
            if name.endswith("#") and theirs and "#" not in theirs:
                raise InputError(f"{name}={theirs} needs a # on both sides, where the cue's number stands.")
        for name, most in ("choices", len(OPTIONS)), ("sides", len(OPTIONS)), ("cue_codes", 3):
            codes = getattr(self, name)
            if codes is not None and not 2 <= len(set(codes)) == len(codes) <= most:
                raise InputError(f"{name} takes 2 to {most} different codes, not {codes}.")
        if self.preferences and any(known.validities for known in (self, *self.conditions.values())):
            raise InputError("A study of preferences has no validities. Leave one of the two out.")
        scales = {f"The scale of cue {cue}": ends for cue, ends in self.cue_scales.items()}
        for name, ends in (scales | {"scale": self.scale, "confidence_scale": self.confidence_scale}).items():
            if ends is not None and not (len(ends) == 2 and -1e9 < ends[0] < ends[1] < 1e9):
                raise InputError(f"{name} takes the lowest and the highest value, such as 1,9; not {ends}.")
        if (self.scale or self.cue_scales) and self.cue_codes:
            raise InputError("Cues have either a scale (ratings) or cue_codes (binary), not both.")
        for name, allowed in _ONE_OF.items():
            if getattr(self, name) not in (*allowed, None):
                raise InputError(f"{name} is {' or '.join(allowed)}, not {getattr(self, name)!r}.")
        if self.confidence_row < 0:
            raise InputError("confidence_row counts the rows below the choice, so it cannot be negative.")


def folded_name(name: str) -> str:
    """A column's name, whatever its letter case and spaces."""
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())


def names_in(formula: str) -> tuple[str, ...]:
    """The words of a formula that could name columns, for `Layout.keep`."""
    return tuple(quoted or plain for quoted, plain in re.findall(r"`([^`]+)`|([^\W\d][\w.]*)", formula))
