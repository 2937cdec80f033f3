"""Logs that hold their cues in another shape than a column for each cue and option."""

import re
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...files.numbers import NA_WORDS
from ..layout import LETTERS, Layout
from ..questions import Question, examples
from .beside import Beside
from .column import NO, YES, Column, Columns, code, items
from .header import CUE, MAX_CUES, OF_OPTIONS, letters_in, resolve


def spread(columns: Columns, layout: Layout) -> tuple[Columns, NDArray[np.int64]]:
    """A column for each cue from cells such as [1, -1, null], +-? or 0101, and each row's number of cues."""
    options = {letter: columns[letter] for letter in letters_in(columns, "{}")}
    words = {word for column in options.values() for word in column.words if word.lower() not in NA_WORDS}
    signs = set(code("".join(words))) - {"?", *layout.missing}
    codes = {code(one) for one in layout.cue_codes or () if one != "-"}
    one_sign_a_cue = any(signs <= alphabet for alphabet in ({"+", "-"}, {"0", "1"}, codes))

    def listed(word: str) -> list[str]:
        if word.lower() in NA_WORDS:
            return []
        return list(word) if one_sign_a_cue else re.split(r"[\s,;|]+", ",".join(items(word)))

    lengths = np.array([column.each(lambda word: len(listed(word)), int) for column in options.values()])
    sizes = lengths.max(axis=0)
    if (uneven := ((lengths > 0) & (lengths < sizes)).any(axis=0)).any():
        hint = " Has a spreadsheet dropped leading zeros?" if "1" in signs and one_sign_a_cue else ""
        raise Question(f"{columns['a'].at(uneven)}: the options have different numbers of cue values.{hint}")
    if (many := sizes > MAX_CUES).any():
        raise Question(f"{columns['a'].at(many)} has {sizes.max()} cues, and the limit is {MAX_CUES}.")

    def value(i: int, word: str) -> str:
        return "".join(listed(word)[i : i + 1])

    cues = [(letter, i) for letter in options for i in range(sizes.max(initial=1))]
    return {f"{letter}{i + 1}": options[letter].mapped(partial(value, i)) for letter, i in cues}, sizes


def joined(columns: Columns, layout: Layout) -> Columns:
    """The cues of options that the log gives by their IDs, from the table of options."""
    stated = {name: theirs for name, theirs in layout.columns.items() if OF_OPTIONS.fullmatch(name)}
    options = Beside(layout.options or "", "option", ["option", "id"], layout, code)
    names = resolve({"cue#": "cue#"} | stated, options.find)
    cues = [f"cue{i + 1}" for i in range(max(len(names.keys() - {"option"}), 1))]
    if absent := [name for name in (*cues, *stated) if name.replace("#", "1") not in names]:
        raise Question(
            f"{layout.options} has no column {' or '.join(absent)}. Its columns are: {', '.join(options.table.names)}",
            {"The name there": {f"columns.{name}": "NAME" for name in absent}},
        )
    found: Columns = {}
    for letter in letters_in(columns, "option_{}"):
        shown = columns[f"option_{letter}"]
        rows = options.ids.get_indexer(pd.Index(shown.each(code)))
        unknown = (rows < 0) & (~shown.blank() | (letter in "ab"))
        shown.refuse_rows(unknown, f"is not among the options of {layout.options}.")
        found |= {cue.replace("cue", letter): options.column(names[cue]).take(rows) for cue in cues}
    return found


def gathered(columns: Columns, files: NDArray[np.int32], layout: Layout) -> Columns:
    """One row a trial from one row an option. The options stand as in --choices, or else as in the alphabet."""
    option = columns["option"]
    labels = ("participant", "session", "condition", "phase", "block", "trial")
    keys = [columns[name].each(code) for name in labels if name in columns]
    trial = pd.Series(files).groupby([files, *keys], sort=False).ngroup().to_numpy()
    twice = pd.DataFrame({"trial": trial, "option": option.each(code)}).duplicated().to_numpy()
    sizes = np.bincount(trial)
    if (odd := twice | (sizes[trial] < 2) | (sizes[trial] > len(LETTERS))).any():
        raise Question(
            f"{option.at(odd)}: a trial needs one row for each of 2 to {len(LETTERS)} different options, "
            f"and this one has {sizes[trial[odd.argmax()]]} rows.",
            {"If trial numbers start again in each block": {"columns.block": "NAME"}},
        )
    names = list(dict.fromkeys([*map(code, layout.choices or ()), *sorted(map(code, option.words))]))
    order = np.lexsort((option.each(lambda word: names.index(code(word)), int), trial))
    rows = np.full((len(sizes), sizes.max(initial=2)), -1)
    rows[np.arange(rows.shape[1]) < sizes[:, None]] = order

    places = list(zip(LETTERS, rows.T, strict=False))
    found = {f"option_{letter}": option.take(own) for letter, own in places}
    for name, column in columns.items():
        if cue := CUE.fullmatch(name):
            found |= {letter + cue[2]: column.take(own) for letter, own in places}
        elif name not in ("option", "choice"):
            found[name] = _shared(column, rows)
    if "choice" in columns:
        found["choice"] = _chosen_option(columns["choice"], option, rows)
    return found


def _chosen_option(choice: Column, option: Column, rows: NDArray[np.intp]) -> Column:
    """The log either marks the chosen option's row, or has the choice in all rows."""
    answers = choice.each(code)
    yes, no = (np.isin(answers, marks)[rows] & (rows >= 0) for marks in (YES, NO))
    marks_rows = (yes.any(axis=1) & no.any(axis=1)).any() or not no.any()
    if not (marks_rows and choice.codes_held() <= {*YES, *NO}):
        return _shared(choice, rows)
    if (several := yes.sum(axis=1) > 1).any():
        raise Question(f"{choice.take(rows[:, 0]).at(several)}: several options are marked as chosen.")
    chosen = option.take(np.where(yes, rows, -1).max(axis=1))
    return replace(chosen, name=choice.name, rows=option.rows[rows[:, 0]])


def _shared(column: Column, rows: NDArray[np.intp]) -> Column:
    """What stands in all rows of a trial, or in some of them."""
    words, filled = column.each(code), ~column.blank()[rows] & (rows >= 0)
    first = rows[np.arange(len(rows)), filled.argmax(axis=1)]
    if (differ := (filled & (words[rows] != words[first, None])).any(axis=1)).any():
        found = examples(words[rows[differ.argmax()]][filled[differ.argmax()]])
        raise Question(f"{column.take(first).at(differ)}: the rows of this trial differ ({found}).")
    return column.take(first)
