"""Tables of means, and tables of tests with one row a comparison."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

import numpy as np
import pandas as pd

from .conditions import Pairs, planned_pairs
from .statistics import Permutations, Result, UnsupportedError, holm, mixed_model, t_margin

MOST_PAIRS = 28
TEST_COLUMNS = [
    *("measure", "first", "second", "test", "n", "statistic", "df", "p", "tails", "p_from", "difference"),
    *("difference_low", "difference_high", "effect_name", "effect", "effect_low", "effect_high", "note"),
    *("variable", "condition", "among", "holm", "reason"),
]
AMONG = {"": "", "without misfits": ", without misfits", "identified": ", without the unidentified"}

Row = dict[str, object]


def attempt(test: Callable[[], Result], tails: int = 2, **labels: str) -> Row:
    """A row of a table of tests. A test that the data cannot support has no p, but a reason."""
    try:
        return {**labels, "tails": tails, **test().row()}
    except UnsupportedError as reason:
        return {**labels, "reason": str(reason)}


def left_out(variable: str, reason: str) -> list[Row]:
    return [{"variable": variable, "reason": reason}]


def as_table(rows: Iterable[Row]) -> pd.DataFrame:
    """`measure` and `note` say in words what `variable`, `condition`, `among` and `reason` hold."""
    texts = ["first", "second", "test", "p_from", "effect_name", "note", "condition", "among", "reason"]
    filled = [dict.fromkeys(texts, "") | {"holm": False} | row for row in rows]
    for row in filled:
        where = f" in {row['condition']}" if row["condition"] != "" else ""
        row["measure"] = f"{row['variable']}{where}{AMONG[str(row['among'])]}"
        if row["reason"]:
            row["note"] = f"Left out: {row['reason']}."
    return pd.DataFrame(filled, columns=TEST_COLUMNS).astype({"n": "Int64", "tails": "Int64", "p": float})


def compare(variable: str, pairs: Pairs, tails: int, test: Callable[[str, str], Result]) -> list[Row]:
    """Test each pair of conditions; several pairs' p-values are adjusted by Holm's method."""
    if not pairs:
        return left_out(variable, "there is only one condition")
    if len(pairs) > MOST_PAIRS:
        return left_out(variable, f"there are {len(pairs):,} pairs of conditions; choose the ones to compare")
    rows = [attempt(partial(test, a, b), tails, variable=variable, first=a, second=b) for a, b in pairs]
    if len(tested := [row for row in rows if "p" in row]) > 1:
        for row, p in zip(tested, holm(np.array([row["p"] for row in tested])), strict=True):
            row |= {"p": p, "holm": True}
    return rows


def compare_means(
    values: pd.DataFrame, column: str, conditions: pd.DataFrame, seed: int, higher_with: str = ""
) -> list[Row]:
    """The mixed model on a column with one value a participant and condition, for the paper's pairs of conditions.

    It is one-tailed if the column should be higher where the rate `higher_with` is the more informative one.
    """
    pairs, ordered = planned_pairs(conditions)
    one_tailed = ordered and bool(higher_with)
    if one_tailed and higher_with == "discrimination_rate":
        pairs = [(second, first) for first, second in pairs]

    def test(first: str, second: str) -> Result:
        wide = side_by_side(values, column, first, second).to_numpy(float)
        return mixed_model(wide[:, 0], wide[:, 1], Permutations.seeded(seed), one_tailed)

    return compare(column, pairs, 1 if one_tailed else 2, test)


def side_by_side(values: pd.DataFrame, column: str, first: str, second: str) -> pd.DataFrame:
    """One row a participant, and their values in two conditions."""
    chosen = values[values["condition"].isin([first, second])]
    wide = chosen.pivot(index="participant", columns="condition", values=column)
    return wide.reindex(columns=[first, second])


def summarise(values: pd.DataFrame, column: str, by: Sequence[str] = ("condition",)) -> pd.DataFrame:
    """For each group, the mean of a column of shares, its SD, and its 95% t interval within 0 and 1."""
    groups = values.groupby(list(by), sort=False)[column]
    table = pd.DataFrame({"n": groups.count(), "mean": groups.mean(), "sd": groups.std()})
    table = table[table["n"] > 0]
    margin = t_margin(table["sd"] / np.sqrt(table["n"]), table["n"] - 1)
    table["low"], table["high"] = (table["mean"] - margin).clip(0), (table["mean"] + margin).clip(0, 1)
    return table.reset_index()
