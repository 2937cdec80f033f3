"""What the server's tests share besides fixtures."""

import socket
import time
from urllib.request import ProxyHandler, build_opener

from cuelab.data.sessions import read_record
from cuelab.modelling import Model

MODEL = Model.named("base_rate+ttb")
PATIENCE = 120
CHOICE = "trial/1/choice"
FIRST = 3
"""The number of the first choice: after the consent, the instructions and the round's introduction."""
ENDINGS = {
    "finished": "https://recruiter.invalid/done?code={participant}&a=1",
    "declined": "NO-CONSENT",
    "failed": "FAILED-9",
    "full": "FULL-7",
}


def fetch(url):
    with build_opener(ProxyHandler({})).open(url) as response:
        return response.read()


def answer(screen, given, **more):
    """`given` is a reply's place, or what is typed."""
    return {
        "kind": "answer",
        "screen": screen,
        "place" if isinstance(given, int) else "value": given,
        "rt": 0,
    } | more


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def status(server, participant):
    return read_record(server.folder / participant).status


def wait_until(condition):
    end = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < end, "It did not happen in two minutes."
        time.sleep(0.03)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for_port(port):
    def listens():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    wait_until(listens)
