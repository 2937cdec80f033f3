"""Switches in real people, in the same people with their trials shuffled, and in simulated people."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import ndtr

from cuelab.analysis import Settings, estimate
from cuelab.analysis.estimation.sample import Sample, prepared
from cuelab.analysis.process.switches import Strategies, shares_of
from cuelab.data import cue_table

from .published import real_people
from .sample import validity_columns
from .timing import Figure

CHOICES = Settings(measures=("choice",))
VALIDITIES = np.array([0.8, 0.75, 0.7, 0.65, 0.6])
WADD, TTB = VALIDITIES - 0.5, 3.0 ** -np.arange(5)
PEOPLE, TRIALS, SHUFFLES, RUNS = 40, 200, 5, 3


def log_losses(trials: pd.DataFrame) -> tuple[float, float]:
    """Of each choice given the earlier ones: with switches, and by the estimate, in which nobody changes."""
    sample, changing, static = Sample.of(prepared(trials, CHOICES, None), 0), 0.0, 0.0
    for group in range(len(sample.conditions)):
        strategies, chain = Strategies.of(sample, group), None
        for share in shares_of(sample, group):
            choices = strategies.choices(sample, share)
            chain = chain or strategies.learn(choices)
            changing -= np.log(chain.course(choices, strategies.best_cue).predicted).sum()
    for block in sample.fit.weighed():
        prior = sample.fit.population.prior(sample.fit.candidates, sample.fit.group[block.units[0]])
        static -= (block.log_best + np.log((block.choices * prior).sum(axis=(1, 2)))).sum()
    return changing / len(sample.evidence.unit), static / len(sample.evidence.unit)


def _switchers(trials: pd.DataFrame) -> pd.Series:
    return estimate(trials, CHOICES).switches["probability"] > 0.5


def _real(rng: np.random.Generator) -> Iterator[Figure]:
    for name, trials in real_people().items():
        changing, static = log_losses(trials)
        yield Figure(
            f"{name}: log loss, against {static:.3f} without switches", 100 * (changing / static - 1), "%"
        )
        yield Figure(f"{name}: switchers", 100 * _switchers(trials).mean(), "%")
        order = trials.groupby("participant")["trial"]
        shuffled = [
            _switchers(trials.assign(trial=order.transform(rng.permutation))) for _ in range(SHUFFLES)
        ]
        yield Figure(f"{name}: switchers once shuffled", 100 * np.mean(shuffled), "%", goal="at most 5%")


def simulated(
    rng: np.random.Generator,
    first: np.ndarray,
    second: np.ndarray,
    errors: np.ndarray,
    lifelike: bool = False,
) -> pd.DataFrame:
    """People with `first` and `second` weights in the halves, each of shape (person, cue), and each trial's `errors`.

    `lifelike` people are outside the model: they have weights of their own, and err by a probit of the lead's root.
    """
    people, trials = len(first), len(errors)
    cues = rng.choice([-1.0, 1.0], (people, trials, len(VALIDITIES), 2))
    weights = np.where(np.arange(trials)[:, None] < trials / 2, first[:, None], second[:, None])
    if lifelike:
        weights = weights * rng.lognormal(0, 0.25, (people, 1, len(VALIDITIES)))
    lead = ((cues[..., 0] - cues[..., 1]) * weights).sum(axis=-1).round(9) / weights.sum(axis=-1) / 2
    sureness = 2 * ndtr(np.sqrt(np.abs(lead)) / (3 * errors)) - 1 if lifelike else 1 - 2 * errors
    return cue_table(cues.reshape(-1, *cues.shape[2:])).assign(
        participant=[f"{person:03}" for person in np.arange(people).repeat(trials)],
        trial=np.tile(np.arange(trials) + 1, people),
        choice=np.where(rng.random(lead.shape) < 0.5 + np.sign(lead) * sureness / 2, "A", "B").ravel(),
        **validity_columns(VALIDITIES),
    )


def _simulated(rng: np.random.Generator, lifelike: bool) -> Iterator[Figure]:
    kind, steady = "Lifelike people" if lifelike else "People with 10% errors", np.full(TRIALS, 0.1)
    mixed = np.resize([WADD, TTB], (PEOPLE, len(WADD)))
    for count in PEOPLE, PEOPLE // 2, PEOPLE // 10:
        changes = np.arange(PEOPLE) < count
        halves = np.where(changes[:, None], WADD, mixed), np.where(changes[:, None], TTB, mixed)
        found = pd.concat(estimate(simulated(rng, *halves, steady, lifelike)).switches for _ in range(RUNS))
        switchers, name = found[changes[found.index]], f"{kind}, {count} of {PEOPLE} go from WADD to TTB"
        yield Figure(f"{name}: found", 100 * (switchers["probability"] > 0.5).mean(), "%", goal="70%")
        yield Figure(f"{name}: trials off, median", (switchers["trial"] - TRIALS / 2 - 1).abs().median(), "")
        if count < PEOPLE:
            yield Figure(
                f"{name}: others", 100 * (found["probability"][~changes[found.index]] > 0.5).mean(), "%"
            )
    for name, errors in {
        "errors fall from 35% to 5%": np.linspace(0.35, 0.05, TRIALS),
        "errors drop from 30% to 5% halfway": np.repeat([0.3, 0.05], TRIALS // 2),
        "guessing in the first quarter": np.where(np.arange(TRIALS) < TRIALS / 4, 0.5, 0.1),
    }.items():
        rate = np.mean([_switchers(simulated(rng, mixed, mixed, errors, lifelike)) for _ in range(RUNS)])
        yield Figure(f"{kind}, {name}: switchers", 100 * rate, "%", goal="at most 5%")


def run() -> Iterator[Figure]:
    rng = np.random.default_rng(0)
    yield from _real(rng)
    for lifelike in False, True:
        yield from _simulated(rng, lifelike)
