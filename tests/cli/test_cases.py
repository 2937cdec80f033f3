"""Made-up logs, each with a trap. Either the result is right, or the command stops and names the cause."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

from cuelab.cli.app import app
from cuelab.data import InputError

CASES = Path(__file__).parent / "cases"
THREE, CLOSE = "--validities .8,.75,.7", "--validities .8,.78,.76"
FOUR = "--validities .9,.8,.7,.6"
RATES = "--base-rate .5 --discrimination-rate .8"


@pytest.fixture
def case(classify, tmp_path):
    def run(name, line):
        shutil.copytree(CASES / name, tmp_path, dirs_exist_ok=True)
        return classify(*line.split(), "--no-estimate")

    return run


@pytest.mark.parametrize(
    ("name", "line", "expected"),
    [
        ("column-order", f"logs {CLOSE}", ["integration: ttb 2\n"]),
        ("false-duplicates", f"log.csv {THREE}", [" 240 trials"]),
        ("rows-twice", f"log.csv {THREE} --repeats drop", [" 72 trials", "occur twice: 72"]),
        ("rows-twice", f"log.csv {THREE} --repeats keep", [" 144 trials"]),
        ("files-skipped", f"logs {THREE}", ["3 participants, 72 trials"]),
        ("dash-is-negative", f"log.csv {THREE} {RATES} --missing=-", ["integration: ttb 3\n"]),
        ("blank-phase", f"log.csv {THREE}", [" 54 trials", "without a phase, where others have one: 18"]),
        ("id-spelling", f"log.csv {THREE} --similar-ids same", ["3 participants, 72 trials"]),
        ("id-spelling", f"log.csv {THREE} --similar-ids different", ["6 participants"]),
        ("tied-validities", "log.csv --validities .8,.8,.7", ["integration: ttb 3\n", "valid cues: 72"]),
        ("tied-validities", "swapped.csv --validities .8,.8,.7 --cue-order 2,1,3", ["integration: ttb 3\n"]),
        (
            "tied-validities",
            "swapped.csv --validities .8,.8,.7 --cue-order 1,2,3 --insist",
            ["unclassified 3\n"],
        ),
        ("sides-swapped", f"log.csv {THREE}", ["integration: ttb 3\n"]),
        ("sides-swapped", f"log.csv {THREE} --choices left,right", ["integration: ttb 3\n"]),
        ("reversed-choices", f"log.csv {CLOSE} --choices 1,0", ["integration: ttb 3\n"]),
        ("reversed-choices", f"log.csv {CLOSE} --choices 0,1 --insist", ["random 3", "against the cues: 3"]),
        ("lower-is-better", "log.csv --validities .8,.75 --scale 1,9 --lower-is-better 1", [": ttb 1\n"]),
        ("mixed-units", "rescaled.csv --validities .9,.8 --scale 0,100", ["integration: wadd 1\n"]),
        ("mixed-units", "log.csv --validities .9,.8 --scale 1=100,900 --scale 2=1,5", [": wadd 1\n"]),
        (
            "three-options",
            "log.csv --validities .8,.7",
            [" 12 trials with 3 options", "tie of ttb and wadd"],
        ),
        (
            "missing-as-negative",
            "log.csv --validities .8,.75,.7 --scale 0,10",
            ["inference:   negative 20\n"],
        ),
        ("blank-search", f"log.csv {FOUR}", ["integration: ttb 8\n"]),
        ("guessers", f"binary.csv {FOUR}", ["unclassified 20"]),
        ("option-ids", f"log.csv {CLOSE} --options options.csv", ["integration: ttb 1\n"]),
        ("cues-by-condition", "log.csv --mapping m.toml", ["2 participants, 24 trials", "Condition two"]),
        ("further-validity-one", "log.csv --validities 1,.7,.65 --models further", ["ttb", "left out"]),
        ("tie-unnamed", "log.csv --validities .9,.8,.7,.6", ["tie of wadd and pcs 1", "under 10 trials"]),
        ("where-range", f"log.csv {CLOSE} --where trial=13-24", [" 12 trials", "--where: 12"]),
        ("unescaped-quotes", f"log.csv {CLOSE}", [" 12 trials", "integration: ttb 1\n"]),
        ("json-lines", f"log.jsonl {CLOSE}", [" 12 trials", "integration: ttb 1\n"]),
        ("json-array", f"log.json {THREE}", [" 24 trials", "integration: ttb 1\n"]),
        ("qualtrics", f"log.csv {THREE}", ["1 participant, 24 trials"]),
        ("gbk-ids", f"log.csv {CLOSE}", ["not in UTF-8: 1 (read as cp1252", "--encoding"]),
        ("column-order", f"logs {CLOSE} --bayes-factors", ["by BIC:", "By Bayes factors"]),
    ],
)
def test_the_right_result(case, name, line, expected):
    printed = case(name, line)
    assert [part for part in expected if part not in printed] == [], printed


@pytest.mark.parametrize(
    ("name", "line", "cause"),
    [
        ("rows-twice", f"log.csv {THREE}", "72 rows stand twice, time included.*--repeats drop"),
        ("dash-is-negative", f"log.csv {THREE} {RATES}", "row 2, column a1.*--missing=-"),
        ("id-spelling", f"log.csv {THREE}", "'1' and '1.0' one person"),
        (
            "reversed-choices",
            f"log.csv {CLOSE} --choices 0,1",
            "wrong way round: --choices 1,0.*--insist",
        ),
        (
            "lower-is-better",
            "log.csv --validities .8,.75 --scale 1,9",
            "better on cue 1: --lower-is-better 1",
        ),
        ("mixed-units", "log.csv --validities .9,.8", "cue 2 from 1 to 5.*--scale 1=.*--lower-is-better"),
        ("tied-validities", "swapped.csv --validities .8,.8,.7", "--cue-order 2,1,3"),
        ("option-ids", f"log.csv {CLOSE}", "--options FILE"),
        ("cues-by-condition", f"log.csv {CLOSE}", "condition two has 2 cues, but 3 validities"),
    ],
)
def test_the_cause_is_named(case, name, line, cause):
    with pytest.raises(InputError, match=f"(?s){cause}"):
        case(name, line)


def test_ids_in_a_named_encoding(case):
    assert "read as gbk" in case("gbk-ids", f"log.csv {CLOSE} --encoding gbk")
    assert pd.read_csv("out/classification.csv")["participant"].tolist() == ["甲组一"]


def test_a_total_and_a_code_are_not_data_for_delta(tmp_path):
    def compare(name, *options):
        path, out = CASES / "delta-total-row" / name, tmp_path / name
        line = ["delta", "compare", path, "--criterion", "rent", "--models", "delta_peak", "--train", "1"]
        CliRunner().invoke(
            app, [*map(str, [*line, "--out", out]), "--no-report", *options], catch_exceptions=False
        )
        assert str(CASES) not in (out / "delta-compare-options.json").read_text(encoding="utf-8")
        return pd.read_csv(out / "curve.csv"), pd.read_csv(out / "columns.csv")

    pd.testing.assert_frame_equal(compare("total.csv")[0], compare("clean.csv")[0])
    with pytest.raises(InputError, match="is -999 a code for no value"):
        compare("coded.csv")
    assert compare("coded.csv", "--missing=-999")[1]["missing"].sum() == 3
