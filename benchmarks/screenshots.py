"""Takes the pictures in docs/images, in a real browser."""

from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import Browser, Page

from gbviz.export.demo import write_story
from gbviz.story import text
from gbviz.studies.progress import finish
from tests.serving import LAPTOP, ROOT, chromium, serve, settle

IMAGES = ROOT / "docs" / "images"
VIEWS = {
    "one-outlier": "?lesson=outlier",
    "outliers": "outliers",
    "your-data": "data",
}
BOUNDARY = "?data=spiral&view=sheet&sheet=1,5,15,100"
FRAME = 80  # milliseconds that a frame of the animation stays
STORY_WINDOW = {"width": 1100, "height": 690}
STORY_STEPS = [step.name for chapter in text.chapters() for step in chapter.steps]


def tour(page: Page) -> Iterator[int]:
    """Works the story, and stops at each frame to say how long it stays."""

    def go(name: str) -> Iterator[int]:
        shown = int(page.evaluate("location.search").removeprefix("?step="))
        for number in range(shown + 1, STORY_STEPS.index(name) + 2):
            page.clock.run_for(1000)
            page.keyboard.press("ArrowRight")
            page.wait_for_url(f"**/*={number}")
        page.wait_for_timeout(400)  # marks fade out in real time
        for _ in range(12):
            page.clock.run_for(FRAME)
            yield FRAME
        yield 1300

    def slide(positions: range) -> Iterator[int]:
        for position in positions:
            page.locator("input").fill(str(position))
            page.locator("input").blur()
            yield 2 * FRAME
        yield 900

    yield from go("guess")
    yield from slide(range(66, 41, -3))
    yield from go("residuals")
    yield from go("find_split")
    yield from slide(range(13, 30, 2))
    yield from go("add")
    yield from go("play")
    yield from slide(range(21))
    yield from go("huber")
    yield from slide(range(25, 2, -2))


def save_story(browser: Browser) -> None:
    page, frames, durations = browser.new_page(viewport=STORY_WINDOW), [], []
    with TemporaryDirectory() as folder:
        finish(write_story(Path(folder)))
        page.clock.install(time=0)
        page.clock.pause_at(1)
        page.goto(Path(folder, "index.html").as_uri())
        for duration in tour(page):
            frames.append(Image.open(BytesIO(page.screenshot())).convert("RGB"))
            durations.append(duration)
    first, *rest = (frame.quantize(256, dither=Image.Dither.NONE) for frame in frames)
    first.save(IMAGES / "story.gif", save_all=True, append_images=rest, duration=durations, loop=0)


def save_boundary(page: Page, url: str) -> None:
    page.goto(f"{url}/{BOUNDARY}")
    settle(page)
    page.get_by_text("Download", exact=True).click()
    page.get_by_label("Shape of the picture").select_option("For a slide")
    page.get_by_label("Title of the picture").fill("A boundary forms, round by round")
    with page.expect_download() as download:
        page.get_by_role("button", name="PNG").click()
    download.value.save_as(IMAGES / "boundary.png")


if __name__ == "__main__":
    with serve() as server, chromium() as browser:
        page = browser.new_page(viewport=LAPTOP)
        save_story(browser)
        for name, path in VIEWS.items():
            page.goto(f"{server.url}/{path}")
            settle(page)
            page.screenshot(path=IMAGES / f"{name}.png")
        save_boundary(page, server.url)
