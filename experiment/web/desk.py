"""Who gets a session, and whose it is. Only one thread at a time may be at the desk."""

import time
from collections import deque
from dataclasses import replace
from functools import cache
from pathlib import Path

from ...data import InputError
from ...data.sessions import Header, Record, Recorder, Roster, Seat, StudyFull, texts_as_run
from ...data.sessions.folder.roster import next_slot, open_cells
from ...data.sessions.folder.serving import note_turned_away
from ...data.sessions.reading import read_header, read_record
from ...data.sessions.recorder import plan_rows
from ...modelling import Model
from ...stimuli import Study, counterbalancing, plan
from ..flow import Session
from ..proofreading import texts_for
from ..robot import planned_row
from ..session import Setup, require_playable, session_header
from ..texts import Texts
from .keys import Keys, fingerprint, same
from .messages import Join, Message
from .page.views import Json, consent_view
from .recruiting import Link, offered_languages, usable_id

STARTS_A_MINUTE = 600


class Refused(Exception):
    """Somebody gets no session. `notice` names the text that they see, and `ending` their way out."""

    def __init__(self, notice: str, ending: str = "") -> None:
        self.notice, self.ending = notice, ending or notice


class Busy(Exception):
    """Too many sessions have started within a minute."""


def _has_seen_a_trial(record: Record) -> bool:
    screen = Session(record).screen
    return bool(record.rows or (screen and planned_row(record, screen)))


class Desk:
    def __init__(self, study: Study, folder: Path, language: str) -> None:
        self.study, self.folder, self.languages = study, folder, offered_languages(study)
        self.language = language or self.languages[0]
        self.texts = cache(lambda language: Texts(texts_for(study, language), study, language, online=True))
        self.texts(self.language)
        if self.language not in self.languages:
            raise InputError(
                f"{study.name} has its own texts in {', '.join(self.languages)}, but none in {language}, where "
                f"people would get the sample consent. Add yours under [texts.{language}], or change --language."
            )
        self._wording = cache(lambda language: texts_as_run(folder, study.model_dump(mode="json"), language))
        self._wording(self.language)  # It reads the folder, which the first participant should not wait for.
        self._consent = cache(self._consent_view)
        self._cells = len(counterbalancing(study))
        self.roster, self.keys = Roster(folder), Keys(folder)
        self._starts: deque[float] = deque(maxlen=STARTS_A_MINUTE)

    def language_of(self, link: Link) -> str:
        return link.language if link.language in self.languages else self.language

    def is_key(self, key: str, header: Header) -> bool:
        own = same(fingerprint(key), header.station.get("key", ""))
        return header.online and (own or same(key, self.keys.way_back(header.participant)))

    def find(self, message: Message) -> Seat | None:
        """The sender's session, which may have been given another ID; None if they have not begun."""
        seat, is_way_back = self.roster.seat(message.participant), self._is_way_back(message)
        if not (seat and is_way_back):
            mark = fingerprint(message.key)
            seat = next((each for each in self.roster.seats().values() if each.key == mark), seat)
            if seat and seat.status != "deleted" and seat.key != mark:
                raise Refused("done" if seat.status in ("finished", "failed", "declined") else "taken")
        if (seat and seat.status in ("deleted", "withdrawn")) or (is_way_back and not seat):
            raise Refused("closed")
        if seat and not (seat.key and seat.folders[0].is_dir()):
            raise Refused("taken")
        return seat

    def _is_way_back(self, message: Message) -> bool:
        return same(message.key, self.keys.way_back(message.participant))

    def welcome(self, participant: str, joined: Join) -> Json:
        """The consent form of the next free place. Nothing is taken and nothing is written."""
        setup = self._setup(participant, joined)
        slot = self._free_slot(participant) if setup.source == "person" else setup.slot or 0
        return self._consent(setup.source, setup.language, slot % self._cells)

    def _consent_view(self, source: str, language: str, slot: int) -> Json:
        setup = Setup("", source, slot, 0, language, online=True, texts=self._wording(language))
        rows = plan_rows(plan(self.study, slot, 0))
        return consent_view(Session(Record(Path(), session_header(self.study, setup), rows)))

    def _held(self) -> list[int]:
        return self.roster.held(self.study.name, self._cells, self.study.online.participants)

    def _free_slot(self, participant: str) -> int:
        try:
            return next_slot(self._held(), self._cells, self.study.online.participants)
        except StudyFull:
            raise self._turn_away(participant, "study full", Refused("full")) from None

    def start(self, message: Message, joined: Join) -> Recorder:
        if len(self._starts) == STARTS_A_MINUTE and time.monotonic() - self._starts[0] < 60:
            raise Busy
        station = {"key": fingerprint(message.key), "visit": joined.visit, **joined.station.model_dump()}
        station |= Link.read(joined.link, self.study).recruiter
        header = session_header(self.study, self._setup(message.participant, joined), station)
        try:
            recorder = self.roster.start(
                header,
                lambda slot: plan(self.study, slot, header.seed),
                places=self.study.online.participants,
            )
        except StudyFull:
            raise self._turn_away(message.participant, "study full", Refused("full")) from None
        self._starts.append(time.monotonic())
        return recorder

    def _setup(self, participant: str, joined: Join) -> Setup:
        try:
            if self.roster.free_id(usable_id(participant)) != participant:
                raise Refused("taken")
        except InputError:
            raise Refused("taken") from None
        link = Link.read(joined.link, self.study)
        language = self.language_of(link)
        setup = Setup(participant, language=language, online=True, texts=self._wording(language))
        if link.pilot and not same(link.pilot, self.keys.pilot):
            raise Refused("closed")
        if joined.station.device == "phone" and not self.study.online.phones:
            raise self._turn_away(participant, "phone", Refused("small", "refused"))
        if not link.pilot:
            return setup
        setup = replace(setup, source="pilot", slot=link.slot, seed=link.seed)
        if link.robot:
            require_playable(self.study, Model.named(link.robot))
            return replace(setup, source="robot", robot=link.robot)
        return setup

    def _turn_away(self, participant: str, cause: str, refusal: Refused) -> Refused:
        note_turned_away(self.folder, self.keys.anonymous(participant), cause)
        return refusal

    def reopen(self, seat: Seat) -> Recorder:
        """Somebody whose place has gone to another may still finish, if they had got as far as the trials."""
        if seat.status == "abandoned" and seat.source == "person":
            with_room = open_cells(self._held(), self._cells, self.study.online.participants)
            if not (seat.slot % self._cells in with_room or _has_seen_a_trial(read_record(seat.folders[0]))):
                raise Refused("full")
        return Recorder(seat.folders[0])

    def require_same_submission(self, header: Header, joined: Join) -> None:
        """A copy of the study on Prolific sends the same people again, who must not be credited for nothing."""
        now, then = Link.read(joined.link, self.study).recruiter, header.station
        if any(
            now.get(name) and then.get(name) not in (None, "", now[name])
            for name in ("study_id", "session_id")
        ):
            raise Refused("done", "refused")

    def abandon(self, participant: str) -> None:
        seat = self.roster.seat(participant)
        # A session at a lab station that shares the folder is not ours to give up.
        if seat and seat.status == "unfinished" and read_header(seat.folders[0]).online:
            with Recorder(seat.folders[0]) as recorder:
                if recorder.record.status == "unfinished":
                    recorder.event("abandoned")
                    recorder.save()
                self.roster.note(recorder.record)
