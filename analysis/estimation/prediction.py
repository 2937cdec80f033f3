"""Predicting trials that the fit has not seen."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import xlogy

from ...data import InputError
from ...data.trials import OPTIONS
from ...modelling.arrays import Floats, highest
from ...modelling.fitting.cells import Cells
from ...modelling.fitting.comparison import Comparison
from ...modelling.mixture import Candidates, Fit
from ...stimuli.situations import SHOWN, STATED
from ..classification import Settings
from ..classification.evidence import Evidence, identify
from ..classification.names import CASE
from .sample import Sample, prepared

MOST_CROSS_VALIDATED = 200
"""Participants, drawn at random from a larger sample."""


def chances(
    trials: pd.DataFrame, sample: Sample, settings: Settings, predictions: pd.DataFrame | None
) -> pd.DataFrame:
    """Each option's posterior probability of being chosen in these `trials`, by the people of the `sample`."""
    evidence, fitted = sample.evidence, sample.fit.candidates
    if trials.empty:
        return pd.DataFrame(index=trials.index, columns=list(OPTIONS[: fitted.options]), dtype=float)
    unit, cells = _units(trials, evidence.units), evidence.cells
    seen, new = (table.filter(regex=f"^({SHOWN}|{STATED})$") for table in (evidence.trials, trials))
    if predictions is None and (absent := _absent_cues(new, seen[np.isin(evidence.unit, unit)])):
        raise InputError(f"The trials to predict have no column {absent[0]}.")
    new = new.assign(condition=evidence.units["condition"].to_numpy()[unit]).reset_index(drop=True)
    # What the new trials do not state, such as the validities, is as in the person's other trials.
    stated = seen.filter(regex=f"^({STATED})$").drop(columns=new.columns, errors="ignore")
    new = new.join(stated.iloc[cells.first_trial[cells.starts][unit]].reset_index(drop=True))
    pattern, order, _, repertoire = identify(pd.concat([seen, new], ignore_index=True), settings, predictions)

    candidates = Candidates.of(repertoire, infers=len(fitted.mechanisms) > 1)
    if (candidates.rules, candidates.shape) != (fitted.rules, fitted.shape):
        raise InputError("These trials are of another kind (binary or graded) than those that were fitted.")
    found = sample.fit.chances(unit, pattern[len(seen) :], candidates)
    by_letter = np.take_along_axis(found, np.argsort(order[len(seen) :], axis=1), axis=1)
    return pd.DataFrame(by_letter, trials.index, list(OPTIONS[: candidates.options]))


def _absent_cues(new: pd.DataFrame, seen: pd.DataFrame) -> list[str]:
    """They would pass for missing values. Trials with validities of their own may have fewer cues."""
    cues = "1" if "v1" in new else r"\d+"
    needed = seen.filter(regex=f"^[ab]{cues}$").dropna(axis=1, how="all").columns
    return [name for name in needed if name not in new]


def _units(trials: pd.DataFrame, units: pd.DataFrame) -> np.ndarray:
    keys = [key for key in CASE if key in trials and trials[key].notna().any()]
    known = pd.MultiIndex.from_frame(units[keys].astype(str)) if "participant" in keys else None
    if known is None or not known.is_unique:
        raise InputError("The trials to predict need a participant, and a condition if people had several.")
    unit = known.get_indexer(pd.MultiIndex.from_frame(trials[keys].astype(str)))
    if (unit < 0).any():
        whose = " in ".join(map(str, trials[keys].iloc[unit.argmin()]))
        raise InputError(f"No trial of {whose} was fitted, so there is nothing to predict from.")
    return unit


def cross_validate(
    trials: pd.DataFrame, evidence: Evidence, settings: Settings, predictions: pd.DataFrame | None
) -> pd.DataFrame:
    """Each unit's log loss and accuracy where its odd trials predict the even ones, and the reverse."""
    people = evidence.units["participant"].unique()
    if len(people) > MOST_CROSS_VALIDATED:
        drawn = np.random.default_rng(settings.seed).permutation(len(people))[:MOST_CROSS_VALIDATED]
        evidence = prepared(trials[trials["participant"].isin(people[drawn])], settings, predictions)
    paper, candidates = evidence.measured(settings), Candidates.of(evidence.repertoire)
    condition = pd.factorize(evidence.units["condition"], sort=True)[0]
    odd = pd.Series(evidence.unit).groupby(evidence.unit).cumcount().to_numpy() % 2 == 0

    scores = np.zeros((2, 2, len(evidence.units)))
    for training in odd, ~odd:
        cells, held_out = evidence.cells_of(training), evidence.cells_of(~training)
        ours = Fit(candidates, cells, condition, settings.seed).chances(cells.unit, cells.pattern)
        for score, chance in zip(scores, (ours, _best_models(paper.cells_of(training), paper)), strict=True):
            best = highest(chance.round(6))
            hits = (held_out.chosen * best).sum(axis=1) / best.sum(axis=1)
            score += held_out.per_unit(np.array([-xlogy(held_out.chosen, chance).sum(axis=1), hits]))
    count = evidence.cells.unit_trials
    log_loss, accuracy = (scores / count).transpose(1, 2, 0).reshape(2, -1)
    table = evidence.units[CASE].assign(trials=count.astype(int))
    table = table.merge(pd.DataFrame({"method": ["estimate", "mmml"]}), how="cross")
    return table[[*CASE, "method", "trials"]].assign(log_loss=log_loss, accuracy=accuracy)


def _best_models(cells: Cells, paper: Evidence) -> Floats:
    """Each cell's chances by MM-ML, ties averaged. Half an error and half a hit keep ε from being 0."""
    strategies = [each for each in paper.repertoire.strategies if not each.saturated]
    # Half of a person's trials may leave a type, or with a single trial the person, without any.
    with np.errstate(divide="ignore", invalid="ignore"):
        comparison = Comparison(cells, replace(paper.repertoire, strategies=strategies))
    found = np.zeros(cells.chosen.shape)
    for strategy, weight in zip(strategies, comparison.best / comparison.best.sum(axis=0), strict=True):
        if weight.any():
            predicted = comparison.optimum(strategy.predicts)[1]
            errors = cells.per_unit(cells.trials - cells.hits(predicted))
            decided = cells.per_unit(cells.trials * (predicted.others > 0))
            rate = np.minimum(((errors + 0.5) / (decided + 1))[cells.unit], 1 - 1 / cells.options)
            found += weight[cells.unit, None] * predicted.chances(rate)
    return found
