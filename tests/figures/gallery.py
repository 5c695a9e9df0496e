"""The figures with the most labels, of a table with long names and prices."""

import re
from functools import partial

import numpy as np
import pandas as pd

import gbviz
from gbviz import figures

AREA = "Total floor area above the ground, in square metres"
PRICE = "Sale price in US dollars, adjusted for inflation to 2024"


def numbers(text):
    """Returns the numbers in a sentence, so that a test need not pin its words."""
    return [float(each.replace(",", "")) for each in re.findall(r"-?\d[\d,]*(?:\.\d+)?", text)]


def houses(rows=150):
    rng = np.random.default_rng(0)
    districts = rng.integers(0, 9, rows)
    X = pd.DataFrame(
        {
            AREA: rng.uniform(40, 300, rows),
            "ASSESSED_LAND_VALUE_AT_LAST_MUNICIPAL_SURVEY": rng.uniform(1e4, 9e5, rows),
            "Neighbourhood as the land registry has it": [
                f"Upper Riverside {n}" for n in districts
            ],
        }
    )
    y = 2500 * X[AREA] + X.iloc[:, 1] / 2 + 3e4 * districts + rng.normal(0, 3e4, rows)
    return X, y.rename(PRICE)


def gallery(rounds=30):
    """Each as a function that takes `title`, and where it has several panels, `panel`."""
    X, y = houses()
    few = {"n_estimators": rounds}

    def replay(X, loss="squared_error", **settings):
        model = gbviz.BoostingRegressor(loss, **few, **settings)
        return gbviz.replay(model, X[:110], y[:110], X[110:], y[110:])

    plain, rival = replay(X, max_depth=4), replay(X, "pseudo_huber", learning_rate=0.25)
    losses = ["squared_error", "absolute_error", "huber", "pseudo_huber", "tukey", "quantile"]
    quick = {"counts": [0, 5], "repeats": 2, "n_estimators": 3}
    many = gbviz.outlier_sweep(
        X, y, losses=[*losses, "abs(r)**1.5"], engines=["xgboost", "gbviz"], oracle=True, **quick
    )
    runs = [gbviz.outlier_run(X, y, count, **few) for count in (0, 5, 10, 20)]
    return {
        "rounds": partial(figures.rounds, plain),
        "versus": partial(figures.rounds, plain, versus=rival, feature=2),
        "tree": partial(figures.tree, plain, 1),
        "gains": partial(figures.gains, plain, 1),
        "maps": partial(figures.maps, replay(X.iloc[:, :2])),
        "contact_sheet": partial(figures.contact_sheet, plain, [1, 2, rounds]),
        "losses": partial(figures.losses, plain),
        "sweep": partial(figures.sweep, many, "mae"),
        "targets": partial(figures.targets, runs),
    }
