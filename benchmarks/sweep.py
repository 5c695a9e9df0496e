"""Outliers and Bagging in Chromium: charts during a drag, and the time to the finished one.

An argument names another checkout to compare with, such as an earlier release.
"""

import time
from collections.abc import Iterator
from itertools import count
from statistics import median

import numpy as np
import xgboost
from playwright.sync_api import Page

from benchmarks.drag import HEADER, charts_a_second, checkouts, compared
from benchmarks.timing import print_table
from gbviz.scenes.scene import Scene
from gbviz.studies.sweep.plan import Sweep
from tests.serving import LAPTOP, Server, chromium, settle

DATA = "classic"  # 700 training rows
DRAGS = [("outliers", "upto"), ("outliers", "size"), ("outliers", "rate"), ("bagging", "rate")]
HAND = 8  # steps a second
REPEATS = 3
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


def in_the_app(page: Page, server: Server, seed: int) -> list[float]:
    """A new seed leaves no finished fit to use again."""
    page.goto(f"{server.url}/outliers?data={DATA}")
    settle(page)
    page.get_by_text("Size, noise and bad labels").click()
    settle(page)
    box = page.locator("[class*=st-key-seed] input")
    box.fill(str(seed))
    page.evaluate(WATCH)
    box.press("Enter")
    seconds = page.evaluate("window.drawn")
    settle(page)
    return seconds


def rows(page: Page, servers: list[Server]) -> Iterator[list[str]]:
    times, bare = [], []
    for seed in range(1, REPEATS + 1):
        scene = Scene.of({"data": DATA, "seed": seed})
        bare.append(bare_fits(scene.sweep(scene.built_in())))
        times.append([in_the_app(page, server, seed) for server in servers])
    first, finished = np.median(times, axis=0).T.tolist()
    yield compared("Outliers, from a new seed to the first curves", "{:.2f} s", first)
    yield compared("The same, to the finished chart", "{:.2f} s", finished)
    yield compared("The same fits in bare XGBoost, on one thread", "{:.2f} s", [median(bare)])

    seeds = count(REPEATS + 1)
    for name, slider in DRAGS:
        rates = []
        for server, repeats in zip(servers, (REPEATS, 1), strict=False):
            urls = [f"{server.url}/{name}?data={DATA}&seed={next(seeds)}" for _ in range(repeats)]
            rates.append(median(charts_a_second(page, url, slider, HAND) for url in urls))
        label = f"Charts shown on {name.capitalize()} during a drag of `{slider}`"
        yield compared(label, "{:.1f} a second", rates)


if __name__ == "__main__":
    with checkouts() as servers, chromium() as browser:
        print_table(HEADER, rows(browser.new_page(viewport=LAPTOP), servers))
