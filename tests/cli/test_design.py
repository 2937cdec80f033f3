import json
import re

import pandas as pd
import pytest

from cuelab.analysis.results import DesignFacts
from cuelab.cli.simulate import invitation
from cuelab.data import read_logs
from cuelab.stimuli import BUILT_IN, load_study, read_patterns


def test_demo_shows_the_papers_finding_without_a_display_and_can_run_again(cuelab, tmp_path):
    for _ in range(2):
        said = cuelab("demo", env={"DISPLAY": ""}).stdout
    tests, shares = (pd.read_csv(tmp_path / f"cuelab-demo/{name}.csv") for name in ("tests", "shares"))
    extremes = "part == 'inference' and first == 'high_base_rate' and second == 'high_discrimination_rate'"
    assert tests.query(extremes)["p"].item() < 0.05
    using = shares.query("name == 'discrimination_rate'").set_index("condition")["share"]
    assert using["high_discrimination_rate"] > using["high_base_rate"] + 0.15
    assert "run jekel2014-exp1" in said.splitlines()[-1]
    assert "simulated" in (tmp_path / "cuelab-demo/report.html").read_text(encoding="utf-8")


def test_the_demos_command_suits_the_terminal_and_the_python():
    spaced = r"C:\Users\A B\python.exe"
    assert f'\n  & "{spaced}" -m cuelab.cli run' in invitation(spaced, has_window=True, windows=True)
    assert "\n  C:\\py\\python.exe -m" in invitation(r"C:\py\python.exe", has_window=True, windows=True)
    assert "\n  '/a b/python' -m cuelab.cli serve" in invitation(
        "/a b/python", has_window=False, windows=False
    )


def test_a_simulation_carries_its_study_unless_that_was_edited(cuelab, tmp_path):
    cuelab("simulate", "hotels", "--participants", 2, "--out", "sim")
    for path in "sim", "sim/trials.csv":
        facts = DesignFacts.of(read_logs(tmp_path / path))
        assert (facts.cue_name(0), facts.texts["options"]) == ("“Price per night”", "hotels")
    (tmp_path / "sim" / "study.json").write_text("{")
    assert DesignFacts.of(read_logs(tmp_path / "sim")).study is None


def test_simulated_trials_classify_with_no_options(cuelab, tmp_path):
    cuelab(
        "simulate",
        "jekel2014-exp3",
        "--participants",
        4,
        "--model",
        "negative+pcs",
        "--seed",
        5,
        "--out",
        "sim",
    )
    cuelab("classify", "sim", "--no-report", "--out", "results")
    truth, found = (pd.read_csv(tmp_path / name) for name in ("sim/truth.csv", "results/classification.csv"))
    pd.testing.assert_frame_equal(found.iloc[:, :4], truth.iloc[:, :4])
    assert json.loads((tmp_path / "sim/simulate-options.json").read_text())["options"]["seed"] == 5


def test_the_command_kept_in_a_study_file_makes_its_patterns(cuelab, tmp_path):
    text = BUILT_IN["graded-cues"].read_text(encoding="utf-8")
    cuelab(*re.search(r"(?m)^# .*: cuelab (design select .*)", text)[1].split(), "--out", ".")
    made = read_patterns(tmp_path / "patterns.csv", graded=True)
    assert tuple(made["pattern"]) == load_study("graded-cues").conditions[0].patterns


def test_new_never_replaces_a_file_and_select_mends_edited_cues(cuelab, tmp_path):
    cuelab("design", "new", "jekel2014-exp2")
    assert "exists" in cuelab("design", "new", ok=False).stderr
    path = tmp_path / "study.toml"
    text = path.read_text(encoding="utf-8").replace("0.7, 0.65]", "0.7]")
    path.write_text(text, encoding="utf-8")
    assert "has 4 cues, but there are 3 validities" in cuelab("design", "check", path, ok=False).stderr
    hint = cuelab("design", "select", path).stdout.splitlines()[-1].partition("write: ")[2]
    path.write_text(re.sub(r"(?m)^patterns = \[[^\]]*\]", hint, text), encoding="utf-8")
    said = cuelab("design", "check", path).stdout
    assert "  indicator" in said
    assert "not separated by any measure: base_rate+ttb and positive+ttb" in said


def test_preview_and_recover_report_on_a_graded_study(cuelab, tmp_path):
    cuelab("design", "preview", "graded-cues", "--out", "preview")
    assert "data:image/png" in (tmp_path / "preview/report.html").read_text(encoding="utf-8")
    assert {"wadd", "pcs", "delta_0.2"} <= set(pd.read_csv(tmp_path / "preview/predictions.csv")["model"])
    cuelab("design", "recover", "graded-cues", "--participants", 8, "--repeats", "1,2", "--out", "recovery")
    assert len(pd.read_csv(tmp_path / "recovery/recovery.csv")) == 2 * 2 * 2
    assert (tmp_path / "recovery/figures/parameters.svg").is_file()


@pytest.mark.parametrize("name", ["adaptive", "information-board", "time-pressure"])
def test_boards_deadlines_and_adaptive_trials_go_through_check_preview_and_recover(cuelab, tmp_path, name):
    assert "has no mistakes" in cuelab("design", "check", name).stdout
    cuelab("design", "preview", name, "--out", "preview")
    stated = pd.read_csv(tmp_path / "preview/tables/conditions.csv")["validities"].iloc[0]
    assert stated == ", ".join(map(str, load_study(name).situations()[0][0].validities))
    assert "Next" in cuelab("design", "recover", name, "--participants", 3, "--no-report").stdout


def test_an_option_given_twice_is_refused_unless_it_is_repeatable(cuelab):
    assert (
        "--exclude: give it once" in cuelab("classify", "x", "--exclude", 1, "--exclude=2", ok=False).stderr
    )
    assert (
        "--models: give it once"
        in cuelab("design", "check", "x", "--models", "ttb", "--models", "pcs", ok=False).stderr
    )
    cuelab(
        "simulate", "jekel2014-exp1", "--participants", 2, "--model", "ignore+ttb", "--model", "ignore+pcs"
    )
