"""How much R² each loss gives up to bad labels: `python -m benchmarks.accuracy`.

The gap is the oracle's R² minus the model's, both on clean test labels. The oracle is squared
error trained on the good rows alone. docs/measurements.md has method and figures.
"""

import argparse
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import partial

import numpy as np
import pandas as pd
from lightgbm import LGBMRegressor
from sklearn.base import RegressorMixin
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.model_selection import train_test_split
from threadpoolctl import threadpool_limits
from xgboost import XGBRegressor

from benchmarks.accuracy_tables import Table, hard_tables, listed_tables, tables
from benchmarks.timing import print_table
from gbviz import BoostingRegressor, FitWarning, XGBoostRegressor

# The share of training labels that are shifted, and whether all go the same way.
CONDITIONS = {
    "0%": (0.0, False),
    "5% ±": (0.05, False),
    "5% +": (0.05, True),
    "20% ±": (0.2, False),
    "20% +": (0.2, True),
    "40% ±": (0.4, False),
    "40% +": (0.4, True),
}
UP_TO_20 = [name for name, (share, _) in CONDITIONS.items() if share <= 0.2]
SHIFT = 5.0, 15.0  # the least and the most, in standard deviations of the clean target
CLOSE = 0.05  # a gap in R²
TUKEY = "gbviz tukey"
TABLES = {
    "main": tables,
    "unseen": partial(listed_tables, "unseen_tables.txt"),
    "survey": partial(listed_tables, "survey_tables.txt"),
    "hard": hard_tables,
}

SHARED = {"n_estimators": 100, "learning_rate": 0.1, "max_depth": 3}
_xgboost = partial(XGBRegressor, **SHARED, min_child_weight=5, n_jobs=1)
_lightgbm = partial(LGBMRegressor, **SHARED, min_child_samples=5, n_jobs=1, verbose=-1)
_sklearn = partial(GradientBoostingRegressor, **SHARED, min_samples_leaf=5, random_state=0)

Range = tuple[float, float]
Makers = dict[str, Callable[[], RegressorMixin]]
OURS: Makers = {
    **{
        f"gbviz {loss}": partial(BoostingRegressor, loss)
        for loss in ("tukey", "huber", "pseudo_huber", "absolute_error", "squared_error")
    },
    "gbviz quantile 0.5": partial(BoostingRegressor, "quantile"),
    **{
        f"gbviz on XGBoost {loss}": partial(XGBoostRegressor, loss)
        for loss in ("tukey", "huber", "pseudo_huber")
    },
}
# The robust losses on each engine, and with a line search.
ENGINES: Makers = {
    f"{loss} on {engine}": partial(estimator, loss)
    for loss in ("huber", "pseudo_huber", "absolute_error", "tukey")
    for engine, estimator in (("gbviz", BoostingRegressor), ("XGBoost", XGBoostRegressor))
} | {
    f"{loss}, line search": partial(BoostingRegressor, loss, line_search=True)
    for loss in ("huber", "absolute_error")
}
PEERS: Makers = {
    "XGBoost pseudohubererror": partial(
        _xgboost, objective="reg:pseudohubererror", base_score=0, min_child_weight=1
    ),
    "XGBoost absoluteerror": partial(_xgboost, objective="reg:absoluteerror"),
    **{f"LightGBM {loss}": partial(_lightgbm, objective=loss) for loss in ("huber", "fair", "l1")},
    **{
        f"scikit-learn {loss}": partial(_sklearn, loss=loss) for loss in ("huber", "absolute_error")
    },
}


def corrupt(
    y: np.ndarray, share: float, one_way: bool, rng: np.random.Generator, sizes: Range = SHIFT
) -> tuple[np.ndarray, np.ndarray]:
    bad = rng.permutation(len(y)) < round(share * len(y))
    shift = rng.uniform(*sizes, len(y)) * y.std()
    shift *= 1 if one_way else rng.choice([-1, 1], len(y))
    return y + bad * shift, bad


def gaps(X: np.ndarray, y: np.ndarray, seed: int, models: Makers, sizes: Range) -> Iterator[tuple]:
    """One split of one table: the condition, model, R² and gap of each fit."""
    X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.3, random_state=seed)
    for index, (condition, (share, one_way)) in enumerate(CONDITIONS.items()):
        dirty, bad = corrupt(y_train, share, one_way, np.random.default_rng([seed, index]), sizes)
        oracle = BoostingRegressor().fit(X_train[~bad], dirty[~bad]).score(X_test, y_test)
        # The peers' δ is in the target's units, so they would fail on most raw targets.
        centre = np.median(dirty)
        spread = 1.4826 * np.median(np.abs(dirty - centre)) or dirty.std()
        for name, make in models.items():
            model = make().fit(X_train, (dirty - centre) / spread)
            r2 = model.score(X_test, (y_test - centre) / spread)
            yield condition, name, r2, oracle - r2


def measure(data: Iterable[Table], repeats: int, models: Makers, sizes: Range) -> pd.DataFrame:
    """The mean R² and gap, with a row for each model and table and a column for each condition."""
    rows = []
    for table, X, y in data:
        print(table, file=sys.stderr)
        rows += [
            (table, *row) for seed in range(repeats) for row in gaps(X, y, seed, models, sizes)
        ]
    results = pd.DataFrame(rows, columns=["table", "condition", "model", "r2", "gap"])
    return results.pivot_table(["r2", "gap"], ["model", "table"], "condition", sort=False)


def report(results: pd.DataFrame) -> None:
    summary = results.groupby("model", sort=False).mean()
    summary.insert(0, "Mean to 20%", summary[UP_TO_20].mean(axis=1))
    summary.insert(1, "Worst to 20%", results[UP_TO_20].max(axis=1).groupby("model").max())
    show("Model", summary.sort_values("Mean to 20%"))
    show("Tukey on", results.loc[TUKEY])
    is_close = results.loc[TUKEY][UP_TO_20].max(axis=1) <= CLOSE
    print(f"Up to 20%, Tukey stays within {CLOSE} on {is_close.sum()} of {len(is_close)} tables.")

    is_peer = results.index.get_level_values("model").isin(list(PEERS))
    if is_peer.any():
        show("Best peer's lead on", results.loc[TUKEY] - results[is_peer].groupby("table").min())


def report_engines(results: pd.DataFrame) -> None:
    show("Mean clean R²", results["r2"].groupby("model", sort=False).mean())
    show("Mean gap", results["gap"].groupby("model", sort=False).mean())


def show(title: str, frame: pd.DataFrame) -> None:
    rows = ([name, *(f"{gap:z.3f}" for gap in row)] for name, row in frame.iterrows())
    print_table([title, *frame.columns], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=2, help="splits of each table")
    parser.add_argument("--tukey-only", action="store_true", help="leave out the other models")
    parser.add_argument("--engines", action="store_true", help="set our two engines side by side")
    parser.add_argument("--tables", choices=TABLES, default="main")
    parser.add_argument("--shift", type=float, nargs=2, default=SHIFT, help="from, to, in SD")
    options = parser.parse_args()
    models = {TUKEY: OURS[TUKEY]} if options.tukey_only else OURS | PEERS
    warnings.simplefilter("ignore", FitWarning)
    warnings.filterwarnings("ignore", "X does not have valid feature names")  # LightGBM's own
    with threadpool_limits(1):
        data = TABLES[options.tables]()
        if options.engines:
            report_engines(measure(data, options.repeats, ENGINES, options.shift))
        else:
            report(measure(data, options.repeats, models, options.shift)["gap"])


if __name__ == "__main__":
    main()
