"""How alike the trials of the cells are that a test compares."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import coo_array, csr_array

from ...data import cue_array, numbered
from ...modelling.arrays import Floats, Ints, row_codes, signs
from ...stimuli.situations import distinct_trials

VARIED = 10
"""With this many different patterns, no single one decides a cell's scores."""
ALIKE = 0.5
"""The least overlap at which cells count as having had the same."""
_CIRCUMSTANCES = {
    "validities": r"v\d+",
    "rates": "base_rate|discrimination_rate|redundancy",
    "deadline": "deadline",
    "board": "board|opening_limit|options",
}


@dataclass(frozen=True, eq=False)
class Overlap:
    """What the rows of a table of scores were shown: tables of counts, each of shape (row, kind of thing)."""

    person: Ints
    patterns: coo_array
    kinds: coo_array
    circumstances: dict[str, coo_array]

    @staticmethod
    def of(trials: pd.DataFrame, row: Ints, person: Ints) -> "Overlap":
        """`row` is each trial's row of scores, and `person` each of those rows' person."""

        def counted(codes: Ints) -> coo_array:
            table = coo_array((np.ones(len(row)), (row, codes)), shape=(len(person), codes.max() + 1))
            table.sum_duplicates()
            return table

        stated = {name: trials.filter(regex=f"^({columns})$") for name, columns in _CIRCUMSTANCES.items()}
        circumstances = {
            name: counted(row_codes(*(own[column] for column in own))[0])
            for name, own in stated.items()
            if not own.empty
        }
        # Adaptive trials follow one rule in all cells, though they show each person other patterns.
        fixed = ~trials.reindex(columns=["adaptive"])["adaptive"].isin([1]).to_numpy()
        patterns, kinds = (counted((codes + 1) * fixed) for codes in _patterns_and_kinds(trials))
        return Overlap(person, patterns, kinds, circumstances | {"patterns": patterns})

    def shared(self, cell: Ints) -> float:
        """The least share of patterns that two cells have in common. `cell` is each row's, or −1 to leave it out.

        Cells with many patterns, such as random ones, need only have the same kinds of them.
        """
        overlap, variety = self._morisita(self.patterns, cell)
        return max(overlap, self._morisita(self.kinds, cell)[0]) if variety >= VARIED else overlap

    def differing(self, cell: Ints) -> list[str]:
        """Which of validities, rates, deadline, board and patterns set these cells apart."""
        return [
            name for name, counts in self.circumstances.items() if self._morisita(counts, cell)[0] < ALIKE
        ]

    def _morisita(self, counts: coo_array, cell: Ints) -> tuple[float, float]:
        """The least overlap of two cells, 2λ₁₂/(λ₁₁ + λ₂₂), and the least effective number of things in one, 1/λ₁₁.

        λ is the chance that two trials of different people, one from each cell, show the same thing (Morisita's
        index). One match is added to both sides, so that cells in which nothing ever recurs count as alike.
        """
        kept = cell[counts.row] >= 0
        row, thing, count = counts.row[kept], counts.col[kept], counts.data[kept]
        own, person = pd.factorize(cell[row])[0], self.person[row]
        if own.max(initial=0) == 0:
            return 1.0, np.inf

        def matches(codes: np.ndarray) -> Floats:
            table = csr_array((count, (own, codes)))
            return np.asarray((table @ table.T).toarray())

        same = matches(thing) - matches(row_codes(person, thing)[0])
        pairs = matches(np.zeros_like(own)) - matches(person)
        several = pairs.diagonal() > 0
        chance = same.diagonal() / np.maximum(pairs.diagonal(), 1)
        usual = (chance + chance[:, None]) / np.maximum(1.0 * several + several[:, None], 1)
        return float(((same + 1) / (pairs * usual + 1)).min()), float(1 / max(chance.max(), 1e-9))


def _patterns_and_kinds(trials: pd.DataFrame) -> tuple[Ints, Ints]:
    """A number for each trial's pattern, and for its kind. Without cue columns, both are its type.

    A pattern says which options each cue favours, from the most valid cue down, and what stands beside a missing
    value. Its kind says whether the first cue discriminates, whether the count of cues agrees with the best cue
    that does, and how many good and bad values stand alone.
    """
    if not numbered(trials, "a"):
        types = pd.factorize(trials.reindex(columns=["type"])["type"], use_na_sentinel=False)[0]
        return types, types
    examples, trial = distinct_trials(trials)
    cues = cue_array(examples)
    validities = (
        examples.reindex(columns=[f"v{cue + 1}" for cue in range(cues.shape[1])]).fillna(0).to_numpy(float)
    )
    middle = (np.fmin.reduce(cues, axis=(0, 2)) + np.fmax.reduce(cues, axis=(0, 2)))[:, None] / 2
    order = np.argsort(-validities, kind="stable")[..., None]
    cues = np.take_along_axis(cues - middle, order, axis=1)

    visible = (~np.isnan(cues)).sum(axis=2, keepdims=True)
    favoured = signs(cues - np.nansum(cues, axis=2, keepdims=True) / np.maximum(visible, 1))
    alone = signs(cues) * (visible == 1)
    marks = np.where(np.isnan(cues), np.nan, favoured + 2 * alone)
    options = row_codes(*marks.transpose(1, 0, 2).reshape(cues.shape[1], -1))[0].reshape(len(cues), -1)
    patterns = row_codes(*np.sort(options, axis=1).T)[0]

    tally = favoured.sum(axis=1)
    best = (3.0 ** -np.arange(cues.shape[1]) @ favoured).argmax(axis=1)[:, None] == np.arange(cues.shape[2])
    agreement = np.sign(tally[best] - np.where(best, -np.inf, tally).max(axis=1))
    kinds = row_codes(np.abs(favoured[:, 0]).max(axis=1), agreement, np.sign(alone.sum(axis=(1, 2))))[0]
    return patterns[trial], kinds[trial]
