"""Takes the screenshots in docs/images, in a real browser."""

from benchmarks.browser import LAPTOP, ROOT, chromium, serve, settle

VIEWS = {
    "rounds": "?round=10",
    "one-outlier": "?lesson=outlier",
    "outliers": "outliers?data=classic&losses=squared_error,pseudo_huber,tukey",
    "your-data": "data?data=tips&bad=5&kind=decimal",
}
BOUNDARY = "?data=spiral&view=sheet&sheet=1,5,15,100"

if __name__ == "__main__":
    with serve() as server, chromium() as browser:
        page = browser.new_page(viewport=LAPTOP)
        for name, path in VIEWS.items():
            page.goto(f"{server.url}/{path}")
            settle(page)
            page.screenshot(path=ROOT / "docs" / "images" / f"{name}.png")
        page.goto(f"{server.url}/{BOUNDARY}")
        settle(page)
        page.get_by_text("Download", exact=True).click()
        page.get_by_label("Shape of the picture").select_option("For a slide")
        page.get_by_label("Title of the picture").fill("A boundary forms, round by round")
        with page.expect_download() as download:
            page.get_by_role("button", name="PNG").click()
        download.value.save_as(ROOT / "docs" / "images" / "boundary.png")
