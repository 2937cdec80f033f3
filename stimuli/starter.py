"""A study file to start from: a built-in one with its comments, under a new name and perhaps with other cues."""

import re
from collections.abc import Sequence
from typing import Any

import tomlkit

from ..data import InputError
from ..modelling import ModelError
from .loading import BUILT_IN, load_study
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

    has_marks = any(pattern.in_view for pattern in original.setting(original.conditions[0]).stated)
    if (
        original.cues.preferences
        or has_marks
        or any(phase.feedback and phase.repeats for phase in original.phases)
    ):
        raise InputError(
            f"The patterns of {built_in} are made for its cues. Copy it as it is, and change both in the file."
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
    study = Study.model_validate(file.unwrap(), context={"without_patterns": True})
    if count := len(original.conditions[0].patterns):
        goal = Goal(count, study.repeats, measures=study.measures())
        [chosen] = select_for_study(study, goal, seed).values()
        file["patterns"] = chosen.array
    # What the built-in study's comments say of its own cues and patterns does not hold for these.
    source = f"# Selected as by: cuelab design select THIS-FILE --patterns {count} --seed {seed}\n"
    text = re.sub(r"(?m)^# (These are the paper's|Selected ).*\n", source, tomlkit.dumps(file))
    return re.sub(r"(?m)^# Correlations of .*\n", "", text) if given else text
