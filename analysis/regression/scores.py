"""From trials to one score for each participant, cell and outcome."""

import numpy as np
import pandas as pd

from ...modelling.arrays import Ints, row_codes, sums
from ...modelling.fitting.cells import Cells
from ...modelling.mixture import Fit
from ...stimuli.hypothesis import OUTCOMES, Outcome
from ...stimuli.hypothesis.outcomes import declared
from ..classification import Settings
from ..classification.evidence import Evidence
from ..group.choices import is_rational
from ..process import SEARCH_PARAMETERS, SearchFit, search_measures
from .overlap import Overlap
from .plan import Plan
from .tables import Regression
from .unshrinking import unshrunk

MOST_CELLS = 100
"""With more, noise is learned for each condition instead."""


def regression_of(
    plan: Plan,
    evidence: Evidence,
    fit: Fit,
    search: SearchFit | None,
    settings: Settings,
    only: Outcome | None,
) -> Regression:
    """The regression of a `plan`, from the `evidence` of its trials under these `settings`.

    `fit` and `search` are by participant and condition. They are made anew if the plan has other cells. Without
    `search`, its parameters are not scored, and with `only` an outcome, the others may not be.
    """
    row = plan.rows_of(evidence.trials)
    unit, first = row_codes(row)
    cell = pd.factorize(plan.cell[row[first]], sort=True)[0]
    if cell.max() >= MOST_CELLS:
        cell = fit.group[evidence.unit[first]]
    estimated, reliability = pd.DataFrame(index=range(len(cell))), dict[str, float]()
    needs_mixture = not only or not (only.raw or only.name in SEARCH_PARAMETERS)
    if needs_mixture:
        if (len(cell), cell.max()) != (len(fit.group), fit.group.max()):
            responses = evidence.responses, evidence.uses_choice, evidence.options
            cells = Cells.tally(unit, evidence.pattern, evidence.kind, *responses)
            cleared = ~np.broadcast_to(fit.suspects, len(fit.group))[evidence.unit]
            fit = Fit(fit.candidates, cells, cell, fit.seed, suspects=sums(unit, cleared) == 0)
        estimated, reliability = unshrunk(fit, settings.models, only)
    if search:
        same = np.array_equal(unit, evidence.unit)
        estimated = estimated.join((search if same else SearchFit(evidence.trials, unit)).scores)
    scores = estimated.set_axis(row[first]).join(_raw(plan.trials, plan.row), how="right")
    if "opening_limit" in plan.trials and "best_cue" in scores:  # Under a limit, nobody meets a conflict.
        limited = plan.row[plan.trials["opening_limit"].notna()]
        scores["best_cue"] = scores["best_cue"].mask(scores.index.isin(limited))
    scores = scores.dropna(axis=1, how="all")
    outcomes = [declared(str(name)) for name in scores.columns]
    # The weights keep their place behind steepness, and a user's mechanisms theirs behind ours.
    outcomes.sort(key=lambda outcome: [*OUTCOMES].index(_listed_as(outcome)))
    table = plan.rows.join(scores[[outcome.name for outcome in outcomes]])
    overlap = Overlap.of(evidence.trials, row, pd.factorize(table["participant"])[0])
    return Regression(table, plan.formula, plan.hypothesis, outcomes, reliability, overlap, plan.notes)


def _listed_as(outcome: Outcome) -> str:
    if outcome.name in OUTCOMES:
        return outcome.name
    return "between" if outcome.kind == "mechanism" else "steepness"


def _raw(trials: pd.DataFrame, row: Ints) -> pd.DataFrame:
    """The raw measures: means over each row's trials, and for times the geometric mean."""
    marked = trials.reindex(columns=["timeout", "interrupted", "rt_prepared", "adaptive"]).isin([1])
    given = trials.reindex(columns=["rt", "confidence", "deadline"]).astype(float)
    timed = (
        (given["rt"] > 0) & (trials["source"] != "robot") & ~marked["interrupted"] & ~marked["rt_prepared"]
    )
    # Another lab's log may mark its timeouts without stating the deadline.
    limited = given["deadline"].notna() | marked["timeout"].groupby(trials["condition"]).transform("any")
    measures = search_measures(trials).assign(
        rational_choices=np.where(marked["adaptive"], np.nan, is_rational(trials)),
        timeouts=marked["timeout"].astype(float).where(limited),
        time=np.log(given["rt"].where(timed & ~marked["timeout"])),
        confidence=given["confidence"],
    )
    means = measures.groupby(row).mean()
    return means.assign(time=np.exp(means["time"]))
