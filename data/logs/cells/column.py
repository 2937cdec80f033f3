"""One column of one or many logs. It is worked on through its distinct words, which are usually few."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from ...errors import InputError
from ...files.numbers import NA_WORDS, as_typed, parse_numbers
from ...files.tables import distinct_words
from ..layout import Layout
from ..questions import Keys, Question, examples

YES, NO = ("1", "true", "yes"), ("0", "-1", "false", "no")
_NUMPY_SCALAR = re.compile(r"np\.\w+\(([^()]*)\)")
_WHOLE = re.compile(r"\+?(-?\d+)([.,]0+)?")
_RANGE = re.compile(r"(-?\d*\.?\d+) *(?:-|\.\.) *(-?\d*\.?\d+)?")
_QUANTITY = re.compile(
    r"(?P<before>[€$£¥])?\s*(?P<number>[-+−]?[.,]?\d([\d.,'\s]*\d)?)\s*(?P<after>([^\W\d_]|[€$£¥°★])\D*)?"
)
STRETCH = 50_000
"""Rows of a constant text that are stored, and stand for all others. A hypothesis can be a quarter of a table."""


def code(word: object) -> str:
    """One spelling for a code: A and a are the same, and so are 1, +1 and 1.0."""
    text = str(word).strip().casefold().replace("−", "-").replace("–", "-").replace("—", "-")
    return whole[1] if (whole := _WHOLE.fullmatch(text)) else text


def plain(name: str) -> str:
    """One spelling for the name of a condition or group, whatever typing or a spreadsheet has done to it."""
    return code(unicodedata.normalize("NFKC", name)).rstrip(".")


def plain_id(participant: str) -> str:
    """Excel also turns 007 into 7."""
    return plain(participant).lstrip("0")


def label(word: str) -> str:
    """Some programs save whole numbers as 1.0, 2.0, … where their column has gaps."""
    if word.lower() in NA_WORDS:
        return ""
    return whole[1] if (whole := _WHOLE.fullmatch(word)) and whole[2] else word


def items(word: str) -> list[str]:
    """The items of a cell such as ['right'] or [0.8, null]; any other cell is one item."""
    if not (word.startswith("[") and word.endswith("]")):
        return [word]
    inside = _NUMPY_SCALAR.sub(r"\1", word[1:-1])
    return [item.strip().strip("'\"") for item in inside.split(",")]


@dataclass(frozen=True)
class Column:
    name: str
    cells: pa.ChunkedArray
    rows: NDArray[np.intp]
    place: Callable[[int, str], str]
    """The file, row and column that an entry of `rows` stands for in the column of this name."""
    separator: str = ""
    labels: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def _distinct(self) -> tuple[list[str], NDArray[np.int32]]:
        return distinct_words(self.cells)

    @property
    def words(self) -> list[str]:
        return self._distinct[0]

    @property
    def codes(self) -> NDArray[np.int32]:
        """For each row, the position of its word."""
        return self._distinct[1]

    def at(self, rows: NDArray[np.bool_]) -> str:
        """Where the first of these rows is."""
        return self.place(self.rows[rows.argmax()], self.name)

    def each(self, convert: Callable[[str], object], dtype: type = object) -> NDArray[Any]:
        return np.array([convert(word) for word in self.words], dtype=dtype).take(self.codes)

    def mapped(self, convert: Callable[[str], str]) -> Self:
        if (words := list(map(convert, self.words))) == self.words:
            return self
        return replace(self, cells=pa.chunked_array([pa.array(words, pa.string()).take(self.codes)]))

    def codes_held(self) -> set[str]:
        return set(map(code, self.words)) - NA_WORDS

    def labelled(self) -> Self:
        """With the labels that SPSS or Stata has for its codes."""
        return self.mapped(lambda word: self.labels.get(word, word)) if self.labels else self

    def in_terms_of(self, codes: Iterable[str]) -> Self:
        """With its labels, if those are what the user has named."""
        named = set(map(code, codes)) & set(map(code, self.labels.values()))
        return self.labelled() if named - set(map(code, self.words)) else self

    def take(self, positions: NDArray[np.intp]) -> Self:
        """These rows; -1 gives an empty cell."""
        cells = self.cells.take(pa.array(positions, mask=positions < 0))
        return replace(self, cells=cells, rows=self.rows[positions])

    def refuse(
        self, wrong: Callable[[str], bool], problem: str, answers: Mapping[str, Keys] | None = None
    ) -> None:
        """Ask about the first cell with a wrong word."""
        if any(map(wrong, self.words)):
            self.refuse_rows(self.each(wrong, bool), problem, answers)

    def refuse_rows(
        self, rows: NDArray[np.bool_], problem: str, answers: Mapping[str, Keys] | None = None
    ) -> None:
        if rows.any():
            word = self.words[self.codes[rows.argmax()]]
            raise Question(
                f"{self.at(rows)}: {repr(word[:40]) if word else 'an empty cell'} {problem}", answers
            )

    def single(self, lists: str | None) -> Self:
        """With each list replaced by its one item, or by the first or last."""
        if lists is None:
            answers = {f"If the {end} counts": {"lists": end} for end in ("first", "last")}
            self.refuse(lambda word: len(set(items(word))) > 1, "holds several values.", answers)
        return self.mapped(lambda word: items(word)[0 if lists == "first" else -1])

    def without(self, missing: Iterable[str], meaningful: Iterable[str] = ()) -> Self:
        """With these codes or labels as empty cells, but for those that have a meaning in this column."""
        codes = set(map(code, missing)) - set(map(code, meaningful))
        codes |= {value for value, label in self.labels.items() if code(label) in codes}
        return self.mapped(lambda word: "" if code(word) in codes else word) if codes else self

    def blank(self) -> NDArray[np.bool_]:
        return self.each(lambda word: word.lower() in NA_WORDS, bool)

    def text(self) -> Any:
        if len(self.words) == 1:
            stretch = pa.array(self.words * min(STRETCH, len(self.codes)), pa.large_string())
            stretches = pa.chunked_array([stretch] * (len(self.codes) // STRETCH + 1))
            return pd.array(stretches[: len(self.codes)], dtype="str")
        return pd.array(pa.array(self.words, pa.large_string()).take(self.codes), dtype="str")

    def among(self, values: object) -> NDArray[np.bool_]:
        """The rows that --where selects."""
        return np.array(selected(self.words, values, self.labels), dtype=bool)[self.codes]

    def numbers(self, answers: Mapping[str, Keys] | None = None) -> NDArray[np.float64]:
        try:
            values = parse_numbers(self.words, self.separator, lambda i: self.at(self.codes == i))
        except InputError as error:
            raise Question(str(error), answers) from None
        return as_typed(values).take(self.codes)

    def measurements(self, layout: Layout) -> NDArray[np.float64]:
        """Numbers of which few are alike, so that going through the words is the slow way."""
        codes = list(map(code, layout.missing))
        if self.separator != ";" and not self.labels:
            with suppress(pa.ArrowInvalid):
                values = self.cells.cast(pa.float64()).to_numpy()
                if not np.isinf(values).any():
                    return np.where(np.isin(values, pd.to_numeric(codes, errors="coerce")), np.nan, values)
        answers = {f"If such a word in {self.name} means no value": {"missing": [*layout.missing, "WORD"]}}
        return quantities([self.single(layout.lists).without(codes)], layout, answers)[0]


Columns = dict[str, Column]


def quantities(
    columns: Sequence[Column], layout: Layout, answers: Mapping[str, Keys]
) -> list[NDArray[np.float64]]:
    """The numbers in columns of one quantity, whose cells may name a unit, as `1,6 km` and `€ 80` do."""
    parts = {word: _split_unit(word) for column in columns for word in column.words}
    units = {unit for number, unit in parts.values() if re.search("[1-9]", number)}
    if units & set("€$£¥"):  # A bare number beside prices is one too.
        units.discard("")
    if len(units) > 1 and not units - {""} <= layout.units.keys():
        column = next(column for column in columns if any(parts[word][1] for word in column.words))
        place, found = column.at(column.each(lambda word: parts[word][1] != "", bool)), examples(units)
        worths = {f"units.{unit}": "X" for unit in sorted(units) if unit}
        seen = f"{place}: the values come in several units ({found})."
        raise Question(seen, {"What each is worth, as km=1000 and m=1": worths})
    values = [column.mapped(lambda word: parts[word][0]).numbers(answers) for column in columns]
    for column, numbers in zip(columns, values, strict=True) if layout.units else ():
        numbers *= column.each(lambda word: layout.units.get(parts[word][1], 1), float)
    return values


def _split_unit(word: str) -> tuple[str, str]:
    found = _QUANTITY.fullmatch(word)
    return (found["number"], found["before"] or found["after"] or "") if found else (word, "")


def selected(words: Iterable[object], values: object, labels: Mapping[str, str]) -> list[bool]:
    """Which of a column's words are among the values. 13-24 and 13- are ranges, unless the column holds that."""
    codes = pd.Series(list(map(code, words)), dtype=str)
    wanted = set(map(code, values if isinstance(values, tuple | list) else [values])) or {""}
    wanted |= {value for value, label in labels.items() if code(label) in wanted}
    numbers = pd.to_numeric(codes.str.replace(",", "."), errors="coerce")
    found = codes.isin(wanted)
    for value in wanted.difference(codes):
        if ends := _RANGE.fullmatch(value):
            found |= numbers.between(float(ends[1]), float(ends[2] or "inf"))
    return found.tolist()
