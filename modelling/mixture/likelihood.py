"""Every candidate's likelihood of the responses of a few units. Trials of one pattern are summed first."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.sparse import csr_array

from ..arrays import Floats, Ints, single
from ..fitting.cells import Cells, Measure
from ..prediction import LEAST_CHANCE
from .candidates import Candidates
from .measures import EFFECT_SD, log_gain, relative

PATTERNS = 64
"""Worked on at a time."""
MOST_SHARED = 512
"""Patterns × options. If a group saw no more, they are predicted once for all its units."""
SPARSE = 0.1
"""A table with a smaller share of entries is multiplied faster as a sparse one."""
MOMENTS = ("_x", "_xx", "_xy")
"""The sums of a measure's prediction x, of its square, and of its product with the measure."""
TINY = 1e-30


@dataclass(frozen=True, eq=False)
class Likelihood:
    choices: Floats
    """Shape (unit, noise level, variant), relative to the unit's best candidate."""
    log_best: Floats
    """That candidate's log likelihood."""
    hits: Floats
    """Shape (unit, variant): how many choices went to the option that the variant favours; ties share one."""
    gains: dict[str, Floats]
    """For time and confidence, the relative likelihood if it follows each variant, each count of cues, or nothing."""

    @staticmethod
    def of(candidates: Candidates, cells: Cells, units: Ints, shared: Ints | None = None) -> "Likelihood":
        """For these sorted `units` of the `cells`. `shared` are the sorted patterns of their whole group."""
        if shared is not None and len(shared) * candidates.options > MOST_SHARED:
            shared = None
        parts = list(chunks(cells.unit, cells.pattern, units, shared))
        if len(parts) == 1:
            totals = _sums(candidates, cells, parts[0])
        else:
            totals = {}
            for chunk in parts:
                for name, part in _sums(candidates, cells, chunk).items():
                    if name not in totals:
                        totals[name] = np.zeros((len(units), part.shape[1]), part.dtype)
                    totals[name][chunk.rows] += part
        gains = {
            name: _gains(candidates, [totals[name + sum_of] for sum_of in MOMENTS], measure, units)
            for name, measure in cells.measures.items()
        }
        logs = totals["logs"].reshape(len(units), *candidates.shape)
        log_best = logs.max(axis=(1, 2))
        return Likelihood(relative(logs, log_best), log_best.astype(float), totals["hits"], gains)


def _sums(candidates: Candidates, cells: Cells, chunk: "Chunk") -> dict[str, Floats]:
    """Over the `chunk`'s trials of each of its units: the log chances, the hits and each measure's `MOMENTS`."""
    log_chances, favourites, predictors = _predicted(candidates, tuple(chunk.patterns))
    chosen = chunk.table(single(cells.chosen[chunk.cells]))
    counted = chosen if cells.uses_choice else 0 * chosen
    found = {"logs": counted @ log_chances, "hits": chosen @ favourites}
    for name, measure in cells.measures.items():
        count, total = (chunk.table(each[chunk.cells, None]) for each in (measure.count, measure.total))
        if isinstance(count, np.ndarray) and (count == count[0]).all():
            count = count[:1]  # All had the same trials, so one row stands for them.
        x, squares = predictors[name]
        for sum_of, moment in zip(MOMENTS, (count @ x, count @ squares, total @ x), strict=True):
            found[name + sum_of] = moment
    return found


@lru_cache(maxsize=1)  # One block of units after another tends to have seen the same patterns.
def _predicted(candidates: Candidates, patterns: tuple[int, ...]) -> tuple[Floats, Floats, dict[str, Floats]]:
    """The log chances and the `favoured` options, one row a pattern × option; each measure's predictors and squares."""
    chances, *predicted = candidates.predict(np.array(patterns))
    rows = len(patterns) * candidates.options
    favourites = favoured(chances).reshape(rows, -1)
    np.log(np.maximum(chances, LEAST_CHANCE, out=chances), out=chances)
    both = map(np.hstack, zip(predicted, candidates.cue_counts(np.array(patterns)), strict=True))
    predictors = {name: np.array([x, x**2]) for name, x in zip(("time", "confidence"), both, strict=True)}
    return chances.reshape(rows, -1), favourites, predictors


def favoured(chances: Floats) -> Floats:
    """1 for each variant's likeliest option by the `chances`, shared among ties: (pattern, option, variant)."""
    one = chances[:, :, chances.shape[2] // 2]
    best = one >= one.max(axis=1, keepdims=True) - 1e-6
    return np.asarray(best / best.sum(axis=1, keepdims=True, dtype=np.float32))


def _gains(candidates: Candidates, moments: list[Floats], measure: Measure, units: Ints) -> Floats:
    """From the `MOMENTS` of these `units`. The first two may have one row for all."""
    x, xx, xy = moments
    count, squares = measure.unit_count[units[: len(x)], None], measure.unit_squares[units, None]
    spread = xx - x**2 / np.maximum(count, 1)
    varies = (spread > 1e-10 * xx + 1e-12) & (count > 2)
    spread = single(spread) * varies
    # A rule's variants share the slope's prior, so one whose predictions hardly vary predicts little.
    rules, cue_counts = len(candidates.rules), x.shape[1] - candidates.shape[1]
    rule = np.r_[candidates.kind % rules, rules + np.arange(cue_counts)]
    same_rule = np.eye(rule.max() + 1, dtype=np.float32)[rule]
    typical = spread @ same_rule / np.maximum(varies @ same_rule, 1)
    g = spread * (single(count * EFFECT_SD**2 / np.maximum(typical, TINY)) @ same_rule.T)
    correlation = single(xy) * (varies / np.maximum(np.sqrt(spread), TINY))
    correlation /= single(np.maximum(np.sqrt(squares), TINY))
    logs: np.ndarray = np.zeros((len(units), len(rule) + 1), np.float32)
    logs[:, :-1] = log_gain(correlation, single(count), g)
    return relative(logs, logs.max(axis=1))


@dataclass(frozen=True)
class Chunk:
    """Some of the patterns that a few units saw."""

    patterns: Ints
    rows: Ints | slice
    """The places among the units of those who saw any of them."""
    cells: Ints
    row: Ints
    column: Ints
    """Each cell's place among `rows` and among `patterns`."""

    def table(self, values: Floats) -> csr_array | Floats:
        """From `values` of shape (cell, option) to the shape (row, pattern × option); sparse if that is faster."""
        options = values.shape[1]
        cell, option = np.nonzero(values)
        places = self.row[cell], self.column[cell] * options + option
        shape = self.row.max() + 1, len(self.patterns) * options
        if len(cell) < SPARSE * np.prod(shape):
            return csr_array((values[cell, option], places), shape)
        table = np.zeros(shape, values.dtype)
        np.add.at(table, places, values[cell, option])
        return table


def chunks(unit: Ints, pattern: Ints, units: Ints, shared: Ints | None = None) -> Iterator[Chunk]:
    """The cells of some sorted `units`, from each cell's sorted `unit` and its `pattern`.

    With `shared`, which are sorted patterns that include theirs, there is one chunk of those.
    """
    first, last = np.searchsorted(unit, [units[0], units[-1] + 1])
    cells = first + np.flatnonzero(np.isin(unit[first:last], units))
    patterns, step = (np.unique(pattern[cells]), PATTERNS) if shared is None else (shared, len(shared))
    place = np.searchsorted(patterns, pattern[cells])
    for start in range(0, len(patterns), step):
        inside = (start <= place) & (place < start + step)
        present, row = np.unique(unit[cells[inside]], return_inverse=True)
        rows = slice(None) if len(present) == len(units) else np.searchsorted(units, present)
        yield Chunk(patterns[start : start + step], rows, cells[inside], row, place[inside] - start)
