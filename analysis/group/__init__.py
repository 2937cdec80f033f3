"""The analyses of Jekel et al. (2014), and each person's search, timeouts and Δ, as functions on DataFrames."""

from .choices import adherence, adherence_tests, performance, performance_tests
from .conditions import confound, describe_conditions, same_patterns
from .learning import (
    estimate_tests,
    inference_tests,
    inferences,
    learning_curves,
    learning_tests,
    subjective_rates,
)
from .process import search, timeouts
from .robustness import robustness
from .selection import model_selection
from .strategies import cross_table, fit_summary, strategy_shares, strategy_tests
from .tables import summarise
from .thresholds import best_deltas

__all__ = [
    "adherence",
    "adherence_tests",
    "best_deltas",
    "confound",
    "cross_table",
    "describe_conditions",
    "estimate_tests",
    "fit_summary",
    "inference_tests",
    "inferences",
    "learning_curves",
    "learning_tests",
    "model_selection",
    "performance",
    "performance_tests",
    "robustness",
    "same_patterns",
    "search",
    "strategy_shares",
    "strategy_tests",
    "subjective_rates",
    "summarise",
    "timeouts",
]
