"""The properties of an environment, and the simulated three-cue environments of Luan et al. (2014)."""

from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import ROUNDING, Floats
from ..errors import ModelError
from .samples import Samples, least_squares

DISPERSIONS = ("equal", "compensatory", "noncompensatory")


@dataclass(frozen=True)
class NormalEnvironment:
    """A criterion and cues that are jointly standard normal."""

    correlations: tuple[float, ...]
    """Each cue's ecological correlation."""
    intercorrelation: float | tuple[float, ...] = 0.0
    """One for all pairs of cues, or one for each in the order r₁₂, r₁₃, r₂₃."""

    @property
    def matrix(self) -> Floats:
        """The correlations of criterion and cues."""
        cues = len(self.correlations)
        pairs = cues * (cues - 1) // 2
        if np.size(self.intercorrelation) not in (1, pairs):
            raise ModelError(f"Give one intercorrelation, or one for each pair of cues ({pairs}).")
        upper = np.zeros((cues + 1, cues + 1))
        upper[np.triu_indices(cues + 1, 1)] = [*self.correlations, *np.resize(self.intercorrelation, pairs)]
        return upper + upper.T + np.eye(cues + 1)

    @property
    def possible(self) -> bool:
        matrix = self.matrix
        return bool(np.isfinite(matrix).all() and np.linalg.eigvalsh(matrix)[0] > ROUNDING)

    def check(self) -> None:
        if not self.possible:
            raise ModelError(
                "No variables can have these correlations with the criterion and with each other: "
                "their matrix is not positive definite."
            )

    def draw(self, samples: int, objects: int, rng: np.random.Generator) -> Samples:
        self.check()
        independent = rng.standard_normal((samples, len(self.correlations) + 1, objects))
        independent[:, 0].sort()  # by the criterion, as pair counting wants them
        return Samples(np.linalg.cholesky(self.matrix) @ independent)


def paper_environments() -> list[NormalEnvironment]:
    """746 three-cue environments, by a reconstruction of the paper's unstated constraints.

    The matrix is positive definite, and the second cue's semipartial correlation is at least as large as
    the absolute one of the third.
    """
    tenths = [step / 10 for step in range(10)]
    environments = []
    for correlations in combinations_with_replacement(tenths[:0:-1], 3):
        for intercorrelation in tenths:
            environment = NormalEnvironment(correlations, intercorrelation)
            if environment.possible:
                # With the criterion last, the last row of the Cholesky factor holds the semipartials.
                _, second, third, _ = np.linalg.cholesky(np.roll(environment.matrix, -1, axis=(0, 1)))[-1]
                if second >= abs(third) - ROUNDING:
                    environments.append(environment)
    return environments


def best_first(matrix: Floats) -> tuple[list[int], Floats]:
    """The cues by absolute ecological correlation, and the matrix in that order with negative cues reversed."""
    order = np.argsort(-np.abs(matrix[0, 1:]).round(12), kind="stable")
    places = np.append(0, order + 1)
    signs = np.where(matrix[0, places] < 0, -1.0, 1.0)
    return order.tolist(), matrix[np.ix_(places, places)] * np.outer(signs, signs)


def partial_correlations(matrix: Floats) -> Floats:
    """Each cue's correlation with the criterion, given the cues before it; NaN if they leave no variance."""
    left, partials = matrix.copy(), np.full(len(matrix) - 1, np.nan)
    for cue in range(1, len(matrix)):
        if left[cue, cue] > ROUNDING and left[0, 0] > ROUNDING:
            partials[cue - 1] = left[0, cue] / np.sqrt(left[0, 0] * left[cue, cue])
            left -= np.outer(left[cue], left[cue]) / left[cue, cue]
    return partials


def properties(matrix: Floats, equal_within: float = 0.0) -> dict[str, float | str]:
    """Appendix C's description of an environment, from the correlations of its criterion and cues.

    All but predictability (R²) concern the three best cues. Dispersion is "equal" if their correlations lie
    within `equal_within`: the paper takes 0 for simulated environments and .1 for real ones.
    """
    top = best_first(matrix)[1][:4, :4]
    correlations, partials = top[0, 1:], partial_correlations(top)
    among = np.abs(top[1:, 1:][np.triu_indices(len(correlations), 1)])
    described: dict[str, float | str] = {}
    for name, values in (("correlation", correlations), ("partial", partials)):
        described |= {f"{name}_{i + 1}": float(values[i]) if i < len(values) else np.nan for i in range(3)}
    if len(correlations) > 1 and np.ptp(correlations) <= equal_within + ROUNDING:
        dispersion = "equal"
    elif correlations[0] >= correlations[1:].sum() - ROUNDING:
        dispersion = "noncompensatory"
    else:
        dispersion = "compensatory"
    return described | {
        "redundancy": float(among.mean().round(12)) if among.size else np.nan,
        "dispersion": dispersion,
        "predictability": float(least_squares(matrix) @ matrix[0, 1:]),
        "sign_flips": int((partials < -ROUNDING).sum()),
    }


def dip(curve: ArrayLike) -> float:
    """How far a curve sinks below higher ground on both sides: 0 if it is single-peaked, plateaus allowed."""
    values = np.asarray(curve, dtype=float)
    rim = np.minimum(np.maximum.accumulate(values), np.maximum.accumulate(values[::-1])[::-1])
    return float((rim - values).max().round(12))
