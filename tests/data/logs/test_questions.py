"""All that is open is asked in one go, and the mapping file that comes with it answers it."""

import re
import tomllib
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from cuelab.cli.app import app
from cuelab.data import (
    CueKnowledge,
    Exclusions,
    InputError,
    Layout,
    Question,
    Questions,
    read_layout,
    read_logs,
    read_trials,
    write_mapping,
)

ONE = Layout(validities=(0.8,))
LOG = pd.DataFrame(
    {
        "participant": np.repeat([1, 2], 6),
        "trial": np.tile(range(1, 7), 2),
        "a1": [1, -1] * 6,
        "b1": [-1, 1] * 6,
        "choice": ["A", "B"] * 6,
        "rt": np.linspace(1, 3, 12),
    }
)
EARLY = LOG["trial"] <= 2


def asked(log, layout=None):
    with pytest.raises(Questions) as raised:
        read_logs(log, layout)
    return raised.value


def test_independent_faults_are_all_named_at_once():
    log = LOG.assign(
        participant=np.where(LOG["trial"] == 6, "P", "p") + LOG["participant"].astype(str),
        block=np.where(EARLY, "practice", "1"),
        a1=[1, None] * 6,
        choice=["f", "j"] * 6,
        rt=LOG["rt"] * 1000,
        confidence=[999] + [50] * 11,
    )
    first_keys = [next(iter(next(iter(question.answers.values())))) for question in asked(log).questions]
    assert first_keys == [
        "choices",
        "where.block",
        "similar_ids",
        "validities",
        "base_rate",
        "rt_unit",
        "missing",
    ]


@pytest.mark.parametrize("by", ["participant", "round"])
def test_the_codes_in_a_mapping_file_are_nobodys_own_even_among_few_people(by):
    people = pd.DataFrame({"participant": [1, 2], "email": ["a@b.org", "c@d.org"], "ip": ["10.0.0.1", "::1"]})
    rounds = pd.DataFrame({"round": [1, 2, 3], "key": ["f", "j", "f"], "cue": ["1.0", "-1.0", "1.0"]})
    log = people.merge(rounds, how="cross").sort_values(by, kind="stable")
    with pytest.raises(Questions) as asked:
        read_logs(log.assign(name=["Ann", None, "Ann", "Ben", None, "Ben"]))
    listed = asked.value.columns
    assert (listed["key"], listed["cue"]) == ("f, j", "-1.0, 1.0")
    assert listed["email"] == listed["ip"] == listed["name"] == ""


def test_a_new_log_takes_two_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"participant": "vp", "a1": "left_1", "b1": "right_1", "choice": "key"}
    log = LOG.assign(choice=["f", "j"] * 6, rt=LOG["rt"] * 1000, email="ann@example.org")
    log.rename(columns=names).to_csv("log.csv", index=False)
    (tmp_path / "cuelab-mapping.toml").write_text("# Mine")
    line = ["classify", "log.csv", "--no-report", "--no-estimate"]
    error = CliRunner().invoke(app, [*line, "--min-trials", "3"]).exception
    assert "5 questions" in str(error) and (tmp_path / "cuelab-mapping.toml").read_text() == "# Mine"

    text = (path := tmp_path / "cuelab-mapping-2.toml").read_text(encoding="utf-8")
    assert "key: f, j" in text and "email" in text and "ann@" not in text
    answers = {"columns.participant": '"vp"', "columns.choice": '"key"', "choices": '["f", "j"]'}
    answers |= {
        'columns."a#"': '"left_#"',
        'columns."b#"': '"right_#"',
        "validities": "[0.8]",
        "rt_unit": '"ms"',
    }
    for key, value in answers.items():
        text = re.sub(rf"(?m)^#{key} = .*", f"{key} = {value}", text, count=1)
    path.write_text(text, encoding="utf-8")
    assert "2 participants, 12 trials" in CliRunner().invoke(app, [*line, "--mapping", path.name]).output
    assert read_layout(path).exclude.min_trials == 3


@given(word=st.text(st.characters(exclude_categories=["Cs"]), min_size=1))
def test_the_mapping_file_states_the_layout_and_no_more_whatever_the_log_holds(tmp_path_factory, word):
    folder = tmp_path_factory.mktemp("mapping")
    layout = Layout(
        columns={"a#": f"{word}#"},
        where={word: (word,)},
        cue_scales={2: (1, 5)},
        people=folder / "people.csv",
        conditions={word: CueKnowledge(validities=(0.7,))},
        exclude=Exclusions(unfinished=False),
    )
    questions = Questions([Question(word, {word: {f"where.{word}": [word]}})], {word: word})
    path = write_mapping(questions, layout, folder)
    assert read_layout(path) == layout and len(tomllib.loads(path.read_text(encoding="utf-8"))) == 6


@pytest.mark.parametrize(
    ("columns", "question", "answer", "trials"),
    [
        ({"block": np.where(EARLY, "practice", "2")}, "--where block=2", {"where": {"block": "2"}}, 8),
        (
            {"block": np.where(EARLY, "b_practice", "b_1")},
            "--where block=b_1",
            {"where": {"block": "b_1"}},
            8,
        ),
        (
            {"practice.thisN": (LOG["trial"] - 1).where(EARLY)},
            "thisN=\n",
            {"where": {"practice.thisN": ()}},
            8,
        ),
        ({"practice_trial": EARLY}, "practice_trial=False", {"where": {"practice_trial": "false"}}, 8),
        ({"task": np.where(EARLY, "Übung", "main")}, "--where task=main", {"columns": {"practice": ""}}, 12),
        ({"condition": ["calm", *[None] * 11]}, "--fill-down condition", {"fill_down": ("condition",)}, 12),
        ({"choice": ["A", "B", "0"] * 4}, "--neither 0", {"neither": ("0",)}, 8),
        ({"a1": [0, 1, 2, 3] * 3, "b1": [3, 0, 1, 2] * 3}, "from 0 to 3", {"scale": (0, 3)}, 12),
        (
            {"a1": "1,6 km", "b1": "800 m"},
            r"\(km, m\)",
            {"units": {"km": 1000, "m": 1}, "scale": (0, 2000)},
            12,
        ),
        ({"search": "a1 b2"}, "the cells are a1 b1", {"columns": {"search": ""}}, 12),
        ({"c1": [1, None] * 6, "choice": "C"}, "row 2: option C", {"where": {"trial": ("1", "3")}}, 4),
        ({"x1": 1, "c1": 1}, None, {"columns": {"a#": "x#", "c#": ""}}, 12),
    ],
)
def test_each_question_has_an_answer(columns, question, answer, trials):
    log = LOG.assign(**columns)
    if question:
        assert re.search(question, str(asked(log, ONE)))
    else:
        assert "third option" in str(asked(log, replace(ONE, columns={"a#": "x#"})))
    assert len(read_trials(log, replace(ONE, **answer))) == trials


def test_practice_is_found_though_the_first_people_had_none():
    log = pd.concat([LOG.assign(participant=LOG["participant"] + 2 * i) for i in range(20)])
    blocks = np.where((log["participant"] > 30) & (log["trial"] == 1), "practice", "main")
    assert "--where block=main" in str(asked(log.assign(block=blocks), ONE))


def test_a_files_name_is_offered_as_the_id_only_where_it_holds_one_person():
    later = LOG.assign(rt=LOG["rt"] + 1)
    assert "@file" in str(asked([LOG[:6], later[:6]], ONE))
    assert "@file" not in str(asked([LOG, later], ONE))


def test_choices_of_neither_are_counted_as_such():
    log = read_logs(LOG.assign(choice=["A", "neither", "", "B"] * 3), replace(ONE, missing=("neither",)))
    assert dict(log.rows.values) == {
        "Used": 6,
        "Choices of none of the options": 3,
        "Trials without a choice": 3,
    }


def test_equally_valid_cues_are_remarked_on_once():
    log = read_logs(LOG.assign(a2=1, b2=-1, v1=np.linspace(0.6, 0.9, 12)).eval("v2 = v1"))
    assert log.quality[["finding", "count"]].values.tolist() == [["Trials with equally valid cues", 12]]


def test_a_column_called_study_exempts_no_log_from_the_checks():
    log = LOG.assign(study="mine", source="person", v1=0.8)
    assert read_logs(log).foreign
    with pytest.raises(InputError, match="--missing 99"):
        read_logs(log.assign(rt=LOG["rt"].mask(EARLY, 99)))


_NAMES = [
    *LOG,
    "a2",
    "b2",
    "c1",
    "a",
    "b",
    "option",
    "cue1",
    "v1",
    "left",
    "places",
    "search",
    "opened_a1",
    "options",
]
_NAMES += [
    "condition",
    "phase",
    "block",
    "session",
    "practice",
    "confidence",
    "cue_order",
    "worst1",
    "best1",
    "study",
]
_WORDS = [
    "",
    "1",
    "0",
    "-1",
    "2",
    "9",
    "A",
    "B",
    "C",
    "A B",
    "left",
    "a1",
    "practice",
    "1,5 km",
    "[1, 0]",
    "+-",
    "NA",
]
_KEYS = {"validities": (0.8,), "preferences": True, "scale": (0, 9), "sides": ("1", "2"), "repeats": "keep"}
_KEYS |= {
    "lower_is_better": (1,),
    "cue_order": (1,),
    "cue_scales": {2: (0, 9)},
    "missing": ("9",),
    "rt_unit": "ms",
}


@settings(max_examples=60)
@given(
    changes=st.dictionaries(
        st.sampled_from(_NAMES), st.lists(st.sampled_from(_WORDS), max_size=3), max_size=4
    ),
    keys=st.sets(st.sampled_from(list(_KEYS)), max_size=3),
)
def test_any_log_is_read_or_gets_a_message(changes, keys):
    log = LOG.assign(v1=0.8).assign(
        **{name: np.resize(words, len(LOG)) for name, words in changes.items() if words}
    )
    log = log.drop(columns=[name for name, words in changes.items() if not words], errors="ignore")
    with suppress(InputError):
        found = read_logs(log, Layout(**{key: _KEYS[key] for key in keys}))
        assert found.rows["count"].sum() == len(LOG) and set(found.trials["choice"]) <= set("ABC")
