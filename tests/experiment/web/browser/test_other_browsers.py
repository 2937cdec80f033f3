"""A session in Firefox, through Marionette, its own remote control; and one in WebKit, through WebDriver."""

import json
import os
import shutil
import signal
import socket
import subprocess
from contextlib import closing
from http.client import HTTPConnection

import pytest

from ..helpers import free_port, wait_for_port, wait_until
from .people import Driven

# Firefox looks up no name and asks nobody about anything.
QUIET = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "dom.push.connection.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "app.normandy.enabled": False,
    "browser.region.network.url": "",
    "browser.newtabpage.enabled": False,
    "browser.startup.page": 0,
    "services.settings.server": "data:,",
}


@pytest.fixture
def firefox(tmp_path, stack):
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("needs Firefox: apt-get install firefox-esr")
    (profile := tmp_path / "profile").mkdir()
    settings = QUIET | {"marionette.port": (port := free_port())}
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in settings.items())
    (profile / "user.js").write_text("".join(lines))
    line = [program, "--headless", "--marionette", "--no-remote", "--profile", profile]
    browser = stack.enter_context(
        subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    )
    stack.callback(browser.terminate)
    wait_for_port(port)
    stream = stack.enter_context(
        stack.enter_context(socket.create_connection(("127.0.0.1", port), 120)).makefile("rwb")
    )

    def receive():
        return json.loads(stream.read(int(b"".join(iter(lambda: stream.read(1) or b":", b":")))))

    def command(name, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{name}", parameters])
        stream.write(f"{len(message)}:{message}".encode())
        stream.flush()
        *_, error, result = receive()
        assert not error, error
        return result.get("value", result)

    receive()
    command("NewSession")
    return command


def test_a_session_in_firefox(serve, small_study, firefox, any_line):
    def script(text):
        return firefox("ExecuteScript", script=text, args=[])

    class InFirefox(Driven):
        def script(self, text):
            return script(text)

        def perform(self, actions):
            firefox("PerformActions", actions=actions)

    about = {"kind": "questionnaire", "name": "about", "items": [{"text": "A text", "free_text": True}]}
    phases = [{"kind": "test", "repeats": 2}, about]
    server = serve(small_study(phases=phases, control_questions=True, board={"opens": "click"}))
    firefox("Navigate", url=f"{server.url}?participant=fox")
    person = InFirefox(server, "fox")
    person.play("trial/2/choice")
    firefox("Refresh")
    person.play("trial/3/choice")
    script(
        "document.addEventListener('visibilitychange', () => localStorage.seen = document.visibilityState)"
    )
    own, other = firefox("GetWindowHandle"), firefox("NewWindow", type="tab")["handle"]
    firefox("SwitchToWindow", handle=other)
    firefox("Navigate", url=f"{server.url}static/page.css")
    wait_until(lambda: script("return localStorage.seen") == "hidden")
    firefox("SwitchToWindow", handle=own)
    person.play()
    assert "DONE-123" in script("return document.body.innerText")
    saved, meant = person.record, person.copy.record
    assert "Firefox" in saved.header.station["browser"]
    assert saved.answers["comment/about/1"] == "x"
    assert [row["away"] > 0 for row in saved.rows][2:] == [True, False]
    for row, intended, interrupted in zip(saved.rows, meant.rows, [0, 1, 1, 0], strict=True):
        assert (row["choice"], row["search"]) == (intended["choice"], intended["search"])
        assert row["confidence"] == pytest.approx(intended["confidence"], abs=5)
        assert (row["interrupted"], row["rt"] > 0) == (interrupted, True)


@pytest.fixture
def webkit(tmp_path, stack):
    if not (shutil.which("WebKitWebDriver") and shutil.which("xvfb-run")):
        pytest.skip("needs WebKit: apt-get install webkit2gtk-driver xvfb")
    line = ["xvfb-run", "-a", "-s", "-screen 0 1024x768x24 -nolisten tcp", "WebKitWebDriver"]
    env = os.environ | {"HOME": str(tmp_path), "WEBKIT_DISABLE_COMPOSITING_MODE": "1"}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    port, path = free_port(), "/session"
    driver = subprocess.Popen([*line, f"--port={port}"], env=env, start_new_session=True, **quiet)
    stack.enter_context(driver)
    stack.callback(os.killpg, driver.pid, signal.SIGTERM)
    wait_for_port(port)

    def command(name, **parameters):
        with closing(HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
            connection.request("POST", path + name, json.dumps(parameters))
            response = connection.getresponse()
            result = json.loads(response.read())["value"]
        assert response.status == 200, result
        return result

    path += "/" + command("", capabilities={})["sessionId"]
    return command


def test_a_session_in_webkit(serve, small_study, webkit, any_line):
    class InWebKit(Driven):
        def script(self, text):
            return webkit("/execute/sync", script=text, args=[])

        def perform(self, actions):
            webkit("/actions", actions=actions)

    about = {
        "kind": "questionnaire",
        "name": "about",
        "items": ["A rating", {"text": "Text", "free_text": True}],
    }
    phases = [{"kind": "test", "repeats": 1}, about]
    server = serve(small_study(phases=phases, board={"opens": "click"}))
    webkit("/url", url=f"{server.url}?participant=kit")
    person = InWebKit(server, "kit")
    person.play()
    assert "DONE-123" in person.script("return document.body.innerText")
    saved, meant = person.record, person.copy.record
    assert "Chrome" not in saved.header.station["browser"]
    for row, intended in zip(saved.rows, meant.rows, strict=True):
        assert (row["choice"], row["search"], row["rt"] > 0) == (intended["choice"], intended["search"], True)
    assert [saved.answers[key] for key in meant.answers if "about" in key] == [
        answer for key, answer in meant.answers.items() if "about" in key
    ]
