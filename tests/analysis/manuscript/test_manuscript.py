"""What the manuscript says, on simulated people whose strategies are known, and on real ones."""

import re
import shutil
import subprocess
from dataclasses import replace

import docx
import numpy as np
import pandas as pd
import pytest
from PIL import Image

from cuelab.analysis import Settings, analyse, classify, simulate
from cuelab.analysis.manuscript import manuscript
from cuelab.analysis.manuscript.design import materials
from cuelab.analysis.manuscript.facts import Method
from cuelab.analysis.manuscript.participants import participants
from cuelab.analysis.manuscript.procedure import procedure
from cuelab.analysis.results import DesignFacts
from cuelab.data import Layout, Log, read_logs
from cuelab.experiment import simulate_session
from cuelab.experiment.robot import Robot
from cuelab.experiment.session import Session, Setup, start_session
from cuelab.modelling import Model, Noise, combine, free
from cuelab.stimuli import Study, load_study

QUICK = Settings(misfit="chi2", detrend=False)
BASE, DISCRIMINATION = "base_rate+wadd", "discrimination_rate+wadd"


def written(log, folder, settings=QUICK):
    """The text under each heading."""
    trials = log.trials if isinstance(log, Log) else log
    sections, heading = {}, "Title page"
    for paragraph in docx.Document(manuscript(log, classify(trials, settings), None, folder)).paragraphs:
        if paragraph.style.name.startswith("Heading"):
            heading = paragraph.text
        else:
            sections[heading] = f"{sections.get(heading, '')}{paragraph.text}\n".replace("\u00a0", " ")
    return sections


def planted(*models):
    study = load_study("jekel2014-exp2")
    study = study.model_copy(update={"phases": tuple(study.tests)})
    tables = [simulate(study, 40, model, seed=seed).trials for seed, model in enumerate(models)]
    return pd.concat(
        table[table["condition"] == condition.name]
        for condition, table in zip(study.conditions, tables, strict=True)
    )


@pytest.mark.parametrize("adaptive", [True, False])
def test_the_results_begin_with_the_hypothesis(tmp_path, adaptive):
    paper = written(planted(*[BASE, DISCRIMINATION][:: 1 if adaptive else -1]), tmp_path)
    assert list(paper)[list(paper).index("Results") + 1] == "The Hypothesis"
    assert ("As hypothesised" if adaptive else "was contradicted") in paper["The Hypothesis"]
    assert bool(re.search(r"base rate was higher in “high base rate”", "".join(paper.values()))) == adaptive
    assert "tested one-sided" in paper["Analysis"]
    assert "between participants" in paper["Design"]
    assert "participants was 20 in each condition" in paper["Design"]
    assert "without fillers" in paper["Analysis"]
    for section in ("Title page", "Participants", "Results"):
        assert "were simulated" in paper[section]


def test_records_are_described_from_their_own_study(tmp_path):
    for slot in range(8):
        model = "ignore+ttb" if slot % 2 else "ignore+wadd"
        simulate_session("information-board", f"s{slot}", model, tmp_path / "s", slot=slot, seed=slot)
    paper = written(read_logs(tmp_path / "s"), tmp_path)
    text = "".join(paper.values())
    assert "differed in the cues’ validities" in paper["Design"]
    assert "information board" in paper["Materials"]
    assert "without their validities" in paper["Materials"]
    assert "each cell opened cost €" in paper["Procedure"]
    assert "rational if, given all of a pattern’s values, opened or not" in paper["Analysis"]
    assert "largest estimated share" not in text
    assert "cells a trial in “Compensatory”" in paper["Search"]
    assert not re.search(r"Stuart–Maxwell|χ²\(|MM-ML|held-out|Tests After", text)

    body = text.removesuffix(paper["References"])
    years = {int(year) for year in re.findall(r"[ (]((?:19|20)\d\d)[);]", body)}
    assert years == {int(year) for year in re.findall(r"\((\d{4})\)\. ", paper["References"])} >= {1976, 2018}
    for kind in ("Table", "Figure"):
        numbers = re.findall(rf"^{kind} (\d+)$", text, re.MULTILINE)
        assert numbers == [str(number + 1) for number in range(len(numbers))]
        assert re.search(rf"{kind}s? 1\b.", text).start() < text.index(f"\n{kind} 1\n")
    pictures = list(tmp_path.glob("figures/*.png"))
    assert len(pictures) == len(numbers) > 0
    for picture in pictures:
        with Image.open(picture) as image:
            assert image.info["dpi"] == pytest.approx((300, 300), abs=0.1)
        assert picture.with_suffix(".pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(
    ("validities", "stated"),
    [((0.9, 0.8, 0.7, 0.6), ".90, .80, .70, and .60"), ((0.6, 0.7, 0.8, 0.9), ".60, .70, .80, and .90")],
)
def test_another_labs_log_gets_its_validities_and_nothing_that_was_not_used(
    shared, tmp_path, validities, stated
):
    layout = Layout(validities=validities, columns={"participant": "vp"}, rt_unit="ms")
    log = read_logs(shared / "people" / "heck2017_raw.csv", layout)
    paper = written(replace(log, trials=log.trials[:1600]), tmp_path)
    assert stated in paper["Materials"]
    assert "[[Age.]]" in paper["Participants"]
    text = "".join(paper.values())
    for unused in (
        "confidence",
        "filler",
        "permutation",
        "Holm",
        "one-tailed",
        "simulated",
        "consent",
        "Payne",
        "Bayes factor",
        "as rational",
        "Δ",
        "MM-ML",
        "cuelab classify",
    ):
        assert unused not in text


def test_participants_are_counted_with_their_exclusions_and_demographics():
    trials = simulate("jekel2014-exp2", 4).trials
    trials.loc[trials["participant"] == trials["participant"].iloc[-1], "choice"] = ""
    sessions = pd.DataFrame({"excluded": ["", "", "", "", "unfinished session", "unfinished session"]})
    people = trials[["participant"]].drop_duplicates()
    people = people.assign(age=["20", "", "30", "99"], gender=["female", "female", "unstated", "male"])
    log = replace(Log.of(trials.assign(source="person")), sessions=sessions, participants=people)
    (text,) = participants(analyse(log, QUICK))
    assert "Of six participants on record, three were excluded (unfinished session: n = 2; no choice" in text
    assert "left three participants" in text
    assert "20 to 30 years (M = 25.0, SD = 7.1; not stated by one)" in text
    assert "female by two; one did not say" in text


def test_robots_are_no_excluded_participants_and_the_inattentive_who_stay_are_counted():
    trials = simulate("jekel2014-exp2", 2).trials.assign(source="person")
    sessions = pd.DataFrame(
        {
            "source": ["person", "person", "robot", "pilot"],
            "excluded": ["", "", "robot data", "pilot data"],
            "attention_failed": [2, 0, 1, 1],
        }
    )
    rows = pd.DataFrame({"fate": ["Used", "Trials of excluded participants"], "count": [600, 600]})
    (text,) = participants(analyse(replace(Log.of(trials), sessions=sessions, rows=rows), QUICK))
    assert "two participants; nobody on record was excluded" in text
    assert "includes one participant who failed an attention check" in text
    assert "left out" not in text


def test_records_of_people_give_demographics_and_where_the_study_ran(tmp_path):
    study = load_study("time-pressure")
    for slot, (age, gender, online) in enumerate(
        [("20", "female", False), ("30", "male", True), ("", "unstated", True)]
    ):
        typed = {"demographics/age": age, "demographics/gender": gender}
        setup = Setup(f"p{slot}", slot=slot, seed=slot, language="de" if online else "en", online=online)
        with start_session(study, tmp_path, setup, {"device": "computer"} if online else None) as recorder:
            session, robot = Session(recorder), Robot(recorder.record, Model.named("ignore+wadd"), Noise())
            while screen := session.screen:
                answer = robot(screen)
                session.answer(screen.key, answer._replace(value=typed.get(screen.key, answer.value)))
            recorder.save()
    log = read_logs(tmp_path)
    (text,) = participants(analyse(log, QUICK))
    assert "20 to 30 years (M = 25.0, SD = 7.1; not stated by one)" in text
    assert "female by one and male by one; one did not say" in text
    assert (
        "in a window of PsychoPy and in a web browser, in English and German"
        in procedure(Method(DesignFacts.of(log)))[0]
    )


def test_cues_that_the_reader_turned_or_rescaled_are_described_as_they_were_shown():
    trials = simulate("graded-cues", 2).trials
    log = replace(Log.of(trials), asked={"cue_scales": {1: [199, 900], 2: [1, 5]}, "lower_is_better": [1]})
    text = materials(Method(DesignFacts.of(log)))[0]
    assert "199 to 900 for cue 1 and 1 to 5 for cue 2" in text
    assert "cue 1 were reversed" in text
    assert "0 to 100" not in text


def test_a_rule_of_ones_own_is_reported_with_its_parameter(tmp_path):
    @free(temperature=(0.02, 2))
    def softmax(cues, environment, temperature):
        # With positive weights only, it would be graded weighting under another name.
        lead = (cues[:, :, 0] - cues[:, :, 1]) @ np.array([0.4, -0.3, 0.2, 0.15])
        return 1 / (1 + np.exp(-lead / temperature))

    models = combine(rules=[softmax])
    trials = simulate("jekel2014-exp2", 24, models[0].at(temperature=0.3)).trials
    paper = written(trials, tmp_path, replace(QUICK, models=models))
    medians = re.findall(r"(\d\.\d+) in “[^”]+” \(quartiles", paper["Combining the Cues"])
    assert list(map(float, medians)) == pytest.approx([0.3, 0.3], rel=0.5)
    assert "steepness was" not in paper["Combining the Cues"]
    for words in (
        "“temperature” free from 0.02 to 2",
        "[[The definition of “softmax”.]]",
    ):
        assert words in paper["Analysis"]


def test_libreoffice_sets_the_manuscript_within_its_margins_and_breaks_no_number(tmp_path):
    if not (shutil.which("soffice") and shutil.which("pdftotext")):
        pytest.skip("needs LibreOffice and Poppler on PATH")
    trials = planted(DISCRIMINATION, DISCRIMINATION)
    trials["condition_label"] = (
        "A long label that crowds the other columns of a table, for " + trials["condition"]
    )
    path = manuscript(trials, classify(trials, QUICK), None, tmp_path)
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run(
        ["soffice", profile, "--headless", "--convert-to", "pdf", path], cwd=tmp_path, check=True, timeout=300
    )
    subprocess.run(["pdftotext", "-bbox", "manuscript.pdf", "words.html"], cwd=tmp_path, check=True)
    boxes = re.findall(
        r'xMin="(.+?)".*xMax="(.+?)".*>(.+)</word>', (tmp_path / "words.html").read_text("utf-8")
    )
    assert all(float(left) >= 70 and float(right) <= 542 for left, right, _ in boxes)
    cells = [cell.text for table in docx.Document(path).tables for row in table.rows for cell in row.cells]
    numbers = {word for word in " ".join(cells).split() if re.fullmatch(r"[\d.]+%?", word)}
    assert len(numbers) > 20
    assert numbers <= {word for *_, word in boxes}


def test_rare_missing_values_and_a_label_like_a_verb_are_described_as_they_are():
    trials = simulate("jekel2014-exp2", 2).trials.query("phase == 'test' and role != 'filler'")
    cues = trials.filter(regex=r"^[ab]\d$")
    complete = np.arange(len(trials)) % 5 > 0
    trials = trials.assign(**cues.mask(cues.isna() & complete[:, None], 1))
    trials["condition_label"] = "<was|is> " + trials["condition"]
    text = materials(Method(DesignFacts.of(Log.of(trials))))[0]
    assert "up to one missing value (20% of trials had any)" in text
    assert "“<was|is> high_base_rate”" in text


@pytest.mark.parametrize(("size", "verb"), [({"repeats": 1}, "was nominally"), ({"trials": 8}, "was")])
def test_only_random_trials_are_said_to_have_the_studys_rates(size, verb):
    keys = load_study("jekel2014-exp1").model_dump() | {"phases": [{"kind": "test"} | size]}
    study = Study.model_validate(keys)
    facts = replace(DesignFacts.of(Log.of(simulate(study, 2).trials)), study=study)
    assert f"positive cue values) {verb} ." in materials(Method(facts))[0]
