"""Lining new rows up with the old ones, or the fitted model, that they are judged by."""

from dataclasses import replace
from typing import Any, NamedTuple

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
OFTEN_EMPTY = 0.1  # of the new rows; twice that, so chance seldom explains it


class Batch(NamedTuple):
    """Rows to judge, with what they are judged by."""

    new: Dataset
    old: Dataset | None  # with the same columns and classes
    model: Model | None


def read_batch(X: Any, y: Any, reference: Any, given: Any, task: str) -> Batch:
    """Turns the arguments of `find_suspects` into data sets with matching columns, and a model."""
    if not (reference is None or (isinstance(reference, tuple | list) and len(reference) == 2)):
        raise InputError("reference must be a pair of features and target: (X_old, y_old).")
    X_old, y_old = reference or (X, y)
    if given is not None:
        model = read_model(given, X_old, y_old)
        model_task = model.settings.task
        if task not in ("auto", model_task.name):
            raise InputError(f"The model is for {model_task.name}, not {task}. Leave out the task.")
        with about("the reference"):
            old = as_dataset(features_for(model, X_old), y_old, model_task) if reference else None
        return Batch(as_dataset(features_for(model, X), y, model_task), old, model)
    if reference is None:
        return Batch(as_dataset(X, y, task), None, None)
    with about("the reference"):
        old = as_dataset(X_old, y_old, task)
    names = tuple(old.features.columns)
    origin = Origin(width=len(names), names=names if hasattr(X_old, "columns") else ())
    X = matched(origin, X, "reference")
    if old.classes:  # one that the old rows lack is a finding, and no fault of the call
        y = respelled_labels(y, len(X), old.classes)
        labels = pd.Series(target_column(y, len(X))).dropna().drop_duplicates()
        old = replace(old, classes=(*old.classes, *labels[np.isnan(codes_of(labels, old.classes))]))
    return Batch(as_dataset(X.set_axis(names, axis=1), y, task_for(old.classes)), old, None)


def without_emptied_features(
    new: Dataset, old: Dataset | None, model: Model | None
) -> tuple[Batch, list[str]]:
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
        return Batch(new, old, model), []
    names = list(now.index[is_emptied])
    count = int(new.features[names].isna().any(axis=1).sum())
    problem = f"{count:,} of the {len(new):,} new rows have no value in {some_texts(names)}."
    if model or not old or is_emptied.all():
        raise InputError(f"{problem} Their labels cannot be judged without it. Fill it in.")
    new, old = (replace(each, features=each.features.drop(columns=names)) for each in (new, old))
    note = f"{problem} The reference seldom lacks it, so all were judged without it."
    return Batch(new, old, model), [note]
