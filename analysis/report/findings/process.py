"""Search on an information board, timeouts, and changes of strategy within a session."""

import re

import numpy as np
import pandas as pd

from ...process.looks import on_board
from ...results import Results
from ..wording import counted, number, strategy
from .phrases import Row, each_condition, of_people, share_of

MOST_CHANGES = 2
BY_CHANCE = 0.05
"""At most this share of real people are taken for switchers once their trials are shuffled."""
MANY_SWITCHED = 4 * BY_CHANCE


def search(results: Results) -> list[str]:
    def clause(rows: pd.DataFrame, where: str) -> str:
        opened, trials = (rows["cells_opened"] * rows["trials"]).sum(), rows["trials"].sum()
        return (
            f"{number(opened / trials, 1)} cells a trial{where} ({opened:,.0f} in {counted(trials, 'trial')})"
        )

    return (
        [f"People opened {each_condition(results, results.search, clause)}."] if len(results.search) else []
    )


def blind_choices(results: Results, whom: "pd.Series[bool]", subject: str) -> list[str]:
    """How often some rows of `people` chose without opening a cell, which a mean number of cells hides."""
    if results.search.empty:
        return []
    trials = results.estimate.trials
    theirs = trials[whom.to_numpy()[results.counts.case] & on_board(trials)]
    if not (blind := (theirs["search"] == "none").sum()):
        return []
    return [f"{subject} chose without opening any cell in {share_of(blind, len(theirs), 'trials')}."]


def stopping(results: Results) -> list[str]:
    def clause(rows: pd.DataFrame, where: str) -> str:
        return (
            share_of((rows["stopped_like_ttb"] * rows["trials"]).sum(), rows["trials"].sum(), "trials")
            + where
        )

    known = results.search.dropna(subset="stopped_like_ttb")
    if known.empty:
        return []
    return [
        f"People opened just the cells that take-the-best needs in {each_condition(results, known, clause)}."
    ]


def timeouts(results: Results) -> list[str]:
    def clause(rows: pd.DataFrame, where: str) -> str:
        return share_of(rows["timeouts"].sum(), rows["trials"].sum(), "trials") + where

    if not results.timeouts["timeouts"].any():
        return []
    return [f"The deadline passed on {each_condition(results, results.timeouts, clause)}."]


def _switched(results: Results) -> pd.DataFrame:
    return results.people[["condition"]].assign(switched=results.people.index.isin(results.switchers.index))


def many_switched(results: Results) -> bool:
    """In any condition; and at least three people, or all of fewer."""
    counts = _switched(results).groupby("condition")["switched"].agg(["sum", "size"])
    return bool(
        (counts["sum"] >= np.maximum(MANY_SWITCHED * counts["size"], counts["size"].clip(upper=3))).any()
    )


def switches(results: Results) -> list[str]:
    """How many changed, and the counts before and after the most common changes."""
    switchers = results.switchers
    if switchers.empty:
        return []

    def clause(rows: pd.DataFrame, where: str) -> str:
        return of_people(rows["switched"].sum(), len(rows)) + where

    whom = each_condition(results, _switched(results), clause)
    came_again = "session" in results.log.trials and results.log.trials["session"].nunique() > 1
    when = "during or between the sessions" if came_again else "during the session"
    sentences = [f"A change of strategy {when} is probable for {whom}."]
    moves = [_move(results, row) for row in switchers.to_dict("records")]
    changes = switchers.assign(move=moves).groupby(["move", "shows"])
    totals = changes.agg({"before": "first", "after": "first"}).assign(people=changes.size())
    totals = totals.join(changes[list(switchers.filter(regex="_before|_after"))].sum())
    for row in totals.nlargest(MOST_CHANGES, "people").reset_index().to_dict("records"):
        if row["people"] < len(switchers):
            who = f"Of the {len(switchers):,}, {row['people']:,}"
        else:
            who = "That person" if len(switchers) == 1 else f"These {len(switchers):,}"
        sentences.append(f"\n{who} {change(results, row)}.")
    if len(switchers) <= BY_CHANCE * len(results.people):
        sentences.append("So few changes can appear by chance.")
    return sentences


def _move(results: Results, row: Row) -> str:
    """What stayed the same goes unmentioned. People on both sides of a line need not be far apart."""
    before, after = (row[half].split("+") for half in ("before", "after"))
    if len(before) == len(after) > 1:
        differing = [pair for pair in zip(before, after, strict=True) if pair[0] != pair[1]]
        if differing:
            before, after = map(list, zip(*differing, strict=True))
    if (before, after) == (["compensatory"], ["noncompensatory"]):
        return "came to rely more on the best cue"
    if (before, after) == (["noncompensatory"], ["compensatory"]):
        return "came to rely less on the best cue"
    old, new = (course_name(results, "+".join(parts)) for parts in (before, after))
    return f"went from “{old}” to “{new}”"


def change(results: Results, row: Row) -> str:
    """From what to what, with the counts of `Results.switchers`."""
    text = _move(results, row)
    if not (row["trials_before"] and row["trials_after"]):
        return text
    if row["shows"] == "best_cue":
        what, noun = "it" if text.endswith("best cue") else "the best cue", "conflicts"
    elif row["shows"].startswith("cue_"):
        what, noun = results.design.cue_name(int(row["shows"].removeprefix("cue_")) - 1), "trials"
    else:
        what, noun = "the new mechanism", "trials that set the two apart"
    before = share_of(row["followed_before"], row["trials_before"], noun)
    after = share_of(row["followed_after"], row["trials_after"], "")
    return f"{text}, following {what} in {before} before and in {after} after"


def course_name(results: Results, name: str) -> str:
    """Of a strategy in `Estimate.course`."""

    def cue(found: re.Match[str]) -> str:
        return "most weight on " + results.design.cue_name(int(found[1]) - 1).strip("“”")

    return re.sub(r"cue_(\d+)", cue, strategy(name))
