"""Tables that stand beside the logs, with one row for each option, question or participant."""

from collections.abc import Callable, Sequence
from pathlib import Path

import pandas as pd

from ...files.tables import open_table
from ..layout import Layout
from ..questions import Question
from .column import Column
from .header import finder


class Beside:
    """One row for each `kind` of thing, whose `key` column is the stated one, or else the first of `keys`.

    `spelt` says which of its words are the same.
    """

    def __init__(
        self,
        path: str | Path,
        kind: str,
        keys: Sequence[str],
        layout: Layout,
        spelt: Callable[[str], str] = str,
    ) -> None:
        self.table = table = open_table(path, encoding=layout.encoding)
        self.find = finder(table.names)
        found = [
            name
            for key in (layout.columns.get(kind), *keys)
            if key and (name := self.find(key)) in table.names
        ]
        if not (found and len(table.rows)):
            seen = (
                f"{path} needs a column {kind}, and rows below it. Its columns are: {', '.join(table.names)}"
            )
            raise Question(seen, {"Its name there": {"columns.option": "NAME"}} if kind == "option" else {})
        self.key = self.column(found[0])
        self.ids = pd.Index(self.key.each(spelt))
        self.key.refuse_rows(self.ids.duplicated(), f"stands twice, and each {kind} has one row.")

    def column(self, name: str) -> Column:
        table = self.table

        def place(row: int, name: str) -> str:
            return f"{table.path}, row {row}, column {name}"

        cells = table.cells[table.position(name)]
        return Column(name, cells, table.rows, place, table.separator, table.labels.get(name, {}))
