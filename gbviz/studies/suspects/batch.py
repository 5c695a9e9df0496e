"""Lining new rows up with the old ones, or the fitted model, that they are judged by."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from gbviz.data.dataset import Dataset
from gbviz.data.reading.wording import some_texts
from gbviz.errors import InputError, about
from gbviz.models.inputs import target_column
from gbviz.models.labels import codes_of
from gbviz.models.model import Model, Origin
from gbviz.models.readers.columns import matched
from gbviz.models.readers.opening import features_for, read_model
from gbviz.models.tasks import task_for
from gbviz.studies.inputs import as_dataset, respelled_labels

SELDOM_EMPTY = 0.05  # of the old rows; too few to learn what a gap means
OFTEN_EMPTY = 0.1  # of the new rows


def lined_up(
    X: Any, y: Any, reference: Any, given: Any, task: str
) -> tuple[Dataset, Dataset | None, Model | None]:
    """The rows to judge, any old ones with the same columns and classes, and any model."""
    if not (reference is None or (isinstance(reference, tuple | list) and len(reference) == 2)):
        raise InputError("reference must be a pair of features and target: (X_old, y_old).")
    X_old, y_old = reference or (X, y)
    if given is not None:
        model = read_model(given, X_old, y_old)
        kind = model.settings.task
        own = "classification" if kind.classes else "regression"
        if task not in ("auto", own):
            raise InputError(f"The model is for {own}, not {task}. Leave out the task.")
        with about("the reference"):
            old = as_dataset(features_for(model, X_old), y_old, kind) if reference else None
        return as_dataset(features_for(model, X), y, kind), old, model
    if reference is None:
        return as_dataset(X, y, task), None, None
    with about("the reference"):
        old = as_dataset(X_old, y_old, task)
    names = tuple(old.features.columns)
    origin = Origin(width=len(names), names=names if hasattr(X_old, "columns") else ())
    X = matched(origin, X, "reference")
    if old.classes:  # one that the old rows lack is a finding, and no fault of the call
        y = respelled_labels(y, len(X), old.classes)
        labels = pd.Series(target_column(y, len(X))).dropna().drop_duplicates()
        old = replace(old, classes=(*old.classes, *labels[np.isnan(codes_of(labels, old.classes))]))
    return as_dataset(X.set_axis(names, axis=1), y, task_for(old.classes)), old, None


def without_emptied_features(
    new: Dataset, old: Dataset | None, model: Model | None
) -> tuple[Dataset, Dataset | None, list[str]]:
    """Drops the features that have gone missing in the new rows, with a note that names them.

    Predictions would be far off without them, and sound labels would be blamed.
    """
    now = new.features.isna().mean()
    if old:
        before = old.features.isna().mean()
        is_emptied = ((before < SELDOM_EMPTY) & (now > OFTEN_EMPTY)) | (now - before > 1 / 2)
    else:
        is_emptied = (now == 1) & (model.importances() > 0 if model else False)
    if not is_emptied.any():
        return new, old, []
    names, count = (
        list(now.index[is_emptied]),
        int(new.features.loc[:, is_emptied].isna().any(axis=1).sum()),
    )
    problem = f"{count:,} of the {len(new):,} new rows have no value in {some_texts(names)}."
    if model or not old or is_emptied.all():
        raise InputError(f"{problem} Their labels cannot be judged without it. Fill it in.")
    new, old = (replace(each, features=each.features.drop(columns=names)) for each in (new, old))
    return new, old, [f"{problem} The reference seldom lacks it, so all were judged without it."]
