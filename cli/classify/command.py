"""The options of `cuelab classify`."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Option

from .. import console
from ..options import Models, Out, Report, Seed, record_options, words
from .reading import layout_of, questions_saved, read, shareable
from .results import Wanted, write_results

app = typer.Typer(no_args_is_help=True)


def _flag(name: str, meaning: str) -> Any:
    return Option(name, help=meaning)


def _text(metavar: str, meaning: str) -> Any:
    return Option(metavar=metavar, help=meaning, show_default=False)


@app.command(no_args_is_help=True)
def classify(
    context: typer.Context,
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help="Logs or records: files, folders or patterns.")
    ],
    out: Out = Path("cuelab-results"),
    # What the logs do not say.
    mapping: Annotated[
        Path | None, _text("FILE", "A TOML file in place of the options up to --source.")
    ] = None,
    validities: Annotated[str, _text(".9,.8,...", "In the order of the cue columns.")] = "",
    preferences: Annotated[
        bool, _flag("--preferences", "There are no validities and no right answer.")
    ] = False,
    base_rate: Annotated[float | None, _text("X", "Needed where cue values are missing.")] = None,
    discrimination_rate: Annotated[float | None, _text("X", "Needed where cue values are missing.")] = None,
    scale: Annotated[
        list[str] | None,
        _text("[CUE=]LOW,HIGH", "The ends of the ratings' scale, or of one cue's. Repeatable."),
    ] = None,
    unit: Annotated[
        list[str] | None, _text("UNIT=WORTH", "Where a cue mixes units, as in km=1000. Repeatable.")
    ] = None,
    lower_is_better: Annotated[str, _text("CUES", "The numbers of cues such as a price, as in 1,3.")] = "",
    cue_order: Annotated[str, _text("CUES", "The order shown, for equally valid cues, as in 2,1,3.")] = "",
    column: Annotated[
        list[str] | None,
        _text("OURS=THEIRS", "A column's name in the logs, as in participant=vp. Repeatable."),
    ] = None,
    where: Annotated[
        list[str] | None,
        _text("COLUMN=VALUES", "Only such rows are trials, as in practice=no or trial=13-24. Repeatable."),
    ] = None,
    choices: Annotated[str, _text("A,B,...", "The codes for the options, as in left,right.")] = "",
    neither: Annotated[str, _text("CODES", "The codes for choosing none of the options.")] = "",
    sides: Annotated[
        str, _text("LEFT,RIGHT", "The codes for the sides, if options took turns on them.")
    ] = "",
    options: Annotated[
        Path | None, _text("FILE", "Each option's cues, if the logs give options by ID.")
    ] = None,
    questions: Annotated[
        Path | None, _text("FILE", "What each question showed, for a survey with one row a participant.")
    ] = None,
    people: Annotated[Path | None, _text("FILE", "Covariates or conditions, one row a participant.")] = None,
    cue_codes: Annotated[str, _text("POS,NEG[,MISSING]", "The codes of binary cues, as in 1,-1,0.")] = "",
    missing: Annotated[str, _text("CODES", "Further codes for no value, as in -99,timeout.")] = "",
    rt_unit: Annotated[Literal["s", "ms"] | None, Option(help="The unit of the times.")] = None,
    confidence_scale: Annotated[str, _text("LOW,HIGH", "The ends of the scale, if not -100,100.")] = "",
    confidence_row: Annotated[
        int | None, _text("N", "How many rows below its choice a rating stands, as in jsPsych.")
    ] = None,
    lists: Annotated[
        Literal["first", "last"] | None, Option(help="Which item of a cell such as [0.8, 1.3] counts.")
    ] = None,
    fill_down: Annotated[str, _text("COLUMNS", "Those in which an empty cell repeats the one above.")] = "",
    sheet: Annotated[str, _text("NAME", "The sheet, data frame or table, in a file that has several.")] = "",
    encoding: Annotated[
        str, _text("NAME", "Of text files that are neither Unicode nor Western, as in gbk.")
    ] = "",
    formula: Annotated[
        str, _text("FORMULA", 'What to test, as in "condition * block + age". Default: the factors, crossed.')
    ] = "",
    covariate: Annotated[
        list[str] | None, _text("NAME", "A column or score to relate the strategies to. Repeatable.")
    ] = None,
    # Answers to cuelab's questions.
    repeats: Annotated[
        Literal["keep", "drop"] | None, Option(help="For what looks like copies; keep for a second visit.")
    ] = None,
    similar_ids: Annotated[
        Literal["same", "different"] | None, Option(help="Whether IDs such as 1 and 1.0 are one person.")
    ] = None,
    insist: Annotated[bool, _flag("--insist", "Accept implausible choices or scales.")] = False,
    pool: Annotated[bool, _flag("--pool", "Pool several studies, or versions of one.")] = False,
    # Who is left out.
    exclude: Annotated[str, _text("IDS", "Leave these participants out.")] = "",
    exclude_failed_control: Annotated[
        bool, _flag("--exclude-failed-control", "Leave out those who failed the control questions.")
    ] = False,
    exclude_failed_attention: Annotated[
        bool, _flag("--exclude-failed-attention", "Leave out those who failed an attention check.")
    ] = False,
    max_away: Annotated[
        float | None, _text("SECONDS", "Leave out those who left the tab for longer.")
    ] = None,
    max_fast: Annotated[
        float | None, _text("SHARE", "Leave out those with more choices in under 0.3 s.")
    ] = None,
    devices: Annotated[str, _text("DEVICES", "Those to keep, of computer, tablet, phone.")] = "",
    min_trials: Annotated[int, _text("N", "Leave out those with fewer answered trials.")] = 0,
    keep_unfinished: Annotated[bool, _flag("--keep-unfinished", "Take in unfinished sessions.")] = False,
    source: Annotated[
        str, _text("SOURCES", "Of person, pilot, robot, simulated. Default: person, if any.")
    ] = "",
    # How to classify.
    models: Models = "",
    predictions: Annotated[
        Path | None, _text("FILE", "Your own models: a table of model, type, choice, time, confidence.")
    ] = None,
    measures: Annotated[
        str, Option("--measures", metavar="MEASURES", help="Those that the logs hold are used.")
    ] = "choice,time,confidence",
    phases: Annotated[
        str,
        Option(
            "--phases", metavar="PHASES", help="The phases to analyse; by default test, or else learning."
        ),
    ] = "",
    fillers: Annotated[bool, Option(help="Classify filler trials, too.")] = False,
    disrupted: Annotated[
        bool, _flag("--disrupted", "Analyse trials with an outage or a reload, too.")
    ] = False,
    log_times: Annotated[bool, Option(help="Take the logarithm of the times.")] = False,
    winsorise: Annotated[bool, Option(help="Clip the times at 2.5 SD.")] = True,
    detrend: Annotated[bool, Option(help="Remove each participant's speeding up.")] = True,
    bic_n: Annotated[
        Literal["trials", "types"], Option(help="N in the BIC; types counts types times measures.")
    ] = "trials",
    misfit: Annotated[
        Literal["simulation", "chi2"], Option(help="The misfit test's p-value.")
    ] = "simulation",
    cutoff: Annotated[float, Option(help="Above this error rate a participant is unclassified.")] = 0.3,
    bayes_factors: Annotated[
        bool, _flag("--bayes-factors", "Write bayes_factors.csv, from choices alone.")
    ] = False,
    estimate: Annotated[bool, Option(help="Without the estimate and --report, only MM-ML is run.")] = True,
    manuscript: Annotated[bool, _flag("--manuscript", "Write manuscript.docx, too.")] = False,
    seed: Seed = 0,
    report: Report = True,
) -> None:
    """Estimate each participant's strategy, classify it by MM-ML, and test the conditions.

    cuelab's own records, exports and simulations need no options. Other logs need the columns participant,
    a1...ak, b1...bk and choice, or --column to name them.
    """
    from ... import analysis, data

    if predictions and models:
        raise typer.BadParameter("the table of predictions names the models", param_hint="--models")
    if not estimate and (report or manuscript or covariate or formula):
        message = "it needs --no-report, and does not go with --manuscript, --covariate or --formula"
        raise typer.BadParameter(message, param_hint="--no-estimate")
    layout = layout_of(context.params)
    settings = analysis.Settings(
        models=words(models),
        measures=words(measures),
        phases=words(phases.casefold()),
        fillers=fillers,
        disrupted=disrupted,
        log_times=log_times,
        winsorise=winsorise,
        detrend=detrend,
        bic_n=bic_n,
        misfit=misfit,
        cutoff=cutoff,
        seed=seed,
        covariates=layout.covariates,
        formula=formula,
    )
    own = data.read_predictions(predictions) if predictions else None
    wanted = Wanted(estimate, report, manuscript, bayes_factors)
    with questions_saved(layout, out.parent), data.results_folder(out, "classify", wanted.files()) as folder:
        log = read(paths, layout)
        lines = write_results(log, folder, settings, wanted, own)
        context.params |= shareable(context.params, log)
        record_options(context, folder)
    console.conclude(lines, out, report)
    if manuscript:
        print(f"Manuscript: {out / 'manuscript.docx'}")
