"""Exchange search for the patterns with the least summed pairwise Bhattacharyya error."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from ...modelling.arrays import Bools, Floats, Ints

UNSEPARATED = 100.0
"""The cost of a pair that no choice separates. It outweighs any error, and a missing indicator outweighs it."""
NO_INDICATOR = 1e5
NEGLIGIBLE = 1e-3


class Problem(NamedTuple):
    roots: Floats
    """(pattern, rival, option): the square root of the probability of choosing it."""
    choice: NDArray[np.uint8]
    """(pattern, rival): a code for the options that it favours."""
    repeats: int
    predicted: Floats
    """(pattern, measure, rival), for time and confidence."""
    weights: Floats
    """Per measure, the distance for each unit of squared difference between two contrasts."""
    pairs: Ints
    separate: Bools
    """Which pairs must differ in a choice."""
    indicator: Bools
    indicators: int
    stakes: Floats
    """What it costs to confuse each pair of rivals."""
    overlap: NDArray[np.float32]
    """(pair of sampled people, pattern): the Bhattacharyya coefficient of their responses, with all repeats."""
    overlap_weight: float


@njit(cache=True)
def _overlaps(overlap: NDArray[np.float32], kept: Ints) -> Floats:
    """For each pattern, the summed overlap of the sampled pairs if it joins `kept`."""
    total = np.zeros(overlap.shape[1])
    for pair in range(len(overlap)):  # By index, this is several times as fast as over the rows.
        left = 1.0
        for pattern in kept:
            left *= overlap[pair, pattern]
        if left > NEGLIGIBLE:
            for pattern in range(len(total)):
                total[pattern] += left * overlap[pair, pattern]
    return total


@njit(cache=True, inline="always")
def _choice_overlap(roots: Floats, pattern: int, i: int, j: int) -> float:
    """The Bhattacharyya coefficient Σ √(p q) of two rivals' choices on one showing of a pattern."""
    total = 0.0
    for option in range(roots.shape[2]):
        total += roots[pattern, i, option] * roots[pattern, j, option]
    return total


@njit(cache=True)
def _best_addition(problem: Problem, kept: Ints, current: int) -> tuple[int, float]:
    """The pattern that completes `kept` at the least cost, and that cost. `current` wins ties."""
    roots, choice, repeats, predicted, weights, pairs, separate, indicator, indicators = problem[:9]
    sampled = problem.overlap_weight * _overlaps(problem.overlap, kept)
    patterns, measures, rivals = predicted.shape
    size = len(kept) + 1
    sums, products = np.zeros((measures, rivals)), np.zeros((measures, rivals, rivals))
    low, high = np.full((measures, rivals), np.inf), np.full((measures, rivals), -np.inf)
    distance, apart = np.zeros(len(pairs)), np.zeros(len(pairs), np.bool_)
    taken = np.zeros(patterns, np.bool_)
    lacking = indicators
    for pattern in kept:
        taken[pattern] = True
        lacking -= indicator[pattern]
        for m in range(measures):
            for i in range(rivals):
                x = predicted[pattern, m, i]
                sums[m, i] += x
                low[m, i], high[m, i] = min(low[m, i], x), max(high[m, i], x)
                for j in range(i, rivals):
                    products[m, i, j] += x * predicted[pattern, m, j]
        for pair in range(len(pairs)):
            i, j = pairs[pair, 0], pairs[pair, 1]
            distance[pair] -= repeats * np.log(_choice_overlap(roots, pattern, i, j))
            apart[pair] |= choice[pattern, i] != choice[pattern, j]

    # The pairs closest in choices come first, so that most candidates are dropped after a few terms.
    order = np.argsort(distance, kind="mergesort")
    scale, total, squares = np.empty_like(sums), np.empty_like(sums), np.empty_like(sums)
    best, least = current, np.inf
    for step in range(patterns):
        pattern = (current + step) % patterns
        cost = sampled[pattern] + NO_INDICATOR * max(lacking - indicator[pattern], 0)
        if taken[pattern] or cost >= least:
            continue
        for m in range(measures):
            for i in range(rivals):
                x = predicted[pattern, m, i]
                spread = max(high[m, i], x) - min(low[m, i], x)
                scale[m, i] = 1 / spread if spread > 1e-6 else 0.0
                total[m, i] = sums[m, i] + x
                squares[m, i] = (products[m, i, i] + x * x - total[m, i] ** 2 / size) * scale[m, i] ** 2
        for pair in order:
            i, j = pairs[pair, 0], pairs[pair, 1]
            between = distance[pair]
            for m in range(measures):
                cross = products[m, i, j] + predicted[pattern, m, i] * predicted[pattern, m, j]
                cross = (cross - total[m, i] * total[m, j] / size) * scale[m, i] * scale[m, j]
                between += weights[m] * (squares[m, i] + squares[m, j] - 2 * cross)
            cost += problem.stakes[pair] * np.exp(-between) * _choice_overlap(roots, pattern, i, j) ** repeats
            if separate[pair] and not apart[pair] and choice[pattern, i] == choice[pattern, j]:
                cost += UNSEPARATED
            if cost >= least:
                break
        if cost < least * (1 - 1e-9):
            best, least = pattern, cost
    return best, least


def _descend(problem: Problem, chosen: Ints, most_steps: int) -> tuple[float, int]:
    """Exchange one pattern at a time, in place, until none helps. Returns the cost and the steps taken."""
    unchanged = step = 0
    cost = np.inf
    while unchanged < len(chosen) and step < most_steps:
        slot = step % len(chosen)
        best, cost = _best_addition(problem, np.delete(chosen, slot), int(chosen[slot]))
        unchanged = unchanged + 1 if best == chosen[slot] else 1
        chosen[slot] = best
        step += 1
    return cost, step


def exchange(problem: Problem, size: int, rng: np.random.Generator) -> Ints:
    """Descend from a random set, then again and again from the best set with some of its patterns replaced."""
    patterns = len(problem.choice)
    # The effort is counted in steps, never in seconds, so that a seed gives the same result on any computer.
    work = patterns * (max(len(problem.pairs), 1) + len(problem.overlap) / 8)
    steps = max(3 * size, min(500 * size, int(5e8 / work)))
    best, least = rng.choice(patterns, size, replace=False), np.inf
    while steps >= size:
        kept = rng.permutation(best)[rng.integers(1, size + 1) :]
        fresh = rng.choice(np.delete(np.arange(patterns), kept), size - len(kept), replace=False)
        chosen = np.concatenate([kept, fresh])
        cost, taken = _descend(problem, chosen, steps)
        steps -= taken
        if cost < least * (1 - 1e-9):
            best, least = chosen, cost
    return best
