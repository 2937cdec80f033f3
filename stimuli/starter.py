"""A study file to start from: a built-in one with its comments, under a new name and perhaps with other cues."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import tomlkit
from pydantic import ValidationError

from ..data import InputError
from ..modelling import ModelError
from .loading import BUILT_IN, load_study
from .mistakes import mistakes
from .sections.cues import Cues
from .selection import Goal, select_for_study
from .study import Study


def starter(
    built_in: str, name: str, validities: Sequence[float] = (), missing: int | None = None, seed: int = 0
) -> str:
    """The text of the file. With other `validities` or another number of `missing` values, patterns are selected."""
    if built_in not in BUILT_IN:
        raise InputError(f"The built-in studies are {', '.join(BUILT_IN)}; {built_in} is not among them.")
    original = load_study(built_in)
    text = BUILT_IN[built_in].read_text(encoding="utf-8")
    file: Any = tomlkit.parse(
        f"# Started from cuelab's built-in study {built_in}.\n\n" + text[text.index("format =") :]
    )
    file["name"] = re.sub(r"[\W_]+", "-", name).strip("-")[:60] or "study"
    if not validities and missing is None:
        return tomlkit.dumps(file)

    by_hand = "Copy it as it is, and change cues and patterns in the file."
    if original.cues.preferences:
        raise InputError(f"{built_in} has no validities, and its patterns are made for its cues. {by_hand}")
    if any(phase.feedback and phase.repeats for phase in original.phases):
        raise InputError(
            f"The patterns and the feedback of {built_in} are made for its cues, so that each condition rewards "
            f"another strategy. {by_hand}"
        )
    has_marks = any(pattern.in_view for pattern in original.setting(original.conditions[0]).stated)
    falling = len(validities) == original.cues.count and all(a > b for a, b in pairwise(validities))
    if has_marks and (missing or not falling):
        raise InputError(
            f"The open cells of {built_in} are made for its cues: {original.cues.count} of falling validity, with no "
            f"value missing. {by_hand}"
        )
    given = bool(validities)
    validities = list(validities or original.cues.validities)
    missing = original.cues.missing if missing is None else missing
    if problem := Cues.problem(len(validities), missing, original.cues.scale):
        raise ModelError(problem)
    if not missing and any(phase.kind == "inference" for phase in original.phases):
        raise InputError(
            f"{built_in} asks participants for missing values, so it needs some; try jekel2014-exp1."
        )
    if any("validities" in condition.cues for condition in original.conditions):
        if given:
            raise InputError(
                f"In {built_in} the conditions differ in their validities; change them in the file."
            )
    else:
        file["cues"]["validities"] = validities
    file["cues"]["missing"] = missing
    if original.payment.bonus_at:
        file["payment"]["bonus_at"] *= missing
    try:
        study = Study.model_validate(file.unwrap(), context={"without_patterns": True})
    except ValidationError as error:
        raise InputError("\n  ".join([f"{built_in} cannot have these cues:", *mistakes(error)])) from None
    if (count := len(original.conditions[0].patterns)) and not has_marks:
        goal = Goal(count, study.repeats, measures=study.measures())
        [chosen] = select_for_study(study, goal, seed).values()
        file["patterns"] = chosen.array
    # What the built-in study's comments say of its own cues and patterns does not hold for these.
    source = f"# Selected as by: cuelab design select THIS-FILE --patterns {count} --seed {seed}\n"
    text = re.sub(r"(?m)^# (These are the paper's|Selected ).*\n", source, tomlkit.dumps(file))
    return re.sub(r"(?m)^# Correlations of .*\n", "", text) if given else text
