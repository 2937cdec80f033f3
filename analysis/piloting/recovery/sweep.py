"""A study's recovery for each error rate and length, and beside it that of other patterns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from ....data import InputError
from ....stimuli import Goal, Study, load_study
from ....stimuli.phases import Test
from ....stimuli.review import infers
from ....stimuli.sections.keys import MOST_TRIALS
from ....stimuli.sections.settings import Overrides
from ....stimuli.selection import select_for_study
from ...work import Progress
from . import tables
from .sample import Scenario, analysed

BATCH = 1_000_000
"""Trials that are simulated and analysed at a time."""
TABLE_B1, SELECTED = "Table B.1", "selected patterns"


@dataclass(frozen=True)
class Recovery:
    """Each table but the verdicts has condition, people, error_rate and `length`. Intervals are of 95%."""

    summary: pd.DataFrame
    """See `tables.summary`."""
    confusion: pd.DataFrame
    """true_model, classified_as, share, low, high, and MM-ML's share as mmml."""
    parameters: pd.DataFrame
    """For each simulated person and parameter: model, parameter, true, estimate, low, high, mmml."""
    verdicts: pd.DataFrame
    """See `tables.verdicts`. In the weakest condition, `reference_value` is that of the `reference` design."""
    reference: str
    """`Table B.1`, `selected patterns`, or nothing if the study was compared with neither."""
    study: Study
    scenario: Scenario
    seed: int
    length: str
    """The column that says how long a session is: `repeats` or, for adaptive and random trials, `trials`."""
    usual: tuple[float, int]
    """The error rate and length closest to the noise's and the study's own. The verdicts are for these."""

    @property
    def deltas(self) -> pd.DataFrame:
        """true_delta and MM-ML's fitted_delta for each simulated user of Δ-inference."""
        rows = self.parameters[self.parameters["parameter"] == "delta"].reset_index(drop=True)
        settings = rows[["condition", "error_rate", self.length]]
        return settings.assign(true_delta=rows["true"], fitted_delta=rows["mmml"])

    def at_usual(self, table: pd.DataFrame) -> pd.DataFrame:
        """A `table`'s rows for the usual error rate and length."""
        rate, length = self.usual
        return table[(table["error_rate"] == rate) & (table[self.length] == length)]


def recover(
    study: Study | Path | str,
    scenario: Scenario | None = None,
    seed: int = 0,
    progress: Progress = None,
    compare: bool = True,
) -> Recovery:
    """Simulate the people of a `scenario` in each condition of a `study`, analyse them, and see who is recovered.

    A hit is the true mechanism or rule being the most probable or, for MM-ML, having the best BIC. Models that the
    trials cannot tell apart are therefore missed. With `compare`, the weakest condition is run again on the same
    number of trials from Table B.1 of Jekel et al. (2014) or, where that does not suit it, on selected patterns.
    """
    study, scenario = load_study(study), scenario or Scenario()
    scenario = replace(scenario, measures=study.measures(scenario.measures))
    length = "repeats" if study.repeats else "trials"
    own = sum(getattr(phase, length) for phase in study.tests)
    if scenario.trials if study.repeats else scenario.repeats:
        raise InputError(f"The analysed phase of {study.name} is sized by {length}, so vary those.")
    lengths = sorted(set(map(int, getattr(scenario, length) or [own])))
    rates = sorted(set(scenario.error_rates or [scenario.noise.error_rate]))
    if _trials(_resized(study, length, lengths[-1])) > 2 * MOST_TRIALS:
        raise InputError(
            f"{lengths[-1]} {length} are far more than a session of {MOST_TRIALS:,} trials can hold."
        )
    usual = (
        min(rates, key=lambda rate: abs(rate - scenario.noise.error_rate)),
        min(lengths, key=lambda count: abs(count - own)),
    )

    runs, parts = list(product(rates, lengths)), []
    for done, (rate, count) in enumerate(runs, 1):
        resized = _resized(study, length, count)
        noisy = replace(scenario, noise=replace(scenario.noise, error_rate=rate))
        # Each run has a stream of its own, which the other runs do not change.
        calls, parameters = _run(resized, noisy, [seed, round(rate * 1e6), count])
        found = tables.summary(calls), tables.confusion(calls), parameters
        parts.append([_keyed(table, rate, length, count) for table in found])
        if (rate, count) == usual:
            verdicts = tables.verdicts(calls, parameters, not study.cues.preferences)
            verdicts, reference = _compared(resized, noisy, verdicts, seed) if compare else (verdicts, "")
        if progress:
            progress(done, len(runs))
    summary, confusion, parameters = (pd.concat(each, ignore_index=True) for each in zip(*parts, strict=True))
    return Recovery(summary, confusion, parameters, verdicts, reference, study, scenario, seed, length, usual)


def _keyed(table: pd.DataFrame, rate: float, length: str, count: int) -> pd.DataFrame:
    return table[tables.KIND].assign(error_rate=rate, **{length: count}).join(table.drop(columns=tables.KIND))


def _run(study: Study, scenario: Scenario, seed: list[int]) -> tuple[pd.DataFrame, pd.DataFrame]:
    rng, people = np.random.default_rng(seed), scenario.people_of_a_kind(study)
    trials = people * len(scenario.kinds(study)) * len(study.conditions) * _trials(study)
    batches = 1 + trials // BATCH
    samples = [analysed(study, scenario, -(-people // batches), rng) for _ in range(batches)]
    calls, parameters = (pd.concat(each, ignore_index=True) for each in zip(*samples, strict=True))
    return tables.scored(calls, infers(study)), parameters


def _trials(study: Study) -> int:
    """How many are analysed in a condition, at most."""
    patterns = max(len(condition.patterns) for condition in study.conditions)
    return sum(phase.blocks * (phase.repeats * patterns + phase.trials) for phase in study.tests)


def _resized(study: Study, length: str, count: int) -> Study:
    """The study with so many repeats or trials, shared among its analysed phases as its own are."""
    sizes = np.array([getattr(phase, length) for phase in study.tests])
    scaled = iter(np.diff(np.rint(sizes.cumsum() * count / sizes.sum()), prepend=0).astype(int).tolist())
    phases = [phase.model_copy(update={length: next(scaled)}) for phase in study.tests]
    return study.model_copy(
        update={"phases": tuple(phase for phase in phases if phase.repeats or phase.trials)}
    )


def on_patterns(study: Study, patterns: Mapping[str, Sequence[str]], repeats: int) -> Study:
    """The conditions of a `study` that have `patterns`, with one test phase that shows these `repeats` times."""
    first = study.tests[0]
    kept = {name: getattr(first, name) for name in ("confidence", *Overrides.model_fields)}
    conditions = [
        study.condition(name).model_copy(update={"patterns": tuple(own)}) for name, own in patterns.items()
    ]
    phase = Test(kind="test", repeats=repeats).model_copy(update=kept)
    return study.model_copy(update={"conditions": tuple(conditions), "phases": (phase,), "hypothesis": None})


def _compared(
    study: Study, scenario: Scenario, verdicts: pd.DataFrame, seed: int
) -> tuple[pd.DataFrame, str]:
    """The verdicts with the reference's values, and its name. A study on Table B.1 is its own reference."""
    weakest = str(verdicts.fillna({"value": 0}).groupby("condition", sort=False)["value"].mean().idxmin())
    own, setting = study.condition(weakest).patterns, study.setting(weakest)
    cues, patterns = setting.cues, load_study("jekel2014-exp1").conditions[0].patterns
    if study.repeats and set(own) == set(patterns):
        return verdicts.assign(
            reference_value=verdicts["value"].where(verdicts["condition"] == weakest)
        ), TABLE_B1
    suits_b1 = (cues.count, setting.options, cues.missing) == (4, 2, 1) and not (
        cues.scale or cues.preferences
    )
    count = len(patterns) if suits_b1 else len(own) or Goal.of(cues.scale).patterns
    repeats = max(round(_trials(study) / count), 1)
    if not suits_b1:
        goal = Goal(count, repeats, scenario.models, scenario.measures, scenario.noise)
        [selection] = select_for_study(on_patterns(study, {weakest: own}, repeats), goal, seed).values()
        patterns = tuple(selection.spelt)
    run = _run(on_patterns(study, {weakest: patterns}, repeats), scenario, [seed])
    found = tables.verdicts(*run, not cues.preferences)[["question", "condition", "value"]]
    compared = verdicts.merge(found.rename(columns={"value": "reference_value"}), how="left")
    return compared, TABLE_B1 if suits_b1 else SELECTED
