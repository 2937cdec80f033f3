"""A table of all participants, and a card that says why each is described so. The browser draws a few at a time."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ...group.conditions import CASE
from ...group.strategies import UNCLASSIFIED
from ...results import Results
from ..findings.person import CARD, switch
from ..kit import ReportPage
from ..wording import LONG_NAMES, number, percent, strategy
from .paper.classes import best_models
from .tables import parameter_name, parameter_spelling

PATTERNS_A_CARD = 4
MOST_CARDS = 3_000
"""With patterns and bars, which bounds the page's size. Later cards have their words."""
BARS = r"best_cue|consistency|weight_\d+|beside_plus|beside_minus|delta|threshold|direction|attraction"
SIGNED = ("beside_plus", "beside_minus", "direction", "attraction")


def participants(page: ReportPage, results: Results) -> None:
    page.section("Participants")
    counts, people = results.counts, results.people
    mmml = people[CASE].merge(results.papers.table.assign(label=best_models(results)))
    deciding = counts.mechanisms(people["inference"], people["runner_up"])
    sided, dominant = counts.by_person(deciding), counts.by_person(counts.dominant)
    known = people.assign(compensatory=results.verdicts, set_apart=sided["trials"], sided=sided["followed"])
    known = known.assign(dominant=dominant["trials"], took_dominant=dominant["followed"])
    known = known.merge(results.search[[*CASE, "cells_opened"]], how="left", on=CASE)
    rows = known.to_dict("records")
    switches = pd.Series(
        {row: switch(results, own) for row, own in results.switchers.to_dict("index").items()}
    )
    switches = switches.reindex(people.index)
    switched = switches.notna().map({True: "switched changed", False: ""})
    data = {
        "columns": _columns(results, mmml["label"].where(mmml["status"] != UNCLASSIFIED, UNCLASSIFIED)),
        "words": [
            _coded(each)
            for each in (people["model"], people["integration"].map(LONG_NAMES), people["status"], switched)
        ],
        "sentences": [
            _coded(switches),
            *(_coded(pd.Series(map(sentence, rows))) for sentence in CARD),
            _coded(("On MM-ML: " + mmml["note"]).where(mmml["note"] != "")),
        ],
        "bars": _bars(results),
        "cues": [results.design.cue_name(cue) for cue in range(len(counts.cues))],
        "patterns": [
            _patterns(
                results, "Where the mechanism (shaded) and its runner-up differ", deciding, as_seen=True
            ),
            _patterns(
                results, "Where the best cue (shaded) and the others differ", counts.conflicts, as_seen=False
            ),
            _patterns(
                results, "Where no cue speaks against one option (shaded)", counts.dominant, as_seen=False
            ),
        ],
    }
    page.widget("people.html", data)
    page.attach(people.assign(mmml=mmml["best_models"], misfit_p=mmml["misfit_p"]), "participants")


def _coded(values: "pd.Series[Any]", spell: Callable[[Any], str] = str) -> dict[str, object]:
    """Each distinct value is printed once. The codes follow the values' order, so they also sort; −1 is none."""
    codes, distinct = pd.factorize(values, sort=True)
    return {"texts": [spell(value) for value in distinct], "codes": codes.tolist()}


def _columns(results: Results, mmml: "pd.Series[str]") -> list[dict[str, object]]:
    people = results.people

    def in_order(values: "pd.Series[str]", order: list[str]) -> "pd.Series[Any]":
        return values.astype(pd.CategoricalDtype(order))

    # Padding their numbers puts participant 2 before participant 10.
    names = pd.Series(people["participant"].unique()).sort_values(
        key=lambda names: names.str.replace(r"\d+", lambda digits: digits[0].zfill(20), regex=True)
    )
    columns = {"participant": _coded(in_order(people["participant"], names.tolist()))}
    if len(results.conditions) > 1:
        columns["condition"] = _coded(in_order(people["condition"], list(results.labels)), results.label)
    if results.infers:
        columns["missing values"] = _coded(people["inference"], strategy)
    columns["rule"] = _coded(people["integration"], strategy)
    if people["conflicts"].any():
        columns["weighting"] = _coded(results.verdicts)
        followed = people["followed_best_cue"] / people["conflicts"]
        columns["followed best cue"] = _coded(followed.round(2), percent)
    columns["choices fitted"] = _coded(people["predicted"].round(2), percent)
    if "delta" in people:
        columns["Δ"] = _coded(people["delta"].round(3), partial(percent, decimals=1))
    for name in results.own_parameters:
        columns[f"{name} (estimate)"] = _coded(people[name].round(3), number)
    columns["MM-ML's best model"] = _coded(mmml)
    return [{"heading": heading, **column} for heading, column in columns.items() if column["texts"]]


def _bars(results: Results) -> list[dict[str, object]]:
    """For each parameter, each card's estimate and interval: in words, and as hundredths of the bar's length."""
    cases = results.people.loc[: MOST_CARDS - 1, CASE]
    bars: list[dict[str, object]] = []
    for name in results.people.filter(regex=f"^({BARS})$"):
        own = cases.merge(results.parameter(str(name)), how="left")[["estimate", "low", "high"]]
        spell = parameter_spelling(str(name))
        texts = own.dropna().map(spell)
        places = (own + 1) / 2 if name in SIGNED else own
        bars.append(
            {
                "name": parameter_name(results, str(name)),
                "text": _coded(
                    (texts["estimate"] + " [" + texts["low"] + ", " + texts["high"] + "]").reindex(own.index)
                )
                if len(texts)
                else _coded(own["estimate"]),
                "places": (100 * places.clip(0, 1)).fillna(0).round().astype(int).to_numpy().tolist(),
            }
        )
    return bars


def _patterns(results: Results, title: str, option: np.ndarray, as_seen: bool) -> dict[str, object]:
    """Each card's most frequent patterns among those with such an option."""
    table = results.counts.patterns(np.where(results.counts.case < MOST_CARDS, option, -1), as_seen)
    table = table.sort_values(["case", "trials", "followed"], ascending=[True, False, True], kind="stable")
    totals, table = table.groupby("case").size(), table.groupby("case").head(PATTERNS_A_CARD)
    cards = np.arange(min(len(results.people), MOST_CARDS) + 1)
    return {
        "title": title,
        "starts": np.searchsorted(table["case"], cards).tolist(),
        "totals": totals.reindex(cards, fill_value=0).tolist(),
        "cues": _coded(table["pattern"]),
        "trials": table["trials"].tolist(),
        "followed": table["followed"].astype(int).tolist(),
    }
