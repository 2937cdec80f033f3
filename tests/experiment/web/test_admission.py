"""Links, consent and IDs, and the ways back to the recruiter."""

import json
from urllib.parse import urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cuelab.data import InputError
from cuelab.data.sessions import overview, read_record, rename_participant
from cuelab.experiment import earnings
from cuelab.experiment.web import Server
from cuelab.experiment.web.page.views import listed
from cuelab.experiment.web.recruiting import Link, way_out
from cuelab.stimuli.screens import Answer

from .helpers import ENDINGS, answer, fetch, files


def test_consent_is_given_to_the_form_of_ones_own_condition(serve, small_study, call):
    conditions = [{"name": name, "texts": {"en": {"consent": f"Form {name}."}}} for name in ("one", "two")]
    server = serve(
        small_study().model_validate(
            small_study().model_dump()
            | {"conditions": [small_study().conditions[0].model_dump() | each for each in conditions]}
        )
    )
    (ann, first), (bob, second) = ((caller := call(server, name), caller.join()["view"]) for name in "ab")
    assert "Form one." in first["html"] and first == second
    assert ann.consent(first)["view"]["number"] == 1
    assert "Form two." in call(server, "c").join()["view"]["html"]
    assert "Form two." in (own := bob.consent(second)["view"])["html"]
    assert bob.consent(own)["view"]["number"] == 1


def test_no_link_swaps_the_labs_consent_for_the_sample(serve, small_study, enter, call, tmp_path):
    study = small_study(texts={"de": {"consent": "Unsere Einwilligung."}, "en": {"next": "On"}})
    server = serve(study)
    assert "Unsere Einwilligung." in call(server, "ann", language="en").join()["view"]["html"]
    assert enter(server, "bob", language="en").copy.record.header.language == "de"
    with pytest.raises(InputError, match="sample consent"):
        Server(study, tmp_path / "other", port=0, language="en")


def test_an_id_opens_no_session_and_starts_none_twice(serve, small_study, enter, call):
    server = serve(small_study())
    for participant, until, notice in ("ann", "trial/1/confidence", "taken"), ("bob", "end", "done"):
        number = enter(server, participant, until).view["number"]
        before = files(server.folder)
        for spelling in (participant, participant.upper()):
            stranger = call(server, spelling)
            for reply in (
                stranger.join(),
                stranger.consent({"consent": ""}),
                stranger.send(answer(number, "0")),
            ):
                assert reply["view"]["ending"] == notice
                assert "Type another ID" in reply["view"]["html"]
                assert "DONE-123" not in json.dumps(reply)
        stranger = call(server, participant)
        stranger.key = server.keys.way_back("somebody else")
        assert stranger.join()["view"]["ending"] == notice
        assert files(server.folder) == before
        stranger.key = server.keys.way_back(participant)
        assert stranger.join()["view"]["number"] == number


def test_a_renamed_session_goes_on_and_frees_its_id(serve, small_study, enter, call):
    server = serve(small_study())
    mistyped = enter(server, "s02", "end").caller
    rename_participant(server.folder, "s02", "s20")
    assert mistyped.join()["view"]["ending"] == "finished"
    enter(server, "s02")
    assert mistyped.join()["view"]["ending"] == "finished"
    assert sorted(overview(server.folder).sessions["participant"]) == ["s02", "s20"]


@pytest.mark.parametrize("study", ["two", "one"])
def test_another_submission_on_prolific_credits_nobody_twice(serve, small_study, enter, call, study):
    server = serve(small_study(online=ENDINGS))
    first = enter(server, "5f8a", "end", PROLIFIC_PID="5f8a", STUDY_ID="one", SESSION_ID="s1").caller
    assert first.join()["view"]["ending"] == "finished"
    again = call(server, "5f8a", PROLIFIC_PID="5f8a", STUDY_ID=study, SESSION_ID="s2")
    again.key = first.key
    html = again.join()["view"]["html"]
    assert "already taken part" in html and "NO-CONSENT" in html and "recruiter.invalid" not in html


@pytest.mark.parametrize(
    "participant", ["", "..", "../out", "a/b", "nul", ".secret", "x" * 61, "deleted.json", "50%"]
)
def test_an_id_that_is_no_folder_name_gets_no_session(serve, small_study, call, tmp_path, participant):
    server = serve(small_study())
    before = files(tmp_path)
    caller = call(server, participant)
    assert caller.join()["view"]["ending"] and caller.consent({"consent": ""})["view"]["ending"]
    assert files(tmp_path) == before


def fail_the_questions(player):
    """Gives the screen that follows the third attempt."""
    while (screen := player.copy.screen).key.startswith(("instructions", "control")):
        replies = listed(screen.response)
        wrong = next((value for value in replies if value != screen.expected), replies[0])
        player.view = player.caller.send(answer(player.view["number"], replies.index(wrong)))["view"]
        player.copy.answer(screen.key, Answer(wrong))
    return screen


def test_later_control_questions_end_nothing_and_the_text_is_at_hand(serve, small_study, enter):
    later = {"kind": "test", "repeats": 1, "display": {"columns": ["validity", "base_rate"]}}
    study = small_study(control_questions=True, phases=[{"kind": "test", "repeats": 1}, later])
    player = enter(server := serve(study), "ann")
    assert "third attempt, the study ends" in player.view["html"]
    while not player.copy.screen.key.startswith("control/block2"):
        player.step()
    assert "120 out of 200 is 60% positive" in player.view["html"]
    assert fail_the_questions(player).slides[0].title == "The right answers"
    while player.step():
        pass
    record = read_record(server.folder / "ann")
    assert (record.status, record.control_failed, earnings(record).choices) == ("finished", True, 4)


def test_each_ending_has_its_own_way_out(serve, small_study, enter, call):
    server = serve(small_study(control_questions=True, online=ENDINGS | {"participants": 1}))

    def ending(reply):
        shown = json.dumps(reply)
        return reply["view"]["ending"], [name for name, way in ENDINGS.items() if way[:20] in shown]

    caller = call(server, "no")
    assert ending(caller.consent(caller.join()["view"], place=1)) == ("declined", ["declined"])
    assert ending(call(server, "mobile").join("phone")) == ("small", ["declined"])
    player = enter(server, "lost")
    assert ending(call(server, "late").join()) == ("full", ["full"])
    fail_the_questions(player)
    assert ending({"view": player.view}) == ("failed", ["failed"])
    view = enter(server, "a&b c", "end").view
    assert ending({"view": view}) == ("finished", ["finished"])
    assert "href='https://recruiter.invalid/done?code=a%26b%20c&amp;a=1'" in view["html"]
    assert "credited only once you press" in view["html"]
    assert ending(call(server, "late").join()) == ("full", ["full"])
    statuses = overview(server.folder).sessions.set_index("participant")["status"].to_dict()
    assert statuses == {"no": "declined", "lost": "failed", "a&b c": "finished"}
    assert (
        "The study is full. Turned away: 1 (phone), 1 (study full)."
        in fetch(server.experimenter_url).decode()
    )


@pytest.mark.parametrize(
    ("query", "own", "participant"),
    [
        ("participant=007", "", "007"),
        ("prolific_pid=5f8a&STUDY_ID=1", "", "5f8a"),
        ("id=12345", "", "12345"),
        ("id=1&workerId=A2", "workerId", "A2"),
        ("PROLIFIC_PID={{%PROLIFIC_PID%}}", "", ""),
        ("id=%SURVEY_CODE%", "", ""),
        ("PROLIFIC_PID=5f3a,99.00", "", ""),
        ("PROLIFIC_PID==1+1", "", ""),
    ],
)
def test_the_id_comes_from_the_link(small_study, query, own, participant):
    assert Link.read(query, small_study(online={"id_parameter": own})).participant == participant


def test_no_id_changes_where_the_way_out_leads(small_study):
    study = small_study(online=ENDINGS)

    @given(st.text(st.characters(codec="utf-8")))
    def check(participant):
        url = urlsplit(way_out(study, "finished", participant).url)
        assert (url.netloc, url.path, url.query.count("&"), url.fragment) == (
            "recruiter.invalid",
            "/done",
            1,
            "",
        )

    check()
