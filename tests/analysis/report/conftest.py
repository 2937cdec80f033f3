import html
import json
import re

import pandas as pd
import pytest

from cuelab.analysis import analyse, simulate
from cuelab.analysis.report import write_report
from cuelab.data import read_table
from cuelab.stimuli import load_study

from .said import ADAPTING, BASE, RATE, Said, mostly


class Written:
    """A report on disk, checked for what no report may hold."""

    def __init__(self, log, folder, settings=None, predictions=None):
        self.folder, self.results = folder, analyse(log, settings, predictions)
        self.classification, self.path = self.results.classification, write_report(self.results, folder)
        self.html = self.path.read_text(encoding="utf-8")
        self.people = json.loads(re.search(r'application/json">(.*?)</script>', self.html)[1])
        self.text = plain(self.html)
        opening = re.search(r'<ul class="findings".*?</ul>', self.html, re.DOTALL)[0]
        self.findings = [plain(item) for item in re.findall("<li>(.*?)</li>", opening, re.DOTALL)]
        self.sections = [plain(title) for title in re.findall("<h2>(.*?)</h2>", self.html)]
        self.figures = {path.stem for path in folder.glob("figures/*.svg")}
        assert 0 < len(self.findings) <= 5
        assert not re.search(r"\bnan\b|<NA>|\bNone\b|\binf\b", self.text)
        assert not re.search(r'(src|href)="(?!data:|#)', self.html)

    def table(self, name):
        return read_table(self.folder / "tables" / f"{name}.csv")


def plain(markup):
    prose = re.sub(r"<(script|style).*?</\1>|<[^>]*>", " ", markup, flags=re.DOTALL)
    return " ".join(html.unescape(prose).split())


@pytest.fixture(scope="session")
def written():
    return Written


@pytest.fixture(scope="session")
def planted():
    """Simulated trials in which each named condition has its own models, dealt out to the same people."""

    def trials(study, participants, seed=0, **models):
        study = load_study(study)
        parts = []
        for number, (condition, dealt) in enumerate(models.items()):
            everywhere = simulate(study, participants, dealt, seed=seed + number).trials
            everywhere = everywhere.drop(columns="planned_test", errors="ignore")
            parts.append(everywhere[everywhere["condition"] == condition])
        return pd.concat(parts, ignore_index=True)

    return trials


@pytest.fixture(scope="session")
def study(planted):
    return lambda in_base, in_rate, people=24: planted(
        "jekel2014-exp1", people, **{BASE: in_base, RATE: in_rate}
    )


@pytest.fixture(scope="session")
def adapting(study):
    return Said(study(mostly("base_rate"), mostly("discrimination_rate")), hypothesis=ADAPTING)
