"""Texts follow the design and the story."""

import re
from pathlib import Path

import pytest

from cuelab.data import InputError
from cuelab.data.sessions import Record
from cuelab.data.sessions.recorder import plan_rows
from cuelab.experiment import Setup
from cuelab.experiment.flow import Session
from cuelab.experiment.robot import Robot
from cuelab.experiment.session import session_header
from cuelab.modelling import Model
from cuelab.stimuli import load_study, plan
from cuelab.stimuli.screens import Answer, Select

TEST = {"kind": "test", "repeats": 1}


def words(study, language="en", slot=0, until=""):
    """All that a participant reads, by screen."""
    header = session_header(study, Setup("p", "simulated", slot, 1, language))
    session = Session(Record(Path(), header, plan_rows(plan(study, slot, 1))))
    robot, read = Robot(session.record, Model.named("ignore+wadd")), {}
    while (screen := session.screen) and screen.key != until:
        parts = [screen.prompt, *(part for slide in screen.slides for part in (slide.title, slide.text))]
        for board in filter(None, (slide.board for slide in screen.slides)):
            parts += [*board.options, *board.captions, *(cue.name for cue in board.cues)]
        if isinstance(screen.response, Select):
            parts += [reply.label for reply in screen.response.replies]
        read[screen.key] = "\n".join(parts)
        robot.act(session)
    return read


@pytest.mark.parametrize("story", ["stocks", "oil", "products"])
@pytest.mark.parametrize("language", ["en", "de"])
def test_a_story_leaves_no_placeholder_and_no_word_of_another(make_study, story, language):
    study = make_study(story=story, deadline=4, board={"opens": "hover"})
    read = " ".join(words(study, language).values())
    assert not re.search(r"[{}|]", read)
    assert bool(re.search("(?i)stock|expert|opinion|profit|aktie|börse|ertrag", read)) == (story == "stocks")


@pytest.mark.parametrize("story", ["stocks", "products"])
@pytest.mark.parametrize("language", ["en", "de"])
def test_among_preferences_a_price_is_nobodys_opinion(story, language):
    study = load_study("hotels").model_copy(update={"story": story})
    read = " ".join(words(study, language, until="trial/2/choice").values())
    assert re.search("Features|Merkmale", read)
    assert not re.search("(?i)expert|opinion|tester|verdict|urteil", read)


@pytest.mark.parametrize(
    ("language", "nouns", "sentence"),
    [
        ("en", {"cue": "an oracle"}, "An oracle judges each stock"),
        ("en", {"cue": "a judge", "option": "horse"}, "A judge judges each horse"),
        ("de", {"cue": "die Ärztin", "option": "der Wein"}, "Eine Ärztin beurteilt jeden Wein"),
        ("de", {"cue": "das Labor", "option": "das Pferd"}, "Ein Labor beurteilt jedes Pferd"),
    ],
)
def test_a_nouns_article_sets_the_grammar(make_study, language, nouns, sentence):
    plurals = {f"{noun}s": "…" for noun in nouns}
    assert sentence in words(make_study(texts={language: nouns | plurals}), language)["instructions/game/1"]


@pytest.mark.parametrize(
    ("language", "nouns", "fault"),
    [
        ("en", {"option": "a horse"}, "option: needs options too"),
        ("en", {"cues": "judges"}, "cues: needs cue too"),
        ("en", {"cue": "oracle", "cues": "oracles"}, "cue: begin it with its article: a or an"),
        (
            "de",
            {"option": "Pferd", "options": "Pferde"},
            "option: begin it with its article: der or die or das",
        ),
    ],
)
def test_half_a_story_starts_no_session(make_study, language, nouns, fault):
    with pytest.raises(InputError, match=f"texts.{language}.{fault}"):
        words(make_study(texts={language: nouns}), language)


@pytest.mark.parametrize("language", ["en", "de"])
def test_a_study_speaks_only_of_what_it_has(make_study, language):
    absent = r"0[.,]00|missing|hidden|question mark|varied|boxes|fehlt|verdeckt|Fragezeichen|variiert|Felder"
    for payment in {}, {"per_correct": 0.05}:
        read = " ".join(words(make_study(missing=0, payment=payment), language).values())
        assert re.findall(absent, read) == []
        assert bool(re.search("payment|bezahlt", read)) == bool(payment)


@pytest.mark.parametrize("name", ["jekel2014-exp2", "jekel2014-exp3"])
@pytest.mark.parametrize("language", ["en", "de"])
def test_experiments_2_and_3_do_not_point_to_the_rates(name, language):
    rates = r"differently|distinct|positiv|ungleich|verschieden|of all|aller |100 past|100 früheren"
    assert (
        re.findall(rates, " ".join(words(load_study(name), language, until="trial/1/choice").values())) == []
    )
    assert re.findall(
        rates, " ".join(words(load_study("jekel2014-exp1"), language, until="trial/1/choice").values())
    )


def test_each_block_states_its_own_rules_and_words(make_study):
    only = make_study().conditions[0].model_dump()
    pressed = {"deadline": 2.5, "payment": {"per_correct": 0.2}, "texts": {"en": {"choice": "Quick!"}}}
    conditions = [only | pressed, only | {"name": "free", "display": {"columns": ["validity", "base_rate"]}}]
    study = make_study(
        assignment="within", conditions=conditions, phases=[TEST], display={}, payment={"per_correct": 0.05}
    )
    read = words(study)
    assert "You earn money" in read["instructions/game/1"]
    assert "% positive" not in read["instructions/game/1"]
    assert all(part in read["instructions/block1/1"] for part in ("2.5 s", "€0.20"))
    assert all(
        part in read["instructions/block2/1"] for part in ("no time limit", "€0.05", "120 out of 200", "same")
    )
    assert ["Quick!" in read[f"trial/{trial}/choice"] for trial in (1, 3)] == [True, False]
    with pytest.raises(InputError, match=r"conditions\[1\].texts.de: lacks choice"):
        words(study, "de")


def test_a_name_that_the_font_cannot_draw_starts_no_session(make_study):
    with pytest.raises(InputError, match="the font has no 油"):
        words(make_study(phases=[TEST | {"cues": {"names": ["a", "b", "油"]}}], payment={}))


def test_a_labs_own_text_can_follow_the_design_too(make_study):
    text = "{missing?a{show_up? {show_up}}{not show_up? b}}{deadline?c{missing? d}}!"
    assert words(make_study(texts={"en": {"consent": text}}))["consent"].endswith("\na €8.00!")


def within(make_study, first, second, **changes):
    only = make_study().conditions[0].model_dump()
    conditions = [only | first, only | {"name": "other"} | second]
    return make_study(
        **{"assignment": "within", "conditions": conditions, "phases": [TEST], "payment": {}} | changes
    )


@pytest.mark.parametrize(
    ("override", "new", "usual"),
    [
        ({"texts": {"en": {"task": "Be quick."}}}, "Be quick.", "Click the button"),
        ({"texts": {"en": {"option": "a horse", "options": "horses"}}}, "see two horses", "see two stocks"),
        ({"cues": {"values": ["high", "low"]}}, "Good and bad opinions", "Good and bad opinions"),
    ],
)
def test_a_condition_is_explained_in_its_own_words_in_either_order(make_study, override, new, usual):
    study = within(make_study, {}, override)
    later, first = words(study, slot=0), words(study, slot=1)
    assert new in later["instructions/block2/1"]
    assert usual in first["instructions/block2/1"]
    assert not any(part in read["instructions/block1/1"] for part in (new, usual) for read in (later, first))


def test_a_phases_own_task_is_read_even_if_it_comes_first(make_study):
    study = make_study(phases=[TEST | {"texts": {"en": {"task": "Be quick."}}}], payment={})
    assert "Be quick." in words(study)["instructions/block1/1"]


def test_an_unpaid_test_says_so(make_study):
    read = words(within(make_study, {}, {"payment": {"per_correct": 0.1}}))
    assert ["do not count for payment" in read[f"instructions/block{block}/1"] for block in (1, 2)] == [
        True,
        False,
    ]


def test_the_debriefing_tells_what_phases_varied(make_study):
    other = TEST | {"deadline": 2, "board": {"opens": "click"}, "cues": {"validities": [0.9, 0.6, 0.6]}}
    for phases, varied in ([TEST, other], True), ([TEST, TEST], False):
        told = words(make_study(phases=phases, payment={}))["debriefing"]
        assert [part in told for part in ("time pressure", "boxes", "how good the")] == [varied] * 3


@pytest.mark.parametrize(
    ("override", "practices"),
    [({"deadline": 2}, 2), ({"board": {"opens": "click"}}, 2), ({"base_rate": 0.5}, 1)],
)
def test_nobody_meets_a_deadline_or_a_board_unpractised(make_study, override, practices):
    study = within(make_study, {}, override, phases=[{"kind": "practice", "trials": 1}, TEST])
    for slot in 0, 1:
        assert plan(study, slot).query("phase == 'practice'")["condition"].nunique() == practices


def test_the_example_uses_no_cues_own_words_before_the_legend(make_study):
    values = [["low", "high"], ["wet", "dry"], ["near", "far"]]
    study = make_study(phases=[TEST | {"cues": {"values": values}}], payment={})
    session = Session(Record(Path(), session_header(study, Setup("p")), plan_rows(plan(study))))
    example, legend = session.answer("consent", Answer("yes")).slides[:2]
    assert [cue.values for cue in example.board.cues] == [("good", "bad"), ("good", "good")]
    assert [list(cue.values) for cue in legend.board.cues] == values


@pytest.mark.parametrize(("language", "first"), [("en", "Round 1 of 2"), ("de", "Runde 1 von 2")])
def test_a_single_round_or_question_is_not_numbered(language, first):
    one = words(load_study("hotels"), language)
    assert not re.search(r"(Round|Runde|Question|Frage) 1 (of|von) 1\b", "".join(one.values()))
    assert first in "".join(words(load_study("four-stocks"), language).values())


@pytest.mark.parametrize(
    ("language", "said"), [("en", "judges them all as good"), ("de", "ebo alle als gut")]
)
def test_the_example_has_as_many_options_as_a_trial(language, said):
    text = words(load_study("four-stocks"), language, until="instructions/block1/1")["instructions/game/1"]
    assert said in text
    assert [name in text for name in ("lio", "upe", "osa", "eki", " amo\n")] == [True] * 4 + [False]
