"""Who is left out, by which rule."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from ...errors import InputError
from ..log import Account
from ..questions import examples

SOURCES = ("person", "pilot", "robot", "simulated")
DEVICES = ("computer", "tablet", "phone")
UNFINISHED = ("unfinished", "abandoned")
FAST = 0.3
"""Seconds. Nobody reads the cues in less."""
SESSION_COLUMNS: dict[str, str | float] = {
    "participant": "",
    "source": "",
    "status": "",
    "control_attempts": 0,
    "control_failed": False,
    "attention_failed": 0,
    "away": float("nan"),
}
"""What records and exports know of a session, and what is assumed for other logs."""
WHO = ["participant", "source"]
_Rule = tuple[str, "pd.Series[bool]", str]
"""The reason, whom it hits, and its sentence for the methods ("" where it goes without saying)."""


@dataclass(frozen=True)
class Exclusions:
    """Who is left out. Those who declined or withdrew always are."""

    participants: tuple[str, ...] = ()
    failed_control: bool = False
    unfinished: bool = True
    min_trials: int = 0
    """Those with fewer answered trials in all."""
    sources: tuple[str, ...] = ()
    """The sources to keep. If none is named: people where there are any, else the only source."""
    failed_attention: bool = False
    max_away: float | None = None
    """Those who spent more seconds away from the browser's tab."""
    devices: tuple[str, ...] = ()
    """The devices to keep; all if none is named."""
    max_fast: float | None = None
    """Those with a larger share of choices in under 0.3 s."""

    def __post_init__(self) -> None:
        for name in "min_trials", "max_away":
            if not (getattr(self, name) or 0) >= 0:
                raise InputError(f"{name} cannot be negative.")
        if not 0 <= (self.max_fast or 0) <= 1:
            raise InputError(f"max_fast is a share from 0 to 1, and cannot be {self.max_fast}.")
        for kind, given, known in ("source", self.sources, SOURCES), ("device", self.devices, DEVICES):
            if unknown := set(given) - set(known):
                raise InputError(f"{min(unknown)!r} is not a {kind}. They are {', '.join(known)}.")


def session_table(trials: pd.DataFrame, known: pd.DataFrame, seconds_a_unit: float) -> pd.DataFrame:
    """One row for everyone who has trials or a record."""
    given = trials.reindex(columns=["rt", "away"])
    answered = trials["choice"] != ""
    times = given["rt"].where(answered & (given["rt"] > 0)) * seconds_a_unit
    sums = pd.DataFrame(
        {"trials": answered, "fast": times < FAST, "timed": times.notna(), "away": given["away"]}
    )
    sums = sums.groupby(trials["person"]).sum(min_count=1)
    first = trials.filter(["person", *WHO, "device"]).drop_duplicates("person")
    first = first.set_index("person").reindex(columns=[*WHO, "device"])
    seen = first.assign(
        trials=sums["trials"], trials_away=sums["away"], fast_share=sums["fast"] / sums["timed"]
    )
    # Of two copies of an export, the later state counts.
    known = known.sort_values("status", key=lambda status: status != "finished", kind="stable")
    conduct = dict.fromkeys(list(SESSION_COLUMNS)[3:], "max")  # In the worst of a person's visits.
    known = known.groupby(WHO, as_index=False).agg({"status": "first"} | conduct)
    known = known.astype(dict.fromkeys(WHO, str))
    sessions = known.merge(seen.reset_index(), how="outer", on=WHO)
    blanks: dict[str, str | float] = {"trials": 0, "device": ""}
    for name, usual in (SESSION_COLUMNS | blanks).items():
        sessions[name] = sessions[name].astype(object).fillna(usual).astype(type(usual))
    sessions["away"] = sessions["away"].fillna(sessions["trials_away"])
    order = [*WHO, "status", "trials", *list(SESSION_COLUMNS)[3:], "device", "fast_share"]
    return sessions.sort_values("person", kind="stable", ignore_index=True)[order]


def exclude(sessions: pd.DataFrame, rules: Exclusions, account: Account, adaptive: bool) -> tuple[str, ...]:
    """Give `sessions` the column `excluded`, with the first reason that applies. Returns the rules in words."""
    if unknown := set(rules.participants) - set(sessions["participant"].tolist()):
        raise InputError(
            f"There is no participant {min(unknown)!r} to exclude. The IDs are {examples(sessions['participant'])}"
        )
    sessions["excluded"] = ""
    stated = []
    for reason, applies, sentence in _rules(sessions, rules):
        if applies.any():
            hit = applies & (sessions["excluded"] == "")
            sessions.loc[hit, "excluded"] = reason
            account.note(f"Participants: {reason}", hit.sum(), "excluded")
        stated += [sentence] if sentence else []

    kept = sessions[sessions["excluded"] == ""]
    if kept.empty:
        reasons = "; ".join(f"{reason}: {n}" for reason, n in sessions["excluded"].value_counts().items())
        hint = " --keep-unfinished takes in unfinished sessions." if "unfinished" in reasons else ""
        raise InputError(f"No participant is left to classify ({reasons}).{hint}")
    if (twice := kept["participant"].duplicated()).any():
        raise InputError(f"Two sources have a participant {kept['participant'][twice].iloc[0]}. Choose one.")
    # An adaptive study ends early for those who are most consistent.
    few = kept["trials"] < (0 if adaptive else kept["trials"].median() / 2)
    hasty = (kept["fast_share"] > 0.5) & (kept["source"] == "person")
    doubtful = {
        "with under half the usual trials": (few, "--min-trials"),
        "who failed the control questions": (kept["control_failed"], "--exclude-failed-control"),
        "who failed an attention check": (kept["attention_failed"] > 0, "--exclude-failed-attention"),
        f"who mostly chose in under {FAST} s": (hasty, "--max-fast"),
    }
    for who, (applies, option) in doubtful.items():
        account.note(f"Participants {who}", applies.sum(), f"kept; see {option}")
    account.note("Unfinished sessions", kept["status"].isin(UNFINISHED).sum(), "kept")
    return tuple(stated)


def _rules(sessions: pd.DataFrame, rules: Exclusions) -> Iterator[_Rule]:
    recorded = bool((sessions["status"] != "").any())
    refused = sessions["status"].isin(["declined", "withdrawn"])
    if recorded:
        yield "declined or withdrew", refused, "Those who declined or withdrew were excluded."
    if (stopped := sessions["status"] == "failed").any():
        sentence = "Those whom the control questions stopped have no data."
        yield "stopped at the control questions", stopped, sentence

    found = sorted(sessions["source"].unique())
    if len(found) > 1 and "person" not in found and not rules.sources:
        raise InputError(
            f"The logs mix {' and '.join(found)} data. Which do you mean? Give --source {found[0]}, "
            f"or --source {','.join(found)} for all."
        )
    sources = rules.sources or (("person",) if "person" in found else found)
    for source in found:
        if source not in sources:
            yield f"{source} data", sessions["source"] == source, f"{source.capitalize()} data were excluded."

    if rules.participants:
        sentence = f"Excluded by name: {', '.join(rules.participants)}."
        yield "named by the user", sessions["participant"].isin(rules.participants), sentence
    if rules.unfinished and recorded:
        yield "unfinished session", sessions["status"].isin(UNFINISHED), "Unfinished sessions were excluded."
    yield from _asked_for(sessions, rules, recorded)
    yield "no answers", sessions["trials"] == 0, ""
    if rules.min_trials:
        reason = f"fewer than {rules.min_trials} answered trials"
        yield reason, sessions["trials"] < rules.min_trials, f"Those with {reason} were excluded."


def _asked_for(sessions: pd.DataFrame, rules: Exclusions, recorded: bool) -> Iterator[_Rule]:
    """The rules on conduct. One that the logs cannot answer is an error, so that no paper claims it."""

    def rule(deed: str, applies: "pd.Series[bool]", is_known: object) -> _Rule:
        if not is_known:
            raise InputError(f"These logs do not say who {deed}. Name them with --exclude.")
        return deed, applies, f"Those who {deed} were excluded."

    if rules.failed_control:
        yield rule("failed the control questions", sessions["control_failed"], recorded)
    if rules.failed_attention:
        yield rule("failed an attention check", sessions["attention_failed"] > 0, recorded)
    if rules.max_away is not None:
        away = sessions["away"]
        yield rule(f"left the tab for over {rules.max_away:g} s", away > rules.max_away, away.notna().any())
    if rules.devices:
        stated = sessions["device"] != ""
        others = stated & ~sessions["device"].isin(rules.devices)
        yield rule(f"used no {' or '.join(rules.devices)}", others, stated.any())
    if rules.max_fast is not None:
        deed = f"made over {100 * rules.max_fast:g}% of choices in under {FAST} s"
        yield rule(deed, sessions["fast_share"] > rules.max_fast, sessions["fast_share"].notna().any())
