"""The report and the MLflow UI, in real Chromium."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import naive
import pandas as pd
import psutil
import pytest
from playwright.sync_api import expect, sync_playwright
from support import COMMAND, SMALL, listening, started, tracked, wait_for, write

import ldl_exp
from ldl_exp.report.page import render


@pytest.fixture
def page():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs chromium on the PATH")
    expect.set_options(timeout=40_000)
    with sync_playwright() as playwright:
        only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        browser = playwright.chromium.launch(executable_path=chromium, args=[only_loopback, "--disable-quic"])
        yield browser.new_page(viewport={"width": 1400, "height": 900})


@pytest.fixture(scope="module")
def reported(tmp_path_factory):
    """A run with errors in both parts, and its report."""
    settings = ("semantics.noise_sd=9", "solver=widrow_hoff", "solver.curve_points=1", "group_by=Word")
    results, file = ldl_exp.run("dataset.lexemes=2", *settings), tmp_path_factory.mktemp("report") / "report.html"
    file.write_text(render(results, "a run", {}), encoding="utf-8")
    return results, file


def opened(page, file):
    """Any error in a script fails the test, and so does any request beyond the file."""
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: request.url.startswith(("file:", "data:")) or faults.append(request.url))
    page.goto(Path(file).absolute().as_uri())
    expect(page.get_by_text(re.compile(r"Search [\d,]+ words"))).to_be_visible()
    return faults


def expect_listed(page, count):
    expect(page.locator(".dt-info")).to_contain_text(f"of {count:,} words")


@pytest.mark.slow
def test_a_word_is_found_with_its_candidates_and_supports(page, reported):
    results, file = reported
    faults, words = opened(page, file), results.words
    word = (
        words.drop_duplicates("Word", keep=False)
        .query("learn_miss == 'too little support' and learn_paths > 1")
        .iloc[0]
    )
    page.get_by_role("searchbox").fill(word["Word"])
    view = page.get_by_role("region", name="The chosen word")
    expect(view).to_contain_text(f"Understood as {word['comprehension_predicted']}")
    expect(view).to_contain_text(f"It fails at cue {word['learn_miss_position']}")
    for task in ("learn", "build"):
        expected = results.candidates.query(f"row == {word['row']} and algorithm == @task")
        table = view.get_by_role("region", name=f"Candidates of {task}")
        assert table.locator("bdi").all_inner_texts() == expected["form"].tolist()
        assert list(map(float, table.locator("td:nth-child(3)").all_inner_texts())) == pytest.approx(
            expected["r"].tolist(), abs=1e-6
        )
        marks = [row.locator("mark, .gap").count() > 0 for row in table.locator("tbody tr").all()]
        assert marks == (~expected["correct"]).tolist()
    supports = view.get_by_role("region", name="Support from learn")
    assert supports.locator("bdi").all_inner_texts() == list(map("".join, naive.path_of(word["Word"], 3)))
    values = [float(text.split()[0]) for text in supports.locator("td:nth-child(3)").all_inner_texts()]
    assert min(values) == pytest.approx(word["learn_weakest_support"], abs=1e-4)
    assert supports.locator("tr.wrong").count() == sum(value <= 0.01 for value in values) > 0
    assert faults == []


@pytest.mark.slow
def test_filters_causes_and_paradigms_lead_to_their_words(page, reported):
    results, file = reported
    faults, words = opened(page, file), results.words
    heldout = words.query("split == 'heldout'")
    wrong = heldout[~heldout[["comprehension_correct", "learn_correct", "build_correct"]].all(axis=1)]
    assert page.locator("#list button").all_inner_texts()[: len(wrong)] == wrong["Word"].tolist()[:10]
    page.get_by_label("Part", exact=True).select_option("held out")
    page.get_by_label("Outcome").select_option("errors")
    expect_listed(page, len(wrong))
    page.get_by_label("Task").select_option("build")
    page.get_by_label("Voice", exact=True).first.select_option("passive")
    expect_listed(page, len(heldout.query("~build_correct and Voice == 'passive'")))
    page.locator("button[data-task='1'][data-part='0'][data-cause='outranked']").click()
    expect_listed(page, len(words.query("split == 'train' and learn_miss == 'outranked'")))
    square = page.locator("#paradigm button").first
    values, right, count = re.fullmatch(r"(.*): (\d+) of (\d+) right", square.get_attribute("title")).groups()
    own = heldout[(heldout[results.lexicon.features.columns[: len(values.split())]] == values.split()).all(axis=1)]
    assert (own["learn_correct"].sum(), len(own)) == (int(right), int(count))
    square.click()
    expect_listed(page, len(own))
    assert "the first 400 of" in page.content() and faults == []


@pytest.mark.slow
def test_the_keyboard_opens_a_word_and_comes_back(page, reported):
    opened(page, reported[1])
    (first := page.locator("#list button").first).focus()
    page.keyboard.press("Enter")
    expect(page.locator("#word")).to_be_focused()
    page.keyboard.press("Escape")
    expect(first).to_be_focused()
    page.locator("#paradigm button").first.focus()
    page.keyboard.press("ArrowRight")
    expect(page.locator("#paradigm button").nth(1)).to_be_focused()


@pytest.mark.slow
def test_the_narrow_and_printed_layouts(page, reported):
    page.set_viewport_size({"width": 390, "height": 800})
    opened(page, reported[1])
    page.locator("#list button").first.click()
    page.get_by_text("Settings").last.click()
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert (
        min(page.locator("svg text").evaluate_all("all => all.map(text => text.getBoundingClientRect().height)")) > 12
    )
    assert len(page.locator("figure polyline").last.get_attribute("points").split()) == 3  # from 0 events on
    page.get_by_text("Settings").last.click()
    page.emulate_media(media="print")
    assert page.locator(".reason .fill").first.evaluate("bar => getComputedStyle(bar).printColorAdjust") == "exact"
    page.pdf(path="report.pdf")
    pages = subprocess.check_output(["pdftotext", "-layout", "report.pdf", "-"], text=True).split("\f")
    assert "solver.curve_points" in "".join(pages)
    assert sum(bool(re.search(r"column +value +split", text)) for text in pages) > 3  # the groups' header, on each page


@pytest.mark.slow
def test_users_text_stays_text_and_keeps_its_place(page):
    hostile = ["</script><img src=x onerror=window.ran=1>", "<b>a&amp;", "<!--<script>", "שָׁלוֹם"]
    table = pd.DataFrame(
        {"Word": hostile, "<i>Lexeme": ["שלום"] * 3 + [hostile[0]], "Tags": ["1 SG", "2", *hostile[1:3]]}
    )
    results = ldl_exp.run(table, features=["<i>Lexeme", "Tags"], split="none", dataset={"variants": "whole"})
    faults = opened(page, write("report.html", render(results, hostile[0], {})))
    assert sorted(page.locator("#list button").all_inner_texts()) == sorted(results.words["Word"])
    for form in results.words["Word"]:
        page.get_by_role("searchbox").fill(form)
        expect(page.locator("#word h3")).to_have_text(form)
        expect_listed(page, 2 if form in hostile[:3] else 1)
    page.get_by_role("searchbox").fill(hostile[0])
    lexeme, tags = (part.bounding_box()["x"] for part in page.locator("#word > p bdi").all())
    assert lexeme < tags
    assert (
        page.locator("img, b:not(.note b), i:text('Lexeme')").count() == 0
        and not page.evaluate("window.ran")
        and faults == []
    )


@pytest.mark.slow
def test_a_large_lexicon_keeps_its_errors_and_says_what_it_left_out(page, reported, monkeypatch):
    results, words = reported[0], reported[0].words
    errors = (~words[["comprehension_correct", "learn_correct", "build_correct"]].all(axis=1)).sum()
    monkeypatch.setattr("ldl_exp.report.words.MOST_WORDS", errors + 1)
    titles = []
    for file in (reported[1], write("cut.html", render(results, "cut", {}))):
        opened(page, file)
        page.get_by_label("Words", exact=True).select_option("training")
        titles.append(sorted(page.locator("#paradigm button").evaluate_all("all => all.map(square => square.title)")))
    expect(page.get_by_text(f"of the 576 words are listed, among them all {errors} with an error")).to_be_visible()
    expect_listed(page, errors + 1)
    assert titles[0] == titles[1]


@pytest.mark.slow
def test_the_ui_compares_a_sweep_and_shows_its_artifacts(cli, page):
    cli("-m", *SMALL, "cues=letter3,syllable2")
    cli("tune", *SMALL, "tuning.trials=3")
    cli(*SMALL, "dataset.form=Absent", ok=False)
    page.route("**/assistant/**", lambda route: route.abort())  # it would look for chat services
    runs = [run.info for run in tracked()[:2]]
    with started(*COMMAND, "ui", "--no-browser") as process:
        page.set_viewport_size({"width": 2400, "height": 900})  # the list draws only the columns in view
        page.goto(link := process.stdout.readline().split()[3])
        expect(page.get_by_role("link", name="sweep 2")).to_be_visible()
        for text in ("heldout/learn", "cues", "Dataset"):
            expect(page.get_by_role("columnheader").filter(has_text=text).first).to_be_attached()
        for text in ("Failed: ", "Of 3 trials, trial"):
            expect(page.get_by_text(text).first).to_be_attached()
        assert page.get_by_role("link", name="trial 1").count() == 0
        address = link.partition("/#")[0]
        family = psutil.Process(process.pid).children(recursive=True)
        assert {c.laddr.ip for p in family for c in p.net_connections() if c.status == "LISTEN"} == {"127.0.0.1"}
        ids, experiment = json.dumps([run.run_id for run in runs]), runs[0].experiment_id
        page.goto(f'{address}/#/compare-runs?runs={ids}&experiments=["{experiment}"]')
        for text in ("Comparing 2 Runs", "cues=letter3", "cues=syllable2", "heldout/comprehension"):
            expect(page.get_by_text(text).first).to_be_attached()
        artifacts = f"{address}/#/experiments/{experiment}/runs/{runs[1].run_id}/artifacts"
        page.goto(f"{artifacts}/report.html")
        (report := page.frame_locator("iframe")).locator("#list button").first.click()
        expect(report.get_by_role("region", name="Candidates of learn")).to_be_visible()
        page.get_by_text("errors.json").click()
        expect(page.get_by_role("columnheader").filter(has_text="predicted")).to_be_visible()
        page.goto(f"{address}/#/experiments/{experiment}/runs/{tracked('study')[0].info.run_id}")
        page.goto(address + "/" + page.get_by_role("link", name="List the trials").get_attribute("href"))
        expect(page.get_by_role("link", name="trial 1")).to_be_visible()
        expect(page.get_by_text("★ The winner")).to_have_count(1)
        process.terminate()
        wait_for(lambda: not listening(int(address.rpartition(":")[2])))
