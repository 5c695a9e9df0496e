"""`gbviz.replay`: a replay of any estimator, which shows as the player in a notebook."""

import html
from typing import Any

import numpy as np
import pandas as pd

from gbviz.data.dataset import Dataset
from gbviz.errors import InputError
from gbviz.figures import player
from gbviz.figures.fit_chart import fit_chart
from gbviz.figures.player import page
from gbviz.models.foreign import fit_copy
from gbviz.studies.replay import Replay
from gbviz.studies.study_inputs import as_dataset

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
    train = as_dataset(X, y)
    features, target = train.features, train.target
    if X_test is not None or y_test is not None:
        test = as_dataset(X_test, y_test)
        if list(test.features.columns) != list(features.columns):
            raise InputError("X_test must have the same columns as X, in the same order.")
        categories = features.select_dtypes("category").columns
        features = pd.concat([features, test.features]).astype(
            dict.fromkeys(categories, "category")
        )
        target = np.concatenate([target, test.target])
    if not isinstance(X, pd.DataFrame):
        features = features.add_prefix("x").infer_objects()
    is_test = np.arange(len(target)) >= len(train)
    data = Dataset.of("Your data", features, target, train.target_name, is_test=is_test)
    return NotebookReplay(data, fit_copy(model, data.features[~is_test], train.target))
