"""Checks of which rows are trials, and whose."""

from ...sessions import study_changes
from ..cells.column import NO, code, plain, plain_id
from ..cells.header import FILE_NAME, PRACTICE, PRACTICE_MARK, PRACTICE_WORD
from ..questions import Keys, Question, examples
from ..settling.labels import spellings
from ..settling.repeats import marks_of
from .reading import Asked, Reading

_KEEP = {"repeats": "keep"}


def practice_trials(log: Reading) -> Asked:
    """A column is called practice, or holds such a word, and sets some of the test trials apart."""
    for column in (name for name in log.trials.columns if name.startswith(PRACTICE)):
        name, marks = column.removeprefix(PRACTICE), log.trials[column].where(log.trials["phase"] == "test")
        words = sorted(marks.dropna().unique())
        others = [word for word in words if not PRACTICE_WORD.match(word)]
        if PRACTICE_MARK.fullmatch(name) and others == words:
            usual = ("",) if name.endswith(".thisN") else ("", *NO)
            others = [word for word in words if code(word) in usual]
        if len(words) > 1 and others != words:
            yield Question(
                f"{log.at(marks.notna() & ~marks.isin(others))}: some trials seem to be practice; "
                f"{name} holds {examples(words)}.",
                {
                    "To analyse the others": {f"where.{name}": others or ["VALUE"]},
                    "To analyse all": {"columns.practice": ""},
                },
            )


def empty_conditions(log: Reading) -> Asked:
    empty, layout = log.trials["condition"] == "", log.layout
    if empty.any() and layout.people and "participant" in log.trials:
        who = examples(log.trials["participant"][empty].unique())
        yield Question(f"{layout.people} does not give the condition of {who}. Add it, or --exclude them.")
    elif empty.any():
        name = layout.columns.get("condition", "condition")
        yield Question(
            f"{log.at(empty)} has no condition, though other trials have one. Such trials: {empty.sum():,}.",
            {
                "If an empty cell means the same as the one above": {"fill_down": [*layout.fill_down, name]},
                "To leave them out": {f"where.{name}": list(log.trials["condition"][~empty].unique())},
            },
        )


def several_studies(log: Reading) -> Asked:
    pool = {"Or, to analyse them together": {"pool": True}}
    if len(names := set(log.trials["study"].fillna("another lab's").unique()) - {""}) > 1:
        yield Question(f"The logs are from several studies ({examples(names)}). Classify each alone.", pool)
    if changes := study_changes(log.records):
        yield Question("\n".join([*changes, "Leave one version's participants out with --exclude."]), pool)


def ids_spelt_alike(log: Reading) -> Asked:
    """cuelab's own files keep their zeros."""
    if alike := spellings(log.trials["participant"], plain if log.trials["own"].all() else plain_id):
        name, usual = next(iter(alike.items()))
        seen = f"Are the IDs {usual!r} and {name!r} one person? IDs that have such a twin: {len(alike):,}."
        yield Question(seen, {"If so": {"similar_ids": "same"}, "If not": {"similar_ids": "different"}})


def two_sessions(log: Reading) -> Asked:
    """Two files have different trials under one ID and number."""
    if log.trials["file"][log.trials["suspect"]].nunique() < 2:
        return
    marks = marks_of(log.trials)
    marks["turn"] = marks.groupby(["slot", "file"]).cumcount()
    if (clash := marks.duplicated(["slot", "turn"]) & ~marks.duplicated(["slot", "turn", "content"])).any():
        first = log.at(marks["slot"] == marks["slot"][clash].iloc[0])
        answers: dict[str, Keys] = {"If one person came twice": _KEEP}
        if (log.trials.groupby("file")["person"].nunique() == 1).all():
            answers["If two people"] = {"columns.participant": FILE_NAME}
        yield Question(
            f"Participant {log.trials['participant'][clash.index[clash][0]]} has two different trials of one number: "
            f"{first} and {log.at(clash)}. If one is a false start, move it away; if they are two people, rename one.",
            answers,
        )


def rows_twice(log: Reading) -> Asked:
    """Rows that look like copies, but lack the trial numbers or times to prove it."""
    if (doubtful := log.trials["doubtful"]).any():
        times = ", time included" if "rt" in log.trials and log.trials["rt"][doubtful].notna().any() else ""
        yield Question(
            f"{doubtful.sum():,} rows stand twice{times}, first {log.at(doubtful)}. "
            "If a merged file lies beside its parts, give only one or the other.",
            {"If they are copies": {"repeats": "drop"}, "If they are trials of their own": _KEEP},
        )


def numbers_that_repeat(log: Reading) -> Asked:
    """Numbers that start again under all IDs are how the program counts. Under a few, two people may share one."""
    rows = log.trials[log.trials["restarts"]]
    if (below := (rows[["person", "number"]].diff() == 0).all(axis=1)).any():
        seen = f"From {log.at(below)} on, {below.sum():,} rows repeat the number of the trial above."
        screens = {"where.COLUMN": ["VALUE"]}
        yield Question(seen, {"If a trial has a row for each screen": screens, "If all are trials": _KEEP})
    if 0 < rows["person"].nunique() < log.trials["person"].nunique() / 2:
        seen = f"Trial numbers start again under the ID {examples(rows['participant'].unique())}, and not under all."
        yield Question(
            f"{seen} If two people share an ID, give each their own.", {"If one began again": _KEEP}
        )
