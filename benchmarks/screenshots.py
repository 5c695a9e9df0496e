"""Takes the pictures in docs/images, in a real browser."""

from collections.abc import Iterator
from io import BytesIO

from PIL import Image
from playwright.sync_api import Page

from benchmarks.browser import LAPTOP, ROOT, chromium, serve, settle
from benchmarks.paint import our_track

IMAGES = ROOT / "docs" / "images"
VIEWS = {
    "one-outlier": "?lesson=outlier",
    "outliers": "outliers?data=classic&losses=squared_error,pseudo_huber,tukey",
    "your-data": "data?data=tips&bad=5&kind=decimal",
}
BOUNDARY = "?data=spiral&view=sheet&sheet=1,5,15,100"
ROUNDS = (0, 1, 2, 3, 4, 6, 8, 11, 15, 20, 27, 35, 45, 60)
STEP, PAUSE = 260, 1700  # milliseconds that a frame of the animation stays


def tour(page: Page, url: str) -> Iterator[int]:
    """Works the app, and stops at each frame to say how long it stays."""

    def play(query: str) -> Iterator[int]:
        page.goto(f"{url}/?rounds={ROUNDS[-1]}&{query}")
        settle(page)
        for at in ROUNDS:
            page.get_by_role("slider", name="Round", exact=True).fill(str(at))
            page.wait_for_selector(".gbviz-plot:not(.gbviz-sketching)")
            yield PAUSE if at == ROUNDS[-1] else STEP

    yield from play("data=sine")
    page.get_by_text("Size, noise and bad labels").click()
    for step in range(0, 9, 2):
        our_track(page, "bad").fill(str(step))
        yield STEP
    yield PAUSE
    page.locator("[class*=st-key-loss] input").first.click()
    page.get_by_role("option", name="Huber", exact=True).click()
    yield 2 * PAUSE
    yield from play("data=moons")


def save_tour(page: Page, url: str) -> None:
    frames, durations = [], []
    for duration in tour(page, url):
        page.evaluate("document.activeElement.blur()")
        settle(page)
        frames.append(Image.open(BytesIO(page.screenshot())).convert("RGB"))
        durations.append(duration)
    first, *rest = (frame.quantize(128, dither=Image.Dither.NONE) for frame in frames)
    first.save(IMAGES / "tour.gif", save_all=True, append_images=rest, duration=durations, loop=0)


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
        save_tour(page, server.url)
        for name, path in VIEWS.items():
            page.goto(f"{server.url}/{path}")
            settle(page)
            page.screenshot(path=IMAGES / f"{name}.png")
        save_boundary(page, server.url)
