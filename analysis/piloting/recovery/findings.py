"""What a recovery shows, in sentences: the verdict, and what to do next."""

import pandas as pd

from ....stimuli import Study
from ...report.wording import capitalised, listed, percent
from ..findings import label
from .sample import BOARD_SAMPLE
from .sweep import SELECTED, TABLE_B1, Recovery

CLEARLY = 0.05
"""A smaller difference from the reference design is not worth a change."""
QUESTIONS = {
    "mechanism": "which mechanism fills in missing values",
    "square": "what each person takes a missing value for",
    "best_cue": "how far people rely on the best cue",
    "rule": "which rule people follow",
    "delta": "each person's Δ",
    "weights": "each person's cue weights",
}
WHO = {"graded": "graded people", "constant": "constant people", "like": "people like those in the logs"}


def question(name: str) -> str:
    """The words for a question; those that are not ours are about a parameter of the user's own rule."""
    return QUESTIONS.get(name, f"each person's {name.replace('_', ' ')}")


def recovery_findings(recovery: Recovery) -> list[str]:
    """A verdict for each question, that of the study's hypothesis first; the comparison; and the next step."""
    asked = _asked(recovery.study)
    groups = sorted(recovery.verdicts.groupby("question", sort=False), key=lambda each: each[0] != asked)
    sentences = [_verdict(recovery, str(name), rows) for name, rows in groups]
    scenario, study = recovery.scenario, recovery.study
    if (people := scenario.people_of_a_kind(study) * len(scenario.kinds(study))) < BOARD_SAMPLE:
        sentences.append(
            f"With only {people} simulated people a condition, chance can turn a verdict or a comparison. Leave out "
            "--participants before you rely on one."
        )
    return [*sentences, " ".join([*_comparison(recovery), _next_step(recovery, asked)])]


def _asked(study: Study) -> str:
    """The question that the hypothesis rests on, if any."""
    if not (hypothesis := study.hypothesis):
        return ""
    if hypothesis.measure.kind in ("mechanism", "mechanisms"):
        return "mechanism"
    return {"beside": "square", "weight": "weights"}.get(hypothesis.outcome.split("_")[0], hypothesis.outcome)


def _spelt(value: float, measure: str) -> str:
    if pd.isna(value):
        return "no estimate"
    return percent(value) if measure == "share" else f"{value:.2f}".replace("0.", ".").replace("-", "−")


def _span(values: "pd.Series[float]", measure: str = "share") -> str:
    """Over the conditions."""
    return " to ".join(dict.fromkeys(_spelt(value, measure) for value in (values.min(), values.max())))


def _verdict(recovery: Recovery, name: str, rows: pd.DataFrame) -> str:
    poor, measure = rows[~rows["good"]], rows["measure"].iloc[0]
    where = ""
    if 0 < len(poor) < len(rows):
        rows, where = poor, " in " + listed(f"“{label(recovery.study, each)}”" for each in poor["condition"])
    if rows["value"].isna().all():
        evidence = "in no trial do the other cues outvote the best one"
    elif measure == "share":
        who = "people" if name == "mechanism" else "users of a rule"
        evidence = f"it is found for {_span(rows['value'])} of simulated {who}"
    else:
        evidence = f"true and estimated values correlate at {_span(rows['value'], measure)}"
    return f"{'Poor' if len(poor) else 'Good'} for {question(name)}{where}: {evidence}."


def _gains(recovery: Recovery) -> pd.DataFrame:
    """The verdicts that were compared, with how much better the reference does."""
    rows = recovery.verdicts.reindex(
        columns=[*recovery.verdicts.columns.union(["reference_value"], sort=False)]
    )
    rows = rows[rows["condition"].isin(rows.dropna(subset="reference_value")["condition"])]
    return rows.assign(gain=rows["reference_value"].fillna(0) - rows["value"].fillna(0))


def _comparison(recovery: Recovery) -> list[str]:
    if (rows := _gains(recovery)).empty:
        return []
    if recovery.reference == TABLE_B1 and not rows["gain"].any():
        return ["These are the patterns of Table B.1 of Jekel et al. (2014), the yardstick for four cues."]
    parts = []
    for word, own in ("better", rows[rows["gain"] < -CLEARLY]), ("worse", rows[rows["gain"] > CLEARLY]):
        figures = [
            f"{question(row['question'])} ({_spelt(row['value'], row['measure'])} against "
            f"{_spelt(row['reference_value'], row['measure'])})"
            for _, row in own.iterrows()
        ]
        if figures:
            parts.append(f"{word} for {listed(figures)}")
    outcome = "; ".join(parts) or "about as well"
    if parts and rows["gain"].abs().le(CLEARLY).any():
        outcome += "; and otherwise about as well"
    other = "the patterns that cuelab would select" if recovery.reference == SELECTED else TABLE_B1
    design = "the design"
    if len(recovery.study.conditions) > 1:
        design = f"the weakest condition, “{label(recovery.study, rows['condition'].iloc[0])}”,"
    return [f"Against as many trials from {other}, {design} does {outcome}."]


def _next_step(recovery: Recovery, asked: str) -> str:
    """For the hypothesis's question or, without a hypothesis, for all."""
    verdicts, gains, (_, count) = recovery.verdicts, _gains(recovery), recovery.usual
    if asked in set(verdicts["question"]):
        verdicts, gains = verdicts[verdicts["question"] == asked], gains[gains["question"] == asked]
    elif asked:
        return "Next: the hypothesis rests on none of these. `cuelab design power` tries its own test."
    poor = verdicts[~verdicts["good"]]
    if (gains["gain"] > CLEARLY).any():
        return "Next: other patterns would do better. `cuelab design select` finds some."
    if poor.empty:
        first = "" if asked else "state your hypothesis in the study file, and "
        return f"Next: {first}`cuelab design power` gives the number of participants."
    start = "Next:" if asked in set(poor["question"]) else "Next, if you need what is poor:"
    if poor["value"].isna().all():
        return f"{start} add patterns in which two or more weaker cues outvote the best one."
    return (
        f"{start} see what a longer session gains, with --{recovery.length} {count},{2 * count},{3 * count}."
    )


def hit_rates(summary: pd.DataFrame) -> list[str]:
    """A sentence for each kind of people, from a `summary` with one row for each kind and condition."""
    column = "mechanism" if summary["mechanism"].notna().all() else "recovered"
    sentences = []
    for kind, rows in summary.groupby("people", sort=False):
        what = "the inference mechanism" if column == "mechanism" else "the model"
        sentence = f"{capitalised(what)} is recovered for {_span(rows[column])} of simulated {WHO[str(kind)]}"
        if (mmml := rows[f"{column}_mmml"]).notna().all():
            sentence += f"; the paper's method, MM-ML, gets {_span(mmml)}"
        sentences.append(f"{sentence}.")
    return sentences
