"""A crowd's answers to one block of trials, as columns of the trial table, each of shape (person, trial)."""

from zlib import crc32

import numpy as np
import pandas as pd

from ...data import cue_table
from ...data.trials import option_letters
from ...modelling import Prediction, Responses, respond
from ...modelling.arrays import Bools, Floats
from ...modelling.search import hurried, search
from ...stimuli import environments
from ...stimuli.adaptive import Beliefs, hypotheses
from ...stimuli.patterns import as_shown
from ...stimuli.phases import Test, TrialPhase
from ...stimuli.sections.conditions import Setting
from ..process.looks import Looks
from .people import Crowd, size

Columns = dict[str, np.ndarray]


def answers(
    trials: pd.DataFrame, phase: TrialPhase, setting: Setting, crowd: Crowd, rng: np.random.Generator
) -> Columns:
    """What a `crowd` answers to these planned `trials`, which all belong to one `phase` with this `setting`.

    `choice` is the option's index, or −1 after a timeout.
    """
    if isinstance(phase, Test) and phase.adaptive and trials["role"].iloc[0] == "target":
        return _adaptively(phase, setting, crowd, rng)
    [(_, _, cues)] = environments(trials)
    in_view = Looks.of(trials, "in_view", *cues.shape[1:]).listed if "in_view" in trials else None
    predictions, columns = _considered(cues, in_view, setting, crowd, rng)
    given = [respond(each, rng, people.noise) for each, people in zip(predictions, crowd, strict=True)]
    columns |= _recorded(given, phase, setting)
    if phase.guesses(setting):
        guesses = np.vstack([people.guess(cues, setting.environment, rng) for people in crowd])
        guesses = as_shown(guesses, setting.cues.scale).reshape(len(guesses), len(trials), -1)
        columns |= {f"inferred{number}": values.T for number, values in enumerate(guesses.T, 1)}
    return columns


def _considered(
    cues: Floats, in_view: Bools | None, setting: Setting, crowd: Crowd, rng: np.random.Generator
) -> tuple[list[Prediction], Columns]:
    """Each group's predictions; on a board, from the cells that they open, which are then the column `search`."""
    environment = setting.environment
    if not setting.board.closed:
        return [people.predict(cues, environment) for people in crowd], {}
    limit = setting.board.limit or None
    searches = [
        search(people, cues, environment, rng, in_view, limit, habits=crc32(people.model.name.encode()))
        for people in crowd
    ]
    return [each.prediction for each in searches], {"search": np.vstack([each.paths for each in searches])}


def _recorded(given: list[Responses], phase: TrialPhase, setting: Setting) -> Columns:
    """What a session keeps of these responses: nothing that came too late, and confidence only if it asks."""
    choice, rt, confidence = (
        np.vstack([getattr(each, name) for each in given]) for name in ("choice", "rt", "confidence")
    )
    rt = hurried(rt, setting.deadline or np.nan).round(3)
    late = rt >= (setting.deadline or np.inf)
    columns = {
        "choice": np.where(late, -1, choice),
        "rt": np.where(late, np.nan, rt),
        "confidence": np.where(late | (not phase.confidence), np.nan, confidence.round(1) + 0.0),
    }
    if setting.deadline:
        columns["timeout"] = late.astype(float)
    return columns


def _adaptively(phase: Test, setting: Setting, crowd: Crowd, rng: np.random.Generator) -> Columns:
    """Each person gets the patterns that a session would choose. `ended` is 1 once their block has stopped."""
    environment, scale = setting.environment, setting.cues.scale
    among = hypotheses(environment, setting.cues.missing, scale, phase.adaptive)
    predictions, searched = _considered(among.patterns, None, setting, crowd, rng)
    beliefs, ends = Beliefs(among, size(crowd)), np.cumsum([people.count for people in crowd])
    pattern, ended, steps = np.full((size(crowd), 1), -1), np.zeros((size(crowd), 1), bool), []
    # Where all of a group predict alike, the first gives the range of their contrasts.
    references = [
        each if people.values or searched else each[:1]
        for people, each in zip(crowd, predictions, strict=True)
    ]
    for done in range(1, phase.trials + 1):
        pattern = beliefs.next_patterns(pattern)[:, None]
        given = [
            respond(prediction[np.arange(people.count)[:, None], own], rng, people.noise, reference)
            for people, prediction, reference, own in zip(
                crowd, predictions, references, np.split(pattern, ends[:-1]), strict=True
            )
        ]
        step = _recorded(given, phase, setting)
        steps.append(step | {"pattern": pattern, "ended": ended.astype(float)})
        beliefs.learn(pattern[:, 0], step["choice"][:, 0])
        if phase.until and done >= phase.least:
            ended = ended | (beliefs.certainty[:, None] >= phase.until)

    columns = {name: np.hstack([step[name] for step in steps]) for name in steps[0]}
    shown = columns.pop("pattern")
    columns |= {name: np.take_along_axis(paths, shown, axis=1) for name, paths in searched.items()}
    table = cue_table(as_shown(among.patterns, scale))
    columns |= {name: table[name].to_numpy(float)[shown] for name in table.columns}
    if not environment.preferences:
        columns["rational"] = option_letters(environment.rational_options(among.patterns))[shown]
    return columns
