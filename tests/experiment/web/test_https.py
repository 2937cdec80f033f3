"""The guide's Caddyfile, on loopback and with a certificate that only this test trusts."""

import os
import re
import shutil
import ssl
import subprocess
from http.client import HTTPSConnection
from pathlib import Path

import pytest

from .helpers import free_port, wait_for_port

GUIDE = Path(__file__).parents[3] / "docs" / "online.md"
LOCAL = "admin off\n local_certs\n skip_install_trust\n auto_https disable_redirects\n"


def test_a_session_through_caddy(small_study, tmp_path, stack, server_process, call):
    if not shutil.which("caddy"):
        pytest.skip("needs Caddy: apt-get install caddy")
    server, port = server_process(small_study(), tmp_path / "lab"), free_port()
    (setup,) = re.findall(r"(?s)```caddyfile\n(.*?)```", GUIDE.read_text(encoding="utf-8"))
    setup = setup.replace("{\n", "{\n" + LOCAL, 1).replace(":8000", f":{server.port}")
    setup = setup.replace("study.example.org {", f"https://127.0.0.1:{port} {{\n bind 127.0.0.1")
    (tmp_path / "Caddyfile").write_text(setup)
    homes = dict.fromkeys(["HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"], str(tmp_path))
    log = stack.enter_context((tmp_path / "log").open("w"))
    caddy = subprocess.Popen(["caddy", "run"], cwd=tmp_path, env=os.environ | homes, stdout=log, stderr=log)
    stack.enter_context(caddy)
    stack.callback(caddy.kill)
    wait_for_port(port)
    trust = ssl.create_default_context(cafile=tmp_path / "caddy/pki/authorities/local/root.crt")
    caller = call(server, "ann")
    caller._connection = HTTPSConnection("127.0.0.1", port, context=trust)
    assert caller.consent(caller.join()["view"])["view"]["number"] == 1

    # Caddy logs who asked when the server does not answer, unless it is told not to.
    server.kill()
    caller._connection.request("GET", "/?participant=ann")
    assert caller._connection.getresponse().status == 502
    caddy.terminate()
    caddy.wait()
    assert not re.search("remote_ip|participant=", (tmp_path / "log").read_text())
