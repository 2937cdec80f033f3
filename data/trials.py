"""The trial table: one row a trial, whether played, simulated or imported."""

import re
from itertools import compress, count, takewhile

import numpy as np
import pandas as pd
from numpy.typing import NDArray

OPTIONS = "ABCDEFGH"

COLUMNS = {
    "participant": "The participant's ID, as text.",
    "study": "The name of the study.",
    "source": "Who answered: person, pilot, robot or simulated.",
    "condition": "The experimental condition.",
    "condition_label": "What figures call the condition.",
    "factor_NAME": "The condition's level of the factor NAME.",
    "planned_test": "The study's hypothesis: outcome | term | formula | direction.",
    "session": "The participant's visit, where there were several.",
    "phase": "practice, learning (with feedback), inference (the missing value is asked for too) or test.",
    "block": "The block's position in the session, from 1.",
    "repetition": "Which of its phase's blocks this is, from 1, where a phase is repeated.",
    "learning_set": "Which of the condition's learning sets the block shows, from 1.",
    "trial": "The trial's position in the session, from 1.",
    "role": "target (a diagnostic pattern) or filler.",
    "type": "Which of the condition's patterns a target trial shows.",
    "adaptive": "1 where the pattern was chosen from the participant's earlier choices.",
    "a#": "Cue #'s value for option A: 1, -1 or a rating; empty where it was missing.",
    **{f"{name.lower()}#": f"Cue #'s value for option {name}." for name in OPTIONS[1:]},
    "options": "How many options the trial offered. Without it, those up to the last that has a value.",
    "v#": "Cue #'s validity.",
    "preferences": "1 where no option is right, and cues have no validity.",
    "base_rate": "The share of positive cue values; for ratings, their mean as a share of the scale.",
    "discrimination_rate": "The share of pairs of options that a cue tells apart.",
    "redundancy": "For ratings, the correlation between any two cues.",
    "scale_low": "The lowest possible rating.",
    "scale_high": "The highest possible rating.",
    "worst#": "The worst possible value of cue #, if it has a scale of its own.",
    "best#": "The best possible value of cue #; below worst# for a cue such as a price.",
    "rational": "The rational choice given the visible values: A, B, …; tied options as A|C; either if all tie.",
    "better": "The option that turned out better, in trials with feedback: A, B, …",
    "hidden#": "The true value behind question mark #, counted cue by cue, from A on.",
    "deadline": "Seconds allowed for the choice; empty without a limit.",
    "board": "What opened a cell of the information board: click or hover. Empty where all were open.",
    "in_view": "On a board, the cells that were open from the start, as in a1 b2.",
    "opening_limit": "On a board, how many cells could be opened.",
    "left": "The option shown on the left.",
    "places": "With more than two options, their letters from left to right, as in C A B.",
    **{f"name_{name.lower()}": f"The name shown for option {name}." for name in OPTIONS},
    "experts": "The names shown for the cues, in order, unless the study names them.",
    "columns": "The information shown on each cue, from left to right.",
    "rows": "The cues' numbers from the top row down. Without this column, the most valid is on top.",
    "choice": "The option chosen: A, B, … Empty after a timeout.",
    "rt": "Seconds from the onset of the trial to the choice.",
    "rt_prepared": "1 where rt is already prepared for classification, and is used as it is.",
    "confidence": "Confidence in the choice, from -100 (completely uncertain) to 100 (completely certain).",
    "inferred#": "The participant's guess at hidden#.",
    "timeout": "1 where the deadline passed without a choice.",
    "search": "The cells in order of opening, reopenings included, as in a1 b1 a2; none if nothing was opened.",
    "search_onsets": "Seconds from the onset of the trial to each opening.",
    "search_offsets": "Seconds from the onset of the trial until each opened cell closed, or the trial ended.",
    "search_ordered": "0 where a log says only which cells were opened, and not in what order.",
    "interrupted": "1 where a pause or a restart fell into the trial, so that its time is not to be used.",
    "disrupted": "1 where an outage, a reload or an impossible time bore on the trial, which is then not analysed.",
    "away": "Online: seconds for which the page was hidden during the trial.",
    "device": "Online: computer, tablet or phone.",
    "score_NAME": "The participant's score NAME in a questionnaire.",
}
"""What each column means; # stands for 1, 2, …"""


def describe(column: str) -> str:
    """What a column means; nothing if it is not one of ours."""
    prefix, _, name = column.partition("_")
    if f"{prefix}_NAME" in COLUMNS:
        return COLUMNS[f"{prefix}_NAME"].replace("NAME", name)
    stem = column.rstrip("0123456789")
    return COLUMNS.get(column) or COLUMNS.get(f"{stem}#", "").replace("#", column.removeprefix(stem))


DEFAULTS = {"source": "person", "condition": "all", "phase": "test"}


def with_defaults(trials: pd.DataFrame) -> pd.DataFrame:
    """A table with a source, condition and phase in every row, and no categorical column."""
    trials = trials.astype(dict.fromkeys(trials.select_dtypes("category"), object))
    return trials.assign(
        **{name: trials[name].fillna(usual) if name in trials else usual for name, usual in DEFAULTS.items()}
    )


def take_rows(trials: pd.DataFrame, rows: NDArray[np.int64]) -> pd.DataFrame:
    """The trials at these distinct positions, numbered anew.

    What all trials share, such as the study's name or the validities, is not copied: it can be half of a large table.
    """
    typed = trials.select_dtypes(["number", "string"])
    shared = [name for name, values in typed.items() if values.array[1:].equals(values.array[:-1])]
    parts = trials.drop(columns=shared).take(rows), trials[shared].iloc[: len(rows)]
    return pd.concat([part.reset_index(drop=True) for part in parts], axis=1)[trials.columns]


def natural_order(text: str) -> tuple[str, str]:
    """A key that puts p2 before p10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(30), text), text


def id_ranks(participants: pd.Series) -> NDArray[np.int64]:
    """The place of each row's ID among all IDs, in their `natural_order`."""
    codes, ids = pd.factorize(participants)
    keys = [natural_order(str(each)) for each in ids.tolist()]
    return np.argsort(sorted(range(len(keys)), key=keys.__getitem__))[codes]


def positions(trials: pd.DataFrame) -> NDArray[np.float64]:
    """Each trial's place in its session. Where trial numbers are absent or start again, the rows' order gives it."""
    numbers = trials.reindex(columns=["participant", "trial"])
    if numbers["trial"].isna().any() or numbers.duplicated().any():
        return np.asarray(numbers.groupby("participant").cumcount() + 1, float)
    return np.asarray(numbers["trial"], float)


def numbered(trials: pd.DataFrame, prefix: str) -> list[str]:
    """The table's columns prefix1, prefix2, … up to the first gap."""
    length = next(i for i in count() if f"{prefix}{i + 1}" not in trials.columns)
    return [f"{prefix}{i + 1}" for i in range(length)]


def cue_columns(trials: pd.DataFrame) -> list[list[str]]:
    """For each option its columns: a1…ak, b1…bk, and those from c1 on that the table has."""
    columns = [numbered(trials, name.lower()) for name in OPTIONS]

    def is_option(names: list[str]) -> bool:
        # In a joint table, the further options may come only with fewer cues. Else c1 is someone's own column.
        if not 0 < len(names) < len(columns[0]):
            return 0 < len(names) == len(columns[0])
        offered = trials[names].notna().any(axis=1)
        return not trials.loc[offered, columns[0][len(names) :]].notna().any(axis=None)

    return [*columns[:2], *takewhile(is_option, columns[2:])]


def cue_array(trials: pd.DataFrame) -> NDArray[np.float64]:
    """The cue columns as an array of shape (trial, cue, option)."""
    columns = cue_columns(trials)
    cues = np.full((len(trials), max(map(len, columns)), len(columns)), np.nan)
    for option, names in enumerate(columns):
        for cue, name in enumerate(names):
            cues[:, cue, option] = trials[name].to_numpy(float)
    return cues


def cue_table(cues: NDArray[np.float64]) -> pd.DataFrame:
    """An array of shape (trial, cue, option) as columns a1…ak, b1…bk, …"""
    return pd.DataFrame(
        {
            f"{name.lower()}{i + 1}": cues[:, i, option]
            for option, name in enumerate(OPTIONS[: cues.shape[2]])
            for i in range(cues.shape[1])
        }
    )


def option_counts(trials: pd.DataFrame) -> NDArray[np.int64]:
    """How many options each trial offered: as its `options` says, else up to the last one that has a value."""
    counts = np.full(len(trials), 2)
    for number, names in enumerate(cue_columns(trials)[2:], 3):
        counts[trials[names].notna().any(axis=1)] = number
    if "options" not in trials:
        return counts
    stated = pd.to_numeric(trials["options"], errors="coerce").to_numpy(float, na_value=np.nan)
    return np.where(np.isnan(stated), counts, stated).astype(np.int64)


def option_indices(letters: "pd.Series[str]") -> NDArray[np.int64]:
    """0 for A, 1 for B, …; −1 for anything else, such as no choice."""
    codes, distinct = pd.factorize(letters, use_na_sentinel=False)
    return np.asarray(pd.Index(list(OPTIONS)).get_indexer(pd.Index(distinct)), np.int64)[codes]


def option_letters(marked: NDArray[np.bool_], tie: str = "either") -> NDArray[np.object_]:
    """The options `marked` along the last axis, as A or A|C; `tie` where all are."""
    bits = 2 ** np.arange(marked.shape[-1])
    names = ["|".join(compress(OPTIONS, code & bits)) for code in range(bits.sum())]
    return np.array([*names, tie], object)[marked @ bits]


def named_options(texts: "pd.Series[str]", options: int) -> NDArray[np.bool_]:
    """The reverse of `option_letters`, of shape (row, options). An empty cell names none."""
    codes, distinct = pd.factorize(texts, use_na_sentinel=False)
    named = [OPTIONS if text in ("either", "guess") else str(text).split("|") for text in distinct]
    table = np.array([[name in names for name in OPTIONS[:options]] for names in named], bool)
    return table.reshape(-1, options)[codes]
