"""`cuelab export`: the data set, and with it the materials, the results and the command that gives them."""

import html
import json
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..options import Out, words
from .folder import Folder

if TYPE_CHECKING:
    from ...data.sessions import Record

app = typer.Typer(no_args_is_help=True)

README = """\
# {title}

{description}

| Where | What |
|---|---|
| `data/` | The trials, the participants and their other answers, as CSV files. IDs are random pseudonyms |
| `dataset_description.json` | What each column means, in the Psych-DS format |
| `materials/` | The study file, every text as it was shown, and the screens as cuelab {version} shows them |
"""
RESULTS = """\
| `results/` | The tables that the command below gives |
| `software.txt` | The versions that computed them |

## Reproducing the results

With cuelab {version} installed, type this in the folder of this file:

    {command}

The folder `reproduced` then holds the same tables as `results`, and any report on them.
"""
SOFTWARE = ("cuelab", "numpy", "pandas", "scipy", "numba", "formulaic")


@app.command()
def export(
    folder: Folder,
    out: Out = Path("cuelab-export"),
    demographics: Annotated[
        bool, typer.Option("--demographics", help="Include age, gender, occupation.")
    ] = False,
    clock_times: Annotated[
        bool, typer.Option("--clock-times", help="Include when each session ran.")
    ] = False,
    analysis: Annotated[
        str,
        typer.Option(
            metavar='"OPTIONS"', help='Those of your cuelab classify, as in "--log-times --exclude 07".'
        ),
    ] = "",
) -> None:
    """Write a folder to be published: data with pseudonyms, materials, and results that anyone can reproduce."""
    from importlib.metadata import version

    from ...data.sessions import Extras, export_dataset
    from ...experiment.materials import write_materials

    def complete(target: Path, records: "list[Record]", pseudonyms: Mapping[str, str]) -> list[str]:
        notes = write_materials(records, target / "materials")
        about = json.loads((target / "dataset_description.json").read_bytes())
        readme = README.format(
            title=_as_text(about["name"]), description=about["description"], version=version("cuelab")
        )
        options = _shareable_options(analysis, pseudonyms, target)
        typer.echo("Computing the results from the exported data ...", err=True)
        if not (failure := _classify(options, target)):
            command = subprocess.list2cmdline(["cuelab", "classify", "data", "--out", "reproduced", *options])
            readme += RESULTS.format(version=version("cuelab"), command=command)
            versions = "".join(f"{name}=={version(name)}\n" for name in SOFTWARE)
            (target / "software.txt").write_text(versions, encoding="utf-8")
        elif analysis:
            raise typer.BadParameter(failure, param_hint="--analysis")
        else:
            notes.append(f"The folder has no results, because classify needs options (--analysis): {failure}")
        (target / "README.md").write_text(readme, encoding="utf-8")
        return notes

    done = export_dataset(folder, out, Extras(demographics, clock_times), complete)
    for note in done.notes:
        typer.echo(note)
    typer.echo(f"Records exported: {done.participants}. Data set: {out}")


def _as_text(words: str) -> str:
    """One line in which Markdown finds no tag, link or picture."""
    return re.sub(r"[\\`*_\[\]]", r"\\\g<0>", html.escape(" ".join(words.split()), quote=False))


def _shareable_options(analysis: str, pseudonyms: Mapping[str, str], target: Path) -> list[str]:
    """The options with pseudonyms for IDs, and with a copy in the folder for each file that they name."""
    try:
        parts = shlex.split(analysis.replace("\\", "/"))  # In a Windows path it is no escape.
    except ValueError as error:
        raise typer.BadParameter(str(error), param_hint="--analysis") from None
    given = [word for part in parts for word in (part.split("=", 1) if part.startswith("--") else [part])]
    shared = []
    for option, word in zip(["", *given], given, strict=False):
        if word in ("--mapping", "--out"):
            raise typer.BadParameter(
                f"an export needs no {word}; give the other options", param_hint="--analysis"
            )
        if word == "--people":
            raise typer.BadParameter(
                "the table of --people has IDs, and so cannot be part of an export. "
                "Leave it out, with the terms and covariates that come from it",
                param_hint="--analysis",
            )
        if option == "--exclude":
            if unknown := set(words(word)) - set(pseudonyms):
                raise typer.BadParameter(f"{min(unknown)} is not among the exported", param_hint="--analysis")
            word = ",".join(sorted(pseudonyms[name] for name in words(word)))
        elif option == "--predictions":
            word = Path(shutil.copy(word, target / "materials")).relative_to(target).as_posix()
        shared.append(word)
    if "--no-estimate" in shared and "--no-report" not in shared:
        shared.append("--no-report")  # The report rests on the estimate.
    return shared


def _classify(options: list[str], target: Path) -> str:
    """Run the very command that readers will, in the folder that they will have. Returns why it failed, if it did."""
    # With -P, a data/ in the folder is not taken for a library.
    line = [sys.executable, "-P", "-m", "cuelab.cli", "classify", "data", "--out", "results", "--no-report"]
    done = subprocess.run(
        [*line, *options], cwd=target, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8"
    )
    if not done.returncode:
        return ""
    return done.stderr.rpartition("Error: ")[2].strip() or "it stopped"
