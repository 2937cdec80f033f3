"""How often the regression errs, on simulated people outside the model and on real ones. About ten minutes.

Small studies are each fitted from their trials. Larger ones are drawn, without replacement, from the scores of
large pools.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np
import pandas as pd

from cuelab.analysis import Settings, estimate
from cuelab.analysis.regression import Hypothesis, Regression, regress
from cuelab.stimuli import load_study

from .outsiders import Outsiders
from .published import DATA, real_people
from .timing import Figure

RUNS, POOLS, POOL, SEED = 400, 8, 1_000, 2027
SETTINGS = Settings(detrend=False)  # Simulated people do not speed up.
OUTCOMES = ("inference", "discrimination_rate", "best_cue")

STUDY = load_study("jekel2014-exp1")
RATES = {name: STUDY.environment(f"high_{name}") for name in ("discrimination_rate", "base_rate")}
TABLE_B1 = np.tile(STUDY.patterns("equal_rates"), (5, 1, 1))
WITH_CONFLICTS = np.vstack([TABLE_B1, np.tile(load_study("time-pressure").patterns("deadline"), (2, 1, 1))])


def two_conditions(
    count: int,
    within: bool,
    rng: np.random.Generator,
    change: Callable[[Outsiders], Outsiders] = lambda people: people,
    cues: np.ndarray = WITH_CONFLICTS,
    rate: str = "base_rate",
) -> pd.DataFrame:
    """`count` people in each. The first has a high discrimination rate, and the second this high `rate`."""
    first = Outsiders.draw(count, rng)
    second = change(first if within else Outsiders.draw(count, rng, first=count))
    return pd.concat(
        [
            first.trials(RATES["discrimination_rate"], cues, rng, condition="a"),
            second.trials(RATES[rate], cues, rng, condition="b"),
        ]
    )


def crossed(count: int, rng: np.random.Generator) -> pd.DataFrame:
    """Two groups with far apart strategies, each once with their sensitivity halved."""
    groups = Outsiders.draw(count, rng, 0.1), Outsiders.draw(count, rng, 0.7, first=count).adapted(count // 3)
    return pd.concat(
        (people.noisier() if noisy else people).trials(
            RATES["discrimination_rate"],
            WITH_CONFLICTS,
            rng,
            condition=f"{group}{noisy}",
            factor_group=group,
            factor_noise=noisy,
        )
        for (group, people), noisy in product(enumerate(groups), (0, 1))
    )


def rate(name: str, p: object, goal: str = "2.5 to 7%") -> Figure:
    return Figure(name, 100 * float(np.mean(np.less(p, 0.05))), "%", goal=goal)


def drawn(pool: Regression, outcome: str, term: str, size: int, rng: np.random.Generator) -> np.ndarray:
    """The p of studies of `size` people, equally many from each `POOL` that the scores hold."""
    groups = pool.scores["participant"].nunique() // POOL
    picks = [
        np.concatenate([group * POOL + rng.permutation(POOL)[: size // groups] for group in range(groups)])
        for _ in range(RUNS)
    ]
    return replace(pool, hypothesis=Hypothesis(outcome=outcome, term=term)).planned_p(np.array(picks))


def from_pools(rng: np.random.Generator) -> Iterator[Figure]:
    for noisy, within in product((False, True), (True, False)):
        change = Outsiders.noisier if noisy else lambda people: people
        pools = [
            estimate(two_conditions(POOL, within, rng, change), SETTINGS).regression for _ in range(POOLS)
        ]
        for size, outcome in product((60, 240 if noisy else 200), OUTCOMES):
            p = [drawn(pool, outcome, "condition", size, rng) for pool in pools]
            name = f"False alarms, {outcome}, {size} {'within' if within else 'between'}"
            yield rate(f"{name}, more noise", p, "at most 10%") if noisy else rate(name, p)
        for size in () if noisy or within else (40, 200, 1_000):
            people = [rng.permutation(2 * POOL)[:size] for _ in range(50)]
            studies = [
                pool.scores.loc[each, ["participant", "condition", "best_cue"]]
                for pool in pools
                for each in people
            ]
            factors = [regress(scores).effects.loc[0, "bayes_factor"] for scores in studies]
            yield Figure(
                f"Median Bayes factor against a difference, {size} between", 1 / np.median(factors), ""
            )
    pools = [estimate(crossed(POOL, rng), SETTINGS).regression for _ in range(POOLS)]
    for size, outcome in product((60, 240), OUTCOMES):
        p = [drawn(pool, outcome, "group:noise", size, rng) for pool in pools]
        yield rate(f"False alarms, {outcome}, group × noise, {size}", p, "at most 10%")


def refitted(studies: Iterator[pd.DataFrame], settings: Settings = SETTINGS) -> pd.DataFrame:
    return pd.concat(estimate(trials, settings).effects for trials in studies).set_index("outcome")


def small_studies(within: bool, rng: np.random.Generator) -> Iterator[Figure]:
    found = refitted(two_conditions(20 if within else 10, within, rng) for _ in range(RUNS))
    for outcome in OUTCOMES:
        yield rate(
            f"False alarms, {outcome}, 20 {'within' if within else 'between'}", found.loc[outcome, "p"]
        )


def power(rng: np.random.Generator) -> Iterator[Figure]:
    """Seven of 60 people change from the discrimination rate to the base rate, on Table B.1 under the same rates."""
    found = refitted(
        two_conditions(60, True, rng, lambda people: people.adapted(7), TABLE_B1, "discrimination_rate")
        for _ in range(RUNS)
    )
    yield rate("Power, inference", found.loc["inference", "p"], "40%")
    for outcome, truth in ("discrimination_rate", 7 / 60), ("base_rate", -7 / 60):
        own = found.loc[outcome]
        yield rate(f"Power, planned, {outcome}", (own["p"] / 2).where(own["estimate"] * truth > 0, 1), "70%")
        yield Figure(f"Mean estimate, {outcome}", own["estimate"].mean(), "", goal=f"{truth:.3f}")
        covered = (own["low"] < truth) & (truth < own["high"])
        yield Figure(f"Coverage, {outcome}", 100 * covered.mean(), "%", goal="95%")


def real(rng: np.random.Generator) -> Iterator[Figure]:
    if not DATA.is_dir():
        return

    def dealt(table: pd.DataFrame, size: int) -> pd.DataFrame:
        people = rng.permutation(table["participant"].unique())[:size]
        groups = table["participant"].map(dict(zip(people, "ab" * size, strict=False)))
        return table.assign(condition=groups).dropna(subset="condition")

    published = real_people()
    found = estimate(published["Rieskamp & Otto"], Settings(formula="condition * block"))
    test = found.effects.set_index(["outcome", "term"]).loc["best_cue", "condition:block"]
    for column in "estimate", "low", "high", "statistic", "p":
        yield Figure(f"Rieskamp & Otto, best_cue, environment × block: {column}", test[column], "")
    scores = found.scores[["participant", "block", "best_cue"]]
    tests = pd.concat(regress(dealt(scores, 40), "condition * block").effects for _ in range(RUNS))
    for term in "condition", "condition:block":
        yield rate(
            f"False alarms, their scores dealt at random, {term}", tests.loc[tests["term"] == term, "p"]
        )

    heck = published["Heck"]
    tests = refitted((dealt(heck, 40) for _ in range(RUNS)), Settings(measures=("choice",)))
    for outcome in "best_cue", "consistency":
        yield rate(f"False alarms, 40 of Heck's people dealt at random, {outcome}", tests.loc[outcome, "p"])
    splits = ([1], [2], [3], [4], [1, 2], [1, 3], [1, 4])
    tests = refitted(heck.assign(condition=heck["itemtype"].isin(types)) for types in splits)
    yield Figure(
        "Findings where Heck's trials are dealt by type", (tests["p_adjusted"] < 0.05).sum(), "", goal="0"
    )


def run() -> Iterator[Figure]:
    parts = power, from_pools, partial(small_studies, True), real, partial(small_studies, False)
    for number, part in enumerate(parts):
        yield from part(np.random.default_rng([SEED, number]))
