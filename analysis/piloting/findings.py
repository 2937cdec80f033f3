"""What a design's check shows, in sentences."""

from collections.abc import Sequence

from ...modelling import MEASURES, Model, measure_set
from ...stimuli import Study, counterbalancing, inseparable, plan, remarks
from ..report.wording import counted, listed, strategy

MEANINGS = {
    "best_cue": "the share of conflicts with the plain sum of all cues in which a person sides with the best one",
    "consistency": "the probability of choosing the option that one's own strategy favours",
    "beside_plus": "the value, from −1 to +1, that a person assumes of a missing one beside the best value",
    "beside_minus": "the value, from −1 to +1, that a person assumes of a missing one beside the worst value",
    "delta": "the difference, as a share of the scale, that a cue must show to decide",
    "steepness": "how much more the valid cues weigh: 0 is tallying, 1 is weighted adding, and above 4 is like TTB",
    "weight": "that cue's share in a person's weights, which add up to 1",
}


def meaning(parameter: str) -> str:
    """What one of the estimate's parameters is, or nothing for any other name."""
    return MEANINGS.get(parameter.rstrip("_0123456789"), "")


def label(study: Study, condition: str) -> str:
    return study.condition(condition).label or condition.replace("_", " ")


def design_findings(
    study: Study, models: Sequence[Model | str] = (), measures: Sequence[str] = MEASURES, codes: bool = False
) -> list[str]:
    """With `codes`, conditions and models are named as in files and options."""
    length = f"{'up to ' if any(phase.until for phase in study.tests) else ''}{len(plan(study))} trials"
    sentences = [
        f"A session has {length}, and the counterbalancing has {counted(len(counterbalancing(study)), 'cell')}."
    ]
    if study.cues.preferences:  # No rule competes: each person has weights of their own.
        return sentences + remarks(study)
    pairs = inseparable(study, models, study.measures(measure_set(tuple(measures))))
    found: dict[str, list[str]] = {}
    for condition in study.conditions:
        own, clauses = pairs[pairs["condition"] == condition.name], []
        for by, rows in own.groupby("by"):
            # The pairs form groups, each led by the model that is nobody's other.
            groups = rows[~rows["model"].isin(rows["other"])].groupby("model", sort=False)["other"]
            alike = "; ".join(
                listed(map(str if codes else strategy, [str(first), *others])) for first, others in groups
            )
            clauses.append(
                f"not separated by {'choices alone' if by == 'choices' else 'any measure'}: {alike}"
            )
        for clause in clauses or ["choices alone separate every pair of models"]:
            found.setdefault(clause, []).append(
                condition.name if codes else f"“{label(study, condition.name)}”"
            )
    for clause, names in found.items():
        sentences.append(
            f"In {'every condition' if len(names) == len(study.conditions) else listed(names)}, {clause}."
        )
    return sentences[:1] + remarks(study) + sentences[1:]
