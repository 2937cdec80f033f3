"""The commands that are typed at a station."""

from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from ...data.sessions import Record
    from ...stimuli import Study

app = typer.Typer(no_args_is_help=True)

HOME = Path("cuelab-sessions")
ScreenNumber = Annotated[int, typer.Option("--screen", min=1, help="Which monitor, counted from 1.")]
Windowed = Annotated[bool, typer.Option("--windowed", help="A window instead of the full screen.")]


@app.command()
def run(
    study: Annotated[
        str,
        typer.Argument(
            metavar="STUDY",
            help="A study file, a built-in study's name, or a folder of sessions to go on with as it was run.",
        ),
    ],
    participant: Annotated[str | None, typer.Option(metavar="ID", help="Asked for if left out.")] = None,
    out: Annotated[
        Path | None, typer.Option(help="The sessions' folder.  [default: cuelab-sessions/STUDY]")
    ] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on with an interrupted session.")] = False,
    language: Annotated[
        str,
        typer.Option(
            help="en, de, or a language of the study file.  [default: en, or a folder's latest]",
            show_default=False,
        ),
    ] = "",
    pilot: Annotated[bool, typer.Option("--pilot", help="Every screen, but two trials a block.")] = False,
    robot: Annotated[
        str, typer.Option(metavar="MODEL", help="Let a model play, such as base_rate+wadd.")
    ] = "",
    slot: Annotated[
        int | None, typer.Option(min=0, help="The counterbalancing slot.  [default: the next]")
    ] = None,
    seed: Annotated[
        int | None, typer.Option(min=0, help="For order, sides and names.  [default: random]")
    ] = None,
    changed: Annotated[
        bool, typer.Option("--changed", help="Run a study that has changed since the last participant.")
    ] = False,
    markers: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="A Python file whose mark(marker) is called at each onset and response."
        ),
    ] = None,
    screen: ScreenNumber = 1,
    windowed: Windowed = False,
) -> None:
    """Run a participant's session in a window."""
    from ...data.sessions import latest_header, require_same_study, texts_as_run
    from ...experiment import Setup
    from ...experiment.texts import has_sample_consent
    from ...experiment.window import Monitor, load_markers, resume_session, run_session

    monitor, source = Monitor(screen, windowed), "pilot" if pilot else "robot" if robot else "person"
    mark = load_markers(markers) if markers else None
    if is_folder := is_sessions_folder(study):
        out = out or Path(study)
    if resume:
        out = out or HOME / _stated_name(study)
        participant = typer.prompt("Participant ID").strip() if participant is None else participant
        _require_same_player(out, participant, source, robot)
        _conclude(resume_session(out, participant, monitor, markers=mark))
        return
    loaded = study_to_run(study)
    out = out or HOME / loaded.name
    keys = loaded.model_dump(mode="json")
    if source == "person" and not changed:
        require_same_study(out, keys)
    language = language or (latest_header(study).language if is_folder else "en")
    wording = texts_as_run(study if is_folder else out, keys, language)
    if participant is None:
        participant = _new_id(out, source)
    if source == "person" and has_sample_consent(loaded, language):
        typer.echo(
            f"Note: the consent screen shows a sample text. Put yours under [texts.{language}].", err=True
        )
    setup = Setup(participant, source, slot, seed, language, robot, texts=wording)
    _conclude(run_session(loaded, out, setup, monitor, markers=mark))


def is_sessions_folder(study: str) -> bool:
    """A built-in study's name means that study, whatever folder has the same."""
    from ...stimuli.loading import BUILT_IN

    return Path(study).is_dir() and study.lower() not in BUILT_IN


def study_to_run(study: str) -> "Study":
    """A study file or a built-in study; or from a folder of sessions, the study in its records."""
    from pydantic import ValidationError

    from ...data import InputError
    from ...data.sessions import latest_header
    from ...stimuli import Study, load_study

    if not is_sessions_folder(study):
        return load_study(study)
    try:
        return Study.model_validate(latest_header(study).study)
    except ValidationError:
        raise InputError(
            f"The study in the latest record in {study} is damaged. Restore it from a copy."
        ) from None


def _stated_name(study: str) -> str:
    """A study's name, even if its file has been broken or removed since the session began."""
    from ...data import InputError, read_toml

    try:
        return str(read_toml(study)["name"]).strip()
    except (InputError, KeyError):
        return Path(study).stem


def _require_same_player(out: Path, participant: str, source: str, robot: str) -> None:
    from ...data import InputError
    from ...data.sessions.folder import find_record
    from ...data.sessions.reading import read_header

    header = read_header(find_record(out, participant))
    if source not in ("person", header.source) or robot not in ("", header.robot):
        began = f"the robot {header.robot}" if header.robot else f"a {header.source}"
        raise InputError(
            f"The session of {participant} was begun by {began}. Resume it without --robot and --pilot."
        )


def _new_id(out: Path, source: str) -> str:
    """People's IDs are asked for until one is free; pilots and robots are numbered."""
    from ...data import InputError
    from ...data.sessions import Roster

    roster = Roster(out)
    if source != "person":
        names = (f"{source}-{number}" for number in count(1))
        return next(name for name in names if not roster.seat(name) and not (out / name).exists())
    while True:
        try:
            return roster.free_id(typer.prompt("Participant ID").strip())
        except InputError as error:
            typer.echo(error, err=True)


def _conclude(record: "Record") -> None:
    from ...experiment import earnings

    owed, header = earnings(record), record.header
    typer.echo(f"{record.participant}: {record.status}, {len(record.rows)} of {len(record.plan)} trials.")
    typer.echo(f"Slot {header.slot} ({header.cell}), seed {header.seed}. Record: {record.folder}")
    if record.source == "person":
        typer.echo(
            f"{'Owed so far' if record.status == 'unfinished' else 'Owed'}: {owed.total} {owed.currency}"
        )
    else:
        typer.echo(
            f"It is marked as a {record.source} run: it holds no slot and is kept apart from people's data."
        )
    if record.status == "unfinished":
        typer.echo("To go on, repeat the command with --resume.")


@app.command("check-display")
def check_display(screen: ScreenNumber = 1, windowed: Windowed = False) -> None:
    """Check a station's screen, refresh rate and mouse."""
    from ...experiment import window

    report = window.check_display(window.Monitor(screen, windowed))
    typer.echo(
        f"Screen {report.screen}: {report.pixels[0]} × {report.pixels[1]} pixels, {report.refresh_rate:g} Hz."
    )
    typer.echo(f"Targets hit: {sum(miss <= 1 for miss in report.misses)} of {len(report.misses)}.")
    typer.echo("\n".join(report.problems) or "This station is ready.")
    raise typer.Exit(bool(report.problems))


@app.command()
def texts(
    language: Annotated[str, typer.Argument(help="en or de.")] = "en",
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write them into a new file.")] = None,
) -> None:
    """Print the screens' texts, to be changed or translated in a study file."""
    from ...data import InputError
    from ...experiment.texts import language_file

    table = f"[texts.{language}]\n{language_file(language)}"
    if out is None:
        typer.echo(table, nl=False)
    elif out.exists():
        raise InputError(f"{out} exists. Choose another name with --out.")
    else:
        out.parent.mkdir(parents=True, exist_ok=True)
        out.write_text(table, encoding="utf-8")
        typer.echo(f"Texts: {out}")
