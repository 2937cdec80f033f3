"""What `cuelab classify` prints."""

from collections.abc import Iterator

import pandas as pd

from ...analysis import Classification
from ...analysis.classification.mmml import FEW_TRIALS
from ...analysis.classification.names import CASE, UNIDENTIFIED, tied_rules
from ...data import Log
from ...data.trials import option_counts


def summary(
    log: Log, classification: Classification, findings: list[str], bayes: pd.DataFrame | None
) -> list[str]:
    """Who was analysed, the estimate's findings, MM-ML's counts, and all that was left out on the way."""
    table = classification.table
    classified = table["status"] == "classified"
    parts = {"integration": table["best_rules"], "inference": table["inference"]}
    if (table["inference"] == UNIDENTIFIED).all():
        del parts["inference"]
    best = table[CASE].assign(
        **{part: names.where(classified, "unclassified") for part, names in parts.items()}
    )
    blocks = [
        [_sample(log, classification)],
        [finding.replace(" \n", "\n  ") for finding in findings],
        ["MM-ML, the best model of each participant by BIC:", *_counts(best)],
        [] if bayes is None else ["By Bayes factors, from choices alone:", *_counts(_by_bayes_factor(bayes))],
        [*_cautions(log, table), *classification.notes],
    ]
    return "\n\n".join("\n".join(block) for block in blocks if block).splitlines()


def _sample(log: Log, classification: Classification) -> str:
    people, sources = classification.table["participant"].nunique(), "/".join(log.trials["source"].unique())
    who = "1 participant" if people == 1 else f"{people:,} participants"
    if sources != "person":
        who += f" ({sources})"
    trials = f"{len(classification.trials):,} trials"
    if (options := option_counts(log.trials)).max() > 2:
        trials += f" with {'up to ' if options.min() < options.max() else ''}{options.max()} options"
    return f"{who}, {trials}, classified on {', '.join(classification.measures)}."


def _by_bayes_factor(bayes: pd.DataFrame) -> pd.DataFrame:
    best = bayes[bayes["log_bayes_factor"] > -1e-9]
    return best.groupby(CASE, sort=False)["integration"].agg(tied_rules).reset_index()


def _counts(best: pd.DataFrame) -> Iterator[str]:
    conditions = best.groupby("condition")
    for condition, rows in conditions:
        if conditions.ngroups > 1:
            yield f"Condition {condition}"
        for part in best.columns.drop(CASE):
            counts = rows[part].value_counts().items()
            yield f"  {part + ':':13}" + ", ".join(f"{_named(str(name))} {count:,}" for name, count in counts)


def _named(rules: str) -> str:
    return f"tie of {rules.replace('|', ' and ')}" if "|" in rules else rules


def _cautions(log: Log, table: pd.DataFrame) -> Iterator[str]:
    if few := table["participant"][table["trials"] < FEW_TRIALS].nunique():
        yield f"Participants with under {FEW_TRIALS} trials in a condition: {few:,} (too few to rely on)."
    for finding, count, action in log.quality.to_numpy():
        yield f"{finding}: {count:,} ({action})."
