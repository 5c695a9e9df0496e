"""The page is what its link says, whatever was done on it before."""

import math
import os
import random
import time
from urllib.parse import parse_qs, urlsplit

import pandas as pd
import pytest
from playwright.sync_api import expect

from gbviz.data import builtin
from tests.browser.screen import (
    choose,
    control,
    drag,
    everything,
    hold,
    nudge,
    numbers,
    pixel,
    press,
    round_control,
    unfold,
    upload,
    visit,
)  # fmt: skip
from tests.serving import serve, settle, streamlit_run

QUICK = "rows=30&rounds=6&rate=0.5&depth=1&upto=10&repeats=1"
FORM = "Features, and how the file was read"
# GBVIZ_MOVES="seed count" tries other moves, or more of them.
SEED, COUNT = map(int, os.environ.get("GBVIZ_MOVES", "0 0").split())


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    data = builtin.load("friedman", rows=28)
    first = data.features.iloc[:, :3].assign(shop=list("abcdefgh") * 5, price=data.target).round(2)
    first.to_csv(folder / "A.csv", index=False)
    with pd.ExcelWriter(folder / "B.xlsx") as book:
        first[::-1].add_prefix("old ").to_excel(book, sheet_name="Old", index=False)
        first[["price", "x3", "x1"]].add_prefix("new ").to_excel(
            book, sheet_name="New", index=False
        )
    return folder / "A.csv", folder / "B.xlsx"


def link_of(page):
    return {name: value for name, [value] in parse_qs(urlsplit(page.url).query).items()}


def titles(page):
    return page.locator(".gbviz-title").all_text_contents()


def zoom(page):
    box = page.locator(".nsewdrag").first.bounding_box()
    corners = [(box["x"] + at * box["width"], box["y"] + at * box["height"]) for at in (0.03, 0.6)]
    drag(page, *corners)


def hide(page, place=0):
    page.locator(".legendtoggle").nth(place).click()
    settle(page)


def compare_with_huber(page):
    press(page, "Compare")
    choose(page, "vs_loss", "Huber")
    page.keyboard.press("Escape")
    expect(page.locator(".gbviz-title")).to_contain_text("against Huber")


class Visitor:
    """Each move finds its own way to the page that it needs."""

    def __init__(self, page, files, rng):
        self.page, self.files, self.rng, self.file = page, files, rng, None

    def open(self, title):
        press(self.page, title, "link")

    def slide(self, title, name):
        self.open(title)
        before, slider = numbers(self.page), control(self.page, name).get_by_role("slider")
        value = slider.input_value()
        nudge(self.page, name, "Home" if name == "bag_depth" else "ArrowRight")
        if slider.input_value() == value:  # it was at that end already
            nudge(self.page, name, "ArrowRight" if name == "bag_depth" else "ArrowLeft")
        if not COUNT:  # after other moves, a setting may happen to change nothing
            assert numbers(self.page)[0] != before[0], title

    def drag_and_leave(self):
        """The click on another page comes while the fits are still under way."""
        self.open("Rounds")
        hold(self.page, "rate", *(self.rng.uniform(0.3, 0.95) for _ in range(3)))
        self.page.mouse.up()
        slider = control(self.page, "rate").get_by_role("slider")
        value = slider.get_attribute("aria-valuetext")
        self.open(self.rng.choice(["Rounds", "Losses"]))
        expect(slider).to_have_attribute("aria-valuetext", value)

    def upload(self, file=None):
        self.open("Your data")
        self.file = file or self.rng.choice(self.files)
        upload(self.page, self.file)

    def change_sheet(self):
        if self.file != self.files[1] or link_of(self.page).get("data") != "upload":
            self.upload(self.files[1])
        self.open("Your data")
        unfold(self.page, FORM)
        choose(self.page, "tab", "Old" if link_of(self.page).get("tab") == "2" else "New")
        choose(self.page, "split", self.rng.choice(["Later from earlier", "Whole groups"]))

    def reload(self):
        self.page.reload()
        restore(self.page, self.file)

    def compare(self):
        self.open("Rounds")
        if "against" in titles(self.page)[0]:
            press(self.page, "Stop comparing")
        else:
            compare_with_huber(self.page)
        press(self.page, "Step back")

    def look_closer(self):
        self.open(self.rng.choice(["Rounds", "Outliers"]))
        zoom(self.page)
        hide(self.page, self.rng.randrange(2))

    def go_back(self):
        self.open("Rounds")
        self.open("Losses")
        nudge(self.page, "depth")
        self.page.go_back()
        settle(self.page)
        assert "round" in titles(self.page)[0]

    def change_data(self):
        choose(self.page, "data", self.rng.choice(["Five steps", "Restaurant tips"]))


def restore(page, file):
    settle(page)
    if link_of(page).get("data") == "upload":
        upload(page, file)


SLIDERS = {
    "Losses": "delta", "Rounds": "rate", "Outliers": "size", "Bagging vs boosting": "bag_depth",
    "Your data": "depth",
}  # fmt: skip
MOVES = [("slide", *pair) for pair in SLIDERS.items()]
MOVES += [(name,) for name in ("upload", "change_sheet", "reload", "compare", "look_closer")]
MOVES += [("drag_and_leave",), ("go_back",)]
SLOW_MOVES = [("change_data",)]  # it brings back the full number of rounds


def test_after_any_move_the_page_equals_a_fresh_one_from_its_link(new_page, server, files):
    page, fresh, rng = new_page(), new_page(), random.Random(SEED)
    visitor = Visitor(page, files, rng)
    moves = rng.choices(MOVES + SLOW_MOVES, k=COUNT) or rng.sample(MOVES, len(MOVES))
    visit(page, server, f"?data=sine&{QUICK}")
    for done, (move, *arguments) in enumerate(moves, 1):
        getattr(visitor, move)(*arguments)
        fresh.goto(page.url)
        restore(fresh, visitor.file)
        assert everything(page) == everything(fresh), (moves[:done], page.url)
        assert not page.get_by_test_id("stAlertContentError").count(), moves[:done]


def test_what_was_ended_on_the_rounds_page_stays_ended(page, server):
    visit(page, server)
    press(page, "Compare")
    page.mouse.click(*pixel(page, 45, 30))  # only to close the popover
    held_out = next(trace for trace in numbers(page)[0] if trace[0] == "Held-out rows")
    steps = builtin.load("steps")
    trained = [pixel(page, x, y) for x, y in enumerate(steps.target[steps.is_train])]
    spots = [pixel(page, float(x), float(y)) for x, y in zip(*held_out[1:], strict=True)]
    settle(page)
    page.mouse.click(*max(spots, key=lambda spot: min(math.dist(spot, to) for to in trained)))
    settle(page)
    assert not link_of(page)

    compare_with_huber(page)
    press(page, "Stop comparing")
    press(page, "Step forward")
    assert link_of(page) == {"round": "4"}

    compare_with_huber(page)
    hide(page)
    unfold(page, "More model settings")
    press(page, "Reset all settings")
    drag(page, pixel(page, 24, steps.target[24]), pixel(page, 24, 30))
    assert titles(page) == ["Five steps: squared error · round 50 of 50"]
    expect(round_control(page)).to_have_value("50")


def test_a_zoom_and_a_hidden_curve_belong_to_one_chart(page, server):
    visit(page, server, "outliers?rounds=3&upto=10&repeats=2")
    hide(page)
    shown = dict(
        zip([trace[0] for trace in numbers(page)[0]], everything(page)[2][0][0], strict=True)
    )
    hidden = [name for name, is_shown in shown.items() if is_shown is not True]
    assert hidden == ["Squared error: range", "Squared error"]
    zoom(page)
    arranged = everything(page)[2][0]
    press(page, "One run", "radio")
    assert {"zoom", "hide"} <= set(link_of(page))
    assert everything(page)[2][0] == arranged
    page.get_by_test_id("stPopoverButton").click()
    press(page, "Bars", "radio")
    assert not {"zoom", "hide"} & set(link_of(page))
    assert everything(page)[2][0][1][0] == pytest.approx([-0.6, 3.6])


def test_a_second_table_has_nothing_of_the_first(page, server, files, tmp_path):
    visit(page, server, f"data?{QUICK}")
    upload(page, files[0])
    choose(page, "target", "x2")
    (tmp_path / "one.csv").write_text("y\n1\n2\n")
    page.locator("input[type=file]").first.set_input_files(tmp_path / "one.csv")
    expect(page.get_by_test_id("stAlertContentError")).to_contain_text("A.csv is still in use")
    settle(page)
    assert link_of(page)["target"] == "1"
    upload(page, files[1])
    choose(page, "split", "Later from earlier")
    shown = " ".join(everything(page)[0])
    assert "B.xlsx" in shown
    assert "A.csv" not in shown
    assert "target" not in link_of(page)
    expect(control(page, "target").get_by_role("combobox")).to_have_value("old price")

    page.get_by_test_id("stFileChipDeleteBtn").get_by_role("button").click()
    settle(page)
    assert not titles(page)
    assert not {"data", "file", "split"} & set(link_of(page))


WATCHED_APP = """
import weakref
from pathlib import Path

from gbviz.ui.runtime.session import current
from gbviz.ui.shell import main

main()
if current().upload:
    weakref.finalize(current().upload, Path(__file__).with_name("dropped").touch)
"""


def test_an_upload_is_dropped_after_its_tab_closes_though_nobody_else_comes(page, files, tmp_path):
    (script := tmp_path / "watched.py").write_text(WATCHED_APP)
    with serve([*streamlit_run(script), "--server.disconnectedSessionTTL", "2"]) as running:
        visit(page, running.url, f"data?data=upload&{QUICK}")
        upload(page, files[0])
        assert not (tmp_path / "dropped").exists()
        page.close()
        deadline = time.monotonic() + 30
        while not (tmp_path / "dropped").exists():
            assert time.monotonic() < deadline
            time.sleep(0.1)


def test_the_ticks_outlast_a_change_of_page_and_decide_the_downloads(page, server, files, tmp_path):
    visit(page, server, f"data?{QUICK}")
    table = pd.read_csv(files[0])
    table.loc[[3, 9], "price"] *= 1000
    table.to_csv(file := tmp_path / "slips.csv", index=False)
    upload(page, file)
    (grid := page.get_by_test_id("stDataFrame").last).scroll_into_view_if_needed()
    settle(page)
    box = grid.bounding_box()
    page.mouse.click(box["x"] + 40, box["y"] + 35 * 1.5, delay=50)
    page.keyboard.press("Space")
    settle(page)
    row = int(link_of(page)["keep"])
    press(page, "Rounds", "link")
    press(page, "Your data", "link")

    def download(label):
        with page.expect_download() as event:
            page.get_by_role("button", name=label).click()
        return event.value.path()

    flags = pd.read_csv(download("with our columns"))
    assert sorted([row, *flags.index[flags["left_out"]]]) == [3, 9]
    header, *lines = file.read_text().splitlines()
    kept = [line for line, is_out in zip(lines, flags["left_out"], strict=True) if not is_out]
    assert download("Download without").read_text().splitlines() == [header, *kept]

    unfold(page, "Code that trains this model")
    page.context.grant_permissions(["clipboard-read"])
    page.get_by_role("button", name="Copy").click()
    code = page.get_by_test_id("stCode").first.text_content()
    assert page.evaluate("navigator.clipboard.readText()").strip() == code.strip() != ""
