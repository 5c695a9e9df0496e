"""`gbviz.replay` and `gbviz.watch`: replays of any model, shown as the player in a notebook."""

import html
import warnings
from collections.abc import Sequence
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
from gbviz.models.model import Model
from gbviz.models.readers.columns import name_of, refusals_of
from gbviz.models.readers.opening import (
    features_for,
    fitted_copy,
    read,
    read_model,
    with_base_margin,
)
from gbviz.models.readers.training import Training
from gbviz.models.tasks import task_for
from gbviz.studies.inputs import as_dataset
from gbviz.studies.rounds.replay import Replay
from gbviz.studies.rounds.watching import checked_notes

_FIT_HEIGHT = "this.style.height = this.contentDocument.documentElement.scrollHeight + 'px'"


class NotebookReplay(Replay):
    """A replay that shows itself as the player when it is a notebook cell's result."""

    def _repr_html_(self) -> str:
        """Returns the player in an iframe, apart from the notebook's scripts and styles."""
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
    fitted = read_model(copy := fitted_copy(model, *rows), *rows)
    if fitted.origin.library and data.is_test.any() and not fitted.encoder.categorical.any():
        with about("the held-out rows"), refusals_of(fitted.engine):
            copy.predict(features[data.is_test])
    classes = fitted.settings.task.classes
    return _checked_replay(replace(data, features=features, classes=classes), fitted, y_test)


def watch(
    model: Any,
    X: Any,
    y: Any,
    X_test: Any = None,
    y_test: Any = None,
    *,
    loss: str | None = None,
    missing: float | None = None,
    base_margin: Any = None,
    base_margin_test: Any = None,
    classes: Sequence[Any] | None = None,
    force: bool = False,
) -> Replay:
    """Shows a fitted model round by round, as `replay` does, but never fits.

    Args:
        model: A fitted estimator of the kinds that `replay` takes, a pipeline or a search that
            ends in one, a bare booster, or the path of a file that XGBoost or LightGBM saved.
        X: The features as the model takes them, which may be a sparse matrix.
        loss: For a custom objective, the name of the loss by which to judge it, or a formula.
        missing: The number that stood for a missing value in training, such as -999.
        base_margin: Each row's `base_margin` or `init_score`, if it was trained with one.
        base_margin_test: The same for the held-out rows.
        classes: The labels of the model's classes 0, 1, 2…
        force: Shows a model that seems misread, or fits far worse than a constant.
    """
    if (base_margin_test is not None) != (base_margin is not None and X_test is not None):
        raise InputError("base_margin_test goes with base_margin and X_test. Give all three.")
    reading = read(model, X, y, Training.of(loss, missing, classes), base_margin)
    fitted, features = reading.model, reading.features
    if not fitted.origin.steps and np.shape(X)[1] > fitted.origin.width:
        unused = [name for name in map(name_of, X.columns) if name not in features]
        raise InputError(f"X has columns that the model lacks: {some_texts(unused, 10)}.")
    if X_test is not None:
        with about("the held-out rows"):
            X_test = with_base_margin(features_for(fitted, X_test), base_margin_test)
    data = _with_held_out(as_dataset(features, y, fitted.settings.task), X_test, y_test)
    no_others = features.iloc[:, :0]
    for note in checked_notes(reading, data.target[data.is_train], no_others, force):
        warnings.warn(note, FitWarning, stacklevel=2)
    return _checked_replay(data, fitted, y_test)


def _checked_replay(data: Dataset, model: Model, y_test: Any) -> Replay:
    """Returns the model's replay, once it is sure that the held-out rows can be scored."""
    result = NotebookReplay(replace(data, name="Your data"), model)
    if data.is_test.any():
        with about("the held-out rows"):  # now, rather than in the first figure
            model.settings.check_suited(data.target[data.is_test], y_test)
            result.predictions(1, held_out=True)
        for doubt in model.encoder.doubts(data.features[data.is_test]):
            warnings.warn(f"X_test: {doubt}", FitWarning, stacklevel=3)
    return result


def _with_held_out(train: Dataset, X_test: Any, y_test: Any) -> Dataset:
    """Returns one data set of the training rows followed by any held-out rows."""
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
