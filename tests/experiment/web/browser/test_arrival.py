"""Getting into one's own session, and into nobody else's."""

from playwright.sync_api import expect

from .people import CHOICE, CONFIDENCE, DEVICES, ONE_TRIAL, interrupted


def test_a_phone_is_turned_away_before_consent_with_a_way_back(serve, small_study, browse):
    server = serve(small_study(online={"refused": "https://recruiter.invalid/return"}))
    page = browse(f"{server.url}?participant=ann", **DEVICES["phone"])
    expect(page.get_by_role("link")).to_have_attribute("href", "https://recruiter.invalid/return")
    expect(page.get_by_role("button")).to_have_count(0)
    assert not (server.folder / "ann").exists()


def type_id(page, participant, screen):
    page.get_by_role("textbox").fill(participant)
    page.keyboard.press("Enter")
    page.wait_for_selector(f"#stage[data-screen='{screen}']")


def test_on_a_shared_tablet_nobody_reaches_anothers_session(serve, small_study, arrive):
    page = arrive(server := serve(small_study(**ONE_TRIAL)), "end").page
    page.get_by_role("link", name="next person").click()
    type_id(page, "p1", "done")
    assert "Payment" not in page.inner_text("body")

    second = arrive(server, CHOICE, page=page)
    before = second.record.entries
    page.goto(server.url)
    type_id(page, "p2", "taken")
    page.get_by_role("link", name="another ID").click()
    type_id(page, "ann", 0)
    page.click(".answer")
    second.wait("#stage[data-screen='1']")
    for way, screen in ("back", "taken"), ("back", "taken"), ("forward", "taken"), ("forward", 1):
        with page.expect_response("**/step"):
            page.evaluate(f"history.{way}()")
        second.wait(f"#stage[data-screen='{screen}']")
    assert second.record.entries == before

    page.goto(f"{server.url}?participant=bob")
    second.wait("#stage[data-screen='0']")
    page.evaluate("history.back()")
    second.wait("#stage[data-screen=taken]")


def test_on_ones_own_device_typing_the_id_again_resumes(serve, small_study, arrive):
    page = arrive(server := serve(small_study())).page
    for participant, screen in ("a typo", 0), ("p1", 1):
        page.goto(f"{server.url}?own")
        type_id(page, participant, screen)


def test_a_way_back_is_copied_and_confirmed_and_a_wrong_one_does_no_harm(
    serve, small_study, arrive, browse, axe
):
    person = arrive(server := serve(small_study()), CONFIDENCE, link="&language=de")
    monitor = browse(server.experimenter_url)
    assert axe(monitor) == []
    assert monitor.locator("#sessions a").count() == 0
    monitor.get_by_role("searchbox").fill("progress test")
    link = monitor.get_by_role("textbox", name="Way back of p1").input_value()
    monitor.get_by_role("searchbox").fill("finished")
    expect(monitor.locator("#sessions tbody tr")).to_be_hidden()

    person.page.goto(link[:-32] + "0" * 32)
    person.wait("[data-screen=way-back]")
    person.press(".gate")
    person.wait_for()
    before, person.page = person.record.entries, browse(link)
    expect(person.page.get_by_text("setzt die Sitzung von p1 fort")).to_be_visible()
    assert person.record.entries == before
    person.press(".gate")
    person.wait_for()
    assert "key" not in person.page.url
    person.page.reload()
    assert interrupted(person) == [1, 0]


def test_a_link_without_an_id_asks_for_one_in_its_language(serve, small_study, browse, axe):
    server = serve(small_study())
    page = browse(server.url + "?language=de")
    for refused in ("50%", "{anna}", "12/345"):
        page.get_by_role("textbox").fill(refused)
        with page.expect_navigation():
            page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("Diese ID")
    assert axe(page) == []
    page.get_by_role("textbox").fill("Jörg 7")
    page.keyboard.press("Enter")
    page.click("[data-screen='0'] .answer")
    page.wait_for_selector("[data-screen='1']")
    assert '"language": "de"' in (server.folder / "Jörg 7/session.json").read_text(encoding="utf-8")
