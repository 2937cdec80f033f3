"""From a trial table to the cells and predictions that the fits work on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ...data import InputError, numbered
from ...data.trials import (
    OPTIONS,
    id_ranks,
    option_counts,
    option_indices,
    positions,
    take_rows,
    with_defaults,
)
from ...modelling import Environment, GradedEnvironment
from ...modelling.arrays import Bools, Floats, Ints, groups_of, row_codes, starts_of
from ...modelling.fitting.cells import Cells
from ...modelling.fitting.repertoire import Repertoire
from ...stimuli import environments
from ...stimuli.patterns import distinct
from .names import CASE
from .own_predictions import own_repertoire
from .settings import Settings
from .times import prepare_times

TRIALS_AT_A_TIME = 50_000


@dataclass(frozen=True)
class Evidence:
    """The trials that are analysed, as arrays with one value a trial, and the models' predictions for them."""

    trials: pd.DataFrame
    unit: Ints
    pattern: Ints
    kind: Ints
    """Each trial's type, numbered over the whole table."""
    order: Ints
    """Of shape (trial, option): which of the trial's options (0 for A) each of its pattern's options is."""
    options: Ints
    """How many options each trial has."""
    position: Floats
    """Each trial's place in its session."""
    units: pd.DataFrame
    """The columns that make a unit; graded, incomplete (a cue value is missing), clipped_share, constant_time."""
    responses: dict[str, Floats]
    """For each trial, the choice (an index among its pattern's options) and, if used, prepared time and confidence."""
    uses_choice: bool
    repertoire: Repertoire
    trial_notes: list[str]
    time_notes: list[str] = field(default_factory=list)

    @property
    def notes(self) -> list[str]:
        return self.trial_notes + self.time_notes

    @property
    def choice(self) -> Ints:
        """Each trial's chosen option, as an index among its pattern's options."""
        return self.responses["choice"].astype(np.int64)

    def environments(self) -> Iterator[tuple[Environment, Ints, Floats]]:
        """What `stimuli.environments` gives for the trials, made again from their patterns, and in parts."""
        if not self.repertoire.situations:
            return
        situation = self.repertoire.pattern_situations
        starts = starts_of(situation)
        for number, own in enumerate(groups_of(situation[self.pattern])):
            environment, patterns = self.repertoire.situations[number]
            for rows in np.array_split(own, 1 + len(own) // TRIALS_AT_A_TIME):
                cues = patterns[self.pattern[rows] - starts[number]]
                places = np.argsort(self.order[rows, : environment.options])
                yield environment, rows, np.take_along_axis(cues, places[:, None], axis=2)

    def measured(self, settings: Settings) -> "Evidence":
        """The same trials and predictions, with the measures and the treatment of times of these settings."""
        trials, responses = self.trials, {"choice": self.responses["choice"]}
        clipped, constant, notes = np.full(len(trials), np.nan), np.zeros(len(self.units), bool), list[str]()
        if "time" in settings.measures and "rt" in trials:
            responses["time"], clipped, constant, notes = _times(trials, self.unit, self.position, settings)
        if "confidence" in settings.measures and "confidence" in trials:
            responses["confidence"] = trials["confidence"].to_numpy(float, na_value=np.nan)
        responses = {name: values for name, values in responses.items() if not np.isnan(values).all()}
        uses_choice = "choice" in settings.measures
        if len(responses) == 1 and not uses_choice:
            raise InputError(f"The trials hold no usable {' or '.join(settings.measures)}.")
        units = self.units.assign(
            clipped_share=pd.Series(clipped).groupby(self.unit).mean(), constant_time=constant
        )
        return replace(self, units=units, responses=responses, uses_choice=uses_choice, time_notes=notes)

    @cached_property
    def cells(self) -> Cells:
        return Cells.tally(self.unit, self.pattern, self.kind, self.responses, self.uses_choice, self.options)

    def cells_of(self, kept: Bools) -> Cells:
        """The same cells, with only some trials counted."""
        responses = {name: np.where(kept, values, np.nan) for name, values in self.responses.items()}
        return Cells.tally(self.unit, self.pattern, self.kind, responses, self.uses_choice, self.options)


def gather(
    trials: pd.DataFrame,
    settings: Settings,
    predictions: pd.DataFrame | None,
    by_id: bool = False,
    by: Sequence[str] = tuple(CASE),
) -> Evidence:
    """The `trials` that the `settings` select, under the settings' models or the user's own `predictions`.

    Trials with the same values in the columns `by` are one unit. Participants keep the table's order, or come `by_id`.
    """
    trials, position, notes = _analysed(trials, settings, by_id)
    if absent := [name for name in by if name not in trials]:
        raise InputError(f"The trials have no column {absent[0]} to be analysed by.")
    unit, first = row_codes(*(trials[name] for name in by))
    study = pd.factorize(trials.reindex(columns=["study"])["study"])[0]
    if (mixed := study != study[first][unit]).any():
        name = trials["participant"][mixed].iloc[0]
        raise InputError(f"The ID {name} occurs in two studies. Give each participant an ID of their own.")
    pattern, order, options, repertoire = identify(trials, settings, predictions)
    typed = _types(trials)
    environment, graded, incomplete = (
        values[pattern] for values in _described(repertoire, pattern.max() + 1)
    )
    named = pd.factorize(typed)[0]
    # Equation 9 counts a type's choices together, which is right only where every model treats its patterns alike.
    alone = graded | (named < 0)
    kind, examples = row_codes(
        environment, named, alone, np.where(alone, pattern, repertoire.alike()[pattern])
    )
    stated = examples[named[examples] >= 0]
    split = len(set(zip(environment[stated], named[stated], strict=True))) < len(stated)

    if split:
        notes.append("Types whose patterns the models treat differently were split.")
    notes += [f"The rule {rule} was left out: {reason}." for rule, reason in repertoire.left_out.items()]

    units = trials[list(by)].iloc[first].reset_index(drop=True)
    units = units.assign(graded=np.bincount(unit, graded) > 0, incomplete=np.bincount(unit, incomplete) > 0)
    letter = option_indices(trials["choice"])
    if (beyond := letter >= options).any():
        trial = beyond.argmax()
        raise InputError(
            f"{trials['participant'][trial]} chose {trials['choice'][trial]} in a trial with values for only "
            f"{options[trial]} options. If there were more, state their number in a column named options."
        )
    choices = {"choice": (order == letter[:, None]).argmax(axis=1).astype(float)}
    found = Evidence(
        trials, unit, pattern, kind, order, options, position, units, choices, True, repertoire, notes
    )
    return found.measured(settings)


def identify(
    trials: pd.DataFrame, settings: Settings, predictions: pd.DataFrame | None
) -> tuple[Ints, Ints, Ints, Repertoire]:
    """Each trial's pattern, order and number of options, as in `Evidence`, and the predictions for those patterns."""
    pattern, options = np.zeros(len(trials), np.int64), option_counts(trials)
    if predictions is not None:
        if (typed := _types(trials)).isna().any():
            raise InputError("To classify from your own predictions, every trial needs a type.")
        pattern, types = pd.factorize(typed.astype(str))
        if "options" not in trials and not numbered(trials, "a"):
            named = [table["choice"] for table in (trials, predictions) if "choice" in table]
            options = np.maximum(options, option_indices(pd.concat(named)).max() + 1)
        by_type = pd.Series(options).groupby(pattern).max().to_numpy()
        order = np.tile(np.arange(options.max()), (len(trials), 1))
        return pattern, order, by_type[pattern], own_repertoire(predictions, types.tolist(), by_type)
    if not numbered(trials, "a"):
        raise InputError(
            "The trials have no cue columns (a1, b1, …). Map them, or give your own --predictions."
        )
    found = list(environments(trials))
    situations, offset, order = [], 0, np.tile(np.arange(options.max()), (len(trials), 1))
    for environment, rows, cues in found:
        unique, codes, order[rows, : environment.options] = distinct(cues, environment)
        pattern[rows] = codes + offset
        situations.append((environment, unique))
        offset += len(unique)
    return pattern, order, options, Repertoire.of(settings.models, situations)


def _types(trials: pd.DataFrame) -> pd.Series:
    return trials["type"].replace("", np.nan) if "type" in trials else pd.Series(np.nan, trials.index)


def _described(repertoire: Repertoire, patterns: int) -> tuple[Ints, Bools, Bools]:
    """For each pattern: its environment's number, whether that is graded, and whether a value is missing."""
    if not repertoire.situations:
        return np.zeros(patterns, np.int64), np.zeros(patterns, bool), np.zeros(patterns, bool)
    number = repertoire.pattern_situations
    graded = np.array([isinstance(each, GradedEnvironment) for each, _ in repertoire.situations])
    return (
        number,
        graded[number],
        np.hstack([np.isnan(cues).any(axis=(1, 2)) for _, cues in repertoire.situations]),
    )


def _analysed(
    trials: pd.DataFrame, settings: Settings, by_id: bool
) -> tuple[pd.DataFrame, Floats, list[str]]:
    """The answered trials of the wanted phases and roles in their order; their positions; and a note on the rest."""
    if not isinstance(trials, pd.DataFrame):
        raise InputError(
            "The trials are a DataFrame, such as read_trials(path) or simulate(study, 60).trials."
        )
    if absent := [name for name in ("participant", "choice") if name not in trials]:
        raise InputError(
            f"The trials have no column {absent[0]}; they have {', '.join(map(str, trials.columns))}."
        )
    trials = with_defaults(trials).reset_index(drop=True)
    if trials["participant"].isna().any():
        raise InputError("Some trials have no participant.")
    if strange := set(trials["choice"].dropna().unique()) - {*OPTIONS, ""}:
        raise InputError(
            f"Choices are A or B, or C to H, but the trials hold {', '.join(sorted(map(str, strange))[:5])}."
        )

    phases, notes = settings.phases_of(trials), []
    in_phase = trials["phase"].isin(phases)
    wanted = in_phase & trials["choice"].isin(list(OPTIONS))
    if not settings.fillers and "role" in trials:
        wanted &= ~trials["role"].isin(["filler"]) | (trials["phase"] != "test")
    if not wanted.any():
        found = ", ".join(map(str, trials["phase"].unique()[:10])) or "none"
        raise InputError(f"No answered trial belongs to the phase {' or '.join(phases)}. Phases: {found}.")
    if not settings.disrupted and "disrupted" in trials:
        disrupted = wanted & trials["disrupted"].isin([1])
        wanted &= ~disrupted
        if not wanted.any():
            raise InputError(
                "Every trial is marked as disrupted. Settings(disrupted=True) analyses them anyway."
            )
        if disrupted.any():
            notes.append(f"Disrupted trials were left out: {disrupted.sum():,}.")
    position = positions(trials)
    person = id_ranks(trials["participant"]) if by_id else pd.factorize(trials["participant"])[0]
    order = np.lexsort((position, person))
    order = order[wanted.to_numpy()[order]]
    if not in_phase.all():
        others = trials["phase"][~in_phase].value_counts(sort=False).head(10)
        listed = ", ".join(f"{phase} ({count:,} trials)" for phase, count in others.items())
        notes.append(f"Phases that were not classified: {listed}.")
    return take_rows(trials, order), position[order], notes


def _times(
    trials: pd.DataFrame, unit: Ints, position: Floats, settings: Settings
) -> tuple[Floats, Floats, Bools, list[str]]:
    """Prepared times and whether they were clipped, NaN where not used; the units with constant times; notes."""
    robot = trials["source"] == "robot"
    interrupted, ready = trials.reindex(columns=["interrupted", "rt_prepared"]).fillna(0).to_numpy(bool).T
    rt = trials["rt"].astype(float).mask(robot | interrupted)
    if settings.log_times:
        rt = rt.where(ready | (rt > 0))
    constant = _constant(np.asarray(rt), unit)
    usable = rt.notna().to_numpy() & ~constant[unit]
    notes = []
    if robot.any():
        notes.append("A robot's times mean nothing and were not used.")
    if paused := int((interrupted & ~robot).sum()):
        notes.append(f"The times of {paused:,} interrupted trials were not used.")

    times, winsorised, clipped = np.full((3, len(trials)), np.nan)
    person = pd.factorize(trials["participant"])[0]
    study, studies = pd.factorize(trials.reindex(columns=["study"])["study"], use_na_sentinel=False)
    for number, name in enumerate(studies):
        for pool, steps in (~ready, settings), (ready, settings.with_times_as_they_are()):
            if not (rows := usable & (study == number) & pool).any():
                continue
            prepared = prepare_times(rt.to_numpy()[rows], person[rows], position[rows], steps)
            times[rows], winsorised[rows] = prepared.values, prepared.winsorised
            clipped[rows] = prepared.clipped
            notes.append(f"{name}: {prepared.note}" if len(studies) > 1 else prepared.note)
    # Someone far slower than the rest has all their times clipped to one value.
    constant |= _constant(winsorised, unit)
    return np.where(constant[unit], np.nan, times), clipped, constant, notes


def _constant(values: Floats, unit: Ints) -> Bools:
    by_unit = pd.Series(values).groupby(unit)
    return np.array(by_unit.min() == by_unit.max())
