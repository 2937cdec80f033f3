"""The page in Chromium: every kind of screen, and every kind of input."""

import base64
import io
import re
from itertools import count

import pytest
from PIL import Image
from playwright.sync_api import expect

from cuelab.stimuli.screens import Answer

from .people import CHOICE, DEVICES, ONE_TRIAL, place

ITEMS = [
    {"text": "A rating"},
    {"text": "A choice", "choices": ["one", "two"]},
    {"text": "A number", "range": [0, 10], "decimals": True},
    {"text": "A text", "free_text": True},
]
QUESTIONNAIRE = {"kind": "questionnaire", "name": "about", "ends": ["no", "yes"], "items": ITEMS}
CUT_OFF = """const width = Math.min(screen.width, document.documentElement.clientWidth);
    return [...document.querySelectorAll("#stage *")].filter((element) => {
        const {left, right} = element.getBoundingClientRect();
        return left < 0 || right > width + 0.5;
    }).map((element) => element.outerHTML.slice(0, 80));"""


def picture(colour):
    Image.new("RGB", (40, 20), colour).save(file := io.BytesIO(), "png")
    return "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()


@pytest.mark.parametrize("device", DEVICES)
def test_every_kind_of_screen_fits_and_can_be_read_aloud(serve, small_study, arrive, axe, device):
    phases = [
        {"kind": "practice", "trials": 1, "board": {"opens": "click"}, "deadline": 600},
        {"kind": "inference", "trials": 1, "board": {"opens": "hover", "stays_open": False}},
        {"kind": "test", "repeats": 1, "break_every": 1, "break_seconds": 0.3},
        QUESTIONNAIRE,
        {"kind": "estimates"},
    ]
    names = ["How long the way to the nearest railway station takes on foot", "Price", "Size"]
    study = small_study(
        phases=phases,
        control_questions=True,
        cues={"validities": [0.85, 0.7, 0.6], "values": ["good.png", "bad.png"], "names": names},
        pictures={"good.png": picture("green"), "bad.png": picture("red")},
        online={"finished": "DONE-123" * 20, "phones": True},
    )
    person, checked = arrive(serve(study), **DEVICES[device]), set()

    def check():
        assert person.script(CUT_OFF) == []
        screen = person.copy.screen
        kind = type(screen.response), screen.progress is None, screen.slides[0].board is None
        if device == "phone" and kind not in checked:
            checked.add(kind)
            assert axe(person.page) == []

    person.play("trial/3/choice", check)
    widths = person.page.locator("#stage img").evaluate_all("images => images.map(each => each.naturalWidth)")
    assert widths == [40] * 5
    person.play(each=check)
    check()
    expect(person.page.get_by_text("DONE-123")).to_be_visible()
    saved, meant = person.record, person.copy.record
    assert list(saved.answers) == list(meant.answers)
    for key, value in meant.answers.items():
        if key.endswith("confidence"):  # A phone's pixel is two thirds of a point.
            assert float(saved.answers[key]) == pytest.approx(float(value), abs=0.8)
        else:
            assert saved.answers[key] == value
    assert [row["search"] for row in saved.rows] == [row["search"] for row in meant.rows]
    assert {(row["disrupted"], row["device"]) for row in saved.rows} == {(0, device)}


def test_six_options_by_eight_cues_on_a_phone_with_a_limit_on_openings(serve, small_study, arrive):
    study = small_study(
        format=3,
        options=6,
        discrimination_rate=0.5,
        patterns=["+-+-?+ -+-+-+ ++--++ --++-- +-+-+- ---+++ +++--- +?-+-+"],
        cues={"validities": [0.9, 0.85, 0.8, 0.75, 0.7, 0.65, 0.6, 0.55]},
        board={"opens": "click", "limit": 2},
        online={"phones": True},
    )
    person = arrive(serve(study), CHOICE, **DEVICES["phone"])
    assert person.script(CUT_OFF) == []
    for button in person.page.locator(".choice").all():
        expect(button).to_be_in_viewport(ratio=1)
    finger = person.page.context.new_cdp_session(person.page)
    x, y = person.page.locator(".choice").first.evaluate(
        "e => [e.getBoundingClientRect().x + 9, innerHeight - 25]"
    )
    for way, up in ("Start", 0), ("Move", 60), ("Move", 120):  # A swipe that begins on a button only scrolls.
        finger.send(
            "Input.dispatchTouchEvent", {"type": f"touch{way}", "touchPoints": [{"x": x, "y": y - up}]}
        )
    finger.send("Input.dispatchTouchEvent", {"type": "touchCancel", "touchPoints": []})
    for cell in ("a1", "f8", "c4"):
        person.press(person.cell(cell))
    expect(person.page.locator(".cell.on")).to_have_count(2)
    person.robot.openings = lambda screen: []
    person.play()
    assert [(row["search"], row["choice"]) for row in person.record.rows] == [
        ("a1 f8", person.copy.record.answers[CHOICE])
    ]


def test_a_session_by_keyboard_alone(serve, small_study, arrive):
    phases = [{"kind": "test", "repeats": 1}, QUESTIONNAIRE]
    study = small_study(**ONE_TRIAL, phases=phases, board={"opens": "click", "stays_open": False})
    person = arrive(serve(study), "instructions/block1/1")
    page, further = person.page, count(1)
    expect(page.get_by_text("the number keys choose")).to_be_visible()

    def keys(*names):
        for name in names:
            page.keyboard.press(name)

    def answer(*names):
        keys(*names)
        person.wait_for(next(further))

    answer("Tab", "Enter")
    keys("Tab", "ArrowDown", "Space")
    person.wait(".cell.on[data-row='1'][data-column='0']")
    keys("Tab")
    expect(page.locator(".cell.on")).to_have_count(0)
    answer("2")
    answer("End", "ArrowLeft", "Enter")
    answer("Tab", "ArrowRight", "ArrowRight", "Enter")
    answer("Tab", "Space", "Enter")
    answer(*"11", "Enter", "Backspace", *",5", "Enter")
    answer("Enter", *"f 1", "Enter")
    (row,) = person.record.rows
    assert row["choice"] != row["left"]
    assert (row["search"], row["confidence"]) == (f"{row['left'].lower()}2", pytest.approx(98, abs=0.2))
    assert list(person.record.answers.values())[-4:] == ["3", "one", "1.5", "f 1"]


@pytest.mark.parametrize(
    ("language", "thousands", "decimals"), [("en", "2,500", "2.500"), ("de", "2.500", "2,500")]
)
def test_typed_answers_are_kept_as_meant_or_refused_with_a_reason(
    serve, small_study, arrive, language, thousands, decimals
):
    items = [
        {"text": "A number", "range": [0, 5000], "decimals": True},
        {"text": "A text", "free_text": True},
    ]
    phases = [{"kind": "questionnaire", "name": "q", "items": items}, {"kind": "test", "repeats": 1}]
    person = arrive(serve(small_study(phases=phases)), "questionnaire/q/1", link=f"&language={language}")
    page, field = person.page, person.page.get_by_role("textbox")
    for refused in (thousands, "7 hours", "5001"):
        field.fill(refused)
        field.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("5000")
        field.fill("1")
        expect(page.get_by_role("alert")).to_be_hidden()
    field.fill(decimals)
    field.press("Enter")
    person.wait_for(1)
    field.fill("x" * 201)
    expect(page.locator(".fault")).to_have_text(re.compile("201 .* 200"))
    field.fill(text := "👩‍👩‍👧 \U0001faea")
    field.dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    assert person.has("#stage[data-screen='2']")
    field.press("Enter")
    person.wait_for(2)
    assert list(person.record.answers.values())[1:] == ["2.500", text]


def test_a_deadline_ends_the_trial(serve, small_study, arrive):
    person = arrive(serve(small_study(**ONE_TRIAL, deadline=0.5)), "instructions/block1/1")
    person.step()
    person.wait_for(1)
    (row,) = person.record.rows
    assert (row["timeout"], row["choice"]) == (1, None)


def test_cells_open_under_a_resting_pointer_close_behind_it_and_are_paid_once(serve, small_study, arrive):
    payment = {"per_correct": 0.25, "opening_cost": 0.03}
    study = small_study(**ONE_TRIAL, board={"opens": "hover", "stays_open": False}, payment=payment)
    person = arrive(serve(study), CHOICE)
    page = person.page
    for cell, sign, cost in ("a1", "+", "0.03"), ("a2", "−", "0.06"), ("a1", "+", "0.06"):
        place(person, cell).hover()
        expect(page.locator(".cell.on .value")).to_have_text(sign)
        expect(page.locator(".tally")).to_contain_text(cost)
    person.script("""for (const crossed of document.querySelectorAll(".cell:not(.paid), .choice"))
        crossed.dispatchEvent(new PointerEvent("pointermove", {bubbles: true, pointerType: "mouse"}));
        return new Promise((done) => setTimeout(done, 2 * DWELL));""")
    expect(page.locator(".cell.on")).to_have_count(0)
    page.mouse.move(1, 1)
    page.reload()
    person.wait_for()
    expect(page.locator(".tally")).to_contain_text("0.06")
    place(person, "b1").hover()
    expect(page.locator(".cell.on .value")).to_have_text("?")
    page.keyboard.press("1")
    person.wait_for(1)
    person.give(person.copy.following("A").response, "0")
    person.wait_for(2)
    (row,) = person.record.rows
    assert row["search"] == "a1 a2 a1 b1"
    pairs = zip(row["search_onsets"].split(), row["search_offsets"].split(), strict=True)
    times = [float(time) for pair in pairs for time in pair]
    assert times == sorted(times)


def test_one_tap_does_one_thing(serve, small_study, arrive):
    skippable = [{"text": "Optional", "free_text": True, "optional": True}] * 3
    phases = [{"kind": "questionnaire", "name": "q", "items": skippable}, {"kind": "test", "repeats": 1}]
    person = arrive(serve(small_study(phases=phases)), "comment/q/1", **DEVICES["tablet"])
    finger = person.page.context.new_cdp_session(person.page)

    def touch(way, x=0, y=0):
        points = [{"x": x, "y": y}] if way == "Start" else []
        finger.send("Input.dispatchTouchEvent", {"type": f"touch{way}", "touchPoints": points})

    x, y = person.point(".confirm")
    person.press(".confirm")
    person.wait_for(1)
    # However slow this machine is, the second tap is one of a double tap.
    person.script("DOUBLE_TAP.milliseconds = 1e9")
    person.page.touchscreen.tap(x + 15, y + 5)
    person.page.get_by_role("textbox").fill("kept")
    person.press(".confirm")
    person.wait_for(2)
    assert person.record.answers["comment/q/2"] == "kept"

    for value in ("", "kept"):
        person.copy.answer(person.copy.screen.key, Answer(value))
    person.play(CHOICE)
    person.script("tap = null")
    touch("Start", *person.point(".choice"))
    person.wait_for(1)
    # What the lifted finger would click, if the next screen had a button under it.
    person.script("slide(document.querySelector('.slider'), 0)")
    touch("End")
    person.page.locator(".confirm").dispatch_event("click", {"detail": 1})
    assert person.has(f"#stage[data-screen='{len(person.copy.record.answers) + 1}']")


def test_a_browser_without_newer_functions_or_time_stamps_can_take_part(serve, small_study, browse, arrive):
    page = browse((server := serve(small_study(**ONE_TRIAL))).url)
    page.add_init_script(
        "delete AbortSignal.timeout; Object.defineProperty(Event.prototype, 'timeStamp', {value: 0})"
    )
    assert arrive(server, "end", page=page).record.rows[0]["rt"] > 0


def test_a_studys_words_stay_text_and_its_link_leads_back(serve, small_study, arrive):
    words = "<b id=x>'\"&amp;</b>"
    keys = ["game", "continue", "online_waiting", "online_title", "online_covered", "online_progress"]
    study = small_study(
        **ONE_TRIAL,
        texts={"en": dict.fromkeys(keys, words)},
        cues={"validities": [0.85, 0.7, 0.6], "names": [words, "b", "★"], "values": [words, "bad"]},
        board={"opens": "click"},
        online={"finished": "https://recruiter.invalid/done?who={participant}&cc='1'"},
    )
    person = arrive(serve(study))
    assert person.page.title() == words
    shown = []
    person.play(each=lambda: shown.append((words in person.page.inner_text("#stage"), person.has("#x"))))
    assert set(shown) - {(False, False)} == {(True, False)}
    link = person.page.get_by_role("link").get_attribute("href")
    assert link == "https://recruiter.invalid/done?who=p1&cc='1'"
