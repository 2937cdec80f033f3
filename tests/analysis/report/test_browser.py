"""The page as a reader uses it, in Chromium: a copy of report.html that was sent without its folder."""

import re
import shutil
import subprocess

import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

from cuelab.analysis.report.kit import ReportPage

OFFLINE = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync"),
]
MODELS = ["base_rate+wadd", "negative+ttb", "discrimination_rate+pcs"]
ODD = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=OFFLINE)
        yield browser
        browser.close()


@pytest.fixture(scope="module")
def report(written, planted, tmp_path_factory):
    trials = planted("jekel2014-exp1", 24, high_base_rate=MODELS, high_discrimination_rate=MODELS)
    trials["participant"] = (pd.factorize(trials["participant"], sort=True)[0] + 1).astype(str)
    return written(trials.replace({"participant": {"24": ODD}}), tmp_path_factory.mktemp("report"))


@pytest.fixture
def opened(browser, tmp_path):
    page, errors = browser.new_page(viewport={"width": 1280, "height": 800}), []
    page.on("pageerror", errors.append)
    page.on("dialog", errors.append)
    page.on("requestfailed", errors.append)

    def alone(path):
        page.goto(shutil.copy(path, tmp_path / "sent.html").as_uri())
        return page

    yield alone
    page.close()
    assert not errors


def shown(page, heading="participant"):
    """A column of the participants' table, over all of its pages."""
    place = page.locator("#everyone th").all_inner_texts().index(heading) + 1
    cells = page.locator(f"#everyone td:nth-child({place})")
    texts = cells.all_inner_texts()
    while page.locator("#on").is_enabled():
        page.locator("#on").click()
        texts += cells.all_inner_texts()
    return texts


def test_the_page_opens_with_the_findings_and_one_figure(opened, report):
    page = opened(report.path)
    assert page.locator("#lead img").count() == 1
    assert page.locator("#lead img").bounding_box()["y"] < 700
    assert page.locator(".findings li").count() <= 5


def test_search_finds_ids_conditions_and_strategies_by_any_name(opened, report):
    page, people = opened(report.path), report.results.people

    def found(query, heading="participant"):
        page.fill("#find", query)
        return shown(page, heading)

    assert len(found("")) == 48
    assert found("2")[:2] == ["2", "2"]
    assert found("high base rate", "condition") == ["high base rate"] * 24
    takers = sorted(people.loc[people["integration"] == "ttb", "participant"])
    assert sorted(found("take-the-best")) == sorted(found("Take the best")) == takers != []
    users = set(people.loc[people["model"] == "base_rate+wadd", "participant"])
    assert set() < users <= set(found("base_rate+wadd")) == set(found("base rate + WADD"))
    assert set(found("negative, high discrimination rate", "condition")) == {"high discrimination rate"}
    assert set(found("compensatory", "weighting")) == {"compensatory"}
    assert found("<img") == [ODD, ODD]
    assert found("(nobody[") == []
    assert page.inner_text("#shown") == "No match."


def test_search_finds_the_users_of_delta_inference(opened, written, planted, tmp_path):
    from cuelab.analysis import simulate
    from cuelab.stimuli import load_study

    trials = simulate(load_study("graded-cues"), 4, ["ignore+delta_0.21", "ignore+wadd"]).trials
    page = opened(written(trials, tmp_path / "out").path)
    page.fill("#find", "delta")
    assert shown(page, "rule") == ["Δ-inference"] * 2
    assert "threshold Δ" in page.text_content("#card")
    page.fill("#find", "wadd")
    assert "threshold Δ" not in page.text_content("#card")


def test_headings_sort_numbers_as_numbers(opened, report):
    page = opened(report.path)
    assert shown(page)[:46:2] == [str(number) for number in range(1, 24)]
    for descending in False, True:
        page.get_by_role("button", name="choices fitted").click()
        values = [float(text[:-1]) for text in shown(page, "choices fitted")]
        assert values == sorted(values, reverse=descending) != sorted(values, reverse=not descending)


def test_a_card_says_why_and_shows_the_patterns_with_that_persons_own_counts(opened, report):
    page = opened(report.path)
    page.locator("#everyone tbody tr").nth(4).click()
    assert page.inner_text("#card h3") == "Participant 3, high base rate"
    card = page.inner_text("#card")
    assert re.search(r"discrimination rate \(\S+ probable\), ahead of “.*?it fits \d+ of", card), card
    trials = report.classification.trials.query("participant == '3' and condition == 'high_base_rate'")
    a, b = (trials.filter(regex=rf"^{option}\d$").fillna(0).to_numpy() for option in "ab")
    grids = page.locator("#card table").all()
    assert len(grids) > 1
    for grid in grids:
        values = [{"+": 1, "−": -1, "?": 0}[text] for text in grid.locator("td").all_inner_texts()]
        shaded, other = values[::2], values[1::2]
        as_a, as_b = ((x == shaded).all(axis=1) & (y == other).all(axis=1) for x, y in ((a, b), (b, a)))
        chosen = (as_a & (trials["choice"] == "A")).sum() + (as_b & (trials["choice"] == "B")).sum()
        assert grid.locator("caption").inner_text().endswith(f" {chosen} of {as_a.sum() + as_b.sum()}")


def test_a_lone_file_gives_its_figures_and_tables(opened, report):
    page = opened(report.path)
    for folder, name in (
        ("figures", "square.svg"),
        ("tables", "cross_table.csv"),
        ("tables", "responses.csv"),
    ):
        with page.expect_download() as download:
            page.click(f'a[download="{name}"]')
        assert download.value.suggested_filename == name
        assert download.value.path().read_bytes() == (report.folder / folder / name).read_bytes()


@pytest.fixture
def long_and_wide(tmp_path):
    def write(path):
        page = ReportPage("Title", tmp_path / "out", path)
        page.text("Yardstick")
        page.table(
            pd.DataFrame({"row": [f"row{i}" for i in range(60)], "path": path, "sum": "0f" * 32}), "caption"
        )
        return page.save()

    return write


def test_a_long_table_says_that_there_is_more(opened, long_and_wide):
    page = opened(long_and_wide("short"))
    assert page.locator("tbody tr:visible").count() == 12
    page.get_by_text("Show 48 more rows").click()
    assert page.locator("tbody tr:visible").count() == 60


def printed(page, folder):
    """The printout's words, each with its height."""
    page.pdf(path=folder / "printed.pdf", format="A4")
    boxes = subprocess.check_output(["pdftotext", "-bbox", folder / "printed.pdf", "-"], text=True)
    words = re.findall(r'yMin="(.*?)" xMax=".*?" yMax="(.*?)">(.*?)<', boxes)
    return {word: float(bottom) - float(top) for top, bottom, word in words}


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs Poppler")
def test_a_printout_has_every_row_and_is_not_shrunk(opened, long_and_wide, report, tmp_path):
    usual = printed(opened(long_and_wide("short")), tmp_path)
    assert "row59" in usual
    assert printed(opened(long_and_wide("C:/" + "folder_" * 40)), tmp_path)["Title"] == pytest.approx(
        usual["Title"]
    )
    page = opened(report.path)
    words = printed(page, tmp_path)
    assert {"Gigerenzer,", "23"} <= set(words)
    assert "1–48" in words
    assert page.locator("#everyone tbody tr").count() == 8
    page.evaluate("document.querySelectorAll('details').forEach((fold) => fold.open = true)")
    assert printed(page, tmp_path)["decided"] == pytest.approx(usual["Title"])
