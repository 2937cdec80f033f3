"""Simulated participants, in the same trial table as real ones."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ...data import InputError, Log
from ...data.trials import OPTIONS
from ...modelling import Model, Noise
from ...modelling.arrays import Floats, Ints
from ...modelling.rules import DELTA
from ...stimuli import Cell, Study, counterbalancing, load_study
from ...stimuli.phases.questionnaire import Questionnaire
from ...stimuli.plans import blocks, cell_trials, shuffled
from ...stimuli.selection.crowd import kinds_of
from .answering import Columns, answers
from .people import Cast, Shares, as_simulated, described, members, usual_models

MOST_TRIALS = 20_000_000
KEEP = 0.5
"""Of those who could keep their strategy from one condition to the next, the share who do. An assumption."""


@dataclass(frozen=True)
class Simulation:
    trials: pd.DataFrame
    truth: pd.DataFrame
    """One row a participant and condition: inference, integration and the parameters. Where people change over
    blocks, also the model that each `becomes`, and the `block` in which they first use it."""
    study: Study

    @property
    def run(self) -> dict[str, Any]:
        """Its entry of `Log.studies`."""
        return {"study": self.study.model_dump(mode="json"), "texts": {}, "language": "en", "online": False}

    @property
    def log(self) -> Log:
        """The trials with their study, from which `analyse` knows the cues' names and the procedure."""
        return replace(Log.of(self.trials), studies=(self.run,))


def simulate(
    study: Study | Path | str,
    participants: int,
    models: Sequence[Model | str] | Model | str = (),
    noise: Noise | None = None,
    seed: int = 0,
    people: str | None = None,
) -> Simulation:
    """So many `participants` in a `study`, who fill its counterbalancing cells in turn.

    By default they are the people whom the study's hypothesis expects. Otherwise nobody changes, and all conditions
    get the same mix: of the `models`, or of all `graded` or `constant` `people` (or `both`) who could take part.
    `noise` is that of constant people, and `seed` makes the result repeatable.

    >>> simulate("time-pressure", 10, "ignore+ttb").truth["integration"].unique().tolist()
    ['ttb']
    """
    study, rng = load_study(study), np.random.default_rng(seed)
    cells = counterbalancing(study)
    most = MOST_TRIALS // len(cell_trials(study, cells[0]))
    if not 0 < participants <= most:
        raise InputError(f"This study can be simulated for 1 to {most:,} participants.")
    named = [models] if isinstance(models, Model | str) else models
    if study.hypothesis and study.hypothesis.people and not named and not people:
        expected, keep = expected_people(study), KEEP
    else:
        shares = _same_for_all(study, named, people)
        expected, keep = {condition.name: (shares, shares) for condition in study.conditions}, 1
    cast = Cast.dealt(study, participants, expected, noise or Noise(), keep, rng)
    return play(study, cells, cast, rng)


def expected_people(study: Study, people: str | None = None) -> dict[str, tuple[Shares, Shares]]:
    """For each condition, the people whom the study's hypothesis expects at its start and at its end."""
    assert study.hypothesis
    return {
        condition.name: (
            as_simulated(study.hypothesis.expected(condition.name), study, people),
            as_simulated(study.hypothesis.expected(condition.name, at_end=True), study, people),
        )
        for condition in study.conditions
    }


def _same_for_all(study: Study, named: Sequence[Model | str], people: str | None) -> Shares:
    if named:
        models = [Model.named(model) if isinstance(model, str) else model for model in named]
        return as_simulated({model: models.count(model) for model in models}, study, people)
    groups = [usual_models(study, kind) for kind in kinds_of(people or "graded")]
    if study.cues.scale and not study.cues.preferences and not people:
        groups.append([model for model in usual_models(study, "constant") if model.rule == DELTA])
    return {model: 1 / len(group) for group in groups for model in group}


def play(
    study: Study, cells: Sequence[Cell], cast: Cast, rng: np.random.Generator, analysed_only: bool = False
) -> Simulation:
    """The sessions of a `cast`, whose participants get these `cells` in turn.

    `analysed_only` leaves out the trials that the analysis would not read.
    """
    count, layouts, tables, truths = len(cast.start), list[pd.DataFrame](), [], []
    for number, cell in enumerate(cells[:count]):
        participants, layout = np.arange(number, count, len(cells)), cell_trials(study, cell)
        if analysed_only:
            layout = layout[layout["role"] == "target"].reset_index(drop=True)
        persons, truth = _who_answers(study, layout, cast, participants)
        given = _sessions(study, cell, layout, cast, persons, rng)
        own = given["participant"].to_numpy()
        scores = {name: values[own] for name, values in _scores(study, cell, len(participants), rng)}
        given.index += sum(map(len, layouts))
        layouts.append(layout)
        tables.append(given.assign(participant=participants[own], **scores))
        truths.append(truth)

    given, truth = (pd.concat(parts).sort_values("participant", kind="stable") for parts in (tables, truths))
    # The planned columns are most of the table, and are copied only this once.
    planned = pd.concat(layouts).take(given.index.to_numpy())
    planned, given, truth = (table.reset_index(drop=True) for table in (planned, given, truth))
    trials = planned.assign(
        **{
            name: given[name].fillna(planned[name]) if name in planned else given[name]
            for name in given.columns
        }
    )
    names = pd.Index([f"sim{number:0{len(str(count))}}" for number in range(1, count + 1)])
    for table in trials, truth:
        table.insert(0, "participant", names[table.pop("participant").to_numpy()])
    trials.insert(2, "source", "simulated")
    return Simulation(trials, truth, study)


def _who_answers(
    study: Study, layout: pd.DataFrame, cast: Cast, participants: Ints
) -> tuple[dict[int, Ints], pd.DataFrame]:
    """For each block, the members of the crowd who answer it for these participants; and the truth about them."""
    persons: dict[int, Ints] = {}
    truths = []
    for name, rows in layout.groupby("condition", sort=False):
        own = participants, study.conditions.index(study.condition(str(name)))
        start, end = cast.start[own], cast.end[own]
        crowd, place = members(cast.crowd, start)
        truth = described(crowd).iloc[place].assign(participant=participants)
        truth.insert(0, "condition", str(name))
        change = np.full(len(participants), np.inf)
        if (start != end).any():
            analysed = rows.loc[rows["role"] == "target", "block"].unique()
            if len(analysed) < 2:
                raise InputError(f"People cannot change in {name}: give its analysed phase several blocks.")
            change = np.where(start != end, analysed[cast.changes_at(len(analysed))[own]], np.inf)
            crowd, place = members(cast.crowd, end)
            becomes = np.repeat([people.model.name for people in crowd], [people.count for people in crowd])
            truth["becomes"] = pd.Series(becomes[place]).where(start != end).array
            truth["block"] = pd.array(np.where(start != end, change, np.nan), "Int64")
        persons |= {block: np.where(block >= change, end, start) for block in rows["block"].unique()}
        truths.append(truth)
    return persons, pd.concat(truths)


def _sessions(
    study: Study,
    cell: Cell,
    layout: pd.DataFrame,
    cast: Cast,
    persons: dict[int, Ints],
    rng: np.random.Generator,
) -> pd.DataFrame:
    """What the sessions of one cell add to the `layout`, whose rows are the index. `participant` counts from 0."""
    shape = len(persons[layout["block"].iloc[0]]), len(layout)
    columns: Columns = {}
    # Targets apart from fillers, so that their contrasts have the range that the noise is measured in.
    for _, part in layout.groupby(["block", "role"], dropna=False):
        block = part["block"].iloc[0]
        condition, phase = blocks(study, cell)[block - 1]
        crowd, place = members(cast.crowd, persons[block])
        for name, values in answers(part, phase, study.setting(condition, phase), crowd, rng).items():
            if name not in columns:
                columns[name] = np.full(shape, -1 if name == "choice" else np.nan, values.dtype)
            columns[name][:, part.index] = values[place]

    order = shuffled(layout, shape[0], rng)
    if "adaptive" in layout:  # Those trials keep the order in which they were chosen.
        adaptive = layout["adaptive"].isin([1]).to_numpy()
        order[adaptive[order]] = np.tile(np.flatnonzero(adaptive), shape[0])
    given = {name: np.take_along_axis(values, order, axis=1).ravel() for name, values in columns.items()}
    participant, trial = np.repeat(np.arange(shape[0]), shape[1]), np.tile(layout["trial"], shape[0])
    trials = pd.DataFrame({"participant": participant, "trial": trial, **given}, order.ravel())
    trials["choice"] = pd.array(list(OPTIONS), "str").take(given["choice"], allow_fill=True)
    if "ended" in trials:
        block = layout["block"].to_numpy()[trials.index]
        ended = (trials.pop("ended") == 1).groupby([participant, block]).cummax()
        trials = trials[~ended.to_numpy()]
    return trials


def _scores(study: Study, cell: Cell, people: int, rng: np.random.Generator) -> Iterator[tuple[str, Floats]]:
    """Questionnaire scores, which have nothing to do with the strategy: a rating about the middle of the scale."""
    for condition, phase in study.schedule(cell.conditions):
        if isinstance(phase, Questionnaire):
            for score, names in phase.scores.items():
                low, high = phase.scale(phase.named[names[0]])
                suffix = phase.suffix(study, condition)
                yield f"score_{score}{suffix}", (low + (high - low) * rng.beta(4, 4, people)).round(2)
