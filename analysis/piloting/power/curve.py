"""Power against sample size, by running the planned test on simulated studies."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from ....data import InputError
from ....modelling import Noise
from ....modelling.arrays import Floats
from ....stimuli import Study, counterbalancing, load_study
from ....stimuli.hypothesis import Hypothesis
from ....stimuli.selection.crowd import kinds_of
from ...estimation import Estimate
from ...work import Progress
from ..people import Cast, Shares, as_simulated
from ..recovery.tables import wilson
from ..simulation import KEEP, expected_people
from .mix import checked, shares_of
from .pool import ALPHA, LARGER, NULL_LARGER, PEOPLE, Pool, alike, like_a_pilot, orders, pool_size

TARGETS = (0.8, 0.95)
SIZES = (4, 6, 9, 12, 16, 21, 27, 35, 45, 60, 80, 105, 140, 190, 250, 350, 500)
"""Participants in each group, until power is surely above the highest target or the pool is too small."""
FIRST_STUDIES = 100
NEAR = (0.6, 0.995)


@dataclass(frozen=True)
class PowerSettings:
    keep: float = KEEP
    """Within participants, the share who keep their strategy, of those whom two conditions' shares allow to."""
    noise: Noise = field(default_factory=Noise)
    studies: int = 4000
    """Simulated for each sample size that matters."""
    participants: tuple[int, ...] = ()
    """Total sample sizes to add to the curve."""
    seed: int = 0
    people: str = "constant"
    """With `graded`, users of WADD err more where the options are close; with `both`, half of them do."""
    like: Estimate | None = None
    """A pilot. With the study's conditions it gives the people, unless a mix does; else it gives the error rate."""

    def __post_init__(self) -> None:
        kinds_of(self.people)
        if not 0 <= self.keep <= 1:
            raise InputError(
                f"The chance of keeping a strategy lies between 0 and 1, and cannot be {self.keep:g}."
            )
        if not 100 <= self.studies <= 100_000:
            raise InputError("Simulate 100 to 100,000 studies for each sample size.")
        if len(self.participants) > 50 or not all(2 <= n <= 5_000 for n in self.participants):
            raise InputError("Give up to 50 sample sizes, each from 2 to 5,000.")


@dataclass(frozen=True)
class Power:
    """Sample sizes count everyone in the study. `test` is the hypothesis's outcome."""

    study: Study
    settings: PowerSettings
    mix: pd.DataFrame
    """The people assumed: condition, model, share and, if they change, share_at_end. Empty if they are a pilot's."""
    effect: pd.Series
    """The planned test's row of `Estimate.effects` among all simulated people."""
    curve: pd.DataFrame
    """test, participants, power, its 95% interval (low, high), and the number of `studies` simulated."""
    sample_sizes: pd.DataFrame
    """test, power, participants (empty if out of reach), its interval, `full_cells` (the next size that fills all
    counterbalancing cells equally), the test's `alpha`, `false_alarms` (how often a study of that size is
    significant when nobody's strategy differs) with its interval, and whether that is clearly `inflated`."""

    @property
    def hypothesis(self) -> Hypothesis:
        assert self.study.hypothesis
        return self.study.hypothesis


def power(
    study: Study | Path | str,
    mix: pd.DataFrame | None = None,
    settings: PowerSettings | None = None,
    progress: Progress = None,
) -> Power:
    """The power of the test that a `study`'s hypothesis plans, against sample size.

    The people are those whom the hypothesis expects, or those of a `mix` with the columns condition, model and
    share. Two large pools of them are simulated and analysed, one with the expected differences and one without.
    Studies are drawn from each with replacement, and tested by the regression that `classify` runs.
    """
    study, settings = load_study(study), settings or PowerSettings()
    if not study.hypothesis:
        raise InputError(
            f"{study.name} states no hypothesis, so there is no test to plan for. {how_to_state(study)}"
        )
    rng, like = np.random.default_rng(settings.seed), settings.like
    pilot, assumed = None, pd.DataFrame(columns=["condition", "model", "share"])
    if like and mix is None and {each.name for each in study.conditions} <= set(like.strategies["condition"]):
        pilot = like
    else:
        if like:
            settings = replace(settings, noise=replace(settings.noise, error_rate=_error_rate(like)))
        expected, assumed = _expected(study, mix, settings.people)

    def simulated(people: int, differing: bool) -> Pool:
        people += -people % len(orders(study))
        if pilot:
            return Pool.of(study, like_a_pilot(study, pilot, people, differing, rng), rng)
        shares = expected if differing else alike(expected)
        return Pool.of(study, Cast.dealt(study, people, shares, settings.noise, settings.keep, rng), rng)

    pool = simulated(pool_size(study, settings.participants), differing=True)
    curve = _curve(pool, len(study.groups), settings, rng)
    if progress:
        progress(1, 2)
    people = np.fmin(NULL_LARGER * _crossing(curve, "power", TARGETS[0]), pool.people)
    null = simulated(max(int(people), PEOPLE[0] // 2), differing=False)
    sizes = _sample_sizes(curve, null, study, settings, rng)
    if progress:
        progress(2, 2)
    for table in curve, sizes:
        table.insert(0, "test", study.hypothesis.outcome)
    return Power(study, settings, assumed, pd.Series(pool.regression.planned), curve, sizes)


def how_to_state(study: Study) -> str:
    """An example for this `study`. Its shares are only there to show the form."""
    names = [condition.name for condition in study.conditions]
    term, levels = "condition", names
    if study.factors:
        term, levels = study.factors[0].name, [level.name for level in study.factors[0].levels]
    test = f'term = "{term}"\ndirection = "{levels[-1]} > {levels[0]}"'
    if len(names) == 1:
        test = 'term = "block"\ndirection = "increase"'
    people = "\n".join(f'"{name}" = {{ ttb = 0.5, wadd = 0.5 }}' for name in names)
    return (
        "Add your own prediction, and the people whom you expect, to the study file in this form "
        f'(see docs/hypotheses.md):\n\n[hypothesis]\noutcome = "best_cue"\n{test}\n\n[hypothesis.people]\n{people}'
    )


def _error_rate(pilot: Estimate) -> float:
    consistency = pilot.parameters_named(["consistency"])["estimate"].mean()
    return round(float(np.clip(1 - consistency, 0, 0.5)), 2)


def _expected(
    study: Study, mix: pd.DataFrame | None, people: str
) -> tuple[Mapping[str, tuple[Shares, Shares]], pd.DataFrame]:
    """Each condition's people at its start and end, and the table that names them."""
    assert study.hypothesis
    if mix is not None:
        mix = checked(mix, study)
        shares = {name: as_simulated(own, study, people) for name, own in shares_of(mix).items()}
        return {name: (own, own) for name, own in shares.items()}, mix
    stated, later = study.hypothesis.people, study.hypothesis.people_at_end
    if not stated:
        raise InputError(
            f"The hypothesis of {study.name} does not say whom it expects. {how_to_state(study)}"
        )
    table = _as_mix(stated, study)
    if later:
        at_end = _as_mix({name.casefold(): own for name, own in (stated | later).items()}, study)
        table = table.merge(at_end, "outer", ["condition", "model"], suffixes=("", "_at_end")).fillna(0)
    return expected_people(study, people), table


def _as_mix(people: Mapping[str, Mapping[str, float]], study: Study) -> pd.DataFrame:
    rows = [(condition, *share) for condition, own in people.items() for share in own.items()]
    return checked(pd.DataFrame(rows, columns=["condition", "model", "share"]), study)


def _curve(pool: Pool, groups: int, settings: PowerSettings, rng: np.random.Generator) -> pd.DataFrame:
    """A size gets all the studies only if it was asked for, or if a first few leave its power near a target."""
    asked = {total - total % groups for total in settings.participants} - {0}
    rows, reached, least_z = [], False, -np.inf
    usual = {groups * each for each in SIZES if LARGER * groups * each <= pool.people}
    for count in sorted(usual | asked | {groups * SIZES[0]}):
        if reached and count not in asked:
            continue
        found, studies = pool.significant(count, FIRST_STUDIES, rng), FIRST_STUDIES
        if count in asked or NEAR[0] < found / studies < NEAR[1]:
            found += pool.significant(count, settings.studies - studies, rng)
            studies = settings.studies
        low, high = _interval(np.array(found / studies), studies, pool.margin(count))
        # Power's z grows at least as √n does. That still bounds it where all studies are significant.
        least_z = max(least_z, ndtri(low) / np.sqrt(count))
        low = np.minimum(ndtr(least_z * np.sqrt(count)), found / studies)
        rows.append((count, found / studies, float(low), float(high), studies))
        reached = reached or bool(low > TARGETS[-1])
    return pd.DataFrame(rows, columns=["participants", "power", "low", "high", "studies"])


def _interval(share: Floats, studies: int, margin: Floats | float) -> tuple[Floats, Floats]:
    """Wilson's interval for the drawing of studies, widened by the pool's `margin`: on the z scale, squares add."""
    z = ndtri(np.clip(share, 0.5 / studies, 1 - 0.5 / studies))
    low, high = (ndtri(np.clip(end, 0, 1)) for end in wilson(share, np.array(studies)))
    return ndtr(z - np.hypot(z - low, margin)), ndtr(z + np.hypot(high - z, margin))


def _sample_sizes(
    curve: pd.DataFrame, null: Pool, study: Study, settings: PowerSettings, rng: np.random.Generator
) -> pd.DataFrame:
    groups, cells, rows = len(study.groups), len(counterbalancing(study)), []
    for target in TARGETS:
        needed, low, high = (
            np.ceil(_crossing(curve, column, target) / groups - 1e-9) * groups
            for column in ("power", "high", "low")
        )
        count = int(needed) if needed > 0 else int(curve["participants"].max())
        alarms = np.array(null.significant(count, settings.studies, rng) / settings.studies)
        least, most = _interval(alarms, settings.studies, null.margin(count))
        sizes = {
            "participants": needed,
            "low": low,
            "high": high,
            "full_cells": np.ceil(needed / cells) * cells,
        }
        checks = {"false_alarms": float(alarms), "false_alarms_low": least, "false_alarms_high": most}
        rows.append({"power": target, **sizes, "alpha": ALPHA, **checks, "inflated": bool(least > ALPHA)})
    return pd.DataFrame(rows).astype(dict.fromkeys(sizes, "Int64"))


def _crossing(curve: pd.DataFrame, column: str, target: float) -> float:
    """The size at which a curve reaches the target. Power's normal quantile is close to linear in √n."""
    reached = np.flatnonzero(curve[column] >= target)
    if not len(reached):
        return np.nan
    around = curve.iloc[max(reached[0] - 1, 0) : reached[0] + 1]
    z = ndtri(around[column].clip(0.001, 0.999))
    return float(np.interp(ndtri(target), z, np.sqrt(around["participants"])) ** 2)
