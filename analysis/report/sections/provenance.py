"""Where the results come from: the data and its quality, and the methods."""

import platform
import re
from dataclasses import fields
from importlib.metadata import version

import pandas as pd

from ....data import numbered
from ...classification.mmml import SLIDER_END_SHARE
from ...group.conditions import CASE, RATES, factors
from ...manuscript.methods import methods_paragraphs
from ...manuscript.references import cited
from ...results import Results
from ..kit import ReportPage
from ..kit.blocks import Chart, Statement, Table, Text
from ..wording import counted, percent, printed, strategy
from .tables import labelled

LIBRARIES = ("cuelab", "numpy", "pandas", "scipy", "numba", "matplotlib")
MANY_CLIPPED = 0.1
REFUSED = ["declined", "withdrawn"]
"""Those who refused are counted, but never named: a report is passed on."""


def data(page: ReportPage, results: Results) -> None:
    log = results.log
    page.section("The data")
    kept = f"{counted(len(log.trials), 'trial')} of {counted(results.design.participants, 'participant')}"
    analysed = len(results.classification.trials)
    which = "all" if analysed == len(log.trials) else f"{analysed:,}"
    page.text(f"{kept} were usable, and {which} of them were analysed for strategies.")
    _conditions(page, results)
    page.table(log.quality, "What was found in the files, and what was done about it.", "data_quality")
    excluded = log.sessions[log.sessions["excluded"] != ""]
    refused = excluded["status"].isin(REFUSED)
    if refused.any():
        page.text(
            f"{counted(refused.sum(), 'participant')} declined or withdrew. They are not named in this report."
        )
    named = excluded.loc[~refused, ["participant", "status", "trials", "excluded"]]
    page.table(
        named.rename(columns={"excluded": "reason"}), "Who was excluded, and why.", "excluded", saved=named
    )
    with page.folded("Remarks on the analysis and on single participants"):
        page.bullets(results.estimate.notes)
        page.bullets(
            f"On MM-ML: {note}" for note in results.classification.notes if note not in results.estimate.notes
        )
        _remarks(page, results)


def _conditions(page: ReportPage, results: Results) -> None:
    conditions = results.conditions
    shown = conditions[[*factors(conditions), "participants"]].rename(
        columns=lambda name: name.removeprefix("factor_")
    )
    validities = conditions[numbered(conditions, "v")].dropna(axis=1, how="all")
    shown["validities"] = [", ".join(printed(row.dropna(), _rate)) for _, row in validities.iterrows()]
    if results.design.incomplete:
        shown[RATES] = conditions[RATES].apply(printed, spell=_rate)
    shown["deadline (s)"] = printed(conditions["deadline"], "{:g}".format)
    caption = "The design."
    if not validities.empty:
        caption += " A cue's validity is how often it is right when it tells the options apart."
    if results.papers.after_jekel:
        shown["matching mechanism"] = conditions["matching"].map(strategy)
        caption += " The matching mechanism is the one whose rate is further from .5."
    page.table(labelled(results, shown.reset_index()), caption, "conditions", saved=conditions.reset_index())


def _rate(rate: float) -> str:
    return f"{rate:.3f}".removeprefix("0").removesuffix("0")


def _remarks(page: ReportPage, results: Results) -> None:
    table = results.papers.table
    notes = table.loc[table["note"] != "", "note"].value_counts()
    page.bullets(f"In {count:,} of {counted(len(table), 'case')}: {note}" for note, count in notes.items())
    flagged = table[(table["clipped_share"] > MANY_CLIPPED) | (table["confidence_at_end"] > SLIDER_END_SHARE)]
    shown = labelled(results, flagged[CASE])
    shown["times winsorised"] = printed(flagged["clipped_share"], percent)
    shown["confidence at one end"] = printed(flagged["confidence_at_end"], percent)
    caption = (
        f"Those with over {MANY_CLIPPED:.0%} of their times winsorised, or over {SLIDER_END_SHARE:.0%} of their "
        "confidence at one end of the slider. They are analysed like the rest."
    )
    page.table(shown, caption, "flagged", saved=flagged[[*CASE, "clipped_share", "confidence_at_end"]])


def methods(page: ReportPage, results: Results) -> None:
    page.section("Methods")
    paragraphs = methods_paragraphs(results)
    for paragraph in paragraphs:
        page.text(paragraph)
    with page.folded("Settings and versions"):
        page.table(_settings(results), "What it takes to repeat the analysis.", "settings")
    with page.folded("Input files"):
        page.table(results.log.files, "The files that were read, and their SHA-256 checksums.", "input_files")
    page.section("References")
    texts = [block.text for block in page.blocks if isinstance(block, Statement | Text)]
    captions = [block.caption for block in page.blocks if isinstance(block, Chart | Table)]
    page.bullets(re.sub(r"\*| \[\[.*", "", work) for work in cited(texts + captions))


def _settings(results: Results) -> pd.DataFrame:
    settings = results.classification.settings
    stated = {field.name: getattr(settings, field.name) for field in fields(settings)}
    stated |= {"models": tuple(each.name for each in results.classification.evidence.repertoire.strategies)}
    hypothesis = results.regression.hypothesis
    stated |= {"formula": results.regression.formula, "hypothesis": hypothesis.line if hypothesis else ""}
    stated |= {"python": platform.python_version()} | {name: version(name) for name in LIBRARIES}
    values = [", ".join(value) if isinstance(value, tuple) else str(value) for value in stated.values()]
    return pd.DataFrame({"setting": list(stated), "value": values})
