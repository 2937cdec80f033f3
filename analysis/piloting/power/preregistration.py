"""A draft of a preregistration: the hypothesis, the design, the sample size and the analysis plan."""

from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path

from ...manuscript.document import Document
from ...manuscript.facts import Method, series
from ...manuscript.methods import MEASURES
from ...manuscript.paper import describe
from ..findings import meaning
from .curve import Power
from .findings import (
    assumed_effect,
    assumptions,
    doubts,
    false_alarms,
    leeway,
    mix_table,
    needs,
    stated,
    tails,
    with_cue_name,
)


def preregistration(result: Power, folder: Path | str, texts: Mapping[str, str] | None = None) -> Path:
    """Write preregistration.docx into `folder`. What only the author knows is a marked gap; `texts` give the story."""
    document = Document("Preregistration: [[Title]]")
    document.heading("Hypothesis", new_page=True)
    document.paragraph(f"{stated(result)} [[Why this is expected.]]")
    document.heading("Method")
    describe(document, Method.planned(result.study, texts))
    _sample_size(document, result)
    document.heading("Analysis Plan")
    for paragraph in _data(result), _outcome(result), _test(result):
        document.paragraph(paragraph)
    document.references()
    return document.save(Path(folder) / "preregistration.docx")


def _sample_size(document: Document, result: Power) -> None:
    document.heading("Sample Size")
    sentences = [
        "We will recruit [[the number chosen]] participants from [[where, and with what criteria]].",
        f"In simulated studies, the planned test needs {needs(result)}.{leeway(result)}",
        assumed_effect(result),
        false_alarms(result),
        *(f"[[{doubt}]]" for doubt in doubts(result)),
    ]
    if len(result.mix):
        sentences.append(
            f"{document.upcoming('Table')} gives the strategies assumed. [[Where they come from.]]"
        )
    document.paragraph(" ".join(sentences))
    document.paragraph(" ".join(assumptions(result)))
    if len(result.mix):
        mix = mix_table(result).reset_index()
        document.table(
            ["Strategy", *mix.columns[1:]], mix.to_numpy().tolist(), "Assumed shares of strategies"
        )


def _data(result: Power) -> str:
    study = result.study
    left_out = ["trials that a technical fault disrupts"]
    if any(study.setting(condition).deadline for condition in study.conditions):
        left_out.insert(0, "trials in which the deadline passes")
    if any(phase.fillers for phase in study.tests):
        left_out.insert(0, "fillers")
    return (
        f"The data will be analysed with cuelab {version('cuelab')} at its default settings. Sessions that are not "
        "finished will be excluded. [[Further criteria for exclusion, and whether those excluded are replaced.]] "
        f"Strategies are fitted to the {series(MEASURES[name] for name in study.measures())} of the "
        f"{study.tests[0].kind} phase, without {series(left_out)}."
    )


def _outcome(result: Power) -> str:
    outcome = result.hypothesis.measure
    start = f"The outcome is {with_cue_name(result, outcome.words)}."
    if outcome.raw:
        mean = "geometric mean" if outcome.name == "time" else "mean"
        return (
            f"{start} A participant's score is the {mean} over the trials of a cell, including any fillers."
        )
    if defined := meaning(outcome.name):
        start += f" {'Steepness' if outcome.name == 'steepness' else 'That'} is {defined}."
    return (
        f"{start} It is estimated for each participant and cell, by a model that is blind to the hypothesis. Whoever "
        "chooses systematically, but like none of its strategies, gets no score."
    )


def _test(result: Power) -> str:
    hypothesis = result.hypothesis
    factors = [factor.name for factor in result.study.factors] or ["condition"]
    formula = hypothesis.full_formula(factors if len(result.study.conditions) > 1 else [])
    direction = " in the direction of the hypothesis," if hypothesis.sign else ""
    return (
        f"The scores will be regressed on {str(formula).replace('*', '×')}, with standard errors clustered by "
        "participant (CR2; Pustejovsky & Tipton, 2018). The one planned test is that of "
        f"{' × '.join(hypothesis.variables)},{direction} {tails(result)} at α = .05. We will report the effect with "
        "its 95% confidence interval and a Bayes factor. All other tests are exploratory, and will be corrected "
        "together by Holm's method."
    )
