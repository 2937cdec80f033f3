"""The stopping rule that take-the-best and Δ-inference share."""

import numpy as np

from .arrays import ROUNDING, Floats, Ints
from .prediction import Prediction


def threshold(delta: Floats | float) -> Floats:
    """What a difference must exceed to decide: one that equals Δ but for rounding does not.

    Δ and the differences are in standardised units (z, or shares of a range).
    """
    limit: Floats = np.asarray(delta, dtype=float) + ROUNDING
    return limit


def deciding_cue(differences: Floats, delta: Floats | float = 0.0) -> tuple[Ints, Floats]:
    """Search the last axis in order for the first difference beyond Δ, which broadcasts against it.

    Returns that cue's position and the sign of its difference; where none decides, the number of cues and 0.
    """
    decides = np.abs(differences) > threshold(delta)
    first = decides.argmax(axis=-1)
    signs = np.take_along_axis(np.sign(differences) * decides, first[..., None], axis=-1)[..., 0]
    return np.where(signs == 0, differences.shape[-1], first), signs


def eliminate(cues: Floats, validities: Floats, delta: Floats) -> Prediction:
    """Go cue by cue, and keep the options within Δ of the best of those left, until one is left.

    `cues` (…, cue, option) and `validities` (…, cue) are in search order; NaN stands for a cue or an option that a
    pattern lacks. `delta` is a share of the scale's range, and broadcasts against the leading axes.
    Time counts the cues seen. Confidence is the validity of the one that decided, or .5 if none did.
    """
    limit = 2 * threshold(delta)
    shape = np.broadcast_shapes(cues.shape[:-2], limit.shape)
    # The axes become (cue, option, …), since NumPy is slow to reduce along a short last one.
    cues = cues.reshape((1,) * (len(shape) + 2 - cues.ndim) + cues.shape)
    by_cue = np.ascontiguousarray(np.moveaxis(cues, (-2, -1), (0, 1)))
    left = np.broadcast_to(~np.isnan(by_cue[0]), (cues.shape[-1], *shape)).copy()
    time, confidence, searching = np.zeros(shape), np.full(shape, 0.5), np.ones(shape, bool)
    for values, validity in zip(by_cue, np.moveaxis(validities, -1, 0), strict=True):
        time += searching & ~np.isnan(validity)
        left &= ~(values < np.where(left, values, -np.inf).max(axis=0) - limit)
        decided = searching & (left.sum(axis=0, dtype=np.int8) == 1)
        confidence = np.where(decided, validity, confidence)
        searching ^= decided
        if not searching.any():
            break
    return Prediction(best=np.stack(list(left), axis=-1), time=time, confidence=confidence)
