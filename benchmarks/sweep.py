"""The outlier chart in Chromium, beside the bare XGBoost fits that it is made of, on one thread."""

import time
from collections.abc import Iterator
from statistics import median

import numpy as np
import xgboost
from playwright.sync_api import Page

from benchmarks.browser import LAPTOP, chromium, serve, settle
from benchmarks.timing import print_table
from gbviz.scenes.scene import Scene
from gbviz.studies.sweep.plan import Sweep

DATA = {"steps": {}, "classic": {}, "friedman": {"rows": 5000}}
REPEATS = 5
# From the key that enters a new seed to the first chart of that seed, and to the finished one.
WATCH = """() => { window.drawn = new Promise((resolve) => {
  const chart = () => document.querySelector(".st-key-chart-sweep .js-plotly-plot");
  const scores = () => JSON.stringify(chart()._fullData.map((trace) => [...trace.y]));
  const old = scores();
  document.addEventListener("keydown", ({ timeStamp: began }) => {
    let first = 0;
    const painted = () => {
      const caption = document.querySelector(".st-key-chart-sweep .gbviz-caption").textContent;
      const seconds = (performance.now() - began) / 1000;
      first ||= seconds;
      if (!caption.includes("Unfinished")) resolve([first, seconds]);
    };
    chart().on("plotly_afterplot", () => scores() !== old && requestAnimationFrame(painted));
  }, { once: true, capture: true });
}); }"""


def bare_fits(sweep: Sweep) -> float:
    """Seconds to train and predict every cell, with the labels spoiled beforehand."""
    settings, cells = sweep.settings, sweep.cells()
    parameters = {
        "learning_rate": settings.learning_rate,
        "max_depth": settings.max_depth,
        "min_child_weight": settings.min_samples_leaf,
        "nthread": 1,
    }
    datasets, X = [cell.corrupt(sweep.dataset) for cell in cells], sweep.dataset.features.to_numpy()
    began = time.perf_counter()
    for cell, data in zip(cells, datasets, strict=True):
        train = data.is_train & ~(data.is_outlier & cell.good_rows_only)
        y = data.target[train]
        delta = y.std() / 4

        def pseudo_huber(scores, _, y=y, delta=delta):
            weight = 1 / np.sqrt(1 + ((y - scores) / delta) ** 2)
            return weight * (scores - y), weight

        booster = xgboost.train(
            parameters,
            xgboost.DMatrix(X[train], y, nthread=1),
            settings.n_estimators,
            obj=pseudo_huber if cell.settings.loss == "pseudo_huber" else None,
        )
        booster.inplace_predict(X[data.is_test])
    return time.perf_counter() - began


def in_the_app(page: Page, seed: int) -> list[float]:
    """A new seed leaves no finished fit to use again."""
    box = page.locator("[class*=st-key-seed] input")
    box.fill(str(seed))
    page.evaluate(WATCH)
    box.press("Enter")
    seconds = page.evaluate("window.drawn")
    settle(page)
    return seconds


def rows(page: Page, url: str, repeats: int = REPEATS) -> Iterator[list[object]]:
    for key, choices in DATA.items():
        page.goto(f"{url}/outliers?data={key}" + "".join(f"&{k}={v}" for k, v in choices.items()))
        settle(page)
        page.get_by_text("Size, noise and bad labels").click()
        times = []
        for seed in range(1, repeats + 1):
            scene = Scene.of({"data": key, "seed": seed} | choices)
            sweep = scene.sweep(scene.built_in())
            times.append([bare_fits(sweep), *in_the_app(page, seed)])
        bare, *ours = map(median, zip(*times, strict=True))
        name = f"{sweep.dataset.name}, {sweep.dataset.is_train.sum():,} rows"
        results = (f"{each:.2f} s, {each / bare:.2f}×" for each in ours)
        yield [name, len(sweep.cells()), f"{bare:.2f} s", *results]


if __name__ == "__main__":
    with serve() as server, chromium() as browser:
        header = ["Data", "Fits", "Bare XGBoost", "First whole curves", "Finished chart"]
        print_table(header, rows(browser.new_page(viewport=LAPTOP), server.url))
