"""Lining new rows up with the old ones, or the fitted model, that they are judged by."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from gbviz.data.dataset import Dataset
from gbviz.errors import InputError, about
from gbviz.models.inputs import target_column
from gbviz.models.labels import codes_of
from gbviz.models.model import Model, Origin
from gbviz.models.readers.columns import matched
from gbviz.models.readers.opening import features_for, read_model
from gbviz.models.tasks import task_for
from gbviz.studies.inputs import as_dataset, respelled_labels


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
