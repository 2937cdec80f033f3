import re
import subprocess
import sys
from functools import cache
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from cuelab.experiment.layout.lettering import missing_signs, typeface, width
from cuelab.experiment.layout.scene import ACCENT, Box, Line, Rect, Style
from cuelab.experiment.layout.sketch import Sketch
from cuelab.experiment.texts import Texts
from cuelab.experiment.window import screen_pictures
from cuelab.experiment.window.events import Key, Mouse, Typed
from cuelab.experiment.window.form import Form
from cuelab.experiment.window.paint import picture
from cuelab.experiment.window.pictures import scenes as all_scenes
from cuelab.stimuli import Study, load_study
from cuelab.stimuli.screens import (
    Board,
    Buttons,
    Captions,
    Choice,
    CueRow,
    Number,
    Reply,
    Screen,
    Slide,
    Slider,
    Typing,
)

TEXTS = Texts({})


@cache
def ink(line):
    """Where a line's letters are."""
    wide = width(line.text, line.style, line.font)
    left = line.rect.x + line.style.align * (line.rect.width - wide)
    _, top, _, bottom = typeface(line.font, line.style.bold, line.style.size).getbbox(line.text, anchor="ls")
    return Rect(left, line.rect.centre[1] + 0.36 * line.style.size + top, wide, bottom - top)


def overlap(a, b):
    return a.x < b.right and b.x < a.right and a.y < b.bottom and b.y < a.bottom


def lines_of(scene):
    return [shape for shape in scene if isinstance(shape, Line)]


def assert_tidy(scene, controls=()):
    lines, spots = lines_of(scene), [control.rect for control in controls]
    for rect in [*map(ink, lines), *spots]:
        assert 0 <= rect.x <= rect.right <= 1024
        assert 0 <= rect.y <= rect.bottom <= 768
    assert not [(a.text, b.text) for a, b in combinations(lines, 2) if overlap(ink(a), ink(b))]
    assert not [pair for pair in combinations(spots, 2) if overlap(*pair)]


@pytest.mark.parametrize("language", ["en", "de"])
@pytest.mark.parametrize(
    "design",
    [(2, 0, None), (6, 1, None), (12, 3, None), (3, 1, [1, 9]), (12, 2, [-100, 100], "bars")],
    ids=str,
)
def test_every_screen_is_whole_and_legible(make_study, design, language):
    for name, scene in all_scenes(make_study(*design), language):
        assert_tidy(scene)
        for line in lines_of(scene):
            assert line.style.size >= 14, (name, line.text)
            assert not re.search(r"[{}]|None|nan\b", line.text), name


@pytest.mark.parametrize(("story", "language"), [("oil", "de"), ("products", "en"), ("stocks", "de")])
def test_a_crowded_board_is_whole_and_legible(story, language):
    study = {
        "format": 2,
        "name": "crowded",
        "story": story,
        "deadline": 2.5,
        "cues": {
            "validities": [0.72 - 0.015 * i for i in range(12)],
            "names": [f"Chemische Analyse des Bodens {i}" for i in range(12)],
            "values": ["sehr günstig", "sehr ungünstig"],
        },
        "display": {"columns": ["validity", "base_rate", "discrimination_rate"], "keys": ["left", "right"]},
        "board": {"opens": "hover"},
        "conditions": [
            {"name": "only", "base_rate": 0.55, "discrimination_rate": 0.8, "patterns": ["+- " * 12]}
        ],
        "phases": [
            {"kind": "inference", "trials": 3, "break_every": 2, "break_seconds": 20},
            {"kind": "test", "repeats": 1},
            {"kind": "questionnaire", "name": "q", "points": 11, "items": ["Eine lange Frage. " * 30]},
        ],
        "payment": {"per_correct": 0.5, "opening_cost": 0.01},
    }
    scenes = list(all_scenes(Study.model_validate(study), language))
    assert {"too-late", "break/3", "trial/4/choice/searched"} <= dict(scenes).keys()
    for name, scene in scenes:
        assert_tidy(scene)
        assert min(line.style.size for line in lines_of(scene)) >= 14, name


@pytest.mark.parametrize("language", ["en", "de"])
def test_six_options_by_eight_cues_are_whole_and_legible(language):
    study = {
        "format": 3,
        "name": "wide",
        "options": 6,
        "deadline": 30,
        "patterns": ["+*-+--+ " * 8 + "> A", "-+*+--+ " * 8 + "> B"],
        "cues": {"validities": [0.9 - 0.04 * i for i in range(8)]},
        "display": {"keys": list("sdfjkl")},
        "board": {"opens": "click", "limit": 10},
        "phases": [{"kind": "test", "repeats": 1, "feedback": True}],
        "payment": {"per_correct": 0.5, "opening_cost": [0.01 * i for i in range(8, 0, -1)]},
    }
    for name, scene in all_scenes(Study.model_validate(study), language):
        assert_tidy(scene)
        assert min(line.style.size for line in lines_of(scene)) >= 12, name


def test_the_options_buttons_break_their_names_alike():
    sketch, names = Sketch(Texts({})), ["Product ljf", "Product mmm"]
    wide = sum(width(name, Style(19, bold=True), "") for name in names) / 2 / 0.9
    sketch.alternatives([Reply(name, name) for name in names], Rect(0, 0, 2 * wide, 60).columns(2))
    assert [len(lines_of(button.idle)) for button in sketch.scene.controls] == [2, 2]
    assert [button.value for button in sketch.scene.controls] == names


def test_a_preview_shows_what_only_another_group_sees():
    study = load_study("time-pressure").model_copy(update={"assignment": "between"})
    names = [name for name, _ in all_scenes(study)]
    assert "slot1/too-late" in names
    assert not {"too-late", "slot1/consent"} & set(names)


def test_symbols_are_drawn_although_the_font_for_text_lacks_them():
    assert missing_signs("✓✗★▲↑ä€中", "") == "中"
    lines = [Line(Rect(0, 0, 1024, 768), f"so {sign}", Style(40), "") for sign in "✓✗"]
    tick, cross = (picture([line], (400, 300)) for line in lines)
    assert tick != cross


def test_a_long_answer_scrolls_in_its_field():
    form = Form(Screen("why", (Slide(""),), Typing(200)), TEXTS)
    for sign in "W" * 250:
        form.take(Typed(sign))
    assert_tidy(form.shapes())
    assert form.value == "W" * 200


@given(
    st.lists(
        st.sampled_from(["word ", "Einwilligungserklärung ", "W" * 90, "\n", "\n\n", "\t", "1. "]),
        max_size=60,
    )
)
def test_a_long_text_goes_on_over_sheets_and_loses_no_letter(pieces):
    text = "".join(pieces) * 12
    form = Form(Screen("consent", (Slide("", text),), Buttons((Reply("yes", "Yes"),))), TEXTS)
    read = ""
    while form.answer is None:
        assert_tidy(form.shapes(), form.controls)
        read += "".join(line.text for line in lines_of(form.scenes[form.page].shapes))
        form.take(form.step_towards("yes"))
    assert re.sub(rf"Page \d+ of {len(form.scenes)}|\s", "", read) == "".join(text.split())


def press(form, x, y, action="press"):
    form.take(Mouse(action, x, y))


def test_a_slider_must_be_touched_and_follows_a_drag_to_its_ends():
    form = Form(Screen("how", (Slide(""),), Slider(-100, 100, 0.1, ("", ""))), TEXTS)
    press(form, *form.find("confirm").rect.centre)
    assert form.answer is None
    x, y = form.find("slider").rect.centre
    press(form, x, y, "drag")  # A button still held from the screen before.
    assert form.value is None
    press(form, x, y)
    assert form.value == 0
    press(form, 5000, 0, "drag")
    press(form, 5000, 0, "release")
    press(form, x, y, "drag")
    press(form, *form.find("confirm").rect.centre)
    assert form.answer == 100


@pytest.mark.parametrize(
    ("number", "keys", "answer"),
    [
        (Number(18, 99), "2 5 ² enter backspace enter", "25"),
        (Number(18, 99), "enter 2 5 0 enter", None),
        (Number(0, 99), "7 . 5 enter", None),
        (Number(0, 99), "3 - 4 enter", None),
        (Number(0, 99), "1 / 2 enter", None),
        (Number(0, 999), "7 h 3 0 enter", None),
        (Number(18, 99, optional=True), "enter", ""),
        (Number(-5, 5, whole=False), "- 2 , 5 enter", "-2.5"),
    ],
)
def test_a_number_is_confirmed_only_within_its_bounds(number, keys, answer):
    form = Form(Screen("age", (Slide(""),), number), TEXTS)
    for name in keys.split():
        assert form.answer is None
        form.take(Typed(name) if len(name) == 1 else Key(name))
    assert form.answer == answer


@pytest.mark.parametrize(
    ("mark", "typed", "answer"),
    [(".", "2,500", None), (",", "2.500", None), (".", "2.500", "2.500"), (",", "2,500", "2.500")],
)
def test_a_separator_of_thousands_is_not_taken_for_the_decimal_mark(mark, typed, answer):
    screen = Screen("income", (Slide(""),), Number(0, 9000, whole=False))
    form = Form(screen, Texts({"decimal_mark": mark}))
    for event in [*map(Typed, typed), Key("enter")]:
        form.take(event)
    assert form.answer == answer
    assert any("from 0 to 9000" in getattr(shape, "text", "") for shape in form.shapes()) == (answer is None)


def test_a_robot_types_the_decimal_mark_of_its_language():
    form = Form(Screen("share", (Slide(""),), Number(0, 1, whole=False)), Texts({"decimal_mark": ","}))
    for _ in range(len("0.125") + 1):
        form.take(form.step_towards("0.125"))
    assert form.answer == "0.125"


def test_a_bars_length_is_its_share_of_the_scale():
    experts = (CueRow("a", (), (1, 9)), CueRow("b", (), (3, None)))
    page = Slide("", board=Board(("x", "y"), (), experts, Captions(*"abcde"), (1, 9), bars=True))
    scene = Form(Screen("trial", (page,), Choice(("A", "B")), progress=0), TEXTS).shapes()
    bars = [box.rect for box in scene if isinstance(box, Box) and (box.colour, box.radius) == (ACCENT, 0)]
    assert [bar.width / bars[1].width for bar in bars] == [0, 1, 0.25]


def test_pictures_come_in_any_size(make_study, tmp_path):
    paths = screen_pictures(make_study(), tmp_path, "de", (400, 225))
    assert paths == sorted(tmp_path.iterdir())
    assert {"consent", "reread", "pause", "trial-4-inferred1"} <= {path.stem[4:] for path in paths}
    with Image.open(paths[0]) as picture:
        assert picture.size == (400, 225)
        assert picture.convert("L").getextrema()[0] < 100


def test_previews_do_not_import_psychopy():
    code = "import sys, cuelab.experiment.window; sys.exit('psychopy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
