"""`gbviz.replay`: a replay of any estimator, which shows as the player in a notebook."""

import html
import warnings
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from gbviz.data.dataset import Dataset
from gbviz.errors import FitWarning, InputError, about
from gbviz.figures import player
from gbviz.figures.fit_chart import fit_chart
from gbviz.figures.player import page
from gbviz.models.foreign import fit_copy
from gbviz.studies.inputs import as_dataset
from gbviz.studies.rounds.replay import Replay

_FIT_HEIGHT = "this.style.height = this.contentDocument.documentElement.scrollHeight + 'px'"


class NotebookReplay(Replay):
    def _repr_html_(self) -> str:
        """In a frame of its own, so that it meets none of the notebook's scripts or styles."""
        document = (
            '<!doctype html><meta charset="utf-8">'
            f"<style>body {{ font-family: sans-serif; background: white }} {player.style()}</style>"
            f"{page.embedded(fit_chart(self))}<script>{page.scripts()}</script>"
        )
        source = html.escape(document, quote=False).replace('"', "&quot;")
        return (
            f'<iframe title="gbviz player" style="width: 100%; height: 700px; border: 0" '
            f'onload="{_FIT_HEIGHT}" srcdoc="{source}"></iframe>'
        )


def replay(model: Any, X: Any, y: Any, X_test: Any = None, y_test: Any = None) -> Replay:
    """Fits a copy of `model` on `X` and `y`, to be looked at round by round.

    `model` is one of gbviz's two regressors, scikit-learn's `GradientBoostingRegressor` or
    `HistGradientBoostingRegressor`, or an `xgboost.XGBRegressor`. The held-out rows are optional.

    The result has `predictions(round)` and `residuals(round)`, where round 0 is the starting
    model, and `rounds`, `best_round` and `history`. `gbviz.figures` draws it.
    """
    data = _with_held_out(as_dataset(X, y), X_test, y_test)
    features = data.features if isinstance(X, pd.DataFrame) else data.features.add_prefix("x")
    data = replace(data, name="Your data", features=features)
    result = NotebookReplay(
        data, fit_copy(model, features[data.is_train], data.target[data.is_train])
    )
    if data.is_test.any():
        with about("the held-out rows"):  # now, rather than in the first figure
            result.model.settings.check_suited(data.target[data.is_test], y_test)
            result.predictions(1, held_out=True)
        for doubt in result.model.encoder.doubts(features[data.is_test]):
            warnings.warn(f"X_test: {doubt}", FitWarning, stacklevel=2)
    return result


def _with_held_out(train: Dataset, X_test: Any, y_test: Any) -> Dataset:
    if (X_test is None) != (y_test is None):
        raise InputError("Held-out rows need both X_test and y_test.")
    features, target = train.features, train.target
    if X_test is not None:
        with about("the held-out rows"):
            test = as_dataset(X_test, y_test)
        if list(test.features.columns) != list(features.columns):
            raise InputError("X_test must have the same columns as X, in the same order.")
        categories = dict.fromkeys(features.select_dtypes("category").columns, "category")
        features = pd.concat([features, test.features]).astype(categories)
        target = np.concatenate([target, test.target])
    is_test = np.arange(len(target)) >= len(train)
    return Dataset.of(train.name, features, target, train.target_name, is_test=is_test)
