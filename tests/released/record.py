"""Stores what a release makes, for later ones to open.

From a checkout of that release: PYTHONPATH=. python path/to/record.py path/to/its/folder
"""

import inspect
import json
import pickle
import sys
from pathlib import Path
from urllib.parse import parse_qsl

import numpy as np
import pandas as pd

import gbviz
from gbviz.cli import COMMANDS, main
from tests.ui.driver import charts, open_app

ESTIMATORS = {
    "squared": gbviz.BoostingRegressor(init="linear", subsample=0.8),
    "huber": gbviz.BoostingRegressor("huber", n_iter_no_change=2, max_bins=None),
    "quantile": gbviz.BoostingRegressor("quantile", quantile=0.8),
    "formula": gbviz.BoostingRegressor("log(cosh(r/delta))", delta=2.0),
    "xgboost-tukey": gbviz.XGBoostRegressor("tukey"),
    "xgboost-absolute": gbviz.XGBoostRegressor("absolute_error"),
    "tweedie": gbviz.BoostingRegressor("tweedie", power=1.3, l2_regularization=2.0),
    "two-classes": gbviz.BoostingClassifier("robust_log_loss", class_weight="balanced"),
    "xgboost-three-classes": gbviz.XGBoostClassifier("robust_log_loss", min_split_gain=0.01),
    "three-classes": gbviz.BoostingClassifier(init="linear"),
}
# Between them, they use every parameter.
LINKS = [
    "rounds?lesson=outlier&move=24:120,3:-5.5&add=7.5:40&round=4&vs_rate=0.5&vs_engine=xgboost",
    "rounds?data=friedman&rows=50&noise=2&seed=7&bad=10&kind=multiply&size=3&x=2&view=inside&row=5"
    "&loss=quantile&q=0.25&rounds=8&rate=0.3&depth=2&leaf=3&bins=16&subsample=0.8&init=linear",
    "rounds?data=sine&view=sheet&sheet=1-2, 5&loss=formula&formula=abs(r)^1.5&engine=xgboost",
    "outliers?losses=huber,tukey&engines=gbviz&upto=5&repeats=1&metric=mae&observed=1&bars=1"
    "&detail=run&count=1&delta=2.5&rounds=5&classic=0",
    "bagging?data=tips&bag_depth=4&trees=3&rounds=5",
    "data?data=upload&target=2&use=0&drop=1&split=time&by=0&tab=1&header=1&sep=comma&decimal=point"
    "&encoding=cp1252&dayfirst=1",
]


def table(rows=90):
    """Every kind of column. No random numbers, whose streams NumPy may change."""
    at = np.arange(rows)
    X = pd.DataFrame(
        {
            "size": np.where(at % 11, at * 37 % 101, np.nan),
            "town": np.array(["Ayr", "Bath", "Cork", None])[at * 7 % 4],
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(at * 13 % 90, "D"),
            "sold": at % 3 == 0,
        }
    )
    return X, at * 37 % 101 / 10 + 4 * (at % 4 == 1) + at * 13 % 90 / 30 + 80 * (at % 17 == 0)


def table_for(name):
    X, y = table()
    if name.endswith("classes"):
        return X, np.array(["low", "mid", "top"])[
            np.digitize(y, [6, 10] if "three" in name else [8])
        ]
    return X, y


def answers(estimator):
    X = table(120)[0][90:]
    method = "predict_proba" if hasattr(estimator, "classes_") else "predict"
    return {
        "predictions": getattr(estimator, method)(X).ravel().tolist(),
        "first round": next(getattr(estimator, f"staged_{method}")(X)).ravel().tolist(),
        "importances": estimator.feature_importances_.tolist(),
        "rounds": estimator.n_estimators_,
        "delta": getattr(estimator, "delta_", None),
        "repr": repr(estimator),
    }


def opened(link):
    page, _, query = link.partition("?")
    app = open_app(page, **dict(parse_qsl(query)))
    return {
        "chosen": {name: repr(value) for name, value in app.session_state.session.chosen.items()},
        "titles": [chart["title"] for chart in charts(app)],
        "errors": [error.value for error in (*app.error, *app.exception)],
    }


def signatures():
    """Each public callable's parameters in order, and each command's flags with their defaults."""
    found = {f"figures.{name}": getattr(gbviz.figures, name) for name in gbviz.figures.__all__}
    found |= {name: getattr(gbviz, name) for name in gbviz.__all__}
    for name in ("BoostingRegressor", "XGBoostRegressor"):
        methods = ("fit", "predict", "staged_predict", "score")
        found |= {f"{name}.{method}": getattr(found[name], method) for method in methods}
    result = {
        name: [_described(each) for each in inspect.signature(item).parameters.values()]
        for name, item in found.items()
        if inspect.isfunction(item) or hasattr(item, "fit")
    }
    for name in COMMANDS:
        options = main.get_command(None, name).params
        result[f"gbviz {name}"] = [
            f"FLAG {flag}={option.to_info_dict()['default']!r}"
            for option in options
            for flag in (*option.opts, *option.secondary_opts)
        ]
    return result


def _described(parameter):
    default = "" if parameter.default is parameter.empty else f"={parameter.default!r}"
    return f"{parameter.kind.name} {parameter.name}{default}"


if __name__ == "__main__":
    folder, results = Path(sys.argv[1]), {}
    for name, estimator in ESTIMATORS.items():
        estimator.set_params(n_estimators=4, learning_rate=0.5, random_state=0).fit(
            *table_for(name)
        )
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(estimator))
        results[name] = answers(estimator)
    links = {link: opened(link) for link in LINKS}
    for name, content in {"estimators": results, "links": links, "calls": signatures()}.items():
        text = json.dumps(content, indent=1, ensure_ascii=False)
        (folder / f"{name}.json").write_text(text + "\n", "utf-8")
