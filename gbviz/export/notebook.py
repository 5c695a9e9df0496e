"""`gbviz.replay` and `gbviz.watch`: replays of any model, shown as the player in a notebook."""

import html
import warnings
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin

from gbviz.data.dataset import Dataset
from gbviz.data.reading.wording import some_texts
from gbviz.errors import FitWarning, InputError, about
from gbviz.figures import player
from gbviz.figures.fit_chart import fit_chart
from gbviz.figures.player import page
from gbviz.models.diagnosis import misfits
from gbviz.models.model import Model
from gbviz.models.readers.columns import refusals_of
from gbviz.models.readers.opening import features_for, fitted_copy, read_model
from gbviz.models.tasks import task_for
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

    `model` is a regressor or a classifier: gbviz's, scikit-learn's two gradient boosters,
    XGBoost's or LightGBM's. The held-out rows are optional. `watch` shows a model as it is.

    The result has `predictions(round)` and `residuals(round)`, where round 0 is the starting
    model, and `rounds`, `best_round` and `history`. `gbviz.figures` draws it.
    """
    task = "classification" if isinstance(model, ClassifierMixin) else "regression"
    data = _with_held_out(as_dataset(X, y, task), X_test, y_test)
    features = data.features if isinstance(X, pd.DataFrame) else data.features.add_prefix("x")
    rows = features[data.is_train], data.labels[data.is_train]
    read = read_model(copy := fitted_copy(model, *rows), *rows)
    if read.origin.library and data.is_test.any() and not read.encoder.categorical.any():
        with about("the held-out rows"), refusals_of(read.engine):
            copy.predict(features[data.is_test])
    classes = read.settings.task.classes
    return _checked(replace(data, features=features, classes=classes), read, y_test)


def watch(
    model: Any, X: Any, y: Any, X_test: Any = None, y_test: Any = None, *, loss: str | None = None
) -> Replay:
    """Shows a fitted model round by round, as `replay` does, but never fits.

    `model` is a fitted estimator of the kinds that `replay` takes, a pipeline or a search that
    ends in one, a bare booster, or the path of a file that XGBoost or LightGBM saved. `loss` is
    for a custom objective: the name of the loss by which to judge the model, or a formula.
    """
    read = read_model(model, X, y, loss=loss)
    features = features_for(read, X)
    if not read.origin.steps and np.shape(X)[1] > features.shape[1]:
        spare = [str(name) for name in X.columns if str(name) not in features]
        raise InputError(f"X has columns that the model lacks: {some_texts(spare, 10)}.")
    with about("the held-out rows"):
        X_test = None if X_test is None else features_for(read, X_test)
    data = _with_held_out(as_dataset(features, y, read.settings.task), X_test, y_test)
    read.encoder.encode(features)  # refuses now, rather than in the first figure
    level = misfits(read, features, data.target[data.is_train])
    for note in (*read.warnings, *read.encoder.doubts(features), *level):
        warnings.warn(note, FitWarning, stacklevel=2)
    return _checked(data, read, y_test)


def _checked(data: Dataset, model: Model, y_test: Any) -> Replay:
    result = NotebookReplay(replace(data, name="Your data"), model)
    if data.is_test.any():
        with about("the held-out rows"):  # now, rather than in the first figure
            model.settings.check_suited(data.target[data.is_test], y_test)
            result.predictions(1, held_out=True)
        for doubt in model.encoder.doubts(data.features[data.is_test]):
            warnings.warn(f"X_test: {doubt}", FitWarning, stacklevel=3)
    return result


def _with_held_out(train: Dataset, X_test: Any, y_test: Any) -> Dataset:
    if (X_test is None) != (y_test is None):
        raise InputError("Held-out rows need both X_test and y_test.")
    features, target = train.features, train.target
    if X_test is not None:
        with about("the held-out rows"):
            test = as_dataset(X_test, y_test, task_for(train.classes))
        if list(test.features.columns) != list(features.columns):
            raise InputError("X_test must have the same columns as X, in the same order.")
        categories = dict.fromkeys(features.select_dtypes("category").columns, "category")
        features = pd.concat([features, test.features]).astype(categories)
        target = np.concatenate([target, test.target])
    is_test = np.arange(len(target)) >= len(train)
    name, classes = train.target_name, train.classes
    return Dataset.of(train.name, features, target, name, is_test=is_test, classes=classes)
