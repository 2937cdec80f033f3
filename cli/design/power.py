"""`cuelab design power`."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Option

from .. import console
from ..options import Out, Report, Seed, StudyName, numbers, record_options, whole_numbers
from .people import Like, Mapping, fitted

TABLES = ("power.csv", "sample_sizes.csv", "mix.csv")


def power(
    context: typer.Context,
    study: StudyName,
    out: Out = Path("cuelab-power"),
    mix: Annotated[
        str | None,
        Option(
            metavar="FILE|exp1|exp2|exp3",
            help="Other people than the hypothesis expects: a table of condition, model and share, or an experiment "
            "of Table D.1.",
        ),
    ] = None,
    ttb: Annotated[
        str, Option(metavar=".3,.6", help="Or each condition's share of TTB users; the others use WADD.")
    ] = "",
    steepness: Annotated[str, Option(metavar="1,2", help="Or each condition's typical steepness.")] = "",
    deltas: Annotated[str, Option(metavar=".1,.03", help="Or, for ratings, each condition's mean Δ.")] = "",
    delta_sd: Annotated[float, Option(help="With --deltas: the SD of Δ between participants.")] = 0.05,
    people: Annotated[
        Literal["graded", "constant", "both"],
        Option(help="Graded users of WADD err more where the options are close; constant ones err evenly."),
    ] = "constant",
    like: Like = None,
    mapping: Mapping = None,
    keep: Annotated[
        float, Option(help="Within participants: of those who could keep their strategy, the share who do.")
    ] = 0.5,
    error_rate: Annotated[float, Option(help="How often the user of a rule strays from it.")] = 0.16,
    participants: Annotated[
        str, Option(metavar="40,60", help="Also give the power for these sample sizes.")
    ] = "",
    studies: Annotated[int, Option(help="Simulated studies for each sample size.")] = 4000,
    seed: Seed = 0,
    report: Report = True,
) -> None:
    """Find the sample size that the study's hypothesis needs, and draft the preregistration."""
    from ...analysis.piloting import power as analysis
    from ...analysis.piloting.power.findings import power_findings
    from ...analysis.piloting.power.mix import EXPERIMENTS
    from ...data import results_folder, write_table
    from ...modelling import Noise
    from ...stimuli import load_study
    from ...stimuli.hypothesis import Hypothesis

    if sum(map(bool, (mix, ttb, steepness, deltas))) > 1:
        raise typer.BadParameter(
            "give one of --mix, --ttb, --steepness and --deltas: each states the whole effect"
        )
    design, sizes = load_study(study), whole_numbers(participants, "--participants")
    settings = analysis.PowerSettings(
        keep, Noise(error_rate), studies, sizes, seed, people, fitted(like, mapping)
    )
    expected = None
    if mix:
        expected = analysis.paper_mix(design, mix) if mix in EXPERIMENTS else analysis.read_mix(mix, design)
    elif ttb:
        expected = analysis.rule_mix(design, numbers(ttb, "--ttb"))
    elif steepness:
        expected = analysis.steepness_mix(design, numbers(steepness, "--steepness"))
    elif deltas:
        expected = analysis.delta_mix(design, numbers(deltas, "--deltas"), delta_sd)
    # These options name what differs. With one factor, they leave no doubt about the test.
    implied = not design.hypothesis and len(design.factors) < 2 and (ttb or steepness or deltas)
    if implied:
        design = design.model_copy(
            update={"hypothesis": Hypothesis(outcome="delta" if deltas else "best_cue")}
        )

    files = [*TABLES, "report.html", "preregistration.docx"] if report else TABLES
    with results_folder(out, "design power", expect=files) as folder:
        with console.progress("Simulating") as progress:
            result = analysis.power(design, expected, settings, progress)
        for name, table in zip(TABLES, (result.curve, result.sample_sizes, result.mix), strict=True):
            write_table(table, folder / name)
        record_options(context, folder)
        if report:
            from ...analysis.piloting.power.preregistration import preregistration
            from ...analysis.piloting.power.report import power_report
            from ...experiment.texts import text_table

            power_report(result, folder)
            preregistration(result, folder, text_table(design, "en"))
    sentences = power_findings(result)
    if implied:
        sentences.append(
            "The study file states no hypothesis. For `cuelab classify` to run this as the planned test, add:\n"
            f'[hypothesis]\noutcome = "{result.hypothesis.outcome}"'
        )
    console.conclude(sentences, out, report)
    if report:
        print(f"Draft of the preregistration: {out / 'preregistration.docx'}")
