"""The server's addresses."""

import asyncio
import base64
import json
import logging
import mimetypes
import re
import secrets
import signal
import tempfile
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Executor
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from typing import TypeVar

from joblib.externals.loky import get_reusable_executor
from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.background import BackgroundTask
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from ...data import InputError
from ...modelling import ModelError
from .desk import Busy
from .keys import same
from .messages import MOST_BYTES, Message
from .monitor import experimenter_page, pack_records
from .page.markup import PICTURES, STATIC, id_page, participant_page, picture_url
from .page.views import Json
from .reception import Reception
from .recruiting import Link

T = TypeVar("T")
log = logging.getLogger(__name__)

PRIVATE = {"Cache-Control": "no-store", "X-Robots-Tag": "noindex"}
PAGE = PRIVATE | {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
LASTING = {"Cache-Control": "max-age=86400"}


def _json(status: int, content: Json) -> Response:
    return Response(json.dumps(content), status, media_type="application/json")


async def _apart(work: Callable[[], T]) -> T:
    """Reading every record takes seconds, for which no participant should wait: another process does it."""
    worker: Executor = get_reusable_executor(
        max_workers=1, timeout=60, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN)
    )  # Ctrl+C is for the server, which then ends it.
    return await asyncio.wrap_future(worker.submit(work))


def _needs_new_pilot(link: Link) -> bool:
    """A pilot's ID names its slot, so that another slot in an opened link begins another pilot."""
    found = re.fullmatch(r"pilot-[0-9a-f]{6}-([0-9]+)", link.participant)
    return int(found[1]) != (link.slot or 0) if found else not link.participant


class Site:
    def __init__(self, reception: Reception) -> None:
        self.reception, self.desk, self.keys = reception, reception.desk, reception.desk.keys
        for source in reception.study.pictures.values():
            picture_url(source)  # A page may ask for one that it was told of before the server was restarted.

    async def participant(self, request: Request) -> Response:
        study = self.desk.study
        link = Link.read(request.url.query, study)
        texts = self.desk.texts(self.desk.language_of(link))
        if link.pilot and not same(link.pilot, self.keys.pilot):
            raise HTTPException(403, "This is not the study's pilot link.")
        if link.pilot and _needs_new_pilot(link):
            name = f"pilot-{secrets.token_hex(3)}-{link.slot or 0}"
            return RedirectResponse(f"?{request.url.include_query_params(participant=name).query}")
        page = participant_page if link.participant else id_page
        return HTMLResponse(page(study, texts, link), headers=PAGE)

    async def step(self, request: Request) -> Response:
        # Another site's page cannot send this type without asking first.
        if request.headers.get("content-type") != "application/json":
            return _json(415, {"error": "A message is JSON."})
        body = b""
        async for part in request.stream():
            if len(body := body + part) > MOST_BYTES:
                return _json(413, {"error": f"A message has at most {MOST_BYTES:,} bytes."})
        try:
            message = Message.model_validate_json(body)
        except ValidationError:
            return _json(422, {"error": "This is no message of a cuelab page."})
        try:
            return _json(*await self.reception.receive(message))
        except Busy:
            return _json(429, {"error": "Too many sessions have started within a minute."})
        except ModelError as error:
            return _json(422, {"error": str(error)})
        except (InputError, OSError) as error:
            log.warning("%r is waiting. %s", message.participant, error)
            return _json(503, {"error": "The record cannot be written just now."})

    async def picture(self, request: Request) -> Response:
        if not (source := PICTURES.get(request.path_params["name"])):
            raise HTTPException(404)
        kind, _, content = source.removeprefix("data:").partition(";base64,")
        return Response(base64.b64decode(content), media_type=kind, headers=LASTING)

    async def experimenter(self, request: Request) -> Response:
        self._require_secret(request)
        is_empty = await self.reception.is_empty()
        page = partial(experimenter_page, self.desk.folder, self.keys, self.desk.study, empty=is_empty)
        return HTMLResponse(await _apart(page), headers=PAGE)

    async def records(self, request: Request) -> Response:
        self._require_secret(request)
        scratch = tempfile.TemporaryDirectory(prefix="cuelab-")
        file = Path(scratch.name) / f"{self.reception.study.name}.zip"
        await _apart(partial(pack_records, self.desk.folder, file))
        return FileResponse(
            file, filename=file.name, headers=PRIVATE, background=BackgroundTask(scratch.cleanup)
        )

    def _require_secret(self, request: Request) -> None:
        if not same(request.query_params.get("secret", ""), self.keys.secret):
            raise HTTPException(403, "This page needs the secret that `cuelab serve` has printed.")


def application(reception: Reception) -> Starlette:
    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        tidying = asyncio.create_task(reception.tidy())
        yield
        tidying.cancel()

    # On Windows the type comes from the registry, and browsers ignore a style sheet that has a wrong one.
    mimetypes.add_type("text/css", ".css")
    site = Site(reception)
    return Starlette(
        routes=[
            Route("/step", site.step, methods=["POST"]),
            Route("/", site.participant),
            Route("/picture/{name}", site.picture),
            Route("/experimenter", site.experimenter),
            Route("/experimenter/records.zip", site.records),
            Mount("/static", StaticFiles(directory=STATIC)),
        ],
        exception_handlers={
            ClientDisconnect: lambda request, error: Response(status_code=400),
            InputError: lambda request, error: PlainTextResponse(str(error), 409),
        },
        lifespan=lifespan,
    )
