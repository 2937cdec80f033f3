"""Whole sessions through HTTP: the same as anywhere else, and whatever happens to the server."""

import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from importlib.util import find_spec
from random import Random

import pandas as pd
import pytest
import tomlkit

from cuelab.analysis import Settings, classify
from cuelab.data import InputError, read_trials
from cuelab.data.sessions import overview
from cuelab.experiment.web.robots import Caller, Player
from cuelab.experiment.window import resume_session
from cuelab.modelling import Model
from cuelab.stimuli import load_study


class OnBadLine(Caller):
    """Loses a twentieth of its requests and of the replies to them, and notes what was acknowledged."""

    def __init__(self, url, participant, acknowledged):
        super().__init__(url, participant)
        self.rng, self.acknowledged, self.answers = Random(participant), acknowledged, []

    def post(self, step):
        luck = self.rng.random()
        result = super().post(step) if luck > 0.05 else None
        if luck < 0.1:
            raise ConnectionResetError
        if step["kind"] == "answer" and result[0] == 200:
            self.answers.append(step["screen"])
            self.acknowledged.release()
        return result


def test_200_robots_lose_nothing_in_20_kills(small_study, tmp_path, server_process):
    server, robots = server_process(small_study(2, board={"opens": "click"}), tmp_path), 200
    acknowledged = threading.Semaphore(0)

    def play(number):
        with closing(OnBadLine(server.url, f"p{number}", acknowledged)) as caller:
            player = Player(caller, tmp_path, Model.named("base_rate+ttb"))
            while player.step():
                pass
            return player

    with ThreadPoolExecutor(50) as pool:
        playing = [pool.submit(play, number) for number in range(robots)]
        for _ in range(20):
            for _ in range(80):
                assert acknowledged.acquire(timeout=120)
            server.kill()
            server.start()
        players = {each.result().caller.participant: each.result() for each in playing}

    found = overview(tmp_path)
    assert (len(found.records), found.problems) == (robots, [])
    assert sorted(record.header.slot for record in found.records) == list(range(robots))
    for record in found.records:
        player = players[record.participant]
        saved = [(entry.screen, entry.value) for entry in record.entries if entry.event == "answer"]
        assert saved == list(player.copy.record.answers.items())
        assert player.caller.answers == list(range(len(saved)))
        assert record.status == "finished"
        assert [row["search"] for row in record.rows] == [row["search"] for row in player.copy.record.rows]
        assert len(pd.read_csv(record.folder / "trials.csv")) == 2


@pytest.mark.parametrize("name", ["information-board", "time-pressure", "adaptive"])
def test_robots_play_a_built_in_study_from_the_command_line(cuelab, tmp_path, name):
    line = ["serve", name, "--robots", 2, "--port", 0, "--out", "lab"]
    imported = cuelab(*line, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert ("starlette" in imported, "psychopy" in imported) == (True, False)
    sessions = overview(tmp_path / "lab").sessions
    assert sessions[["source", "status"]].to_numpy().tolist() == [["robot", "finished"]] * 2
    assert sorted(sessions["slot"]) == [0, 1]


def test_a_changed_study_is_not_served_into_the_same_folder(small_study, serve, enter, cuelab):
    enter(serve(small_study(name="jekel2014-exp1")), "ann")
    assert (
        "has changed"
        in cuelab("serve", "jekel2014-exp1", "--out", "lab", "--port", 0, ok=False, timeout=120).stderr
    )


def test_a_session_of_the_browser_is_not_resumed_in_the_window(small_study, serve, enter):
    server = serve(small_study())
    enter(server, "bot", "end", pilot=server.keys.pilot, robot="ignore+ttb")
    with pytest.raises(InputError, match="begun in a browser"):
        resume_session(server.folder, "bot")


def test_a_robot_does_the_same_as_in_the_window(small_study, cuelab, tmp_path):
    if not (shutil.which("Xvfb") and find_spec("psychopy")):
        pytest.skip("needs PsychoPy and a virtual display: apt-get install xvfb")
    table = load_study("jekel2014-exp1").conditions[0].patterns
    phases = [{"kind": "inference", "trials": 1}, {"kind": "test", "repeats": 1}]
    study = small_study(
        patterns=table, cues={"validities": [0.9, 0.8, 0.7, 0.65]}, phases=phases, control_questions=True
    )
    keys = study.model_dump(mode="json", exclude_unset=True, exclude_none=True)
    (tmp_path / "study.toml").write_text(tomlkit.dumps(keys), encoding="utf-8")
    robot = ["study.toml", "--robot", "discrimination_rate+pcs", "--seed", "4"]
    cuelab("serve", *robot, "--robots", 1, "--port", 0, "--out", "browser")
    display = ["xvfb-run", "-a", "-s", "-screen 0 512x384x24 -nolisten tcp"]
    line = [*display, sys.executable, "-m", "cuelab.cli", "run", *robot, "--out", "window"]
    subprocess.run(line, cwd=tmp_path, check=True, capture_output=True, timeout=300)

    online, lab = (read_trials(tmp_path / place) for place in ("browser", "window"))
    assert len(lab) == 1 + len(table)
    shared = lab.columns.drop(["rt", "away", "device"], errors="ignore")
    pd.testing.assert_frame_equal(online[shared], lab[shared])
    # In the window a robot clicks at once, so its times say nothing.
    results = [
        classify(trials, Settings(measures=("choice", "confidence"))).table for trials in (online, lab)
    ]
    assert [list(result["best_models"]) for result in results] == [["discrimination_rate+pcs"]] * 2
