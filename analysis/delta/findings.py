"""The main results in words, for the terminal and the top of a report."""

from typing import Any

import pandas as pd

from ..report.wording import listed, number, percent
from .comparison import Tournament
from .models import label
from .simulation import SimulatedTournament

SHALLOW = 0.01
"""Coarse cues and few objects make a curve uneven, so dips of less than a point are told apart."""
LEAST_LEAD = 0.001
"""Accuracy is printed to a tenth of a point, and a smaller lead is none."""


def size_text(size: object) -> str:
    if isinstance(size, str):
        return "GeMM's minimal training"
    return "the whole sample" if size == 1 else f"{size:.0%} for training"


def best_delta(curve: pd.DataFrame, measure: str) -> float:
    return float(curve["delta"].to_numpy()[curve[measure].round(12).argmax()])


def single_peaked(peaks: pd.DataFrame, measure: str) -> str:
    flat = peaks[f"flat_{measure}"]
    if flat.all():
        return f"{measure.capitalize()} accuracy is the same at every Δ, so it has no peak."
    dips = peaks.loc[~flat, f"dip_{measure}"].dropna()
    shallow = dips[(dips > 0) & (dips < SHALLOW)]
    if len(dips) + flat.sum() > 1:
        verdict = f"single-peaked in Δ in {(dips == 0).sum()} of {len(dips) + flat.sum()} environments"
        if len(shallow):
            verdict += f", and in {len(shallow)} more but for dips of up to {100 * shallow.max():.2g} points"
        if flat.any():
            verdict += f"; in {flat.sum()} it is the same at every Δ"
    elif dips.max() >= SHALLOW:
        verdict = f"not single-peaked in Δ: it dips by {100 * dips.max():.1f} points"
    elif len(shallow):
        verdict = f"single-peaked in Δ but for a dip of {100 * shallow.max():.2g} points"
    else:
        verdict = "single-peaked in Δ"
    return f"{measure.capitalize()} accuracy is {verdict}."


def sign_flips(environments: pd.DataFrame) -> list[str]:
    cues, flips = (
        environments[["correlation_2", "correlation_3"]].count().sum(),
        environments["sign_flips"].sum(),
    )
    if not flips:
        return []
    return [
        f"For {flips:,} of {cues:,} second and third best cues, the correlation with the criterion changes sign "
        "once the better cues are held constant."
    ]


def best_cues(environment: "pd.Series[Any]") -> str:
    """For a row of `describe`."""
    cues = [
        f"{environment[f'cue_{i}']} (r = {number(environment[f'direction_{i}'] * environment[f'correlation_{i}'], 2)})"
        for i in (1, 2, 3)
        if environment[f"cue_{i}"] != ""
    ]
    return f"{environment['criterion']} is most closely related to {listed(cues)}."


def exact_findings(curves: pd.DataFrame) -> list[str]:
    findings = []
    for name, curve in curves.groupby("environment", sort=False):
        peak, first = best_delta(curve, "accuracy"), curve.iloc[0]
        further = ", the largest tried," if peak == curve["delta"].max() else ""
        findings.append(
            f"Where {name}, accuracy peaks at Δ = {peak:g}{further} with {curve['accuracy'].max():.3%}, against "
            f"{first['accuracy']:.3%} at Δ = {first['delta']:g}."
        )
    meanings = (
        "Δ is the difference in standard deviations that lets a cue decide, ρ each cue's correlation with the "
        "criterion, and r the correlation between the cues."
    )
    return [*findings, meanings]


def simulation_findings(simulation: SimulatedTournament) -> list[str]:
    findings, curve = [], simulation.curve
    for size, means in simulation.models.groupby("sample_size"):
        own = means.set_index("model")["prediction"].map(lambda share: percent(share, 1))
        fixed = curve[curve["sample_size"] == size]
        findings.append(
            f"In samples of {size:,} objects, regression predicts {own['regression']} of pairs correctly, and "
            f"Δ-inference {own['delta_peak']} with the threshold Δ that fits best; the best fixed Δ, "
            f"{best_delta(fixed, 'prediction'):g} standard deviations, "
            f"predicts {percent(fixed['prediction'].max(), 1)}."
        )
    largest = simulation.peaks["sample_size"].max()
    shape = single_peaked(simulation.peaks[simulation.peaks["sample_size"] == largest], "prediction")
    return [
        *findings,
        f"In samples of {largest:,}, {shape[0].lower()}{shape[1:]}",
        *sign_flips(simulation.environments),
    ]


def fine_tuning_findings(tuning: pd.DataFrame) -> list[str]:
    gains = {"One Δ for each cue": "delta_per_cue", "Δ-adjustment": "delta_peak_adjusted"}
    points = {label: 100 * (tuning[column] - tuning["delta_peak"]) for label, column in gains.items()}
    return [
        f"{label} changes prediction by {gain.mean():+.2f} points (SD {gain.std():.2f}) against a single Peak Δ."
        for label, gain in points.items()
    ]


def comparison_findings(comparison: Tournament) -> list[str]:
    findings, means, curves, peaks = [], comparison.models, comparison.curve, comparison.peaks
    for size in comparison.plan.sizes:
        measure = "fitting" if size == 1 else "prediction"
        own = means[means["train"] == size].set_index("model")[measure].dropna()
        curve = curves[curves["train"] == size].dropna(subset=measure)
        if own.empty or curve.empty:
            findings.append(f"With {size_text(size)}, no model could be scored in every environment.")
            continue
        findings.append(f"With {size_text(size)}, {_leaders(comparison, size, own)}")
        if not peaks.loc[peaks["train"] == size, f"flat_{measure}"].all():
            findings.append(_best_threshold(curve, measure, comparison.plan.units))
        if len(comparison.plan.sizes) == 1:
            findings.append(single_peaked(peaks, measure))
    if len(comparison.environments) == 1:
        findings.append(best_cues(comparison.environments.iloc[0]))
    return findings + sign_flips(comparison.environments)


def _best_threshold(curve: pd.DataFrame, measure: str, units: str) -> str:
    """It is picked on the very pairs that score it, which flatters it beside a model's prediction."""
    delta, without = best_delta(curve, measure), percent(curve[measure].iloc[0], 1)
    if delta == 0:
        return f"No fixed threshold does better than Δ = 0 ({without})."
    size = f"{100 * delta:.3g}% of a cue's range" if units == "range" else f"{delta:.3g} z"
    best = percent(curve[measure].max(), 1)
    return f"In hindsight, the best fixed threshold is Δ = {size} ({best}, against {without} at Δ = 0)."


def _leaders(comparison: Tournament, size: float | str, accuracy: "pd.Series[float]") -> str:
    """A model wins only if its lead over each other one shows in print and its 95% interval excludes 0."""
    accuracy = accuracy.round(12).sort_values(ascending=False, kind="stable")
    best, verb = str(accuracy.index[0]), "fit" if size == 1 else "predict"
    gaps = against(comparison.differences, best)
    gaps = gaps[gaps["train"] == size].set_index("model").reindex(accuracy.index)
    behind = accuracy <= accuracy[best] - LEAST_LEAD
    if size != 1:  # A fit to the whole sample is exact, and has no interval.
        behind &= gaps["high"] < 0
    level = accuracy[~behind]
    if len(accuracy) == 1:
        return f"{label(best)} {verb}s {percent(accuracy[best], 1)} of pairs correctly."
    if len(level) > 1:
        span = " to ".join(dict.fromkeys([percent(level.min(), 1), percent(level.max(), 1)]))
        names = listed(map(label, level.index), 5)
        return f"no model is clearly the best: {names} {verb} {span} of pairs correctly."
    second = str(accuracy.index[1])
    lead = f"{100 * (accuracy[best] - accuracy[second]):.1f} points ahead of {label(second)}"
    if size != 1:
        lead += f" (95% interval {-100 * gaps['high'][second]:.1f} to {-100 * gaps['low'][second]:.1f})"
    return f"{label(best)} is the best model: it {verb}s {percent(accuracy[best], 1)} of pairs correctly, {lead}."


def against(differences: pd.DataFrame, reference: str) -> pd.DataFrame:
    """The rows that concern one model, turned so that it is the reference."""
    turned = differences[differences["model"] == reference]
    turned = turned.assign(
        model=turned["reference"],
        reference=reference,
        difference=-turned["difference"],
        low=-turned["high"],
        high=-turned["low"],
    )
    return pd.concat([turned, differences[differences["reference"] == reference]], ignore_index=True)
