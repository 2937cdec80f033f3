"""The files that people are paid from, and the note of who has been paid."""

import re
from collections.abc import Mapping
from decimal import Decimal
from pathlib import Path

import pandas as pd

from ...errors import InputError
from ...files.results import results_folder
from ...files.tables import write_table
from ...files.text import existing_file
from ..disk import folder_lock, read_list, write_list
from ..recorder import now
from .contents import PAID

PAYMENT_FILES = ("payments.csv", "payments.xlsx", "prolific-bonuses.txt")
PROLIFIC_CURRENCIES = ("£", "$", "GBP", "USD", "US$")
PROLIFIC_NAME = re.compile(r"[A-Za-z0-9]+")
"""What Prolific's IDs of people and studies are made of. Anything else could write into a bonus list."""
_BONUS_LINE = re.compile(rf"({PROLIFIC_NAME.pattern}),([0-9]+\.?[0-9]*)")


def write_payments(payments: pd.DataFrame, bonuses: Mapping[str, str], out: Path) -> list[Path]:
    """Write the payment list for programs and for Excel, and `bonuses`: Prolific's lists by their files' names."""
    table, workbook, _ = PAYMENT_FILES
    with results_folder(out, "sessions") as target:
        write_table(payments, target / table)
        _write_workbook(payments, target / workbook)
        for name, lines in bonuses.items():
            (target / name).write_bytes(lines.encode())
    return [out / name for name in (table, workbook, *bonuses)]


def _write_workbook(payments: pd.DataFrame, path: Path) -> None:
    """No CSV file suits every Excel: a German one wants semicolons, and all of them turn 007 into 7."""
    with pd.ExcelWriter(path, engine="openpyxl") as workbook:
        payments.to_excel(workbook, sheet_name="payments", index=False, freeze_panes=(1, 0))
        sheet = workbook.sheets["payments"]
        for column in sheet.columns:
            sheet.column_dimensions[column[0].column_letter].width = 2 + max(
                len(str(cell.value)) for cell in column
            )
            for cell in column:
                if isinstance(cell.value, str):
                    cell.data_type = "s"  # Or an ID that starts with = would be a formula.
                elif isinstance(cell.value, Decimal):
                    cell.number_format = "0.00"


def read_bonuses(path: Path) -> dict[str, Decimal]:
    """The amounts of a bonus list, by ID. Several lines for one ID add up."""
    text = existing_file(path, 10_000_000).read_text(encoding="utf-8-sig", errors="replace")
    amounts: dict[str, Decimal] = {}
    for row, line in enumerate(text.splitlines(), 1):
        if found := _BONUS_LINE.fullmatch(line.strip()):
            amounts[found[1]] = amounts.get(found[1], 0) + Decimal(found[2])
        elif line.strip():
            raise InputError(f"{path}, row {row}: a bonus list has lines such as 5f8a1c,4.25.")
    return amounts


def note_payments(folder: Path, amounts: Mapping[str, Decimal]) -> None:
    """Note how much each session has been paid in all. The latest note counts, in whichever copy of the list."""
    rows = [{"session": session, "paid": str(amount), "time": now()} for session, amount in amounts.items()]
    with folder_lock(folder):
        write_list(folder / PAID, [*read_list(folder / PAID, list[dict[str, str]]), *rows])
