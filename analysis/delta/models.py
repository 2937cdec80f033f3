"""The models of a comparison, by name."""

import re

from ...modelling.delta import (
    BayesianRegression,
    DeltaInference,
    GeMM,
    PairModel,
    Regression,
    TakeTheBest,
    Tallying,
)
from ...modelling.delta.inference import ORDERS
from ...modelling.errors import ModelError

MAIN_MODELS = (
    "delta_zero",
    "delta_peak",
    "take_the_best",
    "tallying",
    "regression",
    "bayesian_regression",
    "gemm",
    "gemm_without_bic",
)
REORDERED = tuple(f"delta_{delta}_{order}" for delta in ("zero", "peak") for order in ORDERS[1:])
MODELS = MAIN_MODELS + REORDERED
"""Those compared by default."""

_DELTA = re.compile(rf"delta_(zero|peak|per_cue|\d*\.?\d+)(?:_({'|'.join(ORDERS)}))?(_adjusted)?")
_LABELS = {
    "take_the_best": "take-the-best",
    "bayesian_regression": "Bayesian regression",
    "gemm": "GeMM",
    "gemm_without_bic": "GeMM without BIC",
    "peak": "Peak Δ",
    "per_cue": "one Δ for each cue",
    "zero": "Δ = 0",
}


def label(name: str) -> str:
    """A model's name as a reader would write it. A model of the user's own keeps its name.

    >>> label("delta_peak"), label("delta_0.1_tau_adjusted")
    ('Peak Δ', 'adjusted Δ = 0.1 (cues by tau)')
    """
    if not (match := _DELTA.fullmatch(name)):
        return _LABELS.get(name, name)
    words = _LABELS.get(match[1], f"Δ = {match[1]}")
    if match[2]:
        words += f" (cues by {match[2]})"
    return f"adjusted {words}" if match[3] else words


def model_named(name: str, units: str = "range") -> PairModel:
    """A rival, or Δ-inference as delta_(zero | peak | per_cue | a number)[_ORDER][_adjusted]."""
    rivals = {
        "take_the_best": TakeTheBest(),
        "tallying": Tallying(),
        "regression": Regression(),
        "bayesian_regression": BayesianRegression(),
        "gemm": GeMM(),
        "gemm_without_bic": GeMM(bic=False),
    }
    if name in rivals:
        return rivals[name]
    if not (match := _DELTA.fullmatch(name)):
        raise ModelError(
            f"Unknown model {name!r}. Choose from {', '.join(MAIN_MODELS)}, delta_per_cue or a fixed Δ such as "
            f"delta_0.1. A Δ model may go on with _{', _'.join(ORDERS[1:])}, and then with _adjusted."
        )
    delta = match[1] if match[1] in ("peak", "per_cue") else float(match[1].replace("zero", "0"))
    if units == "range" and isinstance(delta, float) and delta >= 1:
        raise ModelError(
            f"{name}: Δ is a share of each cue's range, below 1. For {delta:g}%, write delta_{delta / 100:g}."
        )
    return DeltaInference(delta, units, match[2] or "correlation", adjust=bool(match[3]))
