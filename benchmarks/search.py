"""The model of search on real people, and on simulated people who search in a way that it does not contain."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.stats import ttest_1samp

from cuelab.analysis import estimate
from cuelab.analysis.process import SEARCH_PARAMETERS, SearchFit
from cuelab.analysis.process.paths import paths_of
from cuelab.analysis.process.seen import influence_of_cells
from cuelab.data import cue_table, read_trials
from cuelab.data.trials import option_counts, option_indices
from cuelab.modelling.search.fitting import Actions, SearchModel

from .published import DATA, LAYOUTS
from .sample import validity_columns
from .timing import Figure

WALSH = LAYOUTS["walsh_gluck2016"]
VALIDITIES = WALSH.validities
RUNS = 100


def boards() -> dict[str, pd.DataFrame]:
    walsh = read_trials(DATA / "walsh_gluck2016.csv", WALSH)
    callaway = pd.read_csv(DATA / "callaway2023.csv", dtype={"participant": str}).fillna({"search": "none"})
    return {
        "Walsh & Gluck": walsh[walsh["choice"].isin(["A", "B"])].reset_index(drop=True),
        "Callaway et al.": callaway.assign(scale_low=0, scale_high=10),
    }


def odd(trials: pd.DataFrame) -> np.ndarray:
    return (trials.groupby("participant").cumcount() % 2 == 0).to_numpy()


def _person(trials: pd.DataFrame) -> np.ndarray:
    return pd.factorize(trials["participant"])[0]


def _held_out(name: str, trials: pd.DataFrame) -> Iterator[Figure]:
    paths = paths_of(trials, _person(trials))
    halves = [paths[np.flatnonzero(odd(trials) == flag)] for flag in (True, False)]
    models = [SearchModel.learn(half) for half in halves]
    loss = np.mean(
        [model.log_loss(*pair) for model, pair in zip(models, (halves, halves[::-1]), strict=True)]
    )
    chance = np.log(Actions(paths).states.closed.sum(axis=(0, 1)) + 1).mean()
    yield Figure(f"{name}: log loss of the next action", loss, "", chance, "chance")
    for shrunk in True, False:
        first, second = (model.parameters(half, shrunk) for model, half in zip(models, halves, strict=True))
        correlations = pd.DataFrame(first.estimate).corrwith(pd.DataFrame(second.estimate))
        for parameter, correlation in zip(SEARCH_PARAMETERS, correlations, strict=True):
            kind = "shrunk" if shrunk else "unshrunk"
            yield Figure(f"{name}: {kind} {parameter}, odd with even trials", correlation, "")


def _choices(name: str, trials: pd.DataFrame) -> Iterator[Figure]:
    """Each person's odd trials of a condition predict their even ones, and the reverse."""
    first, losses = trials.groupby(["participant", "condition"]).cumcount() % 2 == 0, []
    for known, new in (trials[first], trials[~first]), (trials[~first], trials[first]):
        found, new = estimate(known), new.merge(known[["participant", "condition"]].drop_duplicates())
        chosen = np.arange(len(new)), option_indices(new["choice"])
        given, whole = (-np.log(found.chances(new, flag).to_numpy()[chosen]) for flag in (True, False))
        losses.append(pd.DataFrame({"options": option_counts(new), "given": given, "whole": whole}))
    for options, given, whole in pd.concat(losses).groupby("options").mean().itertuples():
        yield Figure(
            f"{name}, {options} options: log loss of the choice", given, "", whole, "without the search"
        )


def _closed_cells(name: str, trials: pd.DataFrame, rng: np.random.Generator) -> Iterator[Figure]:
    shuffled = trials.assign(search=trials.groupby("condition")["search"].transform(rng.permutation))
    for label, table in ("as logged", trials), ("search shuffled", shuffled):
        closed, opened = influence_of_cells(table)[0]
        yield Figure(f"{name}: closed cells' part in choices, {label}", closed / opened, "")


def _false_alarms(trials: pd.DataFrame, rng: np.random.Generator) -> Iterator[Figure]:
    """Each person's trials are dealt at random to two cells, which are compared by a paired t test."""
    for share in 0.5, 0.25:
        p = []
        for _ in range(RUNS):
            scores = SearchFit(
                trials, 2 * _person(trials) + (rng.random(len(trials)) < share)
            ).scores.to_numpy()
            p.append(ttest_1samp(scores[::2] - scores[1::2], 0, nan_policy="omit").pvalue)
        for parameter, rate in zip(SEARCH_PARAMETERS, np.mean(np.array(p) < 0.05, axis=0), strict=True):
            yield Figure(f"False alarms for {parameter}, {share:.0%} of trials in one cell", 100 * rate, "%")


def _hard_thresholds(rng: np.random.Generator, people: int = 60, trials: int = 80) -> Iterator[Figure]:
    """People who go cue by cue, stop just when the lead reaches their threshold, and 10% of the time a cell later."""
    truth, cues = rng.uniform(0.05, 0.5, people), rng.choice([-1.0, 1.0], (people * trials, 4, 2))
    weights = np.subtract(VALIDITIES, 0.5)
    leads = (
        np.abs((cues * [1, -1] * weights[:, None]).reshape(len(cues), -1).cumsum(axis=1)) / weights.sum() / 2
    )
    counts = 1 + (np.maximum.accumulate(leads, axis=1) < truth.repeat(trials)[:, None]).sum(axis=1)
    counts += rng.random(len(cues)) < 0.1
    cells = [f"{option}{cue}" for cue in "1234" for option in "ab"]
    table = cue_table(cues).assign(
        participant=np.arange(people).repeat(trials),
        choice="A",
        search=[" ".join(cells[:count]) for count in counts],
        **validity_columns(VALIDITIES),
    )
    found = SearchFit(table, _person(table)).parameters(pd.DataFrame({"truth": truth}))
    found = found[found["parameter"] == "threshold"]
    yield Figure("Hard thresholds: correlation with the truth", found["estimate"].corr(found["truth"]), "")
    yield Figure("Hard thresholds: mean error", (found["estimate"] - found["truth"]).mean(), "")
    yield Figure("Hard thresholds: inside the interval", 100 * found.eval("low < truth < high").mean(), "%")


def run() -> Iterator[Figure]:
    rng, real = np.random.default_rng(0), boards()
    for name, trials in real.items():
        yield from _held_out(name, trials)
        yield from _choices(name, trials)
        yield from _closed_cells(name, trials, rng)
    yield from _hard_thresholds(rng)
    yield from _false_alarms(real["Walsh & Gluck"], rng)
