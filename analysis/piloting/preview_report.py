"""A study on one page: its conditions and patterns, what every model predicts for them, and its screens."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ...modelling import MEASURES, Model
from ...stimuli import Study, pattern_table, prediction_table
from ...stimuli.phases import Test, TrialPhase
from ...stimuli.review import infers
from ...stimuli.sections.spelling import BETTER, OPEN
from ..report.kit import ReportPage
from ..report.wording import counted, strategy
from .findings import design_findings, label
from .success import CAPTION, success_figure

WIDEST = 12
"""With more patterns than this, the tables are turned so that the patterns are rows."""


@dataclass(frozen=True)
class Preview:
    study: Study
    predictions: pd.DataFrame
    screens: Sequence[Path]


def preview_report(
    study: Study, folder: Path, models: Sequence[Model | str] = (), screens: Sequence[Path] = ()
) -> Path:
    page = ReportPage(f"Preview of {study.name}", folder, study.title)
    page.findings(design_findings(study, models))
    return page.write(
        [_design, _patterns, _paying, _screens], Preview(study, prediction_table(study, models), screens)
    )


def _design(page: ReportPage, preview: Preview) -> None:
    study = preview.study
    page.section("Design")
    rows = [
        {
            "condition": label(study, condition.name),
            "options": setting.options,
            "validities": ", ".join(f"{validity:g}" for validity in setting.cues.validities) or None,
            **(condition.model_dump(include=set(setting.rate_keys)) if study.use_of_rates(condition) else {}),
            "patterns": len(condition.patterns) if study.repeats else None,
            "repeats": study.repeats or None,
            "deadline (s)": setting.deadline or None,
            "cells open on": setting.board.opens if setting.board.closed else None,
            "most openings": setting.board.limit or None,
        }
        for condition in study.conditions
        for setting in [study.setting(condition)]
    ]
    how = "partly within and partly between" if study.assignment == "mixed" else study.assignment
    caption = f"The analysed trials in each condition. Conditions vary {how} participants."
    page.table(pd.DataFrame(rows), caption if len(rows) > 1 else "The analysed trials.", "conditions")
    phases = [
        {"phase": phase.kind, "trials": _length(phase) if isinstance(phase, TrialPhase) else ""}
        for phase in study.phases
    ]
    page.table(pd.DataFrame(phases), "The phases, in order.", "phases")


def _length(phase: TrialPhase) -> str:
    times = "once" if phase.repeats == 1 else f"{phase.repeats} times"
    parts = [f"each pattern {times}"] if phase.repeats else []
    if isinstance(phase, Test) and phase.adaptive:
        text = f"{phase.trials}, chosen to tell most about the {'Δ' if phase.adaptive == 'delta' else phase.adaptive}"
        parts.append(
            f"{max(phase.least, 1)} to {text}, until its probability is {phase.until:g}"
            if phase.until
            else text
        )
    elif phase.trials:
        parts.append(counted(phase.trials, "random trial"))
    if phase.fillers:
        parts.append(counted(phase.fillers, "filler"))
    blocks = f"{phase.blocks} blocks: " if phase.blocks > 1 else ""
    return blocks + ", and ".join(parts) + (", with feedback" if phase.feedback else "")


def _patterns(page: ReportPage, preview: Preview) -> None:
    study, patterns = preview.study, pattern_table(preview.study)
    for number, condition in enumerate(study.conditions, 1):
        page.section(
            f"Patterns in “{label(study, condition.name)}”" if len(study.conditions) > 1 else "Patterns"
        )
        own = (
            patterns[patterns["condition"] == condition.name]
            .drop(columns="condition")
            .dropna(axis=1, how="all")
        )
        cells, _, better = own.pop("pattern").str.partition(BETTER).T.to_numpy()
        cues = pd.Series(cells, own.index).str.replace("-", "−").str.split(expand=True)
        own[[f"cue {cue}" for cue in range(1, cues.shape[1] + 1)]] = cues
        if any(better):
            own["better in the feedback"] = better
        caption = (
            "The patterns" if study.repeats else "The patterns of the trials, or that these are chosen from"
        )
        caption += ": for each cue, the values from option A on."
        if OPEN in "".join(cells):
            caption += f" A {OPEN} marks a cell that is open from the start."
        if own["indicator"].any():
            caption += " On an indicator, the base rate and the discrimination rate lead to opposite choices."
        else:
            own = own.drop(columns="indicator")
        page.table(own, caption, f"patterns-{number}")
        rows = preview.predictions[preview.predictions["condition"] == condition.name]
        with page.folded("What each model predicts"):
            for measure in MEASURES:
                table = rows.pivot(index="model", columns="type", values=measure).loc[rows["model"].unique()]
                table = table.rename(index=strategy)
                caption = (
                    f"Predicted {measure} for each pattern{'.' if measure == 'choice' else ', as contrasts.'}"
                )
                page.table(table if len(own) <= WIDEST else table.T, caption, f"{measure}-{number}")


def _paying(page: ReportPage, preview: Preview) -> None:
    settings = [preview.study.setting(condition) for condition in preview.study.conditions]
    if all(each.options == 2 and each.condition.discrimination_rate for each in settings) and infers(
        preview.study
    ):
        page.section("Which inference pays")
        page.figure(success_figure(preview.study), CAPTION, "success_rates")


def _screens(page: ReportPage, preview: Preview) -> None:
    page.section("Screens")
    for screen in preview.screens:
        page.picture(
            screen, screen.stem.lstrip("0123456789-_").replace("-", " ").replace("_", " ").capitalize()
        )
