"""Messages as they come in: each to its session, in turn. A session that falls silent gives up its slot."""

import asyncio
import logging
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar
from weakref import WeakValueDictionary

from ...data import InputError
from ...data.sessions import SaveError, Seat
from ...data.sessions.ids import folded
from .desk import Desk, Refused
from .messages import Join, Message
from .page.views import Json, notice_view
from .recruiting import Link, way_out
from .visit import Visit

IDLE = 60
"""Seconds after which a silent session's record is let go, so that `cuelab withdraw` can have it."""

T = TypeVar("T")
log = logging.getLogger(__name__)


class Reception:
    """One participant's messages are taken in turn. Whatever waits for the disk does so in a thread."""

    def __init__(self, desk: Desk) -> None:
        self.desk, self.study = desk, desk.study
        self._clerk = ThreadPoolExecutor(1)  # The only thread that touches the roster.
        self._savers = ThreadPoolExecutor(32)
        self._visits: dict[str, Visit] = {}
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        # Time in which the server was down counts against nobody.
        unfinished = (seat for seat in desk.roster.holders(self.study.name) if seat.status == "unfinished")
        self._silent_since = dict.fromkeys((seat.participant for seat in unfinished), time.monotonic())

    async def receive(self, message: Message) -> tuple[int, Json]:
        """An HTTP status and the reply. All that the message has changed is on disk by then."""
        try:
            async with self._turn(message.participant):
                visit = self._visits.get(message.participant)
                if visit and self.desk.is_key(message.key, visit.record.header):
                    return await self._take(visit, message)
                seat = await self._at_desk(self.desk.find, message)
                if not seat and isinstance(message.step, Join):
                    view = await self._at_desk(self.desk.welcome, message.participant, message.step)
                    return 200, {"view": view}
                if not seat or seat.participant == message.participant:
                    visit = await self._at_desk(self._admit, message, seat)
                    self._visits[message.participant] = visit
                    return await self._take(visit, message)
        except Refused as refusal:
            return 403, {"view": self._notice(refusal, message)}
        # The session has been renamed, so the message waits for that ID's turn.
        return await self.receive(message.model_copy(update={"participant": seat.participant}))

    def _admit(self, message: Message, seat: Seat | None) -> Visit:
        if seat:
            recorder = self.desk.reopen(seat)
        elif message.joined:  # A session begins with its first answer.
            recorder = self.desk.start(message, message.joined)
        else:
            raise Refused("closed")
        try:
            visit = Visit(recorder, self.study)
        except BaseException:
            recorder.close()
            raise
        self.desk.roster.note(visit.record)
        return visit

    async def _take(self, visit: Visit, message: Message) -> tuple[int, Json]:
        if isinstance(message.step, Join):
            self.desk.require_same_submission(visit.record.header, message.step)
        status, number = visit.record.status, visit.number
        try:
            for move in message.moves:
                visit.take(move)
            result = 200, visit.take(message.step)
        except InputError as error:
            result = 422, {"error": str(error), **visit.standing()}
        try:
            await asyncio.get_running_loop().run_in_executor(self._savers, visit.recorder.save)
        except SaveError:
            if visit.number > number:  # The reply never leaves, and with it the next trial.
                visit.hold()
            raise
        finally:
            if visit.record.status != status:
                await self._at_desk(self.desk.roster.note, visit.record)
        visit.replied()
        if result[1].get("view", {}).get("ending"):
            self._let_go(message.participant)
        return result

    async def tidy(self) -> None:
        """Let go of idle records, and free the slots of people who have left. Runs until it is cancelled."""
        patience = 60 * self.study.online.release_after
        while True:
            await asyncio.sleep(min(patience / 4, 5))
            for participant, visit in list(self._visits.items()):
                is_idle = time.monotonic() - visit.seen > min(IDLE, patience)
                if is_idle and not self._turn(participant).locked():
                    self._let_go(participant)
            for participant, since in list(self._silent_since.items()):
                if time.monotonic() - since > patience:
                    async with self._turn(participant):
                        if participant not in self._visits and self._silent_since.get(participant) == since:
                            await self._release(participant)

    async def is_empty(self) -> bool:
        return not await self._at_desk(self.desk.roster.seats)

    def close(self) -> None:
        self._clerk.shutdown()
        self._savers.shutdown()
        for participant in list(self._visits):
            self._let_go(participant)

    def _turn(self, participant: str) -> asyncio.Lock:
        return self._turns.setdefault(folded(participant), asyncio.Lock())

    async def _at_desk(self, work: Callable[..., T], *arguments: object) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._clerk, work, *arguments)

    def _notice(self, refusal: Refused, message: Message) -> Json:
        link = Link.read(message.joined.link if message.joined else "", self.study)
        out = way_out(self.study, refusal.ending, message.participant)
        return notice_view(refusal.notice, self.desk.texts(self.desk.language_of(link)), out, link.recruiter)

    def _let_go(self, participant: str) -> None:
        """What a full disk has kept from being saved was never acknowledged, so the browser sends it again."""
        visit = self._visits.pop(participant)
        visit.recorder.close()
        self._silent_since.pop(participant, None)
        if visit.record.status == "unfinished":
            self._silent_since[participant] = visit.seen

    async def _release(self, participant: str) -> None:
        del self._silent_since[participant]
        try:
            await self._at_desk(self.desk.abandon, participant)
        except (InputError, OSError) as error:
            log.warning("The slot of %s stays taken for now. %s", participant, error)
            self._silent_since[participant] = time.monotonic()
