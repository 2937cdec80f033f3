"""What is known of each participant beside the trials: scores, covariates, and a table of one row a person."""

import pandas as pd

from ..cells.beside import Beside
from ..cells.column import plain_id
from ..cells.convert import typed
from ..cells.header import CARRIED, SURVEY_IDS
from ..layout import Layout
from ..log import Account
from ..questions import Question, examples


def join_people(trials: pd.DataFrame, layout: Layout, account: Account) -> None:
    """Add the covariates, and the condition if the logs have none, from the layout's table of people."""
    people = Beside(layout.people or "", "participant", ["participant", *SURVEY_IDS, "id"], layout)
    ids, logged = pd.Series(people.ids), trials["participant"].drop_duplicates()
    # A spreadsheet may have changed the IDs' zeros and letter case.
    plain = ids.map(plain_id).drop_duplicates(keep=False)
    rows = logged.map(pd.Series(ids.index, ids)).fillna(
        logged.map(plain_id).map(pd.Series(plain.index, plain))
    )
    if rows.isna().all():
        raise Question(
            f"{layout.people} has the participants {examples(ids)}, and the logs {examples(logged)}."
        )
    account.note(
        "Participants without a row in the table of people", rows.isna().sum(), "kept, without covariates"
    )
    positions = trials["participant"].map(rows.set_axis(logged)).fillna(-1).to_numpy(int)
    for name in dict.fromkeys([*layout.covariates, *layout.keep, "condition"]):
        ours = name if name == "condition" else CARRIED + name
        if (theirs := people.find(name)) and name not in trials and layout.columns.get(name) != "":
            trials[ours] = typed(ours, people.column(theirs).take(positions), layout)


def with_people(
    trials: pd.DataFrame, people: pd.DataFrame, layout: Layout
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The trials with the scores and covariates of cuelab's own `people`, and one row for each participant."""
    trials = trials.rename(columns=lambda name: name.removeprefix(CARRIED))
    people = people.groupby("participant").first()
    for name in people.columns:
        if name.startswith("score_") or name in (*layout.covariates, *layout.keep):
            values = trials["participant"].map(people[name])
            trials[name] = values.fillna(trials[name]) if name in trials else values
    personal = [
        name
        for name in trials.columns.drop("participant")
        if name.startswith("score_") or name in layout.covariates
    ]
    firsts = trials[["participant", *personal]].replace("", None).groupby("participant", sort=False).first()
    return trials, firsts.join(people.drop(columns=personal, errors="ignore")).reset_index()


def check_covariates(trials: pd.DataFrame, people: pd.DataFrame, layout: Layout) -> None:
    known = {name.removeprefix(CARRIED) for name in (*trials.columns, *people.columns)}
    if absent := [name for name in layout.covariates if not {name, f"score_{name}"} & known]:
        raise Question(
            f"There is no column {absent[0]!r} (for --covariate) that can be read, and no score of that name.",
            {} if layout.people else {"If a table with one row a participant has it": {"people": "FILE"}},
        )
