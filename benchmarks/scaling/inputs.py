"""Studies, logs and folders of sessions in each size. A file is made when a job first asks for it."""

import json
import re
import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import mkdtemp

import numpy as np
import pandas as pd

from cuelab.analysis import simulate
from cuelab.data import cue_table, write_table
from cuelab.experiment import simulate_session
from cuelab.modelling import GradedEnvironment, Model, People
from cuelab.modelling.delta import NormalEnvironment
from cuelab.stimuli import BUILT_IN
from cuelab.stimuli.patterns import as_shown, hide

from ..sample import validity_columns

SIZES = {"small": (6, 1), "usual": (60, 1), "10 × people": (600, 1), "10 × trials": (60, 10)}
"""The people, and by how much each one's trials are multiplied."""
FIRST = "first run"
"""The usual size, with every loop still to be compiled, as after installing."""
FIVE = "five-options"
OWN = "own ratings"
"""The hardest log: everyone has patterns of their own, with a value missing from each. It has no study file."""


@dataclass(frozen=True)
class Inputs:
    name: str
    people: int
    factor: int
    folder: Path

    def _path(self, ending: str) -> Path:
        return self.folder / f"{self.name}-{self.people}-{self.factor}{ending}".replace(" ", "-")

    @cached_property
    def study(self) -> Path:
        text = BUILT_IN.get(self.name, Path(__file__).with_name(f"{FIVE}.toml")).read_text(encoding="utf-8")
        longer = re.sub(
            r"(?m)^(repeats|trials) = (\d+)", lambda n: f"{n[1]} = {int(n[2]) * self.factor}", text
        )
        (path := self._path(".toml")).write_text(longer, encoding="utf-8")
        return path

    @cached_property
    def log(self) -> Path:
        trials = self._own_ratings() if self.name == OWN else simulate(self.study, self.people).trials
        write_table(trials, path := self._path(".csv"))
        return path

    def _own_ratings(self) -> pd.DataFrame:
        rng, validities = np.random.default_rng(0), (0.7, 0.67, 0.63, 0.6)
        environment, tables = GradedEnvironment(validities, redundancy=0.3), []
        for person in range(self.people):
            shown = hide(as_shown(environment.draw(40 * self.factor, rng)[0], (0, 100)), 1, rng)
            model = Model.named(rng.choice(["ignore+graded", "negative+graded", "base_rate+delta"]))
            given = People.draw(model, 1, rng).respond(shown / 50 - 1, environment, rng)
            answers = {"choice": np.take(["A", "B"], given.choice[0]), "rt": given.rt[0]}
            tables.append(cue_table(shown).assign(participant=f"p{person:03}", **answers))
        return pd.concat(tables).assign(**validity_columns(validities), scale_low=0, scale_high=100)

    @cached_property
    def sessions(self) -> Path:
        """Copies of one simulated record, labelled as people's so that they hold slots and are paid."""
        record = simulate_session(self.study, "model", "ignore+wadd", self._path("-model")).folder
        header, lab = json.loads((record / "session.json").read_bytes()), self._path("-sessions")
        for slot in range(self.people):
            own = header | {"participant": f"s{slot}", "source": "person", "slot": slot}
            (shutil.copytree(record, lab / f"s{slot}") / "session.json").write_text(json.dumps(own))
        return lab

    @property
    def copy(self) -> Path:
        """Of the `sessions`, for a command that changes them."""
        return shutil.copytree(self.sessions, Path(mkdtemp(dir=self.folder), "sessions"))

    @cached_property
    def table(self) -> Path:
        """For Δ-inference: six cues and the criterion y, of five objects for each of the `people`."""
        environment = NormalEnvironment((0.7, 0.6, 0.5, 0.4, 0.3, 0.2), 0.3)
        values = environment.draw(1, 5 * self.people, np.random.default_rng(0)).values[0]
        write_table(
            pd.DataFrame(values.T, columns=list("yabcdef")).round(2), path := self._path("-table.csv")
        )
        return path
