"""The story in a browser: as the static site, from disk, and as the app's Learn page."""

import subprocess
import sys

import pytest
from playwright.sync_api import expect

from gbviz.export.demo import write_story
from gbviz.story import text
from gbviz.studies.progress import finish
from tests.serving import ROOT

STEPS = [step for chapter in text.chapters() for step in chapter.steps]
NUMBERS = {step.name: number for number, step in enumerate(STEPS, 1)}
AXE = ROOT / "node_modules/axe-core/axe.min.js"
PHONE = {"width": 390, "height": 844}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    finish(write_story(folder))
    return (folder / "index.html").as_uri()


def at_step(page, number):
    page.wait_for_function(f"location.search === '?step={number}'")


def open_step(page, address, name):
    page.goto(f"{address}?step={NUMBERS[name]}")
    page.locator(".story h1").wait_for()


def test_the_arrow_key_walks_every_step_and_each_fits_a_laptop_and_a_phone(new_page, site):
    laptop, phone = new_page(), new_page(viewport=PHONE)
    for page in (laptop, phone):
        page.goto(site)
        for number in range(1, len(STEPS) + 1):
            at_step(page, number)
            wider, taller, spilt, words = page.evaluate(
                """() => [
                  document.documentElement.scrollWidth - innerWidth,
                  document.documentElement.scrollHeight - innerHeight,
                  document.querySelector(".words").offsetHeight
                    - document.querySelector(".card").offsetHeight,
                  document.querySelector(".story").innerHTML,
                ]"""
            )
            assert max(wider, spilt, taller if page is laptop else 0) <= 0, number
            assert not any(each in words for each in ("undefined", "NaN", "$")), number
            page.keyboard.press("ArrowRight")


def test_a_question_is_answered_by_a_drag_a_key_or_a_click_or_is_skipped(page, site):
    open_step(page, site, "guess")
    page.get_by_role("button", name="Show me").click()
    at_step(page, NUMBERS["mean"])
    expect(page.locator(".verdict")).to_have_count(0)

    open_step(page, site, "find_split")
    box = page.locator(".drawing").bounding_box()
    page.mouse.move(box["x"] + 200, box["y"] + 300)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] + 30, box["y"] + 300)
    page.mouse.up()
    expect(page.locator(".shows")).to_have_text("x = 48.5")
    page.get_by_role("slider").fill("28")
    page.get_by_role("slider").press("ArrowRight")
    page.get_by_role("button", name="Check").click()
    expect(page.locator(".verdict")).to_contain_text("You got it")

    open_step(page, site, "typo")
    page.locator("[data-choice='0']").click()
    expect(page.locator(".verdict")).to_contain_text("Not quite")


def test_the_downloaded_script_prints_the_numbers_at_the_controls_position(page, site, tmp_path):
    open_step(page, site, "add")
    page.get_by_role("slider").fill("7")
    page.get_by_role("button", name="Show the code").click()
    expect(page.locator("mark")).to_contain_text("learning_rate * predict_tree")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download as a script").click()
    download.value.save_as(tmp_path / "step.py")
    printed = subprocess.check_output([sys.executable, tmp_path / "step.py"], text=True)
    numbers = dict(line.split(" = ") for line in printed.replace("-", "−").splitlines())
    shown = page.locator("math .value").all_text_contents()
    assert shown == [numbers["new"], numbers["old"], numbers["answer"]]


def test_the_last_step_leads_to_the_app_or_to_the_command_that_starts_it(page, site, tmp_path):
    open_step(page, site, "ending")
    page.get_by_role("link", name="Open the dashboard").click()
    expect(page.get_by_text("make run")).to_be_visible()
    finish(write_story(tmp_path, "https://example.org/app"))
    open_step(page, (tmp_path / "index.html").as_uri(), "ending")
    link = page.get_by_role("link", name="Open the dashboard").get_attribute("href")
    assert link.startswith("https://example.org/app/?data=steps")


def test_a_chapter_that_did_not_load_is_asked_for_again(page, site):
    page.route("**/chapter-2.js", lambda route: route.abort())
    open_step(page, site, "residuals")
    page.keyboard.press("ArrowRight")
    expect(page.get_by_role("alert")).to_contain_text("did not load")
    page.unroute("**/chapter-2.js")
    page.keyboard.press("ArrowRight")
    at_step(page, NUMBERS["tree"])


@pytest.mark.skipif(not AXE.exists(), reason="axe-core comes with `npm install`")
@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_nothing(new_page, site, scheme):
    page = new_page(color_scheme=scheme)
    open_step(page, site, "huber")
    page.add_script_tag(path=AXE)
    for _ in ("the step", "its code"):
        found = page.evaluate("axe.run().then(({violations}) => violations.map(({id}) => id))")
        assert found == []
        page.locator(".show-code").dispatch_event("click")


def test_the_app_tells_the_same_story_and_opens_a_step_in_the_dashboard(page, server):
    open_step(page, f"{server}/learn", "next_split")
    expect(page.get_by_test_id("stSidebar")).to_have_count(0)
    assert page.locator(".drawing").bounding_box()["width"] > 700
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollHeight <= main.clientHeight")
    page.get_by_label("Chapter", exact=True).select_option(label="6. One bad label")
    at_step(page, NUMBERS["typo"])
    page.get_by_role("button", name="Show me").click()
    with page.expect_popup() as popup:
        page.get_by_role("link", name="Experiment with this step").click()
    expect(popup.value.locator(".gbviz-title")).to_contain_text("round 50 of 50", timeout=60_000)
    assert "move=24" in popup.value.url
