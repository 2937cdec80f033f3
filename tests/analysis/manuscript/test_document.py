"""The Word kit, and the description of a study that is only planned."""

import re
from dataclasses import replace

import docx
import pytest
from docx.shared import Inches

from cuelab.analysis import simulate
from cuelab.analysis.manuscript.design import design, materials, pattern_table
from cuelab.analysis.manuscript.document import Document
from cuelab.analysis.manuscript.facts import Method
from cuelab.analysis.manuscript.presentation import presentation
from cuelab.analysis.manuscript.procedure import procedure
from cuelab.analysis.results import DesignFacts
from cuelab.data import Log
from cuelab.stimuli import Study, load_study, plan


def described(study):
    method = Method.planned(load_study(study))
    return " ".join(
        text for section in (design, materials, presentation, procedure) for text in section(method)
    )


@pytest.mark.parametrize(
    ("study", "said", "unsaid"),
    [
        (
            "jekel2014-exp1",
            ["within participants", "12 cells", "35 trials in each condition to", ".73 in “"],
            "Feedback",
        ),
        (
            "jekel2014-exp3",
            ["between participants", "six binary cues", "bonus of €1.00", "guess"],
            "deadline",
        ),
        ("graded-cues", ["ratings from 0 to 100", "correlation between any two cues"], "base rate"),
        ("adaptive", ["chosen adaptively", "one missing value"], "order of the options"),
        ("time-pressure", ["time allowed", "countdown", "questionnaire"], "information board"),
        (
            "four-stocks",
            ["among four options", "20 cue patterns", "two blocks of 40", "turns out best"],
            "base rate",
        ),
        (
            "strategy-learning",
            [
                "differ in which option the feedback calls better",
                "fixed by the design",
                "nominally .85",
                "learning phase earns",
            ],
            "test phase",
        ),
        ("attraction-search", ["32 cue patterns", "“One opening”, at most one cell"], "base rate"),
        ("hotels", ["160 to 60", "matter of preference", "with their units"], "validit|rational|earns"),
    ],
)
def test_a_plan_is_described_in_the_present_tense(study, said, unsaid):
    text = described(study)
    assert [words for words in said if words not in text] == []
    assert not re.search(rf"{unsaid}|[<|]|\bnan\b|None|\bw(as|ere)\b", text)


def test_missing_values_by_rate_are_described_for_each_condition():
    study = {
        "format": 3,
        "name": "s",
        "base_rate": 0.5,
        "discrimination_rate": 0.5,
        "cues": {"validities": [0.9, 0.6], "missing_rate": 0.2},
        "conditions": [{"name": "even"}, {"name": "telling", "cues": {"missing_if_negative": 0.6}}],
        "phases": [{"kind": "test", "trials": 20}],
        "payment": {"per_correct": 0.1},
    }
    text = described(Study.model_validate(study))
    assert "In “even”, a value of a random pattern is missing with a probability of .20." in text
    assert ".60 if it is negative, and otherwise .20." in text
    assert "Each choice in the test phase earns €0.10 if its option turns out better." in text


def test_crossed_factors_and_a_phase_that_departs_from_the_test():
    pace = [{"name": "fast", "label": "Hurried", "deadline": 2}, {"name": "slow"}]
    rates = [{"name": "low", "base_rate": 0.5}, {"name": "high", "base_rate": 0.7}]
    study = {
        "format": 2,
        "name": "s",
        "story": "oil",
        "discrimination_rate": 0.5,
        "patterns": ["+? -+", "?- ++"],
    }
    study["cues"] = {"validities": [0.9, 0.6], "names": ["seismic", "chemical"]}
    study["factors"] = [
        {"name": "pace", "assignment": "within", "levels": pace},
        {"name": "field", "assignment": "between", "levels": rates},
    ]
    study["phases"] = [{"kind": "learning", "trials": 20, "deadline": 0}, {"kind": "test", "repeats": 2}]
    study = Study.model_validate(study)
    text = described(study).replace("\u00a0", " ")
    assert "A 2 × 2 design crosses pace (“Hurried” and “slow”; within participants) and field" in text
    assert "between participants" in text
    assert "In the “Hurried” conditions, a choice has to be made within 2 s" in text
    assert "there is no deadline in this phase" in text
    assert "“seismic” and “chemical”" in text
    rows = pattern_table(Method.planned(study))[1]
    assert [" ".join(row).replace("\u00a0", "") for row in rows] == ["1 +? −+", "2 ?− ++"]


def test_symbols_are_italic_gaps_are_highlighted_and_text_stays_text(tmp_path):
    document = Document("Title")
    text = "<b>A & p</b> led, t(9) = 2.1, F(1, 9) = 4.4, p < .05, BF₁₀ = 4. [[Why?]] \x00"
    document.paragraph(text)
    document.table(["name", "n"], [["a long word " * 30, "12"]], "people")
    word = docx.Document(document.save(tmp_path / "a.docx"))
    paragraph = next(each for each in word.paragraphs if each.style.name == "Body Text")
    assert paragraph.text == text.replace("\x00", "\ufffd")
    assert [run.text for run in paragraph.runs if run.italic] == ["t", "F", "p", "BF"]
    assert [run.text for run in paragraph.runs if run.font.highlight_color] == ["[[Why?]]"]
    assert paragraph.style.paragraph_format.line_spacing == 2
    widths = [column.width for column in word.tables[0].columns]
    assert sum(widths) == pytest.approx(Inches(6.5), rel=1e-3)
    assert widths[1] > Inches(0.3)


def test_records_that_were_filtered_or_regrouped_are_not_described_as_the_whole_study():
    study = load_study("jekel2014-exp1")
    trials, run = simulate(study, 1).trials, {"texts": {}, "language": "en", "online": False}
    log = replace(Log.of(trials), studies=(run | {"study": study.model_dump(mode="json")},))
    assert DesignFacts.of(log).study == study
    one = Method(DesignFacts.of(replace(log, trials=trials[trials["condition"] == "equal_rates"])))
    assert "two further conditions, not analysed here" in design(one)[0]
    assert DesignFacts.of(replace(log, trials=trials.assign(condition="pooled"))).study is None


def test_a_table_that_is_too_wide_goes_on_below_with_its_first_column(tmp_path):
    document, header = Document("Title"), ["Rule", *(f"Condition\u00a0{number}" for number in range(12))]
    document.table(header, [["TTB", *map(str, range(12))]], "shares")
    tables = docx.Document(document.save(tmp_path / "a.docx")).tables
    assert [table.cell(1, 0).text for table in tables] == ["TTB", "TTB"]
    assert [cell.text for table in tables for cell in table.rows[0].cells[1:]] == header[1:]


def test_the_document_is_british_and_of_the_current_word(tmp_path):
    word = docx.Document(Document("Title").save(tmp_path / "a.docx"))
    assert set(word.styles.element.xpath("//w:lang/@w:val")) == {"en-GB"}
    assert word.settings.element.xpath("//w:compatSetting[@w:name='compatibilityMode']/@w:val") == ["15"]


def test_groups_are_called_assigned_only_where_nobody_could_have_chosen_them_and_never_at_random():
    lab = DesignFacts.planned(load_study("jekel2014-exp2"))
    assert "emptiest" not in design(Method(lab))[0]
    assert "or observed, like age groups.]]" in design(Method(lab))[0]
    online = Method(replace(lab, online=frozenset([True])))
    assert "not random: In order of arrival" in design(online)[0]
    assert "the design's four cells" in design(online)[0]
    assert "failed these three times" in procedure(online)[0]


def test_places_are_called_balanced_as_the_plan_has_them():
    trials = plan("four-stocks").query("phase == 'test'")
    assert set(trials.groupby(["block", "left"]).size()) == {10}
    assert "each option stands in each place on the screen equally often" in described("four-stocks")
    assert "Apart from adaptive trials" in described("adaptive")


def test_a_manipulation_of_the_wording_or_the_feedback_is_spelt_out():
    method = Method.planned(load_study("hotels"))
    assert "In “Employer pays”, the wording includes “Imagine that you spend" in design(method)[0]
    assert "[[" not in design(method, gaps=False)[0]
    text = described("strategy-learning")
    assert (
        "“Compensatory”, of the 24 patterns, take-the-best picks that option in 14, and weighted adding in 22"
        in text
    )
    assert pattern_table(Method.planned(load_study("strategy-learning")))[0][1] == "Past repayments"


def test_control_questions_are_claimed_only_where_there_is_something_to_ask():
    assert "answer questions" in described("hotels")
    complete = load_study("hotels")
    for condition in complete.conditions:
        complete = complete.with_patterns(condition, condition.patterns[:1])
    assert "answer questions" not in described(complete)


def test_a_questionnaires_scores_are_defined():
    items = ["I think.", {"text": "I feel.", "reversed": True}, {"text": "Mark 2.", "expect": 2}]
    items.append({"text": "Hours?", "range": [0, 24], "score": "sleep"})
    phases = [
        {"kind": "test", "repeats": 1},
        {"kind": "questionnaire", "name": "nfc", "points": 5, "items": items},
    ]
    keys = {
        "format": 3,
        "name": "s",
        "cues": {"validities": [0.9, 0.6]},
        "patterns": ["+- -+"],
        "phases": phases,
    }
    text = described(Study.model_validate(keys))
    assert "The score “nfc” is the mean of two items (one reversed), on a scale from 1 to 5." in text
    assert "The score “sleep” is the answer to one item, on a scale from 0 to 24." in text
