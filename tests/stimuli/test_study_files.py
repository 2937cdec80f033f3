import re

import pandas as pd
import pytest

from cuelab.data import InputError
from cuelab.stimuli import BUILT_IN, Study, load_study, plan, read_patterns, remarks, starter

EXP2 = BUILT_IN["jekel2014-exp2"].read_text(encoding="utf-8")


@pytest.fixture
def edited(tmp_path):
    def load(old, new, text=EXP2):
        assert old in text
        (tmp_path / "study.toml").write_text(text.replace(old, new, 1), encoding="utf-8")
        return load_study(tmp_path / "study.toml")

    return load


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("validities =", "validitys =", "cues.validitys: unknown key; did you mean validities?"),
        ("[payment]", "[Payments]", "payments: unknown key; did you mean payment?"),
        (
            "base_rate = 0.73",
            "base_rate = 0.8",
            "conditions[1].base_rate and discrimination_rate: A base rate of 0.8 is impossible",
        ),
        (
            "base_rate = 0.73",
            "base_rate = 73",
            "conditions[1].base_rate: should be less than or equal to 1, but is 73",
        ),
        ("base_rate = 0.73", "", "conditions[1].base_rate: is needed for random"),
        ('"?+ +- ++ +-"', '"?+ +- ++"', "patterns[2]: '?+ +- ++' has 3 cues, but there are 4"),
        ('"?+ +- ++ +-"', '"?+ +- ++ +x"', "patterns[2]: '+x' is not two or more of + - ?"),
        ("0.9, 0.8,", "0.9, 0.4,", "cues.validities[2]: should be greater than or equal to 0.5"),
        ("[0.9, 0.8, 0.7, 0.65]", "0.9", "cues.validities: should be a list"),
        ("[0.9, 0.8, 0.7, 0.65]", "[0.9]", "cues.validities: a study has 2 to 12 cues"),
        ("missing = 1", "missing = 0", "an inference phase needs cues.missing above 0"),
        ("repeats = 10", "repeats = 1\nleast = 7", "phases[3].least: is for an adaptive phase"),
        ("repeats = 10", "", "phases[3].repeats: give the repeats"),
        ("repeats = 10", "repeats = 1000", "at most 5000 trials, not 7230"),
        ('kind = "learning"', 'kind = "training"', "phases[1].kind: should be 'practice', 'learning'"),
        ("bonus_at = 75", "bonus_at = 175", "payment.bonus_at: a bonus needs 1 to 100"),
        (
            '"high_discrimination_rate"',
            '"High_base_rate"',
            "conditions[2].name: 'High_base_rate' is used twice",
        ),
        ('"jekel2014-exp2"', '"../up"', "name: it names the sessions' folder"),
        ('"jekel2014-exp2"', '"con"', "Windows keeps this name"),
        ("seed = 2014", "seed" + ".a" * 990 + " = 1", "seed: should be a valid integer"),
        ("format = 3", "", "begin the file with format = 3"),
        ("format = 3", "format = 4", "has format 4, and this cuelab reads up to 3"),
        ("show_up = 17.0", "show_up = 17,0", "is not valid TOML"),
    ],
    ids=lambda text: text[:30],
)
def test_a_mistake_is_named_with_its_key_and_cause(edited, old, new, message):
    with pytest.raises(InputError, match=re.escape(message)):
        edited(old, new)


def test_letter_case_in_keys_and_listed_values_means_nothing(edited):
    assert edited('kind = "test"', 'Kind = "TEST"') == load_study("jekel2014-exp2")


def test_a_misspelt_condition_in_a_sheet_loses_no_pattern(edited, tmp_path):
    rows = "a1,a2,a3,a4,b1,b2,b3,b4,condition\n1,1,1,1,NA,-1,1,1,High_base_rate\n1,1,1,1,-1,NA,1,1,"
    listed = re.search(r"(?m)^patterns = \[[^\]]*\]", EXP2)[0]
    (tmp_path / "own.csv").write_text(rows + "high_discrimination_rate\n")
    assert edited(listed, 'patterns = "own.csv"').conditions[0].patterns == ("+? +- ++ ++",)
    (tmp_path / "own.csv").write_text(rows + "high_baserate\n")
    with pytest.raises(InputError, match="row 3: the study has no condition 'high_baserate'"):
        edited(listed, 'patterns = "own.csv"')


def test_impossible_correlations_are_refused(edited):
    with pytest.raises(InputError, match=r"conditions\[1\].redundancy: No cues can have"):
        edited("redundancy = 0.1", "redundancy = -0.3", BUILT_IN["graded-cues"].read_text(encoding="utf-8"))


def test_doubtful_patterns_are_remarked_on(edited):
    found = " ".join(remarks(edited('"?+ +- ++ ++"', '"-- +- ++ ++", "+? -+ ++ -+"')))
    assert "pattern 1 holds values that these rates never produce" in found
    assert "pattern 1 does not have the 1 missing values" in found
    assert "pattern 3 repeats an earlier pattern or its mirror image" in found


@pytest.mark.parametrize(
    "sheet",
    [
        "a1,a2,b1,b2\n1,NA,-1,1\n-1,1,,-1\n",
        "My patterns\n\nA1;B1;A2;B2\n+;−;?;+\n\n-;?;+;-\n",
        "a1\ta2\tb1\tb2\n1\tNA\t0\t1\n0\t1\tNA\t0\n",
    ],
)
def test_pattern_sheets_as_people_save_them(tmp_path, sheet):
    (tmp_path / "patterns.csv").write_text(sheet, encoding="utf-16")
    assert read_patterns(tmp_path / "patterns.csv")["pattern"].tolist() == ["+- ?+", "-? +-"]


def test_a_sheet_with_1_0_and_minus_1_is_refused(tmp_path):
    (tmp_path / "patterns.csv").write_text("a1,a2,b1,b2\n1,1,-1,1\n1,0,-1,1\n")
    with pytest.raises(InputError, match="row 3, column a2: 0 is not 1 or -1"):
        read_patterns(tmp_path / "patterns.csv")


def test_patterns_from_an_excel_sheet_are_kept_in_the_study(edited, tmp_path):
    columns = [f"{option}{cue}" for cue in range(1, 5) for option in "ab"]
    pd.DataFrame([[None, 1, 1, -1, 1, 1, 1, 1]], columns=columns).to_excel(tmp_path / "own.xlsx", index=False)
    study = edited(re.search(r"(?m)^patterns = \[[^\]]*\]", EXP2)[0], 'patterns = "own.xlsx"')
    assert Study.model_validate_json(study.model_dump_json()).conditions[0].patterns == ("?+ +- ++ ++",)


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_starter_is_the_built_in_study_under_another_name(tmp_path, name):
    (tmp_path / "new.toml").write_text(starter(name, "Müller's 2nd"), encoding="utf-8")
    assert load_study(tmp_path / "new.toml") == load_study(name).model_copy(update={"name": "Müller-s-2nd"})


def test_a_starter_with_other_cues_gets_new_patterns(tmp_path):
    (tmp_path / "new.toml").write_text(
        starter("jekel2014-exp2", "new", (0.8, 0.7, 0.6), missing=2), encoding="utf-8"
    )
    study = load_study(tmp_path / "new.toml")
    assert remarks(study) == []
    assert set(plan(study).filter(regex=r"^[ab]\d").isna().sum(axis=1)) == {2}


def test_a_bonus_that_a_coin_would_earn_is_remarked_on(edited):
    assert "a coin gets half of the 200 guesses" in remarks(edited("missing = 1", "missing = 2"))[-1]


def test_a_script_reads_the_keys_of_format_1():
    study = load_study("jekel2014-exp2")
    patterns = len(study.conditions[0].patterns)
    assert sum(phase.trials + phase.repeats * patterns + phase.fillers for phase in study.phases) == 300
    assert [phase.kind for phase in study.phases if phase.confidence] == ["test"]
    assert (study.questions.control, study.questions.estimates) == (True, True)
    assert load_study("graded-cues").questions == (True, False, True)
