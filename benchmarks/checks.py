"""How often the models question a log that is right, and how often one that is misread."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from cuelab.analysis.checks import check_log
from cuelab.data import Layout, Log, Question, cue_table, read_logs

from .published import DATA, LAYOUTS
from .timing import Figure

RUNS = 20


def _swapped(trials: pd.DataFrame) -> pd.DataFrame:
    return trials.assign(choice=trials["choice"].replace({"A": "B", "B": "A"}))


def _turned(cue: int) -> Callable[[pd.DataFrame], pd.DataFrame]:
    def turn(trials: pd.DataFrame) -> pd.DataFrame:
        ends = trials.filter(["scale_low", "scale_high"]).sum(axis=1)
        return trials.assign(**{name: ends - trials[name] for name in trials.filter(regex=f"^[a-h]{cue}$")})

    return turn


MISTAKES = {
    "right": pd.DataFrame.copy,
    "A and B swapped": _swapped,
    "cue 1 turned": _turned(1),
    "cue 2 turned": _turned(2),
}


def _is_questioned(log: Log) -> bool:
    try:
        check_log(log)
    except Question:
        return True
    return False


def _shares(name: str, logs: list[Log]) -> Iterator[Figure]:
    for mistake, make in MISTAKES.items():
        share = np.mean([_is_questioned(replace(log, trials=make(log.trials))) for log in logs])
        yield Figure(f"{name}, {mistake}: questioned", 100 * share, "%")


def _simulated(rng: np.random.Generator) -> Log:
    """20 people on 12 patterns with a fifth of the values missing, who all take a missing value alike.

    Each has weights of their own, in no order, and logistic noise. The check has no such model.
    """
    patterns = rng.choice([1, -1, np.nan], (12, 4, 2), p=[0.4, 0.4, 0.2])
    cues, weights = np.tile(patterns, (20 * 5, 1, 1)), rng.dirichlet(np.ones(4), 20).repeat(60, axis=0)
    values = np.einsum("tco,tc->to", np.nan_to_num(cues, nan=rng.uniform(-1, 1)), weights)
    choices = np.where(values[:, 0] - values[:, 1] > rng.logistic(0, 0.15, len(cues)), "A", "B")
    trials = cue_table(cues).assign(participant=np.arange(len(cues)) // 60, choice=choices)
    return read_logs(trials, Layout(validities=(0.9, 0.8, 0.7, 0.6), base_rate=0.55, discrimination_rate=0.6))


def run() -> Iterator[Figure]:
    rng = np.random.default_rng(0)
    yield from _shares("simulated", [_simulated(rng) for _ in range(5 * RUNS)])
    for name, layout in LAYOUTS.items() if DATA.is_dir() else ():
        log = read_logs(DATA / f"{name}.csv", layout)
        yield from _shares(f"{name}, everyone", [log])
        draws = [rng.choice(log.participants["participant"], 10, replace=False) for _ in range(RUNS)]
        parts = [replace(log, trials=log.trials[log.trials["participant"].isin(ids)]) for ids in draws]
        yield from _shares(f"{name}, ten people", parts)
