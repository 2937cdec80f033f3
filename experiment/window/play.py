"""A session in the window, played by a person or a robot."""

import json
from copy import deepcopy
from pathlib import Path

from ...data import InputError
from ...data.sessions import Record, Recorder, Roster
from ...data.sessions.folder import find_record
from ...modelling import Model
from ...stimuli import Study
from ...stimuli.plans import recorded_study
from ...stimuli.screens import TIMEOUT
from ..flow import Session
from ..layout import Pace
from ..robot import Robot
from ..session import Setup, require_playable, session_header, software, start_session
from .display import Display, Monitor
from .form import Form
from .markers import Markers
from .player import Player


class _Hand:
    """A robot's clicks and keys. It sets the display's clock, so it waits for nothing and no load makes it late."""

    def __init__(self, robot: Robot, display: Display) -> None:
        self._robot, self._display = robot, display
        self._form: Form | None = None
        self._now = self._onset = 0.0
        display.clock = lambda: self._now

    def __call__(self, form: Form) -> None:
        if form.screen.key == "pause":  # That one is the experimenter's.
            return
        if form is not self._form:
            self._form, self._onset = form, self._now
        openings = [opening for opening in self._robot.openings(form.screen) if opening[0] not in form.seen]
        value, seconds = openings[0] if openings else self._robot(form.screen)[:2]
        self._now = self._onset + (seconds or 0)
        if value != TIMEOUT:
            self._display.inject(form.step_towards(value))


def _play(recorder: Recorder, display: Display, markers: Markers | None) -> None:
    if model := recorder.record.header.robot:
        hand = _Hand(Robot(recorder.record, Model.named(model)), display)
        Player(recorder, display, Pace(0, 0), hand, markers).play()
    else:
        Player(recorder, display, Pace(), markers=markers).play()


def run_session(
    study: Study,
    out: str | Path,
    setup: Setup,
    monitor: Monitor | None = None,
    markers: Markers | None = None,
) -> Record:
    """Play a new session in a window, until it ends or the experimenter stops it."""
    # Whatever can be refused is refused before the window opens, and the window opens before an ID is taken.
    Roster(out).free_id(setup.participant)
    session_header(study, setup)
    if setup.robot:
        require_playable(study, Model.named(setup.robot))
    study.prepare_adaptive_trials()
    with (
        Display(monitor or Monitor()) as display,
        start_session(study, out, setup, display.description) as recorder,
    ):
        _play(recorder, display, markers)
        return recorder.record


def resume_session(
    out: str | Path, participant: str, monitor: Monitor | None = None, markers: Markers | None = None
) -> Record:
    """Go on at the first unanswered screen, with the plan and the texts that the session began with."""
    with Recorder(find_record(Path(out), participant)) as recorder:
        record = recorder.record
        if record.status in ("declined", "withdrawn") or record.source == "simulated":
            state = "simulated" if record.source == "simulated" else record.status
            raise InputError(f"The session of {participant} cannot be resumed: it is marked as {state}.")
        if record.header.online:
            raise InputError(
                f"The session of {participant} was begun in a browser, and goes on there: "
                "serve its folder, and use its way back from the experimenter's page."
            )
        if record.status != "finished":
            recorded_study(record).prepare_adaptive_trials()
            with Display(monitor or Monitor()) as display:
                station = json.dumps({**software(), **display.description})
                screen = Session(deepcopy(record)).screen
                recorder.event("resumed", screen.key if screen else "", station)
                recorder.save()
                _play(recorder, display, markers)
        return record
