"""The general monotone model (Dougherty & Thomas, 2012): the weights whose sum orders the most pairs rightly.

The fit is a step function of the weights, but along any line its steps can be found in one pass over the
pairs. The search climbs along such lines, and keeps the best weights for each number of cues.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numba import njit
from numpy.typing import ArrayLike, NDArray

from ..arrays import Floats, Ints
from .model import Rule, Table
from .rivals import LinearModel, linear_rule
from .samples import Samples, least_squares, ratio

MOST_PAIRS = 20_000
"""Weights are sought on a random choice of this many pairs, and then compared on all of them."""
MOST_CUES = 100
"""The search grows with the cube of their number."""
POINTS = 255
"""Tried on each line. An odd number keeps them off the ties at a weight of 0."""

Singles = NDArray[np.float32]


@dataclass
class GeMM(LinearModel):
    """With `bic`, minimise n·ln(1 − r²) + k·ln n over weights of which k are not 0; without, maximise τₐ.

    Here r = sin(π/2 · τₐ · (n − p − 1)/n) for p cues. There is no estimate from n ≤ p objects or p > 100, nor with
    `bic` where no weights beat the empty model, whose BIC is 0. Fitted, it has `weights_`, `tau_` and `bic_`.
    """

    bic: bool = True
    restarts: int = 3
    """How often the search starts again from disturbed weights, for each number of cues."""
    seed: int = 0

    def learn(self, train: Samples) -> Rule:
        samples, cues, objects = train.cues.shape
        fewest = cues + 2 if self.bic else cues + 1  # With one object fewer, r is 0 whatever the weights.
        if objects < fewest or cues > MOST_CUES:
            return Rule(np.full((samples, 1, cues), np.nan))
        candidates, taus = train.once(("gemm", self.restarts, self.seed), lambda: self._candidates(train))
        loss = _bic(taus, np.count_nonzero(candidates, axis=2), objects, cues) if self.bic else -taus
        weights = candidates[np.arange(samples), loss.argmin(axis=1)]
        return linear_rule(np.where(loss.min(axis=1, keepdims=True) < 0, weights, np.nan), train)

    def fit(self, cues: Table, criterion: ArrayLike) -> Self:
        super().fit(cues, criterion)
        objects = np.size(criterion)
        taus = _tau(self._count(cues, criterion).lead[0], objects)
        self.tau_ = float(taus[0])
        self.bic_ = float(
            _bic(taus, np.count_nonzero(self.rule_.weights[0], axis=1), objects, len(self.cues_))[0]
        )
        return self

    def _candidates(self, train: Samples) -> tuple[Floats, Floats]:
        """Weights (sample, number of cues, cue) on z scores, and their τₐ on all pairs."""
        samples, cues, objects = train.cues.shape
        rng = np.random.default_rng(self.seed)
        noise = rng.standard_normal((self.restarts, cues, cues))
        if objects * (objects - 1) // 2 <= MOST_PAIRS:
            first, second = np.triu_indices(objects, 1)
        else:
            first, second = rng.integers(objects, size=(2, MOST_PAIRS))
        scores = ratio(train.cues - train.cues[..., :1], train.deviations[..., None]).astype(np.float32)
        starts = least_squares(train.correlations).copy()
        candidates = np.empty((samples, cues, cues))
        for sample, criterion in enumerate(train.criterion):
            truth = np.sign(criterion[first] - criterion[second]).astype(np.float32)
            differences = (scores[sample].take(first, axis=1) - scores[sample].take(second, axis=1)) * truth
            candidates[sample] = _search(differences, starts[sample], noise)
        candidates *= train.deviations[:, None] > 0
        leads = [linear_rule(candidates[:, size], train).count(train).lead for size in range(cues)]
        return candidates, _tau(np.hstack(leads), objects)


def _tau(lead: Ints, objects: int) -> Floats:
    return lead / (objects * (objects - 1) / 2)


def _bic(tau: Floats, used: Ints, objects: int, cues: int) -> Floats:
    r = np.sin(np.pi / 2 * tau * max(objects - cues - 1, 0) / objects)
    bic: Floats = objects * np.log1p(-(r**2)) + used * np.log(objects)
    return bic


@njit(cache=True, nogil=True)
def _search(differences: Singles, start: Floats, noise: Floats) -> Floats:
    """The best weights found for 1, 2, … cues. `differences` (cue, pair) are positive where a cue is right."""
    cues, pairs = differences.shape
    best, leads = np.zeros((cues + 1, cues)), np.full(cues + 1, -pairs - 1)
    sums, places = np.empty(pairs, np.float32), np.empty(pairs, np.uint16)
    _climb(differences, start.copy(), best, leads, sums, places)
    for restart in range(len(noise) + 1):
        for size in range(1, cues + 1):
            _climb(differences, _grown(differences, best[size - 1], sums, places), best, leads, sums, places)
        for size in range(cues - 1, 0, -1):
            _climb(differences, _pruned(differences, best[size + 1], sums), best, leads, sums, places)
        if restart < len(noise):
            for size in range(2, cues + 1):
                disturbed = _disturbed(best[size], noise[restart, size - 1], size)
                _climb(differences, disturbed, best, leads, sums, places)
    return best[1:]


@njit(cache=True)
def _climb(
    differences: Singles,
    weights: Floats,
    best: Floats,
    leads: Ints,
    sums: Singles,
    places: NDArray[np.uint16],
) -> None:
    """Improve one weight at a time among those that are not 0, and keep the result if it is a record."""
    lead = _lead(differences, weights, sums)
    cue = settled = 0
    while settled < len(weights):
        settled += 1
        if weights[cue] != 0:
            better, step = _line(sums, differences[cue], places)
            if better > lead:
                weights[cue] += step
                _lead(differences, weights, sums)
                lead, settled = better, 1
        cue = (cue + 1) % len(weights)
    size = 0
    for weight in weights:
        size += weight != 0
    if lead > leads[size]:
        leads[size] = lead
        for cue in range(len(weights)):
            best[size, cue] = weights[cue]


@njit(cache=True)
def _grown(differences: Singles, weights: Floats, sums: Singles, places: NDArray[np.uint16]) -> Floats:
    """The weights with the one further cue that helps most."""
    weights = weights.copy()
    _lead(differences, weights, sums)
    most, chosen, weight = -len(sums) - 1, 0, weights[0]
    for cue in range(len(weights)):
        if weights[cue] == 0:
            lead, step = _line(sums, differences[cue], places)
            if lead > most:
                most, chosen, weight = lead, cue, step
    weights[chosen] = weight
    return weights


@njit(cache=True)
def _pruned(differences: Singles, weights: Floats, sums: Singles) -> Floats:
    """The weights without the cue that is missed least."""
    most, chosen = -len(sums) - 1, weights.copy()
    for cue in range(len(weights)):
        if weights[cue] != 0:
            fewer = weights.copy()
            fewer[cue] = 0
            lead = _lead(differences, fewer, sums)
            if lead > most:
                most, chosen = lead, fewer
    return chosen


@njit(cache=True)
def _disturbed(weights: Floats, noise: Floats, size: int) -> Floats:
    """The largest `size` of the weights after adding noise to all."""
    noisy = weights.copy()
    for cue in range(len(weights)):
        noisy[cue] += 0.5 * noise[cue] / np.sqrt(size)
    kept = noisy.copy()
    for cue in range(len(weights)):
        larger = 0
        for other in noisy:
            larger += abs(other) > abs(noisy[cue])
        if larger >= size:
            kept[cue] = 0
    return kept


@njit(cache=True, error_model="numpy")
def _lead(differences: Singles, weights: Floats, sums: Singles) -> int:
    """Right minus wrong pairs. Scales the weights to length 1, and leaves each pair's weighted sum in `sums`."""
    length = 0.0
    for weight in weights:
        length += weight**2
    sums.fill(0)
    for cue in range(len(weights)):
        if weights[cue] != 0:
            weights[cue] /= np.sqrt(length)
            single, row = np.float32(weights[cue]), differences[cue]
            for pair in range(len(sums)):
                sums[pair] += single * row[pair]
    lead = 0
    for pair in range(len(sums)):
        lead += (sums[pair] > 0) - (sums[pair] < 0)
    return lead


@njit(cache=True, error_model="numpy")
def _line(sums: Singles, slopes: Singles, places: NDArray[np.uint16]) -> tuple[int, float]:
    """The best lead of sums + t · slopes, and the middle of the first run of t that reaches it.

    A pair changes sides at t = −sum/slope. Those points are binned on t/(1 + |t|), which maps the line
    to −1…1, apart for rising and falling pairs.
    """
    half, lead = np.float32(POINTS / 2), 0
    for pair in range(len(sums)):
        value, slope = sums[pair], slopes[pair]
        turn = (-value if slope > 0 else value) / (abs(value) + abs(slope))
        # A pair with slope 0 lands at the end of the line, where it never changes sides.
        place = np.int32(turn * half + half if slope != 0 and abs(turn) <= 1 else np.float32(POINTS))
        places[pair] = 2 * place + (slope < 0)
        far_left = -slope if slope != 0 else value
        lead += (far_left > 0) - (far_left < 0)
    turns = np.zeros(2 * POINTS + 2, np.int32)
    for pair in range(len(sums)):
        turns[places[pair]] += 1
    most, first, last = -len(sums) - 1, 0, 0
    for point in range(1, POINTS):
        lead += 2 * (turns[2 * point - 2] - turns[2 * point - 1])
        if lead > most:
            most, first, last = lead, point, point
        elif lead == most and last == point - 1:
            last = point
    middle = (first + last) // 2 / (POINTS / 2) - 1
    return most, middle / (1 - abs(middle))
