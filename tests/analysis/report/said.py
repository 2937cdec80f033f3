"""What the report says of simulated people, whose strategies are known."""

import re

from cuelab.analysis import Settings, analyse
from cuelab.analysis.report import headlines
from cuelab.analysis.report.kit import ReportPage
from cuelab.analysis.report.kit.blocks import Chart, Section, Statement, Table, Text
from cuelab.analysis.report.sections import FINDINGS, classes, hypotheses
from cuelab.analysis.report.wording import running
from cuelab.stimuli.hypothesis import Hypothesis

BASE, RATE = "high_base_rate", "high_discrimination_rate"
LABELS = {BASE: "Mostly good", RATE: "Mostly unlike"}
IN_BASE, IN_RATE = (f"“{label}”" for label in LABELS.values())
ADAPTING = Hypothesis(outcome="discrimination_rate", direction=f"{RATE} > {BASE}")


def plain(sentences):
    return running(" ".join(sentences)).replace("\u00a0", " ")


class Said:
    def __init__(self, trials, **settings):
        if trials["condition"].isin(LABELS).all():
            trials = trials.assign(condition_label=trials["condition"].map(LABELS))
        self.results = analyse(trials, Settings(misfit="chi2", measures="choice", **settings))
        self.headlines = [plain([line]) for line in headlines(self.results)]
        page = ReportPage("", "")
        for section in (*FINDINGS, classes, hypotheses):
            section(page, self.results)
        self.tables = {block.name: block for block in page.blocks if isinstance(block, Table)}
        self.charts = {block.name: block.figure for block in page.blocks if isinstance(block, Chart)}
        self.sections = [block.title for block in page.blocks if isinstance(block, Section)]
        self.statements, self.texts = (
            plain(block.text for block in page.blocks if isinstance(block, kind))
            for kind in (Statement, Text)
        )
        self.all = plain([*self.headlines, self.statements, self.texts])
        assert not re.search(r"\w_\w|\bnan\b", self.all)


def mostly(mechanism):
    return [f"{mechanism}+wadd"] * 3 + ["negative+wadd"]


class Altered:
    """An object with some attributes replaced."""

    def __init__(self, original, **attributes):
        vars(self).update(attributes, original=original)

    def __getattr__(self, name):
        return getattr(self.original, name)
