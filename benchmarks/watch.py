"""How long `watch` takes to open 1,000 trees on 100,000 rows, against the model's own `predict`.

python -m benchmarks.watch
"""

import statistics
import time

import lightgbm
import xgboost
from sklearn.datasets import make_friedman1
from sklearn.ensemble import HistGradientBoostingRegressor
from threadpoolctl import threadpool_limits

import gbviz
from benchmarks.timing import print_table

TREES, ROWS, FITTED_ROWS, REPEATS = 1_000, 100_000, 10_000, 3
MODELS = (
    xgboost.XGBRegressor(n_estimators=TREES, learning_rate=0.05, n_jobs=1),
    lightgbm.LGBMRegressor(n_estimators=TREES, learning_rate=0.05, n_jobs=1, verbose=-1),
    HistGradientBoostingRegressor(max_iter=TREES, learning_rate=0.05, early_stopping=False),
)


def seconds(model, X, y):
    """CPU and wall time: of `predict`, then from the start of `watch` to the end of each step."""

    def now():
        return time.process_time(), time.perf_counter()

    marks = [now()]
    model.predict(X)
    marks.append(now())
    replay = gbviz.watch(model, X, y)
    marks.append(now())
    replay.predictions(replay.rounds)
    marks.append(now())
    gbviz.figures.rounds(replay)
    marks.append(now())
    spans = (0, 1), (1, 2), (1, 3), (1, 4)
    return [marks[end][clock] - marks[start][clock] for clock in (0, 1) for start, end in spans]


def rows():
    X, y = make_friedman1(ROWS, noise=1, random_state=0)
    for model in MODELS:
        model.fit(X[:FITTED_ROWS], y[:FITTED_ROWS])
        seconds(model, X[:500], y[:500])  # imports, and loads the kernels
        runs = [seconds(model, X, y) for _ in range(REPEATS)]
        medians = [statistics.median(each) for each in zip(*runs, strict=True)]
        for clock, (own, *ours) in (("CPU", medians[:4]), ("wall", medians[4:])):
            shares = [f"{each:.2f} s ({each / (3 * own + 1):.2f})" for each in ours]
            yield type(model).__name__, clock, f"{own:.2f} s", *shares


if __name__ == "__main__":
    print("In brackets: the share of three times `predict` plus a second.")
    with threadpool_limits(1):
        steps = ["`watch`", "And the last round", "And the first picture"]
        print_table(["Model", "Clock", "`predict`", *steps], rows())
