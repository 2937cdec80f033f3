from dataclasses import replace

import pandas as pd
import pytest

from cuelab.data.sessions import Header, Roster
from cuelab.data.sessions.keys import trial_key

PLAN = pd.DataFrame(
    {
        "condition": "high",
        "phase": "test",
        "block": 1,
        "trial": [1, 2, 3],
        "a1": [1, None, -1],
        "b1": [-1, 1, 1],
        "v1": 0.9,
    }
)


@pytest.fixture
def header():
    return Header("", "person", 0, list("wxyz"), 1, "en", {"name": "tiny"}, {})


@pytest.fixture
def plan():
    return lambda slot: PLAN


@pytest.fixture
def start(tmp_path, header, plan):
    """Open a new record of three trials in a study of four cells, and answer the first `trials` of them."""

    def begin(participant, trials=0, *, source="person", slot=None, study=None, seed=1):
        own = replace(
            header,
            participant=participant,
            source=source,
            slot=slot or 0,
            seed=seed,
            study=study or header.study,
        )
        recorder = Roster(tmp_path / "lab", names_only=own.source != "person").start(
            own, plan, any_slot=slot is None
        )
        for trial in range(1, trials + 1):
            recorder.answer(trial_key(trial, "choice"), "AB"[trial % 2], trial + 0.25)
            recorder.answer(trial_key(trial, "confidence"), -10.5 * trial, 2.0, completes=trial)
        if trials == len(PLAN):
            recorder.event("finished")
        recorder.save()
        return recorder

    return begin
