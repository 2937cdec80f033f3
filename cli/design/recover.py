"""`cuelab design recover`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from .. import console
from ..options import (
    ConfidenceNoise,
    Measures,
    Models,
    Out,
    Report,
    Seed,
    StudyName,
    TimeNoise,
    numbers,
    record_options,
    whole_numbers,
    words,
)
from .people import Like, Mapping, People, fitted


def recover(
    context: typer.Context,
    study: StudyName,
    participants: Annotated[
        int | None,
        Option(help="Simulated participants for each model. Default: 3,000 in all, for each condition."),
    ] = None,
    people: People = "both",
    like: Like = None,
    mapping: Mapping = None,
    error_rates: Annotated[str, Option(metavar=".08,.16,.24", help="Constant people's error rates.")] = "",
    repeats: Annotated[
        str,
        Option(metavar="3,5,7", help="Repeats of each pattern. Default: the study's."),
    ] = "",
    trials: Annotated[str, Option(metavar="15,25,35", help="The same for adaptive or random trials.")] = "",
    models: Models = "",
    measures: Measures = "choice,time,confidence",
    time_noise: TimeNoise = 1.0,
    confidence_noise: ConfidenceNoise = 1.0,
    seed: Seed = 0,
    out: Out = Path("cuelab-recovery"),
    report: Report = True,
) -> None:
    """Simulate people and analyse them, to see for which questions the design is good or poor."""
    from ...analysis.piloting import recovery
    from ...analysis.piloting.recovery.findings import recovery_findings
    from ...data import results_folder, write_table
    from ...modelling import Noise
    from ...stimuli import load_study

    counts = whole_numbers(repeats, "--repeats")
    design, noise = load_study(study), Noise(time=time_noise, confidence=confidence_noise)
    scenario = recovery.Scenario(
        participants,
        words(models),
        words(measures),
        noise,
        numbers(error_rates, "--error-rates"),
        counts,
        people,
        fitted(like, mapping),
        whole_numbers(trials, "--trials"),
    )
    with results_folder(
        out, "design recover", expect=["verdicts.csv", "recovery.csv", "confusion.csv"]
    ) as folder:
        with console.progress("Simulating") as progress:
            result = recovery.recover(design, scenario, seed, progress)
        tables = {"verdicts": result.verdicts, "recovery": result.summary, "confusion": result.confusion}
        for name, table in (tables | {"parameters": result.parameters, "deltas": result.deltas}).items():
            if len(table):
                write_table(table, folder / f"{name}.csv")
        record_options(context, folder)
        if report:
            from ...analysis.piloting.recovery.report import recovery_report

            recovery_report(result, folder)
    console.conclude(recovery_findings(result), out, report)
