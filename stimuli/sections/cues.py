"""A study file's [cues]: how valid they are, how their values look, and how often these are missing."""

import re
from typing import Annotated

import numpy as np
from pydantic import AfterValidator, Discriminator, Field, Tag, field_validator

from ...modelling.arrays import Floats, Ints
from ..patterns import Scales, hide
from .keys import EACH, MOST_CUES, ONE, Count, Label, Section, Shares, Unit, Words, found, in_language

MISSING_NOT_AT_RANDOM = ("missing_if_negative", "missing_if_worse")
MISSING_RATES = ("missing_rate", *MISSING_NOT_AT_RANDOM)


def _with_step(ends: tuple[float, ...]) -> tuple[float, ...]:
    if len(ends) not in (2, 3):
        raise ValueError("give [worst, best], or [worst, best, step]")
    worst, best, step = (*ends, 1.0)[:3]
    if worst == best or step <= 0:
        raise ValueError("the worst and the best value must differ, and a step is above 0")
    if any(abs(end / step - round(end / step)) > 1e-6 for end in (worst, best)):
        raise ValueError(f"the ends are not multiples of the step, {step:g}; give [worst, best, step]")
    return worst, best, step


def _is_nested(value: object) -> bool:
    return isinstance(value, list | tuple) and any(isinstance(item, list | tuple) for item in value)


_Ends = Annotated[
    tuple[Annotated[float, Field(gt=-1e9, lt=1e9, strict=True)], ...], AfterValidator(_with_step)
]
_Scale = Annotated[
    Annotated[tuple[int, int], Tag(ONE)] | Annotated[tuple[_Ends, ...], Tag(EACH)],
    Discriminator(lambda scale: EACH if _is_nested(scale) else ONE),
]


class Cues(Section):
    validities: tuple[Annotated[float, Field(ge=0.5, le=1, strict=True)], ...] = ()
    preferences: bool = False
    """Whether people choose what they like, so that there are no validities and no right answer."""
    missing: Count = 1
    """How many values are missing in each generated trial."""
    missing_rate: Shares | None = None
    """In random trials, in place of `missing`: each value's chance of being missing."""
    missing_if_negative: Shares | None = None
    """That chance for a − or a rating below the middle of its scale."""
    missing_if_worse: Shares | None = None
    """That chance for the options that do not turn out best."""
    scale: _Scale | None = None
    """The lowest and highest rating, or for each cue its worst and best value and its step. None is binary."""
    units: tuple[Unit, ...] = ()
    """What follows each cue's numbers, or surrounds them as in "€{}"."""
    names: tuple[Label, ...] = ()
    values: tuple[tuple[Label, Label], ...] = ()
    """What stands for + and for −: one pair for all cues, or one for each."""

    @field_validator("values", mode="before")
    @classmethod
    def _pairs(cls, values: object) -> object:
        is_pair = isinstance(values, list | tuple) and values and not isinstance(values[0], list | tuple)
        return [values] if is_pair else values

    @property
    def count(self) -> int:
        return len(self.names if self.preferences else self.validities)

    @property
    def own_scales(self) -> bool:
        return _is_nested(self.scale)

    @property
    def is_plain(self) -> bool:
        """Whether values are signs or ratings on one scale, so that their meaning is worth a control question."""
        return not (self.values or self.own_scales or self.preferences)

    @property
    def missing_by_rate(self) -> bool:
        return any(getattr(self, key) is not None for key in MISSING_RATES)

    @property
    def missing_at_random(self) -> bool:
        """Whether the absence of a value says nothing about it or its option."""
        return self.missing_if_negative is None and self.missing_if_worse is None

    @property
    def any_missing(self) -> bool:
        """Whether random trials can lack values."""
        if self.missing_by_rate:
            return any(np.any(getattr(self, key)) for key in MISSING_RATES)
        return self.missing > 0

    def hidden(self, complete: Floats, better: Ints, rng: np.random.Generator) -> Floats:
        """Random trials of shape (trial, cue, option) with values missing. `better` is each trial's best option."""
        if not self.missing_by_rate:
            return hide(complete, self.missing, rng)
        rate = np.reshape(self.missing_rate or 0.0, (-1, 1))
        if self.missing_if_negative is not None:
            rate = np.where(complete < 0, np.reshape(self.missing_if_negative, (-1, 1)), rate)
        if self.missing_if_worse is not None:
            is_worse = np.arange(complete.shape[2]) != better[:, None, None]
            rate = np.where(is_worse, np.reshape(self.missing_if_worse, (-1, 1)), rate)
        return np.where(rng.random(complete.shape) < rate, np.nan, complete)

    @staticmethod
    def problem(count: int, missing: int, scale: Scales | None, options: int = 2) -> str | None:
        if not 2 <= count <= MOST_CUES:
            return f"validities: a study has 2 to {MOST_CUES} cues, not {count}"
        if not 0 <= missing < options * count:
            return f"missing: {count} cues have {options * count} values, and at least one must be visible"
        if scale and not _is_nested(scale) and np.diff(scale) <= 0:
            return "scale: give the lowest rating first, then a higher one; or [worst, best] for each cue"
        return None

    def problems(self, options: int) -> list[str]:
        """Each begins with its key."""
        if self.preferences and self.validities:
            return ["validities: a study of preferences has none"]
        if self.preferences and not 2 <= self.count <= MOST_CUES:
            return [f"names: a study of preferences names its 2 to {MOST_CUES} cues"]
        if not self.count:
            return ["validities: is missing; a study without a right answer says preferences = true"]
        if problem := self.problem(self.count, self.missing, self.scale, options):
            return [problem]
        return self._list_problems() + self._value_problems()

    def _list_problems(self) -> list[str]:
        count = self.count
        rules: dict[str, object] = {
            f"names: {count} cues need {count} names": len(self.names) not in (0, count),
            f"values: give one pair for all cues, or {count} pairs": len(self.values) not in (0, 1, count),
            f"scale: give one pair for all cues, or {count} pairs": (
                self.own_scales and len(self.scale or ()) != count
            ),
            f'units: {count} cues need {count} units, with "" for none': len(self.units) not in (0, count),
        }
        for key in MISSING_RATES:
            rates = getattr(self, key)
            rules[f"{key}: give one rate for all cues, or {count} rates"] = (
                isinstance(rates, tuple) and len(rates) != count
            )
        return found(rules)

    def _value_problems(self) -> list[str]:
        return found(
            {
                "names: two cues have the same name": len(set(map(in_language, self.names)))
                < len(self.names),
                "values: ratings are shown as numbers or bars": self.values and self.scale,
                "values: good and bad look the same": any(good == bad for good, bad in self.values),
                "values: a picture must be a PNG or JPEG file": any(
                    re.search(r"(?i)\.(gif|bmp|svg|tiff?|webp|pdf)$", str(words))
                    for pair in self.values
                    for words in pair
                ),
                "values: ? stands for a missing value": any("?" in pair for pair in self.values),
                "units: only numbers have units; set cues.scale": self.units and not self.scale,
                "missing_if_worse: in a study of preferences no option is worse": (
                    self.preferences and self.missing_if_worse is not None
                ),
                "missing_if_worse: give either this or missing_if_negative": (
                    self.missing_if_worse is not None and self.missing_if_negative is not None
                ),
            }
        )

    def pair(self, cue: int) -> tuple[Words, Words] | None:
        """What stands for + and − in a cue, counted from 0."""
        return self.values[cue % len(self.values)] if self.values else None

    def ends(self, cue: int) -> tuple[float, float, float]:
        """The worst and the best value of a cue, counted from 0, and the step between its values."""
        scales = np.atleast_2d(self.scale or (-1, 1, 2))
        worst, best, step = (*scales[cue % len(scales)].tolist(), 1)[:3]
        return worst, best, step
