"""Poisson, gamma and Tweedie beside other libraries' own: `python -m benchmarks.amounts`.

All fits have 100 rounds of depth 3 at a learning rate of 0.1, in five folds. The peer is
scikit-learn's histogram booster, or XGBoost for Tweedie, which scikit-learn's lacks.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.metrics import mean_tweedie_deviance
from sklearn.model_selection import KFold, cross_val_predict
from threadpoolctl import threadpool_limits
from xgboost import XGBRegressor

from benchmarks.accuracy_tables import listed_tables
from benchmarks.timing import print_table
from gbviz import BoostingRegressor, XGBoostRegressor
from gbviz.core.losses import LOSSES

POWERS = {"poisson": 1.0, "gamma": 2.0, "tweedie": 1.5}
FOLDS = KFold(5, shuffle=True, random_state=0)
CLOSE = 1.03


def measured() -> Iterator[dict[str, object]]:
    """Held-out deviance as a multiple of the peer's, and the total as a share of the observed."""
    for table, X, y in listed_tables("amount_tables.txt"):
        for loss, power in POWERS.items():
            if LOSSES[loss]().unsuited(y).any():
                continue
            peer = HistGradientBoostingRegressor(loss, max_depth=3, min_samples_leaf=5)
            if loss == "tweedie":
                trees = {"max_depth": 3, "learning_rate": 0.1, "min_child_weight": 5}
                peer = XGBRegressor(objective="reg:tweedie", n_jobs=1, **trees)
            models = BoostingRegressor(loss), XGBoostRegressor(loss), peer
            predicted = [cross_val_predict(model, X, y, cv=FOLDS) for model in models]
            *ours, theirs = (mean_tweedie_deviance(y, each, power=power) for each in predicted)
            row = {"loss": loss, "table": table, "gbviz": ours[0] / theirs}
            totals = zip(("gbviz", "XGBoost engine", "peer"), predicted, strict=True)
            row |= {"XGBoost engine": ours[1] / theirs}
            yield row | {f"total, {name}": each.sum() / y.sum() for name, each in totals}


def main() -> None:
    with threadpool_limits(1):
        table = pd.DataFrame(measured()).set_index(["loss", "table"]).sort_index()
    print_table([*table.index.names, *table], table.round(3).reset_index().to_numpy())
    ratios = table[["gbviz", "XGBoost engine"]]
    summary = ratios.groupby("loss").agg(["mean", "max"]).round(3)
    print_table(["loss", *map(", ".join, summary)], summary.itertuples())
    print(f"{np.sum(ratios.to_numpy() <= CLOSE)} of {ratios.size} are at most {CLOSE}.")


if __name__ == "__main__":
    main()
