"""What the Δ commands say, on tables whose answer is plain to see."""

import numpy as np
import pandas as pd
import pytest

from cuelab.analysis.delta import findings
from cuelab.analysis.delta.description import shape


def test_a_curve_with_a_dip_is_not_single_peaked():
    found = shape(np.array([0.6, 0.7, 0.65]), np.array([0.7, 0.6, 0.65]))
    assert (found["single_peaked_fitting"], found["single_peaked_prediction"]) == (True, False)
    assert found["dip_prediction"] == pytest.approx(0.05)


@pytest.mark.parametrize(
    ("dips", "verdict"),
    [
        ([0], "is single-peaked in Δ."),
        ([0.002], "is single-peaked in Δ but for a dip of 0.2 points."),
        ([0.03], "is not single-peaked in Δ: it dips by 3.0 points."),
        ([0, 0, 0, 0.004, 0.05], "in 3 of 5 environments, and in 1 more but for dips of up to 0.4 points."),
    ],
)
def test_the_verdict_on_the_shape(dips, verdict):
    assert findings.single_peaked(
        pd.DataFrame({"dip_fitting": dips, "flat_fitting": False}), "fitting"
    ).endswith(verdict)


def test_a_flat_curve_has_no_peak():
    flat, peaked = (shape(curve, curve) for curve in (np.full(3, 0.7), np.array([0.6, 0.7, 0.65])))
    assert flat["single_peaked_fitting"] is False
    assert "same at every Δ, so it has no peak" in findings.single_peaked(pd.DataFrame([flat]), "fitting")
    both = findings.single_peaked(pd.DataFrame([flat, peaked]), "fitting")
    assert "in 1 of 2 environments; in 1 it is the same at every Δ" in both


def test_the_peak_is_the_highest_point():
    curve = pd.DataFrame({"environment": "A", "delta": [0, 0.5, 1], "accuracy": [0.7, 0.75, 0.6]})
    first = findings.exact_findings(curve)[0]
    assert first == "Where A, accuracy peaks at Δ = 0.5 with 75.000%, against 70.000% at Δ = 0."


@pytest.mark.parametrize(
    ("accuracies", "said"),
    [
        ([0.7, 0.75], "In hindsight, the best fixed threshold is Δ = 0.5 z (75.0%, against 70.0% at Δ = 0)."),
        ([0.7, 0.6], "No fixed threshold does better than Δ = 0 (70.0%)."),
    ],
)
def test_the_best_fixed_threshold_is_not_passed_off_as_a_prediction(accuracies, said):
    curve = pd.DataFrame({"delta": [0, 0.5], "prediction": accuracies})
    assert findings._best_threshold(curve, "prediction", "z") == said


def test_gains_and_losses_of_fine_tuning_keep_their_signs():
    tuning = pd.DataFrame({"delta_peak": [0.7, 0.8], "delta_per_cue": [0.71, 0.81]})
    gain, loss = findings.fine_tuning_findings(tuning.assign(delta_peak_adjusted=[0.68, 0.78]))
    assert "+1.00 points" in gain
    assert "-2.00 points" in loss


def test_turning_a_difference_turns_its_interval():
    gaps = pd.DataFrame([{"model": "a", "reference": "b", "difference": 2, "low": 1, "high": 4}])
    assert findings.against(gaps, "a").iloc[0].tolist() == ["b", "a", -2, -4, -1]
