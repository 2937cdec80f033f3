"""Places and pay, read from the records. The experimenter's page, its zip file and `cuelab sessions` all show this."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from ..data import InputError
from ..data.sessions import Header, Overview, Record, delete_record, write_payments
from ..data.sessions.folder.contents import session_of
from ..data.sessions.folder.payments import PROLIFIC_CURRENCIES, PROLIFIC_NAME, note_payments
from ..data.sessions.folder.roster import quotas
from ..data.sessions.folder.serving import Served
from ..data.sessions.reading import read_header, read_record
from .payment import Earnings, earnings, show_up_only

NOTHING = Decimal("0.00")
_PROLIFIC_ID = re.compile(r"[0-9a-f]{24}")


@dataclass(frozen=True)
class Account:
    """What one person has earned, and has been paid."""

    participant: str
    status: str
    earned: Earnings
    session: str
    paid: Decimal
    prolific_study: str | None
    """Empty if their link named none, and None if they are not known to be from Prolific."""
    record: Record | None = None
    """None once it has been deleted."""

    @property
    def due(self) -> Decimal:
        return max(self.earned.total - self.paid, NOTHING)

    @property
    def bonus_due(self) -> Decimal:
        """Beyond the show-up fee, which a recruiter pays as the study's reward."""
        return max(self.earned.total - max(self.paid, self.earned.show_up), NOTHING)


def _prolific_study(header: Header) -> str | None:
    """Prolific is told by the link or, where the ID was typed or came under another name, by the ID's form."""
    named = header.station.get("recruiter") == "prolific"
    if not (named or (header.online and _PROLIFIC_ID.fullmatch(header.participant))):
        return None
    study: str = header.station.get("study_id", "")
    return study if PROLIFIC_NAME.fullmatch(study) else ""


def delete_session(out: str | Path, participant: str) -> None:
    """Delete a participant's record for good. The payment list keeps the ID and what they have earned."""
    delete_record(out, participant, _debt)


def _debt(folder: Path) -> dict[str, str]:
    header = read_header(folder)
    try:
        earned = earnings(read_record(folder))
    except InputError:  # A damaged record can be deleted, too.
        earned = show_up_only(header)
    debt = {"owed": str(earned.total), "show_up": str(earned.show_up), "currency": earned.currency}
    study = _prolific_study(header)
    return debt if study is None else debt | {"prolific_study": study}


def turned_away(served: Served) -> list[str]:
    """A sentence, if anybody was."""
    causes = Counter(served.turned_away.values())
    return [f"Turned away: {', '.join(f'{n} ({cause})' for cause, n in causes.items())}."] if causes else []


class Ledger:
    """The accounts of a folder's `overview`.

    Robots and pilots are owed nothing. Only in a dry run, with no person, are they listed, and marked in the status.
    """

    def __init__(self, overview: Overview) -> None:
        self.overview = overview
        self.is_dry_run = all(each.source != "person" for each in overview.records) and not overview.deleted
        self.accounts = list(self._accounts())

    def _accounts(self) -> Iterator[Account]:
        found = self.overview
        for record, status in zip(found.records, found.sessions["status"], strict=True):
            if self.is_dry_run or record.source == "person":
                label = f"{record.source}, not to be paid" if self.is_dry_run else status
                session = session_of(record.header)
                paid = found.paid.get(session, NOTHING)
                study = _prolific_study(record.header)
                yield Account(record.participant, label, earnings(record), session, paid, study, record)
        for row in found.deleted:
            if row["source"] == "person":
                session = row.get("session", row["participant"])
                fee = Decimal(row.get("show_up", row["owed"]))
                earned = Earnings(row["currency"], fee, for_choices=Decimal(row["owed"]) - fee)
                paid = found.paid.get(session, NOTHING)
                yield Account(row["participant"], "deleted", earned, session, paid, row.get("prolific_study"))

    @property
    def payments(self) -> pd.DataFrame:
        """A row for each person: participant, status, show_up, for_choices, bonus, total, currency.

        Where anybody has some, it also has costs, paid and due, and void: trials neither paid nor charged.
        """
        parts = ["show_up", "for_choices", "costs", "bonus", "total", "currency", "void"]
        rows = [
            (
                each.participant,
                each.status,
                *(getattr(each.earned, name) for name in parts),
                each.paid,
                each.due,
            )
            for each in self.accounts
        ]
        table = pd.DataFrame(rows, columns=["participant", "status", *parts, "paid", "due"])
        unused = [name for name in ("costs", "void", "paid") if not any(table[name])]
        if "paid" in unused:
            unused.append("due")
        return table.drop(columns=unused)

    @property
    def due(self) -> dict[str, Decimal]:
        """What is still owed in all, by currency."""
        sums: dict[str, Decimal] = defaultdict(Decimal)
        for account in self.accounts:
            sums[account.earned.currency] += account.due
        return dict(sums)

    @cached_property
    def _recruited(self) -> dict[str, str]:
        """The Prolific study of each session that came from there. A link that named none was of the only one."""
        named = {
            each.session: each.prolific_study for each in self.accounts if each.prolific_study is not None
        }
        studies = set(named.values()) - {""}
        return dict.fromkeys(named, studies.pop()) if len(studies) == 1 else named

    def _obstacle(self, account: Account) -> str:
        """Why somebody's bonus is on none of Prolific's lists."""
        if account.session not in self._recruited:
            return "not known to be from Prolific"
        if not PROLIFIC_NAME.fullmatch(account.participant):
            return "not a Prolific ID"
        if account.status in ("running", "unfinished"):
            return "still taking part"
        if account.earned.currency not in PROLIFIC_CURRENCIES:
            return f"earned {account.earned.currency}, which Prolific would pay as £ or $"
        if not self._recruited[account.session] and any(self._recruited.values()):
            return "their link named no Prolific study"
        return ""

    @property
    def _owed_a_bonus(self) -> list[Account]:
        if self.is_dry_run or not self._recruited:
            return []
        return [account for account in self.accounts if account.bonus_due]

    @property
    def bonuses(self) -> dict[str, str]:
        """Lines of `ID,4.25` that are still to be paid, by file name. Prolific takes one list for each study."""
        lists: dict[str, str] = defaultdict(str)
        several = len(set(self._recruited.values())) > 1
        for account in self._owed_a_bonus:
            if not self._obstacle(account):
                suffix = f"-{self._recruited[account.session]}" if several else ""
                lists[f"prolific-bonuses{suffix}.txt"] += f"{account.participant},{account.bonus_due}\n"
        return dict(lists)

    @property
    def unlisted(self) -> list[str]:
        """For each cause, a sentence that names those who are owed a bonus and are on no bonus list."""
        names = defaultdict(list)
        for account in self._owed_a_bonus:
            if cause := self._obstacle(account):
                names[cause].append(f"{account.participant} ({account.bonus_due} {account.earned.currency})")
        return [f"Owed a bonus, but on no list ({cause}): {', '.join(who)}." for cause, who in names.items()]

    @property
    def remarks(self) -> list[str]:
        """Those sentences, and one on void trials, for a lab that wants to count them after all."""
        void = [
            f"{each.participant} ({each.earned.at_stake:+} {each.earned.currency})"
            for each in self.accounts
            if each.earned.at_stake
        ]
        if not void:
            return self.unlisted
        return [*self.unlisted, f"If void trials counted, the pay would change: {', '.join(void)}."]

    @cached_property
    def places(self) -> pd.DataFrame:
        """People by study and cell: finished, in_progress, left and, if the study has a target, its places."""
        cells, served = self.overview.cells, self.overview.served
        targets: dict[str, Any] = {
            record.header.study_name: record.header.study.get("online", {}).get("participants")
            for record in self.overview.records
        } | {served.study: served.online.get("participants")}
        if not all(targets[study] for study in cells["study"]):
            return cells
        sizes = Counter(cells["study"])
        return cells.assign(places=[n for study, size in sizes.items() for n in quotas(targets[study], size)])

    @property
    def recruitment(self) -> list[str]:
        """Sentences on whether the study is full, on people beyond its places, and on those turned away."""
        sentences, cells = [], self.places
        if "places" in cells and len(cells):
            spare = cells["places"] - cells["finished"] - cells["in_progress"]
            free, beyond = spare.clip(lower=0).sum(), -spare.clip(upper=0).sum()
            sentences.append(
                f"Free places: {free} of {cells['places'].sum()}." if free else "The study is full."
            )
            if beyond:
                sentences.append(f"Beyond their cell's places, as after a late return: {beyond}.")
        return sentences + turned_away(self.overview.served)

    def write(self, out: Path) -> list[Path]:
        """Write the payment list and the bonus lists into the folder `out`."""
        return write_payments(self.payments, self.bonuses, out)

    def account(self, participant: str) -> Account:
        meant = [account for account in self.accounts if account.participant == participant]
        if self.is_dry_run or not meant:
            raise InputError(f"Nobody with the ID {participant} is on the payment list.")
        if len(meant) > 1:
            raise InputError(f"Two people have the ID {participant}. First give one another: cuelab rename.")
        return meant[0]

    def note_paid(self, folder: Path, settled: Iterable[str], bonuses: Mapping[str, Decimal]) -> list[str]:
        """Note that the IDs in `settled` have had all that they earned, and others these `bonuses` and their fee.

        Returns the IDs whose bonus was passed over, as one that has been noted before.
        """
        amounts = {each.session: max(each.paid, each.earned.total) for each in map(self.account, settled)}
        for participant, bonus in bonuses.items():
            account = self.account(participant)
            # A lab may add to a bonus. But what is both paid already and no longer due has been noted before.
            if bonus <= account.bonus_due or bonus > account.paid - account.earned.show_up:
                amounts[account.session] = max(account.paid, account.earned.show_up) + bonus
        self._note(folder, amounts)
        return [participant for participant in bonuses if self.account(participant).session not in amounts]

    def note_unpaid(self, folder: Path, participants: Iterable[str]) -> None:
        """Take back the notes that these IDs have been paid."""
        self._note(folder, {self.account(participant).session: NOTHING for participant in participants})

    def _note(self, folder: Path, amounts: Mapping[str, Decimal]) -> None:
        note_payments(folder, amounts)
        self.accounts = [replace(each, paid=amounts.get(each.session, each.paid)) for each in self.accounts]


def payment_list(overview: Overview) -> pd.DataFrame:
    """What each person of a folder is owed. See `Ledger.payments`."""
    return Ledger(overview).payments
