"""Starting and simulating a session."""

import platform
import secrets
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import numpy as np

from ..data import InputError
from ..data.sessions import Header, Record, Recorder, Roster
from ..modelling import Model, Noise, People
from ..stimuli import Study, counterbalancing, load_study, plan
from ..stimuli.plans import answer_columns
from ..stimuli.review import shown
from .flow import Session
from .proofreading import texts_for
from .robot import Robot


@dataclass(frozen=True)
class Setup:
    """Who plays a new session, and how."""

    participant: str
    source: str = "person"
    """person, pilot, robot or simulated."""
    slot: int | None = None
    """Without one, a person gets the next free slot, and anyone else plays slot 0."""
    seed: int | None = None
    language: str = "en"
    robot: str = ""
    """The name of the model that plays."""
    online: bool = False
    """Whether it is played in a browser, with no experimenter at hand."""
    texts: Mapping[str, str] = field(default_factory=dict, repr=False, hash=False)
    """An earlier record's texts in this language, so that a study ends in the words that it began with."""


@cache
def software() -> Mapping[str, str]:
    versions = {"system": platform.platform(), "python": platform.python_version()}
    for package in ("cuelab", "psychopy", "pyglet", "pillow", "numpy", "pandas"):
        with suppress(PackageNotFoundError):
            versions[package] = version(package)
    return versions


def session_header(study: Study, setup: Setup, display: Mapping[str, object] | None = None) -> Header:
    """All that a record keeps besides the plan."""
    if setup.source not in ("person", "pilot", "robot", "simulated") or (
        setup.robot and setup.source == "person"
    ):
        raise InputError(
            f"A session's source is person, pilot, robot or simulated, and no robot is a person: {setup}."
        )
    if min(setup.slot or 0, setup.seed or 0) < 0:
        raise InputError("Slots and seeds are counted from 0.")
    return Header(
        participant=setup.participant,
        source=setup.source,
        slot=setup.slot or 0,
        cells=_cell_names(study),
        seed=secrets.randbits(32) if setup.seed is None else setup.seed,
        language=setup.language,
        study=study.model_dump(mode="json"),
        texts={**texts_for(study, setup.language), **setup.texts},
        robot=setup.robot,
        station={**software(), **(display or {})},
        online=setup.online,
        answers=[
            *answer_columns(study),
            "interrupted",
            *(["disrupted", "away", "device"] if setup.online else []),
        ],
    )


@lru_cache(maxsize=8)
def _cell_names(study: Study) -> list[str]:
    """Each cell, by what sets it apart from the others."""
    cells, names = counterbalancing(study), []
    for cell in cells:
        parts = [" > ".join(cell.conditions)]
        if any(other.columns != cell.columns for other in cells):
            parts.append(f"{next(column for column in cell.columns if column != 'validity')} first")
        if any(other.learning_sets != cell.learning_sets for other in cells):
            parts.append(f"learning set {cell.learning_sets[0]} first")
        names.append(", ".join(parts))
    return names


def start_session(
    study: Study, out: str | Path, setup: Setup, display: Mapping[str, object] | None = None
) -> Recorder:
    """Claim an ID and a slot in the folder `out`, and write the plan."""
    header = session_header(study, setup, display)
    roster = Roster(out, names_only=setup.source != "person")
    return roster.start(header, lambda slot: plan(study, slot, header.seed), any_slot=setup.slot is None)


def simulate_session(
    study: Study | str | Path,
    participant: str,
    model: Model | str | Mapping[str, Model],
    out: str | Path,
    *,
    slot: int = 0,
    seed: int = 0,
    noise: Noise | None = None,
) -> Record:
    """A simulated participant goes through the real flow, without a display, and leaves a record in `out`.

    `model` may name one for each condition.
    """
    study = load_study(study)
    model = Model.named(model) if isinstance(model, str) else model
    models = dict.fromkeys([model] if isinstance(model, Model) else model.values())
    for each in models:
        require_playable(study, each)
    setup = Setup(participant, "simulated", slot, seed, robot=" ".join(each.name for each in models))
    with start_session(study, out, setup) as recorder:
        session, robot = Session(recorder), Robot(recorder.record, model, noise or Noise())
        while session.screen:
            robot.act(session)
        recorder.save()
        return recorder.record


def require_playable(study: Study, model: Model) -> None:
    """Let a model that cannot play fail before it has taken an ID."""
    person = People.draw(model, 1, np.random.default_rng(0))
    for condition in study.conditions:
        environment, cues = shown(study, condition)
        person.predict(cues[:4], environment)
