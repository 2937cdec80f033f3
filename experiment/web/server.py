"""Listening on a port, until the server is stopped."""

import asyncio
import socket
import sys
import threading
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import uvicorn

from ...data import InputError
from ...data.sessions.folder.serving import note_served
from ...stimuli import Study
from .desk import Desk
from .reception import Reception
from .recruiting import currency_problem, require_filled_links
from .routes import application


def _allow_many_files() -> None:
    """Each participant holds a connection and a lock, and a Mac allows a program only 256 of them."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 10_000)), hard))


async def _next_connection(accept: Callable[[socket.socket], Awaitable[Any]], listener: socket.socket) -> Any:
    """Pass over connections that broke while they were being made."""
    while True:
        try:
            return await accept(listener)
        except OSError:
            if listener.fileno() == -1:
                raise
            await asyncio.sleep(0.01)


def _report(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """A broken connection is no news. Its traceback would even stop the server while a console has text marked."""
    if not isinstance(context.get("exception"), OSError):
        loop.default_exception_handler(context)


if sys.platform == "win32":

    class _Proactor(asyncio.IocpProactor):
        """asyncio's own stops listening for good after one such connection (CPython's issue 93821)."""

        def accept(self, listener: socket.socket) -> asyncio.Future[Any]:
            return asyncio.create_task(_next_connection(super().accept, listener))

    def _windows_loop() -> asyncio.AbstractEventLoop:
        loop = asyncio.ProactorEventLoop(_Proactor())
        loop.set_exception_handler(_report)
        return loop


def _listening(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Is a server running? Try another --port."
        ) from None
    # Or a reply waits for its own header's receipt.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


class Server:
    """A study on a port, with its records in the folder `out`.

    Port 0 takes any that is free. Without a `language`, it is the first that the study offers. `file` is the study's
    file, in which a later server of the folder looks for changes to [online].
    """

    def __init__(
        self,
        study: Study,
        out: str | Path,
        *,
        host: str = "127.0.0.1",
        port: int = 8000,
        language: str = "",
        file: str = "",
    ) -> None:
        self.study, self.folder = study, Path(out)
        require_filled_links(study)
        desk = Desk(study, self.folder, language)
        self.keys, self.language, self.languages = desk.keys, desk.language, desk.languages
        # Those who have begun were promised that currency, and must be able to finish.
        if (problem := currency_problem(study)) and not desk.roster.holders(study.name):
            raise InputError(problem)
        self._reception = Reception(desk)
        study.prepare_adaptive_trials()
        self._socket = _listening(host, port)
        note_served(self.folder, study.name, study.online.model_dump(mode="json"), file)
        shown = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host, f"[{host}]" if ":" in host else host)
        self.url = f"http://{shown}:{self._socket.getsockname()[1]}/"
        self.pilot_url = f"{self.url}?pilot={self.keys.pilot}"
        self.experimenter_url = f"{self.url}experimenter?secret={self.keys.secret}"
        config = uvicorn.Config(
            application(self._reception),
            loop=f"{__name__}:_windows_loop" if sys.platform == "win32" else "auto",
            access_log=False,  # It would hold IP addresses.
            proxy_headers=False,
            server_header=False,
            log_level="warning",
            ws="none",
            timeout_keep_alive=75,
            timeout_graceful_shutdown=10,
        )
        self._uvicorn = uvicorn.Server(config)

    def run(self) -> None:
        """Serve until Ctrl+C."""
        _allow_many_files()
        try:
            with suppress(KeyboardInterrupt):
                self._uvicorn.run([self._socket])
        finally:
            self._socket.close()
            self._reception.close()

    @contextmanager
    def running(self) -> Iterator["Server"]:
        """Serve in the background, for the length of a `with` block."""
        thread = threading.Thread(target=self.run)
        thread.start()
        try:
            yield self
        finally:
            self._uvicorn.should_exit = True
            thread.join()
