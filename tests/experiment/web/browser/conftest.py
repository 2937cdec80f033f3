import shutil
import sys
from itertools import count
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from ..helpers import PATIENCE
from .people import InChromium

expect.set_options(timeout=1000 * PATIENCE)
AXE = Path(sys.prefix) / "node_modules/axe-core/axe.min.js"
QUIET = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
QUIET += ["--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="package")
def chromium():
    if not (program := shutil.which("chromium")):
        pytest.skip("needs Chromium: apt-get install chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program,
            args=QUIET,
            ignore_default_args=["--disable-back-forward-cache"],
        )


@pytest.fixture
def browse(chromium, serve, stack, any_line):
    """A page in a browser of its own. Its script must not fail, and it must ask nobody but loopback."""
    faults = []

    def watch(page):
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: "//127.0.0.1:" in request.url or faults.append(request.url))

    def browse(url, **options):
        context = chromium.new_context(**{"viewport": {"width": 1024, "height": 768}} | options)
        stack.callback(context.close)
        context.set_default_timeout(1000 * PATIENCE)
        context.on("page", watch)
        page = context.new_page()
        page.goto(url)
        return page

    yield browse
    assert faults == []


@pytest.fixture
def arrive(browse):
    """Somebody who opens the study in Chromium, and plays up to the screen `until`."""
    numbers = count(1)

    def arrive(server, until="instructions/game/1", link="", page=None, **options):
        participant = f"p{next(numbers)}"
        url = f"{server.url}?participant={participant}{link}"
        page.goto(url) if page else (page := browse(url, **options))
        person = InChromium(page, server, participant, options.get("has_touch", False))
        person.play(until)
        return person

    return arrive


@pytest.fixture(scope="package")
def axe():
    """The serious findings of axe-core on a page."""
    if not AXE.exists():
        pytest.skip("needs axe-core: python start.py test")

    def findings(page):
        if not page.evaluate("'axe' in window"):
            page.evaluate(AXE.read_text(encoding="utf-8"))
        found = page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
        serious = [each for each in found if each["impact"] in ("serious", "critical")]
        return [(each["id"], each["nodes"][0]["html"]) for each in serious]

    return findings
