"""How fast piloting is, beside release 0.2.0, and how much its answers vary from seed to seed.

The release is taken from this repository's history, so the comparison needs git.
"""

import os
import resource
import subprocess
import sys
import tarfile
from collections.abc import Iterator
from functools import partial
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from cuelab.modelling import Environment
from cuelab.stimuli import AdaptiveDesign, Goal, load_study, select_patterns

from .timing import Figure, seconds

RELEASE = "bfe3762"
SEEDS = int(os.environ.get("SEEDS", "5"))
LINES = ("recover jekel2014-exp1", "power jekel2014-exp1", "recover adaptive")
SIX = (0.9, 0.8, 0.75, 0.7, 0.65, 0.6)


def _next_pattern(design: AdaptiveDesign) -> None:
    design.next_pattern()
    design.record(1)


def _run(line: str, seed: int, folder: Path, path: str) -> tuple[float, float]:
    """A command's processor seconds, and its answer: the first share of mechanisms found, or the size for 80% power."""
    command = [
        sys.executable,
        "-m",
        "cuelab.cli",
        "design",
        *line.split(),
        "--seed",
        str(seed),
        "--out",
        "out",
    ]
    with TemporaryDirectory(dir=folder) as own:
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        subprocess.run(
            command, cwd=own, env=os.environ | {"PYTHONPATH": path}, check=True, capture_output=True
        )
        taken = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        if line.startswith("power"):
            return taken, pd.read_csv(Path(own) / "out/sample_sizes.csv")["participants"].iloc[0]
        if (verdicts := Path(own) / "out/verdicts.csv").exists():
            return taken, 100 * pd.read_csv(verdicts)["value"].iloc[0]
        return taken, 100 * pd.read_csv(Path(own) / "out/recovery.csv")["mechanism"].iloc[1]


def _beside_the_release(folder: Path) -> Iterator[Figure]:
    archive = subprocess.check_output(["git", "archive", RELEASE], cwd=Path(__file__).parents[1])
    with tarfile.open(fileobj=BytesIO(archive)) as files:
        files.extractall(folder / "release/cuelab", filter="data")
    paths = os.environ.get("PYTHONPATH", ""), str(folder / "release")
    for line in LINES:
        # The two take turns, so that both meet the same load. The median leaves out the run that compiles.
        runs = np.array([[_run(line, seed, folder, path) for path in paths] for seed in range(SEEDS)])
        ours, theirs = np.median(runs[:, :, 0], axis=0)
        yield Figure(f"cuelab design {line}, processor time", ours, "s", theirs, "0.2.0", "3 times less")
        answers = runs[:, :, 1]
        ours, theirs = 100 * answers.std(axis=0, ddof=1) / answers.mean(axis=0)
        yield Figure(
            f"the same, SD of the answer over {SEEDS} seeds", ours, "% of it", theirs, "0.2.0", "the same"
        )


def run() -> Iterator[Figure]:
    high, _ = load_study("jekel2014-exp1").situations()[2]
    six, twelve = Environment(SIX, 0.6, 0.6), Environment(tuple(np.linspace(0.9, 0.55, 12)), 0.6, 0.6)
    for name, environment in ("4 cues", high), ("6 cues", six), ("12 cues", twelve):
        yield Figure(f"select_patterns, {name}", seconds(partial(select_patterns, environment, Goal()), 2))
        yield Figure(f"AdaptiveDesign, {name}, set-up", seconds(partial(AdaptiveDesign, environment), 1))
        taken = seconds(partial(_next_pattern, AdaptiveDesign(environment)), 35)
        goal = "within the blank" if environment is twelve else "20 ms"
        yield Figure(f"AdaptiveDesign, {name}, a trial", taken, goal=goal)
    with TemporaryDirectory() as scratch:
        yield from _beside_the_release(Path(scratch))
