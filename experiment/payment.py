"""What a participant is owed, from the record alone."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal

from ..data.sessions import Header, Record
from ..data.sessions.keys import trial_key
from ..data.sessions.record import Row
from ..stimuli.phases import TrialPhase
from ..stimuli.phases.trial import is_right
from ..stimuli.plans import recorded_schedule
from ..stimuli.sections.settings import Payment


@dataclass(frozen=True)
class Earnings:
    currency: str
    show_up: Decimal
    for_choices: Decimal = Decimal("0.00")
    bonus: Decimal = Decimal("0.00")
    costs: Decimal = Decimal("0.00")
    """Of openings and timeouts. They come out of what the choices earned, and never exceed it."""
    correct: int = 0
    """In the phases that are analysed."""
    choices: int = 0
    right: int = 0
    """Missing values guessed right in inference phases."""
    guesses: int = 0
    void: int = 0
    """Trials whose timing an outage has put in doubt. They are neither paid nor charged."""
    at_stake: Decimal = Decimal("0.00")
    """What those would add if they counted. Below zero, they would cost more than they earn."""

    @property
    def total(self) -> Decimal:
        return self.show_up + self.for_choices - self.costs + self.bonus


def _cents(amounts: Iterable[float]) -> Decimal:
    """Their exact sum, rounded once."""
    total = sum((Decimal(str(amount)) for amount in amounts if amount), Decimal(0))
    return total.quantize(Decimal("0.01"), ROUND_HALF_UP)


def show_up_only(header: Header) -> Earnings:
    terms = header.study["payment"]
    return Earnings(terms["currency"], _cents([terms["show_up"]]))


def earnings(record: Record) -> Earnings:
    """On the terms that the participant was shown. A withdrawal takes nothing back."""
    base, terms = show_up_only(record.header), record.header.study["payment"]
    if record.answers.get("consent") == "no":
        return base
    blocks = {
        rows[0]["block"]: (phase, setting)
        for phase, setting, rows in recorded_schedule(record)
        if isinstance(phase, TrialPhase)
    }
    payoffs = {block: phase.payoffs(setting) for block, (phase, setting) in blocks.items()}
    counted = [row for row in record.rows if not record.is_void(row["trial"])]
    gains, costs = _balance(record, counted, payoffs)
    all_gains, all_costs = _balance(record, record.rows, payoffs)
    choices = [
        _is_correct(row) for row in counted if blocks[row["block"]][1].analysed and not row.get("preferences")
    ]
    inferred = [column for column in record.columns if column.startswith("inferred")]
    guesses = [
        is_right(row, row[column], row[column.replace("inferred", "hidden")])
        for row in record.rows
        for column in inferred
        if row[column] is not None
    ]
    return Earnings(
        base.currency,
        base.show_up,
        for_choices=gains,
        costs=costs,
        bonus=_cents([terms["bonus"]] if sum(guesses) >= terms["bonus_at"] else []),
        correct=sum(choices),
        choices=len(choices),
        right=sum(guesses),
        guesses=len(guesses),
        void=len(record.rows) - len(counted),
        at_stake=(all_gains - all_costs) - (gains - costs),
    )


def _balance(record: Record, rows: list[Row], payoffs: Mapping[int, Payment]) -> tuple[Decimal, Decimal]:
    """What these trials earn, and what they cost. The costs never exceed the earnings."""
    gains = _cents(payoffs[row["block"]].per_correct for row in rows if _is_correct(row))
    costs = _cents(cost for row in rows for cost in _costs(record, row, payoffs[row["block"]]))
    return gains, min(costs, gains)


def _is_correct(row: Row) -> bool:
    """As the feedback says or, without any, the rational choice. At even odds either is correct, but no timeout."""
    correct = row.get("better") or row["rational"] or ""
    return bool(row["choice"]) and (correct == "either" or row["choice"] in correct.split("|"))


def _costs(record: Record, row: Row, payoffs: Payment) -> list[float]:
    unseen = record.events.get(("unseen", trial_key(row["trial"], "choice")))
    opened = set((row.get("search") or "").split()) - {"none", unseen}
    costs = [payoffs.cost(cell) for cell in opened]
    return [*costs, payoffs.timeout_cost] if row.get("timeout") else costs
