"""`cuelab demo` and `cuelab simulate`."""

import json
import os
import shlex
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Option

from . import console
from .classify import Wanted, write_results
from .options import ConfidenceNoise, ErrorRate, Out, Seed, StudyName, TimeNoise, record_options, words

app = typer.Typer(no_args_is_help=True)

DEMO, PARTICIPANTS = "jekel2014-exp1", 60


@app.command()
def demo(out: Out = Path("cuelab-demo"), seed: Seed = 0) -> None:
    """Simulate the paper's Experiment 1, analyse its sessions and write the report. Needs no display."""
    from ..analysis import Settings
    from ..analysis.piloting.demo import expected_participants
    from ..data import read_logs, results_folder
    from ..experiment import simulate_session
    from ..stimuli import load_study

    study = load_study(DEMO)
    people = expected_participants(study, PARTICIPANTS, seed)
    with results_folder(out, "demo", expect=Wanted().files()) as folder:
        with results_folder(out / "sessions", "demo") as sessions, console.progress("Playing") as progress:
            for slot, models in enumerate(people):
                simulate_session(
                    study, f"sim{slot + 1:02}", models, sessions, slot=slot, seed=seed * len(people) + slot
                )
                progress(slot + 1, len(people))
        lines = write_results(read_logs([out / "sessions"]), folder, Settings(seed=seed))
    print(*lines, sep="\n")
    print(
        "\nThe simulated people had the mechanisms that Jekel et al. (2014, Table D.1) found in each condition."
    )
    print(f"\nReport: {(out / 'report.html').resolve()}")
    has_window = sys.version_info < (3, 13) and find_spec("psychopy") is not None
    print(f"\n{invitation(sys.executable, has_window, windows=os.name == 'nt')}")


def invitation(python: str, has_window: bool, windows: bool) -> str:
    """How to play the game, as it can be pasted into the terminal."""
    program, remark = shlex.quote(python), ""
    if windows and set(python) & set(" &()'$;,`{}"):
        program, remark = f'& "{python}"', " (in the Command Prompt, leave out the first &)"
    elif windows:
        program = python
    command = f"{program} -m cuelab.cli"
    if has_window:
        return f"Play the game yourself, in two minutes{remark}:\n  {command} run {DEMO} --pilot --windowed"
    return (
        f"To play the game in your browser, start this{remark} and open http://127.0.0.1:8000/?participant=me\n"
        f"  {command} serve {DEMO} --out cuelab-demo-game"
    )


@app.command(no_args_is_help=True)
def simulate(
    context: typer.Context,
    study: StudyName,
    participants: Annotated[int, Option(min=1, help="How many to simulate.")] = 60,
    model: Annotated[
        list[str] | None,
        Option(
            "--model",
            metavar="MODEL",
            help="As in discrimination_rate+wadd or ignore+delta_0.2. Several are dealt out evenly. "
            "Default: those whom the hypothesis expects, or else graded people with each mechanism.",
        ),
    ] = None,
    people: Annotated[
        Literal["graded", "constant", "both"] | None,
        Option(
            help="All people of this kind, alike in each condition. Graded people err more where the options are close."
        ),
    ] = None,
    error_rate: ErrorRate = 0.16,
    time_noise: TimeNoise = 1.0,
    confidence_noise: ConfidenceNoise = 1.0,
    seed: Seed = 0,
    out: Out = Path("cuelab-simulation"),
) -> None:
    """Write the trials of simulated participants, and the models they followed."""
    from .. import analysis
    from ..data import results_folder, write_table
    from ..data.logs.records import SIMULATED_STUDY
    from ..experiment.texts import text_table
    from ..modelling import Noise
    from ..stimuli import load_study

    design, noise = load_study(study), Noise(error_rate, time_noise, confidence_noise)
    with (
        results_folder(out, "simulate", expect=["trials.csv", "truth.csv"]) as folder,
        console.progress("Simulating"),
    ):
        simulation = analysis.simulate(
            design, participants, words(",".join(model or [])), noise, seed, people
        )
        write_table(simulation.trials, folder / "trials.csv")
        write_table(simulation.truth, folder / "truth.csv")
        run = simulation.run | {"texts": text_table(design, "en")}
        (folder / SIMULATED_STUDY).write_text(json.dumps(run, indent=1), encoding="utf-8")
        record_options(context, folder)
    print(f"Simulated {len(simulation.trials):,} trials (N = {participants:,}): {out / 'trials.csv'}")
