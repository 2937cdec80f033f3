"""The Participants section: who took part, and who was left out."""

import pandas as pd

from ..report.wording import number
from ..results import Results
from .facts import count, series

NOT_PEOPLE = {"simulated": "simulated", "robot": "simulated by a robot that played the task"}
REHEARSALS = ("pilot", *NOT_PEOPLE)
CONDUCT = {"control_failed": "failed the control questions", "attention_failed": "failed an attention check"}
GENDERS = {"female": "female", "male": "male", "other": "non-binary or another gender"}


def provenance(sources: "pd.Series[str]") -> str:
    """A warning for data that are not, or not all, those of participants; else ""."""
    sentences = []
    for source, people in sources.value_counts().items():
        whose = "All data" if people == len(sources) else f"The data of {count(people, 'participant')}"
        if source in NOT_PEOPLE:
            sentences.append(f"{whose} were {NOT_PEOPLE[str(source)]}, and say nothing about people.")
        elif source == "pilot":
            sentences.append(f"{whose} come from pilot runs.")
    return " ".join(sentences)


def participants(results: Results) -> list[str]:
    log, design = results.log, results.design
    names, simulated = results.people["participant"].unique(), design.simulated
    sample = count(len(names), "simulated participant" if simulated else "participant")
    sessions = log.sessions.reindex(columns=["source", "excluded", *CONDUCT])
    # The researcher's own pilots and robots were never participants.
    sessions = sessions[sessions["source"].isin(design.sources) | ~sessions["source"].isin(REHEARSALS)]
    reasons = sessions.loc[sessions["excluded"] != "", "excluded"].value_counts(sort=False).to_dict()
    if idle := design.participants - len(names):
        reasons["no choice in the analysed trials"] = idle
    sentences = [provenance(design.sources)]
    if excluded := sum(reasons.values()):
        why = "; ".join(f"{reason}: n = {people:,}" for reason, people in reasons.items())
        verb = "was" if excluded == 1 else "were"
        total = count(len(names) + excluded, "participant")
        sentences.append(
            f"Of {total} on record, {count(excluded)} {verb} excluded ({why}), which left {sample}."
        )
    else:
        sentences.append(f"The sample comprised {sample}; nobody on record was excluded.")
    kept = sessions[sessions["excluded"] == ""]
    for column, deed in CONDUCT.items():
        if failed := (kept[column] > 0).sum():
            sentences.append(f"The sample includes {count(failed, 'participant')} who {deed}.")
    if len(rows := log.rows[~log.rows["fate"].isin(["Used", "Trials of excluded participants"])]):
        fates = "; ".join(f"{fate[0].lower()}{fate[1:]}: {size:,}" for fate, size in rows.to_numpy())
        sentences.append(f"Some rows of the logs were left out ({fates}).")
    if simulated:
        sentences.append(
            "The task is described below as a person would meet it. [[How responses were simulated.]]"
        )
    else:
        people = log.participants[log.participants["participant"].isin(names)]
        sentences += [_age(people, len(names)), _gender(people, len(names))]
        sentences.append("[[Recruitment, how the sample size was determined, and ethical approval.]]")
    return [" ".join(filter(None, sentences))]


def _age(people: pd.DataFrame, total: int) -> str:
    ages = pd.to_numeric(people.reindex(columns=["age"])["age"], errors="coerce").dropna()
    if ages.empty:
        return "[[Age.]]"
    unstated = f"; not stated by {count(total - len(ages))}" if len(ages) < total else ""
    if ages.nunique() == 1:
        return f"The stated age was {ages.min():g} years{unstated}."
    spread = f"M = {number(ages.mean(), 1)}, SD = {number(ages.std(), 1)}"
    return f"Ages ranged from {ages.min():g} to {ages.max():g} years ({spread}{unstated})."


def _gender(people: pd.DataFrame, total: int) -> str:
    stated = people.reindex(columns=["gender"])["gender"].dropna()
    counts = stated[~stated.isin(["", "unstated"])].value_counts()
    if counts.empty:
        return "[[Gender.]]"
    parts = [f"{GENDERS.get(str(gender), gender)} by {count(people)}" for gender, people in counts.items()]
    unstated = f"; {count(total - counts.sum())} did not say" if counts.sum() < total else ""
    return f"Gender was given as {series(parts)}{unstated}."
