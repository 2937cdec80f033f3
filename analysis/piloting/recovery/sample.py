"""One sample of a recovery: people answer a study's trials, and their analysis is set beside the truth."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from ....data import InputError
from ....modelling import MEASURES, Environment, Model, Noise, People, measure_set
from ....modelling.arrays import Floats
from ....modelling.behaviour import conflicts
from ....stimuli import Study, counterbalancing, environments
from ....stimuli.patterns import distinct
from ....stimuli.selection.crowd import kinds_of
from ...classification import Classification, Settings, classify
from ...classification.names import CASE
from ...estimation.estimate import Estimate, estimate_beside
from ..people import Cast, Crowd, size, usual_models
from ..simulation import play

MOST_PARTICIPANTS = 100_000
SAMPLE = 3000
"""People in each condition by default, so that a share near 85% of one kind has a standard error of 1 point."""
BOARD_SAMPLE = 500
"""Fewer on boards, where every opening is simulated and fitted."""
TRIALS_READ = 2000
"""Of a condition's trials, to find the conflicts that it shows."""
UNSHOWN = ("sensitivity", "lapse", "weight_spread")
"""These parameters serve the fit, and no finding rests on them."""
PARAMETERS = ["condition", "people", "model", "parameter", "true", "estimate", "low", "high", "mmml"]


@dataclass(frozen=True)
class Scenario:
    """Whom to simulate, and on how many trials."""

    participants: int | None = None
    """For each constant model, with as many graded people in all. By default 3,000 people a condition."""
    models: tuple[Model | str, ...] = ()
    measures: tuple[str, ...] = MEASURES
    noise: Noise = field(default_factory=Noise)
    error_rates: tuple[float, ...] = ()
    """Of constant people; by default the noise's."""
    repeats: tuple[int, ...] = ()
    """How often each pattern is shown; by default as in the study."""
    people: str = "both"
    """`graded`, `constant` or `both`."""
    like: Estimate | None = None
    """People like these, in place of those kinds."""
    trials: tuple[int, ...] = ()
    """In place of `repeats` where trials are adaptive or random: their number in a block."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "measures", measure_set(self.measures))
        for name in "error_rates", "repeats", "trials":
            object.__setattr__(self, name, tuple(np.atleast_1d(getattr(self, name)).tolist()))
        kinds_of(self.people)
        if self.participants is not None and not 1 <= self.participants <= MOST_PARTICIPANTS:
            raise InputError(f"Recovery takes 1 to {MOST_PARTICIPANTS:,} participants for each model.")
        if any(count < 1 for count in (*self.repeats, *self.trials)):
            raise InputError("Each pattern is shown at least once.")

    def kinds(self, study: Study) -> tuple[str, ...]:
        """Those who can take part in the study. Preferences follow no rule, so all who have them are graded."""
        if self.like:
            return ("like",)
        return ("graded",) if study.cues.preferences else kinds_of(self.people)

    def people_of_a_kind(self, study: Study) -> int:
        if self.participants is None:
            boards = any(study.setting(condition).board.closed for condition in study.conditions)
            return (BOARD_SAMPLE if boards else SAMPLE) // len(self.kinds(study))
        return self.participants * len(usual_models(study, "constant", self.models))

    def crowd(self, study: Study, kind: str, count: int, rng: np.random.Generator) -> list[People]:
        """About so many people of one kind, equally many with each model."""
        if self.like:
            return self.like.draw(count, rng)
        models = usual_models(study, kind, self.models)
        return [People.draw(model, -(-count // len(models)), rng, self.noise) for model in models]


def analysed(
    study: Study, scenario: Scenario, count: int, rng: np.random.Generator
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Simulate `count` people of each kind in each condition, and analyse them as one sample.

    The first table has a row for each person and `analysis` (estimate or mmml), with the true and the found
    mechanism and rule; k models that tie have a `weight` of 1/k each. The second has a row for each parameter.
    """
    crowds = {kind: scenario.crowd(study, kind, count, rng) for kind in scenario.kinds(study)}
    crowd = [people for own in crowds.values() for people in own]
    cells = [replace(counterbalancing(study)[0], conditions=(each.name,)) for each in study.conditions]
    persons = np.arange(size(crowd)).repeat(len(cells))
    cast = Cast.of(crowd, np.column_stack([persons] * len(cells)))
    simulation = play(study, cells, cast, rng, analysed_only=True)

    # Simulated times have neither outliers nor a trend, and no class depends on the misfit test.
    settings = Settings(scenario.models, scenario.measures, winsorise=False, detrend=False, misfit="chi2")
    classification = classify(simulation.trials, settings, by_id=True)
    found = estimate_beside(classification, simulation.trials, settings)
    kinds = np.repeat(list(crowds), [size(own) for own in crowds.values()])
    truth = simulation.truth.assign(people=kinds[persons]).set_index(CASE)
    for name, trials in simulation.trials.groupby("condition").head(TRIALS_READ).groupby("condition"):
        for parameter, values in _behaviour(crowd, trials).items():
            truth.loc[truth.index.get_level_values("condition") == name, parameter] = values
    truth["trials"] = simulation.trials.groupby(CASE).size()

    estimated, best = found.strategies, classification.best
    calls = pd.concat(
        [
            estimated.assign(analysis="estimate", weight=1.0, stated=estimated["inference_probability"]),
            best.assign(analysis="mmml", weight=1 / best.groupby(CASE)["model"].transform("size")),
        ]
    )[[*CASE, "analysis", "weight", "inference", "integration", "stated"]]
    known = truth[["people", "trials"]].join(truth[["inference", "integration"]].add_suffix("_true"))
    return calls.join(known, on=CASE), _parameters(truth, found, classification)


def _behaviour(crowd: Crowd, trials: pd.DataFrame) -> dict[str, Floats]:
    """What is true of each person on these trials: `best_cue` or, among preferences, each cue's weight."""
    environment, _, cues = max(environments(trials), key=lambda each: len(each[1]))
    if environment.preferences:
        return {f"weight_{cue}": own for cue, own in enumerate(_weights(crowd, environment).T, 1)}
    patterns, codes, _ = distinct(cues, environment)
    option = conflicts(patterns, environment)
    shown = np.flatnonzero(option >= 0)
    if not len(shown):
        return {}
    best = np.vstack([people.predict(patterns[shown], environment).best for people in crowd])
    sides = best[:, np.arange(len(shown)), option[shown]] / best.sum(axis=2)
    return {"best_cue": np.average(sides, axis=1, weights=np.bincount(codes)[shown])}


def _weights(crowd: Crowd, environment: Environment) -> Floats:
    """A cue's weight is the lead of an option that is best on that cue alone, which is what confidence follows."""
    count = len(environment.validities)
    cues = -np.ones((count, count, environment.options))
    cues[np.arange(count), np.arange(count), 0] = 1
    return np.vstack([people.predict(cues, environment).confidence for people in crowd])


def _parameters(truth: pd.DataFrame, found: Estimate, classification: Classification) -> pd.DataFrame:
    """True beside recovered values: the estimate's with their intervals, and MM-ML's for the true rule."""
    truth = truth[truth["integration"] != "random"].drop(columns=["trials", *UNSHOWN], errors="ignore")
    names = truth.select_dtypes("number").columns.tolist()
    table = truth.reset_index().melt(
        [*CASE, "people", "inference", "integration"], names, "parameter", "true"
    )
    table = table.dropna(subset="true")
    # Where two rules share a parameter's name, the estimate puts the rule's name before it.
    longer = table["integration"] + "_" + table["parameter"]
    estimated = found.parameters_named({*names, *longer.unique()})
    estimated = estimated.reindex(columns=[*CASE, "parameter", "estimate", "low", "high"])
    estimated = estimated.set_index([*CASE, "parameter"])
    table["key"] = longer.where(longer.isin(estimated.index.unique("parameter")), table["parameter"])
    table = table.join(estimated, on=[*CASE, "key"])
    table["model"] = table["inference"] + "+" + table["integration"]
    if (table["people"].eq("constant") & table["parameter"].ne("best_cue")).any():
        fits = pd.concat([classification.delta_fits.assign(integration="delta"), classification.fits])
        free = [name for name in names if name in fits]
        fits = fits.dropna(subset=free, how="all").sort_values("bic", kind="stable")
        fits = fits.drop_duplicates([*CASE, "integration"])
        fitted = fits.melt([*CASE, "integration"], free, "parameter", "mmml")
        table = table.merge(fitted, how="left")
    return table.reindex(columns=PARAMETERS)
