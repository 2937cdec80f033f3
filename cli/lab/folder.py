"""The commands that look after a study's folder of sessions."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    import pandas as pd

    from ...experiment import Ledger

app = typer.Typer(no_args_is_help=True)

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="A study's folder of sessions.")]


@app.command()
def sessions(
    folder: Folder,
    release: Annotated[
        str | None, typer.Option(metavar="ID", help="Give up this unfinished session, and free its slot.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="Where the payment lists go.  [default: DIR]")] = None,
) -> None:
    """Show progress, counterbalancing cells and payments; write the payment lists. DIR may be a zip file."""
    from ...data import sessions as records
    from ...experiment import Ledger

    if release is not None:
        records.release(folder, release)
    ledger = Ledger(found := records.overview(folder))
    _print_progress(ledger)
    for sentence in ledger.recruitment:
        typer.echo(sentence)
    for note in found.problems + found.notes:
        typer.echo(f"Note: {note}", err=True)
    if found.deleted:
        typer.echo(f"Deleted: {', '.join(row['participant'] for row in found.deleted)}.")
    _write_lists(ledger, out or (folder if folder.is_dir() else folder.with_name(f"{folder.stem}-payments")))


def _write_lists(ledger: "Ledger", out: Path) -> None:
    from ...data import InputError

    label = "If these were people, they would be owed" if ledger.is_dry_run else "Owed in all"
    for currency, amount in ledger.due.items():
        typer.echo(f"{label}: {amount} {currency}.")
    for sentence in ledger.remarks:
        typer.echo(sentence)
    try:
        lists = ledger.write(out)
    except OSError as error:
        raise InputError(
            f"The payment lists cannot be written into {out} ({error.strerror}). "
            "Close them in Excel, or choose another folder with cuelab sessions --out."
        ) from None
    typer.echo(f"Payment lists: {', '.join(map(str, lists))}")
    if not ledger.is_dry_run:
        typer.echo("People count as unpaid until you note a payment with cuelab paid.")


def _print_progress(ledger: "Ledger") -> None:
    table = ledger.overview.sessions
    owed = {each.record: f"{each.due} {each.earned.currency}" for each in ledger.accounts}
    table = table.assign(
        trials=table["trials"].astype(str) + "/" + table["planned"].astype(str),
        started=table["started"].astype(str).str[:16].str.replace("T", " "),
        owed=[owed.get(record, "") for record in ledger.overview.records],
    )
    hidden = ["study"] if table["study"].nunique() < 2 else []
    _print_table(table.drop(columns=["planned", "cell", *hidden]))
    _print_table(ledger.places.drop(columns=hidden))


def _print_table(table: "pd.DataFrame") -> None:
    """Plain columns, so that no ID is read as markup and none is cut short."""
    rows = [list(table.columns), *table.astype(str).to_numpy().tolist()]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        typer.echo("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())
    typer.echo()


@app.command()
def paid(
    folder: Folder,
    who: Annotated[
        list[str], typer.Argument(metavar="ID...", help="IDs, or the bonus list that you gave Prolific.")
    ],
    undo: Annotated[bool, typer.Option("--undo", help="Take back notes entered by mistake.")] = False,
) -> None:
    """Note who has been paid, so that no later list asks for it again."""
    from ...data import InputError
    from ...data.sessions import overview
    from ...data.sessions.folder.payments import read_bonuses
    from ...experiment import Ledger

    if not folder.is_dir():
        raise InputError(
            f"{folder} is not a folder. Note payments in the folder that the records are kept in."
        )
    files = [name for name in who if Path(name).is_file()]
    bonuses = {name: bonus for file in files for name, bonus in read_bonuses(Path(file)).items()}
    ledger, ids = Ledger(overview(folder)), [name for name in who if name not in files]
    named, before = [*ids, *bonuses], []
    if undo:
        ledger.note_unpaid(folder, named)
    else:
        before = ledger.note_paid(folder, ids, bonuses)
    if noted := [name for name in named if name not in before]:
        typer.echo(f"Noted as {'unpaid' if undo else 'paid'}: {', '.join(noted)}.")
    if before:
        typer.echo(f"Taken as noted before: {', '.join(before)}. For a further payment, give their IDs.")
    _write_lists(ledger, folder)


@app.command()
def withdraw(
    folder: Folder,
    participant: Annotated[str, typer.Argument(metavar="ID")],
    delete: Annotated[bool, typer.Option("--delete", help="Delete the record, too.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask for confirmation.")] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Take back a withdrawal entered by mistake.")] = False,
) -> None:
    """Withdraw a participant, who is still owed what they have earned."""
    from ...data import sessions as records
    from ...experiment import Ledger, delete_session

    if undo:
        typer.echo(f"The session of {participant} is {records.reinstate(folder, participant).status} again.")
        return
    seat = records.Roster(folder).session(participant)
    if delete:
        if not yes:
            typer.confirm(f"Delete the record of {seat.participant} in {folder}, for good?", abort=True)
        delete_session(folder, participant)
        typer.echo(
            f"The record of {participant} is deleted. Earlier exports and analyses still hold its data."
        )
    else:
        records.withdraw(folder, participant)
        typer.echo(
            f"{participant} has withdrawn: the data are left out of analyses and exports. --delete removes them."
        )
    found = records.overview(folder)
    for note in found.notes:
        typer.echo(f"Note: {note}", err=True)
    for account in Ledger(found).accounts:
        if account.session == seat.session and seat.source == "person":
            typer.echo(f"Owed: {account.due} {account.earned.currency}")


@app.command()
def rename(
    folder: Folder,
    participant: Annotated[
        str, typer.Argument(metavar="ID", help="Where two sessions have one ID, the name of one's folder.")
    ],
    new: Annotated[str, typer.Argument(metavar="NEW_ID")],
) -> None:
    """Give a session another ID: after a typing error, or where two stations gave out the same."""
    from ...data.sessions import rename_participant

    record = rename_participant(folder, participant, new)
    typer.echo(f"{participant} is now {record.participant}. Record: {record.folder}")
