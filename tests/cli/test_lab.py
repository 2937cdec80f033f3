import json
import re
import shutil
import sys
import tomllib
from pathlib import Path

import pytest
from openpyxl import load_workbook
from typer.testing import CliRunner

from cuelab.cli.app import app
from cuelab.data import InputError, read_table, read_trials
from cuelab.data.sessions import export_dataset, find_records, read_record
from cuelab.experiment import Setup, earnings, simulate_session, window
from cuelab.experiment.flow import Session
from cuelab.experiment.robot import Robot
from cuelab.experiment.session import start_session
from cuelab.modelling import Model, ModelError
from cuelab.stimuli import load_study
from cuelab.stimuli.loading import study_file

STUDY = "jekel2014-exp1"
QUICK = "--no-estimate --no-report"


def play(folder, setup, station=None):
    with start_session(load_study(STUDY), folder, setup, station) as recorder:
        session, robot = Session(recorder), Robot(recorder.record, Model.named("ignore+wadd"))
        while session.screen:
            robot.act(session)
        recorder.save()
        return recorder.record


@pytest.fixture
def no_window(monkeypatch):
    def begin(study, out, setup, monitor, **options):
        with start_session(study, out, setup) as recorder:
            return recorder.record

    monkeypatch.setattr(window, "run_session", begin)


@pytest.fixture
def command(tmp_path, monkeypatch):
    """A lab's folder with two finished people, one who has only begun and a simulation; and the command line."""
    monkeypatch.chdir(tmp_path)
    study = load_study(STUDY)
    for name in ("007", "[red]Müller"):
        play("lab", Setup(name))
    start_session(study, "lab", Setup("NA")).close()
    simulate_session(study, "sim", "ignore+ttb", "lab")
    return lambda *words, typed=None: CliRunner().invoke(app, words, typed, catch_exceptions=False).output


def test_sessions_shows_progress_and_writes_what_is_owed(command, tmp_path):
    shown = command("sessions", "lab", "--release", "NA")
    payments = read_table(tmp_path / "lab" / "payments.csv").set_index("participant")
    assert payments["status"].to_dict() == {"007": "finished", "[red]Müller": "finished", "NA": "abandoned"}
    trials = read_record(tmp_path / "lab" / "007").trials.query("phase == 'test'")
    total = f"{8 + 0.05 * ((trials['choice'] == trials['rational']) | (trials['rational'] == 'either')).sum():.2f}"
    assert payments["total"][["007", "NA"]].tolist() == [total, "8.00"]
    assert all(part in shown for part in ("[red]Müller", "108/108", "0/108", "simulated", f"{total} €"))
    assert "Payment list" in command("sessions", "lab")


def test_withdrawing_deleting_and_exporting(command, tmp_path):
    earned = earnings(read_record(tmp_path / "lab" / "007")).total
    assert earned > 8 and f"Owed: {earned} €" in command("withdraw", "lab", "007")
    assert "Left out (withdrawn): 007." in command("export", "lab", "--analysis", QUICK)
    assert "finished again" in command("withdraw", "lab", "007", "--undo")
    command("withdraw", "lab", "007", "--delete", typed="n\n")
    assert export_dataset("lab", "again").participants == 2
    command("withdraw", "lab", "007", "--delete", typed="y\n")
    assert not (tmp_path / "lab" / "007").exists()
    assert "Deleted: 007" in command("sessions", "lab")


def test_run_asks_for_an_id_until_one_is_free(command, no_window):
    shown = command("run", STUDY, "--out", "lab", typed="007\nna\na/b\n 008 \n")
    assert all(
        part in shown for part in ("007 exists", "only in case", "holds '/'", "008: unfinished", "Slot 3")
    )
    assert "sample text" in shown
    assert "pilot-1: unfinished" in command("run", STUDY, "--out", "lab", "--pilot")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["007"], "exists"),
        (["new", "--resume"], "no session of new"),
        (["NA", "--resume", "--robot", "ignore+ttb"], "begun by a person"),
        (["new", "--language", "xx"], "no language"),
        (["new", "--robot", "clever"], "no model"),
    ],
)
def test_run_refuses_mistakes_before_a_window_opens(command, tmp_path, options, message):
    with pytest.raises((InputError, ModelError), match=message):
        command("run", STUDY, "--out", "lab", "--participant", *options)
    assert not (tmp_path / "lab" / "new").exists()


def test_without_psychopy_run_says_why(command, monkeypatch):
    monkeypatch.setattr(window.systems, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"needs PsychoPy.*Python 3\.11"):
        command("run", STUDY, "--participant", "p")


if sys.platform == "linux":

    def test_without_a_display_run_says_why_and_takes_no_id(cuelab, tmp_path):
        done = cuelab("run", STUDY, "--participant", "p", ok=False, env={"DISPLAY": ""})
        assert "Error: " in done.stderr
        assert "window" in done.stderr
        assert not list(tmp_path.iterdir())


def test_the_printed_texts_can_be_pasted_into_a_study_file():
    printed = CliRunner().invoke(app, ["texts", "de"]).output
    assert tomllib.loads(printed)["texts"]["de"]["back"] == "Zurück"


def test_texts_go_into_a_new_file_only(tmp_path):
    line = ["texts", "de", "--out", str(tmp_path / "de.toml")]
    CliRunner().invoke(app, line)
    assert tomllib.loads((tmp_path / "de.toml").read_text("utf-8"))["texts"]["de"]["back"] == "Zurück"
    assert "exists" in str(CliRunner().invoke(app, line).exception)


def test_a_changed_study_stops_the_run_and_the_folder_stands_for_the_old_one(command, tmp_path, no_window):
    text = study_file(STUDY).read_text("utf-8")
    (tmp_path / "edited.toml").write_text(text.replace("show_up = 8", "show_up = 9"), "utf-8")
    with pytest.raises(
        InputError, match=r'payment\.show_up was 8.* and is 9(.|\n)*the folder "lab" in place'
    ):
        command("run", "edited.toml", "--out", "lab", "--participant", "new")
    assert "Slot 3" in command("run", "lab", "--participant", "new")
    assert read_record(tmp_path / "lab/new").header.study == read_record(tmp_path / "lab/007").header.study
    assert "9.00" in command("run", "edited.toml", "--out", "lab", "--participant", "newer", "--changed")
    assert "was changed between sessions" in command("sessions", "lab")


def test_a_study_begun_in_format_1_has_not_changed_and_can_be_finished(command, tmp_path, no_window):
    formats = Path(__file__).parents[1] / "formats" / "1"
    header = shutil.copytree(formats / "simulated", tmp_path / "old" / "simulated") / "session.json"
    header.write_text(json.dumps(json.loads(header.read_bytes()) | {"source": "person", "robot": ""}))
    command("run", str(formats / "study.toml"), "--out", "old", "--participant", "by file")
    command("run", "old", "--participant", "by folder")
    old, new = (read_record(tmp_path / "old" / name).header.texts for name in ("simulated", "by folder"))
    assert old.items() <= new.items()
    assert "changed" not in command("sessions", "old")
    assert len(read_table(tmp_path / "old" / "payments.csv")) == 3


def test_a_folder_keeps_its_language_and_an_edited_text_is_shown(command, tmp_path, no_window):
    command("run", STUDY, "--out", "de", "--participant", "a", "--language", "de")
    command("run", "de", "--participant", "b")
    text = study_file(STUDY).read_text("utf-8") + '\n[texts.de]\nconsent = "Unser Text."\n'
    (tmp_path / "edited.toml").write_text(text, "utf-8")
    command("run", "edited.toml", "--out", "de", "--participant", "c", "--language", "de")
    assert read_record(tmp_path / "de/b").header.language == "de"
    assert read_record(tmp_path / "de/c").header.texts["consent"] == "Unser Text."


def test_two_people_with_one_id_are_both_paid_and_one_can_be_renamed(command, tmp_path):
    play("station", Setup("007", seed=5))
    shutil.move(tmp_path / "station" / "007", tmp_path / "lab" / "007 (2)")
    assert "cuelab rename" in command("sessions", "lab")
    assert read_table(tmp_path / "lab" / "payments.csv")["participant"].tolist().count("007") == 2
    assert "is now 009" in command("rename", "lab", "007 (2)", "009")
    assert "cuelab rename" not in command("sessions", "lab")


def test_the_workbook_has_ids_as_text_and_amounts_as_numbers(command, tmp_path):
    start_session(load_study(STUDY), "lab", Setup("=1+1")).close()
    command("sessions", "lab")
    rows = {row[0].value: row for row in load_workbook(tmp_path / "lab" / "payments.xlsx").active}
    assert (rows["007"][0].data_type, rows["=1+1"][0].data_type, rows["=1+1"][5].value) == ("s", "s", 8)


def test_prolific_gets_no_list_in_euros_and_its_ids_are_not_exported(command, tmp_path):
    prolific = {"recruiter": "prolific", "key": "SECRET"}
    record = play("lab", Setup("5f3c0ffee"), prolific)
    start_session(load_study(STUDY), "lab", Setup("5f3c0dead"), prolific).close()
    assert f"5f3c0ffee ({earnings(record).total - 8} €)" in command("sessions", "lab")
    assert not (tmp_path / "lab" / "prolific-bonuses.txt").exists()

    command("export", "lab", "--out", "share", "--analysis", f"{QUICK} --log-times --exclude=5f3c0ffee")
    files = [path for path in (tmp_path / "share").rglob("*") if path.is_file() and path.suffix != ".png"]
    everything = "".join(f"{path.name}{path.read_text('utf-8')}" for path in files)
    assert not re.search(f"5f3c0ffee|5f3c0dead|SECRET|Müller|{tmp_path.name}", everything)
    materials = tmp_path / "share" / "materials" / STUDY
    assert load_study(materials / "study.toml").model_dump(exclude={"online"}) == load_study(
        STUDY
    ).model_dump(exclude={"online"})
    assert (
        tomllib.loads((materials / "texts-en.toml").read_text("utf-8"))["texts"]["en"] == record.header.texts
    )
    assert len(list(materials.glob("screens-en/*.png"))) > 10

    command("classify", "lab", "--log-times", "--exclude", "5f3c0ffee", *QUICK.split(), "--out", "own")
    ids = find_records("lab").pseudonyms
    own, shared = (read_table(tmp_path / name / "fits.csv") for name in ("own", "share/results"))
    shared["participant"] = shared["participant"].map(ids)
    assert len(own) and sorted(own.to_numpy().tolist()) == sorted(shared.to_numpy().tolist())


def test_no_table_of_people_gets_into_an_export(command, tmp_path):
    (tmp_path / "scores.csv").write_text("participant,iq\n007,100\n")
    assert "has IDs" in command("export", "lab", "--out", "share", "--analysis", "--people=scores.csv")
    assert not (tmp_path / "share").exists()


@pytest.mark.filterwarnings("ignore:.*still holds data of 007")
@pytest.mark.parametrize("leaving", [[], ["--delete", "--yes"]])
def test_neither_export_nor_copy_in_the_folder_brings_a_participant_back(command, tmp_path, leaving):
    export_dataset("lab", "lab/share")
    shutil.copytree("lab/007", "lab/007 - Copy")
    shutil.copy("lab/007/trials.csv", "lab/007.csv")
    shown = command("withdraw", "lab", "007", *leaving)
    assert shown.count("Owed: ") == 1 and ("007 - Copy" in shown) == bool(leaving)
    assert set(read_trials("lab")["participant"]) == {"[red]Müller"}
    assert read_trials("lab/share")["participant"].nunique() == 1
