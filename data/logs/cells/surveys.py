"""Survey exports, which have one row a participant, and the table of what each question showed."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from ...errors import InputError, NoTable
from ...files.grid import Table, check_size
from ..layout import Layout
from ..questions import examples
from .beside import Beside
from .column import Column
from .header import finder

_ANSWERS = ("choice", "rt", "confidence")


class Survey:
    """A column of the table of questions holds values, or the names of the export's columns that have them."""

    def __init__(self, layout: Layout) -> None:
        asked = Beside(layout.questions or "", "question", ["choice", "question"], layout)
        ours = {asked.find(name): name for name in _ANSWERS} | {asked.key.name: "choice"}
        self.columns = {ours.get(name, name): asked.column(name) for name in asked.table.names if name}
        self.length = len(asked.ids)
        asked.key.refuse(lambda word: not word, "names no question.")

    def header(self, path: Path, names: Sequence[str]) -> list[str]:
        """The columns that an export of these names has, once it has a row for each answer."""
        find, own = finder(names), finder(list(self.columns))
        named = [word for name in _ANSWERS if name in self.columns for word in self.columns[name].words]
        if absent := [name for name in named if name and not find(name)]:
            error = InputError if any(map(find, self.columns["choice"].words)) else NoTable
            raise error(f"{path} has no column {examples(absent)}, which the table of questions names.")
        return [*self.columns, *(name for name in names if not own(name))]

    def answers(self, export: Table, names: list[str]) -> Table:
        """These columns, with a row for each participant and question."""
        find, people = finder(export.names), len(export.rows)
        check_size(export.path, people * self.length, len(names))
        person, question = np.divmod(np.arange(people * self.length), self.length)
        columns, labels = [], dict(export.labels)
        for name in names:
            if name not in self.columns:
                columns.append(export.cells[export.position(name)].take(person))
                continue
            cells = self.columns[name].each(str).tolist()
            if not all(find(cell) for cell in cells if cell):
                columns.append(pa.array([cell or None for cell in cells], pa.string()).take(question))
                continue
            found = [find(cell) if cell else None for cell in cells]
            blank = pa.nulls(people, pa.string())
            parts = [export.cells[export.position(one)].combine_chunks() if one else blank for one in found]
            columns.append(pa.concat_arrays(parts).take(question * people + person))
            first, *others = (export.labels.get(one or "", {}) for one in found)
            labels[name] = first if all(other == first for other in others) else {}
        cells = pa.table(columns, names=names)
        return replace(export, names=names, cells=cells, rows=export.rows[person], labels=labels)

    def traced(self, column: Column) -> Column:
        """A column of `answers` whose messages name the cells as they stand in the user's two files."""
        if (own := self.columns.get(column.name)) is None:
            return column
        if set(column.words) <= set(own.words):
            rows = np.resize(own.rows, len(column.rows))
            return replace(column, place=lambda i, _: own.place(rows[i], own.name), separator=own.separator)
        names = own.each(str)
        return replace(column, place=lambda i, _: column.place(i, names[i % self.length]))
