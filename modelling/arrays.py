"""Array types. Cue values are `Floats` of shape (pattern, cue, option), on −1…+1, NaN where missing."""

from functools import reduce

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

MOST_OPTIONS = 8
ROUNDING = 1e-9
"""Two numbers of order 1 that differ by less than this are equal but for rounding."""


def single(values: np.ndarray) -> Floats:
    """In single precision, which halves the time and memory of large arrays."""
    return np.asarray(values, np.float32)


def signs(differences: Floats) -> Floats:
    """+1 for A, −1 for B, and 0 where the difference is only rounding error."""
    return np.where(np.abs(differences) > ROUNDING, np.sign(differences), 0.0)


def _by_option(values: np.ndarray) -> list[np.ndarray]:
    # NumPy reduces along a short last axis ten times more slowly than it combines these slices.
    return [values[..., option] for option in range(values.shape[-1])]


def sum_options(values: Floats | Ints) -> Floats:
    """The sum over the last axis."""
    return np.asarray(reduce(np.add, _by_option(values)))


def count_options(marked: Bools) -> Ints:
    """How many are marked along the last axis."""
    return np.asarray(reduce(np.add, _by_option(marked.view(np.int8))), np.int64)


def maximum(values: Floats) -> Floats:
    """The maximum over the last axis."""
    return np.asarray(reduce(np.maximum, _by_option(values)))


def highest(values: Floats) -> Bools:
    """Which options, along the last axis, have the highest value but for rounding."""
    least = maximum(values) - ROUNDING
    return np.stack([each >= least for each in _by_option(values)], axis=-1)


def lead(values: Floats) -> Floats:
    """The highest value along the last axis minus the second highest."""
    one, other, *rest = _by_option(values)
    first, second = np.maximum(one, other), np.minimum(one, other)
    for each in rest:
        first, second = np.maximum(first, each), np.maximum(second, np.minimum(first, each))
    return np.asarray(first - second)


def widened(values: np.ndarray, places: int, fill: float = 0) -> np.ndarray:
    """The values with `fill` after them, so that the last axis has so many `places`."""
    wide = np.full((*values.shape[:-1], places), fill, values.dtype)
    wide[..., : values.shape[-1]] = values
    return wide


def sums(groups: Ints, values: Floats | Ints | Bools | None = None) -> Floats:
    """The sum of the values, or their number, in each of the groups 0, 1, …"""
    return np.bincount(groups, values).astype(float, copy=False)


def starts_of(groups: Ints) -> Ints:
    """Where each run of equal numbers begins."""
    return np.flatnonzero(np.diff(groups, prepend=-1))


def row_codes(*columns: np.ndarray | pd.Series) -> tuple[Ints, Ints]:
    """Number the distinct rows in order of appearance; returns each row's number and each number's first row."""
    codes = np.zeros(len(columns[0]), np.int64)
    room = 1
    for column in columns:
        values, distinct = pd.factorize(column, use_na_sentinel=False)
        if room * len(distinct) > 2**62:
            codes, room = pd.factorize(codes)[0], len(codes)
        codes, room = codes * len(distinct) + values, room * len(distinct)
    codes = pd.factorize(codes)[0]
    return codes, np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1))


def groups_of(codes: Ints) -> list[Ints]:
    """The positions that hold each of the codes 0, 1, …"""
    return np.split(np.argsort(codes, kind="stable"), np.bincount(codes).cumsum()[:-1])


def in_shares(person: Ints, most: int) -> list[Ints]:
    """The positions of every so-manyth `person`, sorted by person, so that a share has about `most` or fewer."""
    count, order = min(-(-len(person) // most), person.max() + 1), np.argsort(person, kind="stable")
    return [order[rows] for rows in groups_of(person[order] % count) if len(rows)]
