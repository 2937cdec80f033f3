"""Observed beside predicted responses, for each type of trial."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ...data import cue_array
from ...data.trials import OPTIONS
from ...modelling.arrays import Floats, Ints, row_codes
from ...stimuli.patterns import spell
from ...stimuli.situations import SHOWN
from .evidence import Evidence
from .names import CASE

COLUMNS = [
    *("type", "trials", "share_a", "time", "confidence"),
    *("predicted_choice", "predicted_time", "predicted_confidence"),
]


def response_table(evidence: Evidence, chances: Floats, predicted: Mapping[str, Floats]) -> pd.DataFrame:
    """From each cell's `chances` of shape (cell, option), and its `predicted` time and confidence.

    The letters are as in the type's first trial in the table. B and the rest get columns where there are more than two.
    """
    cells = evidence.cells
    trials = cells.per_type(cells.trials)
    kind = evidence.kind[cells.first_trial[row_codes(cells.type)[1]]]
    examples = row_codes(evidence.kind)[1]
    by_letter = np.argsort(evidence.order[examples], axis=1)[kind]
    expected = np.transpose([cells.per_type(cells.trials * each) for each in chances.T])
    observed, expected = (
        np.take_along_axis(each, by_letter, axis=1).T / trials for each in (cells.type_chosen, expected)
    )
    columns = {
        "type": _type_names(evidence, examples)[kind],
        "trials": trials.astype(int),
        "share_a": observed[0],
        "predicted_choice": expected[0],
    }
    if len(observed) > 2:
        for option, letter in enumerate(OPTIONS[1 : len(observed)].lower(), 1):
            columns |= {f"share_{letter}": observed[option], f"predicted_{letter}": expected[option]}
    for name, measure in cells.measures.items():
        count = cells.per_type(measure.count)
        count[count == 0] = np.nan
        columns[name] = measure.unit_mean[cells.type_unit] + cells.per_type(measure.total) / count
        if name in predicted:
            columns[f"predicted_{name}"] = cells.per_type(measure.count * predicted[name]) / count
    table = evidence.units[CASE].iloc[cells.type_unit].reset_index(drop=True)
    return table.assign(**columns).reindex(columns=list(dict.fromkeys([*CASE, *COLUMNS, *columns])))


def _type_names(evidence: Evidence, examples: Ints) -> np.ndarray:
    """The table's own names for these trials' types; where it has none, the patterns spelt out."""
    rows = evidence.trials.filter(regex=f"^({SHOWN})$").iloc[examples]
    graded = bool(evidence.units["graded"].any())
    names = rows.reindex(columns=["type"])["type"].astype(object).fillna("").astype(str).to_numpy(object)
    if (unnamed := names == "").any():
        shapes = evidence.repertoire.pattern_shapes
        for row, cues in zip(np.flatnonzero(unnamed), cue_array(rows[unnamed]), strict=True):
            count, options = shapes[evidence.pattern[examples[row]]]
            names[row] = spell(cues[:count, :options], graded)
    return np.asarray(names)
