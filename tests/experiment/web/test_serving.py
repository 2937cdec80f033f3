"""The experimenter's side: starting a server, watching it, and taking its records."""

import asyncio
import mimetypes
import re
import socket
import struct
import zipfile
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from unittest.mock import AsyncMock, Mock
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

import pytest
import tomlkit
import uvicorn
from typer.testing import CliRunner

from cuelab.cli.app import app
from cuelab.data import InputError
from cuelab.data.sessions import export_dataset
from cuelab.experiment.web import Server
from cuelab.experiment.web.server import _next_connection, _report

from .helpers import fetch, files, status, wait_until


def test_the_experimenters_page_and_the_records_need_the_secret(serve, small_study, enter):
    easy = ["+- +- +?", "-+ -+ ?+"]
    payment = {"show_up": 2, "per_correct": 0.25, "currency": "£"}
    server = serve(
        small_study(2, patterns=easy, payment=payment, online={"participants": 3, "release_after": 0.02})
    )
    assert "0 of 3 finished" in fetch(server.experimenter_url).decode()
    for secret in ("", server.keys.pilot, server.keys.way_back("ann"), "%C3%A4"):
        for page in ("experimenter", "experimenter/records.zip"):
            with pytest.raises(HTTPError, match="403"):
                fetch(f"{server.url}{page}?secret={secret}")
    done = enter(server, "5f8a1c", "end", PROLIFIC_PID="5f8a1c", SESSION_ID="s77", email="a@b.invalid").caller
    enter(server, "o'neil&co", "trial/2/choice")
    wait_until(lambda: status(server, "o'neil&co") == "abandoned")
    page = fetch(server.experimenter_url).decode()
    assert "1 of 3 finished" in page
    assert "<td>test, block 1 (1)</td>" in page
    assert "4.75 £" in page and "2.50 £" in page and "2.25 £" in page
    assert "5f8a1c,0.50\n</textarea>" in page
    assert "o&#39;neil&amp;co (0.25 £)" in page
    assert "<td>o&#39;neil&amp;co</td>" in page

    (server.folder / "payments.csv").write_text("of last week")
    archive = zipfile.ZipFile(BytesIO(fetch(server.experimenter_url.replace("?", "/records.zip?"))))
    assert archive.read("5f8a1c/answers.csv") == (server.folder / "5f8a1c/answers.csv").read_bytes()
    assert archive.read("prolific-bonuses.txt") == b"5f8a1c,0.50\n"
    assert b"o'neil&co" in archive.read("payments.csv")
    everything = b"".join(map(archive.read, archive.namelist())).decode(errors="replace")
    for private in ("127.0.0.1", "a@b.invalid", server.keys.secret, done.key):
        assert private not in everything


def test_an_export_holds_nothing_of_the_recruiter(serve, small_study, enter, tmp_path):
    server = serve(small_study())
    enter(server, "5f8a1c99", "end", PROLIFIC_PID="5f8a1c99", STUDY_ID="study4711", SESSION_ID="session0815")
    assert export_dataset(server.folder, tmp_path / "public").participants == 1
    exported = str(files(tmp_path / "public"))
    assert [word for word in ("5f8a1c99", "study4711", "session0815", "DONE-123") if word in exported] == []


def test_a_connection_that_breaks_while_it_is_made_does_not_end_the_listening():
    """Windows reports it as an error of the listening socket. A thread of its own, as Playwright's has a loop."""
    accept = AsyncMock(side_effect=[OSError("name no longer available"), "the next", OSError("closed")])
    with socket.socket() as listener, ThreadPoolExecutor(1) as thread:
        assert thread.submit(asyncio.run, _next_connection(accept, listener)).result() == "the next"
        listener.close()
        with pytest.raises(OSError, match="closed"):
            thread.submit(asyncio.run, _next_connection(accept, listener)).result()


def test_broken_connections_print_nothing_but_other_errors_do(serve, small_study, caplog):
    server = serve(small_study())
    for _ in range(20):
        with socket.create_connection(("127.0.0.1", urlsplit(server.url).port)) as visitor:
            visitor.setsockopt(
                socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0)
            )  # It ends in a reset.
    assert b"Your ID" in fetch(server.url)
    assert caplog.text == ""
    loop, bug = Mock(), {"exception": KeyError()}
    for context in {"exception": ConnectionResetError()}, bug:
        _report(loop, context)
    loop.default_exception_handler.assert_called_once_with(bug)


def test_the_style_sheet_keeps_its_type_whatever_the_registry_of_windows_says(serve, small_study):
    mimetypes.add_type("application/x-css", ".css")
    with build_opener(ProxyHandler({})).open(f"{serve(small_study()).url}static/page.css") as response:
        assert response.headers.get_content_type() == "text/css"


def test_a_port_in_use_is_named(serve, small_study, tmp_path):
    server = serve(small_study())
    assert server.url.startswith("http://127.0.0.1:")
    with pytest.raises(InputError, match="--port"):
        Server(small_study(), tmp_path / "other", port=urlsplit(server.url).port)


@pytest.mark.parametrize(
    ("finished", "remedy"),
    [
        ("https://app.prolific.com/submissions/complete?cc=C1", 'currency = "£"'),
        (
            "https://lab.sona-systems.com/webstudy_credit.aspx?experiment_id=1&survey_code=XXXX",
            "={participant}",
        ),
    ],
)
def test_a_study_that_would_pay_or_credit_wrongly_is_not_served(small_study, tmp_path, finished, remedy):
    with pytest.raises(InputError, match=remedy):
        Server(small_study(online={"finished": finished}), tmp_path, port=0)


def test_a_folder_is_served_with_what_its_study_file_now_says_of_online(
    small_study, tmp_path, enter, monkeypatch
):
    def write(**online):
        keys = small_study(online=online).model_dump(mode="json", exclude_unset=True, exclude_none=True)
        (tmp_path / "study.toml").write_text(tomlkit.dumps(keys), encoding="utf-8")

    def served(study):
        words = ["serve", str(tmp_path / study), "--out", str(tmp_path / "lab"), "--port", "0"]
        return CliRunner().invoke(app, words, catch_exceptions=False).output

    with Server(small_study(), tmp_path / "lab", port=0).running() as server:
        enter(server, "ann")
    monkeypatch.setattr(uvicorn.Server, "run", lambda *arguments: None)
    write(participants=5, finished="OLD")
    served("study.toml")
    write(participants=9, finished="NEW")
    assert re.search(r"(?s)phones get no way back.*Places: +9\n.*At the end: +NEW", served("lab"))
    (tmp_path / "study.toml").unlink()
    assert re.search(r"(?s)that of the last server.*At the end: +NEW", served("lab"))
