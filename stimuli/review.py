"""What a study's patterns can and cannot show."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from ..data.trials import OPTIONS, option_letters
from ..modelling import MEASURES, Environment, Model, indicator
from ..modelling.arrays import Floats
from ..modelling.behaviour import conflicts
from .adaptive import hypotheses
from .loading import load_study
from .patterns import as_shown, distinct, possible, spell
from .phases import Test, TrialPhase
from .phases.rows import rational, rational_in_patterns
from .plans import cell_trials, counterbalancing
from .sections.conditions import Condition
from .selection.rivals import Rivals, distinguishable, group_name
from .selection.sharing import can_share
from .situations import environments
from .study import Study


def _analysed(study: Study) -> TrialPhase:
    """The first analysed phase that shows the study's patterns, or else the first."""
    return next((phase for phase in study.tests if phase.repeats), study.tests[0])


def _targets(study: Study, condition: Condition) -> pd.DataFrame:
    cell = next(cell for cell in counterbalancing(study) if condition.name in cell.conditions)
    return cell_trials(study, cell).query("condition == @condition.name and role == 'target'")


def shown(study: Study, condition: Condition) -> tuple[Environment, Floats]:
    """A condition's environment and patterns: those stated, drawn, or that adaptive trials are chosen from."""
    phase = _analysed(study)
    setting = study.setting(condition, phase)
    if phase.repeats:
        return setting.environment, setting.patterns
    if not isinstance(phase, Test) or not phase.adaptive:
        return setting.environment, next(environments(_targets(study, condition)))[2]
    among = hypotheses(setting.environment, setting.cues.missing, setting.cues.scale, phase.adaptive)
    return setting.environment, among.patterns


def infers(study: Study) -> bool:
    """Whether a test pattern has a missing value, so that inference mechanisms can show."""
    return any(np.isnan(shown(study, condition)[1]).any() for condition in study.conditions)


def pattern_table(study: Study | str) -> pd.DataFrame:
    """One row a condition and type: the pattern, its rational choice, and whether it is an indicator."""
    study, tables = load_study(study), []
    for condition in study.conditions:
        (environment, cues), phase = shown(study, condition), _analysed(study)
        setting, scale = study.setting(condition, phase), study.cues.scale
        if phase.repeats:
            spelt, best = list(condition.patterns), rational_in_patterns(setting, feedback=phase.feedback)
        else:
            spelt, best = (
                [spell(each, bool(scale)) for each in as_shown(cues, scale)],
                rational(setting, cues),
            )
        columns = {
            "condition": condition.name,
            "type": np.arange(1, len(cues) + 1),
            "pattern": spelt,
            "rational": best,
            "indicator": indicator(cues, environment) != 0,
        }
        tables.append(pd.DataFrame(columns))
    return pd.concat(tables, ignore_index=True)


def prediction_table(study: Study | str, models: Sequence[Model | str] = ()) -> pd.DataFrame:
    """Jekel et al.'s Table B.1 for any study: one row a condition, model and type; time and confidence as contrasts."""
    study, tables = load_study(study), []
    for condition in study.conditions:
        environment, cues = shown(study, condition)
        rivals = Rivals.on(cues, environment, models)
        index = pd.MultiIndex.from_product(
            [[condition.name], rivals.names, range(1, len(cues) + 1)], names=["condition", "model", "type"]
        )
        columns = {name: rows.ravel() for name, rows in rivals.contrasts.items()}
        tables.append(
            pd.DataFrame({"choice": option_letters(rivals.best, "guess").ravel(), **columns}, index)
        )
    return pd.concat(tables).reset_index()


def inseparable(
    study: Study | str, models: Sequence[Model | str] = (), measures: Sequence[str] = MEASURES
) -> pd.DataFrame:
    """The pairs of models that a condition's patterns cannot tell apart, `by` any measure or by choices alone.

    Pairs that no pattern ever could are left out: those of one rule where it guesses or no value is missing.
    """
    study, rows = load_study(study), []
    for condition in study.conditions:
        situation = shown(study, condition)
        groups = distinguishable([situation], models, measures)
        for group in groups:
            pairs = combinations(group_name(group).split("|"), 2)
            rows += [(condition.name, one, other, "any measure") for one, other in pairs]
        for alike in distinguishable([situation], models, ["choice"]):
            pairs = combinations([group_name(group) for group in groups if group[0] in alike], 2)
            rows += [(condition.name, one, other, "choices") for one, other in pairs]
    return pd.DataFrame(rows, columns=["condition", "model", "other", "by"])


def remarks(study: Study | str) -> list[str]:
    """What is allowed in a study but probably not meant."""
    study, found = load_study(study), []
    if study.repeats:
        found += _confound(study)
        found += [f"{each.name}: {remark}" for each in study.conditions for remark in _remarks(study, each)]
    found += [f"{each.name}: {remark}" for each in study.conditions for remark in _phase_remarks(study, each)]
    if study.hypothesis and study.hypothesis.outcome == "best_cue":
        found += _without_conflicts(study)
    if study.payment.bonus and not study.cues.scale and study.payment.bonus_at <= study.guesses / 2:
        found.append(
            f"payment.bonus_at: a coin gets half of the {study.guesses} guesses right, and so the bonus."
        )
    return found


def _without_conflicts(study: Study) -> list[str]:
    def has_conflict(condition: Condition) -> bool:
        situations = environments(_targets(study, condition))
        return any((conflicts(cues, environment) >= 0).any() for environment, _, cues in situations)

    if any(isinstance(phase, Test) and phase.adaptive for phase in study.tests):
        return []
    return [
        f"{condition.name}: the hypothesis is about best_cue, but no trial sets that cue against the others whatever "
        "a missing value is taken for. Add such patterns, or test steepness."
        for condition in study.conditions
        if not has_conflict(condition)
    ]


def _phase_remarks(study: Study, condition: Condition) -> list[str]:
    settings, found = [study.setting(condition, phase) for phase in study.tests], []
    if len({(each.deadline, each.board.closed, each.cues.validities) for each in settings}) > 1:
        found.append(
            "its test phases differ in deadline, board or validities, but are analysed as one. "
            "To compare them, make that a factor within participants."
        )
    stated = any(
        "validity" in study.setting(condition, phase).display.columns
        for phase in study.phases
        if isinstance(phase, TrialPhase)
    )
    hinted = any(each.cues.names or each.display.row_order == "validity" for each in settings)
    is_told = stated or hinted or study.cues.preferences
    if not is_told and not any(phase.feedback for phase in study.phases):
        found.append(
            "the validities are neither shown nor learned from feedback, yet pay and models rest on them."
        )
    return found


def _confound(study: Study) -> list[str]:
    names = tuple(condition.name for condition in study.conditions)
    shapes = {study.patterns(name).shape[1:] for name in names}
    if len(shapes) == 1:
        sets = [distinct(study.patterns(name), study.environment(names[0]))[0] + 0.0 for name in names]
        if len({frozenset(spell(pattern, graded=True) for pattern in own) for own in sets}) == 1:
            return []
    remedy = "`cuelab design select` finds one set for all"
    if not can_share(study, names, len(study.conditions[0].patterns)):
        remedy = "no set suits them all"
    return [
        "The conditions show different patterns, so difficulty is confounded with condition, and tests "
        f"can find a change of strategy where there is none: {remedy}."
    ]


def _remarks(study: Study, condition: Condition) -> list[str]:
    (environment, cues), setting = shown(study, condition), study.setting(condition)
    # Patterns with the same values are no repeats if other cells are open.
    marked = np.nan_to_num(cues, nan=-3)
    for values, pattern in zip(marked, setting.stated, strict=True):
        for cell in pattern.in_view:
            values[int(cell[1:]) - 1, OPTIONS.index(cell[0].upper())] += 10
    showings = pd.DataFrame(
        {"code": distinct(marked, environment)[1], "better": [each.better for each in setting.stated]}
    )
    flagged = {"repeats an earlier pattern or its mirror image": showings.duplicated().to_numpy()}
    if None not in (environment.base_rate, environment.discrimination_rate):
        flagged["holds values that these rates never produce"] = ~possible(cues, environment)
    if not setting.cues.missing_by_rate and any(phase.trials or phase.fillers for phase in study.phases):
        missing = setting.cues.missing
        flagged[f"does not have the {missing} missing values of cues.missing"] = (
            np.isnan(cues).sum(axis=(1, 2)) != missing
        )
    found = [
        f"pattern {', '.join(map(str, np.flatnonzero(which) + 1))} {remark}."
        for remark, which in flagged.items()
        if which.any()
    ]
    rates = {(each.base_rate, each.discrimination_rate) for each in map(study.environment, study.conditions)}
    if (
        np.isnan(cues).any()
        and not study.cues.scale
        and len(rates) > 1
        and not indicator(cues, environment).any()
    ):
        found.append("no pattern is an indicator, so adaptation can be tested only on the classifications.")
    return found
