"""Fit and prediction speed, and memory, beside LightGBM, XGBoost and scikit-learn.

    python -m benchmarks.speed                    everything, in about six minutes
    python -m benchmarks.speed fit-10k memory     only these; --help lists the names

All libraries get 100 rounds at the same depth, bins, leaf size and threads, on Friedman #1.
Run it on an idle machine: on a busy one the peers' threads spin, and take many times as long.
"""

import resource
import sys
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
import numpy as np
from lightgbm import LGBMRegressor
from sklearn.datasets import make_friedman1
from sklearn.ensemble import GradientBoostingRegressor, HistGradientBoostingRegressor
from threadpoolctl import threadpool_limits
from xgboost import XGBRegressor

from benchmarks.timing import interleaved, print_table
from gbviz import BoostingRegressor

ROUNDS, RATE, BINS, LEAF = 100, 0.1, 255, 5
TEST_ROWS = WARM_UP_ROWS = 20_000

Row = list[object]


@dataclass(frozen=True)
class Work:
    rows: int
    features: int
    depth: int
    repeats: int
    threads: int = 1
    loss: str = "squared_error"

    def __str__(self) -> str:
        threads = f"{self.threads} thread{'s' * (self.threads > 1)}"
        huber = "Huber, " * (self.loss == "huber")
        return f"{huber}{self.rows:,} × {self.features}, depth {self.depth}, {threads}"

    def data(self, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
        return make_friedman1(self.rows, self.features, noise=1.0, random_state=seed)

    def models(self) -> dict[str, Any]:
        common = {"learning_rate": RATE, "max_depth": self.depth}
        threaded = {**common, "n_estimators": ROUNDS, "n_jobs": self.threads}
        ours = BoostingRegressor(self.loss, max_bins=BINS, min_samples_leaf=LEAF, **threaded)
        if self.loss == "huber":  # no histogram booster sets Huber's leaf values
            peer = GradientBoostingRegressor(
                loss="huber", n_estimators=ROUNDS, min_samples_leaf=LEAF, **common
            )
            return {"gbviz": ours, "scikit-learn": peer}
        return {
            "gbviz": ours,
            "LightGBM": LGBMRegressor(
                num_leaves=2**self.depth,
                max_bin=BINS,
                min_child_samples=LEAF,
                verbose=-1,
                **threaded,
            ),
            "XGBoost": XGBRegressor(max_bin=BINS, min_child_weight=LEAF, **threaded),
            "scikit-learn": HistGradientBoostingRegressor(
                max_iter=ROUNDS,
                max_leaf_nodes=None,
                max_bins=BINS,
                min_samples_leaf=LEAF,
                early_stopping=False,
                **common,
            ),
        }

    def fitted_models(self, rows: int) -> dict[str, Any]:
        X, y = replace(self, rows=rows).data()
        return {name: model.fit(X, y) for name, model in self.models().items()}


TINY = Work(700, 5, depth=3, repeats=21)
SMALL = Work(10_000, 10, depth=3, repeats=11)
LARGE = Work(100_000, 20, depth=6, repeats=3)
HUGE = Work(1_000_000, 20, depth=6, repeats=3)


def fit_speed(work: Work) -> Row:
    X, y = work.data()
    with threadpool_limits(work.threads):
        models = work.fitted_models(min(work.rows, TINY.rows))  # warms them up
        fits = {name: partial(model.fit, X, y) for name, model in models.items()}
        return _comparison(f"Fit {work}", interleaved(fits, work.repeats), _test_r2(work, models))


def predict_speed(work: Work) -> Row:
    X, _ = work.data(seed=2)
    with threadpool_limits(work.threads):
        models = work.fitted_models(WARM_UP_ROWS)
        r2 = _test_r2(work, models)  # warms them up, too
        predictions = {name: partial(model.predict, X) for name, model in models.items()}
        return _comparison(f"Predict {work}", interleaved(predictions, work.repeats), r2)


def scaling(work: Work) -> Row:
    tenth = replace(work, rows=work.rows // 10)
    model = work.models()["gbviz"].fit(*TINY.data())
    fits = {"tenth": partial(model.fit, *tenth.data()), "all": partial(model.fit, *work.data())}
    seconds = interleaved(fits, work.repeats)
    return [work, *map(_time, seconds.values()), f"{seconds['all'] / seconds['tenth']:.1f}×"]


def memory(work: Work) -> Row:
    """Each fit runs in a fresh process, since a process's peak never comes down."""
    row: Row = [work]
    with TemporaryDirectory() as folder:
        # Loaded rather than generated there, which would leave a peak for the fit to hide under.
        table = Path(folder) / "table.npz"
        np.savez(table, *work.data())
        for library in ("gbviz", "XGBoost"):
            with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as child:
                before, after = child.submit(_peaks_around_fit, work, library, table).result()
            row.append(f"{after - before:.0f} MB ({after:.0f} MB)")
    return row


def _peaks_around_fit(work: Work, library: str, table: Path) -> tuple[float, float]:
    model = work.models()[library].fit(*TINY.data())
    X, y = np.load(table).values()
    before = _peak_megabytes()
    model.fit(X, y)
    return before, _peak_megabytes()


def _peak_megabytes() -> float:
    if sys.platform == "linux":  # where ru_maxrss starts from the parent process's peak
        status = Path("/proc/self/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def _test_r2(work: Work, models: Mapping[str, Any]) -> dict[str, float]:
    X, y = replace(work, rows=TEST_ROWS).data(seed=1)
    return {name: model.score(X, y) for name, model in models.items()}


def _comparison(title: str, seconds: Mapping[str, float], r2: Mapping[str, float]) -> Row:
    peers = [name for name in seconds if name != "gbviz"]
    return [
        title,
        *(_time(seconds[name]) if name in seconds else "" for name in LIBRARIES),
        f"{min(seconds[name] for name in peers) / seconds['gbviz']:.1f}×",
        f"{r2['gbviz']:.4f}",
        f"{max(r2[name] for name in peers):.4f}",
    ]


def _time(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"


LIBRARIES = ("gbviz", "LightGBM", "XGBoost", "scikit-learn")
TABLES: dict[tuple[str, ...], dict[str, Callable[[], Row]]] = {
    ("Work", *LIBRARIES, "Against the fastest peer", "Test R²", "Best peer's R²"): {
        "fit-700": partial(fit_speed, TINY),
        "fit-10k": partial(fit_speed, SMALL),
        "fit-100k": partial(fit_speed, LARGE),
        "fit-100k-2": partial(fit_speed, replace(LARGE, threads=2)),
        "fit-1m": partial(fit_speed, HUGE),
        "fit-1m-2": partial(fit_speed, replace(HUGE, threads=2)),
        "huber-700": partial(fit_speed, replace(TINY, loss="huber", repeats=11)),
        "huber-10k": partial(fit_speed, replace(SMALL, loss="huber", repeats=3)),
        "predict-1m": partial(predict_speed, HUGE),
    },
    ("Work", "A tenth of the rows", "All rows", "Ratio"): {"scaling": partial(scaling, HUGE)},
    ("Memory that a fit adds (whole process)", "gbviz", "XGBoost"): {
        "memory": partial(memory, HUGE)
    },
}


@click.command(help="Times the named rows, or all of them.")
@click.argument("names", nargs=-1, type=click.Choice([n for t in TABLES.values() for n in t]))
def main(names: Iterable[str]) -> None:
    for header, rows in TABLES.items():
        if chosen := [measure for name, measure in rows.items() if name in names or not names]:
            print_table(header, (measure() for measure in chosen))


if __name__ == "__main__":
    main()
