"""The rows of the trial table that a block plans: the study's patterns, and random trials."""

from typing import Any

import numpy as np
import pandas as pd

from ...data import cue_table
from ...data.trials import OPTIONS, option_letters
from ...modelling.arrays import Floats, Ints
from ..learning import learning_set
from ..patterns import as_shown, standardised
from ..sections.conditions import Setting

LETTERS = np.array(list(OPTIONS), object)


def described(setting: Setting, cues: Floats) -> pd.DataFrame:
    """The cues as shown, beside all that the analysis needs to know of them."""
    known: dict[str, Any] = {f"v{i}": validity for i, validity in enumerate(setting.cues.validities, 1)}
    known |= _distribution(setting)
    if setting.cues.preferences:
        known["preferences"] = 1
    return cue_table(as_shown(cues, setting.cues.scale)).assign(**known, rational=rational(setting, cues))


def rational(setting: Setting, cues: Floats) -> np.ndarray:
    """The letters of the rational choice in each pattern; None among preferences."""
    if setting.cues.preferences:
        return np.full(len(cues), None)
    return option_letters(setting.environment.rational_options(cues))


def rational_in_patterns(setting: Setting, *, feedback: bool) -> np.ndarray:
    """None where a pattern states its feedback, which need not follow the validities."""
    is_stated = [feedback and pattern.better != "" for pattern in setting.stated]
    return np.where(is_stated, np.array(None), rational(setting, setting.patterns))


def _distribution(setting: Setting) -> dict[str, Any]:
    cues, condition = setting.cues, setting.condition
    if not cues.scale:
        return {"base_rate": condition.base_rate, "discrimination_rate": condition.discrimination_rate}
    columns = {"base_rate": 0.5, "redundancy": condition.redundancy}
    if not cues.own_scales:
        return columns | {"scale_low": cues.scale[0], "scale_high": cues.scale[1]}
    for cue in range(cues.count):
        columns[f"worst{cue + 1}"], columns[f"best{cue + 1}"], _ = cues.ends(cue)
    return columns


def pattern_rows(setting: Setting, repeats: int, rng: np.random.Generator, *, feedback: bool) -> pd.DataFrame:
    """Each of the condition's patterns so many times, numbered in `type`."""
    patterns, stated = setting.patterns, setting.stated
    types = np.tile(np.arange(len(patterns)), repeats)
    rows = described(setting, patterns[types]).assign(type=(types + 1).astype(str))
    rows["rational"] = rational_in_patterns(setting, feedback=feedback)[types]
    if setting.board.closed and any(pattern.in_view for pattern in stated):
        rows["in_view"] = [" ".join(stated[i].in_view) or None for i in types]
    if feedback:
        drawn = LETTERS[_drawn_better(setting.environment.chances_of_best(patterns), repeats, rng)]
        rows["better"] = [stated[i].better or letter for i, letter in zip(types, drawn, strict=True)]
    return rows


def _drawn_better(chances: Floats, repeats: int, rng: np.random.Generator) -> Ints:
    """The better option in each showing of each pattern, from its `chances` of shape (pattern, option).

    Systematic sampling: over a pattern's showings, each option wins its share of them to within one.
    """
    points = (rng.random(len(chances)) + np.arange(repeats)[:, None]) / repeats
    better: Ints = (points[..., None] >= chances.cumsum(axis=1)[:, :-1]).sum(axis=-1)
    return better.ravel()


def random_rows(setting: Setting, count: int, rng: np.random.Generator, *, feedback: bool) -> pd.DataFrame:
    """Trials drawn from the environment. With `feedback`, also the better option and what is missing."""
    cues = setting.cues
    if setting.options == 2:
        complete, signs = learning_set(setting.environment, count, rng)
        better = (signs < 0).astype(int)
    else:
        complete, better = setting.environment.draw(count, rng)
    complete = standardised(as_shown(complete, cues.scale), cues.scale)
    shown = cues.hidden(complete, better, rng)
    rows = described(setting, shown)
    if not cues.missing_at_random:  # The gaps are evidence too, which the validities leave out.
        rows["rational"] = None
    if feedback or setting.by_outcome:
        rows["better"] = LETTERS[better]
    if not feedback:
        return rows
    values = as_shown(complete, cues.scale)
    hidden = [
        {f"hidden{number}": value for number, value in enumerate(trial[gaps], 1)}
        for trial, gaps in zip(values, np.isnan(shown), strict=True)
    ]
    return rows.join(pd.DataFrame(hidden))
