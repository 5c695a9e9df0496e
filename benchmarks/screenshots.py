"""Takes the screenshots in docs/images, in a real browser."""

from benchmarks.browser import LAPTOP, ROOT, chromium, serve, settle

VIEWS = {
    "rounds": "?round=10",
    "one-outlier": "?lesson=outlier",
    "outliers": "outliers?data=classic&losses=squared_error,pseudo_huber,tukey",
    "your-data": "data?data=tips&bad=5&kind=decimal",
}

if __name__ == "__main__":
    with serve() as server, chromium() as browser:
        page = browser.new_page(viewport=LAPTOP)
        for name, path in VIEWS.items():
            page.goto(f"{server.url}/{path}")
            settle(page)
            page.screenshot(path=ROOT / "docs" / "images" / f"{name}.png")
