"""Is `estimate` right? On real people's choices, and on simulated people who keep or break its assumptions."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import expit
from statsmodels.genmod.families import Binomial
from statsmodels.genmod.generalized_linear_model import GLM

from cuelab.analysis import Estimate, Settings, classify, estimate
from cuelab.data import cue_array

from .published import DATA, real_people
from .sample import KINDS, PAPER, Sample, table_b1
from .timing import Figure

STUDIES, PEOPLE, SEED = 40, 60, 2027


def logistic_regression(training: pd.DataFrame, held_out: pd.DataFrame, penalty: float) -> pd.Series:
    """For each person, on the cues' differences as shares of their range, with a ridge penalty."""
    span = np.ptp(cue_array(training))
    chance = pd.Series(np.nan, held_out.index)
    for person, own in training.groupby("participant"):
        model = GLM(
            (own["choice"] == "A").to_numpy(float), -np.diff(cue_array(own))[..., 0] / span, Binomial()
        )
        weights = model.fit_regularized(alpha=penalty / len(own), L1_wt=0).params
        rows = held_out["participant"] == person
        chance[rows] = expit(-np.diff(cue_array(held_out[rows]))[..., 0] / span @ weights)
    return chance


def parameter(found: Estimate, name: str) -> pd.DataFrame:
    return found.parameters[found.parameters["parameter"] == name].reset_index(drop=True)


def held_out(trials: pd.DataFrame, settings: Settings) -> dict[str, float]:
    """Odd trials predict even ones and the reverse. The regression gets the penalty that predicts best."""
    halves = trials[trials["trial"] % 2 == 1], trials[trials["trial"] % 2 == 0]
    chose_a = trials["choice"] == "A"

    def log_loss(chances: list[pd.Series]) -> float:
        chance = pd.concat(chances)[trials.index]
        return float(-np.log(chance.where(chose_a, 1 - chance)).mean())

    estimates = [estimate(half, settings) for half in halves]
    penalties = (1, 0.25, 0.0625, 0.016)
    return {
        "estimate": log_loss([estimates[0].predict(halves[1]), estimates[1].predict(halves[0])]),
        "regression": min(
            log_loss([logistic_regression(*halves, each), logistic_regression(*halves[::-1], each)])
            for each in penalties
        ),
        "reliability": float(
            np.corrcoef([parameter(each, "best_cue")["estimate"] for each in estimates])[0, 1]
        ),
    }


def studies(
    kind: str, mechanisms: list[str], rng: np.random.Generator, count: int = STUDIES, times: str = "evidence"
) -> Iterator[tuple[Sample, pd.DataFrame]]:
    """Of `PEOPLE` each, on Table B.1 × 5."""
    for _ in range(count):
        sample = Sample.of(kind, PEOPLE, rng, mechanisms)
        yield sample, sample.trials(*table_b1(), times=times)


def missed(found: Estimate, sample: Sample) -> float:
    """Somebody who gets no strategy is missed too."""
    return float((found.people["inference"] != sample.mechanism).mean())


def covered(found: Estimate, sample: Sample, mechanisms: list[str]) -> list[float]:
    """How many intervals of the shares, and of the means, hold the population's value."""
    shares = found.shares.query("part == 'inference'")
    true = shares["name"].isin(mechanisms) / len(mechanisms)
    means = found.population.set_index("parameter")
    crowd = Sample.of(sample.kind, 4000, np.random.default_rng(0), mechanisms)
    crowd.trials(*table_b1(), repeats=1)
    truth = {
        "beside_plus": crowd.place[:, 0].mean(),
        "beside_minus": crowd.place[:, 1].mean(),
        "weight_1": crowd.weights[:, 0].mean(),
        "consistency": np.maximum(crowd.chance, 1 - crowd.chance).mean(),
        "best_cue": (crowd.lead[:, 2] < 0).mean(),  # The table's one conflict.
    }
    inside = [
        means.loc[name, "low"] - 1e-9 <= value <= means.loc[name, "high"] + 1e-9
        for name, value in truth.items()
    ]
    return [true.between(shares["low"], shares["high"]).mean(), *inside]


def real() -> Iterator[Figure]:
    for name, trials in real_people().items():
        for measures in [("choice",), ("choice", "time")] if "rt" in trials else [("choice",)]:
            found, on = held_out(trials, Settings(measures=measures)), f"{name}, {' and '.join(measures)}"
            yield Figure(
                f"Held-out log loss, {on}", found["estimate"], "", found["regression"], "Logistic regression"
            )
            yield Figure(f"Odd with even best_cue, {on}", found["reliability"], "")
            whole = estimate(trials, Settings(measures=measures))
            raw = whole.people["followed_best_cue"] / whole.people["conflicts"]
            yield Figure(
                f"best_cue with the raw share, {on}", parameter(whole, "best_cue")["estimate"].corr(raw), ""
            )
            typical = whole.population.query("parameter == 'steepness'")["estimate"].mean()
            yield Figure(f"Typical steepness, {on}", typical, "")


def simulated(count: int = STUDIES) -> Iterator[Figure]:
    rng = np.random.default_rng(SEED)
    for kind in KINDS:
        rows = []
        for sample, trials in studies(kind, PAPER, rng, count):
            found, best = estimate(trials), classify(trials, Settings(misfit="chi2")).best
            hits = (
                (best["inference"] == sample.mechanism[best["participant"]])
                .groupby(best["participant"])
                .mean()
            )
            alone = missed(estimate(trials, Settings(measures="choice")), sample)
            stated = 1 - found.people["inference_probability"].fillna(0).mean()
            rows.append([missed(found, sample), stated, alone, 1 - hits.mean()])
        ours, stated, alone, mmml = 100 * np.mean(rows, axis=0)
        yield Figure(f"The paper's five missed, {kind}", ours, "%", mmml, "MM-ML")
        yield Figure(f"As the probabilities state it, {kind}", stated, "%")
        yield Figure(f"Missed from choices alone, {kind}", alone, "%")

    for kind in KINDS[::2]:
        rows = [
            [missed(estimate(trials, Settings(measures=each)), sample) for each in ("choice,time", "choice")]
            for sample, trials in studies(kind, PAPER, rng, count, times="count")
        ]
        with_times, without = 100 * np.mean(rows, axis=0)
        yield Figure(
            f"Missed where times follow the count, {kind}", with_times, "%", without, "Choices alone"
        )

        called = pd.concat(
            estimate(trials).people["inference"] for _, trials in studies(kind, ["neutral"], rng, count)
        )
        yield Figure(f"Neutral people found, {kind}", 100 * (called == "neutral").mean(), "%", goal="70%")
        yield Figure(
            f"Called base rate, {kind}", 100 * (called == "base_rate").mean(), "%", goal="at most 15%"
        )

        spread = [
            (sample.place, estimate(trials)) for sample, trials in studies(kind, ["between"], rng, count)
        ]
        for side, (name, goal) in enumerate({"beside_plus": ".87", "beside_minus": ".75"}.items()):
            pairs = np.hstack(
                [[place[:, side], parameter(found, name)["estimate"]] for place, found in spread]
            )
            yield Figure(f"{name} with the truth, {kind}", np.corrcoef(pairs)[0, 1], "", goal=goal)

        for mechanisms in PAPER, ["negative"]:
            rows = [
                covered(estimate(trials), sample, mechanisms)
                for sample, trials in studies(kind, mechanisms, rng, count)
            ]
            names = "shares", "beside_plus", "beside_minus", "weight_1", "consistency", "best_cue"
            for name, rate in zip(names, 100 * np.mean(rows, axis=0), strict=True):
                yield Figure(
                    f"Intervals that cover, {name}, {len(mechanisms)} mechanisms, {kind}",
                    rate,
                    "%",
                    goal="90%",
                )


def run() -> Iterator[Figure]:
    if DATA.is_dir():
        yield from real()
    yield from simulated()
