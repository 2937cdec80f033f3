"""`cuelab design`: new, check and preview."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from .. import console
from ..options import (
    Measures,
    Models,
    Out,
    Seed,
    StudyName,
    numbers,
    words,
)


def new(
    built_in: Annotated[
        str,
        typer.Argument(
            metavar="[STUDY]",
            help="jekel2014-exp1, -exp2, -exp3, graded-cues, adaptive, information-board, time-pressure, "
            "four-stocks, strategy-learning, attraction-search or hotels.",
        ),
    ] = "jekel2014-exp1",
    out: Annotated[Path, Option(help="The new .toml file, or a folder for study.toml.")] = Path("study.toml"),
    validities: Annotated[
        str,
        Option(
            metavar=".9,.8,...",
            help="Other cues, for which patterns are selected. Not for studies with feedback or preferences.",
        ),
    ] = "",
    missing: Annotated[int | None, Option(help="Another number of missing values a trial.")] = None,
    seed: Seed = 0,
) -> None:
    """Write a commented study file to edit, starting from a built-in study."""
    from ...data import InputError
    from ...stimuli import starter

    path = out if out.suffix.lower() == ".toml" else out / "study.toml"
    if path.exists():
        raise InputError(f"{path} exists. Choose another name with --out.")
    with console.progress("Selecting patterns"):
        text = starter(built_in, out.stem, numbers(validities, "--validities"), missing, seed)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("x", encoding="utf-8") as file:
        file.write(text)
    print(f'Wrote {path}. Edit it, then run: cuelab design check "{path}"')


def check(study: StudyName, models: Models = "", measures: Measures = "choice,time,confidence") -> None:
    """Find mistakes in a study file, and the models that its patterns cannot tell apart."""
    from ...analysis.piloting.findings import design_findings
    from ...data import InputError
    from ...experiment import check_texts
    from ...stimuli import load_study, pattern_table

    design = load_study(study)
    if problems := check_texts(design):
        raise InputError("\n  ".join([f"{study} has mistakes:", *problems]))
    print(f"{study} has no mistakes.")
    listings: dict[str, list[str]] = {}
    for condition, rows in pattern_table(design).groupby("condition", sort=False):
        lines = [
            f"  {number:3}  {pattern}{'  indicator' if marked else ''}"
            for number, pattern, marked in rows[["type", "pattern", "indicator"]].to_numpy()
        ]
        listing = "\n".join(lines) if design.repeats else f"  The trials come from {len(lines)} patterns."
        listings.setdefault(listing, []).append(str(condition))
    for listing, names in listings.items():
        print(f"\nCondition{'s' if len(names) > 1 else ''} {', '.join(names)}\n{listing}")
    print("", *design_findings(design, words(models), words(measures), codes=True), sep="\n")


def preview(
    study: StudyName,
    models: Models = "",
    language: Annotated[str, Option(help="The language of the screens.")] = "en",
    online: Annotated[
        bool | None,
        Option(
            "--online/--lab", help="The browser's screens or the window's.  [default: online, with [online]]"
        ),
    ] = None,
    out: Out = Path("cuelab-preview"),
) -> None:
    """Show each pattern with every model's predictions, and pictures of the screens."""
    from ...analysis.piloting.preview_report import preview_report
    from ...data import results_folder, write_table
    from ...experiment.web import screen_pages
    from ...experiment.window import screen_pictures
    from ...stimuli import load_study, prediction_table

    design = load_study(study)
    is_online = bool(design.online.model_fields_set) if online is None else online
    with results_folder(out, "design preview", expect=["predictions.csv", "report.html"]) as folder:
        with console.progress("Drawing the screens"):
            screens = (screen_pages if is_online else screen_pictures)(design, folder / "screens", language)
        write_table(prediction_table(design, words(models)), folder / "predictions.csv")
        preview_report(design, folder, words(models), screens)
    print(f"Report: {out / 'report.html'}")
