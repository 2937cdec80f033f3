"""The test phase: the condition's patterns, or patterns chosen for each participant, among fillers."""

import json
from collections.abc import Iterator
from typing import Annotated, ClassVar, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from ...data.sessions.keys import trial_key
from ...data.sessions.record import Record, Row
from ...data.trials import OPTIONS
from ...modelling.arrays import Floats
from ..adaptive import AdaptiveDesign
from ..patterns import as_shown, standardised
from ..sections.conditions import Setting
from ..sections.design import Design
from ..sections.keys import Count, found
from .block import TrialPhase
from .phase import Context, Stage
from .rows import described, rational
from .table import places


class Test(TrialPhase):
    kind: Literal["test"]
    adaptive: Literal["mechanism", "rule", "delta"] | None = None
    """What each next pattern is to tell most about. `trials` is then their greatest number."""
    least: Count = 0
    until: Annotated[float, Field(gt=0.5, lt=1, strict=True)] | None = None
    """The probability at which the block ends."""

    stream: ClassVar[int] = 1

    @model_validator(mode="after")
    def _sized(self) -> Self:
        if self.adaptive:
            rules = {
                "trials: an adaptive phase needs at least 1": not self.trials,
                "repeats: an adaptive phase is sized by trials": self.repeats,
                "feedback: an adaptive phase has none": self.feedback,
                "least: is more than trials": self.least > self.trials,
                "least: needs until, the probability at which the phase ends": self.least and not self.until,
            }
        else:
            rules = {f"{key}: is for an adaptive phase": getattr(self, key) for key in ("least", "until")}
        for problem in found(rules):
            raise ValueError(problem)
        return self

    @property
    def stops_early(self) -> bool:
        return self.until is not None

    @property
    def draws(self) -> bool:
        return bool(self.fillers) if self.adaptive else self.is_random

    def problems(self, study: Design, setting: Setting) -> list[str]:
        rules = {
            "adaptive: a mechanism shows only with cues.missing above 0": (
                self.adaptive == "mechanism" and not setting.cues.missing
            ),
            "adaptive: Δ shows only in ratings, which need cues.scale": (
                self.adaptive == "delta" and not setting.cues.scale
            ),
        }
        return super().problems(study, setting) + found(rules)

    def has_missing(self, setting: Setting) -> bool:
        return bool(self.adaptive and setting.cues.missing) or super().has_missing(setting)

    def _targets(self, setting: Setting, rng: np.random.Generator) -> pd.DataFrame:
        if not self.adaptive:
            return super()._targets(setting, rng)
        blank = np.full((self.trials, setting.cues.count, setting.options), np.nan)
        return described(setting, blank).assign(rational=None, adaptive=1)

    def design(self, setting: Setting, seed: int) -> AdaptiveDesign:
        cues = setting.cues
        return AdaptiveDesign(
            setting.environment, cues.missing, seed, scale=cues.scale, about=self.adaptive or ""
        )

    def playing(self, context: Context, stage: Stage) -> Iterator[Row]:
        """An adaptive trial is chosen once, and is from then on read from the record. So is the decision to stop."""
        record, setting, rows = context.record, stage.setting, stage.rows
        block, design, learnt = f"block/{rows[0]['block']}", None, 0
        for place, row in enumerate(rows):
            key = trial_key(row["trial"], "choice")
            if row.get("adaptive") and ("shown", key) not in record.events:
                if ("enough", block) in record.events:
                    return
                design = design or self.design(setting, record.header.seed + row["block"])
                for earlier in rows[learnt:place]:
                    design.record(_lesson(record, earlier), _pattern(earlier, setting))
                learnt, played = place, [each for each in rows[:place] if each["adaptive"]]
                if self.until and len(played) >= max(self.least, 1) and design.certainty >= self.until:
                    context.note("enough", block)
                    return
                filler = [
                    _pattern(each, setting) for each in rows[place + 1 : place + 2] if not each["adaptive"]
                ]
                context.note(
                    "shown", key, json.dumps(_columns(design.next_pattern(*filler), setting, played))
                )
            yield row


def _lesson(record: Record, row: Row) -> str | None:
    """The option chosen. Fillers and timeouts are not classified, so they do not steer."""
    choice = record.answers[trial_key(row["trial"], "choice")]
    return choice if row["adaptive"] and choice in set(OPTIONS) else None


def _pattern(row: Row, setting: Setting) -> Floats:
    cues, options = range(1, setting.cues.count + 1), OPTIONS[: setting.options].lower()
    shown = [[row[f"{option}{cue}"] for option in options] for cue in cues]
    return standardised(np.array(shown, float), setting.cues.scale)


def _columns(pattern: Floats, setting: Setting, played: list[Row]) -> Row:
    """What a pattern fills in of its row. In one that comes again, each option moves on by a place."""
    values: Row = {
        f"{option}{cue}": None if np.isnan(value) else float(value)
        for cue, row in enumerate(as_shown(pattern, setting.cues.scale), 1)
        for option, value in zip(OPTIONS.lower(), row, strict=False)
    }
    if earlier := [row for row in played if values.items() <= row.items()]:
        first, *others = places(earlier[-1])
        values["left"] = others[0]
        if "places" in earlier[-1]:
            values["places"] = " ".join([*others, first])
    return values | {"rational": rational(setting, pattern[None])[0]}
